"""The command line of scripts/bench."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import document, interpolation, kernels, peers, periodic, potential, scaling, store, tables, trust
from .peers import interpolators, particle_mesh, solvers
from .perch import BenchError, Json, Perch

ROOT = Path(__file__).resolve().parents[2]
DECKS = ROOT / "inputs" / "bench"
PARTS = ("speed", "peers", *document.STUDIES)

DESCRIPTION = """Runs the benchmarks, merges the results into a file per machine, and prints its tables.

parts:
  speed    the decks
  peers    NumPy, OpenCV, PyTorch, CuPy and NPP, where installed, on the decks' stored cases
  kernels  users' kernels with a plain View, by hand and on Perch: bench_kernels, beside --perch
  auto     each deck with `placement: auto` and with `all`
  repeat   each deck --runs times: its recommendations, and 20 comparisons among the runs
  threads  1, 2, 4, .. threads on --size
  size     --size against ten times that
  once     a file of --size through --once: time and peak memory
  growth   the fast multipole solver on --particles, and on 10 and 100 times as many
  steps    the same in a simulation, on --particles and fewer: bench_steps, beside --perch
  solvers  the same against fmm3dpy, jaxFMM and jz-fmm, where installed, at equal error on --particles
  periodic the same in a periodic box against OpenMM, where installed, at equal error of the forces
  interpolation  `interpolate` against NumPy, SciPy, CuPy, PyTorch, OpenColorIO and ffmpeg, where installed"""

EXAMPLES = """examples:
  scripts/bench --update
  scripts/bench --perch build/cuda/bin/perch --parts speed lut
  scripts/bench --parts auto,repeat --set measure.budget=0.2 inputs/quickstart.yaml
  scripts/bench --from docs/results/NAME.json --update"""


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("decks", nargs="*", metavar="DECK", help="a path, or a name in inputs/bench (default: all there)")
    add("--perch", type=Path, default=ROOT / "build/openmp/bin/perch", help="the binary (default: the OpenMP build)")
    add("--parts", type=lambda text: text.split(","), default="speed,peers", help="default: %(default)s")
    add("--set", action="append", default=[], dest="overrides", metavar="KEY=VALUE", help="passed on with each DECK")
    add("--peers", default="", metavar="NAMES", help="only peers whose name holds one of these, such as numpy,npp")
    add("--runs", type=int, default=10, help="default: %(default)s")
    add("--size", type=int, default=256, metavar="MIB", help="default: %(default)s")
    add("--particles", type=int, default=200_000, metavar="N", help="default: %(default)s")
    add("--results", type=Path, default=ROOT / "docs/results", metavar="DIR", help="default: docs/results")
    add("--machine", metavar="NAME", help="the result file's name (default: from the device and backend)")
    add("--from", type=Path, dest="source", metavar="FILE", help="print a stored result file; run nothing")
    add("--update", action="store_true", help="rewrite this machine's <!-- bench:NAME[:SECTION] --> regions in --page")
    add("--page", type=Path, default=ROOT / "docs/performance.md", metavar="FILE", help="default: docs/performance.md")
    options = parser.parse_intermixed_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {', '.join(sorted(unknown))}; choices: {', '.join(PARTS)}")
    if options.runs < 2 or options.size < 1 or options.particles < 2:
        parser.error("--runs and --particles must be 2 or more, and --size 1 or more")
    return options


def _find_decks(names: Sequence[str]) -> list[Path]:
    shipped = {deck.stem: deck for deck in sorted(DECKS.glob("*.yaml"))}
    decks = [shipped.get(name, Path(name)) for name in names]
    for deck in decks:
        if not deck.is_file():
            raise BenchError(f"{deck}: no such deck; inputs/bench has {', '.join(shipped)}")
    return decks or list(shipped.values())


def _name_of(deck: Path) -> str:
    """The decks that ask the five questions share their stems with benchmarks."""
    return (tables.QUESTION if deck.resolve().parent == DECKS.parent else "") + deck.stem


def _run_parts(options: argparse.Namespace, decks: Sequence[Path], machine: Json, stored: Json, path: Path) -> None:
    """Saves after every step, so that a run that is cut short loses only the last."""
    for_decks, plain = Perch(options.perch, options.overrides), Perch(options.perch)
    size = options.size << 20
    studies = stored["studies"]
    for deck in decks:
        if "speed" in options.parts:
            store.merge_cases(stored, _name_of(deck), for_decks.run(deck).results, whole=not options.overrides)
            store.save(path, stored)
        if "auto" in options.parts:
            studies.setdefault("auto", {}).update(trust.measure_auto(for_decks, deck))
            store.save(path, stored)
        if "repeat" in options.parts:
            studies.setdefault("repeat", {}).update(trust.measure_repeats(for_decks, deck, options.runs))
            store.save(path, stored)
    if "kernels" in options.parts:
        studies.update(kernels=kernels.measure(options.perch.with_name("bench_kernels"), machine["threads"] > 0))
        store.save(path, stored)
    if "threads" in options.parts:
        studies.update(threads=scaling.measure_threads(plain, size, machine["threads"]))
        store.save(path, stored)
    if "size" in options.parts:
        studies.update(size=scaling.measure_size(plain, size))
        store.save(path, stored)
    if "once" in options.parts:
        studies.setdefault("once", {}).update(scaling.measure_once(plain, size))
        store.save(path, stored)
    if "growth" in options.parts:
        studies.update(growth=potential.measure_growth(plain, options.particles))
        store.save(path, stored)
    if "steps" in options.parts:
        studies.update(steps=potential.measure_steps(options.perch.with_name("bench_steps"), options.particles))
        store.save(path, stored)
    # Last: a child's peak memory starts at this process's, which the peers' arrays raise.
    wanted = options.peers.lower().split(",")
    on_gpu = machine["threads"] == 0
    if "solvers" in options.parts:
        others = solvers.installed(on_gpu, wanted)
        for title, race in potential.measure_peers(plain, others, options.particles):
            studies.setdefault("solvers", {})[title] = race
            store.save(path, stored)
    if "periodic" in options.parts:
        meshes = partial(particle_mesh.installed, on_gpu, wanted)
        studies.update(periodic=periodic.measure(plain, meshes, options.particles))
        store.save(path, stored)
    if "interpolation" in options.parts:
        studies.update(interpolation=interpolation.measure(plain, interpolators.installed(on_gpu, wanted), on_gpu))
        store.save(path, stored)
    if "peers" in options.parts:
        cases = [case for case in stored["cases"] if case.get("deck") in set(map(_name_of, decks))]
        for timings in peers.measure(cases, machine, wanted):
            store.merge_peers(stored, timings)
            store.save(path, stored)


def _measure(options: argparse.Namespace) -> Path:
    decks = _find_decks(options.decks)
    if not options.perch.is_file():
        raise BenchError(f"{options.perch}: no such program; build it with scripts/build, or name one with --perch")
    probe = {"workload": "lut", "table": [0], "indices": [0], "placement": "global"}
    machine = Perch(options.perch).run_text(probe, "--once").results["machine"]
    path = Path(options.results, f"{options.machine or store.machine_name(machine)}.json")
    stored = store.load(path) if path.exists() else store.empty(machine)
    for field in ("backend", "device", "threads"):
        if stored["machine"].get(field) != machine[field]:
            raise BenchError(f"{path} was measured with {field} {stored['machine'].get(field)}; use another --machine")
    store.save(path, stored)
    _run_parts(options, decks, machine, stored, path)
    print(f"bench: wrote {path}", file=sys.stderr)
    return path


def main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    try:
        path = options.source or _measure(options)
        stored = store.load(path)
        print(document.render(stored))
        if options.update:
            document.update(options.page, path.stem, stored)
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0

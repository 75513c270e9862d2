"""The fast multipole solver: how it grows with the particles, and how it does against others at equal error."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from .kernels import output_of
from .markdown import duration, figure, mebibytes, table
from .peers.solvers import Solver
from .perch import BenchError, Json, Perch, best_variant, median

CHECKED_TARGETS = 2000
DRIFT = 0.01  # Of the spacing, in a step.
CASE = {"workload": "potential", "placement": "global", "measure": {"budget": 1, "min_samples": 3}}


def _times(case: Json) -> Json:
    best = best_variant(case)
    return {"setup_seconds": best["setup_seconds"], "seconds": median(best), "error": best["error"]}


def _cells(times: Json) -> list[str]:
    """Of `warm_times`: the error, an evaluation, and one with a new tree."""
    return [f"{times['error']:.1e}", duration(times["seconds"]), duration(times["seconds"] + times["setup_seconds"])]


def case_table(cases: list[Json], name_of: Callable[[Json], str]) -> str:
    rows = []
    for case in cases:
        times = _times(case)
        rows.append([name_of(case), f"{case['parameters']['tolerance']:.0e}", f"{times['error']:.1e}"])
        rows[-1] += [duration(times["setup_seconds"]), duration(times["seconds"])]
    return table(["Case", "Tolerance", "Error", "First set-up", "A pass"], rows)


def warm_times(perch: Perch, deck: Json) -> Json:
    """Its set-up is that of a solver that has its memory: what `rebuild` adds to a pass."""
    run = perch.run_text({**deck, "sweep": {"rebuild": [False, True]}})
    alone, rebuilt = map(_times, run.results["cases"])
    return {**alone, "setup_seconds": max(0, rebuilt["seconds"] - alone["seconds"]), "peak_bytes": run.peak_bytes}


def measure_growth(perch: Perch, least: int) -> Json:
    deck = {**CASE, "precision": "float", "tolerance": 1e-3, "gradient": True}
    return {f"{count:,}": warm_times(perch, {**deck, "count": count}) for count in (least, 10 * least, 100 * least)}


def growth_table(growth: Json) -> str:
    rows = [[count, *_cells(times), mebibytes(times["peak_bytes"])] for count, times in growth.items()]
    return table(["Particles", "Error", "`evaluate`", "With `move`", "Peak host memory"], rows)


def measure_steps(program: Path, most: int) -> Json:
    steps = {}
    counts = [most // each for each in (1000, 100, 10, 1) if most >= each]
    for cloud, count in [*(("cube", count) for count in counts), *(("plummer", count) for count in counts[-2:])]:
        figures = map(float, output_of(program, str(count), cloud, str(DRIFT)).split())
        steps[f"{count:,} in {cloud}"] = dict(zip(("rebuilt", "refitted", "error"), figures, strict=True))
    return steps


def step_table(steps: Json) -> str:
    rows = [
        [
            name,
            f"{step['error']:.1e}",
            duration(step["rebuilt"]),
            duration(step["refitted"]),
            f"{figure(step['rebuilt'] / step['refitted'])}×",
        ]
        for name, step in steps.items()
    ]
    return table(["Cloud", "Largest error", "A new tree in each step", "With refitting", "Gain"], rows)


class Cloud:
    """Charges of both signs, which every solver gets, and their direct sum at some of them."""

    def __init__(self, name: str, count: int) -> None:
        np = self.np = import_module("numpy")
        random = np.random.default_rng(1)
        self.positions, self.charges = random.random((count, 3)), random.uniform(-1, 1, count)
        if name == "plummer":
            way = random.normal(size=(count, 3))
            radius = (random.random(count) ** (-2 / 3) - 1) ** -0.5
            self.positions = way * (radius / np.linalg.norm(way, axis=1))[:, None]
        # Peers in float get the same numbers.
        self.positions, self.charges = (each.astype("f4").astype("f8") for each in (self.positions, self.charges))
        x, y, z = self.positions.T.copy()

        def direct_sum(i: int) -> float:
            apart = np.sqrt((x - x[i]) ** 2 + (y - y[i]) ** 2 + (z - z[i]) ** 2)
            return float(np.divide(self.charges, apart, out=apart, where=apart > 0).sum())

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self.exact = np.array(list(pool.map(direct_sum, range(min(count, CHECKED_TARGETS)))))

    def error(self, potentials: Any) -> float:
        found = self.np.asarray(potentials)[:CHECKED_TARGETS]
        return float(self.np.linalg.norm(found - self.exact) / self.np.linalg.norm(self.exact))


def _run_peer(peer: Solver, cloud: Cloud) -> Json:
    one_pass = peer.prepare(cloud.positions.astype(peer.dtype), cloud.charges.astype(peer.dtype))
    error = cloud.error(one_pass())
    times = []
    for _ in range(3):
        start = time.perf_counter()
        one_pass()
        times.append(time.perf_counter() - start)
    name = f"{peer.version}{', float' if peer.dtype == 'float32' else ''}{', forces' if peer.gradient else ''}"
    return {"name": name, "builds_tree": peer.builds_tree, "error": error, "seconds": statistics.median(times)}


def _run_perch(perch: Perch, peer: Solver, cloud: Cloud, most_error: float) -> Json:
    """The peer's work, at the loosest tolerance, to a factor of two, that gives no larger error."""
    with tempfile.TemporaryDirectory() as folder:
        files = {key: str(Path(folder, f"{key}.npy")) for key in ("positions", "charges")}
        output = str(Path(folder, "output.npy"))
        cloud.np.save(files["positions"], cloud.positions.astype(peer.dtype))
        cloud.np.save(files["charges"], cloud.charges.astype(peer.dtype))
        least = 1e-12 if peer.dtype == "float64" else 2e-6
        for factor in (64, 32, 16, 8, 4, 2, 1):
            deck = {**CASE, **files, "tolerance": min(0.1, max(least, factor * most_error)), "gradient": peer.gradient}
            perch.run_text({**deck, "output": output}, "--once")
            field = cloud.np.load(output)
            error = cloud.error(field[:, 0] if peer.gradient else field)
            if error <= most_error:
                return {**warm_times(perch, deck), "error": error}
    raise BenchError(f"Perch's error of {error:.1e} is above a peer's {most_error:.1e}; is the peer's sum direct?")


def measure_peers(perch: Perch, peers: list[Solver], count: int) -> Iterator[tuple[str, Json]]:
    for name in sorted({name for peer in peers for name in peer.clouds}):
        cloud = Cloud(name, count)
        for peer in (each for each in peers if name in each.clouds):
            title = f"{peer.version} at {peer.setting}, {count:,} in {name}"
            print(f"bench: {title}", file=sys.stderr, flush=True)
            theirs = _run_peer(peer, cloud)
            own = _run_perch(perch, peer, cloud, theirs["error"])
            yield title, {"cloud": f"{count:,} in {name}", "peer": theirs, "perch": own}


def peer_table(races: Json) -> str:
    rows = []

    def position(race: Json) -> tuple[str, str, int]:
        count, _, cloud = race["cloud"].split()
        return race["peer"]["name"], cloud, len(count)

    for race in sorted(races.values(), key=position):
        peer, own = race["peer"], race["perch"]
        seconds = own["seconds"] + (own["setup_seconds"] if peer["builds_tree"] else 0)
        theirs = [peer["name"], race["cloud"], f"{peer['error']:.1e}", duration(peer["seconds"])]
        rows.append([*theirs, *_cells(own), f"{figure(peer['seconds'] / seconds)}×"])
    header = ["Peer", "Cloud", "Its error", "Its time", "Perch's error", "`evaluate`", "With `move`", "Speed"]
    return table(header, rows)

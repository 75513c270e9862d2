"""The fast multipole solver: how it grows with the particles, and how it does against others at equal error."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from .markdown import duration, figure, mebibytes, table
from .peers.solvers import Solver
from .perch import BenchError, Json, Perch, best_variant, median

CHECKED_TARGETS = 2000
CASE = {"workload": "potential", "placement": "global", "measure": {"budget": 1, "min_samples": 3}}


def _times(case: Json) -> Json:
    best = best_variant(case)
    return {"setup_seconds": best["setup_seconds"], "seconds": median(best), "error": best["error"]}


def _cells(times: Json) -> list[str]:
    return [f"{times['error']:.1e}", duration(times["setup_seconds"]), duration(times["seconds"])]


def case_table(cases: list[Json], name_of: Callable[[Json], str]) -> str:
    rows = [[name_of(case), f"{case['parameters']['tolerance']:.0e}", *_cells(_times(case))] for case in cases]
    return table(["Case", "Tolerance", "Error", "Set-up", "Evaluation"], rows)


def measure_growth(perch: Perch, least: int) -> Json:
    growth = {}
    for count in (least, 10 * least, 100 * least):
        run = perch.run_text({**CASE, "count": count, "precision": "float", "tolerance": 1e-3, "gradient": True})
        growth[f"{count:,}"] = {**_times(run.results["cases"][0]), "peak_bytes": run.peak_bytes}
    return growth


def growth_table(growth: Json) -> str:
    rows = [[count, *_cells(times), mebibytes(times["peak_bytes"])] for count, times in growth.items()]
    return table(["Particles", "Error", "Set-up", "Evaluation", "Peak host memory"], rows)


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
        distances = (np.linalg.norm(self.positions - at, axis=1) for at in self.positions[:CHECKED_TARGETS])
        self.exact = np.array([(self.charges[apart > 0] / apart[apart > 0]).sum() for apart in distances])

    def error(self, potentials: Any) -> float:
        found = self.np.asarray(potentials)[:CHECKED_TARGETS]
        return float(self.np.linalg.norm(found - self.exact) / self.np.linalg.norm(self.exact))


def _run_peer(peer: Solver, cloud: Cloud, tolerance: float) -> Json:
    one_pass = peer.prepare(cloud.positions, cloud.charges, tolerance)
    error = cloud.error(one_pass())
    times = []
    for _ in range(3):
        start = time.perf_counter()
        one_pass()
        times.append(time.perf_counter() - start)
    return {"name": peer.version, "builds_tree": peer.builds_tree, "error": error, "seconds": statistics.median(times)}


def _run_perch(perch: Perch, cloud: Cloud, most_error: float) -> Json:
    """In double, at the loosest tolerance, to a factor of two, that gives no larger error."""
    with tempfile.TemporaryDirectory() as folder:
        files = {key: str(Path(folder, f"{key}.npy")) for key in ("positions", "charges", "output")}
        cloud.np.save(files["positions"], cloud.positions)
        cloud.np.save(files["charges"], cloud.charges)
        for factor in (64, 32, 16, 8, 4, 2, 1):
            results = perch.run_text({**CASE, **files, "tolerance": min(0.1, max(1e-12, factor * most_error))}).results
            error = cloud.error(cloud.np.load(files["output"]))
            if error <= most_error:
                return {**_times(results["cases"][0]), "error": error}
    raise BenchError(f"Perch's error of {error:.1e} is above a peer's {most_error:.1e}; is the peer's sum direct?")


def measure_peers(perch: Perch, peers: list[Solver], count: int) -> Json:
    races = {}
    for name in ("cube", "plummer") if peers else ():
        cloud = Cloud(name, count)
        for peer, tolerance in [(each, tolerance) for each in peers for tolerance in each.tolerances]:
            title = f"{peer.version} at {tolerance:.0e}, {count:,} in {name}"
            print(f"bench: {title}", file=sys.stderr, flush=True)
            theirs = _run_peer(peer, cloud, tolerance)
            races[title] = {"cloud": name, "peer": theirs, "perch": _run_perch(perch, cloud, theirs["error"])}
    return races


def peer_table(races: Json) -> str:
    rows = []
    for _, race in sorted(races.items(), key=lambda item: (item[1]["peer"]["name"], item[1]["cloud"])):
        peer, own = race["peer"], race["perch"]
        seconds = own["seconds"] + (own["setup_seconds"] if peer["builds_tree"] else 0)
        theirs = [peer["name"], race["cloud"], f"{peer['error']:.1e}", duration(peer["seconds"])]
        rows.append([*theirs, *_cells(own), f"{figure(peer['seconds'] / seconds)}×"])
    header = ["Peer", "Cloud", "Its error", "Its time", "Perch's error", "Set-up", "Evaluation", "Speed over the peer"]
    return table(header, rows)

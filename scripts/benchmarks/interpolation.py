"""The workload `interpolate` and its peers, on the same files."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from .markdown import duration, figure, percent, table
from .peers.interpolators import Interpolator, Task
from .perch import BenchError, Json, Perch, best_variant, median

# A CPU gets this fraction of a GPU's points.
CPU_SHARE = 16
CHECKED_POINTS = 2**16


def _write_cube(path: Path) -> None:
    np = import_module("numpy")
    blue, green, red = np.meshgrid(*[np.linspace(0, 1, 33)] * 3, indexing="ij")
    graded = [np.sqrt(0.8 * red + 0.2 * green), 0.7 * green**2 + 0.3 * blue, np.sin(1.5 * blue) * (1 - 0.2 * red)]
    np.savetxt(path, np.stack(graded, -1).reshape(-1, 3), "%.6f", header="LUT_3D_SIZE 33", comments="")


def _tasks(folder: Path, points: int) -> Iterator[tuple[str, Task]]:
    np = import_module("numpy")
    random = np.random.default_rng(1)
    knots = 10 ** (6 * (np.arange(2048) + random.random(2048) / 2) / 2048)
    scattered = 10 ** random.uniform(0.01, 5.99, points)
    for name, dtype in (("float", "float32"), ("double", "float64")):
        curve = [array.astype(dtype) for array in (scattered, knots, np.sin(np.arange(2048) / 100))]
        yield f"2,048 uneven knots, {name}", Task(curve[0], (curve[1],), curve[2])
    shape = (128, 96, 48)
    axes = tuple(np.linspace(0, 1, count) for count in shape)
    yield "128 × 96 × 48 × 4 doubles", Task(random.random((points // 4, 3)), axes, random.random((*shape, 4)))

    _write_cube(folder / "grade.cube")
    for name, noise in (("smooth", 13), ("noise", 256)):
        # Runs of 256 pixels share a colour, apart from the noise.
        image = random.integers(0, noise, (points // 256, 256, 3), "uint8")
        image += random.integers(0, 257 - noise, (points // 256, 1, 3), "uint8")
        for method in ("tetrahedral", "linear"):
            task = Task(image.reshape(-1, 16 * math.isqrt(points // 256), 3), cube=folder / "grade.cube", method=method)
            yield f"33³ colours, {method}, {name}", task


def _deck(folder: Path, task: Task, points: Any) -> Json:
    np = import_module("numpy")

    def saved(name: str, array: Any) -> str:
        np.save(folder / name, array)
        return str(folder / name)

    deck = {"workload": "interpolate", "points": saved("points.npy", points)}
    if task.cube:
        return {**deck, "values": str(task.cube), "method": task.method}
    grid: Any = saved("knots.npy", task.grid[0]) if len(task.grid) == 1 else [{"first": 0, "last": 1}] * len(task.grid)
    return {**deck, "values": saved("values.npy", task.values), "grid": grid}


def _first_results(perch: Perch, folder: Path, task: Task) -> Any:
    """Perch's results for the first points; for colours, in whole levels."""
    np = import_module("numpy")
    points = (task.points.reshape(-1, 3) if task.cube else task.points)[:CHECKED_POINTS]
    perch.run_text({**_deck(folder, task, points), "placement": "global", "output": str(folder / "out.npy")}, "--once")
    results = np.load(folder / "out.npy").reshape(-1)
    return np.floor(255 * results.astype("float64") + 0.5) if task.cube else results


def measure(perch: Perch, peers: Sequence[Interpolator], on_gpu: bool, points: int = 2**26) -> Json:
    """Every variant is timed. A peer must agree with Perch to rounding or, on colours, within one level."""
    cases = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, task in _tasks(folder, points if on_gpu else points // CPU_SHARE):
            deck = {**_deck(folder, task, task.points), "measure": {"budget": 0.3 if on_gpu else 2}}
            case = perch.run_text(deck).results["cases"][0]
            best = best_variant(case)
            row = {"points": case["items"], "best": best["name"], "seconds": median(best) / case["items"], "peers": {}}
            cases[title] = {**row, "copy_fraction": best["copy_fraction"]}
            expected = _first_results(perch, folder, task) if peers else None
            for peer in peers:
                if expected is None or (timed := peer.run(task)) is None:
                    continue
                off = abs(timed[1].reshape(-1)[: expected.size] - expected).max()
                if not off <= (1 if task.cube else 1e-6 if expected.itemsize == 4 else 1e-12):
                    raise BenchError(f"{title}: {peer.name} and Perch differ by {off}")
                row["peers"][peer.name] = timed[0]
    return cases


def case_table(cases: Json) -> str:
    rows = []
    for title, case in cases.items():
        seconds = case["seconds"]
        peers = "; ".join(f"{figure(other / seconds)}× {name}" for name, other in case.get("peers", {}).items())
        times = [duration(seconds * case["points"]), duration(seconds), percent(case["copy_fraction"])]
        rows.append([title, f"{case['points']:,}", case["best"], *times, peers])
    return table(["Table", "Points", "Best variant", "Time", "A point", "Of copy", "Speed over peers"], rows)

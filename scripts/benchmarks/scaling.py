"""How time and memory grow: with threads, with size, and from file to file."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from .markdown import duration, figure, mebibytes, table
from .perch import BenchError, Json, Perch, best_variant, median

GROWTH = 10
ORDER = 10


def _random(dtype: str, *shape: int) -> Json:
    return {"generate": "random", "dtype": dtype, "shape": list(shape)}


def scaling_cases(size: int) -> list[Json]:
    """A case of each streaming workload, with `size` bytes of input."""
    expansions = size // (16 * (ORDER + 1) ** 2)
    cases: list[Json] = [
        {"workload": "lut", "table": _random("uint8", 256), "indices": _random("uint8", size)},
        {"workload": "accumulate", "array": _random("float32", size // 16, 4), "addend": [1, 2, 3, 4]},
        {"workload": "byte_stream", "input": _random("uint8", size), "count": "A"},
        {
            "workload": "contraction",
            "order": ORDER,
            "precision": "double",
            "count": expansions,
            "algorithm": "factored",
        },
    ]
    return [{"name": case["workload"], "placement": "auto", "measure": {"budget": 0.5}, **case} for case in cases]


def measure_threads(perch: Perch, size: int, most: int) -> Json:
    if most == 0:
        raise BenchError("the threads part needs a CPU build")
    rates: Json = {}
    for threads in sorted({*(2**power for power in range(most.bit_length())), most}):
        results = perch.run_text({"cases": scaling_cases(size)}, environment={"OMP_NUM_THREADS": str(threads)}).results
        rates.setdefault("copy", {})[str(threads)] = results["machine"]["copy_gbs"]
        for case in results["cases"]:
            best = best_variant(case)
            rates.setdefault(case["name"], {})[str(threads)] = best["bytes"] / median(best) / 1e9
    return rates


def threads_table(rates: Json) -> str:
    rows = [
        [name, *(f"{figure(rate)} ({rate / by_threads['1']:.1f}×)" for rate in by_threads.values())]
        for name, by_threads in rates.items()
    ]
    return table(["GB/s by threads", *rates["copy"]], rows)


def measure_size(perch: Perch, size: int) -> Json:
    growth: Json = {}
    for case in scaling_cases(size) + scaling_cases(GROWTH * size):
        run = perch.run_text(case)
        best = best_variant(run.results["cases"][0])
        record = {"bytes": best["bytes"], "seconds": median(best), "peak_bytes": run.peak_bytes}
        growth.setdefault(case["name"], []).append(record)
    return growth


def size_table(growth: Json) -> str:
    rows = [
        [
            name,
            f"{mebibytes(small['bytes'])} → {mebibytes(large['bytes'])}",
            f"{duration(small['seconds'])} → {duration(large['seconds'])}",
            f"{large['seconds'] / small['seconds']:.1f}×",
            f"{mebibytes(small['peak_bytes'])} → {mebibytes(large['peak_bytes'])}",
        ]
        for name, (small, large) in growth.items()
    ]
    return table(["Workload", "Bytes moved", "Time of a pass", "Growth", "Peak host memory"], rows)


def _copy_seconds(source: Path, target: Path) -> float:
    """A plain copy that, like Perch's output, is on the disk when it returns."""
    start = time.perf_counter()
    shutil.copyfile(source, target)
    with target.open("rb") as file:
        os.fsync(file.fileno())
    return time.perf_counter() - start


def measure_once(perch: Perch, size: int) -> Json:
    """Takes a file through a 256-byte table. A run on one block shows what start-up alone costs."""
    block = os.urandom(2**20)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.bin"), Path(folder, "out.bin")
        indices = {"file": str(source), "dtype": "uint8"}
        deck = {"workload": "lut", "table": _random("uint8", 256), "indices": indices, "output": str(target)}
        runs = []
        for blocks in (1, size // len(block)):
            with source.open("wb") as file:
                file.writelines([block] * blocks)
                os.fsync(file.fileno())
            runs.append(perch.run_text(deck, "--once"))
            target.unlink()
        copy_seconds = _copy_seconds(source, target)
    idle, run = runs
    record = {"bytes": 2 * size, "seconds": run.seconds, "peak_bytes": run.peak_bytes, "copy_seconds": copy_seconds}
    return {mebibytes(size): {**record, "startup_seconds": idle.seconds, "startup_bytes": idle.peak_bytes}}


def once_table(runs: Json) -> str:
    rows = [
        [
            name,
            duration(run["seconds"]),
            figure(run["bytes"] / run["seconds"] / 1e9),
            duration(run["copy_seconds"]),
            f"{mebibytes(run['peak_bytes'])} ({run['peak_bytes'] / run['bytes']:.2f}× input plus output)",
            f"{duration(run['startup_seconds'])}, {mebibytes(run['startup_bytes'])}",
        ]
        for name, run in runs.items()
    ]
    return table(["Input", "Whole run", "GB/s read plus written", "Plain file copy", "Peak memory", "Start-up"], rows)

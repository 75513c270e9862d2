"""The second half of scripts/compile_cuda: runs nvcc on the units of a configured build that see Kokkos.

Device code is assembled without optimisation, which takes seconds where an optimised unit takes minutes. That pass
checks the host's code too. Handing it on to the host compiler, for its warnings, more than doubles the time, so that is
done only for the files named and for those that no CPU build compiles.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from units import write_units

# nvcc only warns of a host function that device code calls.
NVCC = ["nvcc", "-x", "cu", "--Ofast-compile=max", "-Werror=all-warnings", "-Xcompiler=-fopenmp"]
DEVICE_ONLY = ["-cubin"]
WITH_HOST = ["-c", "-Xcompiler=-fsyntax-only,-Wall,-Wextra,-Wshadow,-Wno-psabi,-Werror"]


def flags_of(commands: list[str]) -> list[str]:
    """The flags of all the commands together, so that they also serve a file that is no unit of the build."""
    words = [word for command in commands for word in shlex.split(command.replace("-isystem ", "-isystem="))]
    arch = next((word for word in words if word.startswith("-arch=")), "-arch=sm_80")
    standard = max(word[-2:] for word in [*words, "-std=c++17"] if word.startswith("-std="))
    shared = dict.fromkeys(word for word in words if word.startswith(("-I", "-D", "-isystem", "-expt-relaxed")))
    return [arch, f"-std=c++{standard}", "-extended-lambda", *shared]


def compiles(source: str, flags: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as work:
        command = [*NVCC, *flags, source, "-o", f"{work}/unit"]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    outcome = "ok" if result.returncode == 0 else "FAILED"
    print(f"nvcc {os.path.relpath(source)}: {outcome}\n{result.stdout}", end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    # Kokkos sends a command to nvcc by the same sign.
    commands = {
        Path(entry["file"]).resolve(): entry["command"]
        for entry in entries
        if "-DKOKKOS_DEPENDENCE" in entry["command"]
    }
    flags = flags_of(list(commands.values()))
    merged_by_cmake = [source for source in commands if build in source.parents]
    units = write_units((source for source in commands if source not in merged_by_cmake), build / "units")
    if not any(unit.stem == "tests-gpu" for unit in units):
        sys.exit("the build has no unit of tests/gpu, so it is not one for CUDA")
    modes = dict.fromkeys(sys.argv[2:], WITH_HOST) or {
        str(unit): WITH_HOST if unit.stem == "tests-gpu" else DEVICE_ONLY for unit in units + merged_by_cmake
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda source: compiles(source, modes[source] + flags), modes))) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Runs clang-tidy on every C++ file in the repository. Usage: tidy.py BUILD_FOLDER [PART_OF_A_UNIT_NAME...]"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from units import ROOT, write_units


def build_flags(build: Path) -> list[str]:
    """The include paths and definitions of all the build's targets together."""
    flags: dict[str, None] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags.update((word, None) for word in words if word.startswith(("-I", "-D", "-isystem", "-march")))
    return [*flags, "-std=c++17", "-fopenmp"]


def check(unit: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(
        f"clang-tidy {unit.stem}: {'ok' if result.returncode == 0 else 'FAILED'}\n{result.stdout}", end="", flush=True
    )
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    command = ["git", "ls-files", "*.cpp"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    units = write_units((ROOT / name for name in listing.stdout.splitlines()), build / "tidy")
    units = [unit for unit in units if any(word in unit.stem for word in sys.argv[2:] or [""])]
    flags = build_flags(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda unit: check(unit, flags), units))) else 1


if __name__ == "__main__":
    sys.exit(main())

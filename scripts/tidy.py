"""Runs clang-tidy on every C++ file in the repository.

Most of its time goes into the headers of Kokkos, GoogleTest and the standard library, so the files of one folder are
checked as one translation unit where they can be.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build_flags(build: Path) -> list[str]:
    """The include paths and definitions of all the build's targets together."""
    flags: dict[str, None] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags.update((word, None) for word in words if word.startswith(("-I", "-D", "-isystem", "-march")))
    return [*flags, "-std=c++17", "-fopenmp"]


def group_of(source: Path) -> str:
    """Files that share an entry point's name with a neighbour stand alone."""
    if source.parts[:2] in {("tests", "fuzz"), ("tests", "package")}:
        return str(source)
    if source.parts[:2] == ("app", "device") or "adapter" in source.name:
        return "kernels"
    return "/".join(source.parent.parts[:2])


def unit_text(group: str, sources: list[Path]) -> str:
    includes = [f'#include "{source}"  // NOLINT\n' for source in sources]
    if group != "examples":
        return "".join(includes)
    # Each is a whole program, so it gets a namespace, and its headers go before them all.
    lines = [line for source in sources for line in source.read_text().splitlines(keepends=True)]
    headers = [line for line in lines if line.startswith("#include <")] + [f'#include "{ROOT}/examples/example.hpp"\n']
    return "".join(headers + [f"namespace program{i} {{\n{include}}}\n" for i, include in enumerate(includes)])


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
    groups: dict[str, list[Path]] = {}
    for source in map(Path, listing.stdout.splitlines()):
        groups.setdefault(group_of(source), []).append(ROOT / source)

    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    units = []
    for name, sources in sorted(groups.items(), key=lambda group: -len(group[1])):
        if len(sys.argv) > 2 and not any(word in name for word in sys.argv[2:]):
            continue
        units.append(folder / f"{name.removesuffix('.cpp').replace('/', '-')}.cpp")
        units[-1].write_text(unit_text(name, sources))
    flags = build_flags(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda unit: check(unit, flags), units))) else 1


if __name__ == "__main__":
    sys.exit(main())

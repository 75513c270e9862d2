"""Merges source files into few translation units, for tools that spend most of their time on the same headers."""

from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def group_of(source: Path) -> str:
    """The name of the unit for a file of the repository: mostly its folder."""
    parts = source.relative_to(ROOT).parts
    if parts[:2] == ("tests", "package"):
        return f"package-{source.stem}"
    if parts[:2] == ("app", "device") or "adapter" in source.name:
        return "kernels"
    if source.name == "solver_steps.cpp":  # A program of its own, as the examples are.
        return "examples"
    return "-".join(parts[:-1][:2])


def unit_text(group: str, sources: list[Path]) -> str:
    includes = [f'#include "{source}"  // NOLINT\n' for source in sources]
    if group == "tests-fuzz":
        entry = "LLVMFuzzerTestOneInput"
        return "".join(f"#define {entry} entry{i}\n{include}#undef {entry}\n" for i, include in enumerate(includes))
    if group == "examples":
        # Each program gets a namespace, and its headers go before them all.
        texts = [source.read_text() for source in sources]
        headers = [line for text in texts for line in text.splitlines(keepends=True) if line.startswith("#include <")]
        headers += [f'#include "{header}"\n' for header in sorted(ROOT.glob("examples/*.hpp"))]
        programs = [
            f"namespace program{i} {{\n{include}}}\n" if "int main(" in text else include
            for i, (include, text) in enumerate(zip(includes, texts, strict=True))
        ]
        return "".join(headers + programs)
    return "".join(includes)


def write_units(sources: Iterable[Path], folder: Path) -> list[Path]:
    """Writes the units into a folder, and lists them with the largest first, so that none is left to run alone."""
    groups: dict[str, list[Path]] = {}
    for source in sources:
        groups.setdefault(group_of(source), []).append(source)
    folder.mkdir(exist_ok=True)
    units = []
    for name in sorted(groups, key=lambda name: -len(groups[name])):
        units.append(folder / f"{name}.cpp")
        units[-1].write_text(unit_text(name, groups[name]))
    return units

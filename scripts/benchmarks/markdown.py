"""Numbers and tables as Markdown, and the marked regions of a page that hold them."""

import re
from collections.abc import Callable, Iterable, Sequence

REGION = re.compile(r"(<!-- bench:([\w.-]+)(?::([\w.-]+))? -->).*?(<!-- /bench -->)", re.DOTALL)


def figure(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)):
        if seconds * scale >= 0.9995:
            return f"{figure(seconds * scale)} {unit}"
    return f"{figure(seconds * 1e12)} ps"


def percent(share: float) -> str:
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MiB"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(re.sub(r"([|<\\])", r"\\\1", " ".join(str(cell).split())) for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def fill_regions(page: str, content: Callable[[str, str | None], str | None]) -> str:
    """Puts `content(machine, section)` between each pair of markers, unless it is None."""

    def fill(match: re.Match[str]) -> str:
        text = content(match[2], match[3])
        return match[0] if text is None else f"{match[1]}\n{text}\n{match[4]}"

    return REGION.sub(fill, page)

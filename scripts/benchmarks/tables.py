"""The tables of a deck's cases, and of the peers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import potential
from .markdown import duration, figure, percent, table
from .perch import Json, best_variant, median, timed_variants

Key = TypeVar("Key")

# A sweep over several keys with more cases than this is pivoted.
MOST_PLAIN_ROWS = 6

# Starts the name of a deck whose tables show every variant, and not just the best.
QUESTION = "question-"


def grouped(records: Iterable[Json], key: Callable[[Json], Key]) -> dict[Key, list[Json]]:
    groups: dict[Key, list[Json]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return groups


def _short(case: Json, field: str = "name") -> str:
    return str(case[field]).removeprefix(f"{case.get('deck')}/")


def _per_item(case: Json, seconds: float) -> str:
    return duration(seconds / max(case.get("items", 1), 1))


def _row(case: Json) -> list[str]:
    best = best_variant(case)
    twin = case.get("twin_seconds")
    return [
        _short(case),
        best["name"],
        f"{_per_item(case, median(best))} / {case.get('item_name', 'pass')}",
        figure(best["bytes"] / median(best) / 1e9),
        percent(best["copy_fraction"]) + (" (in cache)" if case.get("cache") == "resident" else ""),
        _per_item(case, twin["median"]) if twin else "",
        case.get("bottleneck", ""),
    ]


def _pivot(cases: list[Json]) -> str:
    """A row for each value of the key that has most; a column for each combination of the others."""
    keys = cases[0]["swept"]
    down = max(keys, key=lambda key: len({case["parameters"][key] for case in cases}))
    across = [key for key in keys if key != down]

    def column(case: Json) -> str:
        return ", ".join(str(case["parameters"][key]) for key in across)

    # What all cells share is said once, above the table.
    facts: dict[str, Callable[[Json], Any]] = {
        "best variant": lambda case: case["best"],
        "bottleneck": lambda case: case.get("bottleneck", ""),
    }
    shared = {name: fact(cases[0]) for name, fact in facts.items() if len({fact(case) for case in cases}) == 1}

    def cell(case: Json) -> str:
        best = best_variant(case)
        varying = [fact(case) for name, fact in facts.items() if name not in shared]
        return ", ".join([_per_item(case, median(best)), percent(best["copy_fraction"]), *varying])

    columns = list(grouped(cases, column))
    rows = []
    for value, members in grouped(cases, lambda case: case["parameters"][down]).items():
        cells = {column(case): cell(case) for case in members}
        rows.append([value, *(cells.get(name, "") for name in columns)])
    holds = [f"time per {cases[0].get('item_name', 'pass')}", "share of copy", *(n for n in facts if n not in shared)]
    caption = f"{_short(cases[0], 'group')}, by {' and '.join([down, *across])}: {', '.join(holds)}."
    caption += "".join(f" The {name} is always `{value}`." for name, value in shared.items())
    return f"{caption}\n\n{table([down, *columns], rows)}"


def _all_variants(cases: list[Json]) -> str:
    """Variants against cases, with the longer list down the side."""
    times = [{variant["name"]: median(variant) for variant in timed_variants(case)} for case in cases]
    names = list(dict.fromkeys(name for by_name in times for name in by_name))

    def cell(case: Json, by_name: Json, name: str) -> str:
        text = _per_item(case, by_name[name]) if name in by_name else ""
        return f"**{text}**" if name == case["best"] else text

    group = _short(cases[0], "group")
    grid = [[f"{group}, per {cases[0].get('item_name', 'pass')}", *names]]
    for case, by_name in zip(cases, times, strict=True):
        label = _short(case).removeprefix(group).strip() or "Time"
        grid.append([label, *(cell(case, by_name, name) for name in names)])
    if len(names) > len(cases):
        grid = [list(column) for column in zip(*grid, strict=True)]
    return table(grid[0], grid[1:])


def question_tables(cases: list[Json]) -> str:
    groups = grouped(cases, lambda case: case.get("group")).values()
    return "\n\n".join(_pivot(group) if _is_grid(group) else _all_variants(group) for group in groups)


def _is_grid(group: list[Json]) -> bool:
    return len(group[0].get("swept", ())) > 1 and len(group) > MOST_PLAIN_ROWS


def deck_tables(cases: list[Json]) -> str:
    if all(case.get("workload") == "potential" for case in cases):
        return potential.case_table(cases, _short)
    rows: list[list[str]] = []
    pivots = []
    for group in grouped(cases, lambda case: (case.get("group"), tuple(case.get("swept", ())))).values():
        if _is_grid(group):
            pivots.append(_pivot(group))
        else:
            rows += map(_row, group)
    header = ["Case", "Best variant", "Time", "GB/s", "Of copy", "No-lookup twin", "Bottleneck"]
    return "\n\n".join(([table(header, rows)] if rows else []) + pivots)


def peer_table(stored: Json) -> str:
    cases = {case["name"]: case for case in stored["cases"]}
    names = list(grouped(stored["peers"], lambda peer: peer["name"]))
    rows = []
    for name, peers in grouped(stored["peers"], lambda peer: peer["case"]).items():
        case, best = cases[name], best_variant(cases[name])
        cells = {
            peer["name"]: f"{percent(best['bytes'] / median(peer) / 1e9 / case['copy_gbs'])}, "
            f"{figure(median(peer) / median(best))}×"
            if peer["status"] == "ok"
            else "failed"
            for peer in peers
        }
        rows.append([name, percent(best["copy_fraction"]), *(cells.get(peer, "") for peer in names)])
    versions = ", ".join(sorted({peer["version"] for peer in stored["peers"]}))
    caption = (
        f"Share of copy, and time over Perch's, on random data of the same size and the same threads ({versions})."
    )
    return f"{caption}\n\n{table(['Case', 'Perch', *names], rows)}"

"""Whether Perch's answers hold: `auto` against the best, and one run against the next."""

from collections import Counter
from pathlib import Path

from .markdown import table
from .perch import BenchError, Json, Perch, best_variant, median, timed_variants

COMPARISONS = 20
NEAR = 0.03


def loss(full: Json, chosen: Json) -> float:
    """How much slower than the fastest the chosen variant was, in a run of all of them."""
    timed = {variant["name"]: median(variant) for variant in timed_variants(full)}
    for variant in full["variants"]:
        name = variant.get("same_as") or variant["name"]
        if variant["options"] == chosen["options"] and name in timed:
            return timed[name] / min(timed.values()) - 1
    raise BenchError(f"{full['name']}: auto chose {chosen['name']}, which the full run did not time")


def measure_auto(perch: Perch, deck: Path) -> Json:
    """The full run gets more samples: with three, the fastest of a dozen tied variants is only the luckiest."""
    thorough = ("--set", "measure.min_samples=15", "--set", "measure.budget=2")
    full = perch.run(deck, "--set", "placement=all", *thorough).results["cases"]
    auto = perch.run(deck, "--set", "placement=auto").results["cases"]
    pairs = zip(full, auto, strict=True)
    return {deck.stem: {case["name"]: loss(case, best_variant(choice)) for case, choice in pairs}}


def auto_table(decks: Json) -> str:
    def row(name: str, losses: list[float]) -> list[object]:
        return [name, len(losses), sum(each <= NEAR for each in losses), f"{max(losses):.1%}"]

    rows = [row(name, list(losses.values())) for name, losses in decks.items()]
    if len(rows) > 1:
        rows.append(row("All", [each for losses in decks.values() for each in losses.values()]))
    return table(["Deck", "Cases", f"`auto` within {NEAR:.0%} of the fastest", "Worst loss"], rows)


def measure_repeats(perch: Perch, deck: Path, count: int) -> Json:
    runs = [perch.run(deck).results for _ in range(count)]
    # Neighbours first. With fewer runs than comparisons, a run takes part in several.
    pairs = [(runs[i], runs[(i + step) % count]) for step in range(1, count) for i in range(count)][:COMPARISONS]
    agreeing = {
        same[0]["name"]: max(Counter(case["best"] for case in same).values())
        for same in zip(*(run["cases"] for run in runs), strict=True)
    }
    calm = sum(not perch.regressed(before, after) for before, after in pairs)
    return {deck.stem: {"runs": count, "agreeing": agreeing, "comparisons": len(pairs), "no_regression": calm}}


def repeat_table(decks: Json) -> str:
    rows = [
        [
            name,
            deck["runs"],
            f"{sum(10 * same >= 9 * deck['runs'] for same in deck['agreeing'].values())} of {len(deck['agreeing'])}",
            f"{min(deck['agreeing'].values())} of {deck['runs']}",
            f"{deck['no_regression']} of {deck['comparisons']}",
        ]
        for name, deck in decks.items()
    ]
    header = ["Deck", "Runs", "Cases with one recommendation in 90% of runs", "Least agreement"]
    return table([*header, "Pairs of runs with no regression"], rows)

"""A machine's result file as the sections of docs/performance.md."""

from collections.abc import Callable
from pathlib import Path

from . import interpolation, kernels, periodic, potential, scaling, store, tables, trust
from .markdown import figure, fill_regions
from .perch import BenchError, Json

STUDIES: dict[str, tuple[str, Callable[[Json], str]]] = {
    "kernels": ("Users' kernels", kernels.kernel_tables),
    "auto": ("`auto` against the best variant", trust.auto_table),
    "repeat": ("Repeated runs", trust.repeat_table),
    "threads": ("Threads", scaling.threads_table),
    "size": (f"{scaling.GROWTH} times the size", scaling.size_table),
    "once": ("`--once`, file to file", scaling.once_table),
    "growth": ("The solver on more particles", potential.growth_table),
    "steps": ("A simulation's step", potential.step_table),
    "solvers": ("Other solvers", potential.peer_table),
    "periodic": ("Particle-mesh Ewald", periodic.race_table),
    "interpolation": ("Interpolation", interpolation.case_table),
}


def sections(stored: Json) -> dict[str, tuple[str, str]]:
    """Title and text, by the name that a marker uses: a deck's, `peers`, or a study's."""
    decks = tables.grouped(stored["cases"], lambda case: str(case.get("deck", "cases")))
    found = {}
    for deck, cases in decks.items():
        compares_variants = deck.startswith(tables.QUESTION) or deck == "m2l_shared"
        render_deck = tables.question_tables if compares_variants else tables.deck_tables
        found[deck] = (f"`{deck}`", render_deck(cases))
    if stored["peers"]:
        found["peers"] = ("Peers", tables.peer_table(stored))
    for name, (title, render) in STUDIES.items():
        if name in stored["studies"] and (text := render(stored["studies"][name])):
            found[name] = (title, text)
    for name, title, render in (
        ("functions", "Tabulated functions", kernels.function_table),
        ("building", "Building a function", kernels.building_table),
        ("members", "Tables as members", kernels.member_table),
    ):
        if text := render(stored["studies"].get("kernels", {})):
            found[name] = (title, text)
    return found


def render(stored: Json) -> str:
    machine = stored["machine"]
    parts = [machine["device"], machine["backend"]]
    if machine.get("kokkos"):
        parts.append(f"Kokkos {machine['kokkos']}")
    if machine.get("threads"):
        parts.append(f"{machine['threads']} threads")
    if machine.get("copy_gbs"):
        parts.append(f"copy ceiling {figure(machine['copy_gbs'])} GB/s")
    return "\n\n".join(
        [", ".join(parts) + ".", *(f"### {title}\n\n{text}" for title, text in sections(stored).values())]
    )


def update(page: Path, name: str, stored: Json) -> None:
    """Rewrites the regions of `page` that are marked with this machine's name."""
    filled = []

    def content(machine: str, section: str | None) -> str | None:
        if machine != name:
            return None
        filled.append(section)
        if section is None:
            return render(stored)
        available = sections(stored)
        if section not in available:
            raise BenchError(f"{page}: {name} has no section {section}; it has {', '.join(available)}")
        return available[section][1]

    text = fill_regions(page.read_text(encoding="utf-8"), content)
    if not filled:
        raise BenchError(f"{page} has no region between <!-- bench:{name} --> and <!-- /bench -->")
    store.replace_file(page, text)

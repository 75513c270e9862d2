"""Users' kernels: the forms that benchmarks/ races, and their tables."""

import csv
import math
import os
import subprocess
from pathlib import Path

from .markdown import duration, figure, table
from .perch import BenchError, Json


def summarise(output: str) -> Json:
    """Of the program's CSV, the fastest shape of each kernel's placements, by author."""
    kernels: Json = {}
    for kernel, author, placement, shape, seconds in csv.reader(output.splitlines()):
        # The plain View is also a form by hand.
        for name in ("plain", "hand") if author == "plain" else (author,):
            forms = kernels.setdefault(kernel, {}).setdefault(name, {})
            if float(seconds) < forms.get(placement, {"seconds": math.inf})["seconds"]:
                forms[placement] = {"shape": shape, "seconds": float(seconds)}
    return kernels


def output_of(program: Path, *arguments: str) -> str:
    # Kokkos 3 prints its warning about OMP_PROC_BIND on stdout, among the rows.
    environment = {**os.environ, "KOKKOS_DISABLE_WARNINGS": "1"}
    done = subprocess.run(
        [program.absolute(), *arguments], env=environment, stdout=subprocess.PIPE, text=True, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"{program} ended with exit code {done.returncode}")
    return done.stdout


def measure(program: Path, on_cpu: bool) -> Json:
    """The other kernels have sizes and placements for a GPU."""
    names = ["equation_of_state", "cross_sections", "alloy", "building"] if on_cpu else []
    return summarise(output_of(program, *names))


def _best(forms: Json) -> tuple[str, float]:
    return min(((name, form["seconds"]) for name, form in forms.items()), key=lambda pair: pair[1])


def _tuned_table(kernels: Json) -> str:
    rows = []
    gains = []
    for kernel, authors in kernels.items():
        (_, plain), (place, hand), (choice, tuned) = (_best(authors[name]) for name in ("plain", "hand", "tuned"))
        gains.append((plain / tuned, hand / tuned))
        times = [duration(plain), f"{duration(hand)}, {place}", f"{duration(tuned)}, {choice}"]
        rows.append([kernel, *times, *(f"{figure(gain)}×" for gain in gains[-1])])
    means = (math.prod(column) ** (1 / len(gains)) for column in zip(*gains, strict=True))
    rows.append(["Geometric mean", "", "", "", *(f"{figure(mean)}×" for mean in means)])
    return table(["Kernel", "Plain View", "Best by hand", "Perch, tuned", "Speed over plain", "Over by hand"], rows)


def _placement_table(kernels: Json) -> str:
    placements = list(dict.fromkeys(name for authors in kernels.values() for name in authors["hand"]))

    def cell(authors: Json, name: str) -> str:
        if name not in authors["hand"] or name not in authors["perch"]:
            return ""
        return f"{figure(authors['hand'][name]['seconds'] / authors['perch'][name]['seconds'])}×"

    rows = [[kernel, *(cell(authors, name) for name in placements)] for kernel, authors in kernels.items()]
    caption = "Perch's speed over that of the same placement by hand, each in its best team shape."
    return f"{caption}\n\n{table(['Kernel', *placements], rows)}"


def member_table(kernels: Json) -> str:
    """Speeds over the View, of the kernels that hold their tables."""
    rows = []
    for kernel, authors in kernels.items():
        if "member" not in authors:
            continue
        plain = _best(authors["plain"])[1]
        member, tuned, parameter = (_best(authors[name]) for name in ("member", "tuned_member", "parameter"))
        speeds = [f"{figure(plain / seconds)}×" for _, seconds in (member, tuned, parameter)]
        rows.append([kernel, duration(plain), speeds[0], f"{speeds[1]}, {tuned[0]}", speeds[2]])
    header = ["Kernel", "View", "Member, Kokkos's launch", "Member, tuned", "Parameter in `global`"]
    return table(header, rows) if rows else ""


def function_table(kernels: Json) -> str:
    """Speeds over the plain kernel, of the kernels that hold tabulated functions."""
    rows = []
    gains = []
    for kernel, authors in kernels.items():
        if "function" not in authors:
            continue
        plain, hand, rule = (_best(authors[name])[1] for name in ("plain", "hand", "function"))
        choice, tuned = _best(authors["tuned_function"])
        shape = authors["tuned_function"][choice]["shape"]
        gains.append((plain / hand, plain / rule, plain / tuned, hand / tuned))
        speeds = [f"{figure(gain)}×" for gain in gains[-1]]
        rows.append([kernel, duration(plain), *speeds, choice + ("" if shape == "default" else f", {shape}")])
    if not rows:
        return ""
    means = (math.prod(column) ** (1 / len(gains)) for column in zip(*gains, strict=True))
    rows.append(["Geometric mean", "", *(f"{figure(mean)}×" for mean in means), ""])
    return table(["Kernel", "Plain", "Best by hand", "Perch, untuned", "Tuned", "Over by hand", "Choice"], rows)


def building_table(kernels: Json) -> str:
    """The program gives the memory in the place of a placement."""
    builds = {name: _best(authors["build"]) for name, authors in kernels.items() if "build" in authors}
    rows = [[name, duration(seconds), memory] for name, (memory, seconds) in builds.items()]
    return table(["Values", "Time", "Host memory"], rows) if rows else ""


def kernel_tables(kernels: Json) -> str:
    kernels = {name: authors for name, authors in kernels.items() if "tuned" in authors}
    return f"{_tuned_table(kernels)}\n\n{_placement_table(kernels)}" if kernels else ""

"""Other fast multipole solvers. Both put 4 pi under the potential."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from .work import Pass


@dataclass(frozen=True)
class Solver:
    version: str
    tolerances: Sequence[float]
    prepare: Callable[[Any, Any, float], Pass]  # From positions, charges and a tolerance.
    builds_tree: bool  # In every pass.


def _version(package: str) -> str:
    return f"{package} {import_module('importlib.metadata').version(package)}"


def _fmm3dpy() -> Solver:
    fmm3dpy = import_module("fmm3dpy")

    def prepare(positions: Any, charges: Any, tolerance: float) -> Pass:
        return lambda: 4 * math.pi * fmm3dpy.lfmm3d(eps=tolerance, sources=positions.T, charges=charges, pg=1).pot

    return Solver(_version("fmm3dpy"), (1e-3, 1e-6, 1e-9), prepare, builds_tree=True)


def _jaxfmm() -> Solver:
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    jaxfmm = import_module("jaxfmm")

    def prepare(positions: Any, charges: Any, tolerance: float) -> Pass:
        plan, on_device = jaxfmm.plan(positions, err_tol=tolerance, verbose=False), jax.numpy.asarray(charges)
        return lambda: (4 * math.pi * plan(on_device)).block_until_ready()

    return Solver(_version("jaxFMM"), (1e-3, 1e-5), prepare, builds_tree=False)


def installed(on_gpu: bool, wanted: Sequence[str]) -> list[Solver]:
    found = []
    for name, make in {"jaxfmm": _jaxfmm, **({} if on_gpu else {"fmm3dpy": _fmm3dpy})}.items():
        try:
            if any(part in name for part in wanted):
                found.append(make())
        except ImportError as error:
            print(f"bench: a peer is left out: {error}", file=sys.stderr)
    return found

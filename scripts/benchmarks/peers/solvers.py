"""Other fast multipole solvers, each at a few of its settings."""

import math
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from .work import Pass


@dataclass(frozen=True)
class Solver:
    version: str
    setting: str
    prepare: Callable[[Any, Any], Pass]  # From positions and charges. The pass returns the potentials.
    builds_tree: bool  # In every pass.
    dtype: str = "float64"
    gradient: bool = False
    clouds: Sequence[str] = ("cube", "plummer")


def _version(package: str) -> str:
    return f"{package} {import_module('importlib.metadata').version(package)}"


def _jax_arrays(*arrays: Any) -> list[Any]:
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", arrays[0].dtype == "float64")
    jax.config.update("jax_default_matmul_precision", "highest")
    return [jax.device_put(array) for array in arrays]


def _fmm3dpy() -> list[Solver]:
    fmm3dpy = import_module("fmm3dpy")

    def prepare(tolerance: float, positions: Any, charges: Any) -> Pass:
        return lambda: 4 * math.pi * fmm3dpy.lfmm3d(eps=tolerance, sources=positions.T, charges=charges, pg=1).pot

    return [Solver(_version("fmm3dpy"), f"{each:.0e}", partial(prepare, each), True) for each in (1e-3, 1e-6, 1e-9)]


def _jaxfmm() -> list[Solver]:
    def prepare(engine: Any, order: int, leaf_points: int, positions: Any, charges: Any) -> Pass:
        points, values = _jax_arrays(positions, charges * 4 * math.pi)
        evaluate = engine.compile_evaluator(engine.setup(points, p=order, N_max=leaf_points))
        return lambda: evaluate(values).block_until_ready()

    # The fastest known engine for each precision. `uniform` does not adapt, and `kifmm` asks for 45 GB on a Plummer
    # cloud of 4,000 points.
    solvers = []
    for name, order, leaf_points, dtype in (("uniform", 5, 128, "float32"), ("kifmm", 6, 320, "float64")):
        own = partial(prepare, import_module(f"jaxfmm.{name}"), order, leaf_points)
        solvers.append(Solver(_version("jaxFMM"), f"p = {order}", own, False, dtype, clouds=["cube"]))
    return solvers


def _jzfmm() -> list[Solver]:
    jzfmm, data = import_module("jzfmm"), import_module("jztree.data")

    def prepare(angle: float, positions: Any, charges: Any) -> Pass:
        points, values = _jax_arrays(positions, -charges)  # Its potential is gravity's.
        particles = data.PosMass(pos=points, mass=values)
        unsoftened, opening = jzfmm.PlummerKernel(1e-7), jzfmm.OpeningByAngle(angle)
        config = jzfmm.FMMConfig(p=5, kernel=unsoftened, opening=opening, alloc_fac_ilist=256.0)
        return lambda: jzfmm.fmm.fast_multipole_method.jit(particles, cfg_fmm=config).potential().block_until_ready()

    return [Solver(_version("jzfmm"), "p = 5", partial(prepare, 0.8), True, "float32", gradient=True)]


def installed(on_gpu: bool, wanted: Sequence[str]) -> list[Solver]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Perch needs the same GPU.
    found = []
    for name, make in {"jaxfmm": _jaxfmm, **({"jzfmm": _jzfmm} if on_gpu else {"fmm3dpy": _fmm3dpy})}.items():
        try:
            if any(part in name for part in wanted):
                found += make()
        except ImportError as error:
            print(f"bench: a peer is left out: {error}", file=sys.stderr)
    return found

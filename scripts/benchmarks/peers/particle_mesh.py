"""Particle-mesh Ewald in OpenMM, at a few of its settings."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

COULOMB = 138.93545764438198  # In OpenMM's units, kJ nm / (mol e^2).
TIMED_STEPS = 20

# Its error tolerance, and a cutoff in nm that is fast with it at the density of water.
SETTINGS = ((5e-4, 0.9), (1e-4, 1.1), (1e-5, 1.4))


@dataclass(frozen=True)
class PeriodicSolver:
    version: str
    run: Callable[[], tuple[Any, float]]  # Returns the forces, without Coulomb's constant, and the seconds of a step.


def _openmm(on_gpu: bool, positions: Any, charges: Any, side: float) -> list[PeriodicSolver]:
    openmm = import_module("openmm")
    platform = openmm.Platform.getPlatformByName("CUDA" if on_gpu else "CPU")
    coulomb, system = openmm.NonbondedForce(), openmm.System()
    coulomb.setNonbondedMethod(coulomb.PME)
    system.setDefaultPeriodicBoxVectors((side, 0, 0), (0, side, 0), (0, 0, side))
    for charge in charges.tolist():
        system.addParticle(1e12)  # So heavy that no step needs a new neighbour list.
        coulomb.addParticle(charge, 0.1, 0)
    system.addForce(coulomb)

    def run(tolerance: float, cutoff: float) -> tuple[Any, float]:
        coulomb.setEwaldErrorTolerance(tolerance)
        coulomb.setCutoffDistance(cutoff)
        integrator = openmm.VerletIntegrator(1e-6)
        context = openmm.Context(system, integrator, platform, {"Precision": "single"} if on_gpu else {})
        context.setPositions(positions.astype("f8"))
        forces = context.getState(forces=True).getForces(asNumpy=True)

        def seconds(steps: int) -> float:
            start = time.perf_counter()
            integrator.step(steps)
            context.getState(energy=True)  # Waits for the device.
            return time.perf_counter() - start

        seconds(3)
        return forces.value_in_unit(forces.unit) / COULOMB, (seconds(3 + TIMED_STEPS) - seconds(3)) / TIMED_STEPS

    return [PeriodicSolver(f"OpenMM {openmm.__version__}", partial(run, *setting)) for setting in SETTINGS]


def installed(on_gpu: bool, wanted: Sequence[str], positions: Any, charges: Any, side: float) -> list[PeriodicSolver]:
    try:
        return _openmm(on_gpu, positions, charges, side) if any(part in "openmm" for part in wanted) else []
    except ImportError as error:
        print(f"bench: a peer is left out: {error}", file=sys.stderr)
        return []

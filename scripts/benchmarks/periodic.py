"""The solver in a periodic box against particle-mesh Ewald, at equal error of the forces."""

import tempfile
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .markdown import duration, figure, table
from .peers.particle_mesh import PeriodicSolver
from .perch import BenchError, Json, Perch
from .potential import CASE, warm_times

SPACING = 0.215  # In nm, for as many atoms as water has.

# The loosest for each order in float. A tolerance bounds the potentials' error, and the forces' comes to about as much.
TOLERANCES = [10 ** (-(order + 1.32) / 2.5) for order in range(2, 14)]


def _melt(count: int) -> tuple[Any, Any, float]:
    """Charges of 1 and -1 at random, on a jittered lattice that keeps them apart; and the side of their box."""
    np = import_module("numpy")
    random = np.random.default_rng(1)
    along = 2 * max(1, round(count ** (1 / 3) / 2))
    charges = random.permutation(np.resize([1, -1], along**3))
    sites = np.indices((along,) * 3).reshape(3, -1).T
    positions = (sites + 0.7 * random.random(sites.shape)) * SPACING
    return positions.astype("f4"), charges.astype("f4"), float(np.float32(along * SPACING))


def measure(perch: Perch, peers_of: Callable[[Any, Any, float], list[PeriodicSolver]], count: int) -> list[Json]:
    """The errors are against Perch in double, which its deck verifies by Ewald's sum."""
    np = import_module("numpy")
    positions, charges, side = _melt(count)
    with tempfile.TemporaryDirectory() as folder:
        files = {name: str(Path(folder, f"{name}.npy")) for name in ("positions", "charges", "output")}
        np.save(files["positions"], positions)
        np.save(files["charges"], charges)
        deck = {**CASE, "positions": files["positions"], "charges": files["charges"], "box": side, "gradient": True}

        @cache
        def forces(tolerance: float, dtype: str) -> Any:
            given = {"positions": {"file": files["positions"], "dtype": dtype}, "tolerance": tolerance}
            perch.run_text({**deck, **given, "output": files["output"]}, "--once")
            return -charges[:, None] * np.load(files["output"])[:, 1:]

        def error(found: Any) -> float:
            exact = forces(1e-8, "float64")
            return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))

        races = []
        for peer in peers_of(positions, charges, side):
            theirs, seconds = peer.run()
            ladder = (each for each in TOLERANCES if each < 2 * error(theirs))
            chosen = next((each for each in ladder if error(forces(each, "float32")) <= error(theirs)), None)
            if chosen is None:
                raise BenchError(f"Perch in float does not reach the error of {peer.version}, {error(theirs):.1e}")
            own = {**warm_times(perch, {**deck, "tolerance": chosen}), "error": error(forces(chosen, "float32"))}
            races.append({
                "count": len(charges),
                "peer": {"name": peer.version, "error": error(theirs), "seconds": seconds},
                "perch": {**own, "tolerance": chosen},
            })  # fmt: skip
        return races


def race_table(races: Any) -> str:
    rows = []
    for race in races:
        peer, own = race["peer"], race["perch"]
        times = (own["seconds"], own["seconds"] + own["setup_seconds"])
        rows.append([peer["name"], f"{peer['error']:.1e}", duration(peer["seconds"])])
        rows[-1] += [f"{own['tolerance']:.1e}", f"{own['error']:.1e}"]
        rows[-1] += [f"{duration(each)}, {figure(peer['seconds'] / each)}×" for each in times]
    header = ["Peer", "Its error", "Its step", "Tolerance", "Perch's error", "`evaluate`, and speed", "With `move`"]
    return table(header, rows) if rows else ""

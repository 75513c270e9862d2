"""What a user would call to interpolate, instead of Perch. Arrays are typed Any, as in work.py."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from . import sample
from .work import Pass

FRAMES = 8


@dataclass(frozen=True)
class Task:
    """`values` on `grid` at `points`; or, without a grid, the colour cube in the file `cube` on an 8-bit image."""

    points: Any
    grid: tuple[Any, ...] = ()
    values: Any = None
    cube: Path | None = None
    method: str = "linear"


# The seconds for one point, and the result for the first points.
Timed = tuple[float, Any]


@dataclass(frozen=True)
class Interpolator:
    name: str
    run: Callable[[Task], Timed | None]  # None for a task that it has no call for.


def _timed(one_pass: Pass, points: int, wait: Callable[[], None] | None = None) -> Timed:
    result = one_pass()
    return sample(one_pass, wait)["median"] / points, result


def _arrays(module: str, interpolate: str, on_gpu: bool) -> list[Interpolator]:
    """NumPy with SciPy, or their counterparts in CuPy."""
    xp = import_module(module)
    wait = xp.cuda.runtime.deviceSynchronize if on_gpu else None
    library = "CuPy" if on_gpu else "SciPy"
    version = import_module("cupy" if on_gpu else "scipy").__version__

    def to_host(timed: Timed) -> Timed:
        return timed[0], timed[1].get() if on_gpu else timed[1]

    def curve(task: Task) -> Timed | None:
        if len(task.grid) != 1:
            return None
        operands = [xp.asarray(array) for array in (task.points, task.grid[0], task.values)]
        return to_host(_timed(lambda: xp.interp(*operands), len(task.points), wait))

    def grid(task: Task) -> Timed | None:
        if len(task.grid) < 2:
            return None
        axes, points = tuple(map(xp.asarray, task.grid)), xp.asarray(task.points)
        function = import_module(interpolate).RegularGridInterpolator(axes, xp.asarray(task.values), bounds_error=False)
        return to_host(_timed(lambda: function(points), len(points), wait))

    return [
        Interpolator(f"`{module}.interp` {xp.__version__}", curve),
        Interpolator(f"`RegularGridInterpolator`, {library} {version}", grid),
    ]


def _grid_sample() -> list[Interpolator]:
    torch = import_module("torch")

    def run(task: Task) -> Timed | None:
        if len(task.grid) != 3:
            return None
        # It takes the quantities first, and coordinates from -1 to 1 with the last axis first.
        table = torch.from_numpy(task.values).permute(3, 0, 1, 2).contiguous().cuda()[None]
        points = (torch.from_numpy(task.points).cuda().flip(1) * 2 - 1).reshape(1, 1, -1, 256, 3)
        seconds, result = _timed(
            lambda: torch.nn.functional.grid_sample(table, points, align_corners=True),
            len(task.points),
            torch.cuda.synchronize,
        )
        return seconds, result.reshape(table.shape[1], -1).t().cpu().numpy()

    return [Interpolator(f"`grid_sample`, PyTorch {torch.__version__.split('+')[0]}", run)]


def _opencolorio() -> list[Interpolator]:
    ocio = import_module("PyOpenColorIO")

    def run(task: Task) -> Timed | None:
        if task.cube is None:
            return None
        method = ocio.INTERP_LINEAR if task.method == "linear" else ocio.INTERP_TETRAHEDRAL
        processor = ocio.Config.CreateRaw().getProcessor(ocio.FileTransform(str(task.cube), interpolation=method))
        depth = ocio.BIT_DEPTH_UINT8
        on_cpu = processor.getOptimizedCPUProcessor(depth, depth, ocio.OPTIMIZATION_DEFAULT)
        out = task.points.copy()
        height, width, _ = out.shape
        images = [ocio.PackedImageDesc(each, width, height, 3, depth, 1, 3, 3 * width) for each in (task.points, out)]
        return _timed(lambda: on_cpu.apply(*images), height * width)[0], out

    return [Interpolator(f"OpenColorIO {ocio.__version__}", run)]


def _ffmpeg() -> list[Interpolator]:
    if shutil.which("ffmpeg") is None:
        raise ImportError("ffmpeg was not found")
    np = import_module("numpy")

    def run(task: Task) -> Timed | None:
        if task.cube is None:
            return None
        height, width, _ = task.points.shape
        folder = task.cube.parent
        task.points.tofile(folder / "frame.raw")
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-i", "frame.raw"]

        def filtered(graph: str, frames: int, sink: str) -> bytes:
            options = ["-v", "error", "-filter_threads", "1", "-stream_loop", str(frames - 1)]
            command = ["ffmpeg", *options, *source, "-vf", graph, "-f", sink, "-"]
            return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout

        # The time that the filter adds leaves out starting, reading and allocating.
        lut = f"lut3d={task.cube.name}:interp={'trilinear' if task.method == 'linear' else task.method}"
        empty, graded = (sample(partial(filtered, graph, FRAMES, "null"), None)["low"] for graph in ("null", lut))
        return (graded - empty) / (FRAMES * height * width), np.frombuffer(filtered(lut, 1, "rawvideo"), "uint8")

    version = subprocess.run(["ffmpeg", "-version"], stdout=subprocess.PIPE, text=True, check=True).stdout.split()[2]
    return [Interpolator(f"`lut3d`, ffmpeg {version.split('-')[0]}", run)]


def installed(on_gpu: bool, wanted: list[str]) -> list[Interpolator]:
    sources: list[Callable[[], list[Interpolator]]] = (
        [lambda: _arrays("cupy", "cupyx.scipy.interpolate", True), _grid_sample]
        if on_gpu
        else [lambda: _arrays("numpy", "scipy.interpolate", False), _opencolorio, _ffmpeg]
    )
    found = []
    for source in sources:
        try:
            found += source()
        except (ImportError, OSError) as error:
            print(f"bench: a peer is left out: {error}", file=sys.stderr)
    return [peer for peer in found if any(part in peer.name.lower() for part in wanted)]

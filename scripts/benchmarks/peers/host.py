"""NumPy and OpenCV."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

from .work import COUNTED_BYTE, Add, Colours, Lookup, Pass, Peer, Work, byte_image

BLOCK = 2**18


def numpy_peers(threads: int) -> list[Peer]:
    """NumPy uses one thread but releases the GIL, so a pool shares blocks out. Temporaries then stay in cache."""
    np = import_module("numpy")
    pool = ThreadPoolExecutor(threads)

    def in_blocks(array: Any, action: Callable[[slice], Any]) -> list[Any]:
        rows = max(1, BLOCK * len(array) // array.size)
        return list(pool.map(action, (slice(first, first + rows) for first in range(0, len(array), rows))))

    def filling(out: Any, action: Callable[[slice], Any]) -> Pass:
        def one_pass() -> Any:
            in_blocks(out, action)
            return out

        return one_pass

    def prepare(work: Work) -> Pass | None:
        if isinstance(work, Colours):
            return None
        if isinstance(work, Lookup):
            table, indices, out = work.table, work.indices, np.empty(work.indices.shape, work.table.dtype)
            if table.ndim == 1:
                # With the default mode, NumPy would buffer `out`.
                return filling(out, lambda rows: np.take(table, indices[rows], out=out[rows], mode="clip"))
            return filling(out, lambda rows: np.copyto(out[rows], np.take_along_axis(table.T, indices[rows], 0)))
        if isinstance(work, Add):
            array, addend = work.array.copy(), np.broadcast_to(work.addend, work.array.shape)
            return filling(array, lambda rows: np.add(array[rows], addend[rows], out=array[rows]))

        def weigh(block: Any) -> Any:
            if not work.counting:
                return np.take(work.weights, block).sum(axis=1, dtype="int64")
            hits = block == COUNTED_BYTE
            return [np.count_nonzero(hits)] if len(block) == 1 else np.count_nonzero(hits, axis=1)

        if len(work.fragments) == 1:
            flat = work.fragments[0]
            return lambda: np.sum(in_blocks(flat, lambda part: weigh(flat[None, part])), axis=0)
        return lambda: np.concatenate(in_blocks(work.fragments, lambda rows: weigh(work.fragments[rows])))

    return [Peer("NumPy", f"NumPy {np.__version__}", prepare)]


def opencv_peers(threads: int) -> list[Peer]:
    cv2 = import_module("cv2")
    cv2.setNumThreads(threads)

    def prepare(work: Work) -> Pass | None:
        if isinstance(work, Colours):
            apply = cv2.applyColorMap if work.image.ndim == 2 else cv2.LUT
            coloured = apply(work.image, work.table)
            return lambda: apply(work.image, work.table, coloured)
        shape = byte_image(work)
        if shape is None or not isinstance(work, Lookup):
            return None
        image = work.indices.reshape(shape)
        out = image.copy()
        return lambda: cv2.LUT(image, work.table, out)

    return [Peer("OpenCV", f"OpenCV {cv2.__version__}", prepare)]

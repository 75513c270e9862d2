"""What a peer is asked to do: a case's work on random data, with the right answer at sample positions.

Arrays are typed Any throughout, as none of their libraries need be installed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..perch import Json

SAMPLES = 512
COUNTED_BYTE = 65

# One pass. It returns the output array.
Pass = Callable[[], Any]


@dataclass(frozen=True)
class Lookup:
    """`table[indices]`; for a table [G, K] and indices [R, G], `table[g, indices[r, g]]`."""

    table: Any
    indices: Any

    def expected(self) -> dict[int, float]:
        rows, flat = self.table.reshape(-1, self.table.shape[-1]), self.indices.reshape(-1)
        return {i: int(rows[i % len(rows), flat[i]]) for i in _spread(flat.size, SAMPLES)}


@dataclass(frozen=True)
class Colours:
    """An 8-bit image through a table [256, 1, 3]: a palette if the image is grey, and else a curve for each channel."""

    table: Any
    image: Any

    def expected(self) -> dict[int, float]:
        flat, spread = self.image.reshape(-1), 3 if self.image.ndim == 2 else 1
        return {i: int(self.table[flat[i // spread], 0, i % 3]) for i in _spread(flat.size * spread, SAMPLES)}


@dataclass(frozen=True)
class Add:
    """`array += addend`, on a copy of `array`."""

    array: Any
    addend: Any

    def expected(self) -> dict[int, float]:
        flat, addend = self.array.reshape(-1), self.addend.reshape(-1)
        return {i: float(flat[i] + addend[i % addend.size]) for i in _spread(flat.size, SAMPLES)}


@dataclass(frozen=True)
class Weigh:
    """The sum of `weights[byte]` over each row of `fragments`. If `counting`, only COUNTED_BYTE weighs anything."""

    fragments: Any
    weights: Any
    counting: bool

    def expected(self) -> dict[int, float]:
        np = import_module("numpy")

        def weight(row: Any) -> int:
            blocks = np.array_split(row, 1 + row.size // 2**20)
            return int(sum(np.bincount(block, minlength=256) for block in blocks) @ self.weights)

        return {i: weight(self.fragments[i]) for i in _spread(len(self.fragments), 4)}


Work = Lookup | Colours | Add | Weigh


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    prepare: Callable[[Work], Pass | None]  # None for work that it has no call for.
    wait: Callable[[], None] | None = None  # On a GPU: returns when the device is idle.


def _spread(size: int, count: int) -> list[int]:
    return sorted({i * (size - 1) // (count - 1) for i in range(count)})


def _image_shape(pixels: int) -> tuple[int, int]:
    width = next(width for width in range(32768, 0, -1) if pixels % width == 0)
    return pixels // width, width


def work_of(case: Json) -> Work | None:
    """None for a case that no library call matches: chained or patterned lookups, translations, launches."""
    np = import_module("numpy")
    random = np.random.default_rng(1)
    given = case["parameters"]
    patterned = any(key.startswith("indices.") and key not in ("indices.shape", "indices.dtype") for key in given)
    if "layout" in given and given["layout"] != "per_item":
        is_rgb = (given["tables"], given["entries"], given["value_type"], given["index_type"]) == (
            3,
            256,
            *["uint8"] * 2,
        )
        if not is_rgb or patterned or given["rounds"] > 1:
            return None
        depth = () if given["layout"] == "palette" else (3,)
        shape = (*_image_shape(given["count"] // math.prod(depth)), *depth)
        return Colours(random.integers(0, 256, (256, 1, 3), "uint8"), random.integers(0, 256, shape, "uint8"))
    if case["workload"] == "lut" and given["rounds"] == 1 and not patterned:
        # A lookup cares only about a value's width, and these are the types that every library has.
        width = np.dtype(given["value_type"]).itemsize
        dtype = np.dtype("uint8" if width == 1 else f"int{8 * width}")
        tables, entries = given["tables"], given["entries"]
        table = random.integers(0, np.iinfo(dtype).max, (tables, entries), dtype)
        limit = min(entries, np.iinfo(given["index_type"]).max + 1)
        indices = random.integers(0, limit, (given["count"] // tables, tables), given["index_type"])
        return Lookup(table, indices) if tables > 1 else Lookup(table[0], indices.reshape(-1))
    if case["workload"] == "accumulate":
        dtype = np.dtype("float64" if given["precision"] == "double" else "float32")
        full = given["addend"] == "full"
        columns = 1 if full else int(given["addend"].strip("[]"))
        array = random.random((given["count"] // columns, columns), dtype)
        return Add(array, random.random(array.shape if full else columns, dtype))
    if case["workload"] == "byte_stream":
        fragment = min(given["fragment"], given["bytes"])
        if given["bytes"] % fragment != 0:
            return None
        counting = (given["min_weight"], given["max_weight"]) == (0, 1)
        weights = random.integers(given["min_weight"], given["max_weight"], 256, "int32", endpoint=True)
        if counting:
            weights = (np.arange(256) == COUNTED_BYTE).astype("int32")
        return Weigh(random.integers(0, 256, (given["bytes"] // fragment, fragment), "uint8"), weights, counting)
    return None


def byte_image(work: Work) -> tuple[int, int] | None:
    """Height and width, if the work is a 256-byte table on bytes, which is all that image libraries offer."""
    if not isinstance(work, Lookup) or work.table.shape != (256,):
        return None
    if work.table.dtype != "uint8" or work.indices.dtype != "uint8":
        return None
    return _image_shape(work.indices.size)

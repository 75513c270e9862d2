"""CuPy, and NPP on CuPy's memory."""

import ctypes
import ctypes.util
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from .work import COUNTED_BYTE, Add, Colours, Lookup, Pass, Peer, Work, byte_image


def cupy_peers(_threads: int) -> list[Peer]:
    cp = import_module("cupy")

    def prepare(work: Work) -> Pass | None:
        if isinstance(work, Colours):
            return None
        if isinstance(work, Lookup):
            table, indices = cp.asarray(work.table), cp.asarray(work.indices)
            if table.ndim == 1:
                out = cp.empty(indices.shape, table.dtype)
                return lambda: cp.take(table, indices, out=out)
            columns = cp.ascontiguousarray(table.T)
            return lambda: cp.take_along_axis(columns, indices, 0)
        if isinstance(work, Add):
            array, addend = cp.asarray(work.array), cp.asarray(work.addend)
            return lambda: cp.add(array, addend, out=array)
        fragments, weights = cp.asarray(work.fragments), cp.asarray(work.weights)
        # A sum along a single row would run in one block.
        axis = 1 if len(fragments) > 1 else None
        if work.counting:
            return lambda: (fragments == COUNTED_BYTE).sum(axis=axis)
        return lambda: cp.take(weights, fragments).sum(axis=axis)

    return [Peer("CuPy", f"CuPy {cp.__version__}", prepare, cp.cuda.runtime.deviceSynchronize)]


class _NppiSize(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class _NppStreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def _npp_library(name: str) -> ctypes.CDLL:
    """From the loader's path, the toolkit, or NVIDIA's wheels."""
    toolkit = Path(os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH") or "/usr/local/cuda")
    files = [*toolkit.glob(f"lib64/lib{name}.so*")]
    files += [file for folder in sys.path for file in Path(folder).glob(f"nvidia/*/lib/lib{name}.so*")]
    found = ctypes.util.find_library(name) or next(map(str, files), None)
    if found is None:
        raise ImportError(f"lib{name} was not found")
    return ctypes.CDLL(found, mode=ctypes.RTLD_GLOBAL)


def npp_peers(_threads: int) -> list[Peer]:
    cp = import_module("cupy")
    version = _npp_library("nppc").nppGetLibVersion
    version.restype = ctypes.POINTER(ctypes.c_int)
    palette = _npp_library("nppicc").nppiLUTPalette_8u_C1R_Ctx
    pointer, integer = ctypes.c_void_p, ctypes.c_int
    palette.argtypes = (pointer, integer, pointer, integer, _NppiSize, pointer, integer, _NppStreamContext)
    device = cp.cuda.runtime.getDevice()
    properties = cp.cuda.runtime.getDeviceProperties(device)
    limits = ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock", "sharedMemPerBlock")
    context = _NppStreamContext(None, device, *(properties[name] for name in (*limits, "major", "minor")))

    def prepare(work: Work) -> Pass | None:
        shape = byte_image(work)
        if shape is None or not isinstance(work, Lookup):
            return None
        height, width = shape
        table, image = cp.asarray(work.table), cp.asarray(work.indices)
        out = cp.empty_like(image)

        def one_pass() -> Any:
            size = _NppiSize(width, height)
            if status := palette(image.data.ptr, width, out.data.ptr, width, size, table.data.ptr, 8, context):
                raise RuntimeError(f"NPP status {status}")
            return out

        return one_pass

    return [Peer("NPP", f"NPP {version()[0]}.{version()[1]}", prepare, cp.cuda.runtime.deviceSynchronize)]

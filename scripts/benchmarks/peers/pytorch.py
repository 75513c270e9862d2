"""PyTorch, eager and compiled, on either backend."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from .work import COUNTED_BYTE, Add, Colours, Lookup, Pass, Peer, Weigh, Work


def torch_peers(threads: int) -> list[Peer]:
    """On the GPU if `threads` is 0."""
    torch = import_module("torch")
    if threads > 0:
        torch.set_num_threads(threads)
    elif not torch.cuda.is_available():
        raise ImportError("PyTorch has no CUDA device")

    def tensor(array: Any) -> Any:
        # PyTorch computes little on unsigned types past a byte.
        signed = array.view(f"int{8 * array.itemsize}") if array.dtype.kind == "u" and array.itemsize > 1 else array
        return torch.from_numpy(signed).to("cpu" if threads > 0 else "cuda", copy=True)

    def formula(work: Lookup | Add | Weigh, compiled: bool) -> tuple[Callable[..., Any], list[Any]]:
        if isinstance(work, Lookup):
            indices = tensor(work.indices)
            wraps = work.indices.dtype == "uint16" and work.table.shape[-1] > 2**15

            def widen(x: Any) -> Any:
                return x.int() & 0xFFFF if wraps else x.int()

            if work.table.ndim == 1:
                return lambda t, x: t[widen(x)], [tensor(work.table), indices]
            table = tensor(work.table).t().contiguous()
            if compiled:
                return lambda t, x: torch.gather(t, 0, widen(x).long()), [table, indices]
            # Eager code would keep its indices in the type that gather needs, so that conversion is not timed.
            return lambda t, x: torch.gather(t, 0, x), [table, widen(indices).long()]
        if isinstance(work, Add):
            return lambda a, b: a.add_(b), [tensor(work.array), tensor(work.addend)]
        if work.counting:
            return lambda x: (x == COUNTED_BYTE).sum(dim=1), [tensor(work.fragments)]
        return lambda w, x: w[x.int()].sum(dim=1), [tensor(work.weights), tensor(work.fragments)]

    def prepare(work: Work, compiled: bool) -> Pass | None:
        if isinstance(work, Colours):
            return None
        function, operands = formula(work, compiled)
        if compiled:
            # After a few shapes, PyTorch would stop compiling a function and run it eagerly.
            torch.compiler.reset()
            function = torch.compile(function, dynamic=False)
        return partial(function, *operands)

    wait = torch.cuda.synchronize if threads == 0 else None
    return [
        Peer(name, f"PyTorch {torch.__version__}", partial(prepare, compiled=compiled), wait)
        for name, compiled in (("PyTorch", False), ("torch.compile", True))
    ]

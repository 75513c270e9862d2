"""Times what a user would pick instead of Perch, where it is installed, and checks its results."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec

from ..perch import Json
from .cuda import cupy_peers, npp_peers
from .host import numpy_peers, opencv_peers
from .pytorch import torch_peers
from .work import Pass, Peer, Work, work_of

LEAST_SAMPLES, MOST_SAMPLES = 3, 15
BUDGET_SECONDS = 0.5

# Passes in one sample on a GPU, so that waiting for the device adds little.
GPU_BATCH = 5


def _installed(threads: int) -> list[Peer]:
    found: list[Peer] = []
    for source in (numpy_peers, opencv_peers, torch_peers) if threads > 0 else (torch_peers, cupy_peers, npp_peers):
        try:
            found += source(threads)
        except (ImportError, OSError, RuntimeError) as error:
            print(f"bench: a peer is left out: {error}", file=sys.stderr)
    return found


def sample(one_pass: Pass, wait: Callable[[], None] | None) -> Json:
    batch = GPU_BATCH if wait else 1
    times: list[float] = []
    while len(times) < LEAST_SAMPLES or (len(times) < MOST_SAMPLES and batch * sum(times) < BUDGET_SECONDS):
        start = time.perf_counter()
        for _ in range(batch):
            one_pass()
        if wait:
            wait()
        times.append((time.perf_counter() - start) / batch)
    return {"median": statistics.median(times), "low": min(times), "high": max(times), "samples": len(times)}


def run_peer(peer: Peer, work: Work, expected: dict[int, float]) -> Json | None:
    """The first pass is checked, and warms up. None if the peer has no call for this work."""
    record = {"name": peer.name, "version": peer.version}
    try:
        one_pass = peer.prepare(work)
        if one_pass is None:
            return None
        if one_pass().reshape(-1)[list(expected)].tolist() == list(expected.values()):
            return {**record, "status": "ok", "seconds": sample(one_pass, peer.wait)}
        reason = "wrong result"
    except Exception as error:  # Each library has its own errors, and one must not cost the others' times.
        reason = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    print(f"bench: {peer.name} failed: {reason}", file=sys.stderr)
    return {**record, "status": "failed", "reason": reason}


def measure(cases: Sequence[Json], machine: Json, wanted: Sequence[str]) -> Iterator[list[Json]]:
    """Yields the peers' times for each case that has any."""
    if find_spec("numpy") is None:
        print("bench: the peers are left out: their data needs NumPy", file=sys.stderr)
        return
    peers = [peer for peer in _installed(machine["threads"]) if any(part in peer.name.lower() for part in wanted)]
    for case in cases if peers else ():
        work = work_of(case)
        if work is None:
            continue
        print(f"bench: peers on {case['name']}", file=sys.stderr, flush=True)
        expected = work.expected()
        records = [run_peer(peer, work, expected) for peer in peers]
        yield [{"case": case["name"], **record} for record in records if record]

"""Runs the perch program and reads what it reports."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class BenchError(Exception):
    """Ends the run with one message."""


@dataclass(frozen=True)
class Run:
    """What one process reported, and what it cost."""

    results: Json
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Perch:
    """A perch binary, and the --set options that every run gets."""

    binary: Path
    overrides: Sequence[str] = ()

    def run(self, deck: Path, *arguments: str, environment: Mapping[str, str] | None = None) -> Run:
        """Runs a deck with the tuning cache off, so that no run learns from another."""
        print(f"bench: {deck.name}", *arguments, file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "results.json")
            sets = [part for override in self.overrides for part in ("--set", override)]
            command = [str(self.binary), "run", str(deck), "--quiet", "--json", str(report), *sets, *arguments]
            start = time.perf_counter()
            child = os.posix_spawn(self.binary, command, {**os.environ, "PERCH_CACHE": "off", **(environment or {})})
            _, status, usage = os.wait4(child, 0)
            seconds = time.perf_counter() - start
            if status != 0:
                raise BenchError(f"{deck}: perch ended with exit code {os.waitstatus_to_exitcode(status)}")
            return Run(json.loads(report.read_text(encoding="utf-8")), seconds, usage.ru_maxrss * 1024)

    def run_text(self, deck: Json, *arguments: str, environment: Mapping[str, str] | None = None) -> Run:
        """Runs a deck that is given as data. JSON is also YAML."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "generated.yaml")
            path.write_text(json.dumps(deck, ensure_ascii=False), encoding="utf-8")
            return self.run(path, *arguments, environment=environment)

    def regressed(self, before: Json, after: Json) -> bool:
        """What `perch compare` says of two runs."""
        with tempfile.TemporaryDirectory() as folder:
            old, new = Path(folder, "old.json"), Path(folder, "new.json")
            old.write_text(json.dumps(before), encoding="utf-8")
            new.write_text(json.dumps(after), encoding="utf-8")
            done = subprocess.run(
                [self.binary.absolute(), "compare", old, new], capture_output=True, text=True, check=False
            )
        if done.returncode not in (0, 1):
            raise BenchError(f"perch compare failed: {done.stderr.strip()}")
        return done.returncode == 1


def timed_variants(case: Json) -> list[Json]:
    return [variant for variant in case["variants"] if variant.get("seconds")]


def best_variant(case: Json) -> Json:
    for variant in timed_variants(case):
        if variant["name"] == case.get("best"):
            return variant
    raise BenchError(f"{case['name']}: no variant was timed")


def median(timed: Json) -> float:
    return float(timed["seconds"]["median"])

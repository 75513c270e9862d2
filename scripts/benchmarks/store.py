"""One result file per machine: Perch's format 1, with `peers` and `studies` added."""

import json
import re
from pathlib import Path
from typing import Any

from .perch import BenchError, Json

FORMAT = 1


def machine_name(machine: Json) -> str:
    """A file name for a device and backend: `nvidia-h100-80gb-hbm3-cuda`."""
    return "-".join(re.findall(r"[a-z0-9]+", f"{machine['device']} {machine['backend']}".lower()))


def load(path: Path) -> Json:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise BenchError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT or not {"machine", "cases"} <= stored.keys():
        raise BenchError(f"{path}: not a result file of format {FORMAT}")
    return {**empty(stored["machine"]), **stored}


def empty(machine: Json) -> Json:
    return {"format": FORMAT, "machine": machine, "cases": [], "peers": [], "studies": {}}


def merge_cases(stored: Json, deck: str, results: Json, *, whole: bool) -> None:
    """Adds a deck's cases as `deck/name`, in place of those of the same name; if `whole`, of all the deck's."""
    fresh = {
        f"{deck}/{case['name']}": {
            **case,
            "name": f"{deck}/{case['name']}",
            "group": f"{deck}/{case['group']}",
            "deck": deck,
            "copy_gbs": results["machine"]["copy_gbs"],
        }
        for case in results["cases"]
    }
    old = {case["name"]: case for case in stored["cases"] if not (whole and case.get("deck") == deck)}
    cases = {**old, **fresh}
    sizes = {case["name"]: case.get("parameters") for case in stored["cases"]}
    stored["machine"] = results["machine"]
    stored["cases"] = sorted(cases.values(), key=lambda case: case.get("deck", ""))
    # A peer's time still stands as long as its case does the same work.
    stored["peers"] = [
        peer
        for peer in stored["peers"]
        if peer["case"] in cases and cases[peer["case"]].get("parameters") == sizes.get(peer["case"])
    ]


def merge_peers(stored: Json, peers: list[Json]) -> None:
    stored["peers"] = list({(peer["case"], peer["name"]): peer for peer in stored["peers"] + peers}.values())


def _compact(value: Any) -> Any:
    """Five digits, and no field that is empty: a reader supplies those."""
    if isinstance(value, float):
        return float(f"{value:.5g}")
    if isinstance(value, list):
        return [_compact(item) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key == "parameters" else _compact(item)
            for key, item in value.items()
            if item not in ("", None)
        }
    return value


def save(path: Path, stored: Json) -> None:
    """Writes a line per case and peer, which keeps the file small and its history readable."""

    def line(value: Any) -> str:
        return json.dumps(_compact(value), ensure_ascii=False, separators=(",", ":"))

    def field(value: Any) -> str:
        return "[\n" + ",\n".join(map(line, value)) + "]" if isinstance(value, list) else line(value)

    replace_file(path, "{" + ",\n".join(f'"{key}":{field(value)}' for key, value in stored.items()) + "}\n")


def replace_file(path: Path, text: str) -> None:
    """Leaves the old file whole if the new one cannot be written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.new")
    try:
        temporary.write_text(text, encoding="utf-8")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

"""Prints a benchmark's results and keeps them as JSON, as report.c does for the benchmarks in C.

results/README.md has the format.
"""

import json
import operator
import os
import re
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

BOUNDS = {
    "at least": operator.ge,
    "above": operator.gt,
    "at most": operator.le,
    "below": operator.lt,
}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _figure(label: str, samples: float | Sequence[float]) -> dict[str, Any]:
    """The median of the samples, between their quartiles. One number has no spread."""
    ordered = sorted(samples) if isinstance(samples, Sequence) else [samples]
    figure = {"key": label.lower(), "label": label, "median": _rounded(statistics.median(ordered))}
    if len(ordered) > 1:
        quarter = len(ordered) // 4
        figure |= {"low": _rounded(ordered[quarter]), "high": _rounded(ordered[-1 - quarter])}
    return figure


def _machine() -> dict[str, Any]:
    model = re.search(r"^model name.*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    compiler = os.environ.get("KILN_CC") or "auto"
    version = subprocess.check_output(
        ["cc" if compiler == "auto" else compiler, "--version"], text=True
    )
    return {
        "cpu": model[1] if model else "unknown CPU",
        "compiler": version.splitlines()[0],
        "threads": len(os.sched_getaffinity(0)),
        "load": _rounded(os.getloadavg()[0]),
        "note": os.environ.get("BENCH_NOTE", ""),
    }


def gpu_name() -> str:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).splitlines()[0]


class Report:
    """One run: `row`, then its `case`s and `target`s, as often as needed, and last `save`."""

    def __init__(self, section: str, command: str, method: str, gpu: str = "") -> None:
        about = {"section": section, "command": command, "method": method, "gpu": gpu}
        self.rows: list[dict[str, Any]] = []
        self.document = {key: value for key, value in (_machine() | about).items() if value != ""}

    def row(self, key: str, title: str, unit: str, better: str = "less") -> None:
        """`better` is "less" or "more"."""
        self.rows.append(
            {"key": key, "title": title, "unit": unit, "better": better, "cases": [], "targets": []}
        )
        print(f"\n{title} ({unit})")

    def case(self, name: str, samples: Mapping[str, float | Sequence[float]]) -> list[float]:
        """`samples` has each contestant's by its label, Kiln's first. Returns their medians."""
        figures = [_figure(label, values) for label, values in samples.items()]
        self.rows[-1]["cases"].append({"name": name, "figures": figures})
        cells = "".join(f"  {figure['label']} {figure['median']:<9g}" for figure in figures)
        print(f"  {name:28}{cells}", flush=True)
        return [figure["median"] for figure in figures]

    def target(self, what: str, value: float, bound: str, target: float) -> None:
        """`bound` is one of BOUNDS."""
        verdict = "met" if BOUNDS[bound](value, target) else "NOT MET"
        goal = {"bound": bound, "target": _rounded(target), "verdict": verdict}
        self.rows[-1]["targets"].append({"what": what, "value": _rounded(value)} | goal)
        print(f"  {verdict:13}{what}: {value:.4g} ({bound} {target:g})")

    def save(self, path: str | os.PathLike[str]) -> None:
        document = self.document | {"rows": self.rows}
        text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
        Path(path).write_text(text, encoding="utf-8")

"""The benchmarks' runs as they are read from their JSON, and Kiln's speeds in them."""

import json
import math
import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

RATIO = "×"  # noqa: RUF001 (the unit of figures that are Kiln's speed already)
LEAST_TIE = 0.995  # what is printed as 1.00


@dataclass
class Case:
    name: str
    own: float
    peers: dict[str, float]  # their figures, by label
    speeds: dict[str, float]  # Kiln's over each of them

    @property
    def speed(self) -> float:
        """Over the best peer."""
        return min(self.speeds.values())


@dataclass
class Row:
    path: str  # FILE/KEY, by which notes.toml names it
    title: str
    unit: str
    cases: list[Case]
    misses: list[str]  # the targets that were not met

    @property
    def peers(self) -> list[str]:
        return list(dict.fromkeys(label for case in self.cases for label in case.speeds))

    def speeds(self, peer: str | None = None) -> dict[str, list[float]]:
        """Over one peer or else the best, by kernel: the first part of a name that varies."""
        cases = [case for case in self.cases if (peer in case.speeds if peer else case.speeds)]
        names = [case.name.split(", ") for case in cases]
        is_one_kernel = len(names) > 1 and len({parts[0] for parts in names}) == 1
        kernels: dict[str, list[float]] = {}
        for case, parts in zip(cases, names):
            kernel = parts[1] if is_one_kernel and len(parts) > 1 else parts[0]
            kernels.setdefault(kernel, []).append(case.speeds[peer] if peer else case.speed)
        return kernels

    def means(self, peer: str | None = None) -> list[float]:
        """One for each kernel, so that a kernel with several cases counts once."""
        return [statistics.geometric_mean(each) for each in self.speeds(peer).values()]

    def mean(self, peer: str | None = None) -> float:
        return statistics.geometric_mean(self.means(peer))

    def losses(self) -> dict[str, float]:
        """Each kernel that loses a case, with its worst speed; the worst first."""
        worst = sorted((min(each), kernel) for kernel, each in self.speeds().items())
        return {kernel: speed for speed, kernel in worst if speed < LEAST_TIE}


@dataclass
class Run:
    section: str
    command: str
    method: str
    device: str  # such as "2 threads" or a GPU's name
    machine: str
    missing: list[str]
    is_carried: bool
    rows: list[Row]


def matches(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in patterns)


def format_speed(speed: float) -> str:
    return f"{speed:.2f}" if speed < 9.995 else f"{speed:,.0f}"


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf if top else 1


def _read_case(case: dict[str, Any], row: dict[str, Any]) -> Case:
    first, *others = case["figures"]
    own = first["median"]
    if row["unit"] == RATIO:
        return Case(case["name"], own, {}, {first["label"]: own})
    peers = {figure["label"]: figure["median"] for figure in others}
    less_is_better = {"less": True, "more": False}[row["better"]]
    speeds = {
        label: _ratio(theirs, own) if less_is_better else _ratio(own, theirs)
        for label, theirs in peers.items()
    }
    return Case(case["name"], own, peers, speeds)


def _read_row(row: dict[str, Any], stem: str) -> Row:
    cases = [_read_case(case, row) for case in row["cases"]]
    misses = [
        f"{target['what']}: {target['value']:.3g}, not {target['target']:.3g}"
        for target in row.get("targets", [])
        if target["verdict"] == "NOT MET"
    ]
    title = row["title"][:1].upper() + row["title"][1:]
    return Row(f"{stem}/{row['key']}", title, row["unit"], cases, misses)


def _describe(run: dict[str, Any]) -> tuple[str, str]:
    """A run's device, and its whole machine."""
    device, parts = "", []
    if "gpu" in run:
        device = " ".join(run["gpu"].removeprefix("NVIDIA ").split()[:1])
        parts = [
            run["gpu"] + (f" and {run['threads']} threads" if run.get("threads", 1) > 1 else "")
        ]
    elif "cpu" in run:
        device = f"{run['threads']} thread{'s' * (run['threads'] != 1)}"
        parts = [f"{device} of " + re.sub(r"\((R|TM)\)| Processor", "", run["cpu"])]
        version = re.search(r"\d+\.\d+", run.get("compiler", ""))
        if version:
            parts.append(f"{'clang' if 'clang' in run['compiler'] else 'gcc'} {version[0]}")
    return device, ", ".join(parts + ([run["note"]] if "note" in run else []))


def read_run(path: Path) -> Run:
    """Raises ValueError, with the file's name, for what may not be published."""
    try:
        run = json.loads(path.read_text(encoding="utf-8-sig"))
        if run.get("quick"):
            raise ValueError("it is a quick run, whose figures mean nothing")
        if run.get("wrong"):
            raise ValueError("the run had wrong results")
        device, machine = _describe(run)
        return Run(
            section=run["section"],
            command=run.get("command", ""),
            method=run["method"],
            device=device,
            machine=machine,
            missing=list(dict.fromkeys(each["peer"] for each in run.get("missing", []))),
            is_carried=run.get("carried", False),
            rows=[_read_row(row, path.stem) for row in run["rows"] if row["cases"]],
        )
    except KeyError as error:
        raise ValueError(f"{path}: {error} is missing or unknown") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: {error}") from error

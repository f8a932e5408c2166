"""The Python package beside Numba, Warp and CuPy, as far as they are installed."""

import argparse
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import on_kiln
from cases import Case, make_cases
from report import Report, gpu_name

import kiln

PEERS = [name for name in ("numba", "warp") if importlib.util.find_spec(name)]
HAS_CUPY = bool(importlib.util.find_spec("cupy"))
CORES = len(os.sched_getaffinity(0))
METHOD = (
    "Medians of turns, or of five new processes with empty caches. Numba has `parallel=True`, "
    "baked constants and no checks of division. Warp uses one core. None has fast maths."
)

IMPORT = "import numpy, time\nstart = time.perf_counter()\nimport {0}"
FIRST = """import time, cases, on_{0}
case = cases.Case((cases.np.zeros(64, "i4"), 8, 8), (0,), (8, 8), {{}})
start = time.perf_counter()
on_{0}.prepare("mandelbrot", case, case.args)()"""

ADD = """#include <kiln/kernel.h>
KILN_KERNEL(add, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, c), KILN_VAL(int, n))
{ KILN_FOR(i, n) c[i] = a[i] + b[i]; }"""
RAW_ADD = """extern "C" __global__ void add(const float *a, const float *b, float *c)
{ c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }"""


def in_new_process(script: str) -> list[float]:
    """Milliseconds for five, each with empty caches."""
    samples = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            output = subprocess.check_output(
                [sys.executable, "-c", script + "\nprint(time.perf_counter() - start)"],
                cwd=os.path.dirname(os.path.abspath(__file__)),
                env={**os.environ, "KILN_CACHE_DIR": cache, "WARP_CACHE_PATH": cache},
            )
        samples.append(1e3 * float(output.split()[-1]))
    return samples


def compare_starts(report: Report, script: str, peers: list[str], target: int) -> None:
    samples = {name.title(): in_new_process(script.format(name)) for name in ["kiln", *peers]}
    own, *theirs = report.case("a new process", samples)
    for peer, other in zip(peers, theirs, strict=True):
        report.target(f"times sooner than {peer.title()}", other / own, "at least", target)


def compare_imports(report: Report) -> None:
    report.row("python-import", "Importing, after NumPy", "ms")
    compare_starts(report, IMPORT, [peer for peer in PEERS if peer == "numba"], 10)


def compare_first_results(report: Report) -> None:
    report.row("python-first", "A new kernel's first result", "ms")
    compare_starts(report, FIRST, PEERS, 50)


def time_statements(
    statements: dict[str, str], names: dict[str, Any], finish: str
) -> dict[str, list[float]]:
    """Microseconds each, in 21 turns of 5,000 calls."""
    turns: dict[str, list[float]] = {label: [] for label in statements}
    for _ in range(21):
        for label, statement in statements.items():
            loop = f"for _ in range(5000): {statement}\n{finish}"
            turns[label].append(timeit.timeit(loop, number=1, globals=names) / 5000 * 1e6)
    return turns


def compare_calls(report: Report) -> None:
    a, b, c = np.ones((3, 16), np.float32)
    names = {"a": a, "b": b, "c": c, "add": kiln.Program(ADD).kernel("add").wait(), "plus": np.add}
    turns = time_statements({"Kiln": "add(a, b, c, 16)", "numpy.add": "plus(a, b, c)"}, names, "")
    report.row("python-call", "A call with three arrays", "µs")
    own, ufunc = report.case("16 floats", turns)
    report.target("µs, against 2 or twice the ufunc's", own, "at most", max(2, 2 * ufunc))


def compare_gpu_calls(report: Report) -> None:
    cupy = importlib.import_module("cupy")
    names = {
        "ours": kiln.RawKernel(RAW_ADD, "add"),
        "theirs": cupy.RawKernel(RAW_ADD, "add"),
        "own": tuple(kiln.zeros(16, "f4", "cuda") for _ in range(3)),
        "cupys": tuple(cupy.zeros(16, "f4") for _ in range(3)),
        "finish": cupy.cuda.Device().synchronize,
    }
    statements = {
        "Kiln's arrays": "ours((1,), (16,), own)",
        "CuPy's": "ours((1,), (16,), cupys)",
        "CuPy": "theirs((1,), (16,), cupys)",
    }
    turns = time_statements(statements, names, "finish()")
    report.row("python-gpu-call", "A `RawKernel` call", "µs")
    for arrays in "Kiln's arrays", "CuPy's":
        own, theirs = report.case(arrays, {"Kiln": turns[arrays], "CuPy": turns["CuPy"]})
        report.target(f"speed over CuPy, on {arrays}", theirs / own, "at least", 1)


def prepare_all(name: str, case: Case) -> list[Callable[[], object]]:
    """Kiln's call and the peers', once their results agree."""
    calls, results = [], []
    for module in on_kiln, *(importlib.import_module(f"on_{peer}") for peer in PEERS):
        args = tuple(a.copy() if isinstance(a, np.ndarray) else a for a in case.args)
        calls.append(module.prepare(name, case, args))
        calls[-1]()
        results.append(np.concatenate([args[place] for place in case.outputs]))
        # A peer that fuses products takes some of the Mandelbrot set's edge for other points.
        is_close = np.abs(results[-1] - results[0]) <= 1e-4 * np.abs(results[0]).max()
        if is_close.mean() < (0.99 if results[0].dtype.kind == "i" else 1):
            sys.exit(f"{name}: {module.__name__} differs from Kiln")
    return calls


def compare_kernels(report: Report) -> None:
    report.row("python-kernels", "Untuned kernels", "ms")
    ratios = []
    for name, case in make_cases(CORES).items():
        calls = prepare_all(name, case)
        on_kiln.settle(calls[0])
        turns: dict[str, list[float]] = {who.title(): [] for who in ["kiln", *PEERS]}
        for _ in range(7):
            for call, times in zip(calls, turns.values(), strict=True):
                time.sleep(0.05)  # so that the last one's threads have stopped spinning
                times.append(1e3 * min(timeit.repeat(call, number=1, repeat=7)))
        own, *theirs = report.case(name, turns)
        ratios.append([one / own for one in theirs])
    for peer, column in zip(PEERS, zip(*ratios, strict=True), strict=True):
        if peer == "numba":
            mean = statistics.geometric_mean(column)
            report.target("speed over Numba, geometric mean", mean, "at least", 1.5)
        else:
            report.target("speed over Warp, in the worst case", min(column), "above", 1)


def main() -> None:
    rows = {
        "kernels": compare_kernels,
        "import": compare_imports,
        "first": compare_first_results,
        "call": compare_calls,
    } | ({"gpu-call": compare_gpu_calls} if HAS_CUPY else {})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", help="where to write the results")
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    options = parser.parse_args()
    report = Report("From Python", "make bench-python", METHOD, gpu_name() if HAS_CUPY else "")
    for name in options.rows:
        rows[name](report)
    report.save(options.json)


if __name__ == "__main__":
    main()

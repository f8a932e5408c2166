"""The Python package beside Numba, Warp and CuPy, as far as they are installed."""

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

import kiln

PEERS = [name for name in ("numba", "warp") if importlib.util.find_spec(name)]
CORES = len(os.sched_getaffinity(0))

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


def verdict(is_met: bool, target: str) -> str:
    return f"(target {target}: {'met' if is_met else 'MISSED'})"


def in_new_process(script: str) -> float:
    """The median of five, each with empty caches."""
    samples = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            output = subprocess.check_output(
                [sys.executable, "-c", script + "\nprint(time.perf_counter() - start)"],
                cwd=os.path.dirname(os.path.abspath(__file__)),
                env={**os.environ, "KILN_CACHE_DIR": cache, "WARP_CACHE_PATH": cache},
            )
        samples.append(float(output.split()[-1]))
    return statistics.median(samples)


def compare_starts(title: str, script: str, peers: list[str], target: int) -> None:
    own = in_new_process(script.format("kiln"))
    print(f"{title}\n  kiln   {1e3 * own:8.2f} ms")
    for peer in peers:
        theirs = in_new_process(script.format(peer))
        ratio = f"{theirs / own:.0f} times Kiln's {verdict(theirs >= target * own, str(target))}"
        print(f"  {peer:6} {1e3 * theirs:8.2f} ms   {ratio}")


def time_statements(statements: dict[str, str], names: dict[str, Any], finish: str) -> list[float]:
    """Microseconds each: the median of 21 turns of 5,000 calls."""
    turns: dict[str, list[float]] = {label: [] for label in statements}
    for _ in range(21):
        for label, statement in statements.items():
            loop = f"for _ in range(5000): {statement}\n{finish}"
            turns[label].append(timeit.timeit(loop, number=1, globals=names) / 5000 * 1e6)
    for label, times in turns.items():
        print(f"  {label:36} {statistics.median(times):6.2f} us")
    return [statistics.median(times) for times in turns.values()]


def compare_calls() -> None:
    a, b, c = np.ones((3, 16), np.float32)
    add = kiln.Program(ADD).kernel("add").wait()
    print("One call with three arrays of 16 floats")
    own, ufunc = time_statements(
        {"kiln": "add(a, b, c, 16)", "numpy.add": "plus(a, b, c)"}, {**locals(), "plus": np.add}, ""
    )
    print(f"  {verdict(own <= max(2, 2 * ufunc), '2 us, or twice the ufunc')}")


def compare_gpu_calls() -> None:
    cupy = importlib.import_module("cupy")
    names = {
        "ours": kiln.RawKernel(RAW_ADD, "add"),
        "theirs": cupy.RawKernel(RAW_ADD, "add"),
        "own": tuple(kiln.zeros(16, "f4", "cuda") for _ in range(3)),
        "cupys": tuple(cupy.zeros(16, "f4") for _ in range(3)),
        "finish": cupy.cuda.Device().synchronize,
    }
    print("The same on a GPU, by RawKernel")
    statements = {
        "kiln, on its arrays": "ours((1,), (16,), own)",
        "kiln, on CuPy's": "ours((1,), (16,), cupys)",
        "cupy": "theirs((1,), (16,), cupys)",
    }
    *own, theirs = time_statements(statements, names, "finish()")
    print("  " + " ".join(verdict(one <= theirs, "CuPy's time") for one in own))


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


def compare_kernels() -> None:
    print(f"Untuned kernels on {CORES} cores: Kiln's time, and its speed over each peer's")
    ratios = []
    for name, case in make_cases(CORES).items():
        calls = prepare_all(name, case)
        on_kiln.settle(calls[0])
        turns: list[list[float]] = [[] for _ in calls]
        for _ in range(7):
            for call, times in zip(calls, turns, strict=True):
                time.sleep(0.05)  # so that the last one's threads have stopped spinning
                times.append(min(timeit.repeat(call, number=1, repeat=7)))
        own, *theirs = [statistics.median(times) for times in turns]
        ratios.append([one / own for one in theirs])
        cells = "".join(f"   {p} {r:6.2f}" for p, r in zip(PEERS, ratios[-1], strict=True))
        print(f"  {name:14} {1e3 * own:7.3f} ms{cells}")
    for peer, column in zip(PEERS, zip(*ratios, strict=True), strict=True):
        mean, worst = statistics.geometric_mean(column), min(column)
        judged = verdict(mean >= 1.5, "1.5") if peer == "numba" else verdict(worst > 1, "1 on each")
        print(f"  beside {peer}: {mean:.2f} in the geometric mean, {worst:.2f} at worst {judged}")


def main() -> None:
    compare_starts("Importing, after NumPy", IMPORT, [p for p in PEERS if p == "numba"], 10)
    compare_starts("The first result of a new kernel", FIRST, PEERS, 50)
    compare_calls()
    if importlib.util.find_spec("cupy"):
        compare_gpu_calls()
    compare_kernels()


if __name__ == "__main__":
    main()

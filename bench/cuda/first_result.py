"""first_result.py RESULTS.json: from source to the first result, for Kiln and CuPy's RawKernel.

Each sample is a new process, with an empty or a filled disk cache.
The libraries are loaded, the context is made and the buffers are allocated before the clock starts.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable

from report import Report, gpu_name

METHOD = "First results are medians of 3 new processes, with the context made and no driver cache."
COUNT, SAMPLES = 1024, 3
KILN_SOURCE = b"""#include <kiln/kernel.h>
KILN_KERNEL(fill, KILN_OUT(float, y)) { KILN_FOR(i, 1024) y[i] = 2.0f * i; }"""
CUPY_SOURCE = 'extern "C" __global__ void fill(float *y) { y[threadIdx.x] = 2.0f * threadIdx.x; }'


def time_kiln() -> tuple[float, Iterable[float]]:
    kiln = importlib.import_module("kiln")
    buffer = kiln.zeros(COUNT, "f4", "cuda")
    buffer.device.synchronize()
    start = time.perf_counter()
    kiln.Program(KILN_SOURCE, device="cuda").kernel("fill")(buffer)
    result = buffer.get()
    return time.perf_counter() - start, result


def time_cupy() -> tuple[float, Iterable[float]]:
    cupy = importlib.import_module("cupy")
    buffer = cupy.zeros(COUNT, cupy.float32)
    cupy.cuda.nvrtc.getVersion()
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    cupy.RawKernel(CUPY_SOURCE, "fill")((1,), (COUNT,), (buffer,))
    result = buffer.get()
    return time.perf_counter() - start, result


def sample(name: str, cache: str) -> float:
    """Milliseconds from the source."""
    # The driver's own cache would make NVRTC's cold runs warm.
    variables = dict(os.environ, KILN_CACHE_DIR=cache, CUPY_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
    return 1e3 * float(subprocess.check_output([sys.executable, __file__, name], env=variables))


def compare(path: str) -> None:
    names = ["Kiln", "CuPy"] if importlib.util.find_spec("cupy") else ["Kiln"]
    cold: dict[str, list[float]] = {name: [] for name in names}
    warm: dict[str, list[float]] = {name: [] for name in names}
    for name in names * SAMPLES:
        with tempfile.TemporaryDirectory() as cache:
            cold[name].append(sample(name, cache))
            warm[name].append(sample(name, cache))
    report = Report("On a GPU", "make bench-cuda", METHOD, gpu=gpu_name())
    report.row("gpu-start", "A first result", "ms")
    report.case("cold cache", cold)
    report.case("warm", warm)
    report.save(path)


if len(sys.argv) != 2:
    sys.exit(__doc__)
elif sys.argv[1] not in ("Kiln", "CuPy"):
    compare(sys.argv[1])
else:
    seconds, values = time_kiln() if sys.argv[1] == "Kiln" else time_cupy()
    if list(values) != [2.0 * i for i in range(COUNT)]:
        sys.exit("the result is wrong")
    print(seconds)

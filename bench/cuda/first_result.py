"""The time from source to the first result, for Kiln and for CuPy's RawKernel.

Each sample is a new process, with an empty or a filled disk cache.
The libraries are loaded, the context is made and the buffers are allocated before the clock starts.
"""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable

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


def sample(name: str, cache: str) -> tuple[float, float]:
    """Seconds from the source, and from the start of the process to its end."""
    # The driver's own cache would make NVRTC's cold runs warm.
    variables = dict(os.environ, KILN_CACHE_DIR=cache, CUPY_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, __file__, name], env=variables)
    return float(output), time.perf_counter() - start


def compare() -> None:
    print(f"\nFirst result; medians of {SAMPLES}, in ms (the whole process)")
    for name in "Kiln", "CuPy":
        if name == "CuPy" and not importlib.util.find_spec("cupy"):
            print("CuPy  is not installed")
            continue
        runs = []
        for _ in range(SAMPLES):
            with tempfile.TemporaryDirectory() as cache:
                runs.append(sample(name, cache) + sample(name, cache))
        medians = (1e3 * statistics.median(column) for column in zip(*runs, strict=True))
        print("{}  cold {:6.1f} ({:4.0f})   warm {:5.1f} ({:4.0f})".format(name, *medians))


if len(sys.argv) == 1:
    compare()
else:
    seconds, values = time_kiln() if sys.argv[1] == "Kiln" else time_cupy()
    if list(values) != [2.0 * i for i in range(COUNT)]:
        sys.exit("the result is wrong")
    print(seconds)

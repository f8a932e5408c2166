"""The time from source to the first result, for Kiln and for CuPy's RawKernel.

Usage: first_result.py LIBKILN. Each sample is a new process, with an empty or a filled disk cache.
The libraries are loaded, the context is made and the buffers are allocated before the clock starts.
"""
import ctypes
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


class Grid(ctypes.Structure):
    _fields_ = [("words", ctypes.c_uint64 * 6)]


def time_kiln(path: str) -> tuple[float, Iterable[float]]:
    kiln = ctypes.CDLL(path)
    kiln.kiln_last_error.restype = ctypes.c_char_p

    def call(name: str, *arguments: object) -> None:
        if getattr(kiln, "kiln_" + name)(*arguments) != 0:
            sys.exit(kiln.kiln_last_error().decode())

    def make(name: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        call(name, *arguments, ctypes.byref(handle))
        return handle

    result = (ctypes.c_float * COUNT)()
    size = ctypes.c_size_t(ctypes.sizeof(result))
    device = make("device_open", b"cuda", None)
    stream, buffer = make("stream_create", device), make("malloc", device, size)
    call("zero", stream, buffer, size)
    call("stream_sync", stream)
    start = time.perf_counter()
    program = make("program_from_source", device, None, KILN_SOURCE, None)
    kernel = make("specialize", program, b"fill", None, ctypes.c_size_t(0))
    pointer = (ctypes.c_uint64 * 3)(4, buffer.value or 0, 0)
    call("launch", stream, kernel, Grid(), pointer, ctypes.c_size_t(1))
    call("copy_to_host", stream, result, buffer, size)
    call("stream_sync", stream)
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


def sample(library: str, name: str, cache: str) -> tuple[float, float]:
    """Seconds from the source, and from the start of the process to its end."""
    # The driver's own cache would make NVRTC's cold runs warm.
    variables = dict(os.environ, KILN_CACHE_DIR=cache, CUPY_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, __file__, library, name], env=variables)
    return float(output), time.perf_counter() - start


def compare(library: str) -> None:
    print(f"\nFirst result; medians of {SAMPLES}, in ms (the whole process)")
    for name in "Kiln", "CuPy":
        if name == "CuPy" and not importlib.util.find_spec("cupy"):
            print("CuPy  is not installed")
            continue
        runs = []
        for _ in range(SAMPLES):
            with tempfile.TemporaryDirectory() as cache:
                runs.append(sample(library, name, cache) + sample(library, name, cache))
        medians = (1e3 * statistics.median(column) for column in zip(*runs))
        print("{}  cold {:6.1f} ({:4.0f})   warm {:5.1f} ({:4.0f})".format(name, *medians))


if len(sys.argv) == 2:
    compare(sys.argv[1])
else:
    seconds, values = time_kiln(sys.argv[1]) if sys.argv[2] == "Kiln" else time_cupy()
    if list(values) != [2.0 * i for i in range(COUNT)]:
        sys.exit("the result is wrong")
    print(seconds)

"""GPU-style kernels, compiled at run time, on a CPU or a GPU.

>>> axpy = kiln.Program(source).kernel("axpy", a=0.5)
>>> axpy(x, y, n=4)
"""

from ._core import version as __version__
from .algorithms import (
    argmax,
    argmin,
    argsort,
    compact,
    dot,
    exclusive_scan,
    histogram,
    inclusive_scan,
    max,
    min,
    norm,
    sort,
    sort_pairs,
    sum,
)
from .array import Array
from .creation import asarray, empty, from_dlpack, zeros
from .device import Device, Event, Stream
from .errors import CheckError, CompileError, DeviceError, Error, KernelError
from .kernel import Kernel, Program
from .raw import RawKernel, RawModule
from .tuning import Tuning, TuningInterrupted, tune

__all__ = [
    "Array",
    "CheckError",
    "CompileError",
    "Device",
    "DeviceError",
    "Error",
    "Event",
    "Kernel",
    "KernelError",
    "Program",
    "RawKernel",
    "RawModule",
    "Stream",
    "Tuning",
    "TuningInterrupted",
    "__version__",
    "argmax",
    "argmin",
    "argsort",
    "asarray",
    "compact",
    "dot",
    "empty",
    "exclusive_scan",
    "from_dlpack",
    "histogram",
    "inclusive_scan",
    "max",
    "min",
    "norm",
    "sort",
    "sort_pairs",
    "sum",
    "tune",
    "zeros",
]

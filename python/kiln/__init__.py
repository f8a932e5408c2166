"""GPU-style kernels, compiled at run time, on a CPU or a GPU.

>>> axpy = kiln.Program(source).kernel("axpy", a=0.5)
>>> axpy(x, y, n=4)
"""

from ._core import version as __version__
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
    "asarray",
    "empty",
    "from_dlpack",
    "tune",
    "zeros",
]

"""Arrays of a device that the extension launches on directly, with no check in Python.

A lender gives an array's address, size and dtype, or None to have it checked in full.
"""

import sys
from collections.abc import Callable
from typing import Any

from .array import Array
from .device import Stream

LENDERS: dict[type, Callable[[Any, Stream], tuple[int, int, Any] | None]] = {Array: Array._lend}


def add_cupy() -> None:
    """CUDA orders Kiln's streams with its default one, so work on that needs no handshake."""
    cupy = sys.modules.get("cupy")
    if cupy is None or not hasattr(cupy, "cuda") or cupy.ndarray in LENDERS:
        return
    current_stream = cupy.cuda.get_current_stream

    def lend(array: Any, stream: Stream) -> tuple[int, int, Any] | None:
        device, data = stream.device, array.data
        if (
            device._is_gpu
            and device._default.stream is stream
            and data.device_id == device._ordinal
            and array._c_contiguous
            and current_stream().ptr == 0
        ):
            return data.ptr, array.nbytes, array.dtype
        return None

    LENDERS[cupy.ndarray] = lend

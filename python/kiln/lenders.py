"""Types of arrays on a device that the extension launches on with no check in Python.

Each has two functions. The first gives an array's address, size and dtype, whether it is plain and
writable, and its place, which may be in a list. The second gives the place in which a stream
may use an array at once.
"""

import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from .array import Array
from .device import Stream

LENDERS: dict[type, tuple[Callable[[Any], Any], Callable[[Stream], object]]] = {
    Array: (attrgetter("_loan"), attrgetter("_place"))
}


def add_cupy() -> None:
    """CUDA orders Kiln's streams with its default one, so work on that needs no handshake."""
    cupy = sys.modules.get("cupy")
    if cupy is None or not hasattr(cupy, "cuda") or cupy.ndarray in LENDERS:
        return
    current_stream = cupy.cuda.get_current_stream

    def place(stream: Stream) -> int | None:
        device = stream.device
        is_ordered = (
            device._is_gpu and device._default.stream is stream and current_stream().ptr == 0
        )
        return device._ordinal if is_ordered else None

    describe = attrgetter("data.ptr", "nbytes", "dtype", "_c_contiguous", "data.device_id")
    LENDERS[cupy.ndarray] = describe, place

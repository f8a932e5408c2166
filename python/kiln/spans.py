"""One call of the library: its arrays brought to a device, and its results brought back."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from . import _core, foreign
from .array import Array, allocate, gather, upload
from .creation import device_of, from_dlpack
from .declarations import BOOL, OPAQUE, REAL, SIGNED, UNSIGNED, DType, NDArray
from .device import Device, Stream, choose_device

_KINDS = {"b": BOOL, "i": SIGNED, "u": UNSIGNED, "f": REAL}

# Device memory for single results that is not in use, by the device's handle. A GPU may take half a
# millisecond to map new memory.
_spare_numbers: defaultdict[object, list[Array]] = defaultdict(list)


class Call:
    """It runs where its arrays are. If all are the host's, so are its results."""

    def __init__(
        self, name: str, arrays: tuple[Any, ...], device: Device | str | None, stream: Stream | None
    ) -> None:
        if stream is not None and not isinstance(stream, Stream):
            raise TypeError(f"`stream` takes a kiln.Stream, not {type(stream).__name__}")
        home = next(filter(None, map(device_of, arrays)), None)
        self.name, self.is_hosts = name, home is None
        self.device = choose_device(device or (stream.device if stream else home))
        self.stream = stream or self.device.stream
        if self.stream.device is not self.device:
            raise ValueError(f"`stream` is of {self.stream.device!r}, not of {self.device!r}")
        self._waits = self.stream._waits
        # What the caller gets in place of an output, and whether that is still to be filled.
        self._results: dict[Array, tuple[Any, bool]] = {}

    def _share(self, value: Any) -> Array | None:
        """Another library's memory, if the device can use it as it is."""
        self._waits = True
        if foreign.is_on_gpu(value):
            given = foreign.view_on_gpu(value, self.stream).as_ndarray()
        elif self.device._is_host:
            given = foreign.view_on_host(value)
        else:
            return None
        is_plain = given.flags.c_contiguous and given.flags.aligned and given.dtype.isnative
        return from_dlpack(value, self.device) if is_plain and not given.dtype.hasobject else None

    def _own(self, name: str, array: Array) -> Array:
        if array.device is not self.device:
            raise ValueError(f"`{name}` is on {array.device!r}, and the call on {self.device!r}")
        return array

    def read(self, name: str, value: Any, holds_numbers: bool = True) -> Array:
        if isinstance(value, (list, tuple, range)):
            value = np.asarray(value)
        try:
            array = value if isinstance(value, Array) else self._share(value)
            if array is None and foreign.is_on_gpu(value):
                array = gather(foreign.view_on_gpu(value, self.stream), self.stream)
            elif array is None:
                array = upload(foreign.view_on_host(value), self.device)
        except (TypeError, ValueError) as error:
            raise type(error)(f"kiln.{self.name}: `{name}` {error}") from None
        if holds_numbers and array.dtype.char not in "?bBhHiIlLqQfd":
            raise TypeError(
                f"kiln.{self.name}: `{name}` holds bools, integers, float32 or float64, "
                f"not {array.dtype}"
            )
        return self._own(name, array)

    def write(self, shape: tuple[int, ...], dtype: DType, out: Any = None) -> Array:
        """An output: the caller's `out`, or a new one."""
        if out is None and not self.is_hosts and shape:
            return allocate(self.device, shape, dtype)
        result = np.empty(shape, dtype) if out is None else out
        array = self._own("out", result) if isinstance(result, Array) else self._share(result)
        if array is None and foreign.is_on_gpu(result):
            raise ValueError(f"kiln.{self.name}: `out` is not contiguous in C's order")
        given: Array | NDArray = foreign.view_on_host(result) if array is None else array
        if given.dtype.newbyteorder("=") != dtype:
            raise TypeError(f"kiln.{self.name}: `out` must hold {dtype}, not {given.dtype}")
        if given.shape != shape and not (given.size == 1 and shape == ()):
            raise ValueError(f"kiln.{self.name}: `out` must be {shape}, not {given.shape}")
        if not (given._is_writable if isinstance(given, Array) else given.flags.writeable):
            raise ValueError(f"kiln.{self.name}: `out` is read-only")
        used = self._stand_in(given.shape, dtype) if array is None else array
        self._results[used] = result, array is None
        return used

    def _stand_in(self, shape: tuple[int, ...], dtype: DType) -> Array:
        """Device memory for an output of the host's."""
        dtype = dtype.newbyteorder("=")
        if shape:
            return allocate(self.device, shape, dtype)
        try:
            self._number = _spare_numbers[self.device._ready()].pop()
        except IndexError:
            self._number = allocate(self.device, (), np.dtype(np.int64))
        return Array(self._number._memory, self._number.ptr, (), dtype)

    def run(self, *arrays: Array, low: float = 0, high: float = 0, descends: bool = False) -> None:
        for array in arrays:
            array._memory.move_to(self.stream)
        spans = [
            (one.ptr, one.size, _KINDS.get(one.dtype.kind, OPAQUE), one.dtype.itemsize)
            for one in arrays
        ]
        options = low, high, descends
        _core.algorithm(self.name, self.stream, self._waits, arrays, options, *spans)

    def result(self, array: Array) -> Any:
        result, is_unfilled = self._results.get(array, (array, False))
        if is_unfilled:
            foreign.view_on_host(result)[...] = array.get()
            if not array.shape:
                _spare_numbers[self.device._ready()].append(self._number)
        return result

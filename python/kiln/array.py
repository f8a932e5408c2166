"""Arrays that stay on a device."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any

import numpy as np

from . import _core, foreign
from .declarations import BFLOAT16_BITS, DType, NDArray
from .device import Device, Stream

CUDA_DEFAULT_STREAM = 1


def _let_go(device: Device, latest: list[Any], owner: object, is_borrowed: bool) -> None:
    if not is_borrowed:  # Kiln frees in its streams' order, and a consumer may have work queued
        _core.stream_wait_native(device.stream._handle, CUDA_DEFAULT_STREAM)
    elif latest[1] is not None:
        device._hold(latest[1], owner)


class Memory:
    """What an array and its views share. Its uses run in the order of their calls."""

    def __init__(self, device: Device, owner: object, is_borrowed: bool) -> None:
        self.device, self.owner, self.is_borrowed = device, owner, is_borrowed
        self.home = device._ready()
        # The handle and the stream of the latest use; once that has run, the device's and None.
        self.place: list[Any] = [self.home, None]
        self.is_watched = False

    def watch(self) -> None:
        """Keeps the owner for the work that is queued when this dies."""
        if not self.is_watched:
            self.device._release_held()
            afterwards = partial(_let_go, self.device, self.place, self.owner, self.is_borrowed)
            self.device._watch(self, afterwards)
            self.is_watched = True

    def enter_process(self) -> None:
        if self.home is not self.device._ready():
            if not self.device._is_host:
                raise ValueError("is in the memory of the process that this one was forked from")
            self.home, self.is_watched = self.device._handle, False
            self.place[:] = self.home, None

    def move_to(self, stream: Stream) -> None:
        self.enter_process()
        latest = self.place[1]
        if stream._waits:
            self.finish()
        elif latest is not stream:
            if self.is_borrowed:
                self.watch()
            if latest is not None:
                stream.wait(latest.record())
            self.place[:] = stream._handle, stream

    def finish(self) -> None:
        """Waits for its uses so far."""
        self.enter_process()
        latest = self.place[1]
        if latest is not None:
            latest.synchronize()
            if self.place[1] is latest:
                self.place[:] = self.home, None


class Variables(Memory):
    """A program's, which any launch may use."""

    def enter_process(self) -> None:
        if self.home is not self.device._ready():
            raise ValueError("is a variable of the parent process: get it from the program again")

    def finish(self) -> None:
        self.device.synchronize()
        super().finish()


class Array:
    """An array in C's order on a device, from `asarray`, `empty`, `zeros` or `from_dlpack`."""

    def __init__(
        self,
        memory: Memory,
        ptr: int,
        shape: tuple[int, ...],
        dtype: DType,
        is_writable: bool = True,
    ) -> None:
        self._memory, self._is_writable = memory, is_writable
        self._loan = ptr, math.prod(shape) * dtype.itemsize, dtype, is_writable, memory.place
        self._shape = shape

    @property
    def ptr(self) -> int:
        """The address on the device."""
        return self._loan[0]

    @property
    def nbytes(self) -> int:
        return self._loan[1]

    @property
    def dtype(self) -> DType:
        return self._loan[2]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> Device:
        return self._memory.device

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        raise TypeError("a kiln.Array has no truth value: get() it first")

    def __repr__(self) -> str:
        return f"kiln.Array(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def _view(self) -> foreign.View:
        return foreign.View(self, self.ptr, self.dtype, self.shape, None, self._is_writable)

    def reshape(self, *shape: Any) -> Array:
        """A view of the same memory."""
        sizes = np.broadcast_to(False, self.size).reshape(*shape).shape
        return Array(self._memory, self.ptr, sizes, self.dtype, self._is_writable)

    def __getitem__(self, index: int | slice) -> Array:
        """A view of one row, or of neighbouring rows."""
        shape: tuple[int, ...] = ()
        if isinstance(index, slice):
            rows = range(len(self))[index]
            first, shape = rows.start, (len(rows),)
            if rows.step != 1:
                raise ValueError("a slice of a kiln.Array takes no step")
        else:
            first = range(len(self))[operator.index(index)]
        ptr = self.ptr + first * (self.nbytes // max(len(self), 1))
        return Array(self._memory, ptr, shape + self.shape[1:], self.dtype, self._is_writable)

    def _transfer(self, host: NDArray, is_upload: bool) -> None:
        try:
            self._memory.finish()
        except ValueError as error:
            raise ValueError(f"the array {error}") from None
        if self.device._is_host:
            own = self._view().as_ndarray()
            np.copyto(*((own, host) if is_upload else (host, own)))
            return
        stream = self.device.stream
        self._memory.move_to(stream)
        _core.transfer(stream, host.ctypes.data, self.ptr, self.nbytes, is_upload, (host, self))

    def get(self) -> NDArray:
        """Waits for the work on it, and copies it to a NumPy array."""
        host = np.empty(self.shape, self.dtype)
        self._transfer(host, is_upload=False)
        return host

    def set(self, values: Any) -> None:
        """Copies from the host, with the casts and the broadcasting of `numpy.copyto`."""
        if isinstance(values, np.ndarray):
            values = foreign.view_on_host(values)
        else:
            values = np.asarray(values, self.dtype)
        layout = values.dtype, values.shape, values.flags.c_contiguous
        if layout != (self.dtype, self.shape, True):
            given, values = values, np.empty(self.shape, self.dtype)
            np.copyto(values, given)
        if not self._is_writable:
            raise ValueError("the array is read-only")
        self._transfer(values, is_upload=True)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        if copy is False:
            raise ValueError("a kiln.Array is copied to NumPy; numpy.from_dlpack shares its memory")
        return self.get() if dtype is None else self.get().astype(dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return upload, (self.get(), self.device)

    def _export(self) -> None:
        self._memory.finish()
        if self.device._is_gpu and not self._memory.is_borrowed:
            self._memory.watch()

    def __dlpack_device__(self) -> tuple[int, int]:
        return (foreign.CUDA if self.device._is_gpu else foreign.CPU), self.device._ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Waits for the work on the array, so that any stream may use it."""
        code = foreign.BFLOAT if self.dtype == BFLOAT16_BITS else foreign.CODES.get(self.dtype.kind)
        where = self.__dlpack_device__() if dl_device is None else (int(dl_device[0]), dl_device[1])
        is_versioned = max_version is not None and max_version[0] >= 1
        if code is None or self.dtype.char in "gG":
            raise BufferError(f"DLPack has no elements of {self.dtype}")
        if where not in (self.__dlpack_device__(), (foreign.CPU, 0)):
            raise BufferError(f"an array on {self.device!r} cannot go to DLPack's device {where}")
        source: Any = self
        address, is_writable = self.ptr, self._is_writable
        is_hidden = where[0] == foreign.CPU and not self.device._is_host
        if is_hidden and copy is False:
            raise BufferError(f"the host reaches memory of {self.device!r} only by a copy")
        if is_hidden or copy:
            source = self.get() if where[0] == foreign.CPU else upload(self.get(), self.device)
            address = source.ptr if isinstance(source, Array) else source.ctypes.data
            is_writable = True
        elif not is_writable and not is_versioned:
            raise BufferError("a read-only array needs DLPack 1.0")
        self._export()
        element = code, 8 * self.dtype.itemsize
        is_copy = source is not self
        return _core.dlpack_export(
            source, address, where, element, self.shape, is_versioned, is_writable, is_copy
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device._is_gpu:
            raise AttributeError("the array is not on a GPU")
        self._export()
        return {
            "version": 3,
            "data": (self.ptr if self.size else 0, not self._is_writable),
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "stream": None,
        }


def allocate(device: Device, shape: tuple[int, ...], dtype: DType) -> Array:
    shape, dtype = shape + dtype.shape, dtype.base
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject or not dtype.isnative or dtype.itemsize == 0:
        raise TypeError(f"a device cannot hold elements of {dtype}")
    if min(shape, default=0) < 0 or size >= 2**63:
        raise ValueError(f"{shape} is not a valid shape")
    device._ready()
    device._release_held()
    owner, ptr = _core.allocate(device._handle, size)
    return Array(Memory(device, owner, is_borrowed=False), ptr, shape, dtype)


def upload(host: NDArray, device: Device) -> Array:
    array = allocate(device, host.shape, host.dtype.newbyteorder("="))
    array.set(host)
    return array


def gather(view: foreign.View, stream: Stream) -> Array:
    """Queues a copy in C's order of an array on the GPU."""
    array = allocate(stream.device, view.shape, view.dtype)
    array._memory.move_to(stream)
    if view.nbytes:
        axes = [(size, dense, stride) for size, stride, dense in view.axes]
        _core.copy_strided(stream._handle, array.ptr, view.address, view.dtype.itemsize, axes)
        stream.device._hold(stream, view)
    return array

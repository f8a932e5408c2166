"""Other libraries' arrays, through DLPack, `__cuda_array_interface__` or the buffer protocol."""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _core
from .declarations import BFLOAT16_BITS, DType, NDArray
from .device import Stream

# DLPack's numbers for devices, and for the kinds of elements.
CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
BFLOAT = 4


def c_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class View:
    """An array anywhere, with any strides. `owner` keeps its memory."""

    def __init__(
        self,
        owner: object,
        address: int,
        dtype: DType,
        shape: Sequence[int],
        strides: Sequence[int] | None,
        is_writable: bool,
    ) -> None:
        self.owner, self.address, self.dtype, self.is_writable = owner, address, dtype, is_writable
        self.shape = tuple(shape)
        self.strides = c_strides(shape, dtype.itemsize) if strides is None else tuple(strides)
        self.nbytes = math.prod(shape) * dtype.itemsize

    @property
    def axes(self) -> list[tuple[int, int, int]]:
        """The size, the stride and the stride in C's order of those that are longer than 1."""
        dense = c_strides(self.shape, self.dtype.itemsize)
        return [axis for axis in zip(self.shape, self.strides, dense, strict=True) if axis[0] > 1]

    @property
    def is_dense(self) -> bool:
        return self.nbytes == 0 or all(stride == dense for _, stride, dense in self.axes)

    def as_ndarray(self) -> NDArray:
        """NumPy's view of the same addresses, whose elements only the host's memory has."""
        interface = {
            "version": 3,
            "data": (self.address or 64, not self.is_writable),  # an empty array's may be null
            "typestr": f"|V{self.dtype.itemsize}",
            "shape": self.shape,
            "strides": self.strides,
        }
        holder = SimpleNamespace(__array_interface__=interface, owner=self.owner)
        return np.asarray(holder).view(self.dtype)


def is_on_gpu(value: Any) -> bool:
    if hasattr(type(value), "__dlpack_device__"):
        return int(value.__dlpack_device__()[0]) in (CUDA, CUDA_MANAGED)
    return hasattr(value, "__cuda_array_interface__")


def _from_dlpack(value: Any, **options: Any) -> View:
    try:
        capsule = value.__dlpack__(**options, max_version=(1, 0))
    except TypeError:  # the protocol's way to find a producer from before version 1
        capsule = value.__dlpack__(**options)
    owner, address, (where, _), element, shape, strides, is_writable = _core.dlpack_import(capsule)
    code, bits, lanes = element
    letter = next((letter for letter, known in CODES.items() if known == code), None)
    if where not in (CPU, CUDA, CUDA_HOST, CUDA_MANAGED):
        raise TypeError(f"is on a kind of device that Kiln cannot reach (DLPack's {where})")
    if lanes != 1 or bits % 8 or (letter is None and (code, bits) != (BFLOAT, 16)):
        raise TypeError(f"has elements that Kiln does not know (DLPack's {element})")
    dtype = np.dtype(f"{letter}{bits // 8}") if letter else BFLOAT16_BITS
    # CuPy divides a negative stride as an unsigned one, which the product's wrapping undoes.
    steps = strides and [(stride * dtype.itemsize + 2**63) % 2**64 - 2**63 for stride in strides]
    return View(owner, address, dtype, shape, steps, is_writable)


def _from_interface(value: Any, stream: Stream) -> View:
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError("has a mask, which a kernel would not see")
    if interface.get("stream") is not None:
        _core.stream_wait_native(stream._handle, interface["stream"])
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V" and isinstance(getattr(value, "dtype", None), np.dtype):
        dtype = value.dtype
    elif dtype.kind == "V" and "descr" in interface:
        dtype = np.dtype(interface["descr"])
    address, is_read_only = interface["data"]
    shape, strides = interface["shape"], interface.get("strides")
    return View(value, address, dtype, shape, strides, not is_read_only)


def view_on_gpu(value: Any, stream: Stream) -> View:
    """The stream's later work waits for what the array's library has queued."""
    device = stream.device
    if not device._is_gpu:
        raise ValueError(f'is on a GPU, and not on {device!r}: choose device="cuda"')
    is_record = getattr(getattr(value, "dtype", None), "names", None) is not None
    if is_record or not hasattr(type(value), "__dlpack__"):
        return _from_interface(value, stream)
    where, ordinal = value.__dlpack_device__()
    if where == CUDA and ordinal != device._ordinal:
        raise ValueError(f"is on cuda:{ordinal}, and not on {device.name}")
    return _from_dlpack(value, stream=stream.ptr)


def view_on_host(value: Any) -> NDArray:
    """The same memory, as NumPy's array."""
    if isinstance(value, np.ndarray):
        if hasattr(type(value), "mask"):
            raise TypeError("has a mask, which a kernel would not see")
        return np.asarray(value)
    if hasattr(type(value), "__dlpack__"):
        return _from_dlpack(value).as_ndarray()
    try:
        if not isinstance(value, np.generic):
            return np.asarray(memoryview(value))
    except TypeError:
        pass
    raise TypeError(f"takes an array, not {type(value).__name__}")

"""The ways to make a kiln.Array."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core, foreign
from .array import Array, Memory, allocate, gather, upload
from .device import Device, choose_device


def empty(shape: int | Iterable[int], dtype: Any, device: Device | str | None = None) -> Array:
    """An array that nothing has written."""
    sizes = shape if isinstance(shape, Iterable) else (shape,)
    return allocate(choose_device(device), tuple(map(operator.index, sizes)), np.dtype(dtype))


def zeros(shape: int | Iterable[int], dtype: Any, device: Device | str | None = None) -> Array:
    """An array of zeros."""
    array = empty(shape, dtype, device)
    stream = array.device.stream
    array._memory.move_to(stream)
    _core.zero(stream._handle, array.ptr, array.nbytes)
    if stream._waits:
        stream.synchronize()
    return array


def device_of(value: Any) -> Device | None:
    """The device of an array that is not the host's."""
    if isinstance(value, Array):
        return value.device
    if not foreign.is_on_gpu(value):
        return None
    has_number = hasattr(type(value), "__dlpack_device__")
    return Device(f"cuda:{value.__dlpack_device__()[1] if has_number else 0}")


def from_dlpack(value: Any, device: Device | str | None = None) -> Array:
    """An array that shares another library's memory, which must be in C's order.

    It takes `__cuda_array_interface__` too. Wait for its work before that library uses it again.
    """
    if isinstance(value, Array) and device is None:
        return value
    chosen = choose_device(device or device_of(value) or "cpu")
    try:
        if foreign.is_on_gpu(value):
            view = foreign.view_on_gpu(value, chosen.stream)
        elif chosen._is_host:
            host = foreign.view_on_host(value)
            layout = host.dtype, host.shape, host.strides, host.flags.writeable
            view = foreign.View(host, host.ctypes.data, *layout)
        else:
            raise ValueError(f"is the host's, and {chosen!r} needs a copy: use kiln.asarray")
        if not view.is_dense or not view.dtype.isnative or view.dtype.hasobject:
            raise ValueError("is not plain memory in C's order: use kiln.asarray, which copies")
    except (TypeError, ValueError) as error:
        raise type(error)(f"from_dlpack: the array {error}") from None
    memory = Memory(chosen, view, is_borrowed=True)
    memory.move_to(chosen.stream)
    return Array(memory, view.address, view.shape, view.dtype, view.is_writable)


def asarray(value: Any, dtype: Any = None, device: Device | str | None = None) -> Array:
    """A copy on the device, unless the value is already a kiln.Array there.

    By default, an array that is on a GPU stays there.
    """
    home = device_of(value)
    chosen = choose_device(device or home)
    if isinstance(value, Array):
        if chosen is home and (dtype is None or value.dtype == dtype):
            return value
        value = value.get()
    elif home:
        stream = (chosen if chosen.name == home.name else home).stream
        array = gather(foreign.view_on_gpu(value, stream), stream)
        stream.synchronize()
        return asarray(array, dtype, chosen)
    elif isinstance(value, np.ndarray) or hasattr(type(value), "__dlpack__"):
        value = foreign.view_on_host(value)
    return upload(np.asarray(value, dtype), chosen)

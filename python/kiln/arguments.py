"""The arrays of one call: checked against the declaration, and copied where they must be."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from . import _core, foreign
from .array import Array, allocate, gather
from .declarations import DType, Field, NDArray
from .device import Stream

ALIGNMENT = 64  # of device memory

# What CuPy's users pass for flags, and for the one 64-bit integer that atomicAdd takes.
_RAW_IDIOMS = {("b1", "u1"), ("i8", "u8")}


def _aligned_copy(host: NDArray, dtype: DType, alignment: int) -> NDArray:
    raw = np.zeros(host.size * dtype.itemsize + alignment, np.uint8)
    copy: NDArray = np.ndarray(host.shape, dtype, raw, -raw.ctypes.data % alignment)
    copy[...] = host
    return copy


def _hides_members(array: NDArray) -> bool:
    """Whether it is a view of some members, whose padding may be the others."""
    base = array.base
    return isinstance(base, np.ndarray) and base.dtype.names not in (None, array.dtype.names)


def _repeats_elements(array: NDArray) -> bool:
    """It may say so of an unusual layout that does not."""
    reach = array.itemsize
    for stride, size in sorted(zip([abs(s) for s in array.strides], array.shape, strict=True)):
        if size > 1 and stride < reach:
            return array.size > 0
        reach += stride * (size - 1)
    return False


class Operand:
    """One array. `given` has its layout, and `used` is what the kernel gets."""

    def __init__(self, field: Field, value: Any, stream: Stream, is_raw: bool) -> None:
        self.field, self.is_written = field, field.is_written
        self.view: foreign.View | None = None  # for one that is on the device
        self.is_foreign = not isinstance(value, Array)
        if isinstance(value, Array):
            if value.device is not stream.device:
                raise ValueError(f"is on {value.device!r}, and the kernel on {stream.device!r}")
            value._memory.move_to(stream)
            self.view = value._view()
        elif foreign.is_on_gpu(value):
            self.view = foreign.view_on_gpu(value, stream)
        self.given = self.view.as_ndarray() if self.view else foreign.view_on_host(value)
        self.used: NDArray | Array = self.given
        self.address: int = self.given.ctypes.data
        self.dtype = self._check_elements(is_raw)
        self._check_layout(is_raw)
        self.needs_copy = self.given.size > 0 and not (
            self.given.flags.c_contiguous
            and self.given.dtype == self.dtype
            and not (self.is_written and field.type.has_padding and _hides_members(self.given))
            and self.address % max(field.type.alignment, 1) == 0
        )
        if self.view and self.given.dtype != self.dtype:
            raise TypeError(f"takes the layout {self.dtype}, not {self.given.dtype}")

    def _check_elements(self, is_raw: bool) -> DType:
        kind, given = self.field.type, self.given
        dtype = kind.storage_for(given.dtype)
        if (
            is_raw
            and (given.dtype.str[1:], kind.dtype.str[1:]) in _RAW_IDIOMS
            and given.dtype.isnative
        ):
            dtype = given.dtype
        if dtype is None:
            raise TypeError(f"takes an array of {kind.dtype.base}, not of {given.dtype}")
        count = 1 if kind.is_void else max(kind.size // dtype.itemsize, 1)
        # The last axis holds whole groups, or the last few make up one.
        tails = [math.prod(given.shape[axis:]) for axis in range(given.ndim + 1)]
        if count not in tails and (given.ndim == 0 or given.shape[-1] % count):
            raise ValueError(f"takes numbers in groups of {count}, not the shape {given.shape}")
        return dtype

    def _check_layout(self, is_raw: bool) -> None:
        given = self.given
        if self.is_written and not given.flags.writeable:
            raise ValueError("may be written, and the array is read-only")
        if self.is_written and _repeats_elements(given):
            raise ValueError("may be written, and the array's elements overlap")
        if is_raw and not given.flags.c_contiguous:
            raise ValueError("is not contiguous in C's order, and the kernel gets no strides")

    def is_same_as(self, other: Operand) -> bool:
        mine, theirs = self.given, other.given
        return (self.address, mine.shape, mine.strides, mine.dtype, self.dtype) == (
            other.given.ctypes.data,
            theirs.shape,
            theirs.strides,
            theirs.dtype,
            other.dtype,
        )

    def copy_in(self, stream: Stream) -> None:
        if self.view:
            self.used = gather(self.view, stream)
            self.address = self.used.ptr
        else:
            alignment = max(self.field.type.alignment, ALIGNMENT)
            self.used = _aligned_copy(self.given, self.dtype, alignment)
            self.address = self.used.ctypes.data

    def copy_back(self, stream: Stream) -> None:
        if self.view:
            element = self.dtype.itemsize
            _core.copy_strided(
                stream._handle, self.view.address, self.address, element, self.view.axes
            )
            stream.device._hold(stream, self.view)
            stream.synchronize()
        else:
            self.given[...] = self.used


class Operands:
    """All arrays of a call. Those of the host are staged, if the device has memory of its own."""

    def __init__(self, operands: list[Operand], stream: Stream) -> None:
        self._stream = stream
        self._copied: list[Operand] = []
        self._staged: list[tuple[Operand, Array]] = []
        self._refuse_overlaps(operands)
        for operand in operands:
            if operand.needs_copy:
                self._copy(operand)
        if not stream.device._is_host:
            self._stage([operand for operand in operands if not operand.view])
        self.must_wait = any(operand.is_foreign or operand.needs_copy for operand in operands)

    @staticmethod
    def _refuse_overlaps(operands: list[Operand]) -> None:
        for one in (operand for operand in operands if operand.needs_copy):
            for other in operands:
                if (
                    (one.is_written or other.is_written)
                    and not (other.needs_copy and one.is_same_as(other))
                    and np.shares_memory(one.given, other.given)
                ):
                    raise ValueError(
                        f"`{one.field.name}` overlaps `{other.field.name}`, and its layout "
                        "needs a copy, which would not: pass a copy of one of them"
                    )

    def _copy(self, operand: Operand) -> None:
        twin = next((other for other in self._copied if operand.is_same_as(other)), None)
        if twin:
            operand.used, operand.address = twin.used, twin.address
        else:
            operand.copy_in(self._stream)
        self._copied.append(operand)

    def _stage(self, operands: list[Operand]) -> None:
        """Arrays that overlap on the host do so on the device."""
        groups: list[list[Operand]] = []
        ends: list[int] = []
        for operand in sorted(operands, key=lambda operand: operand.address):
            if not ends or operand.address >= ends[-1]:
                groups.append([])
                ends.append(0)
            groups[-1].append(operand)
            ends[-1] = max(ends[-1], operand.address + operand.used.nbytes)
        for group, end in zip(groups, ends, strict=True):
            alignment = max(max(operand.field.type.alignment for operand in group), 1)
            start = group[0].address - group[0].address % alignment
            memory = allocate(self._stream.device, (end - start,), np.dtype(np.uint8))
            for operand in group:
                offset = operand.address - start
                part = memory[offset : offset + operand.used.nbytes]
                self._transfer(operand, part, is_upload=True)
                self._staged.append((operand, part))

    def _transfer(self, operand: Operand, part: Array, is_upload: bool) -> None:
        _core.transfer(self._stream, operand.address, part.ptr, part.nbytes, is_upload, self)

    def buffer_of(self, operand: Operand) -> tuple[int, int]:
        """The address and the size that the kernel gets."""
        staged = (part.ptr for other, part in self._staged if other is operand)
        address = next(staged, operand.address)
        if operand.used.nbytes == 0:
            address -= address % ALIGNMENT
        return address, operand.used.nbytes

    def finish(self) -> None:
        """Brings the results to the arrays that were given."""
        for operand, part in self._staged:
            if operand.is_written:
                self._transfer(operand, part, is_upload=False)
        for operand in self._copied:
            if operand.is_written:
                operand.copy_back(self._stream)

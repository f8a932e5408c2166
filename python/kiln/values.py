"""Numbers, structs and tables, as the library takes them. The messages follow a value's name."""

from __future__ import annotations

import math
import numbers
import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import declarations as kinds
from .declarations import Field, Type


def _refuse(wanted: str, value: object) -> TypeError:
    return TypeError(f"takes {wanted}, not {type(value).__name__}")


def _integer(kind: Type, value: Any) -> int:
    if kind.kind == kinds.POINTER and value is None:
        return 0
    try:
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise _refuse("an address" if kind.kind == kinds.POINTER else "an integer", value) from None
    limits = None if kind.kind == kinds.BOOL else np.iinfo(kind.dtype)
    least, most = (limits.min, limits.max) if limits else (0, 1)
    if not least <= number <= most:
        raise ValueError(f"is {number}, out of its range of {least} to {most}")
    return number


def _real(kind: Type, value: Any) -> bytes:
    if not isinstance(value, (numbers.Real, np.bool_)):
        raise _refuse("a real number", value)
    try:
        if kind.kind == kinds.BFLOAT16:
            return _bfloat16(float(value))
        return struct.pack("=" + kind.dtype.char, float(value))
    except OverflowError:
        raise ValueError("is out of its range") from None


def _bfloat16(value: float) -> bytes:
    if math.isfinite(value) and value != 0:
        step = math.ldexp(1, max(math.frexp(value)[1], -125) - 8)
        value = math.copysign(round(value / step) * step, value)
    return struct.pack("=H", struct.unpack("=I", struct.pack("=f", value))[0] >> 16)


def _parts(value: Any, wanted: str) -> Sequence[Any]:
    if isinstance(value, np.ndarray) and value.ndim > 0:
        return list(value)
    if not isinstance(value, Sequence) or isinstance(value, str):
        raise _refuse(wanted, value)
    return value


def _members(kind: Type, value: Any) -> Mapping[str, Any]:
    names = [member.name for member in kind.members]
    if isinstance(value, (complex, np.complexfloating)):
        value = value.real, value.imag
    if len(names) == 1 and isinstance(value, np.ndarray):
        value = (value,)
    if not isinstance(value, Mapping):
        parts = _parts(value, f"a dict, a tuple or a record of {', '.join(names)}")
        if len(parts) != len(names):
            raise ValueError(f"has {len(names)} members ({', '.join(names)}), not {len(parts)}")
        value = dict(zip(names, parts, strict=True))
    given, declared = set(value), set(names)
    if given != declared and not (
        kind.kind == kinds.UNION and len(given) == 1 and given < declared
    ):
        raise TypeError(f"has the members {', '.join(names)}, not {', '.join(map(str, value))}")
    return dict(value)


def _record(kind: Type, value: Any) -> bytes:
    if isinstance(value, np.void) and value.dtype == kind.dtype:
        return value.tobytes()
    if kind.dtype.names is None:
        if not isinstance(value, bytes) or len(value) != kind.size:
            raise TypeError(f"has bit-fields or no dtype, so it takes {kind.size} bytes")
        return value
    if isinstance(value, np.void) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    members = _members(kind, value)
    if kind.kind == kinds.UNION and len(members) > 1:
        raise ValueError("is a union, so it takes a dict of one member")
    packed = bytearray(kind.size)
    for member in kind.members:
        if member.name in members:
            try:
                part = pack(member.type, members[member.name])
            except (TypeError, ValueError) as error:
                raise type(error)(f"has a member `{member.name}` that {error}") from None
            packed[member.offset : member.offset + len(part)] = part
    return bytes(packed)


def pack(kind: Type, value: Any) -> bytes:
    """The value's bytes in C."""
    if kind.element:
        parts = _parts(value, "a sequence")
        if len(parts) != kind.length:
            raise ValueError(f"has {kind.length} elements, not {len(parts)}")
        return b"".join(pack(kind.element, part) for part in parts)
    if isinstance(value, np.ndarray) and value.size == 1 and (value.ndim == 0 or value.dtype.names):
        value = value.reshape(())[()]
    if kind.kind in (kinds.REAL, kinds.HALF, kinds.BFLOAT16):
        return _real(kind, value)
    if kind.kind in (kinds.STRUCT, kinds.UNION, kinds.OPAQUE):
        return _record(kind, value)
    return np.array(_integer(kind, value), kind.dtype).tobytes()


def convert(field: Field, value: Any) -> int | float | bytes:
    """The value of a parameter, or of an argument that is no pointer."""
    kind = field.type
    if field.role == kinds.TABLE:
        if isinstance(value, np.ndarray) and (value.dtype == kind.dtype or not kind.members):
            value = value.reshape(-1, *kind.dtype.shape)
        return b"".join(pack(kind, part) for part in _parts(value, "a sequence"))
    packed = pack(kind, value)
    if not kinds.BOOL <= kind.kind <= kinds.REAL:
        return packed
    if kind.kind == kinds.REAL and isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)  # by way of a double it would be rounded twice
    number: int | float = np.frombuffer(packed, kind.dtype)[0].item()
    return number

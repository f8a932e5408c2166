"""Sums, scans, sorts and their like, with the same bits on every device and number of threads.

They take arrays of any library, and run where those are, or on `device` or `stream`. An array that
results is NumPy's if all arguments are the host's, and else a kiln.Array. A single number is waited
for and returned, unless `out` is given: with kiln.Arrays alone, a call then only queues its work.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .array import Array, gather
from .declarations import DType, NDArray
from .device import Device, Stream
from .spans import Call

Where = Device | str | None
INT64 = np.dtype(np.int64)


def _sum_type(x: Array, dtype: Any, out: Any) -> DType:
    if dtype is None and out is not None:
        dtype = out.dtype if isinstance(getattr(out, "dtype", None), np.dtype) else None
    if dtype is None:
        dtype = {"f": x.dtype, "u": np.uint64}.get(x.dtype.kind, INT64)
    chosen: DType = np.dtype(dtype).newbyteorder("=")
    return chosen


def _reduce(call: Call, inputs: list[Array], dtype: DType, out: Any) -> Any:
    result = call.write((), dtype, out)
    call.run(*inputs, result)
    return call.result(result)[()] if out is None else call.result(result)


def _need_one_axis(call: Call, name: str, array: Array) -> None:
    if array.ndim != 1:
        raise ValueError(f"kiln.{call.name}: `{name}` has one axis, not the shape {array.shape}")


def sum(
    x: Any,
    *,
    dtype: Any = None,
    out: Any = None,
    device: Where = None,
    stream: Stream | None = None,
) -> Any:
    """The sum of all elements, in `dtype`. As in NumPy, that has 64 bits for integers."""
    call = Call("sum", (x, out), device, stream)
    x = call.read("x", x)
    return _reduce(call, [x], _sum_type(x, dtype, out), out)


def dot(
    x: Any,
    y: Any,
    *,
    dtype: Any = None,
    out: Any = None,
    device: Where = None,
    stream: Stream | None = None,
) -> Any:
    """The dot product of two vectors of one type, all in `dtype`, as for `sum`."""
    call = Call("dot", (x, y, out), device, stream)
    x, y = call.read("x", x), call.read("y", y)
    _need_one_axis(call, "x", x)
    _need_one_axis(call, "y", y)
    return _reduce(call, [x, y], _sum_type(x, dtype, out), out)


def norm(x: Any, *, out: Any = None, device: Where = None, stream: Stream | None = None) -> Any:
    """The Euclidean norm of all elements. Their squares neither overflow nor underflow."""
    call = Call("norm", (x, out), device, stream)
    x = call.read("x", x)
    return _reduce(call, [x], _sum_type(x, None if x.dtype.kind == "f" else np.float64, out), out)


def _extreme(name: str, x: Any, out: Any, device: Where, stream: Stream | None) -> Any:
    call = Call(name, (x, out), device, stream)
    x = call.read("x", x)
    is_index = name.startswith("arg")
    result = _reduce(call, [x], INT64 if is_index else x.dtype, out)
    if is_index and out is None and result < 0:
        raise ValueError(f"kiln.{name}: `x` is empty, or holds only NaNs")
    return result


def min(x: Any, *, out: Any = None, device: Where = None, stream: Stream | None = None) -> Any:
    """The least element. It passes over NaNs, as `numpy.nanmin` does."""
    return _extreme("min", x, out, device, stream)


def max(x: Any, *, out: Any = None, device: Where = None, stream: Stream | None = None) -> Any:
    """The greatest element. It passes over NaNs, as `numpy.nanmax` does."""
    return _extreme("max", x, out, device, stream)


def argmin(x: Any, *, out: Any = None, device: Where = None, stream: Stream | None = None) -> Any:
    """The first flat index of `min(x)`. With no number in `x` it raises, or sets `out` to -1."""
    return _extreme("argmin", x, out, device, stream)


def argmax(x: Any, *, out: Any = None, device: Where = None, stream: Stream | None = None) -> Any:
    """The first flat index of `max(x)`. With no number in `x` it raises, or sets `out` to -1."""
    return _extreme("argmax", x, out, device, stream)


def _scan(call: Call, x: Any, dtype: Any, out: Any) -> Any:
    x = call.read("x", x)
    shape = x.shape if getattr(out, "shape", None) == x.shape else (x.size,)
    result = call.write(shape, _sum_type(x, dtype, out), out)
    call.run(x, result)
    return call.result(result)


def inclusive_scan(
    x: Any,
    *,
    dtype: Any = None,
    out: Any = None,
    device: Where = None,
    stream: Stream | None = None,
) -> Any:
    """The sums up to each element, as `numpy.cumsum`. `out` may be `x`."""
    return _scan(Call("inclusive_scan", (x, out), device, stream), x, dtype, out)


def exclusive_scan(
    x: Any,
    *,
    dtype: Any = None,
    out: Any = None,
    device: Where = None,
    stream: Stream | None = None,
) -> Any:
    """The sums of the elements before each, from 0. `out` may be `x`."""
    return _scan(Call("exclusive_scan", (x, out), device, stream), x, dtype, out)


def compact(x: Any, flags: Any, *, device: Where = None, stream: Stream | None = None) -> Any:
    """`x[flags != 0]`, for flags of the same shape. It waits, to learn their number."""
    call = Call("compact", (x, flags), device, stream)
    x, flags = call.read("x", x, holds_numbers=False), call.read("flags", flags)
    if flags.shape != x.shape:
        raise ValueError(f"kiln.compact: `flags` is {flags.shape}, and `x` is {x.shape}")
    kept, count = call.write((x.size,), x.dtype), call.write((), INT64)
    call.run(x, flags, kept, count)
    whole = call.result(kept)
    part = whole[: int(call.result(count))]
    if 2 * part.size >= whole.size:
        return part
    if not isinstance(part, Array):
        return part.copy()
    copy = gather(part._view(), call.stream)
    call.stream.synchronize()
    return copy


def histogram(
    x: Any,
    bins: int = 10,
    range: tuple[float, float] | None = None,
    *,
    device: Where = None,
    stream: Stream | None = None,
) -> tuple[Any, NDArray]:
    """The counts in equal bins, and NumPy's array of their edges, as `numpy.histogram`.

    `range` is by default from the least number to the greatest. NaNs are left out.
    """
    call = Call("histogram", (x,), device, stream)
    x = call.read("x", x)
    if not isinstance(bins, (int, np.integer)):
        raise TypeError(f"kiln.histogram: `bins` is a number of equal bins, not {bins!r}")
    if range is None:
        range = (min(x, stream=call.stream), max(x, stream=call.stream)) if x.size else (0, 1)
    low, high = map(float, range)
    if low == high and math.isfinite(low):
        margin = 0.5 if low + 0.5 > low else math.ulp(low)
        low, high = low - margin, high + margin
    if not 1 <= bins <= 2**30:
        raise ValueError(f"kiln.histogram: `bins` is from 1 to 2**30, not {bins}")
    counts = call.write((int(bins),), INT64)
    call.run(x, counts, low=low, high=high)
    return call.result(counts), np.linspace(
        low, high, bins + 1, dtype=x.dtype if x.dtype.kind == "f" else np.float64
    )


def sort(
    keys: Any,
    *,
    descending: bool = False,
    out: Any = None,
    device: Where = None,
    stream: Stream | None = None,
) -> Any:
    """The numbers of a vector in order, with NaNs last. `out` may be `keys`."""
    call = Call("sort", (keys, out), device, stream)
    keys = call.read("keys", keys)
    _need_one_axis(call, "keys", keys)
    result = call.write(keys.shape, keys.dtype, out)
    call.run(keys, result, descends=descending)
    return call.result(result)


def sort_pairs(
    keys: Any,
    values: Any,
    *,
    descending: bool = False,
    device: Where = None,
    stream: Stream | None = None,
) -> tuple[Any, Any]:
    """The keys in order, and each one's element or row of `values`. Equal keys keep their order."""
    call = Call("sort_pairs", (keys, values), device, stream)
    keys, values = call.read("keys", keys), call.read("values", values, holds_numbers=False)
    _need_one_axis(call, "keys", keys)
    if values.shape[:1] != keys.shape:
        raise ValueError(f"kiln.sort_pairs: `values` is {values.shape}, for {keys.size} keys")
    keys_out = call.write(keys.shape, keys.dtype)
    values_out = call.write(values.shape, values.dtype)
    call.run(keys, _as_rows(values), keys_out, _as_rows(values_out), descends=descending)
    return call.result(keys_out), call.result(values_out)


def argsort(
    keys: Any, *, descending: bool = False, device: Where = None, stream: Stream | None = None
) -> Any:
    """The indices that put a vector in order, as `numpy.argsort` with `kind="stable"`."""
    indices = np.arange(len(keys))
    return sort_pairs(keys, indices, descending=descending, device=device, stream=stream)[1]


def _as_rows(array: Array) -> Array:
    row = np.dtype((np.void, math.prod(array.shape[1:]) * array.dtype.itemsize))
    return Array(array._memory, array.ptr, array.shape[:1], row)

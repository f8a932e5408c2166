"""A launch's grid, as the bytes of a kiln_grid."""

import operator
from collections.abc import Sequence
from typing import Any

from . import _core


def _count(name: str, value: Any, most: int = 2**31 - 1) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` takes integers, not {type(value).__name__}") from None
    if not 0 <= count <= most:
        raise ValueError(f"`{name}` is {count}, out of its range of 0 to {most}")
    return count


def _dims(name: str, value: Any) -> tuple[int, ...]:
    sizes = tuple(value) if isinstance(value, Sequence) else (value,)
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"`{name}` has 1 to 3 sizes, not {len(sizes)}")
    return tuple(_count(name, size) for size in sizes) + (1,) * (3 - len(sizes))


def make_grid(grid: Any = None, block: Any = None, shared: Any = 0, items: Any = None) -> bytes:
    if grid is not None and items is not None:
        raise TypeError("give `grid` or `items`, not both")
    if grid is not None and block is not None:
        return _core.grid_dims(_dims("grid", grid), _dims("block", block), _count("shared", shared))
    blocks = (-1, 1, 1) if grid is None else _dims("grid", grid)
    threads = (0, 1, 1) if block is None else _dims("block", block)
    if shared or blocks[1:] != (1, 1) or threads[1:] != (1, 1):
        raise TypeError("shared memory, and sizes in y or z, need both `grid` and `block`")
    count = -1 if items is None else _count("items", items, 2**63 - 1)
    return _core.grid_counts(blocks[0], count, threads[0])

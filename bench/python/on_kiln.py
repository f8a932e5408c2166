"""Kiln, with its default settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cases import SOURCES, Case

import kiln


def prepare(name: str, case: Case, args: tuple[Any, ...]) -> Callable[[], object]:
    kernel = kiln.Program.from_file(SOURCES / f"{name}.c").kernel(name, **case.params)
    pairs = zip(args, kernel.dtypes.values(), strict=True)
    return partial(kernel, *(arg.view(dtype) if dtype.names else arg for arg, dtype in pairs))


def settle(call: Any) -> None:
    call.func.wait()

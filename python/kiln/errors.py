"""The exceptions that stand for the library's statuses."""

import re
from typing import Any


class Error(Exception):
    """The base of Kiln's own exceptions."""


class CompileError(Error):
    """The source was refused. `file` and `line` are those of the first error, or None."""

    file: str | None = None
    line: int | None = None


class KernelError(Error):
    """A kernel failed. After `kiln_raise`, `values` holds its code and its three numbers."""

    values: tuple[int, ...] | None = None


class CheckError(Error):
    """`check=True` found mistakes. `findings` has a dict for each."""

    findings: list[dict[str, Any]]


class DeviceError(Error):
    """A device or a compiler is absent, or the device is lost."""


_CLASSES: dict[str, type[Exception]] = {
    "KILN_ERR_INVALID": ValueError,
    "KILN_ERR_NOT_FOUND": ValueError,
    "KILN_ERR_NO_MEMORY": MemoryError,
    "KILN_ERR_COMPILE": CompileError,
    "KILN_ERR_KERNEL": KernelError,
    "KILN_ERR_HAZARD": CheckError,
    "KILN_ERR_TIMEOUT": TimeoutError,
    "KILN_ERR_IO": OSError,
}


def translate(
    status: str, message: bytes, findings: bytes, has_values: int, values: tuple[int, ...]
) -> Exception:
    """The extension calls this for each failure."""
    text = message.decode(errors="replace")
    text = text.replace("give one with kiln_grid_dims()", "give `grid` and `block`")
    error = _CLASSES.get(status, DeviceError)(text)
    if isinstance(error, CompileError):
        place = re.search(r"^(.*?):(\d+):(?:\d+:)? (?:fatal )?error", text, re.MULTILINE)
        if place:
            error.file, error.line = place[1], int(place[2])
    elif isinstance(error, KernelError) and has_values:
        error.values = values
    elif isinstance(error, CheckError):
        import json  # seldom needed, and slow to import

        error.findings = json.loads(findings.decode(errors="replace"))
    return error

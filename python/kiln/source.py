"""What a program is made from, and what it declares on a device."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from . import _core
from .array import Array, Variables
from .declarations import Field
from .device import Device
from .errors import CompileError

Path = str | os.PathLike[str]


def as_list(given: Path | Iterable[Path]) -> Iterable[Path]:
    return [given] if isinstance(given, (str, os.PathLike)) else given


def spell_options(
    language: str | None,
    defines: Mapping[str, object] | None,
    include: Path | Iterable[Path],
    math: str | None,
    options: str | Iterable[str],
    tuned: Path | None,
) -> tuple[bytes, ...]:
    words = [f"{key}={value}" for key, value in [("language", language), ("math", math)] if value]
    for name, value in (defines or {}).items():
        text = 1 if value is None else int(value) if isinstance(value, bool) else value
        words.append(f"define={name}={text}")
    words += [f"include={os.path.abspath(folder)}" for folder in as_list(include)]
    words += [] if tuned is None else [f"tuned={os.path.abspath(tuned)}"]
    return tuple(map(os.fsencode, [*words, *as_list(options)]))


class Source:
    """It has no handle, so it can be pickled. Without a text, it names one of the library's."""

    def __init__(self, name: str, text: bytes | None, options: tuple[bytes, ...]) -> None:
        if text is not None and b"\0" in text:
            raise CompileError(f"{name} is not text, or is UTF-16: save it as UTF-8")
        self.name, self.text, self.options = name, text, options

    @property
    def is_cuda(self) -> bool:
        """By its last `language`, or else by the ending of its name."""
        given = [option for option in self.options if option.startswith(b"language=")]
        if given:
            return given[-1] == b"language=cuda"
        return self.name.lower().endswith((".cu", ".cuh"))


def make_source(
    source: str | bytes,
    name: str = "<source>",
    language: str | None = None,
    defines: Mapping[str, object] | None = None,
    include: Path | Iterable[Path] = (),
    math: str | None = None,
    options: str | Iterable[str] = (),
    tuned: Path | None = None,
) -> Source:
    """The arguments are those of a Program."""
    if not isinstance(source, (str, bytes)):
        raise TypeError("a Program takes its source; for a path, use Program.from_file")
    text = source.encode(errors="surrogateescape") if isinstance(source, str) else source
    if not language and b"__global__" in text and b"KILN_KERNEL" not in text:
        language = "cuda"
    return Source(name, text, spell_options(language, defines, include, math, options, tuned))


class Loaded:
    """A source on a device, in this process."""

    def __init__(self, source: Source, device: Device) -> None:
        self.home = device._ready()
        name = os.fsencode(source.name)
        self.handle = _core.program_create(self.home, name, source.text, source.options)
        self.is_cuda, self.kernels, params, variables = _core.program_declarations(self.handle)
        self.params = {field.name: field for field in map(Field, params)}
        self.variables: dict[str, Array] = {}
        memory = Variables(device, self.handle, is_borrowed=False)
        for field in map(Field, variables):
            address, dtype = _core.program_variable(self.handle, field.name), field.type.dtype
            self.variables[field.name] = Array(memory, address, dtype.shape, dtype.base)

    def inherit(self, parent: Loaded) -> None:
        """Takes the values that the variables had when the process forked."""
        for name, variable in self.variables.items():
            if not variable.device._is_host:
                raise ValueError(f"the variables on {variable.device!r} do not survive a fork")
            variable.set(parent.variables[name]._view().as_ndarray())

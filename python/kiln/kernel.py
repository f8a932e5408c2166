"""Programs and their kernels."""

from __future__ import annotations

import copy
import inspect
import keyword
import os
import sys
import threading
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from . import _core, lenders, values
from .arguments import Operand, Operands
from .array import Array
from .declarations import VAL, DType, Field
from .device import Device, Stream, choose_device
from .grids import make_grid
from .source import Loaded, Path, Source, as_list, make_source, spell_options

LAUNCH_OPTIONS = ("grid", "block", "shared", "items", "stream")


class Program:
    """Kernels in Kiln's dialect or in CUDA, from a string.

    `language` is "kiln" or "cuda". It defaults by the ending of `name`, and else to CUDA if the
    source says `__global__` and not `KILN_KERNEL`. `check=True` looks for mistakes as it runs.
    `options` are more of the library's, such as "cflag=-O2". `tuned` names a result of `kiln.tune`,
    which supplies what its kernels and their launches leave open.
    """

    def __init__(
        self,
        source: str | bytes,
        name: str = "<source>",
        *,
        language: str | None = None,
        defines: Mapping[str, object] | None = None,
        include: Path | Iterable[Path] = (),
        math: str | None = None,
        options: str | Iterable[str] = (),
        tuned: Path | None = None,
        device: Device | str | None = None,
        check: bool | None = None,
    ) -> None:
        made = make_source(source, name, language, defines, include, math, options, tuned)
        self.__setstate__((made, choose_device(device, check)))

    @classmethod
    def from_file(
        cls, path: Path, *, include: Path | Iterable[Path] = (), **keywords: Any
    ) -> Program:
        """The file as it is now. The keywords are Program's."""
        with open(path, "rb") as file:
            text = file.read()
        folders = [os.path.dirname(path), *as_list(include)]
        return cls(text, os.fspath(path), include=folders, **keywords)

    @classmethod
    def from_library(
        cls,
        name: str,
        *,
        defines: Mapping[str, object] | None = None,
        tuned: Path | None = None,
        device: Device | str | None = None,
        check: bool | None = None,
    ) -> Program:
        """One of the programs that are built into Kiln, such as "reduce"."""
        self = cls.__new__(cls)
        source = Source(name, None, spell_options(None, defines, (), None, (), tuned))
        self.__setstate__((source, choose_device(device, check)))
        return self

    def __getstate__(self) -> tuple[Source, Device]:
        return self._source, self.device

    def __setstate__(self, state: tuple[Source, Device]) -> None:
        self._source, self.device = state
        self._loaded = Loaded(*state)

    def _load(self) -> Loaded:
        if self._loaded.home is not self.device._ready():
            loaded = Loaded(self._source, self.device)
            loaded.inherit(self._loaded)
            self._loaded = loaded
        return self._loaded

    def __repr__(self) -> str:
        return f"<kiln.Program {self._source.name}: {', '.join(self.kernels)}>"

    @property
    def kernels(self) -> list[str]:
        """The names of its kernels."""
        return list(self._loaded.kernels)

    def kernel(self, name: str, /, **params: Any) -> Kernel:
        """Compiles a kernel, or an instance such as "reduce<float, 256>".

        The keywords are parameters or, in CUDA, arguments that become constants.
        """
        return Kernel(self, name, params)

    def variable(self, name: str) -> Array:
        """A `__device__` or `__constant__` variable."""
        variables = self._load().variables
        if name not in variables:
            raise ValueError(
                f"there is no variable `{name}`; valid: {', '.join(variables) or 'none'}"
            )
        return variables[name]


def _python_names(fields: list[Field]) -> list[str]:
    names: list[str] = []
    for index, field in enumerate(fields):
        name = field.name if field.name.isidentifier() else f"arg{index + 1}"
        while keyword.iskeyword(name) or name in names:
            name += "_"
        names.append(sys.intern(name))
    return names


def _find_tuned(loaded: Loaded, name: str, params: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    text = _core.program_tuned(loaded.handle, name, params)
    if text is None:
        return {}
    import json  # seldom needed, and slow to import

    return dict(json.loads(text))


class Kernel(_core.Launcher):
    """A compiled kernel, from `Program.kernel`. Call it with its arguments.

    A call also takes the keywords of `configure`, unless an argument has that name.
    """

    def __init__(self, program: Program, name: str, params: Mapping[str, Any]) -> None:
        self.program, self.__name__ = program, name
        loaded = program._load()
        arguments, self._threads, self._shared_bytes = _core.program_signature(loaded.handle, name)
        fields = list(map(Field, arguments))
        declared = loaded.params
        if loaded.is_cuda:
            declared = {field.name: field for field in fields if field.role == VAL}
        self._params = tuple(self._convert_param(declared, *pair) for pair in params.items())
        self._tuned = _find_tuned(loaded, name, self._params)
        if loaded.is_cuda:
            baked = dict(self._params) | self._tuned.get("parameters", {})
            fields = [field for field in fields if field.name not in baked]
        self._given = copy.deepcopy(dict(params))
        self._fields, self._names = fields, _python_names(fields)
        self._options: dict[str, Any] = {}
        self._grid = make_grid()
        self._is_raw = False
        self.__doc__ = f"{name}({', '.join(map(str, fields))})\n\nA kernel of {program!r}."
        self._home: object = None
        self._prepare()

    def _convert_param(self, declared: dict[str, Field], name: str, value: Any) -> tuple[str, Any]:
        field = declared.get(name) or declared.get(name.removesuffix("_"))
        if field is None:
            valid = ", ".join(declared) or "none"
            raise TypeError(f"kernel `{self.__name__}` has no parameter `{name}`; valid: {valid}")
        try:
            return field.name, values.convert(field, value)
        except (TypeError, ValueError) as error:
            raise self._blame(f"parameter `{field}`", error) from None

    def _blame(self, what: str, error: Exception) -> Exception:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        reason = error if type(error) is kind else f"was refused by its library: {error}"
        return kind(f"kernel `{self.__name__}`: {what} {reason}")

    def _prepare(self) -> None:
        """Makes the handles, or makes them again in a forked child."""
        loaded, device = self.program._load(), self.program.device
        if self._home is not loaded.home:
            self._handle = _core.specialize(loaded.handle, self.__name__, self._params)
            self._home = loaded.home
        stream = self._options.get("stream")
        streams = SimpleNamespace(stream=stream) if stream else device._default
        slots = tuple(map(Field.slot, self._fields, self._names))
        self._bind(self._handle, slots, self._grid, streams, lenders.LENDERS, device._is_host)

    def __reduce__(self) -> tuple[Any, ...]:
        return _revive, (self.program, self.__name__, self._given, self._options)

    def __copy__(self) -> Kernel:
        return self.configure()

    def __repr__(self) -> str:
        return f"<kiln.Kernel {self.__name__}({', '.join(map(str, self._fields))})>"

    @property
    def __signature__(self) -> inspect.Signature:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            [
                inspect.Parameter(name, kind, annotation=field.spell_type())
                for name, field in zip(self._names, self._fields, strict=True)
            ]
        )

    @property
    def dtypes(self) -> dict[str, DType]:
        """Each argument's dtype, or that of its elements."""
        return {name: f.type.dtype for name, f in zip(self._names, self._fields, strict=True)}

    @property
    def tuned(self) -> dict[str, Any]:
        """The setting that the program's `tuned` file has applied to it; empty if none."""
        return dict(self._tuned.get("setting", {}))

    @property
    def tier(self) -> str:
        """What the next block would run: "aot", "tcc" or "native"."""
        self._prepare()
        return ("aot", "tcc", "native")[_core.kernel_tier(self._handle)]

    def wait(self) -> Kernel:
        """Waits for the optimised build, as before a benchmark. Returns the kernel."""
        self._prepare()
        errors: list[Exception] = []

        def work() -> None:
            try:
                _core.kernel_wait(self._handle, self._grid)
            except Exception as error:  # noqa: BLE001
                errors.append(error)

        thread = threading.Thread(target=work, daemon=True)  # so that Ctrl-C is heard
        thread.start()
        thread.join()
        if errors:
            raise errors[0]
        return self

    def configure(self, **options: Any) -> Kernel:
        """The same kernel with another `grid`, `block`, `shared`, `items` or `stream`.

        The first two are a number or up to three, as in CUDA, and `shared` is in bytes. `items`
        lets Kiln size the grid for that much work.
        """
        twin = Kernel.__new__(Kernel)
        vars(twin).update(vars(self))
        twin._options = {**self._options, **options}
        twin._grid, _ = self._place(twin._options)
        twin._prepare()
        return twin

    def __getitem__(self, options: tuple[Any, ...]) -> Kernel:
        """`kernel[grid, block]`, with shared bytes and a stream after them if need be."""
        if not isinstance(options, tuple) or not 2 <= len(options) <= 4:
            raise TypeError("write kernel[grid, block] or kernel[grid, block, shared, stream]")
        names = "grid", "block", "shared", "stream"
        return self.configure(**dict(zip(names, options, strict=False)))

    def _place(self, options: dict[str, Any]) -> tuple[bytes, Stream]:
        sizes, device = dict(options), self.program.device
        stream = sizes.pop("stream", None) or device.stream
        for name in sizes.keys() - LAUNCH_OPTIONS:
            raise TypeError(f"`{name}` is none of {', '.join(LAUNCH_OPTIONS)}")
        if not isinstance(stream, Stream):
            raise TypeError(f"`stream` takes a kiln.Stream, not {type(stream).__name__}")
        if stream.device is not device:
            raise ValueError(f"`stream` is of {stream.device!r}, and the kernel of {device!r}")
        return make_grid(**sizes), stream

    def _call(self, args: tuple[Any, ...], keywords: dict[str, Any] | None) -> None:
        """What the extension leaves to Python."""
        __tracebackhide__ = True
        named, options = dict(keywords or {}), dict(self._options)
        for name in LAUNCH_OPTIONS:
            if name in named and name not in self._names:
                options[name] = named.pop(name)
        if named or len(args) != len(self._names):
            named = {key + "_" * keyword.iskeyword(key): value for key, value in named.items()}
            try:
                args = self.__signature__.bind(*args, **named).args
            except TypeError as error:
                raise TypeError(
                    f"kernel `{self.__name__}({', '.join(self._names)})`: {error}"
                ) from None
        grid, stream = self._place(options)
        if self._launch(stream, grid, args) is NotImplemented:
            self._check_and_launch(stream, grid, args)

    def _check_and_launch(self, stream: Stream, grid: bytes, args: tuple[Any, ...]) -> None:
        __tracebackhide__ = True
        if self._home is not self.program.device._handle:
            self._prepare()
        lenders.add_cupy()
        converted: list[Any] = []
        for field, value in zip(self._fields, args, strict=True):
            try:
                if not field.is_pointer:
                    converted.append(values.convert(field, value))
                elif value is None:
                    converted.append((0, 0))
                else:
                    converted.append(Operand(field, value, stream, self._is_raw))
            except (TypeError, ValueError, BufferError, RuntimeError) as error:
                raise self._blame(f"argument `{field}`", error) from None
        try:
            operands = Operands([one for one in converted if isinstance(one, Operand)], stream)
        except ValueError as error:
            raise self._blame("argument", error) from None
        buffers = [operands.buffer_of(v) if isinstance(v, Operand) else v for v in converted]
        keep = [operands, converted] if operands.must_wait else []
        if self._launch(stream, grid, tuple(buffers), keep) is NotImplemented:
            raise AssertionError("the extension has refused converted values")
        operands.finish()


def _revive(program: Program, name: str, params: dict[str, Any], options: dict[str, Any]) -> Kernel:
    return Kernel(program, name, params).configure(**options)

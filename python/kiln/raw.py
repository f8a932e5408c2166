"""RawKernel and RawModule, which take the arguments and the calls of CuPy's."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

from . import _core
from .array import Array
from .creation import device_of
from .device import Device, Stream, choose_device
from .errors import CompileError
from .grids import make_grid
from .kernel import Kernel, Program

# What NVRTC and nvcc take, and what changes no result that a kernel may count on.
_IDLE_WITH_VALUE = (
    r"--?(std|arch|gpu-architecture|maxrregcount|fmad|ftz|prec-div|prec-sqrt|diag-suppress|Xptxas"
    r"|ptxas-options|Xcompiler|rdc|relocatable-device-code)"
)
_WITH_VALUE = f"-[DIU]|{_IDLE_WITH_VALUE}"
_IDLE_OPTIONS = (
    rf"{_IDLE_WITH_VALUE}[= ].*|-O\d|-[wG]|--?(dc|lineinfo|generate-line-info"
    r"|device-debug|disable-warnings|restrict|default-device|device-as-default-execution-space"
    r"|extra-device-vectorization|expt-relaxed-constexpr|expt-extended-lambda|extended-lambda)"
)


def _translate(options: Iterable[str]) -> dict[str, Any]:
    """Program's keywords for a compiler's options."""
    if isinstance(options, str):
        raise TypeError("`options` takes a tuple of strings")
    defines: dict[str, str | None] = {}
    keywords: dict[str, Any] = {"language": "cuda", "defines": defines, "include": []}
    rest = iter(options)
    for option in rest:
        option = option.strip() + (
            f" {next(rest, '')}" if re.fullmatch(_WITH_VALUE, option) else ""
        )
        if found := re.fullmatch(r"(?:-D\s*|--define-macro=)([^=]+)(?:=(.*))?", option):
            defines[found[1]] = found[2]
        elif found := re.fullmatch(r"(?:-U\s*|--undefine-macro=)(.+)", option):
            defines.pop(found[1], None)
        elif found := re.fullmatch(r"(?:-I\s*|--include-path=)(.+)", option):
            keywords["include"].append(found[1])
        elif option in ("--use_fast_math", "-use_fast_math"):
            keywords["math"] = "fast"
        elif not re.fullmatch(_IDLE_OPTIONS, option):
            raise ValueError(f"Kiln does not know the compiler's option {option!r}")
    return keywords


class RawModule:
    """CUDA source, from `code` or from the file at `path`. It is compiled when it is first needed.

    Its kernels run on `device`; without that, where their arrays are, until `get_global` is called.
    `check=True` looks for mistakes as they run.
    """

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | None = None,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Iterable[str] | None = None,
        jitify: bool = False,
        device: Device | str | None = None,
        check: bool | None = None,
    ) -> None:
        if (code is None) == (path is None):
            raise TypeError("give one of `code` and `path`")
        if str(path).endswith((".ptx", ".cubin", ".fatbin")):
            raise ValueError(f"Kiln needs the source that {path} was built from")
        if found := re.search(r"^\s*#\s*include\s*<(cupy/.*?)>", code or "", re.MULTILINE):
            raise CompileError(f"Kiln has none of CuPy's own headers, such as {found[1]}")
        self._keywords = _translate(options)
        self.code, self.file_path, self.options, self.backend = code, path, options, backend
        self.name_expressions = name_expressions
        self._device, self._check = device, check
        self._programs: dict[Device, Program] = {}

    def _program(self, args: Sequence[Any] = ()) -> Program:
        where = self._device or next(filter(None, map(device_of, args)), None)
        device = choose_device(where, self._check)
        if device not in self._programs:
            self._programs[device] = (
                Program.from_file(str(self.file_path), device=device, **self._keywords)
                if self.code is None
                else Program(self.code, device=device, **self._keywords)
            )
        return self._programs[device]

    def compile(self, log_stream: object = None) -> None:
        self._program()

    def get_function(self, name: str) -> RawKernel:
        _core.program_signature(self._program()._load().handle, name)
        kernel = RawKernel.__new__(RawKernel)
        kernel._join(self, name)
        return kernel

    def get_global(self, name: str) -> Array:
        """A `__device__` or `__constant__` variable, with its `set` and `get`."""
        program = self._program()
        self._device = program.device
        return program.variable(name)


class RawKernel(_core.RawLauncher):
    """One kernel of CUDA source. The keywords are RawModule's.

    Call it as `kernel(grid, block, args, shared_mem=0, stream=None)`.
    """

    max_dynamic_shared_size_bytes = 48 * 1024

    def __init__(
        self,
        code: str,
        name: str,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        **keywords: Any,
    ) -> None:
        self._join(RawModule(code=code, options=options, backend=backend, **keywords), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._module.get_function, (self.name,)

    def _join(self, module: RawModule, name: str) -> None:
        self._module, self.name = module, name
        self.code, self.options, self.backend = module.code, module.options, module.backend
        self._kernels: dict[Program, Kernel] = {}
        self._latest: Kernel | None = None

    def _kernel(self, args: Sequence[Any] = ()) -> Kernel:
        program = self._module._program(args)
        if program not in self._kernels:
            kernel = program.kernel(self.name)
            kernel._is_raw = True
            self._kernels[program] = kernel
        return self._kernels[program]

    def compile(self, log_stream: object = None) -> None:
        self._kernel()

    @property
    def max_threads_per_block(self) -> int:
        return self._kernel()._threads or 1024

    @property
    def shared_size_bytes(self) -> int:
        return self._kernel()._shared_bytes

    @property
    def attributes(self) -> dict[str, int]:
        names = "max_threads_per_block", "shared_size_bytes", "max_dynamic_shared_size_bytes"
        return {name: getattr(self, name) for name in names}

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self._call)

    def _call(
        self, grid: Any, block: Any, args: Sequence[Any], *, shared_mem: int = 0, stream: Any = None
    ) -> None:
        __tracebackhide__ = True
        if not isinstance(args, (tuple, list)):
            raise TypeError(f"`args` takes a tuple, not {type(args).__name__}")
        sizes, kernel = make_grid(grid, block, shared_mem), self._latest
        if (
            kernel
            and stream is None
            and kernel._launch(kernel.program.device.stream, sizes, tuple(args)) is None
        ):
            return
        self._latest = kernel = self._kernel(args)
        if len(args) != len(kernel._names):
            raise TypeError(f"{kernel!r} takes {len(kernel._names)} arguments, not {len(args)}")
        is_foreign = stream is not None and not isinstance(stream, Stream)
        _, own = kernel._place({"stream": None if is_foreign else stream})
        if is_foreign:
            _core.stream_wait_native(own._handle, stream.ptr)
        kernel._check_and_launch(own, sizes, tuple(args))
        if is_foreign:
            own.synchronize()

"""`kiln.tune`, which hands its arrays to the `kiln tune` command that comes with the package."""

from __future__ import annotations

import numbers
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np

from . import foreign
from .creation import asarray, device_of
from .declarations import BFLOAT16_BITS
from .device import Device, choose_device
from .errors import translate
from .kernel import Program
from .source import Path, Source, as_list, make_source

COMMAND = os.path.join(os.path.dirname(__file__), "bin", "kiln")
LONGEST_LIST = 1000  # of numbers on the command line, where each is rounded to the kernel's type
LONGEST_WORD = 120_000  # Linux passes no argument of more than 128 KiB

Formula = int | str | Sequence[int | str]


class Tuning:
    """What a search has found. Its attributes are the members of `kiln tune --json`.

    `best` and `default` give each axis's value. `results` are ranked, and each has a "setting", a
    "status", and "seconds" or a "reason".
    """

    best: dict[str, Any]
    seconds: float
    default: dict[str, Any]
    default_seconds: float
    results: list[dict[str, Any]]
    tried: int
    resumed: int
    exhaustive: bool
    interrupted: bool

    def __init__(self, report: Mapping[str, Any]) -> None:
        vars(self).update(report)

    def __repr__(self) -> str:
        best = " ".join(f"{name}={value}" for name, value in self.best.items())
        gain = self.default_seconds / self.seconds
        return f"<kiln.Tuning {best}: {gain:.2f} times the default's speed; {self.tried} tried>"


class TuningInterrupted(KeyboardInterrupt):
    """Ctrl-C has ended a search. `tuning` has what it found, and the same call resumes it."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__(tuning)
        self.tuning = tuning


def _spell(value: Any) -> str:
    if isinstance(value, (bool, np.bool_, numbers.Integral)):
        return str(int(value))
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    return repr(float(value)) if isinstance(value, numbers.Real) else str(value)


def _spell_list(name: str, values: Any) -> str:
    """A string is a list as the command takes it, and a tuple among the values a block's shape."""
    if isinstance(values, range) and values and (values.step > 0 or len(values) > LONGEST_LIST):
        low, high = sorted((values[0], values[-1]))
        return f"{low}..{high}:{abs(values.step)}"
    if isinstance(values, str):
        return values
    if not isinstance(values, Iterable):
        raise TypeError(f"`over` takes a list or a range for `{name}`, not {type(values).__name__}")
    text = ",".join(
        "x".join(map(_spell, value)) if isinstance(value, (tuple, list)) else _spell(value)
        for value in values
    )
    if not 0 < len(text) <= LONGEST_WORD:
        problem = f"more than {LONGEST_WORD} characters: give a range" if text else "no values"
        raise ValueError(f"the list for `{name}` has {problem}")
    return text


def _to_host(value: Any) -> Any:
    """An array that a .npy file can hold as the kernel's own numbers."""
    if device_of(value):
        array = asarray(value).get()
    elif isinstance(value, np.ndarray) or hasattr(type(value), "__dlpack__"):
        array = foreign.view_on_host(value)
    else:
        array = np.asarray(value)
    if array.dtype.kind == "c":
        return np.stack([array.real, array.imag], axis=-1)
    is_bfloat16 = array.dtype == BFLOAT16_BITS or array.dtype.name == "bfloat16"
    return array.view("V2") if is_bfloat16 else array


def _spell_value(value: Any, path: str) -> str:
    """The VALUE of a NAME=VALUE. An array is written to `path`."""
    if value is None:
        return "null"
    if isinstance(value, (numbers.Real, np.bool_)):
        return _spell(value)
    is_short = isinstance(value, (list, tuple)) and 0 < len(value) <= LONGEST_LIST
    if is_short and all(isinstance(item, numbers.Real) for item in value):
        return ",".join(map(_spell, value))
    array = _to_host(value)
    if array.dtype.kind not in "biufV" or array.dtype.hasobject:
        raise TypeError(f"a kernel takes numbers and arrays of them, not {type(value).__name__}")
    np.save(path, array)
    return path


def _memory_of(value: Any) -> object:
    """What is equal for two arguments that are one array, or None."""
    if device_of(value):
        remote = asarray(value)
        return remote.ptr, remote.nbytes, remote.dtype
    if not isinstance(value, np.ndarray) and not hasattr(type(value), "__dlpack__"):
        return None
    array = foreign.view_on_host(value)
    extent = array.nbytes if array.flags.c_contiguous else (array.shape, array.strides)
    return array.ctypes.data, extent, array.dtype


def _spell_operands(values: Iterable[tuple[str, Any]], folder: str) -> Iterator[str]:
    """An array that is given twice stays one buffer, since a setting may be wrong only then."""
    places: dict[object, int] = {}
    for place, (name, value) in enumerate(values, 1):
        memory = _memory_of(value)
        if memory is not None and places.setdefault(memory, place) != place:
            yield f"{name}=same:{places[memory]}"
        else:
            yield f"{name}={_spell_value(value, os.path.join(folder, f'{place}.npy'))}"


def _read_source(program: Program | str | bytes | Path, keywords: dict[str, Any]) -> Source:
    if isinstance(program, Program):
        if keywords:
            raise TypeError(f"`{next(iter(keywords))}` is for a source, and not for a Program")
        return program._source
    if not isinstance(program, os.PathLike):
        if isinstance(program, str) and "(" not in program:
            raise TypeError("a string is the source itself; for a file, give a pathlib.Path")
        return make_source(program, **keywords)
    include = [os.path.dirname(program), *as_list(keywords.pop("include", ()))]
    with open(program, "rb") as file:
        return make_source(file.read(), os.fspath(program), include=include, **keywords)


def _place_source(source: Source, folder: str) -> tuple[str, list[str]]:
    """The command's FILE, and the flags for the program's options."""
    flags = [f"--include={os.path.dirname(os.path.abspath(source.name))}"]
    for option in map(os.fsdecode, source.options):
        if option.startswith("bounds="):
            raise ValueError("tune takes no bounds=: use KILN_BOUNDS, or give `block`")
        flags += [] if option.startswith(("tuned=", "kernel=")) else [f"--{option}"]
    if source.text is None:
        return f"kiln:{source.name}", flags
    path = os.path.join(folder, "source", os.path.basename(source.name) or "<source>")
    os.mkdir(os.path.dirname(path))
    with open(path, "wb") as file:
        file.write(source.text)
    return path, flags


def _spell_flags(flags: Mapping[str, Any]) -> Iterator[str]:
    for name, value in flags.items():
        if isinstance(value, (tuple, list)):
            yield f"--{name}={','.join(map(_spell, value))}"
        elif value is not None:
            yield f"--{name}={_spell(value)}"


def _relay(lines: IO[bytes], shows_progress: bool, complaint: list[bytes]) -> None:
    for line in lines:
        if complaint or line.startswith(b"kiln: "):
            complaint.append(line)
        elif shows_progress:
            print(line.decode(errors="replace"), end="", file=sys.stderr, flush=True)


def _run(words: list[str], shows_progress: bool) -> tuple[bytes, bytes, bool]:
    """The command's output and complaint, and whether Ctrl-C has ended it."""
    import subprocess  # this and the two below are slow to import

    pipe = subprocess.PIPE
    output: list[bytes] = []
    complaint: list[bytes] = []
    is_done, is_interrupted = threading.Event(), False

    def collect(report: IO[bytes]) -> None:
        output.append(report.read())
        is_done.set()

    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as child:
        readers = [
            threading.Thread(target=collect, args=[child.stdout], daemon=True),
            threading.Thread(
                target=_relay, args=[child.stderr, shows_progress, complaint], daemon=True
            ),
        ]
        try:
            for reader in readers:
                reader.start()
            is_done.wait()
        except BaseException as error:
            child.send_signal(signal.SIGINT)  # a notebook's interrupt reaches only this process
            if not isinstance(error, KeyboardInterrupt):
                raise
            is_interrupted = True
        for reader in filter(threading.Thread.is_alive, readers):
            reader.join()
    return b"".join(output), b"".join(complaint), is_interrupted


def _conclude(output: bytes, complaint: bytes, is_interrupted: bool) -> Tuning:
    import json

    report = json.loads(output or b"{}")
    if "best" in report and (is_interrupted or report["interrupted"]):
        raise TuningInterrupted(Tuning(report))
    if is_interrupted:
        raise KeyboardInterrupt
    if "best" in report:
        return Tuning(report)
    message = complaint.removeprefix(b"kiln: ").partition(b"\nUsage: ")[0].rstrip()
    error = report.get("error", {"status": "KILN_ERR_INVALID" if complaint else ""})
    raise translate(error["status"], message or b"`kiln tune` was killed", b"[]", False, ())


def tune(
    program: Program | str | bytes | Path,
    kernel: str,
    args: Sequence[Any] | Mapping[str, Any] = (),
    *,
    over: Mapping[str, Iterable[Any]],
    params: Mapping[str, Any] | None = None,
    where: str | Iterable[str] = (),
    grid: Formula | None = None,
    block: Formula | None = None,
    shared: int | str | None = None,
    items: int | str | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    ignore: str | Iterable[str] = (),
    budget: float | None = None,
    timeout: float | None = None,
    repeat: int | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    output: Path | None = None,
    progress: bool = True,
    device: Device | str | None = None,
    **keywords: Any,
) -> Tuning:
    """Finds the kernel's fastest setting that gives the default's output.

    `program` is a Program, or else a source or a `pathlib.Path`, which need not compile without the
    axes' defines, with Program's keywords. `args` are by name, or in order without the axes. They
    are copied, and stay as they are; one given twice is one buffer. `params` are those of
    `Program.kernel`, and CUDA's variables go among `args` by name. `output` is a file for
    `Program(tuned=...)`.

    The other keywords are flags, which `kiln tune --help` explains. Formulas are strings.
    """
    import tempfile

    if isinstance(args, (str, bytes)) or not isinstance(args, (Sequence, Mapping)):
        raise TypeError(f"`args` takes a tuple or a dict, not {type(args).__name__}")
    if callable(where):
        raise TypeError('`where` takes a formula such as "block * EACH <= 2048", not a function')
    source = _read_source(program, keywords)
    values = list(args.items()) if isinstance(args, Mapping) else [("", value) for value in args]
    home = program.device if isinstance(program, Program) else None
    homes = filter(None, (device_of(value) for _, value in values))
    chosen = choose_device(device or home or next(homes, None))
    words = [f"--over={name}={_spell_list(name, axis)}" for name, axis in over.items()]
    words += [f"--where={formula}" for formula in as_list(where)]
    words += [f"--ignore={name}" for name in as_list(ignore)]
    words += [f"--option={key}={value}" for key, value in chosen.options.items()]
    words += _spell_flags({"grid": grid, "block": block, "shared": shared, "items": items})
    words += _spell_flags({"rtol": rtol, "atol": atol, "budget": budget, "timeout": timeout})
    words += _spell_flags({"repeat": repeat, "jobs": jobs, "output": output, "device": chosen.name})
    words += ["--json"] + ["--fresh"] * bool(fresh)
    if source.is_cuda:
        words += [f"--bake={name}" for name in params or {} if name not in over]
    with tempfile.TemporaryDirectory(prefix="kiln-") as folder:
        file, flags = _place_source(source, folder)
        operands = _spell_operands([*values, *(params or {}).items()], folder)
        command = [COMMAND, "tune", *flags, *words, "--", file, kernel, *operands]
        report, complaint, is_interrupted = _run(command, progress)
    name = os.fsencode(source.name)
    tuning = _conclude(report, complaint.replace(os.fsencode(file), name), is_interrupted)
    vars(tuning)["file"] = source.name
    for result in tuning.results:
        if "reason" in result:
            result["reason"] = result["reason"].replace(file, source.name)
    return tuning

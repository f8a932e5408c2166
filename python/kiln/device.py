"""Devices, streams and events."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from . import _core
from .errors import Error

STOP_SECONDS = 0.6

_devices: dict[object, Device] = {}
_lock = threading.RLock()


def _spell(key: str, value: object) -> bytes:
    return os.fsencode(f"{key}={value}")


class Device:
    """`cpu`, `cuda` or `cuda:N`; by default KILN_DEVICE, else `cpu`.

    The keywords are the library's options, such as `check=True` or `threads=4`. The same name and
    options give the same object, which stays open until Python ends.
    """

    name: str
    options: dict[str, Any]

    def __new__(cls, name: str | None = None, **options: Any) -> Device:
        name = name or os.environ.get("KILN_DEVICE") or "cpu"
        name = {"host": "cpu", "cuda": "cuda:0"}.get(name, name)
        key = (name, frozenset(_spell(*option) for option in options.items()))
        with _lock:
            if key not in _devices:
                self = super().__new__(cls)
                self.name, self.options = name, options
                self._open()
                _devices[key] = self
            return _devices[key]

    def _open(self) -> None:
        options = tuple(_spell(*option) for option in self.options.items())
        self._handle = _core.device_open(self.name, options)
        self._is_gpu = self.name.startswith("cuda")
        self._ordinal = int(self.name.partition(":")[2] or 0)
        self._is_checking = bool(_core.device_stat(self._handle, "checks"))
        self._is_host = not self._is_gpu and not self._is_checking
        self._queues: dict[object, _Queue] = {}  # by their handles
        # Memory that is gone for the user, and the events until which queued work needs it.
        self._held: deque[tuple[Event, object]] = deque()
        # A finalizer in Python could be cut short by Ctrl-C, so arrays only report that they died.
        self._watched: dict[object, Callable[[], None]] = {}
        self._died: deque[object] = deque()
        # On a GPU, one stream orders all threads' calls. On a CPU, each call waits.
        self._default: Any = (
            SimpleNamespace(stream=Stream(self)) if self._is_gpu else _ThreadStream(self)
        )

    def _ready(self) -> object:
        """The handle, which a forked child opens anew."""
        with _lock:
            if self._handle is None:
                self._open()
            return self._handle

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.name, self.options)

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.options.items())
        return f"kiln.Device({self.name!r}{options})"

    @property
    def stream(self) -> Stream:
        """Where calls go that name no stream."""
        self._ready()
        stream: Stream = self._default.stream
        return stream

    def set(self, **options: Any) -> None:
        """Changes options that may change, such as `rtc="tcc"`."""
        for key, value in options.items():
            _core.device_set(self._ready(), _spell(key, value))

    def stat(self, name: str) -> int:
        """A statistic, such as "compiles.native"."""
        return _core.device_stat(self._ready(), name)

    def synchronize(self) -> None:
        """Waits for the work of all streams, even dropped ones, and raises the first error."""
        self._ready()
        for stream in self._streams():
            stream.synchronize()

    def _streams(self) -> list[Stream]:
        return [queue.stream(self) for queue in list(self._queues.values())]

    def _watch(self, memory: object, afterwards: Callable[[], None]) -> None:
        """Runs `afterwards` some time after the memory has died, and keeps it until then."""
        self._watched[weakref.ref(memory, self._died.append)] = afterwards

    def _hold(self, stream: Stream, kept: object) -> None:
        """Keeps an object until the work that is now queued on the stream has run."""
        self._held.append((stream.record(), kept))

    def _release_held(self) -> None:
        """Each entry is removed last, so that an interrupt frees nothing early."""
        if not self._died and not self._held:
            return
        with _lock:
            while self._died:
                if self._died[0] in self._watched:
                    self._watched[self._died[0]]()
                    del self._watched[self._died[0]]
                self._died.popleft()
            for _ in range(min(len(self._held), 64)):
                if self._held and self._held[0][0].done:
                    self._held.popleft()
                else:
                    self._held.rotate(-1)


class _Queue:
    """A stream as its device knows it, which lasts until its work and its error are gone."""

    def __init__(self, stream: Stream) -> None:
        self.handle, self.user = stream._handle, weakref.ref(stream)
        self.last: object = None  # an event, once the user has dropped it
        self.is_stuck = False

    def stream(self, device: Device) -> Stream:
        stream = self.user()
        if stream is None:
            stream = Stream.__new__(Stream)
            stream._join(device, self.handle, waits=False)
        return stream

    def is_over(self, device: Device) -> bool:
        if self.user() is not None:
            return False
        self.last = self.last or _core.event_record(device._handle, self.handle)
        is_done, has_failed = _core.event_query(self.last)
        if has_failed:
            self.last = None  # a wait may have cleared the error by the next time
        return is_done and not has_failed


def _reopen(name: str, options: dict[str, Any]) -> Device:
    return Device(name, **options)


def choose_device(device: Device | str | None, check: bool | None = None) -> Device:
    chosen = device if isinstance(device, Device) else Device(device)
    if check is None or bool(check) == chosen._is_checking:
        return chosen
    options = {key: value for key, value in chosen.options.items() if key != "check"}
    return Device(chosen.name, **options, check=bool(check))


def _waiting_stream(device: Device) -> Stream:
    stream = Stream.__new__(Stream)
    stream._join(device, _core.stream_create(device._handle), waits=True)
    return stream


class _ThreadStream(threading.local):
    def __init__(self, device: Device) -> None:
        self.stream = _waiting_stream(device)


class Stream:
    """Work that runs in order, while Python goes on. Its errors come from the next wait."""

    def __init__(self, device: Device | str | None = None) -> None:
        device = choose_device(device)
        self._join(device, _core.stream_create(device._ready()), waits=False)
        with _lock:
            for queue in [queue for queue in device._queues.values() if queue.is_over(device)]:
                del device._queues[queue.handle]
            device._queues[self._handle] = _Queue(self)

    def _join(self, device: Device, handle: object, waits: bool) -> None:
        self.device, self._home, self._handle, self._waits = device, device._handle, handle, waits
        self._place = self._home if waits else handle  # see Memory.place

    def synchronize(self) -> None:
        """Waits for the work so far, and raises its first error."""
        self.device._release_held()
        _core.stream_sync(self)
        self.device._release_held()

    def record(self) -> Event:
        """An event behind the work so far."""
        return Event(self)

    def wait(self, event: Event) -> None:
        """Makes later work wait for the event."""
        _core.stream_wait(self._handle, event._handle)

    @property
    def ptr(self) -> int:
        """On a GPU, the CUstream."""
        return _core.stream_native(self._handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.ptr

    def _abandon(self, kept: object, is_interrupted: bool) -> None:
        """Stops its work and, after a signal, that of the streams which may be in its way.

        Those others keep the error that says so. Work that goes on keeps its memory.
        """
        device, deadline = self.device, time.monotonic() + STOP_SECONDS
        others = [queue for queue in list(device._queues) if queue is not self._handle]
        busy = [*others, self._handle] if is_interrupted else [self._handle]
        while busy and device._is_host and time.monotonic() < deadline:
            busy = [one for one in busy if not _core.stream_stop(one, one is self._handle)]
        if self._handle not in busy:
            return
        _core.keep_forever(kept, self)
        if self._handle in device._queues:
            device._queues[self._handle].is_stuck = True
        if device._default.stream is self:
            device._default.stream = _waiting_stream(device) if self._waits else Stream(device)
        warnings.warn(f"a kernel on {device!r} could not be stopped, and runs on", stacklevel=2)


class Event:
    """A point in a stream's work, from `Stream.record`."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._handle = _core.event_record(stream._home, stream._handle)

    @property
    def done(self) -> bool:
        return _core.event_query(self._handle)[0]

    def synchronize(self) -> None:
        """Waits for the work before it, and raises that work's first error."""
        _core.event_sync(self._handle, self._stream)

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the device's time between them."""
        start.synchronize()
        self.synchronize()
        return _core.event_elapsed(start._handle, self._handle)


def _forget_parent() -> None:
    global _lock
    _lock = threading.RLock()
    for device in _devices.values():
        device._handle = None


def _settle_before_fork() -> None:
    """A child copies the memory of a CPU, and none of the work that is queued on it."""
    for device in list(_devices.values()):
        if device._handle is not None and device._is_host:
            for stream in device._streams():
                with suppress(Error):  # the stream keeps it
                    stream.record().synchronize()


def _finish() -> None:
    """Queued work runs to its end, unless the program has failed."""
    for device in [device for device in _devices.values() if device._handle is not None]:
        _core.keep_forever(device._held, device._watched)
        for queue in list(device._queues.values()):
            if getattr(sys, "last_value", None) is not None:
                _core.stream_stop(queue.handle, True)
            elif not queue.is_stuck:
                queue.stream(device).synchronize()


os.register_at_fork(before=_settle_before_fork, after_in_child=_forget_parent)
atexit.register(_finish)

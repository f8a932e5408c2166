"""Devices, streams and events."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from collections import deque
from types import SimpleNamespace
from typing import Any

from . import _core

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
        self._streams: weakref.WeakSet[Stream] = weakref.WeakSet()
        # What is gone for the user, and the events until which queued work needs it.
        self._held: deque[tuple[Event, object]] = deque()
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
        """Waits for all queued work, and raises the first error."""
        self._ready()
        with _lock:
            streams = [stream for stream in self._streams if not stream._waits]
        streams += [event._stream for event, _ in list(self._held)]
        for stream in streams:
            if not stream._is_stuck:
                stream.synchronize()
        self._release_held()

    def _hold(self, stream: Stream, kept: object) -> None:
        """Keeps an object until the work that is now queued on the stream has run."""
        self._release_held()
        self._held.append((stream.record(), kept))

    def _release_held(self) -> None:
        for _ in range(min(len(self._held), 64)):
            try:
                entry = self._held.popleft()
            except IndexError:  # another thread was first
                return
            if not entry[0].done:
                self._held.append(entry)


def _reopen(name: str, options: dict[str, Any]) -> Device:
    return Device(name, **options)


def choose_device(device: Device | str | None, check: bool | None = None) -> Device:
    chosen = device if isinstance(device, Device) else Device(device)
    if check is None or bool(check) == chosen._is_checking:
        return chosen
    options = {key: value for key, value in chosen.options.items() if key != "check"}
    return Device(chosen.name, **options, check=bool(check))


class _ThreadStream(threading.local):
    def __init__(self, device: Device) -> None:
        self.stream = Stream(device)
        self.stream._wait_for_each_call()


class Stream:
    """Work that runs in order, while Python goes on. Its errors come from the next wait."""

    def __init__(self, device: Device | str | None = None) -> None:
        self.device = choose_device(device)
        self._home = self.device._ready()
        self._handle = _core.stream_create(self._home)
        self._waits = False
        self._place = self._handle  # see Memory.place
        self._is_stuck = False
        with _lock:
            self.device._streams.add(self)

    def _wait_for_each_call(self) -> None:
        self._waits, self._place = True, self._home

    def synchronize(self) -> None:
        """Waits for the work so far, and raises its first error."""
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

    def _abandon(self, kept: object) -> None:
        """A wait was interrupted. Work that cannot be stopped keeps its memory, and the stream."""
        if _core.stream_stop(self._handle):
            return
        _core.keep_forever(kept, self)
        self._is_stuck = True
        if self.device._default.stream is self:
            fresh = Stream(self.device)
            if self._waits:
                fresh._wait_for_each_call()
            self.device._default.stream = fresh


class Event:
    """A point in a stream's work, from `Stream.record`."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._handle = _core.event_record(stream._home, stream._handle)

    @property
    def done(self) -> bool:
        return _core.event_is_done(self._handle)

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


def _finish() -> None:
    for device in list(_devices.values()):
        if device._handle is not None:
            _core.keep_forever(device._held)
            device.synchronize()


os.register_at_fork(after_in_child=_forget_parent)
atexit.register(_finish)

import weakref

import numpy as np
import pytest
from conftest import AXPY, cuda

import kiln

GATE = "__global__ void k(volatile int *open, float *x) { while (!*open) {} *x = 5; }"


def test_uses_of_an_array_keep_their_order_across_streams(axpy, device):
    x, y = kiln.asarray(np.full(1000, 2, np.float32), device=device), kiln.zeros(1000, "f4", device)
    streams = kiln.Stream(device), kiln.Stream(device)
    start = streams[0].record()
    for turn in range(40):
        axpy(x, y, 1000, stream=streams[turn % 2])
    end = streams[1].record()
    assert (y.get() == 40).all()
    assert end.seconds_since(start) > 0
    assert end.done


def test_borrowed_memory_lives_until_its_launch_ends():
    gate = cuda(GATE)
    device = gate.program.device
    flag, host = np.zeros(1, np.int32), np.zeros(1, np.float32)
    alive, stream = weakref.ref(host), kiln.Stream(device)
    gate(kiln.from_dlpack(flag, device), kiln.from_dlpack(host, device), stream=stream)
    event = stream.record()
    del host, gate, stream
    kiln.empty(1, "u1", device)
    try:
        assert alive() is not None
        assert not event.done
    finally:
        flag[0] = 1
    device.synchronize()
    assert alive() is None


def test_a_numpy_array_holds_its_result_whatever_the_stream(axpy, device):
    y = np.ones(100000, np.float32)
    axpy.configure(stream=kiln.Stream(device))(y, y, y.size)
    assert (y == 1.5).all()


def test_a_streams_error_comes_from_its_wait():
    k = cuda("__global__ void k(int i) { assert(i); }")
    stream = kiln.Stream(k.program.device)
    k(0, stream=stream)
    k(1)
    with pytest.raises(kiln.KernelError):
        stream.synchronize()
    with pytest.raises(ValueError, match="stream"):
        kiln.Program(AXPY).kernel("axpy").configure(stream=stream)


def test_a_timeout_stops_the_kernel():
    gate = cuda(GATE, kiln.Device("cpu", timeout=0.2, rtc="tcc"))
    flag, x = np.zeros(1, np.int32), np.zeros(1, np.float32)
    with pytest.raises(TimeoutError):
        gate(flag, x)
    flag[0] = 1
    gate.program.device.set(timeout="none")
    gate(flag, np.zeros(1, np.float32))
    assert x[0] == 0


def test_a_dropped_streams_error_comes_from_the_device():
    k = cuda("__global__ void k(int i) { assert(i); }")
    device = k.program.device
    for i in 1, 0, 1, 1:
        k(i, stream=kiln.Stream(device))
    with pytest.raises(kiln.KernelError):
        device.synchronize()
    device.synchronize()


def test_a_variable_changes_in_the_order_of_the_calls(device):
    source = (
        "__constant__ int c; __global__ void k(int *y) { for (int i = 0; i < 9999; i++) *y += c; }"
    )
    k, y = cuda(source, device), kiln.zeros(1, "i4", device)
    for value in 1, 2, 0:
        k.program.variable("c").set(value)
        k(y, stream=kiln.Stream(device))
    assert y.get()[0] == 3 * 9999

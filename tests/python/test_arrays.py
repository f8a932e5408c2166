import gc
import pickle
import weakref

import numpy as np
import pytest
from conftest import AXPY

import kiln


def test_an_array_stays_on_its_device(axpy, device):
    host = np.arange(6, dtype=np.float32).reshape(3, 2)
    x, y = kiln.asarray(host, device=device), kiln.zeros((3, 2), "f4", device)
    host[...] = -1
    for _ in range(2):
        axpy(x[1:], y[:2], 4)
    assert kiln.asarray(x) is x
    assert np.asarray(y).tolist() == [[2, 3], [4, 5], [0, 0]]
    assert pickle.loads(pickle.dumps(y.reshape(-1)))[-4].get() == 4


@pytest.mark.parametrize(
    "host",
    [
        np.arange(6).reshape(2, 3).T,
        np.ones(2, ">f8"),
        np.ones(()),
        np.ones((0, 3)),
        np.ones(2, "i1,f8"),
        [1j],
    ],
)
def test_any_array_comes_back_the_same(device, host):
    assert np.array_equal(kiln.asarray(host, device=device).get(), host)


def test_what_no_device_holds_is_refused():
    with pytest.raises(TypeError, match="object"):
        kiln.asarray([None])
    with pytest.raises(ValueError, match="shape"):
        kiln.empty((2, -1), "f4")
    with pytest.raises(MemoryError):
        kiln.empty(2**60, "u1")
    with pytest.raises(ValueError, match="step"):
        kiln.zeros(4, "u1")[::2]


def test_dlpack_shares_memory_and_keeps_it():
    array = kiln.asarray(np.arange(1e6).reshape(1000, 1000))
    view, address = np.from_dlpack(array), array.ptr
    del array
    gc.collect()
    assert (view.ctypes.data, view.shape, view[-1, -1]) == (address, (1000, 1000), 999999)


def test_dlpack_copies_what_the_host_cannot_reach():
    array = kiln.asarray([1, 2], device=kiln.Device("cpu", check=True))
    assert np.from_dlpack(array).tolist() == [1, 2]
    with pytest.raises(BufferError):
        array.__dlpack__(copy=False)


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_a_kernel_takes_any_producer_and_lets_it_go(axpy):
    both = np.arange(8, dtype=np.float32)
    alive = weakref.ref(both)
    axpy(Producer(both[:2]), Producer(both[4::2]), 2)
    assert both.tolist() == [0, 1, 2, 3, 4, 5, 6.5, 7]
    del both
    assert alive() is None


def test_from_dlpack_borrows():
    host = np.ones(4, np.float32)
    array = kiln.from_dlpack(Producer(host))
    axpy = kiln.Program(AXPY).kernel("axpy")
    axpy(array, array, 4)
    assert host.tolist() == [2] * 4
    with pytest.raises(ValueError, match="asarray"):
        kiln.from_dlpack(host[::2])
    host.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        axpy(array, kiln.from_dlpack(host), 4)

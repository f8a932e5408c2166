"""With PyTorch and CuPy, where they are installed."""

import contextlib

import numpy as np
import pytest
from conftest import AXPY, cuda, python

import kiln

SLOW = """extern "C" __global__ void k(float *x) {
    float v = *x;
    for (int i = 0; i < 20000000; i++) v = v * 0.5f + 2;
    *x = v;
}"""


@pytest.fixture(params=["cpu", "cuda"])
def torch_on(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return torch, request.param


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


def test_tensors_go_both_ways(torch_on):
    torch, where = torch_on
    axpy = kiln.Program(AXPY, device=where).kernel("axpy")
    x = torch.arange(24.0, device=where).reshape(2, 3, 4)
    y = torch.ones(4, 3, 4, device=where)
    axpy(x.permute(2, 1, 0), y[:, :, ::2], 24)
    assert torch.equal(y[:, :, ::2], 1 + x.permute(2, 1, 0))
    assert (y[:, :, 1::2] == 1).all()
    array = kiln.asarray(x.permute(2, 1, 0))
    axpy(array, array, 24)
    back = torch.from_dlpack(array)
    assert back.data_ptr() == array.ptr
    assert torch.equal(back, 2 * x.permute(2, 1, 0))
    with pytest.raises(ValueError, match=r"\*x.*grad"):
        axpy(x.clone().requires_grad_(), x, 1)
    with pytest.raises(TypeError, match=r"\*x"):
        axpy(x.double(), x, 1)


def test_bfloat16_tensors(torch_on):
    torch, where = torch_on
    source = "#include <cuda_bf16.h>\n__global__ void k(__nv_bfloat16 *x) { *x = 2 * (float)*x; }"
    x = torch.full((1,), 1.5, dtype=torch.bfloat16, device=where)
    cuda(source, where)(x)
    assert torch.from_dlpack(kiln.asarray(x)).item() == 3


def test_a_side_stream_of_pytorch_keeps_its_order(gpu):
    torch = pytest.importorskip("torch")
    axpy, slow = kiln.Program(AXPY, device=gpu).kernel("axpy"), cuda(SLOW, gpu)
    for _ in range(2):  # the first round compiles
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.zeros(1, device="cuda")
            torch.cuda._sleep(10**8)
            x += 1
            axpy(x, x, 1)
            first = x.clone()
            slow(x)
            assert (first.item(), x.item()) == (2, 4)


class Interface:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


@pytest.mark.parametrize("on_the_side", [False, True])
@pytest.mark.parametrize("wrap", [lambda array: array, Interface])
def test_cupys_streams_keep_their_order(cupy, gpu, on_the_side, wrap):
    axpy, ours, theirs = (
        kiln.Program(AXPY, device=gpu).kernel("axpy"),
        cuda(SLOW, gpu),
        cupy.RawKernel(SLOW, "k"),
    )
    for _ in range(2):
        with cupy.cuda.Stream(non_blocking=True) if on_the_side else contextlib.nullcontext():
            x = cupy.zeros(1, "f4")
            theirs((1,), (1,), (x,))
            axpy(wrap(x), wrap(x), 1)
            first = x.copy()
            ours(wrap(x))
            assert (first.get()[0], x.get()[0]) == (8, 4)


@pytest.mark.parametrize("take", ["asarray", "from_dlpack"])
def test_cupy_takes_an_array_with_work_queued(cupy, gpu, take):
    array = kiln.zeros(1, "f4", gpu)
    cuda(SLOW, gpu)(array, stream=kiln.Stream(gpu))
    with cupy.cuda.Stream(non_blocking=True):
        view = getattr(cupy, take)(array)
        assert (view.data.ptr, view.get()[0]) == (array.ptr, 4)


def test_a_raw_kernel_follows_cupys_arrays(cupy):
    k = kiln.RawKernel("__global__ void k(int *x) { x[threadIdx.x] += 1; }", "k")
    for x in cupy.zeros(4, "i4"), np.zeros(4, "i4"), cupy.zeros(4, "i4"):
        for _ in range(3):
            k((1,), (4,), (x,))
        assert x.tolist() == [3] * 4
    with pytest.raises(ValueError, match="GPU"):
        kiln.Program(AXPY).kernel("axpy")(cupy.zeros(4, "f4"), cupy.zeros(4, "f4"), 4)


def test_reversed_arrays_of_cupy(cupy, gpu):
    x, y = cupy.arange(4, dtype="f4"), cupy.zeros(4, "f4")
    kiln.Program(AXPY, device=gpu).kernel("axpy")(x, y[::-1], 4)
    assert y.tolist() == [3, 2, 1, 0]


def test_ctrl_c_leaves_an_endless_kernel_on_a_gpu(gpu):
    script = """
        import signal, threading
        k = kiln.Program("__global__ void k(volatile int *x) { while (!*x) {} }").kernel("k")[1, 1]
        k(np.ones(1, np.int32))
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            k(np.zeros(1, np.int32))
        except KeyboardInterrupt:
            y = np.ones(1, np.float32)
            kiln.Program(AXPY, device="cpu").kernel("axpy")(y, y, 1)
            print(y[0])
    """
    assert python(script, KILN_DEVICE="cuda") == "2.0\n"

import pickle

import numpy as np
import pytest

import kiln

TWICE = """extern "C" __global__ void twice(const float *x, float *y, int n) {
    extern __shared__ float tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = FACTOR * x[i];
}"""


def test_it_is_called_as_cupys(device):
    twice = kiln.RawKernel(TWICE, "twice", ("-D", "FACTOR=2", "--std=c++17"), device=device)
    x = np.arange(100, dtype=np.float32)
    for kernel, n in (twice, 100), (twice, np.int32(100)), (pickle.loads(pickle.dumps(twice)), 100):
        y = np.zeros_like(x)
        kernel((4,), (32,), (x, y, n), shared_mem=16)
        assert np.array_equal(y, 2 * x)
    twice(grid=(1, 1), block=(8,), args=[x, x, 1], stream=kiln.Stream(device))
    assert twice.max_threads_per_block == 1024


def test_its_mistakes_are_named():
    twice = kiln.RawKernel(TWICE, "twice", ("-DFACTOR=2",))
    x = np.zeros((4, 4), np.float32)
    for args, error, words in [
        ((x, x), TypeError, "3 arguments"),
        ((x.astype(float), x, 1), TypeError, r"\*x"),
        ((x.T, x.copy(), 1), ValueError, "contiguous"),
        ((x, x, 2**31), ValueError, "int n"),
    ]:
        with pytest.raises(error, match=words):
            twice((1,), (1,), args)
    with pytest.raises(ValueError, match="grid"):
        twice((2**32 + 1,), (1,), (x, x, 1))
    with pytest.raises(ValueError, match="--mystery"):
        kiln.RawKernel(TWICE, "twice", ("--mystery",))
    with pytest.raises(kiln.CompileError, match="FACTOR"):
        kiln.RawKernel(TWICE, "twice").compile()


def test_a_module_shares_its_variables(device):
    code = "__device__ int total; template <int N> __global__ void add() { atomicAdd(&total, N); }"
    module = kiln.RawModule(code=code, name_expressions=["add<2>", "add<3>"], device=device)
    for name in module.name_expressions:
        module.get_function(name)((2,), (5,), ())
    assert module.get_global("total").get() == 50


def test_check_finds_a_race():
    code = "__global__ void k(int *x) { *x += threadIdx.x; }"
    with pytest.raises(kiln.CheckError, match="race between threads"):
        kiln.RawKernel(code, "k", check=True)((1,), (2,), (np.zeros(1, np.int32),))

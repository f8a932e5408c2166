import json
import os
import signal
import threading

import numpy as np
import pytest
from conftest import open_gpu

import kiln

# Only way 2 does not dawdle, and way 3 is wrong.
WAYS = """
#include <kiln/kernel.h>
KILN_PARAMS(KILN_SCALAR(int, way, 0), KILN_SCALAR(float, a, 1))
KILN_KERNEL(k, KILN_IN(float, x), KILN_INOUT(float, y), KILN_VAL(int64_t, n)) {
    KILN_FOR(i, n) {
        float v = x[i];
        for (int j = 0; j < (KILN_PARAM(way) == 2 ? 0 : 3000); j++)
            v = v * 0.5f + x[i] * 0.5f;
        y[i] += KILN_PARAM(a) * v + (KILN_PARAM(way) == 3 ? 0.001f : 0);
    }
}
"""

# Each of these is right only with a grid that follows EACH and the block.
TILES = """
template <int EACH> __global__ void k(const float *x, float *y, int n, int spin) {
    extern __shared__ float staged[];
    for (int e = 0; e < EACH; e++) {
        int i = (blockIdx.x * EACH + e) * blockDim.x + threadIdx.x;
        if (i >= n) return;
        staged[threadIdx.x] = x[i];
        const bool is_best = EACH == 4 && blockDim.x == 64 && spin == 0 && WAY == 1;
        for (int j = 0; j < (is_best ? 0 : 3000); j++)
            staged[threadIdx.x] = staged[threadIdx.x] * 0.5f + x[i] * 0.5f;
        y[i] += staged[threadIdx.x];
    }
}
"""


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return open_gpu() if request.param == "cuda" else kiln.Device("cpu", rtc="tcc", threads=1)


def inputs(n=1000):
    return np.arange(n, dtype=np.float32), np.ones(n, np.float32)


def statuses(tuning, axis):
    return {result["setting"][axis]: result["status"] for result in tuning.results}


def test_the_best_is_found_saved_and_applied_and_the_arrays_stay(device, tmp_path):
    x, y = inputs()
    program, file = kiln.Program(WAYS, device=device), tmp_path / "tuned.json"
    args = (kiln.asarray(x, device=device), y, 1000)
    tuning = kiln.tune(program, "k", args, over={"way": range(4)}, params={"a": 2}, output=file)
    assert tuning.best == {"way": 2} and tuning.default == {"way": 0} and tuning.exhaustive
    assert statuses(tuning, "way") == {0: "ok", 1: "ok", 2: "ok", 3: "differs"}
    assert "y[0] is 1.001, not 1" in tuning.results[-1]["reason"]
    assert (y == 1).all()

    assert program.kernel("k").tuned == {}
    tuned = kiln.Program(WAYS, device=device, tuned=file)
    assert tuned.kernel("k", way=1).tuned == {}
    kernel = tuned.kernel("k", a=3)
    assert kernel.tuned == {"way": 2}
    kernel(x, y, 1000)
    assert (y == 1 + 3 * x).all()


def test_a_cuda_launch_takes_its_instance_block_grid_and_shared_memory(device, tmp_path):
    (tmp_path / "k.cu").write_text(TILES)
    file = tmp_path / "tuned.json"
    tuning = kiln.tune(
        tmp_path / "k.cu",
        "k<EACH>",
        (*inputs(), 1000),
        over={"EACH": [1, 4], "block": [32, (64, 1)], "WAY": [0, 1], "spin": [1, 0]},
        grid="cdiv(n, block * EACH)",
        shared="4 * block.x",
        where="WAY != spin",
        output=file,
        device=device,
    )
    assert tuning.best == {"EACH": 4, "block": "64x1", "WAY": 1, "spin": 0}
    assert [result["status"] for result in tuning.results] == ["ok"] * 8

    kernel = kiln.Program(TILES, device=device, tuned=file).kernel("k")
    x, y = inputs(5003)
    kernel(x, y, 5003)
    assert (y == 1 + x).all()
    with pytest.raises(ValueError, match="its block is 64x1x1, not 32x1x1"):
        kernel(x, y, 5003, grid=157, block=32)


def test_failures_are_passed_over(device):
    source = """
    __constant__ int step;
    __device__ int last;
    __global__ void k(int *out) {
        static_assert(WAY != 1, "no such way");
        if (WAY == 2) out[1ll << 40] = 1;
        if (WAY == 3) assert(out[0] < 0);
        out[0] += step;
        last = WAY == 4;
    }"""
    args = {"out": np.zeros(1, np.int32), "step": 5}
    tuning = kiln.tune(source, "k", args, over={"WAY": range(6)}, device=device)
    expected = ["ok", "compile", "crashed", "failed", "differs", "ok"]
    assert statuses(tuning, "WAY") == dict(enumerate(expected))


def test_mistakes_raise_what_they_raise_elsewhere():
    args, over = (*inputs(), 1000), {"way": [0, 1]}
    with pytest.raises(kiln.CompileError) as caught:
        kiln.tune(WAYS.replace("float v", "flaot v"), "k", args, over=over, name="mine.c")
    assert (caught.value.file, caught.value.line) == ("mine.c", 6)
    with pytest.raises(ValueError, match=r"--over wya: .*\(way, a\)"):
        kiln.tune(WAYS, "k", args, over={"wya": [0]})
    with pytest.raises(ValueError, match="--budget takes a number from 0 on"):
        kiln.tune(WAYS, "k", args, over=over, budget=-1)
    with pytest.raises(ValueError, match="more values than it has arguments"):
        kiln.tune(WAYS, "k", (*args, 1), over=over)
    with pytest.raises(TypeError, match="not str"):
        kiln.tune(WAYS, "k", ("zeros:1", *args[1:]), over=over)
    with pytest.raises(TypeError, match="for a file, give a"):
        kiln.tune("ways.c", "k", args, over=over)


def test_ctrl_c_keeps_what_was_found_and_the_same_call_resumes(tmp_path):
    device = kiln.Device("cpu", rtc="tcc", threads=1, cache_dir=tmp_path)
    is_over = threading.Event()

    def interrupt_after_some():
        while not is_over.wait(0.01):
            if any(path.read_text().count("\n") > 2 for path in tmp_path.glob("tuning/*.journal")):
                return os.kill(os.getpid(), signal.SIGINT)

    def search(**keywords):
        over = {"way": range(4, 10**9)}
        return kiln.tune(WAYS, "k", (*inputs(10), 10), over=over, device=device, **keywords)

    threading.Thread(target=interrupt_after_some).start()
    try:
        with pytest.raises(kiln.TuningInterrupted) as caught:
            search(output=tmp_path / "tuned.json")
    finally:
        is_over.set()
    first = caught.value.tuning
    (entries,) = json.loads((tmp_path / "tuned.json").read_text())["devices"].values()
    assert first.tried > 2 and entries[0]["setting"] == first.best
    assert search(budget=0.01).resumed == first.tried - 1


def test_an_array_that_is_given_twice_is_one_buffer(device):
    source = """__global__ void k(const float *x, float *y) {
        if (WAY == 1) { *y = 1; *y += *x; } else { *y = *x + 1; }
    #if WAY == 2
    #error no such way
    #endif
    }"""
    x = np.full(1, 7, np.float32)
    remote = kiln.asarray(x, device=device)
    keywords = {"over": {"WAY": [0, 1, 2]}, "device": device, "budget": 0.001, "jobs": 3}
    for args, status in [((x, x[:]), "differs"), ((remote, remote), "differs"), ((x, +x), "ok")]:
        tuning = kiln.tune(source, "k", args, **keywords)
        assert statuses(tuning, "WAY") == {0: "ok", 1: status, 2: "compile"}
    assert tuning.results[-1]["reason"].startswith(tuning.file)


def test_lists_keep_their_order_and_paths_may_be_bytes(tmp_path):
    source, file = "__global__ void k(int *y, int v) { *y = 1; }", tmp_path / "tuned.json"
    args, device = (np.zeros(1, np.int32),), kiln.Device("cpu", rtc="tcc", threads=1)
    over = {"v": range(3, 0, -1)}
    tuning = kiln.tune(
        source, "k", args, over=over, budget=0.001, output=bytes(file), device=device
    )
    assert tuning.default == {"v": 3} and file.exists()
    with pytest.raises(ValueError, match="give a range"):
        kiln.tune(source, "k", args, over={"v": list(range(40000))}, device=device)
    with pytest.raises(TypeError, match="not a function"):
        kiln.tune(source, "k", args, over=over, where=lambda setting: True)

import array

import numpy as np
import pytest
from conftest import cuda

import kiln


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def misaligned(values):
    moved = np.ndarray(values.shape, values.dtype, bytearray(values.nbytes + 1), 1)
    moved[...] = values
    return moved


LAYOUTS = {
    "plain": lambda: floats(6, 4),
    "stepped": lambda: floats(12, 8)[::2, 1::2],
    "reversed": lambda: floats(6, 4)[::-1, ::-1],
    "fortran": lambda: np.asfortranarray(floats(6, 4)),
    "swapped": lambda: floats(6, 4).astype(">f4"),
    "misaligned": lambda: misaligned(floats(6, 4)),
    "member": lambda: np.ones((6, 4), [("a", "u1"), ("b", "f4")])["b"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_values_of_numpy(axpy, layout):
    for x, y in (LAYOUTS[layout](), floats(6, 4)), (floats(6, 4), LAYOUTS[layout]()):
        wanted = y + np.float32(0.5) * x
        axpy(x, y, n=24)
        assert np.array_equal(y, wanted)


def test_a_plain_array_is_used_in_place():
    address = np.zeros(1, np.uint64)
    cuda("__global__ void k(size_t *p) { *p = (size_t)p; }")(address)
    assert address[0] == address.ctypes.data


def test_the_gaps_of_a_strided_output_are_left_alone(axpy):
    both = floats(8)
    axpy(both[::2], both[1::2], 4)
    assert both.tolist() == [0, 1, 2, 4, 4, 7, 6, 10]


def test_arrays_that_overlap_do_so_in_the_kernel(device):
    shift = cuda(
        "__global__ void k(const int *a, int *b) { for (int i = 0; i < 7; i++) b[i] = a[i]; }",
        device,
    )
    both = np.arange(5, 13, dtype=np.int32)
    shift(both[:-1], both[1:])
    assert both.tolist() == [5] * 8


def test_an_overlap_that_a_copy_would_lose_is_refused(axpy):
    both = floats(8)
    with pytest.raises(ValueError, match="`x` overlaps `y`"):
        axpy(both[::2], both[:4], 4)
    axpy(both[::2], both[::2], 4)
    assert both.tolist() == [0, 1, 3, 3, 6, 5, 9, 7]


def test_other_buffers_serve(axpy):
    y = array.array("f", [1, 2])
    axpy(np.broadcast_to(np.float32(2), 2), y, 2)
    assert y.tolist() == [2, 3]
    axpy(floats(0), floats(0), 0)


@pytest.mark.parametrize(
    ("wrong", "error", "words"),
    [
        ({"x": np.ones(4)}, TypeError, r"float \*x.*float32, not of float64"),
        ({"x": np.ones(4, np.int32)}, TypeError, r"\*x"),
        ({"x": [1.0] * 4}, TypeError, r"\*x.*not list"),
        ({"x": 4096}, TypeError, r"\*x.*not int"),
        ({"x": np.float32(1)}, TypeError, r"\*x"),
        ({"x": np.ma.ones(4, np.float32)}, TypeError, r"\*x.*mask"),
        ({"y": np.frombuffer(bytes(16), np.float32)}, ValueError, r"\*y.*read-only"),
        (
            {"y": np.lib.stride_tricks.as_strided(floats(1), (4,), (0,))},
            ValueError,
            r"\*y.*overlap",
        ),
        ({"n": 4.0}, TypeError, "n`.*integer"),
        ({"n": "4"}, TypeError, "n`.*integer"),
        ({"n": floats(1)}, TypeError, "n`.*integer"),
        ({"n": 2**63}, ValueError, "n`.*range"),
        ({"n": -(2**80)}, ValueError, "n`.*range"),
        ({"m": 4}, TypeError, "'m'"),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_runs(axpy, wrong, error, words):
    y = floats(4)
    with pytest.raises(error, match=words):
        axpy(**{"x": floats(4), "y": y, "n": 4, **wrong})
    assert y.tolist() == [0, 1, 2, 3]


def test_arguments_are_counted(axpy):
    for args, keywords in ((floats(1),) * 2, {}), ((floats(1),) * 2, {"x": floats(1)}):
        with pytest.raises(TypeError, match="axpy"):
            axpy(*args, **keywords)


def test_numbers_keep_their_values(device):
    k = cuda(
        """#include <cuda_fp16.h>
        #include <cuda_bf16.h>
        __global__ void k(double *out, unsigned char a, unsigned long long b, float c, bool d,
                          half e, __nv_bfloat16 f, double2 g) {
            out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = (float)e, out[5] = (float)f;
            out[6] = g.y;
        }""",
        device,
    )
    out = np.zeros(7)
    good = [np.int64(255), 2**64 - 1, np.float32(0.1), np.True_, 0.1, 3.14159, 1 + 2j]
    k(out, *good)
    assert out.tolist() == [255, 2.0**64, np.float32(0.1), 1, np.float16(0.1), 3.140625, 2]
    for index, value in enumerate([256, -1, 1e39, 2, 1e5, 1e39, (1, 2, 3)]):
        with pytest.raises(ValueError, match=f" {'abcdefg'[index]}`"):
            k(out, *good[:index], value, *good[index + 1 :])


STRUCTS = """
struct P { char tag; double mass; short at[2]; };
__global__ void k(P *all, P step) { all[1].mass += step.mass * step.at[1] + all[1].tag; }
"""
PACKED = np.dtype([("tag", "i1"), ("mass", "f8"), ("at", "i2", 2)])


def test_structs_go_by_their_members(device):
    k = cuda(STRUCTS, device)
    record = np.array((0, 2, (0, 3)), PACKED)
    for dtype in k.dtypes["all"], PACKED:
        for step in {"tag": 0, "mass": 2, "at": [0, 3]}, (0, 2.0, (0, 3)), record, record[()]:
            points = np.ones(2, dtype)
            k(points, step)
            assert points["mass"].tolist() == [1, 8]


def test_other_members_are_refused():
    k = cuda(STRUCTS)
    for members in (
        [("mass", "f8"), ("tag", "i1"), ("at", "i2", 2)],
        [("tag", "i1"), ("mass", "i8"), ("at", "i2", 2)],
    ):
        with pytest.raises(TypeError, match="all"):
            k(np.ones(2, np.dtype(members, align=True)), (0, 0, (0, 0)))
    with pytest.raises(ValueError, match=r"step.*`at`.*range"):
        k(np.ones(2, PACKED), (0, 0, (0, 2**15)))
    with pytest.raises(TypeError, match=r"step.*members"):
        k(np.ones(2, PACKED), {"mass": 1})


def test_vectors_rows_and_bytes_take_their_numbers(device):
    k = cuda(
        """__global__ void k(float4 *v, const float2 *z, const float (*row)[3], const void *any,
                             const char *text, int *none) {
            v[1].w = z[0].y + row[1][0] + *(const short *)any + text[0] + !none;
        }""",
        device,
    )
    rest = np.array([2j], np.complex64), floats(2, 3), np.array([4], np.int16), b"A", None
    v = floats(9)[1:]
    k(v, *rest)
    assert v[7] == 2 + 3 + 4 + 65 + 1
    with pytest.raises(ValueError, match="groups of 4"):
        k(floats(7), *rest)


def test_an_array_of_another_device_is_refused(axpy):
    elsewhere = kiln.zeros(4, np.float32, kiln.Device("cpu", threads=1))
    with pytest.raises(ValueError, match=r"\*x.*threads=1"):
        axpy(elsewhere, floats(4), 4)


@pytest.mark.parametrize(
    ("declared", "wrong"),
    [
        ("float x[][4]", floats(4, 3)),
        ("uchar4 *x", np.zeros((4, 3, 3), np.uint8)),
        ("signed char *x", np.zeros(1, np.uint8)),
        ("unsigned char *x", np.zeros(1, np.int8)),
    ],
)
def test_other_shapes_and_signs_are_refused(declared, wrong):
    with pytest.raises((TypeError, ValueError), match="x`"):
        cuda(f"__global__ void k({declared}) {{}}")(wrong)


def test_a_member_that_a_view_hides_is_kept():
    k = cuda("struct P { int a; double b; }; __global__ void k(P *p) { memset(p, 0, sizeof *p); }")
    whole = np.ones(1, [("a", "i4"), ("hidden", "i4"), ("b", "f8")])
    k(whole[["a", "b"]])
    assert whole.tolist() == [(0, 1, 0)]

import math

import numpy as np
import pytest

import kiln

SIZES = [1, 257, 8193, 70001]
TYPES = [np.float32, np.float64, np.int8, np.uint16, np.int32, np.uint64, np.bool_]


def numbers(dtype, n, seed=1):
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(n).astype(dtype)
    if dtype is np.bool_:
        return rng.random(n) < 0.5
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, n, dtype, endpoint=True)


def same(actual, expected):
    assert np.asarray(actual).dtype == expected.dtype
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("dtype", TYPES)
def test_results_are_numpys(dtype):
    for n in SIZES:
        x, y = numbers(dtype, n), numbers(dtype, n, seed=2)
        same(kiln.min(x), x.min())
        same(kiln.argmax(x), x.argmax())
        same(kiln.sort(x), np.sort(x))
        same(kiln.compact(x, y > 0), x[y > 0])
        same(kiln.argsort(x), np.argsort(x, kind="stable"))
        if x.dtype.kind == "f":
            epsilon = float(np.finfo(dtype).eps)
            wide, error = x.astype(float), 4 * epsilon * float(np.abs(x).sum())
            assert kiln.sum(x) == pytest.approx(math.fsum(wide), abs=error)
            assert kiln.dot(x, y) == pytest.approx(math.fsum(wide * y), abs=error)
            assert kiln.norm(x) == pytest.approx(math.hypot(*wide), rel=4 * epsilon)
        else:
            same(kiln.sum(x), x.sum())
            same(kiln.inclusive_scan(x), x.cumsum())
            same(kiln.exclusive_scan(x), x.cumsum() - x)


def test_a_histogram_is_numpys():
    x = numbers(np.float64, 50000)
    for arguments in (), (7, (-1, 2)):
        for actual, expected in zip(kiln.histogram(x, *arguments), np.histogram(x, *arguments)):
            same(actual, expected)
    same(kiln.histogram([3, 3], 2)[0], np.histogram([3, 3], 2)[0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_elements_on_a_histograms_edges_are_where_numpy_puts_them(dtype, device):
    x = np.random.default_rng(3).random(3000).round(2).astype(dtype)
    for bins, ends in (100, (0, 1)), (10, (0, 1)), (2, (0.7, 0.9)), (7, (0.07, 0.56)):
        counts, edges = kiln.histogram(x, bins, ends, device=device)
        same(edges, np.linspace(*ends, bins + 1).astype(dtype))
        same(counts, np.histogram(x, edges)[0])


def test_results_may_be_asked_for_in_the_other_byte_order(device):
    x, out = np.arange(6.0).astype(">f8"), np.zeros((), ">f8")
    assert kiln.sum(x, dtype=x.dtype, device=device) == kiln.sum(x, out=out, device=device) == 15
    assert kiln.inclusive_scan(x, out=x, device=device).tolist() == [0, 1, 3, 6, 10, 15]


def test_any_layout_is_read_and_written():
    x = np.arange(24, dtype=np.int32).reshape(4, 6)
    assert kiln.sum(x[::-2, 1::2]) == x[::-2, 1::2].sum()
    assert kiln.argmax(x[:, ::-1].T) == x[:, ::-1].T.argmax()
    assert kiln.dot(x[0].astype(">i4"), x[0]) == 55
    out = np.zeros(12, np.int32)
    assert kiln.inclusive_scan(x[0], out=out[::2]).base is out
    assert out.tolist() == [0, 0, 1, 0, 3, 0, 6, 0, 10, 0, 15, 0]
    assert kiln.exclusive_scan(x, out=x)[1, 0] == 15
    kiln.sort(out, out=out, descending=True)
    assert out[:6].tolist() == [15, 10, 6, 3, 1, 0]


def test_values_may_be_rows_or_records():
    rows = np.arange(9, dtype=np.float16).reshape(3, 3)
    same(kiln.sort_pairs([2, 0, 1], rows)[1], rows[[1, 2, 0]])
    records = np.array([(1, 2.5), (2, 3.5), (3, 4.5)], "u1, f8")
    assert kiln.compact(np.arange(9), np.arange(9) == 4).base is None
    assert kiln.compact(kiln.asarray(np.arange(9)), np.arange(9) == 4).get().tolist() == [4]
    same(kiln.compact(records, [0.5, -0.0, np.nan]), records[[0, 2]])


def test_device_arrays_give_device_arrays_and_only_queue_on_a_stream():
    stream = kiln.Stream()
    x, total = kiln.asarray(np.arange(100000)[::-1]), kiln.empty((), np.int64)
    ordered = kiln.sort(x, stream=stream)
    assert kiln.dot(ordered, x, out=total, stream=stream) is total
    assert isinstance(ordered, kiln.Array)
    assert total.get() == np.arange(100000) @ np.arange(100000)[::-1]
    assert kiln.compact(ordered, ordered).get().tolist() == list(range(1, 100000))


def test_nothing_and_nans():
    empty = np.empty(0, np.float32)
    assert kiln.sum(empty) == kiln.norm(empty) == 0
    assert kiln.sort(empty).size == kiln.inclusive_scan(empty).size == 0
    assert kiln.max([np.nan, 1, np.nan]) == 1
    assert np.isnan(kiln.max([np.nan]))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: kiln.min(np.empty(0)), ValueError, "is empty"),
        (lambda: kiln.argmin([np.nan]), ValueError, "only NaNs"),
        (lambda: kiln.sum(np.ones(2, np.float16)), TypeError, "not float16"),
        (lambda: kiln.sum(np.ones(2, complex)), TypeError, "not complex128"),
        (lambda: kiln.sum(np.ma.array([1], mask=[1])), TypeError, "has a mask"),
        (lambda: kiln.sum(np.ones(2), dtype=np.int64), ValueError, "cannot hold every double"),
        (lambda: kiln.dot(np.ones(2), np.ones(3)), ValueError, "`y` has 3 elements"),
        (lambda: kiln.dot(np.eye(2), np.eye(2)), ValueError, "has one axis"),
        (lambda: kiln.sort(np.eye(2)), ValueError, "has one axis"),
        (lambda: kiln.sort([1, 2], out=np.ones(2)), TypeError, "must hold int64"),
        (lambda: kiln.sort([1.0], out=np.broadcast_to(1.0, 1)), ValueError, "read-only"),
        (lambda: kiln.sort_pairs([1], np.array([None])), TypeError, "object"),
        (lambda: kiln.histogram([1, np.inf]), ValueError, "not finite"),
    ],
)
def test_a_wrong_argument_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_host_arrays_go_to_any_device_and_back(device):
    x = numbers(np.int32, 7000)
    same(kiln.sort(x, device=device), np.sort(x))
    same(kiln.sum(x, device=device), x.sum())
    same(kiln.max(x, device=device), x.max())
    same(kiln.compact(x, x > 0, device=device), x[x > 0])
    same(kiln.histogram(x, device=device)[0], np.histogram(x)[0])
    out = np.zeros(7000, np.int64)
    same(kiln.inclusive_scan(x, out=out, device=device), x.cumsum())


def test_cupys_arrays_give_the_bits_of_a_cpu(gpu):
    cupy = pytest.importorskip("cupy")
    x = numbers(np.float32, 300001)
    on_gpu = cupy.asarray(x)
    same(kiln.dot(on_gpu, on_gpu[::-1]), kiln.dot(x, x[::-1]))
    same(cupy.from_dlpack(kiln.inclusive_scan(on_gpu)).get(), kiln.inclusive_scan(x))
    assert kiln.sort(on_gpu, out=on_gpu) is on_gpu
    same(on_gpu.get(), np.sort(x))

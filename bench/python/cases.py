"""Eight of the untuned kernels, with their inputs. Each peer's kernel takes the same arguments."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SOURCES = Path(__file__).parents[1] / "suite/kernels"
TAPS, RADIUS, LIMIT = 23, 2, 256
WEIGHTS = np.linspace(0.01, 0.07, 25, dtype=np.float32)


class Case(NamedTuple):
    args: tuple[Any, ...]
    outputs: tuple[int, ...]  # their places among the arguments
    items: tuple[int, ...]
    params: dict[str, Any]


def make_cases(scale: int) -> dict[str, Case]:
    """The work grows with `scale`, which is the number of cores."""
    random = np.random.default_rng(1)

    def floats(count: int, low: float = 0, high: float = 1) -> Any:
        return random.uniform(low, high, count).astype(np.float32)

    n, rows, width = 500_000 * scale, 250 * scale, 1000
    pixels, options, bodies = rows * width, 100_000 * scale, int(1500 * scale**0.5)
    starts = np.cumsum(random.integers(4, 29, 30_000 * scale + 1), dtype=np.int32)
    sparse, entries = len(starts) - 1, int(starts[-1])
    columns = random.integers(0, sparse, entries, np.int32)
    market = floats(options, 5, 30), floats(options, 1, 100), floats(options, 0.25, 10)
    grids = [random.random(pixels) for _ in range(3)]
    return {
        "fir": Case((floats(n + TAPS), floats(n), n), (1,), (n,), {"taps": WEIGHTS[:TAPS]}),
        "blur": Case(
            (floats(pixels), floats(pixels), rows, width), (1,), (rows, width), {"weights": WEIGHTS}
        ),
        "mandelbrot": Case((np.zeros(rows * 300, np.int32), rows, 300), (0,), (rows, 300), {}),
        "black_scholes": Case(
            (*market, floats(options), floats(options), options), (3, 4), (options,), {}
        ),
        "nbody": Case((floats(4 * bodies, 0, 10), floats(3 * bodies), bodies), (1,), (bodies,), {}),
        "jacobi": Case((*grids, rows, width), (2,), (rows, width), {}),
        "matmul": Case(
            (floats(rows * 240), floats(240 * 240), floats(rows * 240), rows, 240, 240),
            (2,),
            (rows, 240),
            {},
        ),
        "spmv": Case(
            (starts, columns, floats(entries), floats(sparse), floats(sparse), sparse),
            (4,),
            (sparse,),
            {},
        ),
    }

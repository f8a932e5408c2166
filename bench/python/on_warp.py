"""Warp on the CPU, on NumPy's memory, with a module for each kernel and no gradients."""

# Warp reads its types from annotations that are calls.
# mypy: disable-error-code="valid-type"
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import warp as wp
from cases import LIMIT, RADIUS, TAPS, WEIGHTS, Case

wp.config.enable_backward = False
wp.config.log_level = wp.LOG_ERROR
wp.init()

Floats: Any = wp.array(dtype=wp.float32)
Doubles: Any = wp.array(dtype=wp.float64)
Ints: Any = wp.array(dtype=wp.int32)
TABLE = wp.constant(wp.types.vector(25, wp.float32)(*WEIGHTS.tolist()))


def fir(signal: Floats, out: Floats, n: int) -> None:
    i = wp.tid()
    total = wp.float32(0.0)
    for k in range(TAPS):
        total += TABLE[k] * signal[i + k]
    out[i] = total


def blur(image: Floats, out: Floats, height: int, width: int) -> None:
    y, x = wp.tid()
    total = wp.float32(0.0)
    for dy in range(-RADIUS, RADIUS + 1):
        for dx in range(-RADIUS, RADIUS + 1):
            row, column = wp.clamp(y + dy, 0, height - 1), wp.clamp(x + dx, 0, width - 1)
            total += (
                TABLE[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS] * image[row * width + column]
            )
    out[y * width + x] = total


def mandelbrot(steps: Ints, height: int, width: int) -> None:
    y, x = wp.tid()
    cr = -2.0 + 3.0 * float(x) / float(width)
    ci = -1.0 + 2.0 * float(y) / float(height)
    zr = wp.float32(0.0)
    zi = wp.float32(0.0)
    k = wp.int32(0)
    while k < LIMIT and zr * zr + zi * zi <= 4.0:
        following = zr * zr - zi * zi + cr
        zi = 2.0 * zr * zi + ci
        zr = following
        k += 1
    steps[y * width + x] = k


def black_scholes(
    spot: Floats, strike: Floats, years: Floats, call: Floats, put: Floats, n: int
) -> None:
    i = wp.tid()
    s, k, t = spot[i], strike[i], years[i]
    spread = 0.3 * wp.sqrt(t)
    d1 = (wp.log(s / k) + 0.065 * t) / spread
    discounted = k * wp.exp(-0.02 * t)
    price = s * 0.5 * wp.erfc(-d1 * 0.70710678) - discounted * 0.5 * wp.erfc(
        (spread - d1) * 0.70710678
    )
    call[i] = price
    put[i] = price - s + discounted


def nbody(bodies: Floats, acceleration: Floats, n: int) -> None:
    i = wp.tid()
    own = wp.vec3(bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2])
    total = wp.vec3()
    for j in range(n):
        d = wp.vec3(bodies[4 * j], bodies[4 * j + 1], bodies[4 * j + 2]) - own
        inverse = 1.0 / wp.sqrt(wp.dot(d, d) + 0.01)
        total += bodies[4 * j + 3] * inverse * inverse * inverse * d
    for axis in range(3):
        acceleration[3 * i + axis] = total[axis]


def jacobi(u: Doubles, source: Doubles, out: Doubles, height: int, width: int) -> None:
    y, x = wp.tid()
    i = y * width + x
    if x > 0 and x < width - 1 and y > 0 and y < height - 1:
        out[i] = wp.float64(0.25) * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - source[i])
    else:
        out[i] = wp.float64(0.0)


def matmul(a: Floats, b: Floats, c: Floats, m: int, n: int, k: int) -> None:
    row, column = wp.tid()
    total = wp.float32(0.0)
    for j in range(k):
        total += a[row * k + j] * b[j * n + column]
    c[row * n + column] = total


def spmv(starts: Ints, columns: Ints, values: Floats, x: Floats, y: Floats, rows: int) -> None:
    row = wp.tid()
    total = wp.float32(0.0)
    for j in range(starts[row], starts[row + 1]):
        total += values[j] * x[columns[j]]
    y[row] = total


def prepare(name: str, case: Case, args: tuple[Any, ...]) -> Callable[[], object]:
    kernel = wp.kernel(globals()[name], module="unique")
    inputs = [
        wp.array(a, copy=False, device="cpu") if isinstance(a, np.ndarray) else a for a in args
    ]
    return partial(wp.launch, kernel, case.items, inputs, device="cpu")

"""Numba with `parallel=True`: in float32, with constants baked in and no checks of division."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from cases import LIMIT, RADIUS, TAPS, WEIGHTS, Case
from numba import prange

f32: Any = np.float32
index: Any = np.uint64  # spares the test for a negative one


def fir(signal: Any, out: Any, n: int) -> None:
    for i in prange(n):
        total = f32(0)
        for k in range(TAPS):
            total += WEIGHTS[k] * signal[index(i) + index(k)]
        out[i] = total


def blur(image: Any, out: Any, height: int, width: int) -> None:
    for y in prange(height):
        for x in range(width):
            total = f32(0)
            for dy in range(-RADIUS, RADIUS + 1):
                for dx in range(-RADIUS, RADIUS + 1):
                    row, column = min(max(y + dy, 0), height - 1), min(max(x + dx, 0), width - 1)
                    weight = WEIGHTS[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS]
                    total += weight * image[index(row * width + column)]
            out[index(y * width + x)] = total


def mandelbrot(steps: Any, height: int, width: int) -> None:
    for y in prange(height):
        for x in range(width):
            cr = f32(-2) + f32(3) * f32(x) / f32(width)
            ci = f32(-1) + f32(2) * f32(y) / f32(height)
            zr, zi, k = f32(0), f32(0), 0
            while k < LIMIT and zr * zr + zi * zi <= f32(4):
                zr, zi = zr * zr - zi * zi + cr, f32(2) * zr * zi + ci
                k += 1
            steps[index(y * width + x)] = k


def black_scholes(spot: Any, strike: Any, years: Any, call: Any, put: Any, n: int) -> None:
    for i in prange(n):
        s, k, t = spot[i], strike[i], years[i]
        spread = f32(0.3) * math.sqrt(t)
        d1 = (math.log(s / k) + f32(0.065) * t) / spread
        discounted = k * math.exp(f32(-0.02) * t)
        first = f32(0.5) * math.erfc(-d1 * f32(0.70710678))
        second = f32(0.5) * math.erfc((spread - d1) * f32(0.70710678))
        price = s * first - discounted * second
        call[i], put[i] = price, price - s + discounted


def nbody(flat: Any, acceleration: Any, n: int) -> None:
    bodies = flat.reshape((n, 4))
    for i in prange(n):
        ax, ay, az = f32(0), f32(0), f32(0)
        x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
        for j in range(n):
            dx, dy, dz = bodies[j, 0] - x, bodies[j, 1] - y, bodies[j, 2] - z
            inverse = f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f32(0.01))
            pull = bodies[j, 3] * inverse * inverse * inverse
            ax, ay, az = ax + pull * dx, ay + pull * dy, az + pull * dz
        acceleration[3 * i], acceleration[3 * i + 1], acceleration[3 * i + 2] = ax, ay, az


def jacobi(flat: Any, source: Any, result: Any, height: int, width: int) -> None:
    u, f = flat.reshape((height, width)), source.reshape((height, width))
    out = result.reshape((height, width))
    for y in prange(height):
        for x in range(width):
            if 0 < x < width - 1 and 0 < y < height - 1:
                out[y, x] = 0.25 * (u[y, x - 1] + u[y, x + 1] + u[y - 1, x] + u[y + 1, x] - f[y, x])
            else:
                out[y, x] = 0


def matmul(a: Any, b: Any, c: Any, m: int, n: int, k: int) -> None:
    for row in prange(m):
        for column in range(n):
            total = f32(0)
            for j in range(k):
                total += a[index(row * k + j)] * b[index(j * n + column)]
            c[index(row * n + column)] = total


def spmv(starts: Any, columns: Any, values: Any, x: Any, y: Any, rows: int) -> None:
    for row in prange(rows):
        total = f32(0)
        for j in range(starts[row], starts[row + 1]):
            total += values[index(j)] * x[index(columns[index(j)])]
        y[row] = total


def prepare(name: str, case: Case, args: tuple[Any, ...]) -> Callable[[], object]:
    return partial(numba.njit(parallel=True, error_model="numpy")(globals()[name]), *args)

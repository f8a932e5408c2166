"""Prints the median milliseconds that NumPy takes to sort so many random 32-bit keys in place."""

import statistics
import sys
import time

import numpy as np


def main(count: int) -> None:
    keys = np.random.default_rng(1).integers(2**32, size=count, dtype=np.uint32)
    work = np.empty_like(keys)
    times = []
    for _ in range(9):
        work[:] = keys
        start = time.perf_counter()
        work.sort()
        times.append(1e3 * (time.perf_counter() - start))
    print(statistics.median(times))


main(int(sys.argv[1]))

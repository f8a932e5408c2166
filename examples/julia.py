"""Draws a Julia set into julia.png. With KILN_DEVICE=cuda, a GPU draws it."""

import struct
import zlib
from pathlib import Path

import numpy as np

import kiln

SOURCE = """
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(float, cr, 0), KILN_SCALAR(float, ci, 0))

KILN_KERNEL(julia, KILN_OUT(uint8_t, rgb), KILN_VAL(int, height), KILN_VAL(int, width))
{
    KILN_FOR_2D(y, height, x, width) {
        float zr = (2 * x + 1 - width) * 1.1f / height, zi = (2 * y + 1 - height) * 1.1f / height;
        int steps = 0;
        for (; steps < 500 && zr * zr + zi * zi < 64; steps++) {
            const float next = zr * zr - zi * zi + KILN_PARAM(cr);
            zi = 2 * zr * zi + KILN_PARAM(ci);
            zr = next;
        }
        const float glow = sqrtf(steps / 500.0f);
        uint8_t *pixel = rgb + 3 * (y * width + x);
        pixel[0] = 255 * glow;
        pixel[1] = 255 * glow * glow;
        pixel[2] = 600 * glow * (1 - glow);
    }
}
"""
HEIGHT, WIDTH = 800, 1200


def chunk(data: bytes) -> bytes:
    return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))


picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
julia = kiln.Program(SOURCE).kernel("julia", cr=-0.8, ci=0.156)
julia(picture, HEIGHT, WIDTH)

header = b"IHDR" + struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
rows = b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in picture))
Path("julia.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND"))

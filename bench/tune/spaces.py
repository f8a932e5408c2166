"""The three kernels, with their inputs and their spaces, in terms that both tuners take."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Space(NamedTuple):
    name: str
    args: list[Any]  # the output first, and the size last
    axes: dict[str, list[int]]
    per_block: list[str]  # how much of the size a block covers, on each axis of the grid
    restrictions: list[str]

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.cu")

    @property
    def block(self) -> list[str]:
        return [name for name in self.axes if name.startswith("block_size_")]

    @property
    def default(self) -> dict[str, int]:
        return {name: values[0] for name, values in self.axes.items()}

    def launch(self, setting: dict[str, int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The grid and the block."""
        covered = [np.prod([setting[name] for name in f.split(" * ")]) for f in self.per_block]
        grid = tuple(-(-int(self.args[-1]) // int(count)) for count in covered)
        return grid, tuple(setting[name] for name in self.block)


def make_spaces(is_quick: bool) -> list[Space]:
    """A quick run has small inputs, and two values on each of two axes."""
    random = np.random.default_rng(1)
    side, points = (128, 1024) if is_quick else (2048, 1 << 20)
    tiles = ["block_size_x * TILE_X", "block_size_y * TILE_Y"]

    def floats(*shape: int) -> Any:
        return random.random(shape, np.float32)

    image = np.zeros((side, side), np.float32)
    spaces = [
        Space(
            "product",
            [image, floats(side, side), floats(side, side), np.int32(side)],
            {
                "block_size_x": [8, 16, 32],
                "block_size_y": [4, 8, 16],
                "TILE_X": [1, 2, 4, 8],
                "TILE_Y": [2, 4, 8],
                "DEPTH": [8, 16],
            },
            tiles,
            [],
        ),
        Space(
            "convolve",
            [image, floats(side + 6, side + 6), floats(7, 7), np.int32(side)],
            {
                "block_size_x": [16, 32, 64, 128],
                "block_size_y": [1, 2, 4, 8, 16],
                "TILE_X": [1, 2, 4],
                "TILE_Y": [1, 2, 4, 8],
            },
            tiles,
            [
                "block_size_x * block_size_y <= 1024",
                "(block_size_x * TILE_X + 6) * (block_size_y * TILE_Y + 6) * 4 <= 49152",
            ],
        ),
        Space(
            "nearest",
            [np.zeros(points, np.int32), floats(8, points), floats(512, 8), np.int32(points)],
            {
                "block_size_x": [32, 64, 96, 128, 192, 256, 512],
                "EACH": [1, 2, 4, 8],
                "UNROLL": [1, 2, 4, 8],
                "STAGED": [0, 1],
            },
            ["block_size_x * EACH"],
            [],
        ),
    ]
    for space in spaces if is_quick else []:
        for index, values in enumerate(space.axes.values()):
            del values[2 if index < 2 else 1 :]
    return spaces

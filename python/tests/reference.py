"""Life-like rules in plain NumPy, against which the package is checked."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def soup(*shape: int, seed: int = 0) -> NDArray[np.uint8]:
    return np.random.default_rng(seed).integers(0, 2, shape, dtype=np.uint8)


def step(
    cells: ArrayLike, generations: int = 1, rule: str = "B3/S23", topology: str = "plane"
) -> NDArray[np.uint8]:
    born, stay = ([int(digit) for digit in part[1:]] for part in rule.split("/"))
    board: NDArray[np.uint8] = (np.asarray(cells) != 0).astype(np.uint8)
    height, width = board.shape[-2:]
    margins = [(0, 0)] * (board.ndim - 2) + [(1, 1), (1, 1)]
    mode: Any = {"plane": "constant", "torus": "wrap"}[topology]
    for _ in range(generations):
        padded = np.pad(board, margins, mode)
        shifted = [padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)]
        count = np.sum(shifted, axis=0) - board
        board = np.where(board, np.isin(count, stay), np.isin(count, born)).astype(np.uint8)
    return board


def assert_same(actual: ArrayLike, expected: ArrayLike) -> None:
    """NumPy's own assertion would broadcast a scalar, and `strict` would compare the dtypes."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected))

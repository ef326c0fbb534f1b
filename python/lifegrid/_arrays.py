"""Any array of cells as one byte a cell, and the check that a result fits in memory."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Bytes: TypeAlias = NDArray[np.uint8]

UINT8 = np.dtype(np.uint8)
NUMBERS = "biuf"
# Anything smaller is not worth the question.
SURELY_FITS = 1 << 20


def as_boards(cells: ArrayLike) -> NDArray[Any]:
    """`cells` as an array of one board or many, which is not copied if it is one already."""
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError(f"cells must have rows of one length: {error}") from None
    if array.dtype.kind not in NUMBERS:
        raise ValueError(f"cells must be bools, integers or floats, not {array.dtype}")
    if not 2 <= array.ndim <= 3:
        raise ValueError(f"cells must have the shape (H, W) or (N, H, W), not {array.shape}")
    if not array.size and 0 in array.shape[-2:]:
        raise ValueError(f"a board needs a row and a column, but the shape is {array.shape}")
    return array


def as_bytes(array: NDArray[Any]) -> Bytes:
    """The cells in C order, a byte each, where every value but 0 is alive."""
    own = own_bytes(array)
    if own is not None:
        return own
    check_room(array.size)
    # The least value is NaN if any is, and finding it needs no second array.
    if array.dtype.kind == "f" and array.size and np.isnan(array.min()):
        raise ValueError("cells has NaN, which is neither alive nor dead")
    alive: NDArray[np.bool_] = np.not_equal(array, 0, order="C")
    return alive.view(UINT8)


def own_bytes(array: NDArray[Any]) -> Bytes | None:
    """The array's own memory, if that is one byte a cell in C order."""
    if array.itemsize != 1 or not array.flags.c_contiguous:
        return None
    return array if array.dtype is UINT8 else array.view(UINT8)


def check_room(size: int, advice: str = "") -> None:
    """NumPy may be granted more memory than there is, and the process killed when it is used."""
    if size > SURELY_FITS and size > (budget := _native.memory_budget()):
        raise MemoryError(
            f"the result needs {size / 2**30:,.1f} GiB of memory, "
            f"but there is room for {budget / 2**30:,.1f} GiB{advice}"
        )

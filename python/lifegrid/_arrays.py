"""Any array of cells as one byte a cell, and the check that a result fits in memory."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Bytes: TypeAlias = NDArray[np.uint8]

UINT8 = np.dtype(np.uint8)
NUMBERS = "biuf"
# Anything smaller is not worth the question.
SURELY_FITS = 1 << 20
# So many floats are checked at once, which keeps the temporary arrays in the cache.
CHECKED_AT_ONCE = 1 << 15


def as_boards(cells: ArrayLike) -> NDArray[Any]:
    """`cells` as an array of one board or many, which is not copied if it is one already."""
    if type(cells) is not np.ndarray:
        refuse_masked(cells)
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError(f"cells must have rows of one length: {error}") from None
    if array.dtype.kind not in NUMBERS:
        raise ValueError(f"cells must be bools, integers or floats, not {array.dtype}")
    if array.ndim < 2:
        raise ValueError(
            f"cells must have the shape (H, W), (N, H, W) or (..., H, W), not {array.shape}"
        )
    if not array.size and 0 in array.shape[-2:]:
        raise ValueError(f"a board needs a row and a column, but the shape is {array.shape}")
    return array


def as_points(points: object, states: int) -> NDArray[np.int64]:
    """Rows of x, y and any state, in C order and without those of dead cells."""
    refuse_masked(points)
    array = np.asarray(list(points) if isinstance(points, set | frozenset | Iterator) else points)
    if array.shape == (0,):
        return np.zeros((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"points must have the shape (N, 2) or (N, 3), not {array.shape}")
    is_number = array.dtype.kind in NUMBERS
    if not is_number or not ((array < 2**62) & (array > -(2**62)) & (array % 1 == 0)).all():
        raise ValueError("points must be whole numbers within 2^62 of the origin")
    check_room(40 * array.size)
    if array.shape[1] == 3:
        if (array[:, 2] < 0).any():
            raise ValueError("a cell has a negative state")
        check_states(array[:, 2], states)
        array = array[array[:, 2] > 0]
    return np.ascontiguousarray(array, np.int64)


def refuse_masked(cells: object, depth: int = 8) -> None:
    """NumPy drops the mask of an array, also of a board or a row in a list."""
    if isinstance(cells, np.ndarray):
        if type(cells) is not np.ndarray and np.ma.is_masked(cells):
            raise ValueError("cells has masked values, which are neither alive nor dead; fill them")
    elif isinstance(cells, list | tuple) and depth and cells and not np.isscalar(cells[0]):
        for part in cells:
            refuse_masked(part, depth - 1)


def as_bytes(array: NDArray[Any], states: int = 2) -> Bytes:
    """The cells in C order, a byte each. With two `states`, every whole number but 0 is alive."""
    if states > 2:
        return _as_states(array, states)
    kind = array.dtype.kind
    own = own_bytes(array)
    if own is not None and not (kind == "i" and _native.has_negative(own)):
        return own
    check_room(array.size)
    alive = np.empty(array.shape, UINT8)
    if kind in "if" and array.size:
        if array.flags.c_contiguous and array.flags.aligned and _native.narrow(array, alive):
            return alive
        _check_values(array)
    np.not_equal(array, 0, out=alive.view(np.bool_))
    return alive


def _as_states(array: NDArray[Any], states: int) -> Bytes:
    if array.size:
        if array.dtype.kind in "if":
            _check_values(array)
        check_states(array, states)
    check_room(array.size)
    return np.ascontiguousarray(array, UINT8)


def check_states(array: NDArray[Any], states: int) -> None:
    if (highest := int(array.max(initial=0))) >= states:
        raise ValueError(f"a cell has the state {highest}, but the rule has only 0 to {states - 1}")


def holds_states(dtype: np.dtype[Any], states: int) -> bool:
    return states <= (2 if dtype.kind == "b" else 128 if dtype == np.int8 else 256)


def _check_values(array: NDArray[Any]) -> None:
    """Spins and probabilities are almost never 0, and would all count as alive."""
    # The least value is NaN if any is.
    least = array.min()
    if np.isnan(least):
        raise ValueError("cells has NaN, which is neither alive nor dead")
    if least < 0:
        raise ValueError(f"cells has the negative value {least}; pass cells > 0 if it means dead")
    if array.dtype.kind != "f":
        return
    for part in np.nditer(array, ("external_loop", "buffered"), buffersize=CHECKED_AT_ONCE):
        values = np.asarray(part)
        is_whole = (np.floor(values) == values) & (values != np.inf)
        if not is_whole.all():
            raise ValueError(
                f"cells has {values[~is_whole][0]}, which is not a whole number; "
                "say which cells are alive, as in cells > 0.5"
            )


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

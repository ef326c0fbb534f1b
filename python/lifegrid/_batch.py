"""From array to array, for one board or a batch of them."""

from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import LIFE, Whole, new_board, whole
from ._arrays import NUMBERS, UINT8, Bytes, as_boards, as_bytes, check_room, own_bytes

_Cell = TypeVar("_Cell", bound=np.generic)
_RECORD_LESS = "; pass a larger every=, or fewer generations or boards"


@overload
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str = LIFE,
    topology: str = "plane",
    out: NDArray[_Cell],
) -> NDArray[_Cell]: ...
@overload
def step(
    cells: NDArray[_Cell],
    generations: Whole = 1,
    *,
    rule: str = LIFE,
    topology: str = "plane",
    out: None = None,
) -> NDArray[_Cell]: ...
@overload
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str = LIFE,
    topology: str = "plane",
    out: None = None,
) -> NDArray[Any]: ...
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str = LIFE,
    topology: str = "plane",
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The cells after so many generations, as 0 and 1 in the shape and dtype of `cells`.

    Args:
        cells: One board (H, W) or a batch (N, H, W), in which every value but 0 is alive.
        generations: How many to step.
        rule: Any two-state rule in Golly's notation, or a name such as "HighLife".
        topology: "plane", "torus", "klein-bottle", "cross-surface", "sphere", or a board in
            Golly's notation, such as "T30+5,20". Outside a plane, every cell is dead.
        out: An array of the same shape to fill and return. It may be `cells`, or overlap it.

    >>> blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]], dtype=np.uint8)
    >>> step(blinker)
    array([[0, 1, 0],
           [0, 1, 0],
           [0, 1, 0]], dtype=uint8)
    >>> step(blinker, topology="torus", out=blinker).tolist()
    [[1, 1, 1], [1, 1, 1], [1, 1, 1]]
    """
    array = as_boards(cells)
    board = new_board(rule, topology)
    generations = whole("generations", generations)
    if out is None:
        result = _empty_cells(array.shape, array.size, array.itemsize)
        _native.step(as_bytes(array), board, generations, result)
        return _with_dtype(result, array.dtype)

    _check_out(out, array.shape)
    own = own_bytes(np.asarray(out))
    result = _empty_cells(array.shape, array.size, 1) if own is None else own
    _native.step(as_bytes(array), board, generations, result)
    if own is None:
        out[...] = result
    return out


@overload
def history(
    cells: NDArray[_Cell],
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str = LIFE,
    topology: str = "plane",
) -> NDArray[_Cell]: ...
@overload
def history(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str = LIFE,
    topology: str = "plane",
) -> NDArray[Any]: ...
def history(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str = LIFE,
    topology: str = "plane",
) -> NDArray[Any]:
    """The cells at generation 0, `every` so many after it, and the last.

    The shape is (T, H, W), or (N, T, H, W) for a batch, and the dtype is that of `cells`.
    The other arguments are those of `step`.

    >>> history([[1, 1, 1]], 2).tolist()
    [[[1, 1, 1]], [[0, 1, 0]], [[0, 0, 0]]]
    >>> history(np.zeros((7, 20, 30)), 10, every=4).shape  # generations 0, 4, 8 and 10
    (7, 4, 20, 30)
    """
    array = as_boards(cells)
    board = new_board(rule, topology)
    generations = whole("generations", generations)
    every = whole("every", every, 1)
    records = _records(generations, every)
    shape = (*array.shape[:-2], records, *array.shape[-2:])
    result = _empty_cells(shape, array.size * records, array.itemsize, _RECORD_LESS)
    _native.history(as_bytes(array), board, generations, every, result)
    return _with_dtype(result, array.dtype)


def populations(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str = LIFE,
    topology: str = "plane",
) -> NDArray[np.int64]:
    """The number of live cells at generation 0, `every` so many after it, and the last.

    The shape is (T,), or (N, T) for a batch. The other arguments are those of `step`.

    >>> populations([[1, 1, 1]], 2)
    array([3, 1, 0])
    """
    array = as_boards(cells)
    board = new_board(rule, topology)
    generations = whole("generations", generations)
    every = whole("every", every, 1)
    records = _records(generations, every)
    boards = len(array) if array.ndim == 3 else 1
    check_room(8 * boards * records, _RECORD_LESS)
    result = np.empty((*array.shape[:-2], records), np.uint64)
    _native.populations(as_bytes(array), board, generations, every, result)
    # Differences of unsigned counts would wrap around.
    return result.view(np.int64)


def _records(generations: int, every: int) -> int:
    return 1 + (generations + every - 1) // every


def _empty_cells(shape: tuple[int, ...], size: int, itemsize: int, advice: str = "") -> Bytes:
    """Bytes for a result, if there is also room to widen them to `itemsize`."""
    check_room(size if itemsize == 1 else size * (1 + itemsize), advice)
    return np.empty(shape, UINT8)


def _with_dtype(result: Bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype is UINT8:
        return result
    return result.view(dtype) if dtype.itemsize == 1 else result.astype(dtype)


def _check_out(out: object, shape: tuple[int, ...]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape of cells, {shape}, not {out.shape}")
    if out.dtype.kind not in NUMBERS:
        raise ValueError(f"out must hold bools, integers or floats, not {out.dtype}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")

"""From array to array, for one board or a batch of them."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Whole, whole
from ._arrays import NUMBERS, UINT8, Bytes, as_bytes, check_room, holds_states, own_bytes
from ._reports import LifegridWarning
from ._universe import Universe, cells_under, rule_and_topology

_Cell = TypeVar("_Cell", bound=np.generic)
_RECORD_LESS = "; pass a larger every=, or fewer generations or boards"


@overload
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
    out: NDArray[_Cell],
) -> NDArray[_Cell]: ...
@overload
def step(
    cells: NDArray[_Cell],
    generations: Whole = 1,
    *,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
    out: None = None,
) -> NDArray[_Cell]: ...
@overload
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
    out: None = None,
) -> NDArray[Any]: ...
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The cells after so many generations, as their states in the shape and dtype of `cells`.

    A dtype that cannot hold the rule's states, such as `bool`, gives way to `uint8`.

    Args:
        cells: One board (H, W) or a batch (N, H, W), in which 0 is dead and every positive whole
            number alive. Under a rule with more states, each number is a state. A `Universe`, or a
            list of them, also gives the rule and the topology.
        generations: How many to step.
        rule: Any rule in Golly's notation, or a name such as "HighLife". The default
            is B3/S23.
        topology: "plane", "torus", "klein-bottle", "cross-surface", "sphere", or a board in
            Golly's notation, such as "T30+5,20". The default is a plane, outside which all is dead.
        synchrony: The chance that a cell is updated in a generation.
        noise: The chance that a cell then flips, whether it was updated or not.
        seed: One seed gives one history, and board `i` of a batch has that of `seed + i`. An array
            has no generation, so a loop needs another seed for each call, as it gets by default.
        out: An array of the same shape to fill and return. It may be `cells`, or overlap it.

    >>> blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]], dtype=np.uint8)
    >>> step(blinker)
    array([[0, 1, 0],
           [0, 1, 0],
           [0, 1, 0]], dtype=uint8)
    >>> step(blinker, topology="torus", out=blinker).tolist()
    [[1, 1, 1], [1, 1, 1], [1, 1, 1]]
    """
    board = _bounded_board(cells, rule, topology)
    chances = _arguments.chances(synchrony, noise, seed)
    array = cells_under(cells, board)
    generations = whole("generations", generations)
    if out is None:
        result = _empty_cells(array.shape, array.size, array.itemsize)
        _native.step(as_bytes(array, board.states), board, chances, generations, result)
        return _with_dtype(result, array.dtype, board.states)

    _check_out(out, array.shape, board.states)
    own = own_bytes(np.asarray(out))
    result = _empty_cells(array.shape, array.size, 1) if own is None else own
    _native.step(as_bytes(array, board.states), board, chances, generations, result)
    if own is None:
        out[...] = result
    return out


@overload
def history(
    cells: NDArray[_Cell],
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> NDArray[_Cell]: ...
@overload
def history(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> NDArray[Any]: ...
def history(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> NDArray[Any]:
    """The cells at generation 0, `every` so many after it, and the last.

    The shape is (T, H, W), or (N, T, H, W) for a batch, and the dtype is that of `cells`.
    The other arguments are those of `step`.

    >>> history([[1, 1, 1]], 2).tolist()
    [[[1, 1, 1]], [[0, 1, 0]], [[0, 0, 0]]]
    >>> history(np.zeros((7, 20, 30)), 10, every=4).shape  # generations 0, 4, 8 and 10
    (7, 4, 20, 30)
    """
    board = _bounded_board(cells, rule, topology)
    chances = _arguments.chances(synchrony, noise, seed)
    array = cells_under(cells, board)
    generations = whole("generations", generations)
    every = whole("every", every, 1)
    records = _records(generations, every)
    shape = (*array.shape[:-2], records, *array.shape[-2:])
    result = _empty_cells(shape, array.size * records, array.itemsize, _RECORD_LESS)
    _native.history(as_bytes(array, board.states), board, chances, generations, every, result)
    return _with_dtype(result, array.dtype, board.states)


def populations(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Whole = 1,
    rule: str | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> NDArray[np.int64]:
    """The number of live cells at generation 0, `every` so many after it, and the last.

    The shape is (T,), or (N, T) for a batch. The other arguments are those of `step`, and `cells`
    may also be a `Universe` on the unbounded plane.

    >>> populations([[1, 1, 1]], 2)
    array([3, 1, 0])
    """
    rule, topology = rule_and_topology(cells, rule, topology)
    board, doubts = _array_board(rule, topology)
    for doubt in doubts:
        warnings.warn(doubt, LifegridWarning, stacklevel=2)
    generations = whole("generations", generations)
    every = whole("every", every, 1)
    records = _records(generations, every)
    chances = _arguments.chances(synchrony, noise, seed)
    if isinstance(cells, Universe) and cells.size is None and board.is_unbounded:
        if chances is not None:
            raise ValueError("random updates need a board, and not the unbounded plane")
        check_room(8 * records, _RECORD_LESS)
        return cells._handle.populations(rule.partition(":")[0], generations, every)
    array = cells_under(cells, board)
    boards = len(array) if array.ndim == 3 else 1
    check_room(8 * boards * records, _RECORD_LESS)
    result = np.empty((*array.shape[:-2], records), np.uint64)
    _native.populations(as_bytes(array, board.states), board, chances, generations, every, result)
    # Differences of unsigned counts would wrap around.
    return result.view(np.int64)


def _bounded_board(cells: ArrayLike, rule: str | None, topology: str | None) -> _native.Board:
    board, doubts = _array_board(*rule_and_topology(cells, rule, topology))
    for doubt in doubts:
        warnings.warn(doubt, LifegridWarning, stacklevel=3)
    if isinstance(cells, Universe) and board.is_unbounded:
        raise ValueError(
            "an array has edges, and the unbounded plane has none; use the Universe's own step(), "
            "or pass topology="
        )
    return board


def _records(generations: int, every: int) -> int:
    return 1 + (generations + every - 1) // every


def _empty_cells(shape: tuple[int, ...], size: int, itemsize: int, advice: str = "") -> Bytes:
    """Bytes for a result, if there is also room to widen them to `itemsize`."""
    check_room(size if itemsize == 1 else size * (1 + itemsize), advice)
    return np.empty(shape, UINT8)


def _with_dtype(result: Bytes, dtype: np.dtype[Any], states: int) -> NDArray[Any]:
    if dtype is UINT8 or not holds_states(dtype, states):
        return result
    return result.view(dtype) if dtype.itemsize == 1 else result.astype(dtype)


def _check_out(out: object, shape: tuple[int, ...], states: int) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape of cells, {shape}, not {out.shape}")
    if out.dtype.kind not in NUMBERS:
        raise ValueError(f"out must hold bools, integers or floats, not {out.dtype}")
    if states > 2 and not holds_states(out.dtype, states):
        raise ValueError(f"out must hold {states} states, which {out.dtype} does not")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def _parse_board(rule: str, topology: str | None) -> tuple[_native.Board, list[str]]:
    """The board for arrays, and the warnings about it."""
    parsed = _arguments.board(rule, topology, None)
    return parsed, parsed.warnings


# Parsing a rule takes longer than stepping a small board.
_array_board: Callable[[str, str | None], tuple[_native.Board, list[str]]]
_array_board = functools.lru_cache(256)(_parse_board)

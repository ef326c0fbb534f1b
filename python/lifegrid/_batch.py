"""From array to array, for one board or a batch of them."""

import functools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Every, Whole, whole
from ._arrays import (
    NUMBERS,
    UINT8,
    Bytes,
    as_boards,
    as_bytes,
    check_room,
    check_states,
    holds_states,
    own_bytes,
)
from ._findings import Activity
from ._reports import LifegridWarning
from ._universe import Universe, rule_and_topology

Rules: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]] | NDArray[Any]

_Cell = TypeVar("_Cell", bound=np.generic)
_RULE_BYTES = 160
_RECORD_LESS = "; pass a larger every=, or fewer generations or boards"


@overload
def step(
    cells: ArrayLike,
    generations: Whole = 1,
    *,
    rule: Rules | None = None,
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
    rule: Rules | None = None,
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
    rule: Rules | None = None,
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
    rule: Rules | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The cells after so many generations, as their states in the shape and dtype of `cells`.

    A dtype that cannot hold the rule's states, such as `bool`, gives way to `uint8`.

    Args:
        cells: One board (H, W) or a batch (..., H, W), in which 0 is dead and every positive whole
            number alive. Under a rule with more states, each number is a state. A `Universe`, or a
            list of them, also gives the rule and the topology.
        generations: How many to step.
        rule: Any rule in Golly's notation, or a name such as "HighLife". The default
            is B3/S23. A list or an array has a rule for each board, by the batch's first axes.
            One board under N rules gives a batch of N.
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
    array, board = _boards(cells, rule, topology)
    chances = _arguments.chances(synchrony, noise, seed)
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
    every: Every = 1,
    rule: Rules | None = None,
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
    every: Every = 1,
    rule: Rules | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> NDArray[Any]: ...
def history(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Every = 1,
    rule: Rules | None = None,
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
    array, board = _boards(cells, rule, topology)
    chances = _arguments.chances(synchrony, noise, seed)
    generations = whole("generations", generations)
    interval = _arguments.interval(every)
    records = _records(generations, interval)
    shape = (*array.shape[:-2], records, *array.shape[-2:])
    result = _empty_cells(shape, array.size * records, array.itemsize, _RECORD_LESS)
    _native.history(as_bytes(array, board.states), board, chances, generations, interval, result)
    return _with_dtype(result, array.dtype, board.states)


def populations(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Every = 1,
    rule: Rules | None = None,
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
    chances = _arguments.chances(synchrony, noise, seed)
    return _counts(cells, generations, every, rule, topology, chances, with_changes=False)


def activity(
    cells: ArrayLike,
    generations: Whole,
    *,
    every: Every = 1,
    rule: Rules | None = None,
    topology: str | None = None,
    synchrony: float = 1.0,
    noise: float = 0.0,
    seed: Whole | None = None,
) -> Activity:
    """What `populations` gives, with the births and deaths in the one generation before each.

    >>> found = activity([[1, 1, 1], [0, 0, 0]], 2)
    >>> found.populations.tolist(), found.births.tolist(), found.deaths.tolist()
    ([3, 2, 0], [0, 1, 0], [0, 2, 2])
    """
    chances = _arguments.chances(synchrony, noise, seed)
    counts = _counts(cells, generations, every, rule, topology, chances, with_changes=True)
    recorded = recorded_generations(generations, every)
    return Activity(recorded, counts[..., 0], counts[..., 1], counts[..., 2])


def recorded_generations(generations: Whole, every: Every = 1) -> NDArray[np.uint64]:
    """The generation of each record of `history` or `populations`.

    `every="log"` records each generation at first, and then twenty a decade.

    >>> recorded_generations(25, 10).tolist()
    [0, 10, 20, 25]
    >>> recorded_generations(150, "log")[-5:].tolist()
    [100, 112, 125, 140, 150]
    """
    generations = whole("generations", generations)
    interval = _arguments.interval(every)
    if interval is None:
        return np.array(_native.recorded(generations), np.uint64)
    records = _records(generations, interval)
    check_room(8 * records, _RECORD_LESS)
    recorded = np.arange(records, dtype=np.uint64)
    recorded *= np.uint64(interval)
    recorded[-1] = generations
    return recorded


def _counts(
    cells: ArrayLike,
    generations: Whole,
    every: Every,
    rule: Rules | None,
    topology: str | None,
    chances: tuple[float, float, int] | None,
    *,
    with_changes: bool,
) -> NDArray[np.int64]:
    generations = whole("generations", generations)
    interval = _arguments.interval(every)
    records = _records(generations, interval)
    each = (records, 3) if with_changes else (records,)
    if isinstance(cells, Universe) and cells.size is None:
        rules = np.asarray(cells.rule if rule is None else rule, object)
        board = _board(cells, rule if rules.ndim == 0 else _arguments.LIFE, topology, 4)
        if board.is_unbounded:
            if chances is not None:
                raise ValueError("random updates need a board, and not the unbounded plane")
            if rules.ndim:
                # This checks them all before the first runs.
                board.with_rules(rules.ravel().tolist(), 1)
            check_room(16 * rules.size * math.prod(each), _RECORD_LESS)
            counts = [
                cells._handle.counts(rule.partition(":")[0], generations, interval, with_changes)
                for rule in rules.flat
            ]
            return np.array(counts, np.int64).reshape(rules.shape + each)
    array, board = _boards(cells, rule, topology, 5)
    shape = array.shape[:-2] + each
    check_room(8 * math.prod(shape), _RECORD_LESS)
    result = np.empty(shape, np.uint64)
    states = as_bytes(array, board.states)
    _native.counts(states, board, chances, generations, interval, with_changes, result)
    # Differences of unsigned counts would wrap around.
    return result.view(np.int64)


def _boards(
    cells: ArrayLike, rule: Rules | None, topology: str | None, stacklevel: int = 4
) -> tuple[NDArray[Any], _native.Board]:
    """The cells as an array with a board for each rule, and what else is known of those boards."""
    if type(cells) is np.ndarray and (rule is None or type(rule) is str):
        return as_boards(cells), _board(cells, rule, topology, stacklevel)
    parts = cells if isinstance(cells, list | tuple) else [cells]
    universes = [part for part in parts if isinstance(part, Universe)]
    if rule is None and len(universes) == len(parts) and len({u.rule for u in universes}) > 1:
        rule = [universe.rule for universe in universes]
    is_one_rule = rule is None or isinstance(rule, str)
    board = _board(cells, rule if is_one_rule else _arguments.LIFE, topology, stacklevel)
    if isinstance(cells, Universe) and board.is_unbounded:
        raise ValueError(
            "an array has edges, and the unbounded plane has none; use the Universe's own step(), "
            "or pass topology="
        )
    array = as_boards(cells)
    if not is_one_rule:
        array, board = _with_rules(array, board, rule)
    # A universe's states are no ages, so the rule must have them all.
    for universe in universes:
        if universe.states > board.states:
            check_states(np.asarray(universe), board.states)
    return array, board


def _board(cells: ArrayLike, rule: Any, topology: str | None, stacklevel: int) -> _native.Board:
    board, doubts = _array_board(*rule_and_topology(cells, rule, topology))
    for doubt in doubts:
        warnings.warn(doubt, LifegridWarning, stacklevel=stacklevel)
    return board


def _with_rules(
    array: NDArray[Any], board: _native.Board, rules: object
) -> tuple[NDArray[Any], _native.Board]:
    shape: tuple[int, ...]
    if isinstance(rules, list) and not (rules and isinstance(rules[0], list | tuple | np.ndarray)):
        shape = (len(rules),)
    elif isinstance(rules, Sequence | np.ndarray) and not isinstance(rules, bytes):
        table = np.asarray(rules, object)
        shape, rules = table.shape, table.ravel().tolist()
    else:
        raise TypeError(f"rule must be a string or a list of them, not {type(rules).__name__}")
    if array.ndim == 2:
        array = np.broadcast_to(array, shape + array.shape)
    batch = array.shape[:-2]
    if batch[: len(shape)] != shape:
        raise ValueError(f"the rules have the shape {shape}, but the batch of boards has {batch}")
    assert isinstance(rules, list)
    check_room(_RULE_BYTES * math.prod(batch))
    board = board.with_rules(rules, math.prod(batch[len(shape) :]))
    if board.states > 2:
        highest = array.max(axis=(-2, -1)).ravel()
        for index in np.flatnonzero(highest >= np.array(board.own_states()))[:1]:
            raise ValueError(f"board {index} has the state {highest[index]}, which its rule lacks")
    return array, board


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


def _records(generations: int, interval: int | None) -> int:
    if interval is None:
        return len(_native.recorded(generations))
    return -(-generations // interval) + 1

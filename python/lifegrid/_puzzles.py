"""The candy game and the bulb switcher."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from . import _native
from ._arguments import Whole, whole


@dataclass(frozen=True)
class CandyGame:
    """How the candy game ends if both play their best."""

    first: int
    """The total of the player who moves first."""
    second: int
    """The other's total."""
    moves: str
    """A best line of play: "L" or "R" for the end that each move takes from."""

    @property
    def margin(self) -> int:
        """The first player's total less the second's. The first wins only if it is above 0."""
        return self.first - self.second


def candy(scores: Iterable[Whole]) -> CandyGame:
    """Solves the game in which two players take turns to take a score from either end of a row.

    >>> game = candy([1, 5, 233, 7])
    >>> game.first, game.second, game.margin
    (234, 12, 222)
    """
    if isinstance(scores, np.ndarray) and scores.ndim == 1 and scores.dtype.kind == "i":
        row = np.array(scores, np.int64)
    else:
        row = np.array([whole("a score", score, -(2**63), 2**63 - 1) for score in scores], np.int64)
    return CandyGame(*_native.candy(row))


def bulbs(n: Whole, presses: Whole) -> int:
    """How many states `n` bulbs can be in after exactly so many presses of four buttons.

    The bulbs start on. The buttons flip all, the even ones, the odd ones, and 1, 4, 7 and so on.

    >>> bulbs(7, 1)
    4
    """
    return _native.bulbs(whole("n", n, 1), whole("presses", presses))

"""Conway's Game of Life, and the other rules of its kind, for NumPy.

`step`, `history` and `populations` go from array to array, for one board or many at once.
A `Universe` adds files, the unbounded plane, HashLife, boards beyond memory and checkpoints.

>>> import lifegrid
>>> lifegrid.step([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).tolist()
[[0, 1, 0], [0, 1, 0], [0, 1, 0]]
"""

from . import _native
from ._batch import activity, history, populations, recorded_generations, step
from ._census import Census, Tally, census
from ._findings import Activity, Difference, Period
from ._puzzles import CandyGame, bulbs, candy
from ._reports import LifegridWarning, Progress
from ._universe import Universe

__all__ = [
    "Activity",
    "CandyGame",
    "Census",
    "Difference",
    "LifegridWarning",
    "Period",
    "Progress",
    "Tally",
    "Universe",
    "activity",
    "bulbs",
    "candy",
    "census",
    "history",
    "populations",
    "recorded_generations",
    "step",
]
__version__: str = _native.VERSION

# Pickles and tracebacks must name the public home, since the private modules may move.
for _public in (CandyGame, Census, Difference, LifegridWarning, Period, Progress, Tally, Universe):
    _public.__module__ = __name__

"""What lifegrid tells its caller besides results: progress and warnings."""

from dataclasses import dataclass


class LifegridWarning(UserWarning):
    """A file is doubtful or leaves something out, a turn changes a run, or the like."""


@dataclass(frozen=True)
class Progress:
    """How far a call of `Universe.step` has come."""

    generation: int
    """The generation reached."""
    fraction: float
    """The share of the work that is done, from 0 to 1."""
    seconds_left: float | None
    """The time to the goal at the mean speed so far, if it can be told."""

"""What `Universe.diff` and `Universe.period` find."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Difference:
    """How the cells of two universes differ. It is true if they do. Places are the first's."""

    same: bool
    """Whether no cell differs, and they are not boards of two sizes."""
    count: int
    """How many cells are in different states."""
    only_in_first: int
    """How many are dead in the second alone."""
    only_in_second: int
    """How many are dead in the first alone."""
    first_places: list[tuple[int, int]]
    """The (x, y) of up to ten of them, in reading order."""
    offset: tuple[int, int]
    """Where the (0, 0) of the second was put. It is (0, 0) unless just one is a board."""
    displacement: tuple[int, int] | None
    """How far right and down the cells have moved, if the second is only the first moved."""
    in_other_states: int = field(default=0, repr=False)
    """How many differ and are dead in neither, which takes more than two states."""

    def __bool__(self) -> bool:
        return not self.same


@dataclass(frozen=True)
class Period:
    """How a still life, an oscillator or a spaceship repeats."""

    generations: int
    """The fewest generations after which the cells are back, in their place or moved."""
    displacement: tuple[int, int]
    """How far right and down they move in that time."""
    speed: str | None
    """The speed of a spaceship, such as "c/4 diagonal" or "(2,1)c/6"."""
    start: int
    """The first generation that comes back, which may lie ahead."""
    apgcode: str | None = field(default=None, compare=False, repr=False)
    """Catagolue's name for the cells. On a board they have none if they need its edges."""
    name: str | None = field(default=None, compare=False, repr=False)
    """Their common name, if they are one of the best known objects."""


@dataclass(frozen=True, eq=False)
class Activity:
    """What `activity` has counted. All but `generations` have the shape that `populations` gives."""

    generations: NDArray[np.uint64]
    """The generation of each record, counted from the first."""
    populations: NDArray[np.int64]
    births: NDArray[np.int64]
    """The cells that were dead in the one generation before each record, and are not in it."""
    deaths: NDArray[np.int64]
    """Those that are dead in it, and were not before. Both are 0 in the first record."""

from collections.abc import Callable, Mapping
from typing import Final, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "VERSION",
    "Board",
    "Handle",
    "Resources",
    "bulbs",
    "candy",
    "from_packed",
    "history",
    "load",
    "memory_budget",
    "populations",
    "random",
    "step",
    "unpickle",
]

_Bytes: TypeAlias = NDArray[np.uint8]
_Area: TypeAlias = tuple[int, int, int, int]

VERSION: Final[str]

@final
class Board:
    def __new__(cls, rule: str | None, topology: str | None, size: str | None) -> Board: ...

@final
class Resources:
    def __new__(cls, memory: str | None, work_dir: str | None) -> Resources: ...

@final
class Handle:
    @property
    def rule(self) -> str: ...
    @property
    def topology(self) -> str: ...
    @property
    def size(self) -> tuple[int, int] | None: ...
    def generation(self) -> int: ...
    def population(self) -> int: ...
    def bounding_box(self) -> _Area | None: ...
    def step(
        self,
        generations: int,
        engine: str,
        stop_when_stable: bool,
        checkpoint: str | None,
        checkpoint_every: float | None,
        progress: Callable[[int, float, float | None], object] | None,
        warn: Callable[[str], object],
    ) -> int | None: ...
    def pbm(self, area: _Area | None) -> _Bytes: ...
    def pickle(self) -> bytes: ...
    def save(self, path: str, format: str | None) -> list[str]: ...
    def picture(self, area: _Area | None, look: Mapping[str, object]) -> tuple[bytes, list[str]]: ...
    def copy(self) -> Handle: ...
    def equals(self, other: Handle) -> bool: ...

def memory_budget() -> int: ...
def step(cells: _Bytes, board: Board, generations: int, out: _Bytes) -> None: ...
def history(cells: _Bytes, board: Board, generations: int, every: int, out: _Bytes) -> None: ...
def populations(
    cells: _Bytes, board: Board, generations: int, every: int, out: NDArray[np.uint64]
) -> None: ...
def load(
    path: str,
    board: Board,
    resources: Resources,
    at: tuple[int, int] | None,
    format: str | None,
    alive: str | None,
    skip_lines: int,
    invert: bool,
) -> tuple[Handle, list[str]]: ...
def from_packed(
    bits: _Bytes, width: int, board: Board, resources: Resources, at: tuple[int, int] | None
) -> Handle: ...
def random(board: Board, resources: Resources, density: float, seed: int) -> Handle: ...
def unpickle(file: bytes) -> Handle: ...
def candy(scores: NDArray[np.int64]) -> tuple[int, int, str]: ...
def bulbs(n: int, presses: int) -> int: ...

"""Checks of the arguments that are not arrays."""

import operator
import os
import secrets
from collections.abc import Iterable, Sequence
from typing import Literal, SupportsIndex, TypeAlias

import numpy as np

from . import _native

Whole: TypeAlias = SupportsIndex | float
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Size: TypeAlias = SupportsIndex | str | Sequence[SupportsIndex]
Signs: TypeAlias = str | float | Iterable[str | float]
Every: TypeAlias = Whole | Literal["log"]
Area: TypeAlias = tuple[int, int, int, int]

LIFE = "B3/S23"
LARGEST_COUNT = 2**64 - 1
LONGEST_SIDE = 2**40
FURTHEST = 2**62


def whole(name: str, value: Whole, least: int = 0, most: int = LARGEST_COUNT) -> int:
    """`value` as an `int`. A float is allowed for the sake of counts such as 1e6."""
    if type(value) is not int:
        value = _convert(name, value)
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


def _convert(name: str, value: Whole) -> int:
    if isinstance(value, float | np.floating):
        if not float(value).is_integer():
            raise ValueError(f"{name} must be a whole number, not {value}")
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None


def interval(every: Every) -> int | None:
    """None for "log"."""
    if not isinstance(every, str):
        return whole("every", every, 1)
    if every != "log":
        raise TypeError(f"every must be a whole number or 'log', not {every!r}")
    return None


def choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if value.lower() not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value.lower()


def signs(alive: Signs | None) -> list[str]:
    """The signs for a live cell. A string is one sign, however long it is."""
    if alive is None:
        return []
    several = alive if isinstance(alive, Iterable) and not isinstance(alive, str) else [alive]
    texts = [str(sign).strip() for sign in several]
    if not texts or "" in texts:
        raise ValueError("alive must be a character, a word or a number, or a sequence of them")
    return texts


def point(name: str, value: Sequence[Whole] | None) -> tuple[int, int] | None:
    if value is None:
        return None
    if len(value) != 2:
        raise ValueError(f"{name} must be (x, y), not {value!r}")
    return whole(name, value[0], -FURTHEST, FURTHEST), whole(name, value[1], -FURTHEST, FURTHEST)


def area(region: Sequence[Whole], longest: int = LONGEST_SIDE) -> Area:
    if len(region) != 4:
        raise ValueError(f"a region must be (x, y, width, height), not {region!r}")
    x = whole("x", region[0], -FURTHEST, FURTHEST - 1)
    y = whole("y", region[1], -FURTHEST, FURTHEST - 1)
    width = whole("width", region[2], 1, min(longest, FURTHEST - x))
    height = whole("height", region[3], 1, min(longest, FURTHEST - y))
    return x, y, width, height


def board(
    rule: str | None, topology: str | None, size: Size | None, *, is_soup: bool = False
) -> _native.Board:
    for name, text in (("rule", rule), ("topology", topology)):
        if not isinstance(text, str | None):
            raise TypeError(f"{name} must be a string, not {type(text).__name__}")
    return _native.Board(rule, topology, None if size is None else size_text(size), is_soup)


def chances(synchrony: float, noise: float, seed: Whole | None) -> tuple[float, float, int] | None:
    """None if nothing is random. Without a seed, a fresh one is drawn."""
    if synchrony == 1 and noise == 0:
        return None
    for name, chance in (("synchrony", synchrony), ("noise", noise)):
        if isinstance(chance, str):
            raise TypeError(f"{name} must be a number from 0 to 1, not str")
    return synchrony, noise, secrets.randbits(64) if seed is None else whole("seed", seed)


def size_text(size: Size) -> str:
    if isinstance(size, str):
        return size
    sides = np.atleast_1d(np.asarray(size, dtype=object))
    if sides.shape not in ((1,), (2,)):
        raise ValueError(f"size must be (width, height) or one side of a square, not {size!r}")
    return "x".join(str(whole("size", side, 1, LONGEST_SIDE)) for side in sides)


def resources(memory: Whole | str | None, work_dir: Path | None) -> _native.Resources:
    if memory is not None and not isinstance(memory, str):
        memory = str(whole("memory", memory))
    # The universe outlives this call, and the current directory may change meanwhile.
    directory = None if work_dir is None else os.path.abspath(path(work_dir))
    return _native.Resources(memory, directory)


def look(
    pixels: Whole | None,
    cell_size: Whole | None,
    grid: bool | str | None,
    live_color: str | None,
    dead_color: str | None,
) -> dict[str, object]:
    if pixels is not None and cell_size is not None:
        raise ValueError("pass pixels= or cell_size=, not both")
    if not isinstance(grid, bool | np.bool_ | str | None):
        raise TypeError(f"grid must be True, False or a colour, not {type(grid).__name__}")
    colors = {"live_color": live_color, "dead_color": dead_color}
    for name, text in colors.items():
        if not isinstance(text, str | None):
            raise TypeError(f"{name} must be a string, not {type(text).__name__}")
    return {
        "pixels": whole("pixels", 512 if pixels is None else pixels, 1, 8192),
        "cell_size": None if cell_size is None else whole("cell_size", cell_size, 1, 65535),
        "grid": grid,
        **colors,
    }


def path(value: Path) -> str:
    text = os.fsdecode(value)
    if "\0" in text:
        raise ValueError("a path cannot hold a null character")
    return text

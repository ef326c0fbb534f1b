"""Counts of the objects that patterns and soups leave."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from . import _native
from ._arguments import LIFE, Path, Whole, whole

_LONGEST_LIVED = 3


@dataclass(frozen=True)
class Tally:
    """One row of a `Census`."""

    apgcode: str
    """Catagolue's name for the object, such as "xs4_33"."""
    name: str | None
    """Its common name, if it is one of the best known."""
    count: int
    """How many there are."""
    share: float
    """Their part of all the objects, from 0 to 1."""
    first_soup: str | None
    """In a census of soups, the name of the first that left one."""


@dataclass(frozen=True, eq=False, repr=False)
class Census(Mapping[str, int]):
    """A mapping from apgcodes to counts, commonest first. `+` adds two."""

    tallies: tuple[Tally, ...]
    """All that is known of each kind of object, in the same order."""
    soups: int = 0
    """How many soups were run."""
    unsettled: int = 0
    """How many of those do not settle."""
    longest_lived: tuple[tuple[str, int], ...] = ()
    """The names and lifespans of the three soups that settle last."""

    @cached_property
    def _counts(self) -> dict[str, int]:
        return {tally.apgcode: tally.count for tally in self.tallies}

    @property
    def total(self) -> int:
        """How many objects there are."""
        return sum(self.values())

    def __getitem__(self, apgcode: str) -> int:
        return self._counts[apgcode]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self.tallies)

    def __repr__(self) -> str:
        return f"<Census: {self.total} objects of {len(self)} kinds>"

    def __add__(self, other: Census) -> Census:
        if not isinstance(other, Census):
            return NotImplemented
        counts = Counter(self) + Counter(other)
        total = sum(counts.values())
        latest_first = sorted(
            self.tallies + other.tallies, key=lambda it: _order(it.first_soup), reverse=True
        )
        earliest = {tally.apgcode: tally for tally in latest_first}
        tallies = [replace(earliest[it], count=n, share=n / total) for it, n in counts.items()]
        lives = sorted(
            self.longest_lived + other.longest_lived, key=lambda it: (-it[1], _order(it[0]))
        )
        return Census(
            tuple(sorted(tallies, key=lambda it: (-it.count, it.apgcode))),
            self.soups + other.soups,
            self.unsettled + other.unsettled,
            tuple(lives[:_LONGEST_LIVED]),
        )


def _order(soup: str | None) -> tuple[bool, int, str]:
    """Of two names with one seed, the shorter has the lower number."""
    return soup is None, len(soup or ""), soup or ""


def from_counts(counts: Mapping[str, Any]) -> Census:
    tallies = tuple(Tally(*tally) for tally in counts["tallies"])
    return Census(tallies, counts["soups"], counts["unsettled"], tuple(counts["longest_lived"]))


def census(
    soups: Whole,
    *,
    seed: str = _native.SEED,
    first: Whole = 0,
    symmetry: str = "C1",
    rule: str = LIFE,
    per_soup: Path | None = None,
) -> Census:
    """Runs the soups of apgsearch on all cores, and counts the objects that they leave.

    After Ctrl-C, the `KeyboardInterrupt` has the `census` of the soups so far.

    Args:
        soups: How many to run. Each is named by the `seed` and then its number.
        seed: What each name starts with.
        first: The number of the first soup.
        symmetry: One of apgsearch's 16, such as "C1", "D2_+1" or "D8_4".
        rule: Any rule without B0. One that explodes raises `ValueError`.
        per_soup: A CSV to write with the objects of each soup.

    >>> census(100, seed="example").tallies[0].name
    'block'
    """
    path = None if per_soup is None else os.fsdecode(per_soup)
    try:
        counts = _native.census(
            whole("soups", soups), whole("first", first), seed, symmetry, rule, path
        )
    except BaseException as interruption:
        if "counts" in vars(interruption):
            vars(interruption)["census"] = from_counts(vars(interruption).pop("counts"))
        raise
    return from_counts(counts)

"""Lifespans, apgcodes and the census."""

import csv
import os
import pickle
import signal
import threading
from pathlib import Path

import pytest

import lifegrid
from lifegrid import Census, Universe

ROOT = Path(__file__).resolve().parents[2]


def test_a_pattern() -> None:
    pentomino = Universe.load(ROOT / "data/r-pentomino.rle")
    found = pentomino.census()
    assert (pentomino.lifespan(), found.total, found["xq4_153"]) == (1103, 25, 6)
    assert found.tallies[0] == lifegrid.Tally("xs4_33", "block", 8, 0.32, None)
    assert pentomino.generation == 0
    assert pentomino.lifespan(1000) is None
    with pytest.raises(ValueError, match="pass more generations="):
        pentomino.census(1000)


def test_a_code_reads_as_a_pattern_and_comes_back() -> None:
    period = Universe.load("xp15_4r4z4r4").period()
    assert period is not None
    assert (period.apgcode, period.name) == ("xp15_4r4z4r4", "pentadecathlon")


def test_soups_leave_what_they_do_in_apgluxe() -> None:
    lines = (ROOT / "tests/census/C1.txt").read_text().splitlines()[:20]
    expected = [[name, *it.split("=")] for name, *rest in map(str.split, lines) for it in rest]
    found = lifegrid.census(soups=20, seed="example", per_soup="rows.csv")
    with open("rows.csv", newline="") as rows:
        assert list(csv.reader(rows))[1:] == expected
    assert found.total == sum(int(count) for _, _, count in expected)
    name, lifespan = found.longest_lived[0]
    assert Universe.soup(name).lifespan() == lifespan
    assert Universe.soup("example0").census() == lifegrid.census(1, seed="example")


def test_ranges_add_up_and_pickle() -> None:
    def search(soups: int, first: int) -> Census:
        return lifegrid.census(soups, first=first, symmetry="D2_x", rule="HighLife")

    both = pickle.loads(pickle.dumps(search(12, 8) + search(8, 0)))
    whole = search(20, 0)
    assert (both.tallies, both.soups, both.longest_lived) == (
        whole.tallies,
        20,
        whole.longest_lived,
    )


def test_ctrl_c_keeps_the_counts() -> None:
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as interruption:
        lifegrid.census(10**12)
    found = vars(interruption.value)["census"]
    assert found.tallies == lifegrid.census(found.soups).tallies


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("rule", "B2/S", "exploding"), ("symmetry", "C3", "D8_4"), ("seed", "=1", "formula")],
)
def test_refusals(name: str, value: str, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        lifegrid.census(100, **{name: value})  # type: ignore[arg-type]

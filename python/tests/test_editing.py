"""Cropping, turning, pasting, comparing and periods, against NumPy's own."""

from collections.abc import Callable

import numpy as np
import pytest
from reference import GLIDER, assert_same, soup

from lifegrid import Difference, LifegridWarning, Period, Universe


def test_cropping_and_turning_are_numpys() -> None:
    cells = soup(70, 131)
    board = Universe(cells, topology="torus")
    assert_same(board.cropped(5, 60, 100, 9), cells[60:69, 5:105])
    for quarters in range(-1, 5):
        assert_same(board.rotated(90 * quarters), np.rot90(cells, -quarters))
    assert_same(board.flipped("horizontal"), np.fliplr(cells))
    assert_same(board.flipped("vertical"), np.flipud(cells))
    assert board.rotated(90).topology == "torus"
    assert_same(board, cells)


def test_a_turn_that_changes_the_run_gives_a_warning() -> None:
    with pytest.warns(LifegridWarning, match="lacks this symmetry") as caught:
        Universe(GLIDER, rule="B2/S34H").flipped("vertical")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("mode", ["or", "xor", "copy"])
def test_pasting(mode: str) -> None:
    cells = soup(50, 200)
    patch = soup(9, 70, seed=1)
    board = Universe(cells)
    board.paste(patch, (61, 40), mode=mode)
    under = cells[40:49, 61:131]
    under[...] = {"or": under | patch, "xor": under ^ patch, "copy": patch}[mode]
    assert_same(board, cells)


def test_a_universe_can_be_pasted_into_itself_and_stepped_on() -> None:
    fleet = Universe(GLIDER, topology="unbounded")
    fleet.step(400)
    for doubling in range(40):
        fleet.step(4, engine="hashlife")
        fleet.paste(fleet, (32 << doubling, 0))
    assert (fleet.population, fleet.generation) == (5 << 40, 560)
    assert fleet.period() == Period(4, (1, 1), "c/4 diagonal", 560)


def test_a_paste_that_does_not_fit_changes_nothing() -> None:
    board = Universe(GLIDER, size=5)
    before = board.copy()
    with pytest.raises(ValueError, match="not within"):
        board.paste(GLIDER, (3, 0), mode="copy")
    assert board == before


def test_differences() -> None:
    first = soup(40, 70)
    second = soup(40, 70, seed=1)
    difference = Universe(first).diff(second)
    assert difference
    assert difference.count == np.count_nonzero(first != second)
    assert difference.only_in_first == np.count_nonzero(first > second)
    assert difference.first_places == [(x, y) for y, x in np.argwhere(first != second)[:10]]
    assert_same(Universe(first) ^ Universe(second), first ^ second)

    board = Universe(first)
    assert board.diff(board) == Difference(True, 0, 0, 0, [], (0, 0), None)
    assert not board.diff(Universe(first, rule="B36/S23"))
    assert (board ^ board).population == 0


def test_periods() -> None:
    blinker = Universe([[1, 1, 1]], size=5)
    assert blinker.period() == Period(2, (0, 0), None, 0)
    assert blinker.period(1) is None
    assert blinker.generation == 0
    assert Universe([[1]]).period() is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda glider: glider.rotated(45), "multiple of 90"),
        (lambda glider: glider.flipped("diagonal"), "'horizontal' or 'vertical'"),
        (lambda glider: glider.cropped(0, 0, 0, 1), "width"),
        (lambda glider: glider.paste(GLIDER, mode="and"), "mode must be"),
        (lambda glider: glider.paste(GLIDER, (1,)), "at must be"),
        (lambda glider: glider.period(0), "generations"),
    ],
)
def test_bad_values(call: Callable[[Universe], object], words: str) -> None:
    with pytest.raises(ValueError, match=words):
        call(Universe(GLIDER))

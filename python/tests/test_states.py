"""Rules with more states or a longer range, and random updates."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from reference import assert_same, soup

import lifegrid
from lifegrid import Universe


def counts(alive: NDArray[np.bool_], reach: int) -> NDArray[np.int64]:
    """The live cells in the square around each cell of a torus, itself too."""
    shifts = range(-reach, reach + 1)
    rolled = [np.roll(alive, (y, x), (-2, -1)) for y in shifts for x in shifts]
    total: NDArray[np.int64] = np.sum(rolled, axis=0)
    return total


def star_wars(cells: NDArray[np.uint8]) -> NDArray[np.uint8]:
    count = counts(cells == 1, 1)
    lives = np.where(cells == 0, count == 2, (cells == 1) & (count >= 4) & (count <= 6))
    return np.where(lives, 1, np.where(cells == 0, 0, (cells + 1) % 4)).astype(np.uint8)


def states(*shape: int) -> NDArray[np.uint8]:
    return np.random.default_rng(2).integers(0, 4, shape, dtype=np.uint8)


@pytest.mark.parametrize("shape", [(20, 70), (5, 9, 9)])
def test_generations(shape: tuple[int, ...]) -> None:
    expected = [states(*shape)]
    for _ in range(6):
        expected.append(star_wars(expected[-1]))
    history = np.stack(expected, axis=-3)
    rule, torus = "Star Wars", "torus"
    assert_same(lifegrid.step(expected[0], 6, rule=rule, topology=torus), expected[6])
    assert_same(lifegrid.history(expected[0], 6, rule=rule, topology=torus), history)
    populations = lifegrid.populations(expected[0], 6, rule=rule, topology=torus)
    assert_same(populations, np.count_nonzero(history, axis=(-2, -1)))


def test_larger_than_life() -> None:
    cells = soup(3, 40, 50)
    count = counts(cells == 1, 5)
    expected = (count >= 34) & (count <= np.where(cells, 58, 45))
    assert_same(lifegrid.step(cells, rule="Bugs", topology="torus"), expected)


def test_no_dtype_drops_a_state() -> None:
    lone = np.ones((1, 1), bool)
    assert lifegrid.step(lone, 2, rule="Star Wars").tolist() == [[3]]
    assert lifegrid.step(lone.astype(np.int8), 199, rule="23/3/256").tolist() == [[200]]
    assert lifegrid.step(lone.astype(float), rule="Star Wars").dtype == float
    with pytest.raises(ValueError, match="must hold 4 states"):
        lifegrid.step(lone, rule="Star Wars", out=lone)
    for value in (4, 260):
        with pytest.raises(ValueError, match=f"the state {value}"):
            lifegrid.step([[value]], rule="Star Wars")
        with pytest.raises(ValueError, match=f"the state {value}"):
            Universe([[value]], rule="Star Wars")


def test_a_universe_keeps_its_states() -> None:
    cells = states(20, 70)
    universe = Universe(cells, rule="Star Wars", topology="torus")
    assert universe.states == 4
    assert universe.population == np.count_nonzero(cells)
    assert_same(universe.region(3, 2, 10, 5), cells[2:7, 3:13])
    assert_same(universe.rotated(90), np.rot90(cells, -1))
    assert_same(lifegrid.step(universe), star_wars(cells))
    assert_same(Universe(universe), cells)
    assert pickle.loads(pickle.dumps(universe)) == universe

    later = universe.copy()
    later.step()
    later.save("later.rle")
    assert_same(Universe.load("later.rle"), star_wars(cells))
    neither_dead = (cells != star_wars(cells)) & (cells > 0) & (star_wars(cells) > 0)
    assert universe.diff(later).in_other_states == neither_dead.sum()

    later.paste([[3, 2]], (1, 1), mode="copy")
    assert later.region(1, 1, 2, 1).tolist() == [[3, 2]]


def test_what_holds_two_states_refuses_more() -> None:
    universe = Universe([[0, 1, 2]], rule="Brian's Brain")
    with pytest.raises(ValueError, match="two states"):
        universe.to_packed()
    with pytest.raises(ValueError, match="two states"):
        universe.save("row.png")
    with pytest.raises(ValueError, match="the state 2"):
        lifegrid.step(universe, rule="Life")
    assert not Path("row.png").exists()


def test_one_seed_gives_one_history() -> None:
    cells = soup(3, 30, 40)
    stepped = lifegrid.step(cells, 9, synchrony=0.8, noise=0.01, seed=5)
    assert_same(lifegrid.history(cells, 9, synchrony=0.8, noise=0.01, seed=5)[:, 9], stepped)
    for index, board in enumerate(cells):
        universe = Universe(board)
        for generations in (4, 5):
            universe.step(generations, synchrony=0.8, noise=0.01, seed=5 + index)
        assert_same(universe, stepped[index])
    assert universe.rule == "B3/S23"
    universe.step()
    assert_same(universe, lifegrid.step(stepped[-1]))


def test_a_loop_without_a_seed_draws_afresh() -> None:
    empty = np.zeros((64, 64), np.uint8)
    assert (lifegrid.step(empty, noise=0.5) != lifegrid.step(empty, noise=0.5)).any()


def test_bad_chances_are_refused() -> None:
    with pytest.raises(ValueError, match="from 0 to 1"):
        lifegrid.step([[1]], synchrony=1.5)
    with pytest.raises(ValueError, match="need a board"):
        Universe([[1]], topology="unbounded").step(noise=0.1)
    with pytest.raises(ValueError, match="random updates"):
        Universe([[1]]).step(9, noise=0.1, stop_when_stable=True)

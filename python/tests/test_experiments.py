"""A rule for each board, and births and deaths."""

from typing import Any

import numpy as np
import pytest
import reference
from reference import GLIDER, assert_same, soup

import lifegrid
from lifegrid import Universe


def life_like(count: int) -> list[str]:
    sets = np.random.default_rng(3).integers(0, 2, (count, 2, 9))
    digits = [["".join(map(str, np.flatnonzero(part))) for part in rule] for rule in sets]
    return [f"B{born}/S{stay}" for born, stay in digits]


@pytest.mark.parametrize("shape", [(600, 12, 9), (3, 32, 32), (2, 300, 300), (0, 4, 4)])
@pytest.mark.parametrize("generations", [1, 7])
def test_each_board_follows_its_own_rule(shape: tuple[int, int, int], generations: int) -> None:
    boards, rules = soup(*shape), life_like(shape[0])
    expected = np.zeros_like(boards)
    for index, rule in enumerate(rules):
        expected[index] = reference.step(boards[index], generations, rule, "torus")
    assert_same(lifegrid.step(boards, generations, rule=rules, topology="torus"), expected)
    history = lifegrid.history(boards, generations, rule=tuple(rules), topology="torus")
    assert_same(history[:, -1], expected)
    counts = lifegrid.populations(boards, generations, rule=np.array(rules), topology="torus")
    assert_same(counts[:, -1], expected.sum(axis=(1, 2)))


@pytest.mark.parametrize("rules", [["B2-a/S12", "B2/S34H", "Life"], ["Bugs", "Star Wars", "Seeds"]])
def test_other_families_may_be_mixed(rules: list[str]) -> None:
    boards = soup(90, 20, 20)
    stepped = lifegrid.step(boards, 5, rule=rules * 30)
    for index, rule in enumerate(rules):
        assert_same(stepped[index::3], lifegrid.step(boards[index::3], 5, rule=rule))
    universes = [Universe(board, rule=rule) for board, rule in zip(boards, rules, strict=False)]
    assert_same(lifegrid.step(universes, 5), stepped[:3])


def test_any_leading_axes_are_a_batch() -> None:
    boards, rules = soup(6, 10, 11), life_like(6)
    expected = lifegrid.step(boards, 3, rule=rules)
    assert_same(lifegrid.step(boards[:, None], 3, rule=rules), expected[:, None])
    grid = boards.reshape(2, 3, 10, 11)
    assert_same(lifegrid.step(grid, 3), reference.step(grid, 3))
    assert_same(lifegrid.step(grid, 3, rule=[rules[:3], rules[3:]]), expected.reshape(grid.shape))
    by_row = [reference.step(grid[row], 3, rules[row]) for row in range(2)]
    assert_same(lifegrid.step(grid, 3, rule=rules[:2]), by_row)
    assert lifegrid.history(grid, 4).shape == (2, 3, 5, 10, 11)
    assert lifegrid.populations(grid, 4).shape == (2, 3, 5)


def test_one_board_under_many_rules_is_a_batch() -> None:
    board, rules = soup(10, 11), life_like(4)
    assert_same(lifegrid.step(board, rule=rules), [reference.step(board, 1, it) for it in rules])
    glider = Universe(GLIDER, topology="unbounded")
    assert lifegrid.populations(glider, 1, rule=["Life", "B/S"]).tolist() == [[5, 5], [5, 0]]


@pytest.mark.parametrize(
    ("rule", "error", "cause"),
    [
        (["Life"] * 3, ValueError, "shape"),
        (["Life", "B9/S"], ValueError, "rule 1"),
        (["Life:T4,4", "Life"], ValueError, "topology="),
        (["Life", 3], TypeError, "rule 1"),
        ({"Life", "Seeds"}, TypeError, "list"),
    ],
)
def test_bad_rules_are_named(rule: Any, error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        lifegrid.step(soup(2, 4, 4), rule=rule)


def test_each_board_must_have_its_own_rules_states() -> None:
    with pytest.raises(ValueError, match="board 1 has the state 5"):
        lifegrid.step([[5]], 0, rule=["/2/8", "/2/3"])
    with pytest.raises(ValueError, match="topology="):
        lifegrid.populations(Universe(GLIDER, topology="unbounded"), 1, rule=["Life:T3,3"])


@pytest.mark.parametrize("shape", [(300, 9, 9), (70, 90), (2, 2, 40, 40)])
@pytest.mark.parametrize("every", [1, 4, 30, "log"])
def test_activity(shape: tuple[int, ...], every: Any) -> None:
    boards = soup(*shape)
    found = lifegrid.activity(boards, 65, every=every, topology="torus")
    recorded = lifegrid.recorded_generations(65, every).astype(int)
    frames = lifegrid.history(boards, 65, topology="torus")
    now, before = frames[..., recorded, :, :], frames[..., np.maximum(recorded - 1, 0), :, :]
    assert_same(found.generations, recorded)
    assert_same(lifegrid.history(boards, 65, every=every, topology="torus"), now)
    assert_same(found.populations, now.sum(axis=(-2, -1)))
    assert_same(found.births, (now > before).sum(axis=(-2, -1)))
    assert_same(found.deaths, (now < before).sum(axis=(-2, -1)))


def test_the_activity_of_a_pattern() -> None:
    found = lifegrid.activity(Universe(GLIDER, topology="unbounded"), 10**12, every="log")
    assert found.generations[-1] == 10**12
    assert (found.populations == 5).all()
    assert found.births.tolist() == found.deaths.tolist() == [0] + [2] * (len(found.births) - 1)

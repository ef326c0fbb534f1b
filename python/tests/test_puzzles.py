"""`candy` and `bulbs`."""

import numpy as np

from lifegrid import CandyGame, bulbs, candy


def best_margin(scores: list[int]) -> int:
    if not scores:
        return 0
    return max(scores[0] - best_margin(scores[1:]), scores[-1] - best_margin(scores[:-1]))


def test_candy_agrees_with_trying_every_game() -> None:
    for length in range(1, 11):
        scores = np.random.default_rng(length).integers(-9, 99, length, dtype=np.int16)
        game = candy(scores[::-1])
        row = scores[::-1].tolist()
        assert game.margin == best_margin(row)
        taken = [row.pop(0 if move == "L" else -1) for move in game.moves]
        assert (sum(taken[::2]), sum(taken[1::2])) == (game.first, game.second)


def test_candy_at_the_limits() -> None:
    assert candy([]) == CandyGame(0, 0, "")
    assert candy([2**63 - 1] * 5).first == 3 * (2**63 - 1)


def test_bulbs() -> None:
    assert [bulbs(3, presses) for presses in range(5)] == [1, 4, 7, 8, 8]
    assert bulbs(1, 10**18) == 2

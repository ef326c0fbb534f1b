#!/usr/bin/env python3
"""Times `lifegrid.step` beside NumPy's best form, from array to array, on a torus.

The sides take turns, and each keeps its best time. It needs the package: `pip install .`.
"""

import argparse
import functools
import time
from collections.abc import Callable

import lifegrid
import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint8]
SHAPES = [(256, 256), (4096, 4096), (50_000, 25, 25)]
# A side repeats a short job for this long in each turn, so that its best is steady.
TURN_SECONDS = 0.1


def numpy_step(cells: Cells, generations: int) -> Cells:
    for _ in range(generations):
        rows = cells + np.roll(cells, 1, -1) + np.roll(cells, -1, -1)
        total = rows + np.roll(rows, 1, -2) + np.roll(rows, -1, -2)
        # Neighbours | cell is 3 just for three neighbours, or for two and a live cell.
        cells = (((total - cells) | cells) == 3).view(np.uint8)
    return cells


def take_turn(job: Callable[[], Cells]) -> tuple[float, Cells]:
    """The best time of `job`, and its result."""
    best = float("inf")
    deadline = time.perf_counter() + TURN_SECONDS
    while True:
        start = time.perf_counter()
        result = job()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline:
            return best, result


def compare(cells: Cells, generations: int, rounds: int) -> tuple[float, float]:
    """The best times of NumPy and of lifegrid."""
    theirs = functools.partial(numpy_step, cells, generations)
    ours = functools.partial(lifegrid.step, cells, generations, topology="torus")
    their_times = []
    our_times = []
    for _ in range(rounds):
        seconds, expected = take_turn(theirs)
        their_times.append(seconds)
        seconds, result = take_turn(ours)
        our_times.append(seconds)
        if not np.array_equal(result, expected):
            raise SystemExit(f"the results differ for {cells.shape}")
    return min(their_times), min(our_times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side")
    rounds = max(parser.parse_args().rounds, 1)
    print("| boards | generations | NumPy, ms | lifegrid, ms | ratio |")
    print("| --- | --- | --- | --- | --- |")
    for shape in SHAPES:
        cells = np.random.default_rng(1).integers(0, 2, shape, dtype=np.uint8)
        name = "×".join(map(str, shape))
        for generations in (1, 100):
            theirs, ours = compare(cells, generations, rounds)
            times = f"{1e3 * theirs:.4g} | {1e3 * ours:.4g}"
            print(f"| {name} | {generations} | {times} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()

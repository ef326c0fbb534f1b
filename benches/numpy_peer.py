#!/usr/bin/env python3
"""Times `lifegrid.step` beside NumPy's best form, from array to array, on a torus.

The sides take turns, and each keeps its best time. It needs the package: `pip install .`.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import lifegrid
import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint8]
Job = Callable[[], Cells]
SHAPES = [(256, 256), (4096, 4096), (50_000, 25, 25), (10_000, 32, 32)]
EDITS = 1000
# A side repeats a short job for this long in each turn, so that its best is steady.
TURN_SECONDS = 0.1


def neighbours(cells: Cells) -> Cells:
    rows = cells + np.roll(cells, 1, -1) + np.roll(cells, -1, -1)
    total: Cells = rows + np.roll(rows, 1, -2) + np.roll(rows, -1, -2) - cells
    return total


def numpy_step(cells: Cells, generations: int) -> Cells:
    for _ in range(generations):
        # Neighbours | cell is 3 just for three neighbours, or for two and a live cell.
        cells = ((neighbours(cells) | cells) == 3).view(np.uint8)
    return cells


def numpy_own_rules(cells: Cells, generations: int, bits: NDArray[np.uint32]) -> Cells:
    """Bit n of a board's `bits` is birth with n neighbours, and bit 9 + n survival."""
    for _ in range(generations):
        places = neighbours(cells) + 9 * cells
        cells = (bits[:, None, None] >> places).astype(np.uint8) & np.uint8(1)
    return cells


def rule_name(bits: int) -> str:
    born, stay = (
        "".join(str(n) for n in range(9) if bits >> (n + at) & 1) for at in (0, 9)
    )
    return f"B{born}/S{stay}"


def numpy_edits(cells: Cells) -> Cells:
    cells = cells.copy()
    for turn in range(EDITS):
        cells[5, turn % 32] = 1
        cells = numpy_step(cells, 1)
    return cells


def universe_edits(cells: Cells) -> Cells:
    universe = lifegrid.Universe(cells, topology="torus")
    for turn in range(EDITS):
        universe.set(turn % 32, 5, True)
        universe.step()
        cells = np.asarray(universe)
    return cells


def array_edits(cells: Cells) -> Cells:
    cells = cells.copy()
    for turn in range(EDITS):
        cells[5, turn % 32] = 1
        lifegrid.step(cells, out=cells, topology="torus")
    return cells


def take_turn(job: Job) -> tuple[float, Cells]:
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


def compare(name: str, theirs: Job, ours: Job, rounds: int) -> None:
    """Prints the best times of NumPy and of lifegrid."""
    their_times = []
    our_times = []
    for _ in range(rounds):
        seconds, expected = take_turn(theirs)
        their_times.append(seconds)
        seconds, result = take_turn(ours)
        our_times.append(seconds)
        if not np.array_equal(result, expected):
            raise SystemExit(f"the results differ for {name}")
    times = f"{1e3 * min(their_times):.4g} | {1e3 * min(our_times):.4g}"
    print(f"| {name} | {times} | {min(their_times) / min(our_times):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side")
    rounds = max(parser.parse_args().rounds, 1)
    random = np.random.default_rng(1)
    step = partial(lifegrid.step, topology="torus")
    print("| job | NumPy, ms | lifegrid, ms | ratio |")
    print("| --- | --- | --- | --- |")
    for shape in SHAPES:
        cells = random.integers(0, 2, shape, dtype=np.uint8)
        for count in (1, 100):
            name = f"{'×'.join(map(str, shape))}, to generation {count}"
            compare(
                name,
                partial(numpy_step, cells, count),
                partial(step, cells, count),
                rounds,
            )

    bits = random.integers(0, 2**18, len(cells), dtype=np.uint32)
    rules = [rule_name(own) for own in bits.tolist()]
    for count in (1, 100):
        theirs = partial(numpy_own_rules, cells, count, bits)
        ours = partial(step, cells, count, rule=rules)
        compare(
            f"the last, with a rule for each, to generation {count}",
            theirs,
            ours,
            rounds,
        )

    cells = random.integers(0, 2, (32, 32), dtype=np.uint8)
    for name, edits in (("a Universe", universe_edits), ("an array", array_edits)):
        name = f"{EDITS} edits and steps of {name} of 32×32"
        compare(name, partial(numpy_edits, cells), partial(edits, cells), rounds)


if __name__ == "__main__":
    main()

"""Reading and changing single cells, lists of cells, text and open files."""

import gzip
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import reference
from reference import GLIDER, assert_same, soup

from lifegrid import LifegridWarning, Universe


@pytest.mark.parametrize("side", [32, 300])
@pytest.mark.parametrize("engine", ["auto", "tiles"])
def test_edits_between_steps(side: int, engine: str) -> None:
    cells = soup(side, side)
    universe = Universe(cells, topology="torus")
    rule, topology = "B3/S23", "torus"
    for turn, (x, y) in enumerate(np.random.default_rng(1).integers(0, side, (30, 2))):
        assert universe.get(x, y) is bool(cells[y, x])
        universe.set(x, y, not cells[y, x])
        cells[y, x] ^= 1
        if turn == 10:
            universe.rule, rule = "HighLife", "B36/S23"
        if turn == 20:
            universe.topology = topology = "plane"
        universe.step(1 + turn % 7, engine=engine)
        cells = reference.step(cells, 1 + turn % 7, rule, topology)
        assert_same(universe, cells)
    assert (universe.rule, universe.topology) == (rule, topology)


def test_a_cell_off_a_plane_is_dead_and_stays_so() -> None:
    board = Universe([[1, 0]])
    assert board.get(-2, 0) is False
    with pytest.raises(ValueError, match="not within"):
        board.set(2, 0)
    with pytest.raises(ValueError, match="the state 2"):
        board.set(0, 0, 2)
    board.rule = "Star Wars"
    board.set(1, 0, 3)
    assert (board.get(1, 0), board.states) == (3, 4)
    with pytest.raises(ValueError, match="the state 3"):
        board.rule = "Life"
    assert (board.rule, np.asarray(board).tolist()) == ("345/2/4", [[1, 3]])


def test_a_new_board_keeps_the_cells_around_the_origin() -> None:
    pattern = Universe.from_live_cells([(-1, 0), (1, 0)])
    with pytest.raises(ValueError, match="needs a size"):
        pattern.topology = "torus"
    with pytest.raises(ValueError, match="does not fit"):
        pattern.rule = "HighLife:T2,1"
    assert (pattern.rule, pattern.size) == ("B3/S23", None)
    pattern.topology = "T5,1"
    assert (pattern.topology, np.asarray(pattern).tolist()) == ("torus", [[0, 1, 0, 1, 0]])
    pattern.topology = "unbounded"
    assert pattern.live_cells().tolist() == [[-1, 0], [1, 0]]


@pytest.mark.parametrize("side", [7, 300])
@pytest.mark.parametrize("mode", ["or", "xor", "copy"])
def test_paste_and_region_wrap_on_a_torus(side: int, mode: str) -> None:
    cells, patch = soup(side, side + 1), soup(4, 5, seed=1)
    for x, y in [(-2, -1), (side - 1, 2), (5 * side, -7 * side - 2), (1, 1)]:
        torus = Universe(cells, topology="torus")
        places = np.ix_(np.arange(y, y + 4) % side, np.arange(x, x + 5) % (side + 1))
        assert_same(torus.region(x, y, 5, 4), cells[places])
        torus.paste(patch, (x, y), mode=mode)
        expected = cells.copy()
        expected[places] = {"or": cells[places] | patch, "xor": cells[places] ^ patch}.get(
            mode, patch
        )
        assert_same(torus, expected)
    assert_same(torus.region(0, -side, 2 * side + 2, 3 * side), np.tile(expected, (3, 2)))
    with pytest.raises(ValueError, match="more than"):
        torus.paste(np.ones((1, side + 2)))


def test_live_cells_of_a_pattern_too_wide_for_an_array() -> None:
    acorn = Universe.parse("bo$3bo$2o2b3o!")
    acorn.step(10**6)
    points = acorn.live_cells()
    assert points.shape == (633, 2)
    assert points.dtype == np.int64
    assert all(acorn.get(x, y) for x, y in points[::50])
    assert Universe.from_live_cells(points[::-1]).diff(acorn).same
    assert Universe.from_live_cells(set()).live_cells().shape == (0, 2)


def test_live_cells_keep_the_board_and_the_states() -> None:
    cells = np.random.default_rng(1).integers(0, 4, (9, 70))
    board = Universe(cells, rule="Star Wars", topology="torus")
    assert_same(board.live_cells(), np.argwhere(cells)[:, ::-1])
    points = board.live_cells(with_states=True)
    assert Universe.from_live_cells(points, rule="345/2/4:T70,9") == board
    assert Universe.from_live_cells(points + np.array([-70, 9, 0]), rule="345/2/4:T70,9") == board


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([1, 2], "shape"),
        ([(0.5, 1)], "whole"),
        ([(2**62, 0)], "whole"),
        ([("1", "2")], "whole"),
        ([(0, 0, 2)], "the state 2"),
        ([(4, 0)], "does not fit"),
    ],
)
def test_bad_points_are_refused(points: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        Universe.from_live_cells(points, size=4)


def test_text() -> None:
    board = Universe.random((70, 9), rule="HighLife", topology="torus")
    assert Universe.parse(board.to_string()) == board
    assert Universe.parse(board.to_string("mc").encode()) == board
    assert_same(Universe.parse(".X.\n..X\nXXX\n", alive="X"), GLIDER)
    with pytest.raises(ValueError, match="not text"):
        board.to_string("png")
    with pytest.raises(ValueError, match="the text: line 2"):
        Universe.parse("x = 1, y = 1\n?!")


def test_open_files() -> None:
    board = Universe.random((70, 9), topology="torus")
    for file, format in [(io.StringIO(), None), (io.BytesIO(), None), (io.BytesIO(), "lgrid")]:
        board.save(file, format=format)
        file.seek(0)
        assert Universe.load(file) == board
    with gzip.open("board.mc.gz", "wb") as packed:
        board.save(packed)
    assert gzip.decompress(Path("board.mc.gz").read_bytes()).startswith(b"[M2]")
    with open("board.png", "wb", buffering=0) as raw:
        board.save(raw)
    assert Universe.load("board.png") == board
    with tempfile.NamedTemporaryFile("w+", suffix=".coords") as text:
        with pytest.warns(LifegridWarning, match="leaves out"):
            board.save(text)
        text.seek(0)
        assert Universe.load(text).population == board.population
    with pytest.raises(ValueError, match="not text"):
        board.save(io.StringIO(), format="npy")
    with open("board.jpg", "wb") as photo, pytest.raises(ValueError, match="extension"):
        board.save(photo)


def test_union_and_intersection() -> None:
    first, second = soup(70, 130), soup(70, 130, seed=1)
    assert_same(Universe(first) | Universe(second), first | second)
    assert_same(Universe(first) & Universe(second), first & second)
    left, right = (Universe.from_live_cells([(0, 0), (x, 9)]) for x in (-(10**15), 10**15))
    assert ((left | right).population, (left & right).live_cells().tolist()) == (3, [[0, 0]])
    with pytest.raises(ValueError, match="two states"):
        Universe([[2]], rule="Star Wars") | left


def test_an_animation_leaves_the_universe_as_it_is() -> None:
    glider = Universe(GLIDER, topology="unbounded")
    gif = glider.animation(8, (0, 0, 10, 6), every=2, cell_size=5, delay=0.5)
    assert (gif[:6], gif[6:10]) == (b"GIF89a", bytes([50, 0, 30, 0]))
    assert gif.count(b"\x21\xf9\x04") == 5
    assert glider.generation == 0
    with pytest.raises(ValueError, match=r"^a GIF has at most"):
        glider.animation(10**6)


def test_a_small_board_starts_no_threads() -> None:
    """Threads outside the package's own pools would hang a forked child."""
    script = """if True:
        import os, numpy, lifegrid
        board = lifegrid.Universe.random(256, topology="torus")
        other = lifegrid.Universe.random(9, rule="Star Wars")
        patch = lifegrid.Universe([[1, 1]])
        threads = len(os.listdir("/proc/self/task"))
        for universe in board, other:
            universe.step(200), universe.set(1, 1), universe.get(2, 2), universe.step()
            universe.population, universe.bounding_box, numpy.asarray(universe)
            universe.paste(patch), universe.copy(), universe.live_cells()
        lifegrid.step(numpy.ones((40, 9, 9)), rule=["Life", "B2-a/S12"] * 20)
        assert len(os.listdir("/proc/self/task")) == threads
    """
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ)

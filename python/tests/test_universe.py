"""A `Universe` in memory."""

import copy
import io
import pickle
import threading
from pathlib import Path
from typing import Any

import matplotlib.image
import numpy as np
import pytest
import reference
from numpy.typing import NDArray
from reference import GLIDER, assert_same, soup

import lifegrid
from lifegrid import LifegridWarning, Progress, Universe, candy


@pytest.mark.parametrize("engine", ["auto", "stripes", "tiles", "hashlife", "reference"])
@pytest.mark.parametrize("topology", ["plane", "torus"])
def test_engines_agree_with_numpy(engine: str, topology: str) -> None:
    cells = soup(70, 131)
    universe = Universe(cells, rule="HighLife", topology=topology)
    assert universe.step(7, engine=engine) is None
    universe.step()
    expected = reference.step(cells, 8, "B36/S23", topology)
    assert_same(np.asarray(universe), expected)
    assert universe.generation == 8
    assert universe.population == expected.sum()
    assert (universe.size, universe.rule, universe.topology) == ((131, 70), "B36/S23", topology)


def test_hashlife_goes_far() -> None:
    glider = Universe(GLIDER, topology="unbounded", at=(-5, 2))
    glider.step(4e15, engine="hashlife")
    assert glider.size is None
    assert glider.bounding_box == (10**15 - 5, 10**15 + 2, 3, 3)
    assert_same(np.asarray(glider), GLIDER)
    assert_same(glider.region(10**15 - 5, 10**15 + 4, 4, 1), [[1, 1, 1, 0]])


def test_placement() -> None:
    assert Universe(GLIDER, size=(9, 7)).bounding_box == (3, 2, 3, 3)
    assert Universe(GLIDER, size="9x7", at=(1, 0)).bounding_box == (1, 0, 3, 3)
    assert Universe(GLIDER, topology="T9+2,7").topology == "T9+2,7"
    assert Universe(GLIDER, rule="B3/S23:T9,7") == Universe(GLIDER, size=(9, 7), topology="torus")


@pytest.mark.parametrize("dtype", ["?", "i1", "f4"])
def test_any_array(dtype: str) -> None:
    cells = soup(30, 21).astype(dtype).T[::-1]
    universe = Universe(cells)
    assert np.asarray(universe).dtype == np.uint8
    assert np.asarray(universe, dtype=dtype).dtype == dtype
    assert_same(np.asarray(universe), cells)


def test_an_empty_plane_is_an_empty_array() -> None:
    nothing = Universe([[0]], topology="unbounded")
    assert nothing.bounding_box is None
    assert np.asarray(nothing).shape == nothing.to_packed().shape == (0, 0)


def test_a_region_may_reach_past_the_board() -> None:
    cells = soup(100, 150)
    assert_same(Universe(cells).region(-3, 90, 160, 13), np.pad(cells, 10)[100:113, 7:167])


def test_a_huge_empty_board_is_read_by_region() -> None:
    board = Universe(GLIDER, size=2**36, at=(2**35, 7))
    assert_same(board.region(2**35, 7, 3, 3), GLIDER)


@pytest.mark.parametrize("cells", [GLIDER, [[0]]])
def test_a_huge_empty_board_has_a_small_pickle(cells: list[list[int]]) -> None:
    board = Universe(cells, rule="HighLife", topology="torus", size=2**36, at=(2**35, 7))
    board.step(3)
    assert len(pickle.dumps(board)) < 1000
    assert pickle.loads(pickle.dumps(board)) == board


@pytest.mark.parametrize("width", [1, 8, 63, 64, 77])
def test_packed_bits(width: int) -> None:
    cells = soup(9, width)
    bits = np.packbits(cells, axis=1)
    assert_same(Universe(cells).to_packed(), bits)
    assert Universe.from_packed(np.asfortranarray(bits), width) == Universe(cells)
    assert Universe.from_packed(np.full_like(bits, 255), width).population == cells.size


def test_soups() -> None:
    first = Universe.random((300, 200), 0.25, 5)
    assert first == Universe.random("300x200", density=0.25, seed=5)
    assert first != Universe.random((300, 200), 0.25, 6)
    assert first.population == pytest.approx(15000, rel=0.05)


def test_equality() -> None:
    block = [[1, 1], [1, 1]]
    universe = Universe(block)
    later = Universe(block)
    later.step()
    itself = universe
    assert universe == itself == Universe(block)
    for other in (later, Universe(block, rule="B36/S23"), Universe(block, topology="torus"), 3):
        assert universe != other
    with pytest.raises(TypeError, match="unhashable"):
        hash(universe)


@pytest.mark.parametrize("topology", ["torus", "K30*+1,20", "unbounded"])
@pytest.mark.parametrize(
    "clone",
    [Universe.copy, copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))],
)
def test_copies_are_equal_and_independent(topology: str, clone: Any) -> None:
    original = Universe(soup(20, 30), rule="B2-a/S12", topology=topology)
    original.step(10)
    cells = np.asarray(original)
    other = clone(original)
    assert other == original
    other.step(3)
    assert original.generation == 10
    assert_same(np.asarray(original), cells)


def test_the_pickles_of_the_first_python_release_open() -> None:
    samples = Path(__file__).parents[2] / "tests" / "samples"
    stored = pickle.loads((samples / "v2-objects.pickle").read_bytes())
    board = Universe.random((70, 5), 0.5, 3, rule="HighLife", topology="torus")
    board.step(7)
    sparse = Universe(GLIDER, size=2**20, topology="torus")
    sparse.step(4)
    pattern = Universe(GLIDER, topology="unbounded", at=(-7, 20))
    pattern.step(8)
    assert stored == {
        "board": board,
        "sparse board": sparse,
        "pattern": pattern,
        "tree": Universe.load(samples / "v2-tree.lgrid"),
        "period": pattern.period(),
        "difference": Universe([[1, 1, 0]]).diff([[0, 1, 1]]),
        "candy": candy([1, 5, 2]),
        "progress": Progress(5, 0.5, 2.0),
    }


def test_a_pickle_names_nothing_private() -> None:
    assert b"_universe" not in pickle.dumps(Universe(GLIDER))


def test_stopping_when_stable() -> None:
    glider = Universe(GLIDER, size=8, topology="torus")
    assert glider.copy().step(10, stop_when_stable=True) is None
    assert glider.step(1000, stop_when_stable=True) == 32
    assert glider.generation == 32


def test_pictures() -> None:
    universe = Universe.random((2000, 1000))
    assert universe._repr_png_() == universe.picture()
    assert matplotlib.image.imread(io.BytesIO(universe.picture(pixels=100))).shape[:2] == (50, 100)
    detail = universe.picture((0, 0, 50, 100), pixels=100)
    assert matplotlib.image.imread(io.BytesIO(detail)).shape[:2] == (100, 50)


def _colors(png: bytes) -> NDArray[np.uint8]:
    shares = matplotlib.image.imread(io.BytesIO(png))[..., :3]
    return np.asarray(np.rint(255 * shares), np.uint8)


def test_a_picture_has_the_cell_size_and_colours_asked_for() -> None:
    cells = soup(7, 11)
    png = Universe(cells).picture(cell_size=6, grid=False, live_color="navy", dead_color="#f80")
    enlarged = cells.repeat(6, axis=0).repeat(6, axis=1)
    assert_same(_colors(png), np.where(enlarged[..., None], [0, 0, 128], [255, 136, 0]))


def test_a_picture_with_a_grid() -> None:
    pair = Universe([[1, 0]])
    black, white, red = [0, 0, 0], [255, 255, 255], [255, 0, 0]
    colors = _colors(pair.picture(cell_size=2, grid="red", live_color="black"))
    assert colors.tolist() == [[red] * 4, [red, black, red, white]]
    colors = _colors(pair.picture(cell_size=2, grid=True, live_color="black"))
    assert colors[0, 0].tolist() not in (black, white)
    with pytest.warns(LifegridWarning, match="cell_size= of at least 2") as caught:
        pair.picture(cell_size=1, grid=True)
    assert caught[0].filename == __file__


def test_progress_ends_at_the_goal() -> None:
    reports: list[Progress] = []
    Universe(GLIDER).step(5, progress=reports.append)
    assert reports[-1] == Progress(5, 1.0, 0.0)


def test_progress_comes_on_the_calling_thread_and_can_stop_the_run() -> None:
    universe = Universe.random(256, topology="torus")
    reports: list[Progress] = []

    def watch(progress: Progress) -> None:
        assert threading.current_thread() is threading.main_thread()
        assert Universe(GLIDER).population == 5
        assert "in use" in repr(universe)
        with pytest.raises(ValueError, match="being stepped"):
            universe.step()
        reports.append(progress)
        if len(reports) > 1 and progress.generation:
            raise LookupError

    with pytest.raises(LookupError):
        universe.step(10**15, engine="stripes", progress=watch)
    assert reports[0].generation <= reports[-1].generation <= universe.generation + 512
    assert 0 < reports[-1].fraction < 1


@pytest.mark.parametrize("topology", ["torus", "T30+5,20", "unbounded"])
def test_a_universe_made_of_another_equals_it(topology: str) -> None:
    first = Universe.random((30, 20), rule="HighLife", topology=topology)
    first.step(9)
    assert Universe(first) == first
    assert Universe(first, rule="Life").topology == first.topology
    flat = Universe(first, topology="plane")
    assert (flat.rule, flat.topology, flat.generation) == ("B36/S23", "plane", 9)
    assert_same(np.asarray(flat), np.asarray(first))


def test_a_universe_made_of_another_can_have_a_new_size() -> None:
    assert Universe(Universe(GLIDER, topology="torus"), size=9).topology == "torus"
    assert Universe(Universe(GLIDER, topology="unbounded"), size=9) == Universe(GLIDER, size=9)
    nothing = Universe([[0]], topology="unbounded")
    assert Universe(nothing) == nothing


def test_a_soup_can_be_on_the_unbounded_plane() -> None:
    board = np.asarray(Universe.random((16, 9), seed=3))
    for options in ({"topology": "unbounded"}, {"rule": "Life:T0,0"}):
        pattern = Universe.random((16, 9), 0.5, 3, **options)
        assert (pattern.size, pattern.population) == (None, board.sum())
        assert_same(pattern.region(-8, -4, 16, 9), board)
    with pytest.raises(MemoryError, match="topology='plane'"):
        Universe.random(10**6, topology="unbounded", memory="1M")


@pytest.mark.parametrize(
    ("options", "size", "topology"),
    [
        ({"rule": "B3/S23:T30,20", "topology": "plane"}, (30, 20), "plane"),
        ({"topology": "T8,8", "size": 9}, (9, 9), "torus"),
        ({"topology": "unbounded", "size": 9}, (9, 9), "plane"),
        ({"rule": "Life:T8,6", "topology": "unbounded"}, None, "unbounded"),
    ],
)
def test_the_more_specific_argument_wins_as_in_the_command(
    options: dict[str, Any], size: tuple[int, int] | None, topology: str
) -> None:
    with pytest.warns(LifegridWarning, match="a more specific option") as caught:
        universe = Universe(GLIDER, **options)
    assert (universe.size, universe.topology) == (size, topology)
    assert caught[0].filename == __file__


def test_an_array_and_a_soup_get_the_more_specific_board_too() -> None:
    with pytest.warns(LifegridWarning, match="makes it the 3x3 plane") as caught:
        stepped = lifegrid.step(GLIDER, rule="Life:T3,3", topology="plane")
    assert_same(stepped, lifegrid.step(GLIDER))
    assert caught[0].filename == __file__
    with pytest.warns(LifegridWarning, match="makes it the 9x9 torus"):
        assert Universe.random(9, topology="T8,8") == Universe.random(9, topology="torus")

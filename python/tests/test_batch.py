"""`step`, `history` and `populations`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import reference
from numpy.typing import NDArray
from reference import GLIDER, assert_same, soup

import lifegrid
from lifegrid import Universe

Array = NDArray[Any]
SHAPES = [(1, 1), (1, 70), (70, 1), (65, 129), (1100, 1000), (1, 9, 9), (600, 5, 7), (2000, 25, 25)]
DTYPES = ["?", "i1", "u1", "i2", ">u2", "i4", "i8", "u8", "f2", "f4", ">f8", "longdouble"]
VIEWS: dict[str, Callable[[Array], Array]] = {
    "fortran": np.asfortranarray,
    "transposed": lambda cells: cells.transpose(2, 0, 1),
    "reversed": lambda cells: cells[::-1, ::-1, ::-1],
    "sliced": lambda cells: cells[1:, ::2, 3::3],
    "broadcast": lambda cells: np.broadcast_to(cells[0], cells.shape),
    "one transposed": lambda cells: cells[0].T,
    "unaligned": lambda cells: np.ndarray(cells.shape, cells.dtype, b"x" + cells.tobytes(), 1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("topology", ["plane", "torus"])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B017/S1"])
def test_step_agrees_with_numpy(shape: tuple[int, ...], topology: str, rule: str) -> None:
    cells = soup(*shape)
    for generations in (0, 1, 3):
        stepped = lifegrid.step(cells, generations, rule=rule, topology=topology)
        assert_same(stepped, reference.step(cells, generations, rule, topology))
    assert_same(cells, soup(*shape))


@pytest.mark.parametrize("shape", [(20, 30), (3, 20, 30), (900, 20, 30), (0, 4, 4)])
@pytest.mark.parametrize(
    ("generations", "every", "recorded"),
    [(0, 1, [0]), (3, 1, [0, 1, 2, 3]), (6, 3, [0, 3, 6]), (7, 3, [0, 3, 6, 7]), (2, 9, [0, 2])],
)
def test_records(shape: tuple[int, ...], generations: int, every: int, recorded: list[int]) -> None:
    cells = soup(*shape)
    expected = np.stack([reference.step(cells, n, topology="torus") for n in recorded], axis=-3)
    assert_same(lifegrid.history(cells, generations, every=every, topology="torus"), expected)
    counts = lifegrid.populations(cells, generations, every=every, topology="torus")
    assert_same(counts, expected.sum(axis=(-2, -1)))
    assert counts.dtype == np.int64


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_dtype_is_kept(dtype: str) -> None:
    cells = soup(2, 9, 11).astype(dtype)
    for result in (lifegrid.step(cells), lifegrid.history(cells, 1)[:, 1]):
        assert result.dtype == cells.dtype
        assert_same(result, reference.step(cells))


@pytest.mark.parametrize(
    "alive",
    [
        np.uint8(255),
        np.int8(127),
        np.int16(256),
        np.int32(2),
        np.int64(2**40),
        1e300,
        np.float32(255),
    ],
)
def test_every_positive_whole_number_is_alive(alive: Any) -> None:
    cells = np.zeros((9, 70), np.asarray(alive).dtype)
    cells[soup(9, 70) == 1] = alive
    assert_same(lifegrid.step(cells), reference.step(soup(9, 70)))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["?", "u1", "f8"])
def test_any_strides(view: str, dtype: str) -> None:
    cells = VIEWS[view](soup(4, 13, 17).astype(dtype))
    assert_same(lifegrid.step(cells), reference.step(cells))


def test_lists_and_counts_of_any_type() -> None:
    assert_same(lifegrid.step([GLIDER, GLIDER], 2.0), reference.step([GLIDER, GLIDER], 2))
    assert_same(lifegrid.step(GLIDER, np.int8(2)), reference.step(GLIDER, 2))
    assert lifegrid.step([[True, False]]).dtype == bool


def test_a_result_is_its_own_array() -> None:
    cells = soup(5, 5)
    result = lifegrid.step(cells, 0)
    assert result.flags.writeable
    assert not np.shares_memory(cells, result)


@pytest.mark.parametrize("shape", [(30, 40), (1200, 1000), (5, 8, 8)])
@pytest.mark.parametrize("dtype", ["?", "u1", "f4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_out_may_be_the_input(shape: tuple[int, ...], dtype: str, order: Any) -> None:
    cells = soup(*shape).astype(dtype, order=order)
    assert lifegrid.step(cells, 2, out=cells) is cells
    assert_same(cells, reference.step(soup(*shape), 2))


@pytest.mark.parametrize("side", [12, 700])
def test_out_may_overlap_the_input(side: int) -> None:
    for source, target in [(slice(1, None), slice(-1)), (slice(-1), slice(1, None))]:
        stack = soup(4, side, side)
        expected = reference.step(stack[source])
        lifegrid.step(stack[source], out=stack[target])
        assert_same(stack[target], expected)
    cells = soup(side, side)
    lifegrid.step(cells, out=cells.T)
    assert_same(cells.T, reference.step(soup(side, side)))


def test_out_may_have_another_dtype_and_gaps() -> None:
    whole = np.full((9, 18), 7.0)
    lifegrid.step(soup(9, 9), out=whole[:, ::2])
    assert_same(whole[:, ::2], reference.step(soup(9, 9)))
    assert (whole[:, 1::2] == 7).all()


def test_gollys_notation() -> None:
    cells = soup(20, 30)
    expected = reference.step(cells, 5, "B36/S23", "torus")
    assert_same(lifegrid.step(cells, 5, rule="HighLife", topology="T30,20"), expected)
    assert_same(lifegrid.step(cells, 5, rule="23/36:T30,20"), expected)


@pytest.mark.parametrize("topology", ["klein-bottle", "cross-surface", "sphere", "T16+3,16"])
def test_twisted_boards_agree_with_the_reference_engine(topology: str) -> None:
    cells = soup(3, 16, 16)
    stepped = lifegrid.step(cells, 9, rule="B2-a/S12", topology=topology)
    for before, after in zip(cells, stepped, strict=True):
        universe = lifegrid.Universe(before, rule="B2-a/S12", topology=topology)
        universe.step(9, engine="reference")
        assert_same(after, np.asarray(universe))


def test_a_negative_zero_is_dead_and_a_mask_may_be_empty() -> None:
    cells = np.where(soup(9, 70) == 1, 1.0, -0.0)
    assert_same(lifegrid.step(cells), reference.step(soup(9, 70)))
    assert_same(lifegrid.step(np.ma.masked_equal(cells, 7)), reference.step(soup(9, 70)))


def test_a_universe_brings_its_rule_and_topology() -> None:
    cells = soup(20, 30)
    universe = Universe(cells, rule="HighLife", topology="torus")
    expected = reference.step(cells, 9, "B36/S23", "torus")
    assert_same(lifegrid.step(universe, 9), expected)
    assert_same(lifegrid.history(universe, 9)[-1], expected)
    assert_same(lifegrid.step([universe, universe], 9)[1], expected)
    assert lifegrid.populations(universe, 9)[-1] == expected.sum()

    assert_same(
        lifegrid.step(universe, 9, rule="Life"), reference.step(cells, 9, "B3/S23", "torus")
    )
    on_a_plane = reference.step(cells, 9, "B36/S23", "plane")
    assert_same(lifegrid.step(universe, 9, topology="plane"), on_a_plane)
    assert_same(lifegrid.step(universe, 9, rule="HighLife:P30,20"), on_a_plane)
    with pytest.raises(ValueError, match="differ in their topology"):
        lifegrid.step([universe, Universe(cells)])


def test_the_unbounded_plane_has_populations_but_no_array() -> None:
    r_pentomino = Universe([[0, 1, 1], [1, 1, 0], [0, 1, 0]], topology="unbounded")
    counts = lifegrid.populations(r_pentomino, 1103)
    assert [len(counts), counts.argmax(), counts.max(), counts[-1]] == [1104, 821, 319, 116]
    assert lifegrid.populations(r_pentomino, 1103, every=821).tolist() == [5, 319, 116]
    assert lifegrid.populations(r_pentomino, 1, rule="B/S").tolist() == [5, 0]
    assert r_pentomino.generation == 0
    with pytest.raises(ValueError, match="own step"):
        lifegrid.step(r_pentomino)
    with pytest.raises(ValueError, match="own step"):
        lifegrid.history(r_pentomino, 1)

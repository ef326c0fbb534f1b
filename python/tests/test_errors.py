"""Bad input gives Python's own exceptions, in Python's words."""

import errno
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from reference import GLIDER

import lifegrid
from lifegrid import Universe

FLOATS = ["f2", "f4", "f8", ">f8", "longdouble"]
SIGNED = ["i1", "i2", "i4", ">i4", "i8", *FLOATS]
TAKERS_OF_CELLS: list[Callable[..., object]] = [
    lifegrid.step,
    lambda cells, **options: lifegrid.history(cells, 1, **options),
    lambda cells, **options: lifegrid.populations(cells, 1, **options),
    Universe,
]


@pytest.mark.parametrize("call", TAKERS_OF_CELLS)
@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        ([[0, np.nan]], {}, "NaN"),
        (np.array([[np.nan, -1]], "f2"), {}, "NaN"),
        *[(np.array([[1, -1]], dtype), {}, "negative value -1") for dtype in SIGNED],
        (np.array([[1, 1], [-1, 1]], "i1").T, {}, "negative"),
        *[(np.array([[1, 0.25]], dtype), {}, "0.25, which is not") for dtype in FLOATS],
        (np.array([[1, 0], [0.02, 0]]).T, {}, "0.02"),
        ([[0, np.inf]], {}, "inf"),
        (np.ma.masked_equal([[0, 1]], 1), {}, "masked"),
        (np.ma.masked_equal(np.array([[0, 1]], "u1"), 1), {}, "masked"),
        ([[0, 1], np.ma.masked_equal([0, 1], 1)], {}, "masked"),
        ([1, 0], {}, "shape"),
        ([[]], {}, "a row and a column"),
        ([[1], [1, 0]], {}, "one length"),
        ([["1"]], {}, "integers"),
        ([[None]], {}, "integers"),
        ([[1j]], {}, "integers"),
        (GLIDER, {"rule": "B9/S23"}, "B9"),
        (GLIDER, {"topology": "donut"}, "not a topology"),
        (GLIDER, {"topology": "T2,2"}, "2"),
        ([[1, 1]], {"topology": "sphere"}, "square"),
    ],
)
def test_bad_cells(call: Callable[..., object], cells: Any, options: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        call(cells, **options)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lifegrid.step(GLIDER, -1), "generations"),
        (lambda: lifegrid.step(GLIDER, 2**64), "generations"),
        (lambda: lifegrid.step(GLIDER, 1.5), "generations"),
        (lambda: lifegrid.step(GLIDER, float("nan")), "generations"),
        (lambda: lifegrid.step(GLIDER, topology="unbounded"), "Universe"),
        (lambda: lifegrid.step(GLIDER, out=np.zeros((1, 3, 3))), "shape"),
        (lambda: lifegrid.step(GLIDER, out=np.zeros((3, 3), "S1")), "out must hold"),
        (lambda: lifegrid.step(GLIDER, out=np.broadcast_to(0, (3, 3))), "read-only"),
        (lambda: lifegrid.history(GLIDER, 5, every=0), "every"),
        (lambda: Universe([GLIDER]), "one board"),
        (lambda: Universe(GLIDER, size=2), r"size=\(\d, \d\) would hold it"),
        (lambda: Universe(GLIDER, size=(1, 2, 3)), "size"),
        (lambda: Universe(GLIDER, at=(2**63, 0)), "at must"),
        (lambda: Universe(GLIDER, topology="unbounded", at=(2**62, 0)), r"2\^62"),
        (lambda: Universe(GLIDER, memory="lots"), "memory"),
        (lambda: Universe(GLIDER).step(engine="warp"), "not an engine"),
        (lambda: Universe(GLIDER).step(checkpoint_every=5), "checkpoint="),
        (lambda: Universe(GLIDER).region(0, 0, 0, 1), "width"),
        (lambda: Universe(GLIDER).region(2**62 - 1, 0, 2, 1), "width"),
        (lambda: Universe(GLIDER).picture(pixels=0), "pixels"),
        (lambda: Universe(GLIDER).picture(cell_size=0), "cell_size"),
        (lambda: Universe(GLIDER).picture(cell_size=2, pixels=9), "not both"),
        (lambda: Universe(GLIDER).picture(cell_size=30_000), "cell_size= of at most"),
        (lambda: Universe(GLIDER).picture(live_color="blak"), "`blak` is not a colour"),
        (lambda: Universe(GLIDER).picture(grid="transparent"), "opaque"),
        (lambda: Universe(GLIDER).save("a.what"), "format="),
        (lambda: Universe(GLIDER).save("a.rle", format="what"), "what"),
        (lambda: Universe(GLIDER).__array__(copy=False), "copy"),
        (lambda: Universe(GLIDER, rule="B0/S", topology="unbounded").step(), "size="),
        (lambda: Universe.random(0), "size"),
        (lambda: Universe.from_packed(np.ma.masked_equal(np.ones((2, 2), "u1"), 1)), "masked"),
        (lambda: Universe.random(9, float("nan")), "density"),
        (lambda: Universe.from_packed(np.zeros((2, 2), "u1"), 17), "width"),
        (lambda: Universe.from_packed([[1.0]]), "uint8"),
        (lambda: Universe.load("a\0b"), "null"),
        (lambda: lifegrid.candy([2**63]), "score"),
        (lambda: lifegrid.candy(np.array([1.5])), "score"),
        (lambda: lifegrid.bulbs(0, 1), "n must"),
    ],
)
def test_bad_values(call: Callable[[], object], words: str) -> None:
    with pytest.raises(ValueError, match=words) as caught:
        call()
    assert "--" not in str(caught.value)


@pytest.mark.parametrize("options", [{"generations": "5"}, {"rule": 3}, {"out": GLIDER}])
def test_bad_types(options: dict[str, Any]) -> None:
    with pytest.raises(TypeError, match=next(iter(options))):
        lifegrid.step(GLIDER, **options)


def test_a_time_is_in_seconds() -> None:
    options: dict[str, Any] = {"checkpoint": "run.lgrid", "checkpoint_every": "10m"}
    with pytest.raises(TypeError, match="number of seconds"):
        Universe(GLIDER).step(**options)


@pytest.mark.parametrize("options", [{"grid": 1}, {"dead_color": (0, 0, 0)}, {"cell_size": "2"}])
def test_bad_types_for_a_picture(options: dict[str, Any]) -> None:
    with pytest.raises(TypeError, match=next(iter(options))):
        Universe(GLIDER).picture(**options)


@pytest.mark.parametrize(
    "call",
    [
        lambda: lifegrid.history(GLIDER, 10**15),
        lambda: lifegrid.history(GLIDER, 2**64 - 1),
        lambda: lifegrid.populations(GLIDER, 10**15),
        lambda: lifegrid.step(np.broadcast_to(np.uint8(1), (10**7, 10**7))),
        lambda: lifegrid.populations(np.broadcast_to(1.0, (10**7, 10**7)), 1),
        lambda: np.asarray(Universe(GLIDER, size=2**30)),
        lambda: Universe(GLIDER, size=2**30).to_packed(),
        lambda: Universe(GLIDER).region(0, 0, 2**30, 2**30),
    ],
)
def test_too_large_a_result(call: Callable[[], object]) -> None:
    with pytest.raises(MemoryError, match="room for"):
        call()


def test_the_systems_errors() -> None:
    with pytest.raises(FileNotFoundError, match="missing.rle") as caught:
        Universe.load("missing.rle")
    assert caught.value.errno == errno.ENOENT
    assert "os error" not in str(caught.value)
    with pytest.raises(FileNotFoundError):
        Universe(GLIDER).save("missing/a.rle")


def test_a_lack_of_disk_is_not_one_of_memory() -> None:
    with pytest.raises(OSError, match="disk") as caught:
        Universe(GLIDER, size=2**30).save("huge.pbm")
    assert caught.value.errno == errno.ENOSPC
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["a", "disk"])
def test_the_type_follows_the_cause_and_not_the_name(name: str) -> None:
    far_apart = Universe(GLIDER, topology="unbounded")
    far_apart.paste(GLIDER, at=(2**50, 0))
    with pytest.raises(ValueError, match="too many for a matrix"):
        far_apart.save(f"{name}.pbm")
    with pytest.raises(ValueError, match="PNG"):
        Universe(GLIDER, size=(2**32, 3)).save(f"{name}.png")

    Universe.random(512, topology="unbounded").save(f"{name}.rle")
    with pytest.raises(MemoryError):
        Universe.load(f"{name}.rle", memory=1024)


@pytest.mark.parametrize("engine", ["auto", "tiles", "hashlife"])
def test_the_end_of_the_coordinates_is_no_lack_of_memory(engine: str) -> None:
    glider = Universe(GLIDER, topology="unbounded", at=(2**62 - 1000, 0))
    with pytest.raises(ValueError, match=r"2\^62"):
        glider.step(10_000, engine=engine)


def test_a_remedy_is_an_argument() -> None:
    Path("a.rle").write_text("x = 3, y = 1\n3o!")
    with pytest.raises(ValueError, match="size="):
        Universe.load("a.rle", topology="torus")

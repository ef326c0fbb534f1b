"""Loading, saving, checkpoints and boards on disk."""

import ast
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import reference
from reference import GLIDER, assert_same, soup

from lifegrid import LifegridWarning, Universe

MATRICES = ["txt", "csv", "json", "pbm", "pgm", "ppm", "pam", "png", "bmp", "npy", "npy.gz"]


@pytest.mark.parametrize("extension", ["lgrid", "rle", "mc", "png", "rle.gz", "lgrid.gz"])
def test_files_that_keep_everything(extension: str) -> None:
    universe = Universe.random((70, 40), rule="HighLife", topology="torus")
    universe.step(9)
    universe.save(Path(f"soup.{extension}"))
    assert Universe.load(f"soup.{extension}".encode()) == universe


@pytest.mark.parametrize("extension", MATRICES)
def test_matrices(extension: str) -> None:
    universe = Universe.random((70, 40), 0.2)
    universe.save(f"soup.{extension}")
    assert Universe.load(f"soup.{extension}") == universe


def test_numpy_reads_what_is_saved() -> None:
    Universe(soup(9, 20)).save("soup.bin", format="npy")
    assert_same(np.load("soup.bin"), soup(9, 20))


@pytest.mark.parametrize("name", ["a.npy", "a.cells", "a.lif", "a.coords"])
@pytest.mark.parametrize("topology", ["T30+5,20", "unbounded"])
def test_the_warning_tells_how_to_load_the_same(name: str, topology: str) -> None:
    universe = Universe(np.ones((20, 30)), rule="HighLife", topology=topology)
    with pytest.warns(LifegridWarning, match="leaves out") as caught:
        universe.save(name)
    assert caught[0].filename == __file__
    arguments = str(caught[0].message).split("read it back with ")[1]
    call: Any = ast.parse(f"f({arguments})", mode="eval").body
    options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    assert Universe.load(name, **options) == universe


def test_a_lost_generation_gets_no_warning() -> None:
    universe = Universe(GLIDER)
    universe.step()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        universe.save("a.npy")
    assert not caught


def test_a_warning_tells_where_golly_differs() -> None:
    with pytest.warns(LifegridWarning, match="Golly"):
        Universe(GLIDER, topology="unbounded", at=(2**40, 0)).save("far.rle")


def test_a_doubtful_file_gives_a_warning() -> None:
    Path("cut.rle").write_text("x = 3, y = 1\n3o")
    with pytest.warns(LifegridWarning, match="cut.rle") as caught:
        assert Universe.load("cut.rle").population == 3
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("text", "options", "cells"),
    [
        ("OXO\nXXO\n", {"alive": "X"}, [[0, 1, 0], [1, 1, 0]]),
        ("5,2,5\n2,2,5\n", {"alive": 2}, [[0, 1, 0], [1, 1, 0]]),
        ("OXO\n1XO\n", {"alive": ("X", 1)}, [[0, 1, 0], [1, 1, 0]]),
        ("5,2,3\n", {"alive": np.array([2, 3])}, [[0, 1, 1]]),
        ("\0\1\1\0", {"size": (2, 2)}, [[0, 1], [1, 0]]),
        ("my own title\n0 1 1\n1 0 0\n", {"skip_lines": 1}, [[0, 1, 1], [1, 0, 0]]),
        ("[[0, 1]]", {"invert": True}, [[1, 0]]),
        ("1,1\n2,1\n", {"format": "coords", "size": (3, 1), "at": (-1, -1)}, [[1, 1, 0]]),
        ("x = 2, y = 1, rule = B3/S23:T9,9\n2o!", {"topology": "unbounded"}, [[1, 1]]),
    ],
)
def test_reading_options(text: str, options: dict[str, Any], cells: list[list[int]]) -> None:
    Path("input").write_text(text)
    assert_same(np.asarray(Universe.load("input", **options)), cells)


@pytest.mark.parametrize("alive", ["X", ["X", 7], [], ["1", " "]])
def test_signs_that_name_no_cell(alive: Any) -> None:
    Path("input").write_text("010\n011\n")
    with pytest.raises(ValueError, match="alive"):
        Universe.load("input", alive=alive)


def test_a_bare_rule_keeps_the_files_board() -> None:
    Universe.random(9, topology="torus").save("a.rle")
    loaded = Universe.load("a.rle", rule="Seeds")
    assert (loaded.rule, loaded.topology) == ("B2/S", "torus")


def test_a_board_beyond_its_budget() -> None:
    os.mkdir("work")
    cells = soup(2048, 2048)
    universe = Universe(cells, topology="torus", memory="400K", work_dir="work")
    universe.step(2)
    assert_same(np.asarray(universe), reference.step(cells, 2, topology="torus"))
    universe.save("work/big.lgrid")
    loaded = Universe.load("work/big.lgrid", memory=400_000, work_dir="work")
    universe.step()
    loaded.step()
    assert loaded == universe
    with pytest.raises(FileNotFoundError, match="working file"):
        Universe.random(2048, memory="400K", work_dir="missing")


def test_a_checkpoint_is_continued() -> None:
    first = Universe.random(64)
    first.step(100, checkpoint="run.lgrid", checkpoint_every=0.5)
    assert Universe.load("run.lgrid") == first
    with pytest.raises(ValueError, match="generation 100.*checkpoint="):
        Universe.random(64).step(50, checkpoint="run.lgrid")
    second = Universe.random(64)
    second.step(150, checkpoint="run.lgrid")
    first.step(50)
    assert second == first

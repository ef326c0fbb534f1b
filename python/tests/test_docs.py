"""The examples in the docstrings, in docs/python.md and in the README."""

import doctest
import re
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pytest
import reference
from reference import assert_same

import lifegrid

ROOT = Path(__file__).resolve().parents[2]


def run_example(page: str, heading: str) -> dict[str, Any]:
    """Runs the first Python block below `heading`, and returns its variables."""
    text = (ROOT / page).read_text(encoding="utf-8")
    code = re.findall(r"```python\n(.*?)```", text[text.index(f"# {heading}\n") :], re.DOTALL)[0]
    variables: dict[str, Any] = {}
    exec(compile(code, page, "exec"), variables)  # noqa: S102 (the examples are the test)
    return variables


@pytest.mark.parametrize(
    "name", ["", "step", "history", "populations", "Universe", "census", "candy", "bulbs"]
)
def test_docstrings(name: str) -> None:
    owner = getattr(lifegrid, name) if name else lifegrid
    finder = doctest.DocTestFinder(recurse=bool(name))
    runner = doctest.DocTestRunner()
    for test in finder.find(owner, module=False, globs={**vars(lifegrid), "np": np}):
        runner.run(test)
    results = runner.summarize(verbose=False)
    assert results.attempted
    assert not results.failed


def test_the_introductions_to_arrays_and_periods() -> None:
    assert run_example("docs/python.md", "Arrays")["blinker"].shape == (3, 3)
    assert run_example("docs/python.md", "Periods and differences")["later"].generation == 400


def test_the_readme() -> None:
    assert run_example("README.md", "lifegrid")["counts"].shape == (1000, 101)


def test_the_tour_of_universe() -> None:
    assert run_example("docs/python.md", "Universe")["gun"].population == 36 + 5 * 10**11


def test_final_density() -> None:
    matplotlib.use("agg")
    final = run_example("docs/python.md", "Final density against initial density")["final"]
    assert 0.02 < final[7].mean() < 0.06
    assert final[-1].mean() < 0.001
    assert Path("density.png").read_bytes().startswith(b"\x89PNG")


def test_the_commonest_objects() -> None:
    matplotlib.use("agg")
    assert run_example("docs/census.md", "In Python")["found"].tallies[0].name == "block"
    assert Path("census.png").read_bytes().startswith(b"\x89PNG")


def test_damage_spreading() -> None:
    damage = run_example("docs/python.md", "Damage spreading")["damage"]
    assert damage.shape == (20, 201)
    assert (damage[:, 0] == 1).all()
    assert damage[:, -1].max() > 100


def test_the_training_set() -> None:
    run_example("docs/python.md", "A training set")
    with np.load("life.npz") as saved:
        assert saved["boards"].shape == (50_000, 25, 25)
        expected = reference.step(saved["boards"][::100], topology="torus")
        assert_same(saved["successors"][::100], expected)


def test_asynchronous_life() -> None:
    matplotlib.use("agg")
    example = run_example("docs/rules.md", "An example: the transition in asynchronous Life")
    assert example["critical"] == pytest.approx(0.906, abs=0.004)
    assert Path("synchrony.png").read_bytes().startswith(b"\x89PNG")


def test_the_map_of_rules() -> None:
    matplotlib.use("agg")
    example = run_example("docs/python.md", "A map of all the Life-like rules")
    counts, density = example["counts"], example["density"]
    for born, stay in [("3", "23"), ("", "012345678"), ("0358", "147")]:
        expected = reference.step(example["soup"], 100, f"B{born}/S{stay}", "torus").mean()
        assert density[counts.index(born), counts.index(stay)] == expected
    assert Path("rules.png").read_bytes().startswith(b"\x89PNG")


def test_avalanches() -> None:
    matplotlib.use("agg")
    example = run_example("docs/python.md", "Avalanches in ash")
    assert len(example["sizes"]) == len(example["durations"]) == 10_000
    assert np.median(example["durations"]) < 10
    assert max(example["durations"]) > 500
    assert Path("avalanches.png").read_bytes().startswith(b"\x89PNG")

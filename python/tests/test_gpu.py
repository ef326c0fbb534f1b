"""The GPU engine, in processes that load the simulated driver of the crate's tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import lifegrid

ROOT = Path(__file__).resolve().parents[2]
START = """
import os, warnings
from lifegrid import Universe
soup = Universe.random((70, 40), topology="torus")
expected = soup.copy()
expected.step(300)
"""


@pytest.fixture(scope="module")
def driver(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("driver")
    rustc = ["rustc", "--edition=2024", "--crate-type=cdylib", "-O", "-o", folder / "libcuda.so"]
    subprocess.run([*map(str, rustc), str(ROOT / "tests/cuda/lib.rs")], check=True)
    return folder


def run(driver: Path, script: str, settings: str = "") -> str:
    """What the script prints, after `START`."""
    variables = {**os.environ, "LD_LIBRARY_PATH": str(driver), "SIMULATED_GPU": settings}
    variables.pop("CUDA_VISIBLE_DEVICES", None)
    command = [sys.executable, "-c", START + script]
    return subprocess.check_output(command, env=variables, text=True, timeout=60)


@pytest.mark.parametrize(("settings", "failures"), [("", 0), ("fail_at=100", 1)])
def test_the_cells_are_right_even_if_the_gpu_fails(
    driver: Path, settings: str, failures: int
) -> None:
    script = """
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for _ in range(10):
        soup.step(30, engine="gpu")
print(soup == expected, sum("the GPU has failed" in str(it.message) for it in caught))
"""
    assert run(driver, script, settings) == f"True {failures}\n"


def test_a_missing_gpu_is_named(driver: Path) -> None:
    script = """
try:
    soup.step(1, engine="gpu")
except RuntimeError as error:
    print(soup.generation, error)
"""
    assert run(driver, script, "devices=0").startswith("0 NVIDIA's driver finds no GPU")


def test_a_forked_child_has_the_cells_and_not_the_gpu(driver: Path) -> None:
    script = """
soup.step(100, engine="gpu")
if os.fork() == 0:
    try:
        soup.step(1, engine="gpu")
    except RuntimeError as error:
        print(error)
    soup.step(200)
    print(soup == expected, flush=True)
    os._exit(0)
os.wait()
soup.step(200, engine="gpu")
print(soup == expected)
"""
    refusal, *results = run(driver, script).splitlines()
    assert "forked child" in refusal
    assert results == ["True", "True"]


def test_other_topologies_are_stepped_by_the_cpu() -> None:
    blinker = lifegrid.Universe([[1, 1, 1]], topology="unbounded")
    with pytest.warns(lifegrid.LifegridWarning, match="only planes and tori"):
        blinker.step(3, engine="gpu")
    assert (blinker.generation, blinker.population) == (3, 3)

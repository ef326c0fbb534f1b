"""Ctrl-C, threads and `fork`. A job that is never interrupted here would run for years."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import reference
from reference import assert_same, soup

import lifegrid
from lifegrid import Progress, Universe

FOREVER = 10**15
PATIENCE = 120


@contextmanager
def ctrl_c() -> Iterator[None]:
    """The signal comes from a Python thread, which runs only if the work has let go of the GIL."""
    # A shell starts a background job with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("shape", [(64, 64), (1500, 1500), (3000, 25, 25)])
@pytest.mark.parametrize(
    "call",
    [
        lambda cells, **options: lifegrid.step(cells, FOREVER, out=cells, **options),
        lambda cells, **options: lifegrid.history(cells, FOREVER, every=FOREVER, **options),
        lambda cells, **options: lifegrid.populations(cells, FOREVER, every=FOREVER, **options),
    ],
)
def test_ctrl_c_leaves_arrays_alone(shape: tuple[int, ...], call: Callable[..., object]) -> None:
    cells = soup(*shape)
    with ctrl_c():
        call(cells, rule="B34/S34", topology="torus")
    assert_same(cells, soup(*shape))


@pytest.mark.parametrize("engine", ["auto", "stripes", "tiles", "hashlife"])
def test_ctrl_c_leaves_a_valid_universe(engine: str) -> None:
    topology = "unbounded" if engine == "hashlife" else "torus"
    universe = Universe(soup(200, 200), rule="B34/S34", topology=topology)
    expected = universe.copy()
    with ctrl_c():
        universe.step(FOREVER, engine=engine)
    universe.step(1)
    expected.step(universe.generation)
    assert universe == expected


def test_ctrl_c_ends_a_search_for_a_period() -> None:
    universe = Universe.random(200, rule="B34/S34", topology="torus")
    with ctrl_c():
        universe.period(FOREVER)
    universe.step(1)
    assert universe.generation == 1


def test_ctrl_c_saves_the_checkpoint() -> None:
    universe = Universe.random(256, rule="B34/S34", topology="torus")
    with ctrl_c():
        universe.step(FOREVER, checkpoint="run.lgrid")
    assert Universe.load("run.lgrid") == universe


def test_ctrl_c_leaves_work_that_cannot_stop() -> None:
    os.mkfifo("pipe")
    with ctrl_c():
        Universe.load("pipe")
    assert Universe([[1]]).population == 1
    with open("pipe", "w") as pipe:
        pipe.write("[[1]]")


def test_threads_work_side_by_side() -> None:
    cells = soup(8, 800, 800)
    expected = reference.step(cells, 2)
    shared = Universe(cells[0])
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda board: lifegrid.step(board, 2, out=board), cells))
        counts = set(threads.map(lambda _: shared.population, range(50)))
    assert_same(cells, expected)
    assert counts == {np.asarray(shared).sum()}


def threaded_work(universe: Universe) -> tuple[Universe, int]:
    universe = universe.copy()
    universe.step(50)
    universe.save(f"{os.getpid()}.lgrid")
    total = int(lifegrid.step(soup(4000, 25, 25), 50).sum())
    total += int(lifegrid.step(soup(700, 700), 100).sum())
    return Universe.load(f"{os.getpid()}.lgrid"), total


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_works_after_its_parent_has_used_threads() -> None:
    universe = Universe.random(8192, topology="torus")
    expected = threaded_work(universe)
    with multiprocessing.get_context("fork").Pool(2) as children:
        results = children.map_async(threaded_work, [universe] * 2).get(PATIENCE)
    assert results == [expected] * 2


def run_script(script: str) -> str:
    """In a process of its own, which may fork as it likes."""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    return subprocess.check_output(command, timeout=PATIENCE, text=True)


def test_a_forked_child_cannot_reach_its_parents_board_on_disk() -> None:
    script = """
import os
from lifegrid import Universe
on_disk = Universe.random(1024, memory="64K")
for use in (on_disk.step, on_disk.copy, on_disk.to_packed, lambda: on_disk.paste([[1]])):
    if os.fork() == 0:
        try:
            use()
        except ValueError as error:
            print("forked" in str(error), flush=True)
        raise SystemExit
    os.wait()
print(len(os.listdir()), on_disk == Universe.random(1024))
"""
    assert run_script(script).split() == ["True"] * 4 + ["1", "True"]


def test_forked_children_each_step_their_own_copy_of_a_saved_board() -> None:
    script = """
import os
from lifegrid import Universe
expected = Universe.random(1024)
expected.save("soup.lgrid")
expected.step(10)
mapped = Universe.load("soup.lgrid", memory="64K")
for _ in range(2):
    if os.fork() == 0:
        mapped.step(10)
        print(mapped == expected, flush=True)
        raise SystemExit
    os.wait()
print(mapped == Universe.random(1024))
"""
    assert run_script(script).split() == ["True"] * 3


def test_a_child_forked_while_a_thread_prepares_its_rule_works() -> None:
    script = """
import os, signal, threading, time
import numpy as np, lifegrid
cells = np.random.default_rng(1).random((512, 512)) < 0.5
for turn in range(40):
    rule = f"B2-{'aceikn'[turn % 6]}3/S13-{'aceijkn'[turn // 6]}4"
    idle = lifegrid.Universe(cells, rule=rule)
    thread = threading.Thread(target=lifegrid.step, args=(cells, 4000), kwargs={"rule": rule})
    thread.start()
    time.sleep(turn % 8 / 1000)
    if os.fork() == 0:
        signal.alarm(60)
        idle.step(3)
        os._exit(0 if (np.asarray(idle) == lifegrid.step(cells, 3, rule=rule)).all() else 1)
    print(os.wait()[1], flush=True)
    thread.join()
"""
    assert run_script(script).split() == ["0"] * 40


def test_small_jobs_start_no_threads() -> None:
    script = """
import os, numpy, lifegrid
before = len(os.listdir("/proc/self/task"))
for shape in [(3, 3), (256, 256), (724, 724), (1, 2**19), (800, 25, 25)]:
    for topology in ["plane", "torus", "klein-bottle"]:
        lifegrid.step(numpy.ones(shape), 90, topology=topology)
        lifegrid.populations(numpy.ones(shape), 90, topology=topology)
        lifegrid.history(numpy.ones(shape), 0, topology=topology)
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=PATIENCE) == b"0\n"


def test_python_exits_while_a_daemon_thread_steps() -> None:
    script = """
import threading, lifegrid
going = threading.Event()
soup = lifegrid.Universe.random(256, rule="B34/S34")
step = lambda: soup.step(1e15, progress=lambda _: going.set())
threading.Thread(target=step, daemon=True).start()
going.wait()
"""
    command = [sys.executable, "-c", script]
    ended = subprocess.run(command, check=False, capture_output=True, timeout=PATIENCE)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_missed_checkpoint_gives_a_warning() -> None:
    os.mkdir("gone")

    def remove_the_directory(_: Progress) -> None:
        if os.path.isdir("gone"):
            os.rename("gone", "moved")

    universe = Universe.random(256, rule="B34/S34")
    # The suite turns warnings into exceptions, and this one ends the run.
    with pytest.raises(lifegrid.LifegridWarning, match="checkpoint was missed"):
        universe.step(
            FOREVER, checkpoint="gone/a.lgrid", checkpoint_every=0.1, progress=remove_the_directory
        )

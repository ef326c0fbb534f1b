#!/usr/bin/env python3
"""Times `auto` against each engine, and against bgolly, over whole collections of patterns.

    cargo build --release && benches/engines.py /usr/share/golly/Patterns

`auto` should take at most 1.5 times as long as the best engine, plus 20 ms. It should also beat
bgolly wherever that takes 0.1 s or more. Each job that misses either is tried again, in turns, and
printed if its best times still miss. Times are of whole processes. Files that lifegrid cannot step
are passed over, and so are jobs that no side finishes within --limit.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTENSIONS = {".rle", ".mc", ".lif", ".cells", ".lgrid"}
ENGINES = ["hashlife", "tiles", "stripes"]
GOLLY_ALGORITHMS = ["HashLife", "QuickLife"]
MOST_RATIO = 1.5
SLACK = 0.02
LEAST_GOLLY_TIME = 0.1
# Statistics have about this many rows, at an interval that is no power of two.
ROWS = 600

Command = list[str]


def seconds(command: Command, limit: float) -> float:
    """Infinite if the command fails, or takes longer than `limit`."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    # A wait with a timeout polls, which would round the times.
    timer = threading.Timer(limit, child.kill)
    timer.start()
    status = child.wait()
    taken = time.perf_counter() - start
    timer.cancel()
    return taken if status == 0 else math.inf


@dataclass
class Job:
    """The commands of each side, and their best times so far."""

    name: str
    auto: Command
    engines: dict[str, Command]
    golly: dict[str, Command]
    times: dict[str, float]

    def best(self, sides: dict[str, Command]) -> tuple[float, str]:
        return min(
            ((self.times.get(side, math.inf), side) for side in sides),
            default=(math.inf, ""),
        )

    def take_turns(self, limit: float) -> None:
        """A side is stopped once it can neither beat `auto` nor be the best engine."""
        self.time("auto", self.auto, limit)
        limit = min(limit, self.times["auto"])
        for side, command in self.engines.items():
            self.time(side, command, min(limit, self.best(self.engines)[0]))
        for side, command in self.golly.items():
            self.time(side, command, limit)

    def time(self, side: str, command: Command, limit: float) -> None:
        self.times[side] = min(self.times.get(side, math.inf), seconds(command, limit))

    def misses(self) -> list[str]:
        auto = self.times["auto"]
        engine, golly = self.best(self.engines), self.best(self.golly)
        found = [engine] if auto > MOST_RATIO * engine[0] + SLACK else []
        found += [golly] if LEAST_GOLLY_TIME <= golly[0] < auto else []
        return [f"{side} {taken:.3f} s ({auto / taken:.1f}x)" for taken, side in found]


def patterns(paths: list[Path], lifegrid: str) -> Iterator[tuple[Path, bool, int]]:
    """Each file that lifegrid can step, whether it is on the unbounded plane, and its generation."""
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if EXTENSIONS.isdisjoint(file.suffixes):
                continue
            command = [
                lifegrid,
                "run",
                str(file),
                "-g",
                "1",
                "--engine",
                "hashlife",
                "--json",
            ]
            trial = subprocess.run(command, capture_output=True, check=False)
            if trial.returncode == 0:
                report = json.loads(trial.stdout)
                yield file, report["width"] is None, report["generation"] - 1


def golly_commands(file: Path, first: int, generations: int) -> dict[str, Command]:
    """Its -m is the number of the last generation, and not a count."""
    run = [
        "bgolly",
        "-q",
        "-q",
        "-M",
        "3000",
        "-m",
        str(first + generations),
        "-i",
        str(generations),
    ]
    return {
        f"bgolly's {name}": [*run, "-a", name, str(file)] for name in GOLLY_ALGORITHMS
    }


def jobs(options: argparse.Namespace, scratch: str) -> Iterator[Job]:
    has_golly = shutil.which("bgolly") and not options.no_golly
    for file, is_unbounded, first in patterns(options.paths, options.lifegrid):
        for generations in options.generations:
            run = [options.lifegrid, "run", str(file), "-q", "-g", str(generations)]
            run += ["--threads", str(options.threads)]
            every = str(generations // ROWS | 1)
            stats = ["--stats", os.path.join(scratch, "stats.csv"), "--every", every]
            peers = (
                golly_commands(file, first, generations)
                if has_golly and is_unbounded
                else {}
            )
            for label, auto, golly in [
                ("", run, peers),
                (f" --every {every}", run + stats, {}),
            ]:
                names = ENGINES if is_unbounded else ENGINES[1:]
                engines = {name: [*auto, "--engine", name] for name in names}
                yield Job(
                    f"{file.name} -g {generations}{label}", auto, engines, golly, {}
                )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, help="pattern files, or folders of them"
    )
    parser.add_argument("--generations", nargs="+", type=int, default=[64, 1024, 65536])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--limit", type=float, default=5, help="the most seconds for one command"
    )
    parser.add_argument(
        "--turns", type=int, default=3, help="the most turns for a job that misses"
    )
    parser.add_argument("--lifegrid", default=str(ROOT / "target/release/lifegrid"))
    parser.add_argument("--no-golly", action="store_true")
    parser.add_argument(
        "--all", action="store_true", help="print the jobs that do not miss too"
    )
    options = parser.parse_args()

    timed = missed = too_slow = 0
    with tempfile.TemporaryDirectory() as scratch:
        for job in jobs(options, scratch):
            for _ in range(options.turns):
                job.take_turns(options.limit)
                if not job.misses():
                    break
            if min(job.times.values()) == math.inf:
                too_slow += 1
                continue
            timed += 1
            missed += bool(job.misses())
            if options.all or job.misses():
                print(
                    f"{job.name}: auto {job.times['auto']:.3f} s",
                    *job.misses(),
                    sep="; ",
                    flush=True,
                )
    print(
        f"{missed} of {timed} jobs miss; {too_slow} more take over {options.limit} s on every side"
    )
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

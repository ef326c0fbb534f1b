#!/usr/bin/env python3
"""Times lifegrid beside bgolly and any other program, in one run.

All sides take turns, and each keeps its best time. A peer is a command line that prints the seconds
that its stepping took, either as "time SECONDS" or as the last number. For example:

    benches/peers.py dense --dense 'mine=/opt/mine --side {side} --steps {generations}'

A dense peer makes its own 50% soup, {side} cells square. A sparse peer reads the RLE file {input},
and runs it on a torus {side} cells square, or on the unbounded plane if that is 0.

A wider peer is a sparse one that also takes a {rule}, by Catagolue's name. That case includes NumPy if
this Python has it.

A census peer, such as apgluxe, searches {soups} soups of the seed {seed} on one thread, and is timed
as a whole process. Build it so that it sends nothing to a server.

The hashlife case reads patterns from Golly's collection. To include lifelib, give --lifelib a Python
that can import it. Its time leaves out starting Python, and the others are whole processes.
"""

import argparse
import importlib.util
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each with the logarithm of its generations.
HASHLIFE_PATTERNS = {
    "HashLife/metacatacryst.mc": 32,
    "HashLife/gotts-dots.mc": 36,
    "HashLife/unlimited-novelty.mc": 18,
    "HashLife/demonoid-c512-hashlife-friendly.mc.gz": 17,
    "HashLife/metapixel-galaxy.mc.gz": 22,
    "Life/Signal-Circuitry/Turing-Machine-3-state.rle": 26,
    "Life/Methuselahs/lidka-predecessor.rle": 40,
}

LIFELIB = """
import sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=3000)
start = time.perf_counter()
tree.load(sys.argv[1]).advance(int(sys.argv[2])).population
print("time", time.perf_counter() - start)
"""

# Each with Catagolue's name for it, if peers are to run it. Brian's Brain and Star Wars are spelt for
# bgolly's Larger than Life, which runs a soup many times faster than its Generations.
WIDER_RULES = {
    "R1,C3,M1,S0..0,B2..2,NM": "g3b2s",
    "R1,C4,M0,S3..5,B2..2,NM": "g4b2s345",
    "R5,C0,M1,S34..58,B34..45,NM": "r5b34t45s34t58",
    "R100,C0,M1,S10350..15740,B9350..12360,NM": None,
    "R5,C0,M1,S20..40,B20..30,NN": None,
    "R5,C0,M1,S20..40,B20..30,NC": None,
}

NUMPY_SYNCHRONY = """
import sys, time, numpy as np
side, generations = map(int, sys.argv[1:])
random = np.random.default_rng(1)
cells = random.integers(0, 2, (side, side), dtype=np.uint8)
start = time.perf_counter()
for _ in range(generations):
    rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
    count = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1) - cells
    changes = ((count | cells) == 3) ^ cells
    cells ^= changes & (random.random((side, side), dtype=np.float32) < 0.9)
print("time", time.perf_counter() - start)
"""


def output(line):
    return subprocess.run(
        shlex.split(line), check=True, capture_output=True, text=True
    ).stdout


def whole_process(line):
    def measure():
        start = time.perf_counter()
        output(line)
        return time.perf_counter() - start

    return measure


def peak_memory(line):
    """In MiB. A child starts with this script's own memory, so that is the least."""
    child = subprocess.Popen(shlex.split(line), stdout=subprocess.DEVNULL)
    return os.wait4(child.pid, 0)[2].ru_maxrss / 1024


def reported(line):
    def measure():
        text = output(line)
        return float(
            (re.findall(r"time (\S+)", text) or re.findall(r"[\d.]+(?:e-?\d+)?", text))[
                -1
            ]
        )

    return measure


class Contest:
    def __init__(self, options, directory):
        self.options = options
        self.directory = directory
        self.lifegrid = shlex.quote(options.lifegrid)
        self.ceiling = 0

    def soup(self, size, extension="lgrid", topology="torus"):
        path = self.directory / f"{size}-{topology}.{extension}"
        if not path.exists():
            board = "plane" if topology == "unbounded" else topology
            output(f"{self.lifegrid} random --size {size} --topology {board} -o {path}")
            output(f"{self.lifegrid} convert {path} {path} --topology {topology}")
        return path

    def run(self, path, generations, flags):
        line = f"{self.lifegrid} run {shlex.quote(str(path))} -g {generations} --json {flags}"
        return lambda: json.loads(output(line))["seconds"]

    def bench(self, size, generations, threads=1, topology="torus"):
        def measure():
            flags = f"--size {size} --topology {topology} -g {generations} --threads {threads}"
            report = json.loads(
                output(
                    f"{self.lifegrid} bench {flags} --backend auto --rounds 1 --json"
                )
            )
            self.ceiling = max(self.ceiling, report["ceiling"])
            [result] = report["results"]
            return (
                result["width"]
                * result["height"]
                * generations
                / result["cell_updates_per_second"]
            )

        return measure

    def peers(self, kind, **values):
        pairs = (peer.split("=", 1) for peer in getattr(self.options, kind))
        return {name: reported(line.format(**values)) for name, line in pairs}

    def golly(self, path, generations, flags=""):
        line = f"bgolly -q -q -m {generations} {flags} {shlex.quote(str(path))}"
        return (
            {"bgolly, whole process": whole_process(line)}
            if shutil.which("bgolly")
            else {}
        )

    def race(self, title, sides, updates=None):
        """`updates` is the cell updates of each side, or a function of the side's name."""
        best = dict.fromkeys(sides, float("inf"))
        for _ in range(self.options.rounds):
            for name, measure in sides.items():
                best[name] = min(best[name], measure())
        print(f"\n{title}")
        first = next(iter(best.values()))
        for name, seconds in best.items():
            work = updates(name) if callable(updates) else updates
            rate = f"{work / seconds / 1e9:9.1f} G/s" if work else ""
            print(
                f"  {name:28}{seconds:10.4f} s{seconds / first:9.2f}x{rate}", flush=True
            )
        return best

    def dense(self):
        areas = {"65536x65536": 65536**2, "16411x16381 plane": 16411 * 16381}
        sides = {
            "lifegrid": self.bench(16384, 256),
            "lifegrid, two threads": self.bench(16384, 256, threads=2),
            "65536x65536": self.bench(65536, 256),
            "16411x16381 plane": self.bench("16411x16381", 256, topology="plane"),
        }
        sides |= self.peers("dense", side=16384, generations=256)
        self.race(
            "16384x16384, 256 generations",
            sides,
            lambda name: 256 * areas.get(name, 16384**2),
        )
        print(f"  One core's ceiling is {self.ceiling / 1e9:.0f} G/s.")

    def small(self):
        # A peer's one sample must be long enough for its clock.
        for side, generations in ((256, 16384), (1024, 1024)):
            sides = {"lifegrid": self.bench(side, generations)}
            sides |= self.peers("dense", side=side, generations=generations)
            title = f"{side}x{side}, {generations} generations"
            self.race(title, sides, generations * side**2)

    def single(self):
        sides = {"lifegrid": self.bench(16384, 1)} | self.peers(
            "dense", side=16384, generations=16
        )
        self.race(
            "16384x16384, one generation a call",
            sides,
            lambda name: 16384**2 * (1 if name == "lifegrid" else 16),
        )

    def files(self):
        soup = self.soup(4096, "rle")
        result = self.directory / "result.rle"
        for generations in (0, 1024):
            ours = whole_process(
                f"{self.lifegrid} run {soup} -g {generations} -q -o {result}"
            )
            sides = {"lifegrid, whole process": ours} | self.golly(
                soup, generations, f"-o {result}"
            )
            self.race(f"4096x4096 torus, RLE to RLE, {generations} generations", sides)

    def old(self):
        soup = self.soup(4088, "rle")
        sides = {
            "lifegrid": self.run(soup, 20000, "--threads 1"),
            "lifegrid, two threads": self.run(soup, 20000, "--threads 2"),
            "lifegrid, stripes only": self.run(
                soup, 20000, "--threads 1 --engine stripes"
            ),
            "lifegrid, with --stats": self.run(
                soup, 20000, "--threads 1 --stats /dev/null"
            ),
        }
        self.race(
            "4088x4088 torus to 20,000",
            sides | self.peers("sparse", input=soup, side=4088, generations=20000),
        )

    def unbounded(self):
        cases = [
            ("Lidka", ROOT / "data/lidka.rle", 30000),
            ("1024x1024 soup", self.soup(1024, "rle", "unbounded"), 20000),
        ]
        for name, path, generations in cases:
            process = whole_process(
                f"{self.lifegrid} run {shlex.quote(str(path))} -g {generations} --threads 1 -q"
            )
            sides = {
                "lifegrid": self.run(path, generations, "--threads 1"),
                "lifegrid, whole process": process,
            }
            sides |= self.golly(path, generations) | self.peers(
                "sparse", input=path, side=0, generations=generations
            )
            self.race(f"{name} to {generations:,}, unbounded", sides)

    def hashlife(self):
        leads = []
        for name, power in HASHLIFE_PATTERNS.items():
            path = shlex.quote(str(self.options.patterns / name))
            goal = 2**power
            ours = f"{self.lifegrid} run {path} -g {goal} --threads 1 --json"
            golly = f"bgolly -q -q -a HashLife -M 3000 -m {goal} -i {goal} {path}"
            sides = {
                "lifegrid": whole_process(ours),
                "lifegrid, hashlife only": whole_process(f"{ours} --engine hashlife"),
                "bgolly": whole_process(golly),
            }
            if python := self.options.lifelib:
                script = shlex.quote(LIFELIB)
                sides["lifelib"] = reported(f"{python} -c {script} {path} {goal}")
            best = self.race(f"{name} to 2^{power}", sides)
            peers = [best[peer] for peer in ("bgolly", "lifelib") if peer in best]
            leads.append(min(peers) / best["lifegrid"])
            print(f"  {peak_memory(ours):.0f} MiB, bgolly {peak_memory(golly):.0f} MiB")
        lead = statistics.geometric_mean(leads)
        print(f"\n{lead:.2f}x the faster peer in the geometric mean")

    def wider(self):
        """Each side reports the time of 1000 generations of a 2048x2048 soup."""

        def scaled(measure, generations):
            return lambda: 1000 * measure() / generations

        def ours(flags):
            return {
                f"{side}x{side}, {threads} thread{'s' * (threads > 1)}": scaled(
                    self.run(
                        self.soup(side),
                        generations,
                        f"--engine stripes --threads {threads} {flags}",
                    ),
                    generations * (side / 2048) ** 2,
                )
                for side, generations in ((2048, 1024), (16384, 64))
                for threads in (1, 2)
            }

        life = ours("").items()
        life = {f"Life, {name}": side for name, side in life if "1 thread" in name}
        for rule, name in WIDER_RULES.items():
            sides = ours(f"--rule {rule}") | life
            soup = self.directory / "wider.rle"
            output(f"{self.lifegrid} convert {self.soup(2048)} {soup} --rule {rule}")
            if name:
                peers = self.golly(soup, 128, "-a 'Larger than Life'") | self.peers(
                    "wider", rule=name, input=soup, side=2048, generations=128
                )
                sides |= {peer: scaled(side, 128) for peer, side in peers.items()}
            self.race(rule, sides, 1000 * 2048**2)

        sides = ours("--synchrony 0.9")
        if importlib.util.find_spec("numpy"):
            line = f"{sys.executable} -c {shlex.quote(NUMPY_SYNCHRONY)} 2048 32"
            sides["NumPy"] = scaled(reported(line), 32)
        self.race("--synchrony 0.9", sides, 1000 * 2048**2)

    def census(self):
        values = {"soups": 100_000, "seed": "example"}
        ours = "{} census --soups {soups} --seed {seed} -q".format(
            self.lifegrid, **values
        )
        sides = {
            "lifegrid": whole_process(f"{ours} --threads 1"),
            "lifegrid, two threads": whole_process(f"{ours} --threads 2"),
        }
        for name, line in (peer.split("=", 1) for peer in self.options.census):
            sides[name] = whole_process(line.format(**values))
        best = self.race(f"{values['soups']:,} soups", sides)
        print(f"  That is {values['soups'] / best['lifegrid']:,.0f} a second.")

        soup = self.soup(16384)
        ash = self.directory / "ash.lgrid"
        output(f"{self.lifegrid} run {soup} -g 40000 -o {ash}")
        sides = {
            "1000 dense generations": self.run(soup, 1000, "--engine stripes"),
            "census, whole process": whole_process(f"{self.lifegrid} census {ash}"),
        }
        self.race("The ash of a 16384x16384 torus", sides)

    def fresh(self):
        flags = {
            "stripes": "--engine stripes",
            "auto": "",
            "auto, with --stats": "--stats /dev/null",
        }
        sides = {
            name: self.run(self.soup(16384), 256, f"--threads 1 {flag}")
            for name, flag in flags.items()
        }
        self.race(
            "A fresh 16384x16384 soup from its file, 256 generations",
            sides,
            256 * 16384**2,
        )


def main():
    cases = ["dense", "small", "single", "files", "old", "unbounded", "fresh"]
    cases += ["hashlife", "wider", "census"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "cases",
        nargs="*",
        metavar="CASE",
        help=f"any of {', '.join(cases)} (default: all)",
    )
    parser.add_argument("--lifegrid", default=str(ROOT / "target/release/lifegrid"))
    parser.add_argument("--dense", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--sparse", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--wider", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--census", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--lifelib", metavar="PYTHON")
    parser.add_argument("--patterns", type=Path, default="/usr/share/golly/Patterns")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(cases):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory() as directory:
        for case in options.cases or cases:
            getattr(Contest(options, Path(directory)), case)()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times how soon `lifegrid view` answers a key while it steps, in a pseudo-terminal.

Each key pans, so the answer is a whole new screen, which ends with the new place.
It needs `cargo build --release`.
"""

import argparse
import os
import pty
import re
import select
import shutil
import statistics
import subprocess
import tempfile
import termios
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_MS = 100
ROWS, COLUMNS = 50, 200
PAUSE_SECONDS = 0.1
PLACE = re.compile(rb"  (?:at )?(-?[\d.e]+,-?[\d.e]+)  \d+:")
CASES = {
    "65536², in memory": "soup.lgrid --every 256",
    "65536², on disk": "soup.lgrid --every 256 --memory 64M",
    "65536², every generation": "soup.lgrid",
    "the gun, in steps of 10^15": "gun.rle --every 1e15",
}


class Screen:
    """The viewer's output, of which only the last place is kept."""

    def __init__(self, terminal: int) -> None:
        self.terminal = terminal
        self.tail = b""
        self.place = b""

    def read(self, seconds: float) -> None:
        if select.select([self.terminal], [], [], seconds)[0]:
            self.tail = self.tail[-200:] + os.read(self.terminal, 1 << 16)
            self.place = [self.place, *PLACE.findall(self.tail)][-1]

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (rest := end - time.perf_counter()) > 0:
            self.read(rest)

    def press(self, key: bytes) -> float:
        """Returns the milliseconds until the place has changed."""
        before, began = self.place, time.perf_counter()
        os.write(self.terminal, key)
        while self.place == before:
            self.read(1)
            if time.perf_counter() - began > 60:
                raise TimeoutError("the viewer does not answer")
        return 1000 * (time.perf_counter() - began)


def delays(command: list[str], directory: str, presses: int) -> list[float]:
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (ROWS, COLUMNS))
    screen = Screen(terminal)
    with subprocess.Popen(
        ["setsid", "-c", *command],
        stdin=device,
        stdout=device,
        stderr=device,
        cwd=directory,
        env=os.environ | {"TERM": "xterm", "COLORTERM": "truecolor"},
    ) as viewer:
        try:
            screen.watch(3)
            times = []
            for press in range(presses):
                times.append(screen.press(b"l" if press % 2 else b"h"))
                screen.watch(PAUSE_SECONDS)
            return times
        finally:
            viewer.terminate()
            screen.watch(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lifegrid", default=str(ROOT / "target/release/lifegrid"))
    parser.add_argument("--presses", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(ROOT / "data/gosper-gun.rle", Path(directory) / "gun.rle")
        soup = "random --size 65536 --topology torus -o soup.lgrid -q"
        subprocess.run([options.lifegrid, *soup.split()], cwd=directory, check=True)
        print(f"{'case':30}{'median':>10}{'worst':>10}{'target':>10}")
        for name, flags in CASES.items():
            command = [options.lifegrid, "view", "--play", *flags.split()]
            times = delays(command, directory, options.presses)
            figures = [statistics.median(times), max(times), TARGET_MS]
            print(f"{name:30}" + "".join(f"{it:7.0f} ms" for it in figures))


if __name__ == "__main__":
    main()

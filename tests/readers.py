"""Checks lifegrid's files with NumPy and Pillow. Run in an empty directory, with the paths of the
binary and of docs/lgrid.md."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

BINARY, SPECIFICATION = sys.argv[1:]


def lifegrid(line):
    return subprocess.run(
        [BINARY, *line.split()], check=True, stdout=subprocess.PIPE
    ).stdout


def same(actual, expected, what):
    assert np.array_equal(np.asarray(actual) != 0, expected), what


def reads_as(name, expected):
    same(json.loads(lifegrid(f"convert {name} - --to json")), expected, name)


board = np.random.default_rng(1).random((77, 131)) < 0.4

INTEGERS = ["i1", "u1", "<i2", ">u2", "<i4", ">i8"]
FLOATS = ["<f2", "<f4", ">f4", "<f8", ">f8"]
for kind in ["?", *INTEGERS, *FLOATS]:
    for order in "CF":
        values = np.where(board, 256 if kind[-1] in "248" else 1, -0.0)
        np.save("array.npy", np.asarray(values.astype(kind), order=order))
        reads_as("array.npy", board)
for delimiter in [" ", ",", "\t"]:
    np.savetxt("table.txt", board, delimiter=delimiter, header="a soup")
    reads_as("table.txt", board)

image = Image.fromarray(board)
for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]:
    image.convert("L").convert(mode).save("image.png")
    reads_as("image.png", board)
Image.fromarray(board.astype(np.uint16) * 256).save("deep.png")
reads_as("deep.png", board)
Image.merge("LA", [Image.new("L", image.size, 255), image.convert("L")]).save(
    "clear.png"
)
reads_as("clear.png", board)
Image.merge("LA", [Image.new("L", image.size, 0), image.convert("L")]).save("ink.png")
reads_as("ink.png", board)
for mode in ["1", "L", "P", "RGB", "RGBA"]:
    image.convert("L").convert(mode).save("image.bmp")
    reads_as("image.bmp", board)
image.convert("L").save("image.pgm")
reads_as("image.pgm", board)
image.save("image.pbm")
reads_as("image.pbm", ~board)  # In a PBM, 1 is black.

lifegrid(
    "run array.npy -g 0 -q -o o.npy -o o.png -o o.pgm -o o.pbm -o o.csv -o o.lgrid"
)
lifegrid("run array.npy -g 0 -q -o o.bmp -o o.raw")
same(Image.open("o.bmp"), board, "bmp")
same(np.fromfile("o.raw", np.uint8).reshape(board.shape), board, "raw")
same(np.load("o.npy"), board, "npy")
same(np.loadtxt("o.csv", delimiter=","), board, "csv")
same(Image.open("o.png"), board, "png")
same(Image.open("o.pgm"), board, "pgm")
same(Image.open("o.pbm"), ~board, "pbm")

example = re.search(r"```python\n(.*?)```", Path(SPECIFICATION).read_text(), re.DOTALL)
Path("documented.py").write_text(example[1])
documented = runpy.run_path("documented.py")
words, width = documented["open_lgrid"]("o.lgrid")
same(documented["unpack"](words, width), board, "the documented reader")

lifegrid("show o.lgrid -o picture.png")
same(np.asarray(Image.open("picture.png"))[3::7, 3::7], board, "an enlarged picture")
lifegrid("run o.lgrid -g 10 --every 4 -q -o film.gif -o last.npy")
film = Image.open("film.gif")
assert film.n_frames == 4, film.n_frames
film.seek(3)
same(
    np.asarray(film.convert("L"))[::4, ::4] > 128,
    np.load("last.npy") != 0,
    "the last frame",
)

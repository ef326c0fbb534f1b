"""Cells with their rule, board and generation."""

from __future__ import annotations

import io
import pathlib
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments, _native, _streams
from ._arguments import FURTHEST, LIFE, LONGEST_SIDE, Area, Every, Path, Size, Whole, whole
from ._arrays import (
    UINT8,
    Bytes,
    as_boards,
    as_bytes,
    as_points,
    check_room,
    check_states,
    refuse_masked,
)
from ._census import Census, from_counts
from ._findings import Difference, Period
from ._reports import LifegridWarning, Progress

_LOOK_AT_LESS = "; use region(), live_cells() or picture()"


class Universe:
    """A board, or a pattern on the unbounded plane, at some generation of some rule.

    x grows rightward and y downward, so an array's `[y, x]` is the cell (x, y). On a board,
    (0, 0) is the top left cell. Universes are equal if their board, rule, generation and cells are.

    Args:
        cells: An array (H, W), as for `lifegrid.step`, which is copied. Another universe also gives
            its rule, topology, place and generation, where the arguments do not say otherwise.
        rule: As for `lifegrid.step`.
        topology: As for `lifegrid.step`, or "unbounded".
        size: A board on which to centre the cells: (width, height), "WxH", or a square's side.
        at: Where the top left of the cells goes instead, as (x, y).
        memory: The budget, in bytes or as in "512M". A board that exceeds it is kept on disk.
        work_dir: Where such a board is kept. The default is the current directory.

    >>> glider = Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]], topology="unbounded")
    >>> glider.step(4000)
    >>> glider.generation, glider.population, glider.bounding_box
    (4000, 5, (1000, 1000, 3, 3))
    >>> np.asarray(glider).tolist()
    [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    """

    _handle: _native.Handle

    def __init__(
        self,
        cells: ArrayLike,
        *,
        rule: str | None = None,
        topology: str | None = None,
        size: Size | None = None,
        at: Sequence[Whole] | None = None,
        memory: Whole | str | None = None,
        work_dir: Path | None = None,
    ) -> None:
        if isinstance(cells, Universe) and cells.size is None and size is not None:
            topology = "plane" if topology is None else topology
        rule, topology = rule_and_topology(cells, rule, topology)
        board = _arguments.board(rule, topology, size)
        _warn(*board.warnings)
        resources = _arguments.resources(memory, work_dir)
        place = _arguments.point("at", at)
        generation = 0
        if isinstance(cells, Universe):
            x, y, width, height = cells._extent()
            area = (x, y, max(width, 1), max(height, 1))
            generation = cells.generation
            if at is None and cells.size is None and board.is_unbounded:
                place = (x, y)
            if cells.states == board.states == 2:
                bits = cells._packed(area)
                self._handle = _native.from_packed(
                    bits, area[2], board, resources, place, generation
                )
                return
            cells = cells._cells(area, "")
            check_states(cells, board.states)
        array = as_boards(cells)
        if array.ndim != 2:
            raise ValueError(f"a Universe is one board of the shape (H, W), not {array.shape}")
        states = as_bytes(array, board.states)
        if board.states > 2:
            self._handle = _native.from_states(states, board, resources, place, generation)
        else:
            bits = np.packbits(states, axis=1)
            self._handle = _native.from_packed(
                bits, array.shape[1], board, resources, place, generation
            )

    @classmethod
    def _wrap(cls, handle: _native.Handle) -> Universe:
        universe = cls.__new__(cls)
        universe._handle = handle
        return universe

    @classmethod
    def from_packed(
        cls,
        bits: ArrayLike,
        width: Whole | None = None,
        *,
        rule: str = LIFE,
        topology: str | None = None,
        size: Size | None = None,
        at: Sequence[Whole] | None = None,
        memory: Whole | str | None = None,
        work_dir: Path | None = None,
    ) -> Universe:
        """A universe from rows of eight cells a byte, as `numpy.packbits(cells, axis=1)` gives.

        `width` is the number of cells in a row, if the last byte is not full.

        >>> np.asarray(Universe.from_packed(np.array([[0b10100000]], np.uint8), 3)).tolist()
        [[1, 0, 1]]
        """
        refuse_masked(bits)
        rows = np.asarray(bits)
        if rows.dtype != UINT8 or rows.ndim != 2 or not rows.size:
            raise ValueError(f"bits must be rows of uint8, not {rows.dtype} of shape {rows.shape}")
        most = 8 * rows.shape[1]
        if not rows.flags.c_contiguous:
            check_room(rows.size)
        board = _arguments.board(rule, topology, size)
        _warn(*board.warnings)
        handle = _native.from_packed(
            np.ascontiguousarray(rows),
            most if width is None else whole("width", width, most - 7, most),
            board,
            _arguments.resources(memory, work_dir),
            _arguments.point("at", at),
            0,
        )
        return cls._wrap(handle)

    @classmethod
    def from_live_cells(
        cls,
        points: ArrayLike | Iterable[Sequence[int]],
        *,
        rule: str = LIFE,
        topology: str | None = None,
        size: Size | None = None,
        memory: Whole | str | None = None,
        work_dir: Path | None = None,
    ) -> Universe:
        """The inverse of `live_cells`. It is on the unbounded plane, unless it is given a board.

        Args:
            points: An array (N, 2) of x and y, or (N, 3) with each cell's state after them.
                On a torus they wrap round.

        >>> np.asarray(Universe.from_live_cells([(0, 0), (2, 1)], size=(3, 2))).tolist()
        [[1, 0, 0], [0, 0, 1]]
        """
        board = _arguments.board(rule, topology, size)
        _warn(*board.warnings)
        resources = _arguments.resources(memory, work_dir)
        return cls._wrap(_native.from_live_cells(as_points(points, board.states), board, resources))

    @classmethod
    def random(
        cls,
        size: Size,
        density: float = 0.5,
        seed: Whole = 1,
        *,
        rule: str = LIFE,
        topology: str | None = None,
        memory: Whole | str | None = None,
        work_dir: Path | None = None,
    ) -> Universe:
        """A board on which each cell is alive with probability `density`.

        One seed gives one soup, on every machine and in every release, and the same as the command.
        With `topology="unbounded"` it is centred on the origin of the unbounded plane.

        >>> Universe.random((300, 200), 0.3, seed=7, topology="torus")
        <Universe: 300x200 torus, B3/S23, generation 0>
        """
        if not 0 <= density <= 1:
            raise ValueError(f"density must be from 0 to 1, not {density}")
        board = _arguments.board(rule, topology, size, is_soup=True)
        _warn(*board.warnings)
        resources = _arguments.resources(memory, work_dir)
        handle = _native.random(board, resources, density, whole("seed", seed))
        return cls._wrap(handle)

    @classmethod
    def soup(cls, name: str, *, symmetry: str = "C1", rule: str = LIFE) -> Universe:
        """The soup that `lifegrid.census` gives this name, on the unbounded plane.

        >>> Universe.soup("example17").bounding_box
        (0, 0, 16, 16)
        """
        return cls._wrap(_native.soup(name, symmetry, rule))

    @classmethod
    def load(
        cls,
        path: Path | _streams.Readable,
        *,
        format: str | None = None,
        alive: _arguments.Signs | None = None,
        at: Sequence[Whole] | None = None,
        skip_lines: Whole = 0,
        invert: bool = False,
        size: Size | None = None,
        topology: str | None = None,
        rule: str | None = None,
        memory: Whole | str | None = None,
        work_dir: Path | None = None,
    ) -> Universe:
        """Reads a file of any format. What is doubtful in it gives a `LifegridWarning`.

        Args:
            path: A path, or an open file of text or bytes, whose rest is read into memory first.
            format: Such as "rle", "csv" or "coords", if it cannot be recognised.
            alive: A character, word, number or colour that means alive, or a sequence of them.
                All else is then dead.
            at: Where the file's own (0, 0) goes, counted from the board's top left cell.
            skip_lines: How many lines to pass over at the top.
            invert: Swaps live and dead in an image, array or table.

        The others are as for `Universe`, and override what the file says.
        """
        board = _arguments.board(rule, topology, size)
        if isinstance(path, _streams.Readable):
            name, contents = _streams.name_of(path), _streams.as_bytes(path.read())
        else:
            name, contents = _arguments.path(path), None
        handle, doubts = _native.load(
            name,
            contents,
            board,
            _arguments.resources(memory, work_dir),
            _arguments.point("at", at),
            format,
            _arguments.signs(alive),
            whole("skip_lines", skip_lines),
            bool(invert),
        )
        _warn(*board.warnings, *doubts)
        return cls._wrap(handle)

    @classmethod
    def parse(cls, text: str | bytes, **options: Any) -> Universe:
        """Reads the contents of a file of any format, with the options of `load`.

        >>> Universe.parse("bo$2bo$3o!").population
        5
        """
        file = io.BytesIO(_streams.as_bytes(text))
        file.name = "the text"
        return cls.load(file, **options)

    def to_string(self, format: str = "rle") -> str:
        """The contents of a file in a text format, which `parse` reads.

        >>> print(Universe([[0, 1, 1], [1, 0, 0]]).to_string("csv"), end="")
        0,1,1
        1,0,0
        """
        return self._handle.to_file(format, "", True)[0].decode()

    def save(self, path: Path | _streams.Writable, *, format: str | None = None) -> None:
        """Writes a file, which appears whole or not at all.

        The format is the one that the extension names, and a further `.gz` or `.zst` compresses it.
        An open file whose name has no extension gets RLE, and is never compressed.
        A `LifegridWarning` tells if the file would run on differently, here or in Golly.

        >>> soup = Universe.random(64, topology="torus")
        >>> soup.save("soup.rle")
        >>> Universe.load("soup.rle") == soup
        True
        """
        if not isinstance(path, _streams.Writable):
            _warn(*self._handle.save(_arguments.path(path), format))
            return
        is_text = _streams.takes_text(path)
        contents, doubts = self._handle.to_file(format, _streams.name_of(path), is_text)
        _streams.write_all(path, contents.decode() if is_text else contents)
        _warn(*doubts)

    def step(
        self,
        generations: Whole = 1,
        *,
        synchrony: float = 1.0,
        noise: float = 0.0,
        seed: Whole = 1,
        engine: str = "auto",
        stop_when_stable: bool = False,
        checkpoint: Path | None = None,
        checkpoint_every: float | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> int | None:
        """Steps in place. After an exception the universe is whole, at some generation on the way.

        Args:
            generations: How many more to step.
            synchrony: The chance that a cell is updated in each of those generations.
            noise: The chance that a cell then flips, whether it was updated or not.
            seed: One seed gives one history, however the generations are divided among calls.
            engine: "auto", "stripes", "tiles", "hashlife", "gpu" or "reference". All give the same
                cells.
            stop_when_stable: Stops at the first generation that is dead or repeats an earlier one.
            checkpoint: A `.lgrid` file to which the run saves itself, also at its end and at
                Ctrl-C. The same call on the same starting universe continues from there.
            checkpoint_every: The seconds between saves. The default is ten minutes or more.
            progress: Called on this thread a few times a second, and at the end. It can stop the
                run by raising an exception, but cannot read the universe on the way.

        Returns:
            The period if the run stopped because it was stable, and otherwise None.

        >>> blinker = Universe([[1, 1, 1]], size=5)
        >>> blinker.step(1000, stop_when_stable=True)
        2
        >>> blinker.generation
        2
        """
        generations = whole("generations", generations)
        if (
            engine == "auto"
            and synchrony == 1
            and noise == 0
            and not stop_when_stable
            and checkpoint is None
            and checkpoint_every is None
            and progress is None
            and self._handle.step_briefly(generations)
        ):
            return None
        if checkpoint_every is not None and checkpoint is None:
            raise ValueError("checkpoint_every needs checkpoint=")
        if isinstance(checkpoint_every, str):
            raise TypeError("checkpoint_every must be a number of seconds, not str")
        if checkpoint_every is not None and not checkpoint_every >= 0:
            raise ValueError(f"checkpoint_every must be 0 seconds or more, not {checkpoint_every}")
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be callable, not {type(progress).__name__}")
        period = self._handle.step(
            generations,
            _arguments.chances(synchrony, noise, seed),
            engine,
            bool(stop_when_stable),
            None if checkpoint is None else _arguments.path(checkpoint),
            checkpoint_every,
            None if progress is None else lambda *status: progress(Progress(*status)),
            _warn,
        )
        if progress is not None:
            progress(Progress(self.generation, 1.0, 0.0))
        return period

    @property
    def generation(self) -> int:
        """The generation in the file that this came from, plus those stepped since."""
        return self._handle.generation()

    @property
    def population(self) -> int:
        """The number of cells that are not dead."""
        return self._handle.population()

    @property
    def rule(self) -> str:
        """The rule, in Golly's canonical form. Setting it changes the rule from this generation on."""
        return self._handle.rule

    @rule.setter
    def rule(self, rule: str) -> None:
        self._handle.adopt(_arguments.board(rule, None, None))

    @property
    def states(self) -> int:
        """How many states the rule has, from 2 to 256."""
        return self._handle.states

    @property
    def topology(self) -> str:
        """The topology, as `topology=` takes it.

        Setting it joins the edges anew. "unbounded", or a board of another size such as "T300,200",
        also moves the cells: the middle of a board is where the origin of the unbounded plane is.
        """
        return self._handle.topology

    @topology.setter
    def topology(self, topology: str) -> None:
        self._handle.adopt(_arguments.board(None, topology, None))

    @property
    def size(self) -> tuple[int, int] | None:
        """The board's (width, height), or None on the unbounded plane."""
        return self._handle.size

    @property
    def bounding_box(self) -> Area | None:
        """The (x, y, width, height) around the live cells, or None if there are none."""
        return self._handle.bounding_box()

    def get(self, x: Whole, y: Whole) -> int:
        """Whether a cell is alive, or its state under a rule with more than two.

        On a torus `x` and `y` wrap round. Outside any other board, every cell is dead.
        """
        state = self._handle.get(
            whole("x", x, -FURTHEST, FURTHEST), whole("y", y, -FURTHEST, FURTHEST)
        )
        return state == 1 if self._handle.states == 2 else state

    def set(self, x: Whole, y: Whole, state: Whole | np.bool_ = True) -> None:
        """Makes a cell alive or dead, or gives it any state of the rule.

        On a torus `x` and `y` wrap round. On any other board they must be within it.

        >>> board = Universe(np.zeros((2, 3)), topology="torus")
        >>> board.set(-1, 0, True)
        >>> board.get(2, 0), board.population
        (True, 1)
        """
        self._handle.set(
            whole("x", x, -FURTHEST, FURTHEST),
            whole("y", y, -FURTHEST, FURTHEST),
            int(state) if isinstance(state, bool | np.bool_) else whole("state", state, 0, 255),
        )

    def live_cells(self, *, with_states: bool = False) -> NDArray[np.int64]:
        """The x and y of each cell that is not dead, as an array (N, 2) in reading order.

        `with_states` adds a third column for each one's state.

        >>> Universe([[0, 1], [1, 0]]).live_cells().tolist()
        [[1, 0], [0, 1]]
        """
        return self._handle.live_cells(bool(with_states)).reshape(-1, 3 if with_states else 2)

    def region(self, x: Whole, y: Whole, width: Whole, height: Whole) -> NDArray[np.uint8]:
        """A rectangle of cells as an array (height, width).

        On a torus it wraps round the edges. Outside any other board, every cell is dead.

        >>> Universe([[1, 0], [1, 1]]).region(-1, 1, 3, 1).tolist()
        [[0, 1, 1]]
        """
        area = x, y, width, height = _arguments.area((x, y, width, height))
        advice = "; ask for a smaller region"
        size = self.size
        if size is None or self.topology != "torus":
            return self._cells(area, advice)
        check_room(2 * width * height, advice)
        columns, rows = _spans(x, width, size[0]), _spans(y, height, size[1])
        parts = [[self._cells((x, y, w, h), advice) for x, w in columns] for y, h in rows]
        once = parts[0][0] if len(columns) == len(rows) == 1 else np.block(parts)
        if once.shape == (height, width):
            return once
        return np.pad(once, [(0, height - once.shape[0]), (0, width - once.shape[1])], "wrap")

    def to_packed(self) -> NDArray[np.uint8]:
        """What `numpy.packbits(numpy.asarray(self), axis=1)` gives, without a byte a cell.

        >>> Universe([[1, 0, 1]]).to_packed()
        array([[160]], dtype=uint8)
        """
        return self._packed(self._extent())

    def picture(
        self,
        region: Sequence[Whole] | None = None,
        *,
        pixels: Whole | None = None,
        cell_size: Whole | None = None,
        grid: bool | str | None = None,
        live_color: str | None = None,
        dead_color: str | None = None,
    ) -> bytes:
        """A PNG in colour, for a file or for `IPython.display.Image`.

        Args:
            region: (x, y, width, height). The default is the board, or the live cells.
            pixels: The side of the square that it is shrunk or enlarged to fit, by default 512.
            cell_size: The exact side of a cell in pixels, instead of `pixels`.
            grid: True or a colour for lines between all cells, or False for cells that touch.
            live_color: A CSS colour, such as "black" or "#f80".
            dead_color: Likewise. If only one of the two is given, the other stands out from it.

        >>> Universe.random(1000).picture(pixels=100)[1:4]
        b'PNG'
        >>> png = Universe.random(20).picture(cell_size=12, grid=True, live_color="black")
        """
        area = None if region is None else _arguments.area(region, 2 * FURTHEST)
        look = _arguments.look(pixels, cell_size, grid, live_color, dead_color)
        png, doubts = self._handle.picture(area, look)
        _warn(*doubts)
        return png

    def animation(
        self,
        generations: Whole,
        region: Sequence[Whole] | None = None,
        *,
        every: Every = 1,
        delay: float = 0.06,
        cell_size: Whole | None = None,
        grid: bool | str | None = None,
        live_color: str | None = None,
        dead_color: str | None = None,
    ) -> bytes:
        """A looping GIF of the next `generations`. The universe stays as it is.

        Args:
            region: (x, y, width, height). The default is the board, or follows the pattern.
            every: The generations from one frame to the next. There are at most 10,000 frames.
            delay: The seconds for which each frame stays.

        The others are as for `picture`.

        >>> Universe.random(20).animation(10)[:3]
        b'GIF'
        """
        if isinstance(delay, str):
            raise TypeError("delay must be a number of seconds, not str")
        if not delay >= 0:
            raise ValueError(f"delay must be 0 seconds or more, not {delay}")
        generations = whole("generations", generations)
        interval = _arguments.interval(every)
        area = None if region is None else _arguments.area(region, 2 * FURTHEST)
        look = _arguments.look(None, cell_size, grid, live_color, dead_color)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
            path = pathlib.Path(directory, "animation.gif")
            try:
                _warn(*self._handle.animate(str(path), generations, interval, area, delay, look))
            except (ValueError, MemoryError) as error:
                raise type(error)(str(error).removeprefix(f"{path}: ")) from None
            return path.read_bytes()

    def copy(self) -> Universe:
        """An independent copy, which may need as much memory or disk again."""
        return self._wrap(self._handle.copy())

    def cropped(self, x: Whole, y: Whole, width: Whole, height: Whole) -> Universe:
        """A copy of a rectangle. A pattern keeps its place, and part of a board is a new plane.

        >>> Universe.random(100, topology="torus").cropped(10, 10, 30, 20)
        <Universe: 30x20 plane, B3/S23, generation 0>
        """
        area = _arguments.area((x, y, width, height), 2 * FURTHEST)
        return self._wrap(self._handle.cropped(area))

    def rotated(self, degrees: Whole) -> Universe:
        """A copy rotated clockwise by a multiple of 90 degrees.

        A board turns as a whole, and a pattern keeps the top left corner of its bounding box.
        A `LifegridWarning` tells if the rule or the board's edges make it evolve differently.

        >>> np.asarray(Universe([[1, 1, 1], [1, 0, 0]]).rotated(90)).tolist()
        [[1, 1], [0, 1], [0, 1]]
        """
        handle, doubts = self._handle.rotated(whole("degrees", degrees, -FURTHEST, FURTHEST))
        _warn(*doubts)
        return self._wrap(handle)

    def flipped(self, way: str) -> Universe:
        """A mirrored copy: "horizontal" swaps left and right, and "vertical" top and bottom.

        Its place and its warnings are as for `rotated`.

        >>> np.asarray(Universe([[1, 1, 0]]).flipped("horizontal")).tolist()
        [[0, 1, 1]]
        """
        way = _arguments.choice("way", way, ("horizontal", "vertical"))
        handle, doubts = self._handle.flipped(way == "horizontal")
        _warn(*doubts)
        return self._wrap(handle)

    def paste(
        self, other: Universe | ArrayLike, at: Sequence[Whole] = (0, 0), *, mode: str = "or"
    ) -> None:
        """Puts other cells among these, in place.

        On a torus they wrap round the edges. Nothing changes if one would be off any other board.

        Args:
            other: A universe, or an array (H, W).
            at: Where its own (0, 0) goes, as (x, y).
            mode: "or" adds its live cells, and "xor" flips the cells under them. "copy" replaces
                all under its board or bounding box.

        >>> board = Universe([[1, 1, 0, 0]])
        >>> board.paste([[1, 1]], at=(1, 0), mode="xor")
        >>> np.asarray(board).tolist()
        [[1, 0, 1, 0]]
        """
        place = _arguments.point("at", at) or (0, 0)
        mode = _arguments.choice("mode", mode, ("or", "xor", "copy"))
        self._handle.paste(self._handle_of(other), place, mode)

    def diff(self, other: Universe | ArrayLike) -> Difference:
        """Compares the cells alone, as the command does. `self ^ other` holds those that differ.

        `self | other` holds those that are alive in either, and `self & other` those in both.

        >>> difference = Universe([[1, 1, 0]]).diff([[0, 1, 1]])
        >>> difference.count, difference.first_places, difference.displacement
        (2, [(0, 0), (2, 0)], (1, 0))
        """
        return Difference(**self._handle.diff(self._handle_of(other)))

    def period(self, generations: Whole = 10_000) -> Period | None:
        """How the cells repeat, in their place or moved. The universe stays as it is.

        It is None if they die out, or have not come back after so many `generations`.

        >>> Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]], topology="unbounded").period()
        Period(generations=4, displacement=(1, 1), speed='c/4 diagonal', start=0)
        """
        found = self._handle.period(whole("generations", generations, 1))
        return None if found is None else Period(**found)

    def lifespan(self, generations: Whole = 1_000_000) -> int | None:
        """The first generation from which there are only objects that never meet again.

        It is None if the cells keep growing, or have not settled after so many `generations`.

        >>> Universe([[0, 1, 1], [1, 1, 0], [0, 1, 0]], topology="unbounded").lifespan()
        1103
        """
        return self._handle.lifespan(whole("generations", generations, 1))

    def census(self, generations: Whole = 1_000_000) -> Census:
        """The objects that a copy leaves when it has settled, or has shown that it keeps growing.

        It raises `ValueError` if that takes more than so many `generations`.

        >>> dict(Universe([[1, 1, 1, 1, 1]], topology="unbounded").census())
        {'xp2_7': 4}
        """
        return from_counts(self._handle.census(whole("generations", generations, 1)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """The board, or the bounding box on the unbounded plane, as `uint8`."""
        if copy is False:
            raise ValueError("a Universe keeps packed bits, so an array of it is always a copy")
        if (small := self._handle.small_array()) is not None:
            return small if dtype is None else small.astype(dtype, copy=False)
        extent = self._extent()
        dtype = UINT8 if dtype is None else np.dtype(dtype)
        check_room(extent[2] * extent[3] * dtype.itemsize, _LOOK_AT_LESS)
        return self._cells(extent, _LOOK_AT_LESS).astype(dtype, copy=False)

    def _handle_of(self, cells: Universe | ArrayLike) -> _native.Handle:
        return (cells if isinstance(cells, Universe) else Universe(cells, rule=self.rule))._handle

    def _extent(self) -> Area:
        if self.size is not None:
            return (0, 0, *self.size)
        return self.bounding_box or (0, 0, 0, 0)

    def _cells(self, area: Area, advice: str) -> Bytes:
        x, y, width, height = area
        size = self.size or (0, 0)
        is_inside = 0 <= x < x + width <= size[0] and 0 <= y < y + height <= size[1]
        if is_inside and (small := self._handle.small_array()) is not None:
            return small[y : y + height, x : x + width].copy()
        check_room(width * height * 9 // 8, advice)
        if self.states > 2:
            return self._rows(area, "raw", width)
        return np.unpackbits(self._packed(area), axis=1, count=width)

    def _packed(self, area: Area) -> Bytes:
        if self.states > 2:
            raise ValueError(f"bits hold two states, but {self.rule} has {self.states}")
        return self._rows(area, "pbm", (area[2] + 7) // 8)

    def _rows(self, area: Area, format: str, stride: int) -> Bytes:
        width, height = area[2:]
        if not width:
            return np.zeros((0, 0), UINT8)
        check_room(stride * height, _LOOK_AT_LESS)
        if max(width, height) > LONGEST_SIDE:
            raise MemoryError(f"the cells are too far apart for an array{_LOOK_AT_LESS}")
        is_board = area[:2] == (0, 0) and area[2:] == self.size
        file = self._handle.rows(None if is_board else area, format)
        return file[-stride * height :].reshape(height, stride)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Universe):
            return NotImplemented
        return self._handle.equals(other._handle)

    def __xor__(self, other: Universe) -> Universe:
        if not isinstance(other, Universe):
            return NotImplemented
        return self._wrap(self._handle.differing_cells(other._handle))

    def __or__(self, other: Universe) -> Universe:
        if not isinstance(other, Universe):
            return NotImplemented
        return self._wrap(self._handle.union(other._handle))

    def __and__(self, other: Universe) -> Universe:
        if not isinstance(other, Universe):
            return NotImplemented
        return self._wrap(self._handle.intersection(other._handle))

    def __copy__(self) -> Universe:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, object]) -> Universe:
        return self.copy()

    def __getstate__(self) -> bytes:
        return self._handle.pickle()

    def __setstate__(self, state: bytes) -> None:
        self._handle = _native.unpickle(state)

    def __repr__(self) -> str:
        board = self.topology if self.size is None else "{}x{} {}".format(*self.size, self.topology)
        try:
            state = f"generation {self.generation}"
        except ValueError:
            state = "in use"
        return f"<Universe: {board}, {self.rule}, {state}>"

    def _repr_png_(self) -> bytes:
        return self.picture()


def rule_and_topology(
    cells: object, rule: str | None, topology: str | None
) -> tuple[str, str | None]:
    """Each as it is given, or else that of the universes among `cells`. The rule has a default."""
    if type(cells) is not np.ndarray:
        boards = cells if isinstance(cells, list | tuple) else [cells]
        universes = [board for board in boards if isinstance(board, Universe)]
        if universes and topology is None and ":" not in str(rule):
            topology = _common("topology", {universe.topology for universe in universes})
        if universes and rule is None:
            rule = _common("rule", {universe.rule for universe in universes})
    return LIFE if rule is None else rule, topology


def _spans(start: int, length: int, side: int) -> list[tuple[int, int]]:
    """The starts and lengths of the parts of a span on a torus, up to once round it."""
    start, length = start % side, min(length, side)
    first = min(length, side - start)
    return [(start, first)] if first == length else [(start, first), (0, length - first)]


def _common(name: str, values: set[str]) -> str:
    if len(values) > 1:
        listed = ", ".join(sorted(values))
        raise ValueError(f"the universes differ in their {name} ({listed}); pass {name}= for all")
    return values.pop()


def _warn(*messages: str) -> None:
    """Warns on behalf of the caller of a method."""
    for message in messages:
        warnings.warn(message, LifegridWarning, stacklevel=3)

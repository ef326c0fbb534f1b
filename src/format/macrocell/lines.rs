//! The nodes of a file as it lists them, in memory or else in a working file.

use std::io;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};

use super::LEAF;
use crate::cells::Workspace;
use crate::cells::tree::{Branch, Id, LEAF_LEVEL, Leaf, Quadtree};
use crate::error::{Error, Result};
use crate::system::{Array, Temporary};

/// Lines are read back from a working file this many at a time.
const PAGE: usize = 128;
/// This many pages are kept in memory, whatever the budget.
const LEAST_PAGES: usize = 1024;
const LINE_WORDS: usize = size_of::<Line>() / 8;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Line {
    pub level: u32,
    /// How many blocks with life it expands to, up to the most that this can hold.
    pub blocks: u32,
    /// The numbers of its quarters, with 0 for all that are empty. A node no larger than a leaf has
    /// its cells here instead.
    pub quarters: Branch,
}

impl Line {
    /// A node no larger than a leaf, whose `cells` are a byte a row.
    pub fn small(level: u32, cells: u64) -> Self {
        Self { level, blocks: (cells != 0).into(), quarters: cast([cells, 0]) }
    }

    /// The inverse of [`small`](Self::small).
    pub fn cells(self) -> u64 {
        cast::<_, [u64; 2]>(self.quarters)[0]
    }
}

#[derive(Clone, Default)]
struct Page {
    number: Option<usize>,
    lines: Vec<Line>,
}

/// Lines by their numbers. Number 0 is empty at any level.
pub(super) struct Lines<'a> {
    workspace: &'a Workspace,
    /// The pages that `recent` may have, and that the cache has.
    pages: usize,
    /// The lines after those that are in the working file.
    recent: Array<u64>,
    spilled: usize,
    file: Option<Temporary>,
    /// Each page of that file has one place here, which it shares with others.
    cache: Mutex<Vec<Page>>,
    /// Lines that could not be read back have been taken for empty.
    failure: Mutex<Option<io::Error>>,
}

impl<'a> Lines<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let affordable = workspace.budget() / 16 / size_of::<[Line; PAGE]>() as u64;
        Self {
            workspace,
            pages: LEAST_PAGES.max(affordable as usize),
            recent: Array::zeroed(LINE_WORDS),
            spilled: 0,
            file: None,
            cache: Mutex::default(),
            failure: Mutex::default(),
        }
    }

    /// The number of the last line.
    pub fn last(&self) -> Id {
        (self.spilled + self.recent.len() / LINE_WORDS - 1) as Id
    }

    #[inline]
    pub fn push(&mut self, line: Line) -> Result<()> {
        if self.last() == Id::MAX {
            return Err(Error::out_of_range("the tree has 2^32 nodes or more"));
        }
        if self.recent.len() == self.pages * PAGE * LINE_WORDS {
            self.spill()?;
        }
        self.recent.extend(&cast::<_, [u64; LINE_WORDS]>(line));
        Ok(())
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(self.workspace.working_file()?),
        };
        let written = file.file().write_all_at(cast_slice(&self.recent), offset(self.spilled));
        written.map_err(|error| Error::io("cannot write a working file", error))?;
        self.spilled += self.recent.len() / LINE_WORDS;
        self.recent.truncate(0);
        lock(&self.cache).resize(self.pages, Page::default());
        Ok(())
    }

    /// The line of a `number` up to the [`last`](Self::last).
    #[inline]
    pub fn get(&self, number: Id) -> Line {
        let index = number as usize;
        match (index.checked_sub(self.spilled), &self.file) {
            (Some(index), _) => cast(self.recent.as_chunks::<LINE_WORDS>().0[index]),
            (None, Some(file)) if number != 0 => self.read_back(file, index),
            _ => Line::default(),
        }
    }

    fn read_back(&self, file: &Temporary, index: usize) -> Line {
        let page = index / PAGE;
        let Page { number, lines } = &mut lock(&self.cache)[page % self.pages];
        if number.replace(page) != Some(page) {
            lines.resize(PAGE, Line::default());
            if let Err(error) =
                file.file().read_exact_at(cast_slice_mut(lines), offset(page * PAGE))
            {
                lines.fill(Line::default());
                *lock(&self.failure) = Some(error);
            }
        }
        lines[index % PAGE]
    }

    /// Fails if any line so far has been wrong.
    pub fn check(&self) -> Result<()> {
        lock(&self.failure)
            .take()
            .map_or(Ok(()), |error| Err(Error::io("cannot read a working file", error)))
    }

    /// Adds to `rows` the cells of a node no larger than a block, from column `x` on.
    pub fn draw(&self, level: u32, number: Id, x: u32, rows: &mut [u64]) {
        let line = self.get(number);
        if level <= LEAF {
            for (row, cells) in rows.iter_mut().zip(line.cells().to_le_bytes()) {
                *row |= u64::from(cells) << x;
            }
            return;
        }
        if level == LEAF + 1 {
            // Which leaves are empty is too random to branch on.
            let [nw, ne, sw, se] = line.quarters.map(|it| self.get(it).cells().to_le_bytes());
            let pairs = nw.into_iter().zip(ne).chain(sw.into_iter().zip(se));
            for (row, (left, right)) in rows.iter_mut().zip(pairs) {
                *row |= u64::from(u16::from_le_bytes([left, right])) << x;
            }
            return;
        }
        let half = 1 << (level - 1);
        for (quarter, number) in (0..).zip(line.quarters).filter(|&(_, number)| number != 0) {
            let top = (quarter / 2 * half) as usize;
            self.draw(level - 1, number, x + quarter % 2 * half, &mut rows[top..]);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn offset(lines: usize) -> u64 {
    (lines * size_of::<Line>()) as u64
}

impl Quadtree for Lines<'_> {
    fn branch(&self, _: u32, number: Id) -> Branch {
        self.get(number).quarters
    }

    fn leaf(&self, number: Id) -> Leaf {
        let mut rows = [0; 32];
        self.draw(LEAF_LEVEL, number, 0, &mut rows);
        rows.map(|row| row as u32)
    }
}

//! A board that is read row by row, whose height is not known until the end.

use std::os::unix::fs::FileExt;

use crate::cells::layout::storage::{HEADER_ROOM, Storage};
use crate::cells::{Board, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Shape, Size};
use crate::system::{Array, Temporary};

/// Once there is a working file, words go to it this many at a time.
const BATCH_WORDS: usize = 1 << 17;

pub(crate) struct GrowingBoard<'a> {
    workspace: &'a Workspace,
    words: Array<u64>,
    /// How long `words` may get before it moves to the working file.
    limit: usize,
    /// The working file, and the number of words in it.
    spilled: Option<(Temporary, usize)>,
    /// The cells of the current row that do not fill a word yet.
    partial: u64,
    column: u64,
    width: Option<u64>,
    height: u64,
}

impl<'a> GrowingBoard<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let limit = (workspace.budget() / 8 / 2) as usize;
        Self {
            workspace,
            words: Array::zeroed(0),
            limit,
            spilled: None,
            partial: 0,
            column: 0,
            width: None,
            height: 0,
        }
    }

    /// The cells in the current row so far.
    pub fn column(&self) -> u64 {
        self.column
    }

    /// That of the first row, once it has ended.
    pub fn width(&self) -> Option<u64> {
        self.width
    }

    /// The rows that have been ended.
    pub fn height(&self) -> u64 {
        self.height
    }

    #[inline]
    pub fn push(&mut self, alive: bool) -> Result<()> {
        self.partial |= u64::from(alive) << (self.column % 64);
        self.column += 1;
        if self.column.is_multiple_of(64) { self.end_word() } else { Ok(()) }
    }

    /// Adds a whole row of `cells`, whose `words` are dead beyond them.
    pub fn push_row(&mut self, words: &[u64], cells: u64) -> Result<()> {
        let (whole, rest) = words.split_at(cells as usize / 64);
        self.words.extend(whole);
        self.partial = rest.first().copied().unwrap_or(0);
        if self.words.len() >= self.limit {
            self.spill()?;
        }
        self.column = cells;
        self.end_row()
    }

    pub fn end_row(&mut self) -> Result<()> {
        let width = *self.width.get_or_insert(self.column);
        let cells = self.column;
        if cells != width {
            let row = self.height + 1;
            let plural = if cells == 1 { "" } else { "s" };
            return Err(Error::invalid(format!(
                "row {row} has {cells} cell{plural} where row 1 has {width}"
            )));
        }
        self.column = 0;
        self.height += 1;
        if cells.is_multiple_of(64) { Ok(()) } else { self.end_word() }
    }

    fn end_word(&mut self) -> Result<()> {
        self.words.extend(&[std::mem::take(&mut self.partial)]);
        if self.words.len() >= self.limit { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> Result<()> {
        let (file, written) = match &mut self.spilled {
            Some(spilled) => spilled,
            empty => empty.insert((self.workspace.working_file()?, 0)),
        };
        let words = std::mem::replace(&mut self.words, Array::zeroed(0));
        let result = file
            .file()
            .write_all_at(bytemuck::cast_slice(&words), (HEADER_ROOM + *written * 8) as u64);
        *written += words.len();
        self.limit = BATCH_WORDS;
        result.map_err(|error| Error::io("cannot write a working file", error))
    }

    /// The rows as a plane.
    pub fn finish(mut self) -> Result<Board> {
        let Ok(size) = Size::new(self.width.unwrap_or(0), self.height) else {
            return Err(Error::invalid("the matrix has no cells"));
        };
        if self.spilled.is_some() {
            self.spill()?;
        }
        let storage = match self.spilled {
            Some((file, _)) => Storage::in_working_file(size, file, self.workspace)?,
            None => match self.words.take_mapping()? {
                Some(mapping) => Storage::Mapped(mapping),
                None => Storage::Heap(self.words.to_vec()),
            },
        };
        Ok(Board::new(Shape::plane(size), storage, self.workspace))
    }
}

//! The native format: a header, and then the words just as they are in memory.

mod header;
#[cfg(feature = "mpi")]
mod spread;

use std::fs::File;
use std::io::Write;

use bytemuck::{cast_slice, cast_slice_mut};
use crc32fast::Hasher;

pub(crate) use self::header::{Header, Layout, MAGIC};
#[cfg(feature = "mpi")]
pub(crate) use self::spread::{SpreadOutput, read as read_spread};
use super::scanner::Scanner;
use crate::board::{Board, Canvas, Cells, Shape, Size, Workspace, row_ends};
use crate::error::{Error, Result};
use crate::system::Mapping;
use crate::universe::Universe;

/// A block's x and y, and its 64 rows.
const RECORD_WORDS: usize = 66;
const RECORD_BYTES: usize = 8 * RECORD_WORDS;

/// Reads a universe and the origin of a checkpoint. If `file` is given, rows are mapped from it.
pub(super) fn read(
    input: &mut Scanner<'_>,
    file: Option<&File>,
    workspace: &Workspace,
) -> Result<(Universe, Option<String>)> {
    let (header, offset) = Header::read(input)?;
    if let Some(file) = file {
        header.check_length(offset, file.metadata()?.len())?;
    }
    let cells = match (header.layout, header.shape, file) {
        (Layout::Rows, Some(shape), Some(file)) => {
            let mapping =
                Mapping::of_file(file.try_clone()?, offset, header.data_length as usize / 8, false);
            let board = Board::from_mapping(
                shape,
                mapping.map_err(|error| Error::io("cannot map it", error))?,
            );
            header.check_digest(&Digest::of_board(&board))?;
            Cells::Packed(board)
        }
        (Layout::Rows, Some(shape), None) => {
            Cells::Packed(read_rows(input, &header, shape, workspace)?)
        }
        _ => read_blocks(input, &header, workspace)?,
    };
    if file.is_none() && input.peek()?.is_some() {
        return Err(Error::invalid("the file is damaged: there are bytes after its data"));
    }
    let Header { rule, generation, notes, origin, .. } = header;
    Ok((Universe { rule, generation, notes, ..Universe::new(cells, workspace) }, origin))
}

fn fill(input: &mut Scanner<'_>, words: &mut [u64]) -> Result<()> {
    let whole = input.fill(cast_slice_mut(words))? == 8 * words.len();
    if whole { Ok(()) } else { Err(Error::invalid("the file is cut short in its data")) }
}

fn read_rows(
    input: &mut Scanner<'_>,
    header: &Header,
    shape: Shape,
    workspace: &Workspace,
) -> Result<Board> {
    let (mut board, mut digest) = (Board::empty(shape, workspace)?, Digest::default());
    board.fill(|start, words| {
        fill(input, words).map(|()| digest.append(&Digest::of_rows(shape.size, start, words)))
    })?;
    header.check_digest(&digest).map(|()| board)
}

fn read_blocks(input: &mut Scanner<'_>, header: &Header, workspace: &Workspace) -> Result<Cells> {
    let (mut canvas, mut digest) = (Canvas::new(header.shape, workspace)?, Digest::default());
    let mut record = [0; RECORD_WORDS];
    for _ in 0..header.data_length / RECORD_BYTES as u64 {
        fill(input, &mut record)?;
        digest.crc.update(cast_slice(&record));
        canvas.or_rows(record[0] as i64, record[1] as i64, &record[2..])?;
    }
    header.check_digest(&digest)?;
    canvas.finish()
}

/// What is checked of the data, or of a piece of it.
#[derive(Default)]
pub(crate) struct Digest {
    pub crc: Hasher,
    /// Whether any bit past the width is set.
    pub stray_bits: bool,
}

impl Digest {
    /// Of `words` from word `start` of a board.
    pub fn of_rows(size: Size, start: usize, words: &[u64]) -> Self {
        let mut crc = Hasher::new();
        crc.update(cast_slice(words));
        let padding = !size.last_word_mask();
        Self {
            crc,
            stray_bits: padding != 0
                && row_ends(size, start, words.len()).any(|end| words[end] & padding != 0),
        }
    }

    pub fn of_board(board: &Board) -> Self {
        let merge = |mut first: Self, second: Self| {
            first.append(&second);
            first
        };
        board.summarise(|start, words| Self::of_rows(board.size(), start, words), merge)
    }

    pub fn append(&mut self, next: &Self) {
        self.crc.combine(&next.crc);
        self.stray_bits |= next.stray_bits;
    }
}

impl Header {
    pub fn check_length(&self, offset: usize, length: u64) -> Result<()> {
        let expected = self.data_length.saturating_add(offset as u64);
        let fault = if length < expected { "cut short" } else { "damaged" };
        match length == expected {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "the file is {fault}: it has {length} bytes where its header says {expected}"
            ))),
        }
    }

    pub fn check_digest(&self, digest: &Digest) -> Result<()> {
        if digest.crc.clone().finalize() != self.data_checksum {
            Err(Error::invalid("the cells are damaged: their checksum does not match"))
        } else if digest.stray_bits {
            Err(Error::invalid("the cells are damaged: a row has bits set past the board's width"))
        } else {
            Ok(())
        }
    }
}

/// The whole header for `universe`. Boards are stored as rows, so that the bytes do not depend on
/// the engine, except in a checkpoint (which has an `origin`) of one that is kept sparse.
pub(crate) fn header(universe: &Universe, origin: Option<&str>) -> Result<Header> {
    let layout = layout(&universe.cells, origin.is_some());
    let mut crc = Hasher::new();
    match &universe.cells {
        Cells::Packed(board) => crc = Digest::of_board(board).crc,
        sparse => visit_data(sparse, layout, |words| {
            crc.update(cast_slice(words));
            Ok(())
        })?,
    }
    let data_length = data_length(&universe.cells, origin.is_some()) as u64;
    Ok(Header {
        data_length,
        data_checksum: crc.finalize(),
        ..Header::of(universe, layout, origin)
    })
}

fn layout(cells: &Cells, checkpoint: bool) -> Layout {
    match cells {
        Cells::Sparse(field) if checkpoint || field.shape.is_none() => Layout::Blocks,
        _ => Layout::Rows,
    }
}

pub(super) fn data_length(cells: &Cells, checkpoint: bool) -> u128 {
    match (cells, layout(cells, checkpoint)) {
        (Cells::Sparse(field), Layout::Blocks) => (field.blocks().len() * RECORD_BYTES) as u128,
        _ => cells.shape().map_or(0, |shape| shape.size.bytes()),
    }
}

fn visit_data(
    cells: &Cells,
    layout: Layout,
    mut visit: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    match (cells, layout) {
        (Cells::Packed(board), _) => board.scan(|_, words| visit(words)),
        (Cells::Sparse(_), Layout::Rows) => cells.row_parts(|part| visit(part.words)),
        (Cells::Sparse(field), Layout::Blocks) => field
            .blocks()
            .try_for_each(|(x, y, block)| visit(&[x as u64, y as u64]).and_then(|()| visit(block))),
    }
}

pub(super) fn write(universe: &Universe, origin: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let header = header(universe, origin)?;
    out.write_all(&header.to_bytes())?;
    visit_data(&universe.cells, header.layout, |words| Ok(out.write_all(cast_slice(words))?))
}

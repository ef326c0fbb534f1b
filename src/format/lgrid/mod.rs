//! The native format: a header, and then the words just as they are in memory.

pub(crate) mod band;
mod digest;
mod header;
mod planes;
mod tree;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use self::digest::Digest;
use self::header::{DataLayout, Header, MAGIC, record_bytes};
use super::codec::{Codec, Contents, Facts, Kind, RegularFile, Source};
use super::compression;
use super::scanner::{Records, Scanner};
use crate::cells::{Board, Canvas, Cells, HEADER_ROOM, Workspace, plane_count};
use crate::error::{Error, Result};
use crate::geometry::{Block, Shape, Size};
use crate::system::{Ranks, Reporter};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["lgrid"],
    kind: Kind::Pattern,
    holds_states: true,
    signature: Some(|start| start.starts_with(MAGIC)),
    read,
    write: |universe, out| write(universe, None, out),
    least_length,
};

/// That of a block of two states.
const RECORD_BYTES: usize = record_bytes(1);
/// Data that is only checked is read this many words at a time.
const BUFFER_WORDS: usize = 1 << 17;

/// A board will have all the planes of its rule once it has been stepped.
fn least_length(universe: &Universe) -> Result<u128> {
    let of_board = |size: Size| size.bytes() * plane_count(universe.states()) as u128;
    Ok(HEADER_ROOM as u128 + universe.size().map_or_else(|| data_length(universe, false), of_board))
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let (header, offset) = Header::read(input)?;
    if let Some(RegularFile { file, .. }) = source.file {
        header.check_length(offset, file.metadata()?.len())?;
    }
    let facts = header.facts();
    let (cells, digest) = match (header.layout, header.shape) {
        (DataLayout::Rows, Some(shape)) => {
            let share = source.workspace.for_planes(header.states);
            let mut planes = Vec::new();
            let mut digest = Digest::default();
            for _ in 0..header.planes() {
                let start = offset + digest.length as usize;
                let (mut board, own) = match source.file {
                    Some(file) => {
                        // Cells that the loader is about to move to another board need no copy before that.
                        let stays =
                            (source.place)(&facts)?.shape.is_some_and(|to| to.size == shape.size);
                        file_rows(
                            RegularFile { may_map: file.may_map || !stays, ..file },
                            start,
                            shape,
                            &share,
                        )?
                    }
                    None => read_rows(input, shape, &share)?,
                };
                board.checksum = Some(own.checksum());
                planes.push(Cells::new(board));
                digest.append(&own);
            }
            (Ok(Cells::from_planes(planes, header.states)), digest)
        }
        _ if header.states > 2 => planes::read_records(input, &header, source.workspace)?,
        (DataLayout::Tree, ..) => {
            let (tree, digest) = tree::read(input, header.data_length, source.workspace)?;
            (tree.map(Cells::new), digest)
        }
        _ => {
            let (canvas, digest) = read_blocks(input, &header, source.workspace)?;
            (canvas.finish(), digest)
        }
    };
    // Damage explains a block that is off the board or a node that is wrong, so it is reported first.
    digest.check(header.data_checksum)?;
    let cells = cells?;
    if header.states > 2 {
        cells.check_planes(header.states)?;
    }
    if source.file.is_none() && input.peek()?.is_some() {
        return Err(Error::invalid("the file is damaged: there are bytes after its data"));
    }
    Ok(Contents { cells, facts })
}

/// Maps or reads the rows that follow `offset` bytes of a file.
fn file_rows(
    RegularFile { file, path, may_map }: RegularFile<'_>,
    offset: usize,
    shape: Shape,
    workspace: &Workspace,
) -> Result<(Board, Digest)> {
    if !may_map && workspace.holds(shape.size) {
        return copy_rows(file, offset, shape, workspace);
    }
    let board = Board::in_saved_file(shape, file, path, offset, workspace)?;
    let digest = Digest::checking(&board, &workspace.reporter)?;
    Ok((board, digest))
}

/// The checksum that a board of two states has as rows, however it is kept. This is collective.
pub(crate) fn rows_checksum(universe: &Universe) -> u32 {
    let cells = universe.cells.occupied();
    if cells.as_band().is_some() {
        return band::digest(cells, universe.ranks()).checksum();
    }
    if let Some(board) = cells.as_board() {
        return board
            .checksum
            .unwrap_or_else(|| Digest::of_board(board, &Reporter::default()).checksum());
    }
    let mut digest = Digest::default();
    let visited = cells.row_parts(|part| {
        digest.update(part.words);
        Ok(())
    });
    debug_assert!(visited.is_ok(), "sparse cells are in no file");
    digest.checksum()
}

/// What the header of `file` says.
pub(crate) fn read_facts(file: &File) -> Result<Facts> {
    let (mut input, _) = compression::unpack(Scanner::new(file))?;
    Header::read(&mut input).map(|(header, _)| header.facts())
}

/// Checks a whole file without keeping any cells. This is collective.
pub(crate) fn check(file: &File, ranks: &Ranks) -> Result<()> {
    if ranks.is_cluster() {
        return band::check(file, ranks);
    }
    let (mut input, compression) = compression::unpack(Scanner::new(file))?;
    let (header, offset) = Header::read(&mut input)?;
    if compression.is_none() {
        header.check_length(offset, file.metadata()?.len())?;
    }
    let length = header.data_length as usize / 8;
    let mut buffer = vec![0; BUFFER_WORDS];
    let mut digest = Digest::default();
    for start in (0..length).step_by(BUFFER_WORDS) {
        let words = &mut buffer[..BUFFER_WORDS.min(length - start)];
        fill(&mut input, words)?;
        digest.update(words);
    }
    // A compressed file's own checksum is at its very end.
    if input.peek()?.is_some() {
        return Err(Error::invalid("there is more data than its header says"));
    }
    digest.check(header.data_checksum)
}

/// Reads the rows that follow `offset` bytes of `file` into memory, on several threads.
fn copy_rows(
    file: &File,
    offset: usize,
    shape: Shape,
    workspace: &Workspace,
) -> Result<(Board, Digest)> {
    let mut board = Board::empty(shape, workspace)?;
    let whole = board.words().len() as f64;
    let read = |start: usize, words: &mut [u64]| {
        if let Err(error) = workspace.reporter.advance(words.len() as f64 / whole, 8 * words.len())
        {
            return (Digest::default(), Some(error));
        }
        let read = file.read_exact_at(cast_slice_mut(words), (offset + 8 * start) as u64);
        let read = read.map_err(|error| Error::io("cannot read it", error));
        (Digest::of_rows(shape.size, start, words), read.err())
    };
    let (digest, error) = board.fill_and_summarise(read, |(mut digest, error), next| {
        digest.append(&next.0);
        (digest, error.or(next.1))
    });
    error.map_or(Ok((board, digest)), Err)
}

fn fill(input: &mut Scanner<'_>, words: &mut [u64]) -> Result<()> {
    if input.fill(cast_slice_mut(words))? < 8 * words.len() {
        return Err(Error::invalid("the file is cut short in its data"));
    }
    Ok(())
}

fn read_rows(
    input: &mut Scanner<'_>,
    shape: Shape,
    workspace: &Workspace,
) -> Result<(Board, Digest)> {
    let mut board = Board::empty(shape, workspace)?;
    let mut digest = Digest::default();
    board.fill(|start, words| {
        fill(input, words)?;
        digest.append(&Digest::of_rows(shape.size, start, words));
        Ok(())
    })?;
    Ok((board, digest))
}

#[derive(Default)]
struct Blocks {
    digest: Digest,
    blocks: Vec<(i64, i64, Box<Block>)>,
}

fn read_blocks(
    input: &mut Scanner<'_>,
    header: &Header,
    workspace: &Workspace,
) -> Result<(Canvas, Digest)> {
    let mut canvas = Canvas::new(header.shape, workspace)?;
    let mut digest = Digest::default();
    let mut record = [0; RECORD_BYTES / 8];
    let parse = |bytes: &[u8], Blocks { digest, blocks }: &mut Blocks| {
        *digest = Digest::default();
        digest.update_bytes(bytes);
        blocks.clear();
        for record in bytes.chunks(RECORD_BYTES) {
            let (corner, rows) = record.split_at(16);
            let [x, y] = pod_read_unaligned(corner);
            blocks.push((x, y, Box::new(pod_read_unaligned(rows))));
        }
        bytes.len()
    };
    loop {
        let count = (header.data_length - digest.length) / RECORD_BYTES as u64;
        let records = Records::Fixed { bytes: RECORD_BYTES, count };
        input.read_pieces(records, 2, workspace, parse, |piece, _| {
            digest.append(&piece.digest);
            piece.blocks.drain(..).try_for_each(|(x, y, block)| canvas.or_block(x, y, block))
        })?;
        if header.data_length - digest.length < RECORD_BYTES as u64 {
            return Ok((canvas, digest));
        }
        fill(input, &mut record)?;
        digest.update(&record);
        let [x, y, rows @ ..] = &record;
        canvas.or_rows(*x as i64, *y as i64, rows)?;
    }
}

/// Boards are stored as rows, so that the bytes do not depend on the engine. A `checkpoint` of one
/// that is kept sparse is the exception, because its rows might not fit the disk. A pattern is
/// stored as it is kept: as a tree, or as blocks.
fn data_layout(universe: &Universe, checkpoint: bool) -> DataLayout {
    let cells = &universe.cells;
    if cells.as_tree().is_some() {
        DataLayout::Tree
    } else if cells.shape().is_none() || checkpoint && cells.sparse_blocks().is_some() {
        DataLayout::Blocks
    } else {
        DataLayout::Rows
    }
}

pub(crate) fn data_length(universe: &Universe, checkpoint: bool) -> u128 {
    let cells = &universe.cells;
    let planes = cells.planes().len();
    match data_layout(universe, checkpoint) {
        DataLayout::Tree => cells.as_tree().map_or(0, tree::length).into(),
        DataLayout::Rows => cells.shape().map_or(0, |shape| shape.size.bytes() * planes as u128),
        DataLayout::Blocks => {
            u128::from(cells.sparse_blocks().unwrap_or(0)) * record_bytes(planes) as u128
        }
    }
}

/// The data of a checkpoint of a run from `start`, which may not have all its rule's planes yet.
pub(crate) fn checkpoint_length(start: &Universe) -> u128 {
    let planes = plane_count(start.states()) as u128;
    data_length(start, true) * planes / start.cells.planes().len() as u128
}

fn visit_data(
    cells: &Cells,
    layout: DataLayout,
    mut visit: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    match layout {
        DataLayout::Rows => cells.planes().iter().try_for_each(|plane| match plane.as_board() {
            Some(board) => board.scan(|_, words| visit(words)),
            None => plane.row_parts(|part| visit(part.words)),
        }),
        DataLayout::Blocks => planes::visit_records(cells, visit),
        DataLayout::Tree => cells.as_tree().map_or(Ok(()), |tree| tree::visit_words(tree, visit)),
    }
}

/// The header for `universe`, which is a checkpoint if it has an `origin`.
pub(crate) fn header_bytes(universe: &Universe, origin: Option<&str>) -> Result<Vec<u8>> {
    let cells = &universe.cells;
    let layout = data_layout(universe, origin.is_some());
    let mut digest = Digest::default();
    match cells.as_board() {
        Some(board) => digest = Digest::checking(board, &universe.workspace.reporter)?,
        None => visit_data(cells, layout, |words| {
            digest.update(words);
            Ok(())
        })?,
    }
    Ok(Header::of(universe, origin, layout, &digest).to_bytes())
}

pub(crate) fn write(universe: &Universe, origin: Option<&str>, out: &mut dyn Write) -> Result<()> {
    out.write_all(&header_bytes(universe, origin)?)?;
    let layout = data_layout(universe, origin.is_some());
    let length = data_length(universe, origin.is_some()) as f64;
    let mut unreported = 0;
    visit_data(&universe.cells, layout, |words| {
        unreported += words.len();
        if unreported >= BUFFER_WORDS {
            let fraction = 8.0 * std::mem::take(&mut unreported) as f64 / length;
            universe.workspace.reporter.advance(fraction, 0)?;
        }
        Ok(out.write_all(cast_slice(words))?)
    })
}

//! One `.lgrid`, read and written by all the ranks of a cluster, each its own band of rows.
//!
//! They use positioned reads and writes, because mapped writes are not coherent between hosts.
//! Every function here is collective, and a failure on any rank is one on all.

use std::fs::File;
use std::os::unix::fs::FileExt;

use bytemuck::{cast_slice, cast_slice_mut};

use super::BUFFER_WORDS;
use super::digest::Digest;
use super::header::{DataLayout, Header, MAGIC};
use crate::cells::{Band, Board, Cells, Workspace};
use crate::error::{Error, Remedy, Result};
use crate::format::codec::{Contents, Facts};
use crate::format::scanner::Scanner;
use crate::geometry::Shape;
use crate::system::{Ranks, Reporter, sync};
use crate::universe::Universe;

/// Reads the header, and this rank's rows.
pub(crate) fn read(file: &File, workspace: &Workspace) -> Result<Contents> {
    let ranks = &workspace.ranks;
    let mut reader = ranks.agree(BandReader::new(file))?;
    let states = reader.header.states;
    let mut planes = Vec::new();
    for plane in 0..reader.header.planes() {
        let mut band = ranks.agree(Band::empty(reader.shape, &workspace.for_planes(states)))?;
        let first = band.first_word();
        let filled = match &mut band.board {
            Some(board) => {
                let whole = (board.words().len() * reader.header.planes()) as f64;
                board.fill(|start, words| {
                    workspace.reporter.advance(words.len() as f64 / whole, size_of_val(words))?;
                    reader.read(plane, first + start, words)
                })
            }
            None => Ok(()),
        };
        reader.end_plane(filled, ranks)?;
        planes.push(Cells::new(band));
    }
    let facts = reader.finish()?;
    let cells = Cells::from_planes(planes, states);
    if states > 2 {
        ranks.agree(cells.check_planes(states))?;
    }
    Ok(Contents { cells, facts })
}

/// Checks the whole file without keeping any rows.
pub(super) fn check(file: &File, ranks: &Ranks) -> Result<()> {
    let mut reader = ranks.agree(BandReader::new(file))?;
    let size = reader.shape.size;
    let rows = Band::own_rows(size, ranks);
    let end = rows.end as usize * size.stride();
    let mut buffer = vec![0; BUFFER_WORDS];
    for plane in 0..reader.header.planes() {
        let mut starts = (rows.start as usize * size.stride()..end).step_by(BUFFER_WORDS);
        let read = starts.try_for_each(|start| {
            reader.read(plane, start, &mut buffer[..BUFFER_WORDS.min(end - start)])
        });
        reader.end_plane(read, ranks)?;
    }
    reader.finish().map(drop)
}

/// This rank's rows of each plane of `cells`, if it has any.
fn boards(cells: &Cells) -> impl Iterator<Item = Option<&Board>> {
    cells.planes().iter().map(|plane| plane.as_band()?.board.as_ref())
}

/// The digest of the whole board.
pub(super) fn digest(cells: &Cells, ranks: &Ranks) -> Digest {
    let mut whole = Digest::default();
    for board in boards(cells) {
        let own = board.map(|board| Digest::of_board(board, &Reporter::default()));
        whole.append(&own.unwrap_or_default().over(ranks));
    }
    whole
}

struct BandReader<'a> {
    file: &'a File,
    header: Header,
    /// Where the data starts.
    offset: usize,
    shape: Shape,
    /// Of the planes that all ranks have read, and of what this one has read of the next.
    whole: Digest,
    digest: Digest,
}

impl<'a> BandReader<'a> {
    fn new(file: &'a File) -> Result<Self> {
        let unsuitable = || {
            Error::invalid("a cluster needs a .lgrid file of a board")
                .with_remedy(Remedy::ConvertInput)
        };
        let metadata = file.metadata()?;
        let mut input = Scanner::new(file);
        if !metadata.is_file() || !input.ahead(MAGIC.len())?.starts_with(MAGIC) {
            return Err(unsuitable());
        }
        let (header, offset) = Header::read(&mut input)?;
        header.check_length(offset, metadata.len())?;
        let (DataLayout::Rows, Some(shape)) = (header.layout, header.shape) else {
            return Err(unsuitable());
        };
        Ok(Self {
            file,
            header,
            offset,
            shape,
            whole: Digest::default(),
            digest: Digest::default(),
        })
    }

    /// Reads the next `words`, which begin at word `start` of a whole `plane`.
    fn read(&mut self, plane: usize, start: usize, words: &mut [u64]) -> Result<()> {
        let offset = self.offset + plane * self.shape.size.bytes() as usize;
        self.file
            .read_exact_at(cast_slice_mut(words), (offset + 8 * start) as u64)
            .map_err(|error| Error::io("cannot read it", error))?;
        self.digest.append(&Digest::of_rows(self.shape.size, start, words));
        Ok(())
    }

    fn end_plane(&mut self, read: Result<()>, ranks: &Ranks) -> Result<()> {
        ranks.agree(read)?;
        self.whole.append(&std::mem::take(&mut self.digest).over(ranks));
        Ok(())
    }

    fn finish(self) -> Result<Facts> {
        self.whole.check(self.header.data_checksum)?;
        Ok(self.header.facts())
    }
}

/// Writes and syncs this rank's part of a `file` that all have open, and returns the whole length.
pub(crate) fn write(
    universe: &Universe,
    band: &Band,
    origin: Option<&str>,
    file: &File,
) -> Result<u64> {
    let ranks = universe.ranks();
    let digest = digest(&universe.cells, ranks);
    let header = Header::of(universe, origin, DataLayout::Rows, &digest).to_bytes();
    let write_own = || {
        if ranks.is_leader() {
            file.write_all_at(&header, 0)?;
        }
        for (plane, board) in boards(&universe.cells).flatten().enumerate() {
            let start =
                header.len() + plane * band.shape.size.bytes() as usize + 8 * band.first_word();
            file.write_all_at(cast_slice(board.words()), start as u64)?;
        }
        sync(file)
    };
    ranks.agree(write_own().map_err(|error| Error::io("cannot write it", error)))?;
    Ok(header.len() as u64 + digest.length)
}

//! One `.lgrid`, read and written by all the ranks of an MPI job, each its own rows.
//!
//! They use positioned reads and writes, because mapped writes are not coherent between hosts.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use bytemuck::{cast_slice, cast_slice_mut};
use crc32fast::Hasher;

use super::super::Output;
use super::super::scanner::Scanner;
use super::{Digest, Header, Layout, MAGIC};
use crate::board::{Portion, Shape, Workspace};
use crate::error::{Error, Result};
use crate::system::Ranks;

/// Reads the header, and this rank's rows. A failure on any rank is one on all.
pub(crate) fn read(path: &Path, ranks: &Ranks, workspace: &Workspace) -> Result<(Header, Portion)> {
    let read_own = || {
        let file = File::open(path).map_err(|error| Error::io("cannot open it", error))?;
        let (header, offset, shape) = read_header(&file)?;
        let mut portion = Portion::empty(shape, ranks.rank(), ranks.count(), workspace)?;
        let (first, mut digest) = (portion.first_word(), Digest::default());
        if let Some(board) = &mut portion.board {
            board.fill(|start, words| {
                let read = file
                    .read_exact_at(cast_slice_mut(words), (offset + 8 * (first + start)) as u64);
                digest.append(&Digest::of_rows(shape.size, start, words));
                read.map_err(|error| Error::io("cannot read it", error))
            })?;
        }
        Ok((header, portion, digest))
    };
    let in_file = |error: Error| error.in_file(path.display());
    let (header, portion, digest) = ranks.agree(read_own().map_err(in_file))?;
    ranks.agree(header.check_digest(&combine(&digest, &portion, ranks)).map_err(in_file))?;
    Ok((header, portion))
}

fn read_header(file: &File) -> Result<(Header, usize, Shape)> {
    let unsuitable = || {
        Error::invalid(
            "--mpi needs a .lgrid file of a board; make one with `lifegrid convert INPUT board.lgrid --size WxH`",
        )
    };
    let (mut input, metadata) = (Scanner::new(file), file.metadata()?);
    if !metadata.is_file() || !input.ahead(MAGIC.len())?.starts_with(MAGIC) {
        return Err(unsuitable());
    }
    let (header, offset) = Header::read(&mut input)?;
    header.check_length(offset, metadata.len())?;
    let shape = header.shape.filter(|_| header.layout == Layout::Rows).ok_or_else(unsuitable)?;
    Ok((header, offset, shape))
}

/// The digest of the whole board, from each rank's of its own rows.
fn combine(own: &Digest, portion: &Portion, ranks: &Ranks) -> Digest {
    let length = portion.board.as_ref().map_or(0, |board| board.size().bytes() as u64);
    let mut whole = Digest::default();
    for [crc, length, stray_bits] in
        ranks.gather([own.crc.clone().finalize().into(), length, own.stray_bits.into()])
    {
        whole.append(&Digest {
            crc: Hasher::new_with_initial_len(crc as u32, length),
            stray_bits: stray_bits == 1,
        });
    }
    whole
}

/// A file that the leader has claimed, and that every rank has open.
pub(crate) struct SpreadOutput {
    name: String,
    claim: Option<Output>,
    file: File,
}

impl SpreadOutput {
    /// Claims `path` and takes the disk space for a board of `shape`.
    pub fn create(path: &Path, shape: Shape, ranks: &Ranks) -> Result<Self> {
        let claim = || {
            let output = Output::to_file(path)?;
            output.reserve(shape.size.bytes()).map(|()| output)
        };
        let claim = ranks.agree(ranks.is_leader().then(claim).transpose())?;
        let temporary = claim
            .as_ref()
            .and_then(Output::temporary_path)
            .map(|path| path.as_os_str().as_bytes().to_vec());
        let temporary = ranks.broadcast(0, temporary.unwrap_or_default());
        let file = match &temporary[..] {
            [] => Err(Error::invalid("with --mpi, an output must be a regular file")),
            name => {
                let opened = File::options().write(true).open(OsStr::from_bytes(name));
                opened.map_err(|error| {
                    Error::io(
                        "cannot write it (is it on a file system that all ranks share?)",
                        error,
                    )
                })
            }
        };
        let name = path.display().to_string();
        Ok(Self { file: ranks.agree(file.map_err(|error| error.in_file(&name)))?, name, claim })
    }

    /// The file gets its name only when every rank's rows are on the disk.
    pub fn save(self, header: &Header, portion: &Portion, ranks: &Ranks) -> Result<()> {
        let digest = combine(
            &portion.board.as_ref().map(Digest::of_board).unwrap_or_default(),
            portion,
            ranks,
        );
        let data_length = portion.shape.size.bytes() as u64;
        let header = Header { data_length, data_checksum: digest.crc.finalize(), ..header.clone() }
            .to_bytes();
        let words = portion.board.as_ref().map_or(&[][..], |board| board.words());
        let written = self
            .file
            .write_all_at(cast_slice(words), (header.len() + 8 * portion.first_word()) as u64);
        let cannot = |error| Error::io("cannot write it", error).in_file(&self.name);
        ranks.agree(written.and_then(|()| self.file.sync_all()).map_err(cannot))?;

        let finish = |output: Output| {
            let mut file = output.stream()?;
            file.write_all(&header)
                .and_then(|()| file.seek(SeekFrom::Current(data_length as i64)))
                .map_err(cannot)?;
            output.finish()
        };
        ranks.agree(self.claim.map_or(Ok(()), finish))
    }
}

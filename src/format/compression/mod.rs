//! The one layer of compression that may be around any format.

mod gunzip;
mod gzip;

use std::io::{BufRead, Read, Write};
use std::path::Path;

use zstd::stream::raw::CParameter;

pub(super) use self::gzip::LAST_BLOCK;
use super::png;
use super::scanner::Scanner;
use crate::error::Result;

/// Each of zstd's threads works on this many bytes at a time, and takes about that much memory.
const ZSTD_JOB_BYTES: u32 = 2 << 20;
const ZSTD_THREAD_MEMORY: u64 = 12 << 20;
/// On soups, higher levels are slower and no smaller.
const ZSTD_LEVEL: i32 = 1;

/// The bytes within the compression of `input`, and which that is, if it has one.
pub(super) fn unpack(mut input: Scanner<'_>) -> Result<(Scanner<'_>, Option<Compression>)> {
    Ok(match Compression::from_start(input.ahead(4)?) {
        Some(compression) => (Scanner::new(compression.decoder(input)?), Some(compression)),
        None => (input, None),
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The one that the last extension of a `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// That of a file whose first four bytes are in `start`.
    fn from_start(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // The second is a frame to pass over, with which `pzstd` starts its files.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The most bytes that one byte can stand for.
    pub fn greatest_expansion(self) -> u64 {
        match self {
            Self::Gzip => png::GREATEST_EXPANSION,
            // A block of four bytes repeats one of them up to 128 KiB.
            Self::Zstd => 1 << 15,
        }
    }

    fn decoder<'a>(self, input: impl BufRead + 'a) -> Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(gunzip::Decoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
        })
    }

    /// Compresses what `produce` writes, on as many of the pool's threads as the `budget` allows.
    pub fn write(
        self,
        out: impl Write,
        budget: u64,
        produce: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self == Self::Gzip {
            let mut encoder = gzip::Encoder::new(out, budget)?;
            produce(&mut encoder)?;
            return encoder.finish();
        }
        let mut encoder = zstd::Encoder::new(out, ZSTD_LEVEL)?;
        encoder.include_checksum(true)?;
        // Its bytes are the same for any number of threads but 0.
        let threads =
            (budget / 4 / ZSTD_THREAD_MEMORY).clamp(1, rayon::current_num_threads() as u64);
        encoder.multithread(threads as u32)?;
        encoder.set_parameter(CParameter::JobSize(ZSTD_JOB_BYTES))?;
        produce(&mut encoder)?;
        Ok(encoder.finish().map(drop)?)
    }
}

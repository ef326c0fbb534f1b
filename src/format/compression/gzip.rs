//! Writing gzip on all threads, as one member whose pieces are deflated apart.

use std::io::{self, Write};

use crc32fast::Hasher;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy, compress_bound};

use crate::error::Result;
use crate::format::pipeline::Pipeline;

const PIECE_BYTES: usize = 1 << 20;
/// Deflate, with no flags and no time, from an unknown system.
const HEADER: [u8; 10] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF];
/// An empty block that is marked as the last.
pub(in crate::format) const LAST_BLOCK: [u8; 2] = [3, 0];
/// A level and a strategy.
type Effort = (i32, Strategy);
const STORING: Effort = (0, Strategy::Default);
const CODING: Effort = (2, Strategy::HuffmanOnly);
/// Level 1 has no codes of its own, which makes runs half as large again.
const SEARCHING: Effort = (2, Strategy::Default);
/// A sample starts with more than deflate's window, so that it shows any repeat that could be used.
/// Short parts from all over the piece follow.
const SAMPLE_START: usize = 36 << 10;
const SAMPLE_PART: usize = 512;
const PARTS_APART: usize = 65_003;

pub(super) struct Encoder<W> {
    pipeline: Pipeline<Deflation, fn(&mut Deflation)>,
    sink: Sink<W>,
}

struct Sink<W> {
    out: W,
    checksum: Hasher,
    length: u64,
}

#[derive(Default)]
struct Deflation {
    plain: Vec<u8>,
    packed: Vec<u8>,
    checksum: Hasher,
}

impl<W: Write> Encoder<W> {
    pub fn new(mut out: W, budget: u64) -> Result<Self> {
        out.write_all(&HEADER)?;
        let sink = Sink { out, checksum: Hasher::new(), length: 0 };
        Ok(Self { pipeline: Pipeline::new(2 * PIECE_BYTES, budget, Deflation::work), sink })
    }

    pub fn finish(mut self) -> Result<()> {
        self.pipeline.finish(|piece| self.sink.take(piece))?;
        let Sink { mut out, checksum, length } = self.sink;
        let [checksum, length] = [checksum.finalize(), length as u32].map(u32::to_le_bytes);
        Ok(out.write_all(&[&LAST_BLOCK[..], &checksum, &length].concat())?)
    }
}

impl<W: Write> Sink<W> {
    fn take(&mut self, piece: &mut Deflation) -> io::Result<()> {
        self.checksum.combine(&piece.checksum);
        self.length += piece.plain.len() as u64;
        piece.plain.clear();
        self.out.write_all(&piece.packed)
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let plain = match self.pipeline.last() {
            Some(piece) if piece.plain.len() < PIECE_BYTES => &mut piece.plain,
            _ => &mut self.pipeline.add(|piece| self.sink.take(piece))?.plain,
        };
        let count = bytes.len().min(PIECE_BYTES - plain.len());
        plain.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    /// Only [`finish`](Self::finish) ends a piece early.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Deflation {
    fn work(&mut self) {
        self.checksum.reset();
        self.checksum.update(&self.plain);
        let effort = self.effort();
        deflate(&self.plain, effort, &mut self.packed);
    }

    /// In the packed rows of a soup the search for repeats takes most of the time, and finds none.
    /// Text would be nearly as small without it too, but would take half as long again to unpack.
    fn effort(&mut self) -> Effort {
        if self.plain.len() < PIECE_BYTES {
            return SEARCHING;
        }
        let (start, rest) = self.plain.split_at(SAMPLE_START);
        let mut sample = start.to_vec();
        rest.chunks_exact(PARTS_APART).for_each(|part| sample.extend(&part[..SAMPLE_PART]));
        deflate(&sample, SEARCHING, &mut self.packed);
        match 100 * self.packed.len() / sample.len() {
            100.. => STORING,
            75.. => CODING,
            _ => SEARCHING,
        }
    }
}

/// Replaces `packed` with blocks that end on a whole byte, none of which is marked as the last.
fn deflate(plain: &[u8], (level, strategy): Effort, packed: &mut Vec<u8>) {
    // A negative window asks for no header.
    let config = DeflateConfig { level, window_bits: -15, strategy, ..Default::default() };
    let mut deflate = Deflate::new_with_config(config);
    packed.resize(compress_bound(plain.len()) + 64, 0);
    let is_done = deflate.compress(plain, packed, DeflateFlush::SyncFlush).is_ok();
    assert!(is_done && deflate.total_out() < packed.len() as u64, "the bound leaves room");
    packed.truncate(deflate.total_out() as usize);
}

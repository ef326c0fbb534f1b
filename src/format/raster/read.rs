//! Reading rows of binary samples.

use std::fmt::Display;

use crate::cells::{Board, Cells, StateCanvas, Workspace, clear_padding};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::format::scanner::{Records, Scanner};
use crate::format::sorter::little_endian;
use crate::geometry::{Shape, Size};

/// Rows are converted at most this many words at a time.
const PART_WORDS: usize = 1 << 11;

/// The bytes of an image or array that follow its header.
pub(in crate::format) struct Raster<'a, 'b> {
    input: &'a mut Scanner<'b>,
    size: Size,
    needed: u128,
}

impl<'a, 'b> Raster<'a, 'b> {
    /// A `length`, if known, lets a short file fail before a board is made.
    pub fn new(
        input: &'a mut Scanner<'b>,
        size: Size,
        bits_per_cell: usize,
        length: Option<u64>,
    ) -> Result<Self> {
        let row = (size.width() * bits_per_cell as u64).div_ceil(8);
        let raster = Self { input, size, needed: u128::from(row) * u128::from(size.height()) };
        match length.filter(|&length| u128::from(length) < raster.needed) {
            Some(length) => Err(raster.cut_short(format_args!("has at most {length}"))),
            None => Ok(raster),
        }
    }

    /// Makes a plane of so many `states` from samples of so many `bytes`, which `decode` turns into states.
    pub fn read_states(
        self,
        (states, bytes): (u16, usize),
        workspace: &Workspace,
        decode: impl Fn(&[u8], &mut Vec<u8>) -> Result<()>,
    ) -> Result<Cells> {
        let size = self.size;
        let mut samples = Samples::Stored(self);
        let mut canvas = StateCanvas::new(Some(Shape::plane(size)), states, workspace)?;
        let mut stored = Vec::new();
        let mut decoded = Vec::new();
        for row in 0..size.height() as usize {
            for x in (0..size.width()).step_by(64 * PART_WORDS) {
                stored.resize(bytes * (size.width() - x).min(64 * PART_WORDS as u64) as usize, 0);
                samples.fetch(row, &mut stored)?;
                decoded.clear();
                let drawn = decode(&stored, &mut decoded)
                    .and_then(|()| canvas.draw(x as i64, row as i64, &decoded));
                drawn.map_err(|error| match error.kind() {
                    ErrorKind::Invalid => error.with_remedy(Remedy::NameAlive),
                    _ => error,
                })?;
            }
        }
        canvas.finish()
    }

    fn cut_short(&self, end: impl Display) -> Error {
        let Self { size, needed, .. } = self;
        Error::invalid(format!(
            "the file is cut short: {size} cells need {needed} bytes, but it {end}"
        ))
    }
}

/// Where the samples come from.
pub(in crate::format) enum Samples<'a, 'b> {
    Stored(Raster<'a, 'b>),
    /// It fills a buffer with the next ones, which are in the numbered row.
    Decoded(&'a mut dyn FnMut(usize, &mut [u8]) -> Result<()>),
}

impl Samples<'_, '_> {
    fn fetch(&mut self, row: usize, bytes: &mut [u8]) -> Result<()> {
        match self {
            Self::Decoded(fetch) => fetch(row, bytes),
            Self::Stored(raster) => match raster.input.fill(bytes)? == bytes.len() {
                true => Ok(()),
                false => Err(raster.cut_short(format_args!("ends in row {}", row + 1))),
            },
        }
    }
}

/// Turns the samples of a part of a row into words.
pub(in crate::format) trait Packer: Sync {
    fn pack(&mut self, row: usize, samples: &[u8], words: &mut [u64]) -> Result<()>;

    /// Does the same, if that would find nothing new or wrong in them, and says whether it has.
    fn pack_usual(&self, samples: &[u8], words: &mut [u64]) -> bool;
}

struct Bits;

impl Packer for Bits {
    fn pack(&mut self, _: usize, samples: &[u8], words: &mut [u64]) -> Result<()> {
        self.pack_usual(samples, words);
        Ok(())
    }

    fn pack_usual(&self, samples: &[u8], words: &mut [u64]) -> bool {
        let (whole, rest) = samples.as_chunks();
        for (word, &chunk) in words.iter_mut().zip(whole) {
            *word = u64::from_be_bytes(chunk).reverse_bits();
        }
        if let Some(last) = words.get_mut(whole.len()) {
            *last = little_endian(rest).swap_bytes().reverse_bits();
        }
        true
    }
}

/// Makes a plane from eight cells a byte, the leftmost in the top bit. Each row starts a new byte.
pub(in crate::format) fn read_bits(
    size: Size,
    workspace: &Workspace,
    samples: Samples<'_, '_>,
) -> Result<Board> {
    read(size, 1, workspace, samples, &mut Bits)
}

/// Makes a plane from `samples`, row by row.
pub(in crate::format) fn read(
    size: Size,
    bits_per_cell: usize,
    workspace: &Workspace,
    mut samples: Samples<'_, '_>,
    packer: &mut dyn Packer,
) -> Result<Board> {
    let mut board = Board::empty(Shape::plane(size), workspace)?;
    // A stream may be far shorter than its header says.
    if matches!(&samples, Samples::Stored(raster) if raster.input.origin().is_some()) {
        board.take_pages();
    }
    let (words, pager) = board.words_mut();
    let mut scan = pager.scan(0..words.len());
    let stride = size.stride();
    let row_bytes = (size.width() as usize * bits_per_cell).div_ceil(8);
    let mut buffer = vec![0; 8 * bits_per_cell * PART_WORDS.min(stride)];
    let mut row = 0;
    loop {
        if let Samples::Stored(Raster { input, .. }) = &mut samples {
            let pack_rows = |bytes: &[u8], packed: &mut Vec<u64>| {
                packed.resize(bytes.len() / row_bytes * stride, 0);
                let rows = bytes.chunks(row_bytes).zip(packed.chunks_mut(stride));
                let usual = rows.map(|(row, words)| packer.pack_usual(row, words));
                let count = usual.take_while(|&is_usual| is_usual).count();
                packed.truncate(count * stride);
                clear_padding(size, 0, packed);
                count * row_bytes
            };
            let records = Records::Fixed { bytes: row_bytes, count: size.height() - row as u64 };
            let expansion = (8 * stride).div_ceil(row_bytes);
            input.read_pieces(records, expansion, workspace, pack_rows, |packed, _| {
                words[row * stride..][..packed.len()].copy_from_slice(packed);
                row += packed.len() / stride;
                scan.reach(row * stride);
                Ok(())
            })?;
        }
        let Some(own) = words.get_mut(row * stride..(row + 1) * stride) else { break };
        for (first, part) in (0..).step_by(PART_WORDS).zip(own.chunks_mut(PART_WORDS)) {
            let length = (row_bytes - 8 * bits_per_cell * first).min(buffer.len());
            samples.fetch(row, &mut buffer[..length])?;
            packer.pack(row, &buffer[..length], part)?;
            scan.reach(row * stride + first);
        }
        own[stride - 1] &= size.last_word_mask();
        row += 1;
    }
    drop(scan);
    Ok(board)
}

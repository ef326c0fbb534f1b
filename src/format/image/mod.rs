//! What images have in common: which pixels are alive, and when that looks like a mistake.

mod colours;
mod doubts;

pub(super) use self::colours::Colours;
use self::colours::{BLACK, Colour};
pub(super) use self::doubts::{enlargement, warn_of_bitmap};
use super::raster::{self, Packer, Samples};
use super::sorter::{Sorter, little_endian};
use crate::cells::{Board, Workspace};
use crate::error::Result;
use crate::geometry::Size;

/// How the pixels of a row are stored: as a grey or three colours, then any opacity, and then any
/// samples that mean nothing. A sample of two bytes is big-endian.
#[derive(Clone, Copy)]
pub(super) struct Pixels {
    pub samples: usize,
    pub sample_bytes: usize,
    pub is_grey: bool,
    pub has_alpha: bool,
}

impl Pixels {
    /// Pixels whose number of `samples` shows what those are.
    pub fn new(samples: usize, sample_bytes: usize) -> Self {
        Self { samples, sample_bytes, is_grey: samples < 3, has_alpha: samples.is_multiple_of(2) }
    }

    pub fn bytes(self) -> usize {
        self.samples * self.sample_bytes
    }

    /// The colour of a pixel as the [`Sorter`] gives it, or `None` if it is wholly transparent.
    fn colour(self, pixel: u64) -> Option<Colour> {
        let sample = |index: usize| match self.sample_bytes {
            1 => u16::from((pixel >> (8 * index)) as u8),
            _ => ((pixel >> (16 * index)) as u16).swap_bytes(),
        };
        let colour = if self.is_grey { [sample(0); 3] } else { [0, 1, 2].map(sample) };
        let is_transparent = self.has_alpha && sample(if self.is_grey { 1 } else { 3 }) == 0;
        (!is_transparent).then_some(colour)
    }

    /// Whether any of the `pixels` is neither black nor transparent.
    fn have_colour(self, pixels: &[u8]) -> bool {
        let mut colours =
            pixels.chunks(self.bytes()).filter_map(|pixel| self.colour(little_endian(pixel)));
        colours.any(|colour| colour != BLACK)
    }

    /// Makes a plane from these `samples`.
    pub fn read(
        self,
        size: Size,
        colours: &mut Colours,
        workspace: &Workspace,
        samples: Samples<'_, '_>,
    ) -> Result<Board> {
        let may_be_ink = self.has_alpha && !colours.are_named();
        let sorter = Sorter::new(self.bytes());
        let mut packer = PixelPacker { pixels: self, colours, sorter, may_be_ink, inked_words: 0 };
        let mut board = raster::read(size, 8 * self.bytes(), workspace, samples, &mut packer)?;
        let inked_words = packer.inked_words;
        if inked_words > 0 && !colours.are_ink() {
            board.fill(|start, words| {
                let inked = inked_words.saturating_sub(start).min(words.len());
                words[..inked].fill(0);
                Ok(())
            })?;
        }
        Ok(board)
    }
}

struct PixelPacker<'a> {
    pixels: Pixels,
    colours: &'a mut Colours,
    sorter: Sorter,
    /// Black is alive if it is the one colour beside transparency, which only the last pixel can
    /// tell. So it is drawn until another colour comes, and is erased if it was no ink.
    may_be_ink: bool,
    inked_words: usize,
}

impl Packer for PixelPacker<'_> {
    fn pack(&mut self, _: usize, samples: &[u8], words: &mut [u64]) -> Result<()> {
        if self.may_be_ink && self.pixels.have_colour(samples) {
            self.may_be_ink = false;
            self.sorter = Sorter::new(self.pixels.bytes());
        }
        self.inked_words += if self.may_be_ink { words.len() } else { 0 };
        self.sorter.pack(samples, words, |pixel| {
            let colour = self.pixels.colour(pixel);
            Ok(self.colours.is_alive(colour) || self.may_be_ink && colour.is_some())
        })
    }

    fn pack_usual(&self, samples: &[u8], words: &mut [u64]) -> bool {
        !self.may_be_ink && self.sorter.pack_usual(samples, words) == words.len()
    }
}

//! Animations as GIF.

use std::io::Write;
use std::time::Duration;

use rayon::prelude::*;

use super::geometry::{Geometry, Limits};
use super::{Picture, Style, palette, style_warnings};
use crate::error::{Error, Result, Warning, WarningKind};
use crate::geometry::Rect;
use crate::universe::Universe;

/// Frames wait until they have this many pixels, and are then compressed on all threads.
const BATCH_PIXELS: usize = 4 << 20;
/// The side that a frame is fitted to.
const FRAME_SIDE: u32 = 640;
/// A GIF counts time in these ticks.
const TICK: Duration = Duration::from_millis(10);
/// Browsers show a frame of fewer ticks for a tenth of a second.
const FEWEST_TICKS: u16 = 2;

/// All that the frames of a GIF have in common.
pub(crate) struct Frames {
    geometry: Geometry,
    style: Style,
    delay: Duration,
}

impl Frames {
    /// Fails if frames of `region` are too large for a GIF, or for the budget of `universe`.
    pub fn new(universe: &Universe, region: Rect, style: &Style, delay: Duration) -> Result<Self> {
        let limits = Limits { fit: [FRAME_SIDE; 2], budget: universe.workspace.budget() };
        Ok(Self { geometry: Geometry::new(region, style, limits)?, style: style.clone(), delay })
    }

    /// Where the frames will differ from what was asked for.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = style_warnings(&self.style, self.geometry);
        warnings.extend(self.delay_warning());
        warnings
    }

    fn delay_warning(&self) -> Option<Warning> {
        let written = TICK * self.ticks().into();
        let reason = match self.ticks() {
            _ if written == self.delay => return None,
            FEWEST_TICKS if self.delay < written => "browsers slow down a GIF with a shorter one",
            u16::MAX if self.delay > written => "a GIF has no longer one",
            _ => "a GIF counts in hundredths of a second",
        };
        let cause = format!("the delay is {written:?} and not {:?}, since {reason}", self.delay);
        Some(Warning::new(WarningKind::Ignored, cause))
    }

    fn ticks(&self) -> u16 {
        let nearest = self.delay.saturating_add(TICK / 2).as_nanos() / TICK.as_nanos();
        u16::try_from(nearest).unwrap_or(u16::MAX).max(FEWEST_TICKS)
    }

    fn sides(&self) -> (u16, u16) {
        (self.geometry.width() as u16, self.geometry.height() as u16)
    }
}

/// A looping GIF of one region. A last frame that is like the first is left out, since the loop would
/// show it twice.
pub(crate) struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    frames: Frames,
    waiting: Vec<gif::Frame<'static>>,
    first: Option<Picture>,
    /// Whether the latest frame is like the first, and waits to see if another follows.
    is_back: bool,
}

impl<W: Write> Gif<W> {
    pub fn new(out: W, frames: Frames) -> Result<Self> {
        let (width, height) = frames.sides();
        let palette = palette::of(&frames.style);
        let mut encoder = gif::Encoder::new(out, width, height, &palette).map_err(failure)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
        Ok(Self { encoder, frames, waiting: Vec::new(), first: None, is_back: false })
    }

    pub fn add_frame(&mut self, universe: &Universe) -> Result<()> {
        let picture = Picture::draw(universe, self.frames.geometry, &self.frames.style)?;
        if let Some(first) = self.first.as_ref().filter(|_| self.is_back) {
            self.write(first.pixels()?)?;
        }
        self.is_back = self.first.as_ref().is_some_and(|first| first.shades == picture.shades);
        if !self.is_back {
            self.write(picture.pixels()?)?;
        }
        self.first.get_or_insert(picture);
        Ok(())
    }

    fn write(&mut self, pixels: Vec<u8>) -> Result<()> {
        let (width, height) = self.frames.sides();
        let frame = gif::Frame {
            width,
            height,
            delay: self.frames.ticks(),
            buffer: pixels.into(),
            ..gif::Frame::default()
        };
        let is_full = (self.waiting.len() + 1) * frame.buffer.len() >= BATCH_PIXELS;
        self.waiting.push(frame);
        if is_full { self.write_waiting() } else { Ok(()) }
    }

    fn write_waiting(&mut self) -> Result<()> {
        self.waiting.par_iter_mut().for_each(gif::Frame::make_lzw_pre_encoded);
        let mut frames = self.waiting.drain(..);
        frames
            .try_for_each(|frame| self.encoder.write_lzw_pre_encoded_frame(&frame))
            .map_err(failure)
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_waiting()?;
        Ok(self.encoder.into_inner().map_err(failure)?.flush()?)
    }
}

fn failure(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => Error::invalid(other),
    }
}

//! What images have in common: which pixels are alive, and when that looks like a mistake.

use super::codec::Facts;
use super::value::Alive;
use crate::board::{Board, Layout};
use crate::error::{Error, Remedy, Result, Warning, WarningKind};

/// How the pixels of a row are stored. A sample of two bytes is big-endian.
#[derive(Clone, Copy)]
pub(super) struct Pixels {
    /// Grey or three colours, and then any opacity.
    pub samples: usize,
    pub sample_bytes: usize,
    /// The grey of a live pixel. Without one, all but black is alive.
    pub live_grey: Option<u16>,
}

impl Pixels {
    pub fn bytes(self) -> usize {
        self.samples * self.sample_bytes
    }

    pub fn has_alpha(self) -> bool {
        self.samples.is_multiple_of(2)
    }

    /// Sets each of `cells` to 0 or 1 from its pixel. One that is wholly transparent is dead.
    pub fn to_cells(self, pixels: &[u8], cells: &mut [u8]) {
        let alpha = if self.has_alpha() { self.sample_bytes } else { 0 };
        let is_zero = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
        let live_grey = self.live_grey.map(u16::to_be_bytes);
        for (cell, pixel) in cells.iter_mut().zip(pixels.chunks_exact(self.bytes())) {
            let (colour, opacity) = pixel.split_at(pixel.len() - alpha);
            let is_live = live_grey.map_or(!is_zero(colour), |grey| {
                let grey = &grey[2 - self.sample_bytes..];
                colour.chunks(self.sample_bytes).all(|sample| sample == grey)
            });
            *cell = u8::from(is_live && (opacity.is_empty() || !is_zero(opacity)));
        }
    }
}

/// The grey that the caller has named as alive, in an image whose greys go up to `brightest`.
pub(super) fn live_grey(alive: Option<Alive<'_>>, brightest: u16) -> Result<Option<u16>> {
    let Some(alive) = alive else { return Ok(None) };
    let number = alive.number()?;
    if number != f64::from(number as u16) || number > f64::from(brightest) {
        return Err(Error::invalid(format!(
            "its pixels go from 0 to {brightest}, so none is {alive}"
        )));
    }
    Ok(Some(number as u16))
}

/// Warns if an image in which all but black is alive was probably drawn in ink. Life itself leaves
/// at most about half of a board alive.
pub(super) fn warn_of_ink(board: &Board, has_alpha: bool, facts: &mut Facts) {
    let population = u128::from(board.population());
    let area = board.size().cells();
    let warning = |cause: &str| Warning::new(WarningKind::Ambiguous, cause);
    facts.warnings.push(if population == area {
        warning("no pixel is pure black or transparent, so every cell is alive")
            .with_remedy(Remedy::NameAlive)
    } else if 3 * population > 2 * area {
        let share = 100 * population / area;
        warning(&format!("all but black is alive, and that is {share}% of the cells"))
            .with_remedy(Remedy::Invert)
    } else if population == 0 && has_alpha {
        warning("every pixel is black or transparent, so every cell is dead")
            .with_remedy(Remedy::NameAlive)
    } else {
        return;
    });
}

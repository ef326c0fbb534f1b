//! The colours that an image has, and whether they are just dead and alive.

use color::Srgb;

use super::doubts;
use crate::cells::{Board, Layout};
use crate::error::{Error, Remedy, Result, Warning, WarningKind};
use crate::format::codec::{Facts, Source};
use crate::format::value::Alive;

/// Red, green and blue, each up to the image's brightest.
pub(super) type Colour = [u16; 3];
pub(super) const BLACK: Colour = [0; 3];

pub(in crate::format) struct Colours {
    brightest: u16,
    /// The caller's colours for a live pixel. Without them, all but black is alive.
    named: Option<Vec<Colour>>,
    has_black: bool,
    has_transparent: bool,
    /// The first two other colours.
    others: Vec<Colour>,
}

impl Colours {
    /// The samples go up to `brightest`. If the decoder has spread them from a smaller `stored`
    /// range, a grey may be named in either.
    pub fn new(alive: Option<&Alive>, brightest: u16, stored: u16) -> Result<Self> {
        let named = alive.map(|alive| named_colours(alive, brightest, stored)).transpose()?;
        Ok(Self { brightest, named, has_black: false, has_transparent: false, others: Vec::new() })
    }

    pub fn are_named(&self) -> bool {
        self.named.is_some()
    }

    /// Whether all pixels so far are black ink on a transparent ground.
    pub(super) fn are_ink(&self) -> bool {
        self.has_transparent && self.others.is_empty()
    }

    /// Takes note of a pixel's colour, which is `None` if it is wholly transparent.
    #[inline]
    pub fn is_alive(&mut self, colour: Option<Colour>) -> bool {
        let Some(colour) = colour else {
            self.has_transparent = true;
            return false;
        };
        let is_black = colour == BLACK;
        self.has_black |= is_black;
        if !is_black & (self.others.len() < 2) & (self.others.first() != Some(&colour)) {
            self.others.push(colour);
        }
        self.named.as_ref().map_or(!is_black, |named| named.contains(&colour))
    }

    /// Refuses a `board` whose colours need not mean what they were read as, or warns of it.
    pub fn review(&self, board: &Board, source: &Source<'_>, facts: &mut Facts) -> Result<()> {
        if self.are_named() {
            facts.dead_signs = self.first_two();
            facts.warnings.extend(doubts::enlargement(board));
            return Ok(());
        }
        let refusal = |cause| Error::invalid(cause).with_remedy(Remedy::NameAlive);
        let has_dead = self.has_black || self.has_transparent;
        match self.others[..] {
            [first, second] => {
                let both = format!("it has both {} and {}", self.name(first), self.name(second));
                if source.states() > 2 {
                    return Err(refusal(format!("{both}, but of images only a PGM has states")));
                }
                if !has_dead {
                    return Err(refusal(format!("{both}, and no black that would mean dead")));
                }
                if !source.is_inverted && doubts::is_mostly_alive(board, board.population()) {
                    let cause =
                        format!("{both}, and too little black for that to be the dead cells");
                    return Err(refusal(cause).with_remedy(Remedy::Invert));
                }
                let cause = format!("{both}, and every colour but black is read as alive");
                let warning = Warning::new(WarningKind::Ambiguous, cause);
                facts.warnings.push(warning.with_remedy(Remedy::NameAlive));
                facts.warnings.extend(doubts::enlargement(board));
            }
            [only] if !has_dead && !is_grey(only) => {
                let name = self.name(only);
                return Err(refusal(format!(
                    "every pixel is {name}, which may mean dead or alive"
                )));
            }
            // Transparency leaves no doubt which pixels are the ground.
            _ if self.has_transparent => facts.warnings.extend(doubts::enlargement(board)),
            _ => doubts::warn_of_bitmap(board, source, facts),
        }
        Ok(())
    }

    /// The words for two different kinds of pixel, if the image has them.
    fn first_two(&self) -> Option<String> {
        let colours = self.has_black.then_some(BLACK).into_iter().chain(self.others.clone());
        let transparency = self.has_transparent.then(|| "transparency".into());
        let mut names = colours.map(|colour| self.name(colour)).chain(transparency);
        Some(format!("both {} and {}", names.next()?, names.next()?))
    }

    /// A colour as the caller can name it.
    fn name(&self, colour: Colour) -> String {
        if is_grey(colour) {
            return format!("the grey {}", colour[0]);
        }
        let [red, green, blue] =
            colour.map(|part| u32::from(part) * 255 / u32::from(self.brightest));
        format!("the colour #{red:02x}{green:02x}{blue:02x}")
    }
}

fn is_grey(colour: Colour) -> bool {
    colour == [colour[0]; 3]
}

/// A number is a grey, and other signs are CSS colours. Those that no pixel can have are left out.
fn named_colours(alive: &Alive, brightest: u16, stored: u16) -> Result<Vec<Colour>> {
    let greys = alive.numbers().filter_map(|number| {
        let grey = Some(number as u16).filter(|&it| f64::from(it) == number && it <= brightest)?;
        Some([if grey <= stored { grey * (brightest / stored) } else { grey }; 3])
    });
    let colours = alive.words().filter_map(|word| {
        // A shell takes `#` for the start of a comment.
        let parsed = color::parse_color(word).or_else(|_| color::parse_color(&format!("#{word}")));
        let colour = parsed.ok()?.to_alpha_color::<Srgb>().to_rgba8();
        let scaled = |part: u8| (u32::from(part) * u32::from(brightest)).div_ceil(255) as u16;
        Some([colour.r, colour.g, colour.b].map(scaled))
    });
    let named: Vec<_> = greys.chain(colours).collect();
    if named.is_empty() {
        return Err(alive.cannot_be(format_args!("numbers from 0 to {brightest} or colours")));
    }
    Ok(named)
}

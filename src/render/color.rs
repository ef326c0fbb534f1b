//! Colours, as people write them and as the eye compares them.

use std::str::FromStr;

use color::{OpaqueColor, Srgb};

use crate::error::{Error, Result, quote};

/// An opaque colour for a [`Style`](crate::Style).
///
/// It parses from what CSS takes, such as a name, `#rgb` or `#rrggbb`. The `#` may be left out.
///
/// ```
/// use lifegrid::Color;
///
/// assert_eq!("navy".parse::<Color>()?, Color::rgb(0, 0, 128));
/// assert_eq!("#f80".parse::<Color>()?, "FF8800".parse()?);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub(super) [u8; 3]);

impl Color {
    pub(super) const BLACK: Self = Self::rgb(0, 0, 0);
    pub(super) const WHITE: Self = Self::rgb(255, 255, 255);

    /// The sRGB colour with these parts.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue])
    }

    /// The colour that lies `share` of the way to `other`.
    pub(super) fn blend(self, other: Self, share: f64) -> Self {
        Self([0, 1, 2].map(|channel| {
            let from = f64::from(self.0[channel]);
            (from + (f64::from(other.0[channel]) - from) * share) as u8
        }))
    }

    /// The greatest difference in any channel.
    pub(super) fn distance(self, other: Self) -> u8 {
        self.0.into_iter().zip(other.0).map(|(own, other)| own.abs_diff(other)).fold(0, u8::max)
    }

    /// The contrast ratio of the web's accessibility guidelines, from 1 to 21.
    pub(super) fn contrast(self, other: Self) -> f32 {
        let [own, other] = [self, other].map(|Self([red, green, blue])| {
            OpaqueColor::from_rgb8(red, green, blue).relative_luminance() + 0.05
        });
        own.max(other) / own.min(other)
    }

    /// Black or white, whichever stands out more against this.
    pub(super) fn opposite(self) -> Self {
        let is_light = self.contrast(Self::BLACK) > self.contrast(Self::WHITE);
        if is_light { Self::BLACK } else { Self::WHITE }
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A shell takes `#` for the start of a comment.
        let parsed =
            color::parse_color(text).or_else(|_| color::parse_color(&format!("#{}", text.trim())));
        let problem = match parsed.map(|color| color.to_alpha_color::<Srgb>().to_rgba8()) {
            Ok(color) if color.a == u8::MAX => return Ok(Self::rgb(color.r, color.g, color.b)),
            Ok(_) => "an opaque colour",
            Err(_) => "a colour",
        };
        Err(Error::invalid(format!(
            "{} is not {problem}; expected a name such as black, or hex digits such as ff8800",
            quote(text)
        )))
    }
}

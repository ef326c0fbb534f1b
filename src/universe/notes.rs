//! Names, authors and comments.

use crate::error::{Error, Result};

/// The text that travels with a pattern.
///
/// Every entry is one short line without control characters, so a writer keeps it a comment just
/// by putting its own marker in front.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Notes {
    entries: Vec<(Note, String)>,
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Note {
    Name,
    Author,
    Comment,
}

impl Notes {
    /// Longer lines are split: other programs read the rest of an overlong comment as cells.
    const LONGEST_LINE: usize = 4000;
    /// All the notes together, counting a few bytes for each line's marker.
    pub const MOST_BYTES: usize = 16 << 20;

    pub fn add(&mut self, kind: Note, text: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(text).replace(
            |c: char| c != '\t' && c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'),
            " ",
        );
        let mut rest = text.trim_end();
        loop {
            let end =
                (0..=Self::LONGEST_LINE.min(rest.len())).rfind(|&end| rest.is_char_boundary(end));
            let line;
            (line, rest) = rest.split_at(end.unwrap_or(0));
            self.bytes += line.len() + 16;
            if self.bytes > Self::MOST_BYTES {
                return Err(Error::out_of_range("the comments exceed the limit of 16 MiB"));
            }
            self.entries.push((kind, line.trim_end().to_owned()));
            if rest.is_empty() {
                return Ok(());
            }
        }
    }

    /// Replaces the notes of one kind by the lines of `text`. Nothing changes if they do not fit.
    pub fn replace(&mut self, kind: Note, text: &str) -> Result<()> {
        let kept = self.iter().filter(|note| note.0 != kind);
        let mut entries: Vec<_> = kept.chain(text.lines().map(|line| (kind, line))).collect();
        entries.sort_by_key(|(kind, _)| *kind as u8);
        let mut notes = Self::default();
        for (kind, line) in entries {
            notes.add(kind, line.as_bytes())?;
        }
        *self = notes;
        Ok(())
    }

    /// The lines of one kind.
    pub fn lines(&self, kind: Note) -> impl Iterator<Item = &str> {
        self.iter().filter(move |note| note.0 == kind).map(|(_, text)| text)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Note, &str)> {
        self.entries.iter().map(|(kind, text)| (*kind, text.as_str()))
    }
}

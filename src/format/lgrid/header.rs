//! The header of a `.lgrid` file. docs/lgrid.md is its specification.

use super::super::scanner::Scanner;
use crate::board::{HEADER_ROOM, Shape};
use crate::error::{Error, Result, quote};
use crate::notes::{Note, Notes};
use crate::rule::Rule;
use crate::universe::Universe;

pub(crate) const MAGIC: &[u8; 8] = b"\x89LGRID\r\n";
const VERSION: u32 = 1;

// Where each field starts.
const AT_VERSION: usize = 8;
const AT_HEADER_LENGTH: usize = 12;
const AT_WIDTH: usize = 16;
const AT_HEIGHT: usize = 24;
const AT_GENERATION: usize = 32;
const AT_DATA_LENGTH: usize = 40;
const AT_DATA_CHECKSUM: usize = 48;
const AT_HEADER_CHECKSUM: usize = 52;
const AT_LAYOUT: usize = 56;
const AT_TEXT_LENGTH: usize = 60;
const AT_TEXT: usize = 64;

const NOTE_KEYS: [(Note, &str); 3] =
    [(Note::Name, "name"), (Note::Author, "author"), (Note::Comment, "comment")];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Rows = 0,
    Blocks = 1,
}

#[derive(Clone)]
pub(crate) struct Header {
    pub shape: Option<Shape>,
    pub rule: Rule,
    pub generation: u64,
    pub notes: Notes,
    /// In a checkpoint, what identifies the start of its run.
    pub origin: Option<String>,
    pub layout: Layout,
    pub data_length: u64,
    pub data_checksum: u32,
}

impl Header {
    /// The header of `universe`, all but the length and checksum of the data.
    pub fn of(universe: &Universe, layout: Layout, origin: Option<&str>) -> Self {
        Self {
            shape: universe.cells.shape(),
            rule: universe.rule.clone(),
            generation: universe.generation,
            notes: universe.notes.clone(),
            origin: origin.map(str::to_owned),
            layout,
            data_length: 0,
            data_checksum: 0,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = format!("rule {}\n", self.rule);
        text.extend(self.shape.map(|shape| format!("board {shape}\n")));
        text.extend(self.origin.as_ref().map(|origin| format!("origin {origin}\n")));
        for (kind, note) in self.notes.iter() {
            text.extend(
                NOTE_KEYS
                    .iter()
                    .filter(|key| key.0 == kind)
                    .map(|(_, key)| format!("{key} {note}\n")),
            );
        }
        let length = (AT_TEXT + text.len()).next_multiple_of(HEADER_ROOM);
        let (width, height) =
            self.shape.map_or((0, 0), |shape| (shape.size.width(), shape.size.height()));
        let mut bytes = vec![0; length];
        for (at, field) in [
            (0, &MAGIC[..]),
            (AT_VERSION, &VERSION.to_le_bytes()),
            (AT_HEADER_LENGTH, &(length as u32).to_le_bytes()),
            (AT_WIDTH, &width.to_le_bytes()),
            (AT_HEIGHT, &height.to_le_bytes()),
            (AT_GENERATION, &self.generation.to_le_bytes()),
            (AT_DATA_LENGTH, &self.data_length.to_le_bytes()),
            (AT_DATA_CHECKSUM, &self.data_checksum.to_le_bytes()),
            (AT_LAYOUT, &(self.layout as u32).to_le_bytes()),
            (AT_TEXT_LENGTH, &(text.len() as u32).to_le_bytes()),
            (AT_TEXT, text.as_bytes()),
        ] {
            bytes[at..][..field.len()].copy_from_slice(field);
        }
        let checksum = crc32fast::hash(&bytes);
        bytes[AT_HEADER_CHECKSUM..][..4].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    /// Reads and checks a header, and returns it with its length.
    pub(in crate::format) fn read(input: &mut Scanner<'_>) -> Result<(Self, usize)> {
        let mut bytes = read_checked(input)?;
        let text_end = AT_TEXT + u32_at(&bytes, AT_TEXT_LENGTH) as usize;
        let length = bytes.len();
        bytes.truncate(text_end);
        let text = str::from_utf8(&bytes[AT_TEXT..]).ok().filter(|_| text_end <= length);
        let mut header = Self {
            generation: u64_at(&bytes, AT_GENERATION),
            data_length: u64_at(&bytes, AT_DATA_LENGTH),
            data_checksum: u32_at(&bytes, AT_DATA_CHECKSUM),
            layout: match u32_at(&bytes, AT_LAYOUT) {
                0 => Layout::Rows,
                1 => Layout::Blocks,
                other => return Err(damaged(format_args!("there is no layout {other}"))),
            },
            ..Self::of(&Universe::unbounded(), Layout::Rows, None)
        };
        for line in text.ok_or_else(|| damaged("its text is not UTF-8"))?.lines() {
            let (key, value) = line.split_once(' ').unwrap_or((line, ""));
            match (key, NOTE_KEYS.iter().find(|note| note.1 == key)) {
                ("rule", _) => header.rule = value.parse()?,
                ("board", _) => header.shape = Shape::from_suffix(value)?,
                ("origin", _) => header.origin = Some(value.into()),
                (_, Some(&(kind, _))) => header.notes.add(kind, value.as_bytes())?,
                _ => return Err(damaged(format_args!("there is no key {}", quote(key)))),
            }
        }
        let size = header.shape.map(|shape| shape.size);
        let sides = (u64_at(&bytes, AT_WIDTH), u64_at(&bytes, AT_HEIGHT));
        let length_agrees = match header.layout {
            Layout::Rows => size.is_some_and(|size| size.bytes() == header.data_length.into()),
            Layout::Blocks => header.data_length.is_multiple_of(super::RECORD_BYTES as u64),
        };
        if !length_agrees || sides != size.map_or((0, 0), |size| (size.width(), size.height())) {
            return Err(damaged("its size, board and data length disagree"));
        }
        Ok((header, length))
    }
}

/// The bytes of a header whose magic, version and checksum are right.
fn read_checked(input: &mut Scanner<'_>) -> Result<Vec<u8>> {
    let cut_short = || Error::invalid("the file is cut short in its header");
    let start = input.ahead(AT_TEXT)?;
    if !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
        return Err(Error::invalid(
            "it does not start as a .lgrid file does: it is damaged, or of another format",
        ));
    } else if start.len() < AT_TEXT {
        return Err(cut_short());
    }
    let (version, length) = (u32_at(start, AT_VERSION), u32_at(start, AT_HEADER_LENGTH) as usize);
    if version > VERSION {
        return Err(Error::invalid(format!(
            "it is of .lgrid version {version}, newer than this lifegrid's {VERSION}; upgrade lifegrid (or else the file is damaged)"
        )));
    } else if version == 0
        || length == 0
        || !length.is_multiple_of(HEADER_ROOM)
        || length > 2 * Notes::MOST_BYTES
    {
        return Err(damaged("its version or length is impossible"));
    }
    let mut bytes = vec![0; length];
    if input.fill(&mut bytes)? < length {
        return Err(cut_short());
    }
    let checksum = u32_at(&bytes, AT_HEADER_CHECKSUM);
    bytes[AT_HEADER_CHECKSUM..][..4].fill(0);
    if crc32fast::hash(&bytes) == checksum {
        Ok(bytes)
    } else {
        Err(damaged("its checksum does not match"))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the header is damaged: {cause}"))
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    bytemuck::pod_read_unaligned(&bytes[at..][..4])
}

fn u64_at(bytes: &[u8], at: usize) -> u64 {
    bytemuck::pod_read_unaligned(&bytes[at..][..8])
}

//! The header of a `.lgrid` file. docs/lgrid.md is its specification.

use std::fmt::Display;

use bytemuck::{Pod, Zeroable};

use super::digest::Digest;
use crate::cells::{HEADER_ROOM, plane_count};
use crate::error::{Error, Result, quote};
use crate::format::codec::Facts;
use crate::format::scanner::Scanner;
use crate::geometry::Shape;
use crate::rule::Rule;
use crate::universe::{Note, Notes, Universe};

pub(super) const MAGIC: &[u8; 8] = b"\x89LGRID\r\n";
/// The newest. A file has the oldest version that has its layout and its planes.
const VERSION: u32 = 3;

/// A block's x and y, and its 64 rows in each of so many `planes`.
pub(super) const fn record_bytes(planes: usize) -> usize {
    8 * (2 + 64 * planes)
}

const NOTE_KEYS: [(Note, &str); 3] =
    [(Note::Name, "name"), (Note::Author, "author"), (Note::Comment, "comment")];

/// The start of the header, byte for byte. The crate builds only for little-endian machines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Fields {
    magic: [u8; 8],
    version: u32,
    header_length: u32,
    width: u64,
    height: u64,
    generation: u64,
    data_length: u64,
    data_checksum: u32,
    header_checksum: u32,
    layout: u32,
    text_length: u32,
}

const FIELDS_BYTES: usize = size_of::<Fields>();

impl Fields {
    /// The checksum of a header that has these fields and goes on with `rest`.
    fn checksum(self, rest: &[u8]) -> u32 {
        let mut crc = crc32fast::Hasher::new();
        crc.update(bytemuck::bytes_of(&Self { header_checksum: 0, ..self }));
        crc.update(rest);
        crc.finalize()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DataLayout {
    Rows = 0,
    Blocks = 1,
    Tree = 2,
}

impl DataLayout {
    fn version(self) -> u32 {
        if self == Self::Tree { 2 } else { 1 }
    }
}

pub(super) struct Header {
    pub shape: Option<Shape>,
    rule: Rule,
    /// How many states the planes are for.
    pub states: u16,
    generation: u64,
    notes: Notes,
    /// In a checkpoint, what identifies the start of its run.
    origin: Option<String>,
    pub layout: DataLayout,
    pub data_length: u64,
    pub data_checksum: u32,
}

impl Header {
    pub fn of(
        universe: &Universe,
        origin: Option<&str>,
        layout: DataLayout,
        data: &Digest,
    ) -> Self {
        Self {
            shape: universe.shape(),
            rule: universe.rule.clone(),
            states: universe.cells.states(),
            generation: universe.generation,
            notes: universe.notes.clone(),
            origin: origin.map(str::to_owned),
            layout,
            data_length: data.length,
            data_checksum: data.checksum(),
        }
    }

    pub fn facts(&self) -> Facts {
        let mut facts = Facts {
            generation: self.generation,
            notes: self.notes.clone(),
            origin: self.origin.clone(),
            ..Facts::at_origin()
        };
        facts.state_rule(self.rule.with_suffix(self.shape));
        facts
    }

    pub fn planes(&self) -> usize {
        plane_count(self.states)
    }

    pub fn record_bytes(&self) -> usize {
        record_bytes(self.planes())
    }

    /// The width and height as they are stored.
    fn sides(&self) -> (u64, u64) {
        self.shape.map_or((0, 0), |shape| (shape.size.width(), shape.size.height()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = format!("rule {}\n", self.rule);
        if let Some(shape) = self.shape {
            text += &format!("board {shape}\n");
        }
        if self.states > 2 {
            text += &format!("states {}\n", self.states);
        }
        if let Some(origin) = &self.origin {
            text += &format!("origin {origin}\n");
        }
        for (kind, note) in self.notes.iter() {
            if let Some((_, key)) = NOTE_KEYS.iter().find(|(known, _)| *known == kind) {
                text += &format!("{key} {note}\n");
            }
        }
        let length = (FIELDS_BYTES + text.len()).next_multiple_of(HEADER_ROOM);
        let (width, height) = self.sides();
        let mut fields = Fields {
            magic: *MAGIC,
            version: if self.states > 2 { 3 } else { self.layout.version() },
            header_length: length as u32,
            width,
            height,
            generation: self.generation,
            data_length: self.data_length,
            data_checksum: self.data_checksum,
            header_checksum: 0,
            layout: self.layout as u32,
            text_length: text.len() as u32,
        };
        let mut rest = text.into_bytes();
        rest.resize(length - FIELDS_BYTES, 0);
        fields.header_checksum = fields.checksum(&rest);
        [bytemuck::bytes_of(&fields), &rest].concat()
    }

    /// Reads and checks a header, and returns it with its length.
    pub fn read(input: &mut Scanner<'_>) -> Result<(Self, usize)> {
        let (fields, rest) = read_checked(input)?;
        let layout = match fields.layout {
            0 => DataLayout::Rows,
            1 => DataLayout::Blocks,
            2 if fields.version >= DataLayout::Tree.version() => DataLayout::Tree,
            other => return Err(damaged(format_args!("there is no layout {other}"))),
        };
        let mut header = Self {
            shape: None,
            rule: Rule::default(),
            states: 2,
            generation: fields.generation,
            notes: Notes::default(),
            origin: None,
            layout,
            data_length: fields.data_length,
            data_checksum: fields.data_checksum,
        };
        let text = rest.get(..fields.text_length as usize);
        let text = text.ok_or_else(|| damaged("its text is longer than the header"))?;
        for line in str::from_utf8(text).map_err(|_| damaged("its text is not UTF-8"))?.lines() {
            header.read_line(line)?;
        }
        let length_agrees = match (layout, header.shape) {
            (DataLayout::Rows, Some(shape)) => {
                shape.size.bytes() * header.planes() as u128 == header.data_length.into()
            }
            (DataLayout::Rows, None) => false,
            (DataLayout::Blocks, _) => {
                header.data_length.is_multiple_of(header.record_bytes() as u64)
            }
            (DataLayout::Tree, shape) => {
                shape.is_none() && header.states == 2 && header.data_length.is_multiple_of(8)
            }
        };
        if !length_agrees || (fields.width, fields.height) != header.sides() {
            return Err(damaged("its size, board and data length disagree"));
        }
        Ok((header, fields.header_length as usize))
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let (key, value) = line.split_once(' ').unwrap_or((line, ""));
        match (key, NOTE_KEYS.iter().find(|(_, known)| *known == key)) {
            ("rule", _) => self.rule = value.parse()?,
            ("board", _) => self.shape = Shape::from_suffix(value)?,
            ("states", _) => {
                let states = value.parse().ok().filter(|states| (2..=256).contains(states));
                self.states = states.ok_or_else(|| damaged("its states are not from 2 to 256"))?;
            }
            ("origin", _) => self.origin = Some(value.into()),
            (_, Some(&(kind, _))) => self.notes.add(kind, value.as_bytes())?,
            _ => return Err(damaged(format_args!("there is no key {}", quote(key)))),
        }
        Ok(())
    }

    /// Checks the `length` of a file whose data starts at `offset`.
    pub fn check_length(&self, offset: usize, length: u64) -> Result<()> {
        let expected = self.data_length.saturating_add(offset as u64);
        if length == expected {
            return Ok(());
        }
        let fault = if length < expected { "cut short" } else { "damaged" };
        Err(Error::invalid(format!(
            "the file is {fault}: it has {length} bytes where its header says {expected}"
        )))
    }
}

/// The fields and the other bytes of a header whose magic, version and checksum are right.
fn read_checked(input: &mut Scanner<'_>) -> Result<(Fields, Vec<u8>)> {
    let cut_short = || Error::invalid("the file is cut short in its header");
    let mut fields = Fields::zeroed();
    let filled = input.fill(bytemuck::bytes_of_mut(&mut fields))?;
    if !MAGIC.starts_with(&fields.magic[..filled.min(MAGIC.len())]) {
        return Err(Error::invalid(
            "it does not start as a .lgrid file does: it is damaged, or of another format",
        ));
    }
    if filled < FIELDS_BYTES {
        return Err(cut_short());
    }
    if fields.version > VERSION {
        return Err(Error::invalid(format!(
            "it is of .lgrid version {}, newer than this lifegrid's {VERSION}; upgrade lifegrid (or \
             else the file is damaged)",
            fields.version
        )));
    }
    let length = fields.header_length as usize;
    let possible =
        (1..=2 * Notes::MOST_BYTES).contains(&length) && length.is_multiple_of(HEADER_ROOM);
    if fields.version == 0 || !possible {
        return Err(damaged("its version or length is impossible"));
    }
    let mut rest = vec![0; length - FIELDS_BYTES];
    if input.fill(&mut rest)? < rest.len() {
        return Err(cut_short());
    }
    if fields.checksum(&rest) != fields.header_checksum {
        return Err(damaged("its checksum does not match"));
    }
    Ok((fields, rest))
}

fn damaged(cause: impl Display) -> Error {
    Error::invalid(format!("the header is damaged: {cause}"))
}

//! A universe as a file or as bytes, in a way that can be cancelled.

use std::io::{self, Write};
use std::path::Path;

use lifegrid::{
    Control, Error, ErrorKind, Format, Output, ReadBack, Result, Setting, Size, Universe, Workspace,
};

use crate::error::{format_names, invalid, wording};

/// About the most that one live cell adds to an RLE file.
const RLE_BYTES_A_CELL: u128 = 32;

/// The format that is `named`, or else that of the extension.
pub fn format_for(path: &Path, named: Option<Format>) -> Result<Format> {
    named.or_else(|| Format::from_path(path)).ok_or_else(|| {
        let cause = format!("its extension is none of {}; pass format=", format_names());
        invalid(cause).in_file(path.display())
    })
}

/// Saves `universe`, and returns the warnings about the file.
pub fn save(
    universe: &Universe,
    path: &Path,
    format: Option<Format>,
    control: &Control,
) -> Result<Vec<String>> {
    let format = format_for(path, format)?;
    let output = Output::create(path)?;
    Output::reserve([(&output, format)], universe)?;
    if format == Format::Lgrid && universe.exceeds_memory() {
        // The working file may only need a new name.
        output.save(universe, format)?;
    } else {
        output.write(|out| universe.write(format, Cancellable { out, control }))?;
    }
    Ok(warnings(universe, path, format))
}

/// How a file of `universe` would run on differently, here or in Golly.
pub fn warnings(universe: &Universe, path: &Path, format: Format) -> Vec<String> {
    let name = path.display();
    let golly = format.golly_warnings(universe);
    let golly = golly.iter().map(|warning| format!("{name}: {}", warning.describe(wording)));
    let mut read_back = ReadBack::new(path, format, false);
    read_back.add(universe);
    let spell = |settings: &[Setting]| settings.iter().map(argument).collect::<Vec<_>>().join(", ");
    let left_out = read_back.describe(spell).filter(|_| read_back.changes_run());
    golly.chain(left_out.map(|text| format!("{name} {text}"))).collect()
}

fn argument(setting: &Setting) -> String {
    match setting {
        Setting::Rule(rule) => format!("rule='{rule}'"),
        Setting::Size(width, height) => format!("size=({width}, {height})"),
        Setting::Topology(topology) => format!("topology='{topology}'"),
        Setting::At(x, y) => format!("at=({x}, {y})"),
        Setting::Format(format) => format!("format='{format}'"),
        Setting::Invert => "invert=True".into(),
    }
}

/// A file that keeps all of `universe`. A `.lgrid` spells out every row of a board, so one that is
/// nearly empty goes as RLE.
pub fn to_pickle(universe: &Universe, control: &Control) -> Result<Vec<u8>> {
    let row_bytes = |size: Size| u128::from(size.width().div_ceil(8)) * u128::from(size.height());
    let bytes = universe.size().map_or(0, row_bytes);
    if bytes / RLE_BYTES_A_CELL > universe.population() {
        return to_bytes(universe, Format::Rle, control);
    }
    if bytes > Workspace::new().budget().into() {
        return Err(does_not_fit());
    }
    to_bytes(universe, Format::Lgrid, control)
}

fn does_not_fit() -> Error {
    Error::new(ErrorKind::TooLarge, "the cells do not fit in memory; use save()")
}

pub fn to_bytes(universe: &Universe, format: Format, control: &Control) -> Result<Vec<u8>> {
    let mut buffer = Buffer::default();
    match universe.write(format, Cancellable { out: &mut buffer, control }) {
        Err(_) if buffer.is_full => Err(does_not_fit()),
        written => written.map(|()| buffer.bytes),
    }
}

struct Cancellable<'a> {
    out: &'a mut dyn Write,
    control: &'a Control,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.control.is_cancelled() {
            return Err(io::Error::other("the write was cancelled"));
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A plain `Vec` would abort the process when memory runs out.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    is_full: bool,
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = (self.bytes.len() + bytes.len()) as u64;
        if length > Workspace::new().budget() || self.bytes.try_reserve(bytes.len()).is_err() {
            self.is_full = true;
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

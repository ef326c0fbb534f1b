//! Netpbm's bitmaps (P1, P4), greymaps (P2, P5), pixmaps (P3, P6) and arbitrary maps (P7).

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::image::{self, Pixels};
use super::raster::{self, Raster, Samples, Test};
use super::scanner::Scanner;
use super::text::is_blank;
use crate::board::{Board, Cells, GrowingBoard, Size, Workspace};
use crate::error::{Error, Result, WarningKind, quote};
use crate::universe::{Note, Notes, Universe};

pub(super) const BITMAP: Codec = Codec {
    names: &["pbm"],
    kind: Kind::Matrix,
    signature: Some(|start| has_magic(start, b'4')),
    read,
    write: write_bitmap,
    least_length: matrix_length::<1>,
};

pub(super) const GREYMAP: Codec = Codec {
    names: &["pgm"],
    signature: Some(|start| has_magic(start, b'5')),
    write: |universe, out| write_samples::<1>(universe, "P5", out),
    least_length: matrix_length::<8>,
    ..BITMAP
};

pub(super) const PIXMAP: Codec = Codec {
    names: &["ppm"],
    signature: Some(|start| has_magic(start, b'6')),
    write: |universe, out| write_samples::<3>(universe, "P6", out),
    least_length: matrix_length::<24>,
    ..BITMAP
};

pub(super) const ARBITRARY_MAP: Codec = Codec {
    names: &["pam"],
    signature: Some(|start| has_magic(start, b'7')),
    write: write_arbitrary_map,
    ..GREYMAP
};

fn has_magic(start: &[u8], kind: u8) -> bool {
    matches!(start, [b'P', found, b'#' | b' ' | b'\t'..=b'\r', ..] if *found == kind)
}

struct Header {
    size: Size,
    /// For each pixel.
    samples: u64,
    brightest: u64,
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    input.skip(is_blank)?;
    let [b'P' | b'p', kind @ b'1'..=b'7', ..] = *input.ahead(2)? else {
        return Err(input.unexpected("one of P1 to P7"));
    };
    input.advance(2);
    let mut fields = Fields { input, notes: Notes::default(), token: Vec::new() };
    let Header { size, samples, brightest } =
        if kind == b'7' { fields.named_header()? } else { fields.header(kind)? };
    let Ok(brightest @ 1..) = u16::try_from(brightest) else {
        let cause = format!("the greatest grey must be from 1 to 65535, not {brightest}");
        return Err(fields.input.fault(cause));
    };
    let pixels = Pixels {
        samples: samples as usize,
        sample_bytes: if brightest < 256 { 1 } else { 2 },
        live_grey: image::live_grey(source.alive, brightest)?,
    };
    let is_bitmap = matches!(kind, b'1' | b'4');
    let is_plain = kind <= b'3';
    let board = if is_plain {
        fields.plain_raster(size, pixels, brightest, is_bitmap, source.workspace)?
    } else {
        fields.end_header()?;
        binary_raster(fields.input, size, (!is_bitmap).then_some(pixels), source)?
    };
    let Fields { input, notes, .. } = fields;
    let mut facts = Facts { notes, ..Facts::default() };
    check_end(input, size, is_plain, &mut facts)?;
    if !is_bitmap && source.alive.is_none() {
        image::warn_of_ink(&board, pixels.has_alpha(), &mut facts);
    }
    let mut cells = Cells::new(board);
    if kind == b'4' && pixels.live_grey == Some(0) {
        cells.invert(source.workspace)?;
    }
    Ok(Contents { cells, facts })
}

/// Reads `pixels`, or else bits.
fn binary_raster(
    input: &mut Scanner<'_>,
    size: Size,
    pixels: Option<Pixels>,
    source: &Source<'_>,
) -> Result<Board> {
    let bits = pixels.map_or(1, |pixels| 8 * pixels.bytes());
    let mut raster = Raster::new(input, size, bits, source.length)?;
    let samples = match pixels {
        None => Samples::Bits,
        Some(Pixels { samples: 1, sample_bytes: bytes, live_grey }) => {
            let stored = |grey: u16| u64::from(if bytes == 2 { grey.swap_bytes() } else { grey });
            Samples::Numbers {
                bytes,
                test: Test { significant: u64::MAX, live: live_grey.map(stored) },
            }
        }
        Some(pixels) => {
            let mut buffer = Vec::new();
            return raster::read(size, Samples::FLAGS, source.workspace, |row, cells| {
                buffer.resize(cells.len() * pixels.bytes(), 0);
                raster.fetch(row, &mut buffer)?;
                pixels.to_cells(&buffer, cells);
                Ok(())
            });
        }
    };
    raster::read(size, samples, source.workspace, |row, bytes| raster.fetch(row, bytes))
}

/// Checks what follows the last pixel. Only a `plain` image, which is text, may have words there.
fn check_end(input: &mut Scanner<'_>, size: Size, plain: bool, facts: &mut Facts) -> Result<()> {
    match input.ahead(2)? {
        [] | b"\n" | b"\r\n" => {}
        [b'P', b'1'..=b'7', ..] => facts
            .warn(WarningKind::Ignored, "it holds more than one image, and only the first is read"),
        [b'0'..=b'9', ..] if plain => {
            return Err(input.fault(format_args!("there are more pixels than the header's {size}")));
        }
        _ if plain => {}
        _ => {
            return Err(Error::invalid(format!(
                "there is more data than the header's {size} pixels"
            )));
        }
    }
    Ok(())
}

/// The text of a file: numbers between blanks and comments.
struct Fields<'a, 'b> {
    input: &'a mut Scanner<'b>,
    notes: Notes,
    token: Vec<u8>,
}

impl Fields<'_, '_> {
    fn skip_comments(&mut self) -> Result<Option<u8>> {
        while self.input.skip(is_blank)? == Some(b'#') {
            self.comment()?;
        }
        self.input.peek()
    }

    /// Reads a comment up to its line end.
    fn comment(&mut self) -> Result<()> {
        self.input.advance(1);
        self.input.accept(b' ')?;
        self.input.token(&mut self.token, |byte| byte != b'\n' && byte != b'\r')?;
        self.notes.add(Note::Comment, &self.token)
    }

    fn number(&mut self, meaning: &str) -> Result<u64> {
        self.skip_comments()?;
        self.input.token(&mut self.token, |byte| byte.is_ascii_digit())?;
        if self.token.is_empty() {
            return Err(self.input.unexpected(meaning));
        }
        let number = String::from_utf8_lossy(&self.token).parse();
        number.map_err(|_| {
            self.input.fault(format_args!("{} is too large for {meaning}", quote(&self.token)))
        })
    }

    /// The header of P1 to P6, which is numbers in a fixed order.
    fn header(&mut self, kind: u8) -> Result<Header> {
        let size = Size::new(self.number("the width")?, self.number("the height")?)?;
        let is_bitmap = matches!(kind, b'1' | b'4');
        let brightest = if is_bitmap { 1 } else { self.number("the greatest grey")? };
        Ok(Header { size, samples: if matches!(kind, b'3' | b'6') { 3 } else { 1 }, brightest })
    }

    /// The header of P7, which names its numbers.
    fn named_header(&mut self) -> Result<Header> {
        const NAMES: [&str; 4] = ["WIDTH", "HEIGHT", "DEPTH", "MAXVAL"];
        let mut numbers = [None; 4];
        loop {
            self.skip_comments()?;
            self.input.token(&mut self.token, |byte| byte.is_ascii_uppercase())?;
            match NAMES.iter().position(|name| name.as_bytes() == self.token) {
                Some(index) => numbers[index] = Some(self.number(NAMES[index])?),
                None if self.token == b"TUPLTYPE" => {
                    self.input.skip(|byte| byte != b'\n')?;
                }
                None if self.token == b"ENDHDR" => break,
                None => return Err(self.input.unexpected("a line of a PAM header, or ENDHDR")),
            }
        }
        let [Some(width), Some(height), Some(samples @ 1..=4), Some(brightest)] = numbers else {
            let cause = "its header needs WIDTH, HEIGHT, MAXVAL and a DEPTH from 1 to 4";
            return Err(self.input.fault(cause));
        };
        Ok(Header { size: Size::new(width, height)?, samples, brightest })
    }

    /// Passes over the one blank before a binary raster. A second one would be a pixel.
    fn end_header(&mut self) -> Result<()> {
        if self.input.peek()? == Some(b'#') {
            self.comment()?;
        }
        // A lone CR before a pixel of 10 looks the same, but then the raster comes out short.
        if self.input.ahead(2)?.starts_with(b"\r\n") {
            self.input.advance(1);
        }
        if !self.input.peek()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
            return Err(self.input.unexpected("a line end before the pixels"));
        }
        self.input.advance(1);
        Ok(())
    }

    /// In a bitmap, pixels need no blanks between them.
    fn plain_raster(
        &mut self,
        size: Size,
        pixels: Pixels,
        brightest: u16,
        bitmap: bool,
        workspace: &Workspace,
    ) -> Result<Board> {
        let mut board = GrowingBoard::new(workspace);
        let mut samples = 0;
        let mut is_bright = false;
        let mut is_named = true;
        while board.height() < size.height() {
            let pixel = match self.skip_comments()? {
                None => {
                    let row = board.height() + 1;
                    return Err(self.input.fault(format_args!(
                        "the file is cut short in row {row} of the {size} image"
                    )));
                }
                Some(digit @ (b'0' | b'1')) if bitmap => {
                    self.input.advance(1);
                    u64::from(digit - b'0')
                }
                _ if bitmap => return Err(self.input.unexpected("0 or 1")),
                _ => self.number("a pixel")?,
            };
            if pixel > brightest.into() {
                return Err(self.input.fault(format_args!(
                    "the pixel {pixel} exceeds the greatest grey, {brightest}"
                )));
            }
            is_bright |= pixel != 0;
            is_named &= pixels.live_grey == Some(pixel as u16);
            samples += 1;
            if samples < pixels.samples {
                continue;
            }
            board.push(if pixels.live_grey.is_some() { is_named } else { is_bright })?;
            samples = 0;
            is_bright = false;
            is_named = true;
            if board.column() == size.width() {
                board.end_row()?;
            }
        }
        self.skip_comments()?;
        board.finish()
    }
}

/// Writes the first line and the comments, and returns the size.
fn write_start(universe: &Universe, magic: &str, out: &mut dyn Write) -> Result<Size> {
    writeln!(out, "{magic}")?;
    for (_, text) in universe.notes.iter() {
        writeln!(out, "{}", format!("# {text}").trim_end())?;
    }
    universe.cells.matrix_size()
}

fn write_bitmap(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let size = write_start(universe, "P4", out)?;
    writeln!(out, "{} {}", size.width(), size.height())?;
    raster::write_bits(&universe.cells, &[], out)
}

/// Writes black and white as `N` samples a pixel.
fn write_samples<const N: usize>(
    universe: &Universe,
    magic: &str,
    out: &mut dyn Write,
) -> Result<()> {
    let size = write_start(universe, magic, out)?;
    writeln!(out, "{} {}\n255", size.width(), size.height())?;
    raster::write_bytes(&universe.cells, [[0; N], [255; N]], out)
}

fn write_arbitrary_map(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let size = write_start(universe, "P7", out)?;
    writeln!(out, "WIDTH {}\nHEIGHT {}", size.width(), size.height())?;
    writeln!(out, "DEPTH 1\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE\nENDHDR")?;
    raster::write_bytes(&universe.cells, [[0], [1]], out)
}

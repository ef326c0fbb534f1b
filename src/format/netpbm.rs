//! Netpbm's bitmaps (P1, P4), greymaps (P2, P5), pixmaps (P3, P6) and arbitrary maps (P7).

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::image::{Colours, Pixels};
use super::raster::{self, Raster, Samples};
use super::scanner::Scanner;
use super::sorter::Sorter;
use super::text::{is_blank, trim};
use crate::cells::{Board, Cells, GrowingBoard, StateCanvas, Workspace, no_such_state};
use crate::error::{Error, Result, WarningKind, quote};
use crate::geometry::{Shape, Size};
use crate::universe::{Note, Notes, Universe};

pub(super) const BITMAP: Codec = Codec {
    names: &["pbm"],
    kind: Kind::Matrix,
    holds_states: false,
    signature: Some(|start| has_magic(start, b'4')),
    read,
    write: write_bitmap,
    least_length: matrix_length::<1>,
};

pub(super) const GREYMAP: Codec = Codec {
    names: &["pgm"],
    signature: Some(|start| has_magic(start, b'5')),
    holds_states: true,
    write: write_greymap,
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
    holds_states: false,
    write: write_arbitrary_map,
    ..GREYMAP
};

fn has_magic(start: &[u8], kind: u8) -> bool {
    matches!(start, [b'P', found, b'#' | b' ' | b'\t'..=b'\r', ..] if *found == kind)
}

struct Header {
    size: Size,
    pixels: Pixels,
    brightest: u64,
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    input.skip(is_blank)?;
    let [b'P' | b'p', kind @ b'1'..=b'7', ..] = *input.ahead(2)? else {
        return Err(input.unexpected("one of P1 to P7"));
    };
    input.advance(2);
    let mut fields = Fields { input, notes: Notes::default(), token: Vec::new() };
    let Header { size, pixels, brightest } =
        if kind == b'7' { fields.named_header()? } else { fields.header(kind)? };
    let Ok(brightest @ 1..) = u16::try_from(brightest) else {
        let cause = format!("the greatest grey must be from 1 to 65535, not {brightest}");
        return Err(fields.input.fault(cause));
    };
    let pixels = Pixels { sample_bytes: if brightest < 256 { 1 } else { 2 }, ..pixels };
    let mut colours = Colours::new(source.alive, brightest, brightest)?;
    let is_bitmap = matches!(kind, b'1' | b'4');
    let is_plain = kind <= b'3';
    if matches!(kind, b'2' | b'5') && source.states() > 2 {
        let cells = fields.states(size, (is_plain, brightest), source)?;
        let mut facts = Facts { notes: fields.notes, ..Facts::default() };
        return check_end(fields.input, size, is_plain, &mut facts)
            .map(|()| Contents { cells, facts });
    }
    let board = if is_plain && is_bitmap {
        fields.plain_bitmap(size, bit_states(&mut colours), source.workspace)?
    } else if is_plain {
        fields.plain_raster(size, pixels, brightest, &mut colours, source.workspace)?
    } else {
        fields.end_header()?;
        binary_raster(fields.input, size, (!is_bitmap).then_some(pixels), &mut colours, source)?
    };
    let Fields { input, notes, .. } = fields;
    let mut facts = Facts { notes, ..Facts::default() };
    check_end(input, size, is_plain, &mut facts)?;
    if !is_bitmap {
        colours.review(&board, source, &mut facts)?;
    }
    Ok(Contents::of_board(board, facts))
}

/// Reads `pixels`, or else bits.
fn binary_raster(
    input: &mut Scanner<'_>,
    size: Size,
    pixels: Option<Pixels>,
    colours: &mut Colours,
    source: &Source<'_>,
) -> Result<Board> {
    let bits = pixels.map_or(1, |pixels| 8 * pixels.bytes());
    let samples = Samples::Stored(Raster::new(input, size, bits, source.length)?);
    if let Some(pixels) = pixels {
        return pixels.read(size, colours, source.workspace, samples);
    }
    let mut board = raster::read_bits(size, source.workspace, samples)?;
    if colours.are_named() {
        let [zeros, ones] = bit_states(colours).map(|is_alive| if is_alive { u64::MAX } else { 0 });
        board.fill(|_, words| {
            words.iter_mut().for_each(|word| *word = *word & ones | !*word & zeros);
            Ok(())
        })?;
    }
    Ok(board)
}

/// Whether a bitmap's 0 and its 1 are alive.
fn bit_states(colours: &mut Colours) -> [bool; 2] {
    [0, 1].map(|bit| colours.is_alive(Some([bit; 3])))
}

/// The pixels of a PAM with this tuple type and `depth`. Planes beyond those of its type mean nothing.
fn typed_pixels(tuple_type: &[u8], depth: usize) -> Result<Pixels> {
    let needed = match tuple_type {
        b"" => depth,
        b"BLACKANDWHITE" | b"GRAYSCALE" => 1,
        b"BLACKANDWHITE_ALPHA" | b"GRAYSCALE_ALPHA" => 2,
        b"RGB" => 3,
        b"RGB_ALPHA" => 4,
        _ if depth == 1 => 1,
        _ => {
            let name = quote(tuple_type);
            let cause = format!("its TUPLTYPE {name} is neither grey nor RGB; convert it to RGB");
            return Err(Error::invalid(cause));
        }
    };
    if needed > depth {
        let cause = format!("its TUPLTYPE {} needs a DEPTH of {needed}", quote(tuple_type));
        return Err(Error::invalid(cause));
    }
    Ok(Pixels { samples: depth, ..Pixels::new(needed, 1) })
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
        let samples = if matches!(kind, b'3' | b'6') { 3 } else { 1 };
        Ok(Header { size, pixels: Pixels::new(samples, 1), brightest })
    }

    /// The header of P7, which names its numbers.
    fn named_header(&mut self) -> Result<Header> {
        const NAMES: [&str; 4] = ["WIDTH", "HEIGHT", "DEPTH", "MAXVAL"];
        let mut numbers = [None; 4];
        let mut tuple_types = Vec::new();
        loop {
            self.skip_comments()?;
            self.input.token(&mut self.token, |byte| byte.is_ascii_uppercase())?;
            match NAMES.iter().position(|name| name.as_bytes() == self.token) {
                Some(index) => numbers[index] = Some(self.number(NAMES[index])?),
                None if self.token == b"TUPLTYPE" => {
                    self.input.token(&mut self.token, |byte| byte != b'\n')?;
                    // Further lines add to the name, so any two make one that is not known.
                    tuple_types.truncate(1);
                    tuple_types.push(trim(&self.token).to_ascii_uppercase());
                }
                None if self.token == b"ENDHDR" => break,
                None => return Err(self.input.unexpected("a line of a PAM header, or ENDHDR")),
            }
        }
        let [Some(width), Some(height), Some(samples @ 1..=4), Some(brightest)] = numbers else {
            let cause = "its header needs WIDTH, HEIGHT, MAXVAL and a DEPTH from 1 to 4";
            return Err(self.input.fault(cause));
        };
        let pixels = typed_pixels(&tuple_types.join(&b' '), samples as usize)?;
        Ok(Header { size: Size::new(width, height)?, pixels, brightest })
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

    /// Its pixels need no blanks between them.
    fn plain_bitmap(
        &mut self,
        size: Size,
        states: [bool; 2],
        workspace: &Workspace,
    ) -> Result<Board> {
        let mut board = GrowingBoard::new(workspace);
        while board.height() < size.height() {
            match self.skip_comments()? {
                None => return Err(self.cut_short(board.height(), size)),
                Some(b'0' | b'1') => {}
                Some(_) => return Err(self.input.unexpected("0 or 1")),
            }
            let mut taken = 0;
            for &byte in self.input.ahead(1)? {
                match byte {
                    _ if board.column() == size.width() => break,
                    b'0' | b'1' => board.push(states[usize::from(byte & 1)])?,
                    _ if is_blank(byte) => {}
                    _ => break,
                }
                taken += 1;
            }
            self.input.advance(taken);
            if board.column() == size.width() {
                board.end_row()?;
            }
        }
        self.skip_comments()?;
        board.finish()
    }

    /// The greys of a greymap as states. The white of a usual image is a live cell, unless it is a state.
    fn states(
        &mut self,
        size: Size,
        (is_plain, brightest): (bool, u16),
        source: &Source<'_>,
    ) -> Result<Cells> {
        let states = source.states();
        let state = |grey: u64| match grey {
            _ if grey < u64::from(states) => Ok(grey as u8),
            255 | 65535 if grey == u64::from(brightest) => Ok(1),
            _ => Err(no_such_state(grey, states)),
        };
        if !is_plain {
            self.end_header()?;
            let bytes = if brightest < 256 { 1 } else { 2 };
            let grey =
                |sample: &[u8]| sample.iter().fold(0, |grey, &byte| grey << 8 | u64::from(byte));
            let decode = |samples: &[u8], decoded: &mut Vec<u8>| {
                samples
                    .chunks(bytes)
                    .try_for_each(|sample| state(grey(sample)).map(|it| decoded.push(it)))
            };
            let raster = Raster::new(self.input, size, 8 * bytes, source.length)?;
            return raster.read_states((states, bytes), source.workspace, decode);
        }
        let mut canvas = StateCanvas::new(Some(Shape::plane(size)), states, source.workspace)?;
        for y in 0..size.height() {
            for x in 0..size.width() {
                if self.skip_comments()?.is_none() {
                    return Err(self.cut_short(y, size));
                }
                let own =
                    state(self.number("a pixel")?).map_err(|error| self.input.locate(error))?;
                canvas.draw_run(x as i64, y as i64, 1, own)?;
            }
        }
        self.skip_comments()?;
        canvas.finish()
    }

    fn cut_short(&self, whole_rows: u64, size: Size) -> Error {
        let row = whole_rows + 1;
        self.input.fault(format_args!("the file is cut short in row {row} of the {size} image"))
    }

    fn plain_raster(
        &mut self,
        size: Size,
        pixels: Pixels,
        brightest: u16,
        colours: &mut Colours,
        workspace: &Workspace,
    ) -> Result<Board> {
        let mut board = GrowingBoard::new(workspace);
        let mut samples = 0;
        // The samples of a pixel, the last in the low bits.
        let mut colour = 0;
        let mut sorter = Sorter::new(6);
        while board.height() < size.height() {
            if self.skip_comments()?.is_none() {
                return Err(self.cut_short(board.height(), size));
            }
            let pixel = self.number("a pixel")?;
            if pixel > brightest.into() {
                return Err(self.input.fault(format_args!(
                    "the pixel {pixel} exceeds the greatest grey, {brightest}"
                )));
            }
            colour = colour << 16 | pixel;
            samples += 1;
            if samples < pixels.samples {
                continue;
            }
            board.push(sorter.state(colour, |colour| {
                let shifts = if pixels.is_grey { [0; 3] } else { [32, 16, 0] };
                Ok(colours.is_alive(Some(shifts.map(|shift| (colour >> shift) as u16))))
            })?)?;
            colour = 0;
            samples = 0;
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
    raster::write_bits(universe, out)
}

/// With more than two states, each grey is a state.
fn write_greymap(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    if universe.states() == 2 {
        return write_samples::<1>(universe, "P5", out);
    }
    let size = write_start(universe, "P5", out)?;
    writeln!(out, "{} {}\n{}", size.width(), size.height(), universe.states() - 1)?;
    raster::write_bytes(universe, [&[0], &[1]], out)
}

/// Writes black and white as `N` samples a pixel.
fn write_samples<const N: usize>(
    universe: &Universe,
    magic: &str,
    out: &mut dyn Write,
) -> Result<()> {
    let size = write_start(universe, magic, out)?;
    writeln!(out, "{} {}\n255", size.width(), size.height())?;
    raster::write_bytes(universe, [&[0; N], &[255; N]], out)
}

fn write_arbitrary_map(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let size = write_start(universe, "P7", out)?;
    writeln!(out, "WIDTH {}\nHEIGHT {}", size.width(), size.height())?;
    writeln!(out, "DEPTH 1\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE\nENDHDR")?;
    raster::write_bytes(universe, [&[0], &[1]], out)
}

//! Writing every cell of the matrix, as a bit or as some bytes.

use std::io::Write;

use crate::cells::RowPart;
use crate::error::{Error, Result};
use crate::format::pipeline::{Buffer, Pipeline};
use crate::geometry::Size;
use crate::universe::Universe;

/// A piece has the cells for about this many bytes.
const PIECE_BYTES: usize = 256 << 10;

/// Some of the words of a matrix, and what they become.
#[derive(Default)]
struct Piece<T> {
    start: usize,
    words: Vec<u64>,
    encoded: T,
}

/// Gives `drain` in order what `encode` makes of the matrix, which is up to so many bytes a word.
pub(in crate::format) fn in_pieces<T: Default + Send>(
    universe: &Universe,
    bytes_per_word: usize,
    encode: impl Fn(&mut dyn Iterator<Item = RowPart<'_>>, &mut T) + Sync,
    mut drain: impl FnMut(&mut T) -> Result<()>,
) -> Result<()> {
    let Universe { cells, workspace, .. } = universe;
    let size: Size = cells.matrix_size()?;
    let piece_words = PIECE_BYTES.div_ceil(bytes_per_word);
    let mut pipeline = Pipeline::new(4 * PIECE_BYTES, workspace.budget(), |it: &mut Piece<T>| {
        encode(&mut RowPart::split(size, it.start, &it.words), &mut it.encoded);
    });
    let mut drain = |piece: &mut Piece<T>| {
        drain(&mut piece.encoded)?;
        workspace.reporter.advance(8.0 * piece.words.len() as f64 / size.bytes() as f64, 0)
    };
    let mut start = 0;
    let mut add = |mut words: &[u64]| {
        while !words.is_empty() {
            let piece = match pipeline.last() {
                Some(piece) if piece.words.len() < piece_words => piece,
                _ => {
                    let piece = pipeline.add(&mut drain)?;
                    piece.start = start;
                    piece.words.clear();
                    piece
                }
            };
            let (part, rest) = words.split_at(words.len().min(piece_words - piece.words.len()));
            piece.words.extend_from_slice(part);
            start += part.len();
            words = rest;
        }
        Ok(())
    };
    match cells.as_board() {
        Some(board) => board.scan(|_, words| add(words))?,
        None => cells.row_parts(|part| add(part.words))?,
    }
    pipeline.finish(drain)
}

/// Adds the cells of a `part` as [`read_bits`](super::read_bits) takes them.
pub(in crate::format) fn push_bits(part: &RowPart<'_>, bytes: &mut Buffer) {
    let room = bytes.room(8 * part.words.len()).as_chunks_mut().0;
    for (bytes, word) in room.iter_mut().zip(part.words) {
        *bytes = word.reverse_bits().to_be_bytes();
    }
    bytes.keep(part.cells.div_ceil(8));
}

pub(in crate::format) fn write_bits(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    in_pieces(
        universe,
        8,
        |parts, bytes| parts.for_each(|part| push_bits(&part, bytes)),
        |bytes: &mut Buffer| Ok(out.write_all(bytes.take())?),
    )
}

/// Writes each cell as one of the `signs`, with nothing between.
pub(in crate::format) fn write_bytes(
    universe: &Universe,
    signs: [&[u8]; 2],
    out: &mut dyn Write,
) -> Result<()> {
    RowStyle { signs, ..RowStyle::default() }.write(universe, out)
}

/// The bytes of a matrix that spells each cell.
#[derive(Clone, Copy, Default)]
pub(in crate::format) struct RowStyle<'a> {
    /// A dead cell and a live one.
    pub signs: [&'a [u8]; 2],
    pub between_cells: &'a [u8],
    pub before_row: &'a [u8],
    pub after_row: &'a [u8],
    pub between_rows: &'a [u8],
}

impl<'a> RowStyle<'a> {
    /// A line for each row.
    pub fn lines(signs: [&'a [u8]; 2], between_cells: &'a [u8]) -> Self {
        Self { signs, between_cells, after_row: b"\n", ..Self::default() }
    }

    /// Fails unless its signs can be continued to so many `states`, as bytes or as numbers.
    pub fn check_states(&self, states: u16) -> Result<()> {
        match self.signs {
            [[0], [1]] => Ok(()),
            _ if states == 2 => Ok(()),
            [[b'0', dead @ ..], [b'1', live @ ..]]
                if dead == live && (states <= 10 || !self.between_cells.is_empty()) =>
            {
                Ok(())
            }
            _ => Err(Error::unsupported(format!("its style has no signs for {states} states"))),
        }
    }

    fn write_states(&self, universe: &Universe, out: &mut dyn Write) -> Result<()> {
        let [zero, _] = self.signs;
        let sign = |state: u8| {
            if zero == [0] {
                vec![state]
            } else {
                [state.to_string().as_bytes(), &zero[1..]].concat()
            }
        };
        let fields: Vec<_> =
            (0..=u8::MAX).map(|state| [&sign(state), self.between_cells].concat()).collect();
        let area = universe.cells.matrix();
        let cells = universe.cells.matrix_size()?.area();
        let mut text = Buffer::default();
        universe.cells.visit_states(area, |x, y, states| {
            if x == area.x {
                text.push(if y > area.y { self.between_rows } else { &[] });
                text.push(self.before_row);
            }
            match zero {
                [0] => text.push(states),
                _ => states.iter().for_each(|&state| text.push(&fields[usize::from(state)])),
            }
            if x + states.len() as i64 == area.right() {
                text.cut(self.between_cells.len());
                text.push(self.after_row);
            }
            out.write_all(text.take())?;
            universe.workspace.reporter.advance(states.len() as f64 / cells, 0)
        })
    }

    pub fn write(&self, universe: &Universe, out: &mut dyn Write) -> Result<()> {
        if universe.cells.states() > 2 {
            return self
                .check_states(universe.states())
                .and_then(|()| self.write_states(universe, out));
        }
        let fields = self.signs.map(|sign| [sign, self.between_cells].concat());
        let push_cells: Box<PushCells<'_>> = match fields.each_ref().map(Vec::len) {
            [1, 1] => Box::new(by_table::<1>(&fields)),
            [2, 2] => Box::new(by_table::<2>(&fields)),
            [3, 3] => Box::new(by_table::<3>(&fields)),
            _ => Box::new(|part, text| {
                for x in 0..part.cells {
                    text.push(&fields[(part.words[x / 64] >> (x % 64) & 1) as usize]);
                }
            }),
        };
        let encode = |parts: &mut dyn Iterator<Item = RowPart<'_>>, text: &mut Buffer| {
            for part in parts {
                if part.starts_row {
                    text.push(if part.y > 0 { self.between_rows } else { &[] });
                    text.push(self.before_row);
                }
                push_cells(&part, text);
                if part.ends_row {
                    text.cut(self.between_cells.len());
                    text.push(self.after_row);
                }
            }
        };
        let around = self.between_rows.len() + self.before_row.len() + self.after_row.len();
        let bytes_per_word = 64 * fields[0].len().max(fields[1].len()) + around;
        in_pieces(universe, bytes_per_word, encode, |text| Ok(out.write_all(text.take())?))
    }
}

type PushCells<'a> = dyn Fn(&RowPart<'_>, &mut Buffer) + Sync + 'a;

/// Spells cells eight at a time, as `fields` of `N` bytes.
fn by_table<const N: usize>(fields: &[Vec<u8>; 2]) -> impl Fn(&RowPart<'_>, &mut Buffer) + Sync {
    let fields = fields.each_ref().map(|field| std::array::from_fn(|at| field[at]));
    let table: [[[u8; N]; 8]; 256] =
        std::array::from_fn(|cells| std::array::from_fn(|x| fields[cells >> x & 1]));
    move |part, text| {
        let room = text.room(64 * N * part.words.len()).as_chunks_mut().0.as_chunks_mut().0;
        for (fields, &cells) in room.iter_mut().zip(bytemuck::cast_slice::<_, u8>(part.words)) {
            *fields = table[usize::from(cells)];
        }
        text.keep(N * part.cells);
    }
}

//! Writing a table as another file is written.

use std::io::Write;

use crate::cells::Cells;
use crate::error::{Error, Result, Warning, WarningKind, quote};
use crate::format::preamble::{Numbers, is_comment};
use crate::format::raster::RowStyle;
use crate::format::text::{characters, lines, trim};
use crate::geometry::Size;
use crate::universe::Universe;

/// The first row is looked for within this many lines.
const MOST_LINES_ABOVE: usize = 1000;
const SEPARATORS: &[u8] = b" \t,;|";

/// How a table is spelt: its signs, its separators, its line ends and the lines around its rows.
///
/// An [`Output`](crate::Output::like) in this style has the bytes that the program which wrote the
/// table would have written. Above the rows, the table's sides and population become the universe's.
///
/// ```
/// use lifegrid::{Format, Loader, Output, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let [model, path] = ["expected.txt", "ours.txt"].map(|name| directory.path().join(name));
/// std::fs::write(&model, "2 3\n. # . \n. . # \n")?;
/// let style = Loader::new().table_style(&model)?;
/// let board = Universe::from_words("4x1".parse()?, Default::default(), &[0b0110])?;
/// Output::create(&path)?.like(style).save(&board, Format::Text)?;
/// assert_eq!(std::fs::read_to_string(&path)?, "1 4\n. # # . \n");
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TableStyle {
    /// All that comes before the first cell.
    header: Vec<Token>,
    signs: [Vec<u8>; 2],
    between_cells: Vec<u8>,
    between_rows: Vec<u8>,
    footer: Vec<u8>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Text(Vec<u8>),
    Width,
    Height,
    /// The one number that gives both sides of a square.
    Side,
    Population,
}

impl Token {
    fn is_called(&self, name: &[u8]) -> bool {
        let names: &[&str] = match self {
            Self::Width => &["width", "w", "columns", "cols", "ncols", "nx"],
            Self::Height => &["height", "h", "rows", "nrows", "ny"],
            _ => &["population", "alive", "live"],
        };
        names.iter().any(|known| known.as_bytes() == name)
    }
}

impl TableStyle {
    /// That of a `text` which is known to have these `cells`.
    pub(crate) fn learn(text: &[u8], cells: &Cells) -> Result<Self> {
        let size = cells.matrix_size()?;
        if size.width().min(size.height()) < 2 {
            let cause = "it needs two rows and two columns, to show what goes between them";
            return Err(Error::invalid(cause));
        }
        let first_line = text.len() - without_mark(text).len();
        let lines = memchr::memchr_iter(b'\n', text).map(|end| end + 1);
        let found = [first_line].into_iter().chain(lines).take(MOST_LINES_ABOVE).find_map(|line| {
            Guess::all().find_map(|guess| {
                let frame = text[line..].iter().take_while(|&&byte| guess.is_frame(byte)).count();
                Some((line + frame, guess.rows(&text[line + frame..], cells, size)?))
            })
        });
        let is_bare = |(start, rows): &(usize, Rows<'_>)| !has_labels(&text[..*start], rows, size);
        let Some((start, rows)) = found.filter(is_bare) else {
            return Err(Error::invalid(
                "its style cannot be copied, which needs UTF-8, one sign for each state, and rows \
                 that are all spelt alike with no labels",
            ));
        };
        let mut style = Self {
            header: Vec::new(),
            signs: both_signs(rows.signs)?,
            between_cells: rows.between_cells.unwrap_or_default().into(),
            between_rows: rows.between_rows.unwrap_or_default().into(),
            footer: rows.footer.into(),
            warnings: Vec::new(),
        };
        style.learn_header(&text[..start], size, cells.population());
        if rows.footer.iter().any(u8::is_ascii_digit) {
            style.warn(format!("{} below its rows is copied as it is", quote(trim(rows.footer))));
        }
        Ok(style)
    }

    fn learn_header(&mut self, header: &[u8], size: Size, population: u128) {
        // Where the sides are equal, the rows are taken to come first, as they usually do.
        let mut meanings = vec![
            (size.height().to_string(), Token::Height),
            (size.width().to_string(), Token::Width),
            (population.to_string(), Token::Population),
        ];
        for line in header.split_inclusive(|&byte| byte == b'\n') {
            let is_size_line = Numbers::of_line(without_mark(line)).is_some();
            let mut name = Vec::new();
            for part in line.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                if !part[0].is_ascii_digit() {
                    name = last_word(part).to_ascii_lowercase();
                    self.header.push(Token::Text(part.into()));
                    continue;
                }
                let meaning = meanings.iter().position(|(number, token)| {
                    number.as_bytes() == part && (is_size_line || token.is_called(&name))
                });
                if meaning.is_none() {
                    let number = quote(part);
                    self.warn(format!("the number {number} above its rows is copied as it is"));
                }
                let token = meaning.map(|at| meanings.remove(at).1);
                self.header.push(token.unwrap_or(Token::Text(part.into())));
            }
        }
        if size.width() == size.height() && !self.header.contains(&Token::Width) {
            let side = self.header.iter_mut().find(|token| **token == Token::Height);
            side.into_iter().for_each(|token| *token = Token::Side);
        }
    }

    fn warn(&mut self, cause: String) {
        self.warnings.push(Warning::new(WarningKind::Ambiguous, cause));
    }

    /// What is copied from the table, and may not be true of another board.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Nearly the length of the file, and no more. It fails if the style cannot state the size.
    pub(crate) fn least_length(&self, universe: &Universe) -> Result<u128> {
        let size = universe.cells.matrix_size()?;
        let is_fixed = universe.size().is_some();
        if is_fixed && size.width() != size.height() && self.header.contains(&Token::Side) {
            let cause = format!("its style gives one side for a square, but the board is {size}");
            return Err(Error::invalid(cause));
        }
        self.rows().check_states(universe.states())?;
        let sign = self.signs[0].len().min(self.signs[1].len()) as u128;
        let gaps = size.cells() - u128::from(size.height());
        Ok(size.cells() * sign + gaps * self.between_cells.len() as u128)
    }

    fn rows(&self) -> RowStyle<'_> {
        let Self { signs: [dead, live], between_cells, between_rows, .. } = self;
        RowStyle { signs: [dead, live], between_cells, between_rows, ..RowStyle::default() }
    }

    pub(crate) fn write(&self, universe: &Universe, out: &mut dyn Write) -> Result<()> {
        let size = universe.cells.matrix_size()?;
        for token in &self.header {
            match token {
                Token::Text(text) => out.write_all(text),
                Token::Width => write!(out, "{}", size.width()),
                // A pattern's sides are known only after its run, which must not be lost for them.
                Token::Side if size.width() != size.height() => {
                    write!(out, "{} {}", size.height(), size.width())
                }
                Token::Height | Token::Side => write!(out, "{}", size.height()),
                Token::Population => write!(out, "{}", universe.population()),
            }?;
        }
        self.rows().write(universe, out)?;
        universe.cells.check()?;
        Ok(out.write_all(&self.footer)?)
    }
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
}

fn last_word(text: &[u8]) -> &[u8] {
    text.rsplit(|byte| !byte.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or(&[])
}

/// Whether the last line of the `header` has a label for each column, and is not the table's size.
fn has_labels(header: &[u8], rows: &Rows<'_>, size: Size) -> bool {
    let Some(line) = lines(without_mark(header)).last() else { return false };
    let separator = rows.between_cells.unwrap_or_default();
    let separator = separator.trim_ascii().first().or(separator.first());
    let labels = line.split(|byte| Some(byte) == separator).filter(|label| !label.is_empty());
    let is_size = Numbers::of_line(line).is_some_and(|numbers| {
        let is_counting = numbers[0] <= 1 && numbers.windows(2).all(|it| it[0] + 1 == it[1]);
        !is_counting
    });
    let is_literal = line.iter().any(|byte| b"[({".contains(byte));
    labels.count() as u64 == size.width() && !is_size && !is_literal && !is_comment(line)
}

/// A table of only zeros or only ones shows the other number too.
fn both_signs(signs: [Option<&[u8]>; 2]) -> Result<[Vec<u8>; 2]> {
    match signs {
        [Some(dead), Some(live)] => Ok([dead.into(), live.into()]),
        [Some([b'0', rest @ ..]), None] | [None, Some([b'1', rest @ ..])] => {
            Ok([b"0", b"1"].map(|digit| [digit, rest].concat()))
        }
        _ => Err(Error::invalid("all its cells are alike, so it does not show both signs")),
    }
}

/// One way in which rows may be spelt.
#[derive(Clone, Copy)]
struct Guess {
    /// Whether a cell is a word, and not one character.
    has_words: bool,
    /// The most bytes between two cells.
    longest_gap: usize,
    /// Whether blanks, separators and brackets around the rows are no cells.
    has_frame: bool,
}

/// What has been seen of the rows.
#[derive(Default)]
struct Rows<'a> {
    signs: [Option<&'a [u8]>; 2],
    between_cells: Option<&'a [u8]>,
    between_rows: Option<&'a [u8]>,
    footer: &'a [u8],
}

fn is_punctuation(byte: u8) -> bool {
    SEPARATORS.contains(&byte) || b"[](){}\r\n".contains(&byte)
}

impl Guess {
    fn all() -> impl Iterator<Item = Self> {
        let cells = [(true, usize::MAX), (false, 0), (false, 1), (true, 1)];
        [true, false].into_iter().flat_map(move |has_frame| {
            cells.map(|(has_words, longest_gap)| Self { has_words, longest_gap, has_frame })
        })
    }

    fn is_frame(self, byte: u8) -> bool {
        self.has_frame && is_punctuation(byte)
    }

    fn sign(self, text: &[u8]) -> Option<usize> {
        match self.has_words {
            true => Some(text.iter().take_while(|&&byte| !is_punctuation(byte)).count()),
            false => {
                characters(text).next().filter(|it| !it[0].is_ascii_control()).map(<[u8]>::len)
            }
        }
    }

    fn gap(self, text: &[u8]) -> Option<usize> {
        let gap = text.iter().take(self.longest_gap).take_while(|it| SEPARATORS.contains(it));
        Some(gap.count()).filter(|&length| length > 0 || self.longest_gap == 0)
    }

    fn row_end(self, text: &[u8]) -> Option<usize> {
        let length = text.iter().take_while(|&&byte| is_punctuation(byte)).count();
        match self.has_frame {
            true => Some(length).filter(|&length| length > 0),
            false => memchr::memchr(b'\n', &text[..length]).map(|end| end + 1),
        }
    }

    /// The rows that `text` starts with, if they spell the `cells` in this way.
    fn rows<'a>(self, mut text: &'a [u8], cells: &Cells, size: Size) -> Option<Rows<'a>> {
        /// Passes over a part that is `known`, or else learns it from its `length`.
        fn pass<'a>(
            text: &mut &'a [u8],
            known: &mut Option<&'a [u8]>,
            length: impl FnOnce(&[u8]) -> Option<usize>,
        ) -> Option<()> {
            let part = known.or_else(|| Some(&text[..length(text)?]))?;
            *text = text.strip_prefix(*known.insert(part))?;
            Some(())
        }
        let mut rows = Rows::default();
        let mut words = vec![0; size.stride()];
        let has_states = cells.states() > 2;
        for y in 0..size.height() as i64 {
            if y > 0 {
                pass(&mut text, &mut rows.between_rows, |text| self.row_end(text))?;
            }
            cells.occupied().copy_row(0, y, &mut words);
            for x in 0..size.width() as usize {
                if x > 0 {
                    pass(&mut text, &mut rows.between_cells, |text| self.gap(text))?;
                }
                let state = (words[x / 64] >> (x % 64) & 1) as usize;
                // Further states are numbers, which are spelt as 0 and 1 are.
                let is_further = has_states && cells.state(x as i64, y) > 1;
                let known = if is_further { &mut None } else { &mut rows.signs[state] };
                pass(&mut text, known, |text| self.sign(text))?;
            }
        }
        let mut rest_of_line = text.iter().take_while(|&&byte| byte != b'\n');
        let is_sound = rows.signs[0] != rows.signs[1] && rest_of_line.all(|&it| is_punctuation(it));
        is_sound.then_some(Rows { footer: text, ..rows })
    }
}

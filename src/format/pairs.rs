//! Drawing the live cells of a list of coordinates, and checking the list against any numbers above it.

use super::codec::Contents;
use super::columns::Record;
use super::drawing::Drawing;
use super::literal::Rows;
use super::preamble::Numbers;
use super::scanner::{Records, Scanner};
use super::spans::Spans;
use super::text::integer;
use crate::cells::Workspace;
use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};

/// A number of this many digits cannot overflow.
const MOST_DIGITS: usize = 18;

pub(super) struct Pairs {
    pub drawing: Drawing,
    /// The cell in hand, in a list that names its fields.
    pub record: Record,
    /// Whether the format says that (0, 0) is the centre of a board.
    pub is_centred: bool,
    /// Whether y comes first.
    is_swapped: bool,
    /// Whether the first pair is held back, since the one number above may be a count before a size.
    may_start_with_size: bool,
    /// Cells that are not drawn yet: the place of a word that starts on a multiple of 64, and its bits.
    pending: (i64, i64, u64),
    count: u64,
    first: (i64, i64),
    last: (i64, i64),
    /// The least number and the greatest of each column, in the pairs between the first and the last.
    bounds: Bounds,
    /// The numbers of an unfinished pair in a literal.
    partial: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Bounds {
    least: i64,
    greatest: (i64, i64),
}

impl Default for Bounds {
    fn default() -> Self {
        Self { least: i64::MAX, greatest: (i64::MIN, i64::MIN) }
    }
}

/// Some lines that are each two plain numbers.
#[derive(Default)]
struct PlainPairs {
    spans: Spans,
    count: u64,
    last: (i64, i64),
    /// Those of all but the last.
    bounds: Bounds,
}

impl PlainPairs {
    /// The most memory that they take for each byte of their text.
    const EXPANSION: usize = 12;

    /// Reads those that `text` starts with, and returns their length.
    fn read(&mut self, text: &[u8], is_swapped: bool) -> usize {
        self.spans.clear();
        (self.count, self.bounds) = (0, Bounds::default());
        let mut rest = text;
        while let Some((pair, after)) = plain_line(rest) {
            if self.count > 0 {
                self.bounds = self.bounds.with(self.last);
            }
            self.last = pair;
            self.count += 1;
            let (x, y) = if is_swapped { (pair.1, pair.0) } else { pair };
            self.spans.add_cell(x, y);
            rest = after;
        }
        text.len() - rest.len()
    }
}

impl Bounds {
    fn union(self, other: Self) -> Self {
        let greatest =
            (self.greatest.0.max(other.greatest.0), self.greatest.1.max(other.greatest.1));
        Self { least: self.least.min(other.least), greatest }
    }

    #[inline]
    fn with(self, (first, second): (i64, i64)) -> Self {
        let greatest = (self.greatest.0.max(first), self.greatest.1.max(second));
        Self { least: self.least.min(first).min(second), greatest }
    }

    /// Whether the pairs are on a board with these sides, if its cells count from `start`.
    fn fits(self, sides: (u64, u64), start: i64) -> bool {
        let is_within =
            |greatest: i64, side: u64| i128::from(greatest) - i128::from(start) < side.into();
        self.least >= start
            && is_within(self.greatest.0, sides.0)
            && is_within(self.greatest.1, sides.1)
    }
}

impl Pairs {
    /// `numbers` are those above the list.
    pub fn new(drawing: Drawing, is_swapped: bool, numbers: &Numbers) -> Self {
        Self {
            drawing,
            record: Record::default(),
            is_centred: false,
            is_swapped,
            may_start_with_size: numbers.values.len() == 1,
            pending: (0, 0, 0),
            count: 0,
            first: (0, 0),
            last: (0, 0),
            bounds: Bounds::default(),
            partial: Vec::new(),
        }
    }

    /// Takes a pair in the file's order.
    #[inline]
    pub fn add(&mut self, pair: (i64, i64)) -> Result<()> {
        match self.count {
            0 => self.first = pair,
            1 => {}
            _ => self.bounds = self.bounds.with(self.last),
        }
        self.last = pair;
        self.count += 1;
        if self.count == 1 && self.may_start_with_size { Ok(()) } else { self.draw(pair) }
    }

    fn add_all(&mut self, plain: &PlainPairs) -> Result<()> {
        self.bounds = self.bounds.with(self.last).union(plain.bounds);
        self.last = plain.last;
        self.count += plain.count;
        plain.spans.iter().try_for_each(|(x, y, words)| self.drawing.or_words(x, y, words))
    }

    /// Takes the cell whose fields have gone to the [`record`](Self::record).
    pub fn end_record(&mut self) -> Result<()> {
        let Some((x, y)) = self.record.end()? else { return Ok(()) };
        self.add(if self.is_swapped { (y, x) } else { (x, y) })
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    fn draw(&mut self, pair: (i64, i64)) -> Result<()> {
        let (x, y) = if self.is_swapped { (pair.1, pair.0) } else { pair };
        if (x & !63, y) != (self.pending.0, self.pending.1) {
            let (x, y, word) = std::mem::replace(&mut self.pending, (x & !63, y, 0));
            self.drawing.or_word(x, y, word)?;
        }
        self.pending.2 |= 1 << (x & 63);
        Ok(())
    }

    /// Reads the lines that are next as long as they are two plain numbers, as nearly all are.
    pub fn read_plain(&mut self, input: &mut Scanner<'_>, workspace: &Workspace) -> Result<()> {
        loop {
            // The first two pairs may mean something else.
            if self.count > 1 {
                let is_swapped = self.is_swapped;
                let parse = |text: &[u8], plain: &mut PlainPairs| plain.read(text, is_swapped);
                let take = |plain: &mut PlainPairs, _| self.add_all(plain);
                input.read_pieces(Records::Lines, PlainPairs::EXPANSION, workspace, parse, take)?;
            }
            let ahead = input.ahead(64)?;
            let mut rest = ahead;
            while let Some((pair, after)) = plain_line(rest) {
                self.add(pair)?;
                rest = after;
            }
            let length = ahead.len() - rest.len();
            if length == 0 {
                return Ok(());
            }
            input.advance(length);
        }
    }

    /// Checks the `numbers` above the list. `bare_line` is that of the first pair, if nothing above
    /// shows that the cells begin there.
    pub fn finish(mut self, numbers: &Numbers, bare_line: Option<u64>) -> Result<Contents> {
        self.record.check()?;
        let mut numbers = numbers.clone();
        if self.may_start_with_size && self.count > 0 {
            if numbers.values == [self.count] || self.doubt_first(0).is_none() {
                self.draw(self.first)?;
            } else {
                numbers.values.extend([self.first.0 as u64, self.first.1 as u64]);
                self.first = self.last;
                self.count -= 1;
            }
        }
        let (x, y, word) = self.pending;
        self.drawing.or_word(x, y, word)?;
        let mut warnings = self.check(&numbers)?;
        if warnings.is_empty() {
            warnings.extend(self.doubt_origin());
        }
        warnings.extend(bare_line.and_then(|line| self.doubt_first(line)));
        let may_mark_end = self.last == (-1, -1) && self.bounds.with(self.first).least >= 0;
        if may_mark_end && self.count > 2 && (bare_line.is_some() || numbers.line > 0) {
            let cause = "its last pair, -1 -1, may only mark the end, but is read as a cell";
            warnings.push(Warning::new(WarningKind::Ambiguous, cause));
        }
        self.drawing.facts.warnings.extend(warnings);
        self.drawing.finish()
    }

    /// A lone number must be the count of pairs. Several must have that, or a size that holds them.
    fn check(&self, numbers: &Numbers) -> Result<Vec<Warning>> {
        let bounds = match self.count {
            0 => self.bounds,
            _ => self.bounds.with(self.first).with(self.last),
        };
        let mut sides = numbers.clone();
        let count = sides.values.iter().rposition(|&number| number == self.count);
        let has_count = count.is_some_and(|_| sides.values.len() != 2);
        if let Some(at) = count.filter(|_| has_count) {
            sides.values.remove(at);
        }
        let fitting = |start| sides.sizes().find(|&size| bounds.fits(size, start)).zip(Some(start));
        let Some(((first, second), start)) = fitting(0).or_else(|| fitting(1)) else {
            if numbers.values.is_empty() || count.is_some() && numbers.values.len() <= 2 {
                return Ok(Vec::new());
            }
            return Err(numbers.mismatch(format_args!("the {} cells that it lists", self.count)));
        };
        let (width, height) = if self.is_swapped { (second, first) } else { (first, second) };
        let cause = format!("it seems to state a {width}x{height} board, which is not used");
        let remedy = Remedy::UseBoard { width, height, corner: -start };
        let mut warnings = vec![Warning::new(WarningKind::Ambiguous, cause).with_remedy(remedy)];
        if sides.values.len() > 2 && !has_count {
            let cause = format!(
                "line {}: it lists {} cells, and none of the numbers above them says so",
                numbers.line, self.count
            );
            warnings.push(Warning::new(WarningKind::Ambiguous, cause));
        }
        Ok(warnings)
    }

    /// The warning that a list which fits around the centre may count from the corner.
    fn doubt_origin(&self) -> Option<Warning> {
        let least = self.bounds.with(self.first).with(self.last).least;
        let (x, y) = self.drawing.placement.unchosen_centre()?;
        let cause = format!(
            "no number in it is negative, but its (0, 0) is put in the middle, on the cell ({x}, {y})"
        );
        let warning = Warning::new(WarningKind::Ambiguous, cause);
        let is_doubtful = !self.is_centred && !self.is_empty() && least >= 0;
        is_doubtful.then(|| warning.with_remedy(Remedy::CountFromCorner))
    }

    /// The warning that the first pair would do as the size of a board for all the others.
    fn doubt_first(&self, line: u64) -> Option<Warning> {
        let (first, second) = self.first;
        let sides = (u64::try_from(first).ok()?, u64::try_from(second).ok()?);
        let bounds = self.bounds.with(self.last);
        let fits = bounds.fits(sides, 0) || bounds.fits((sides.1, sides.0), 0);
        let cause = format!("line {line}: {first} {second} may be a size, but is read as a cell");
        let warning = Warning::new(WarningKind::Ambiguous, cause);
        (fits && self.count > 2).then(|| warning.with_remedy(Remedy::SkipLines { count: line }))
    }
}

impl Rows for Pairs {
    fn as_pairs(&mut self) -> Option<&mut Pairs> {
        Some(self)
    }

    fn field(&mut self, field: &[u8]) -> Result<()> {
        match str::from_utf8(field).ok().and_then(integer) {
            Some(number) if self.partial.len() < 2 => self.partial.push(number),
            Some(_) => return Err(Error::invalid("a cell has more than two numbers, x and y")),
            None => return Err(Error::invalid(format!("{} is not a whole number", quote(field)))),
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        let [first, second] = self.partial[..] else {
            return Err(Error::invalid("a cell has fewer than two numbers, x and y"));
        };
        self.partial.clear();
        self.add((first, second))
    }
}

/// The pair on the first line of `text`, and the text after that line.
#[inline]
fn plain_line(text: &[u8]) -> Option<((i64, i64), &[u8])> {
    let (first, rest) = plain_number(text)?;
    let ([b',', b' ', rest @ ..] | [b' ' | b',' | b'\t' | b';', rest @ ..]) = rest else {
        return None;
    };
    let (second, rest) = plain_number(rest)?;
    Some(((first, second), rest.strip_prefix(b"\n")?))
}

#[inline]
fn plain_number(text: &[u8]) -> Option<(i64, &[u8])> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let mut number = 0i64;
    for (length, &byte) in digits.iter().enumerate().take(MOST_DIGITS + 1) {
        if !byte.is_ascii_digit() {
            let signed = if digits.len() < text.len() { -number } else { number };
            return (length > 0).then(|| (signed, &digits[length..]));
        }
        number = number.wrapping_mul(10).wrapping_add(i64::from(byte - b'0'));
    }
    None
}

//! Arrays of binary numbers, and which of those are alive.

mod dtype;
pub(super) mod npy;
pub(super) mod raw;

use self::dtype::Dtype;
use super::codec::{Contents, Facts, Source};
use super::palette;
use super::raster::{self, Packer, Raster, Samples};
use super::scanner::Scanner;
use super::sorter::Sorter;
use crate::error::{Error, Remedy, Result, Warning, WarningKind};
use crate::geometry::Size;

/// How the numbers after any header are stored.
#[derive(Clone, Copy)]
struct Array {
    dtype: Dtype,
    /// As it is stored, and so transposed if it is stored by columns.
    size: Size,
    is_by_columns: bool,
}

impl Array {
    /// Reads the numbers, which must be all that is left of the file.
    fn read(self, input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
        let Self { dtype, size, .. } = self;
        let named = source.alive.map(|alive| dtype.named_numbers(alive)).transpose()?;
        let values = Values { named, seen: Default::default(), has_missing: false };
        let raster = Raster::new(input, size, 8 * dtype.bytes, source.length)?;
        let mut packer = NumberPacker { array: self, values, sorter: Sorter::new(dtype.bytes) };
        let cells = match source.states() {
            2 => raster::read(
                size,
                8 * dtype.bytes,
                source.workspace,
                Samples::Stored(raster),
                &mut packer,
            )?
            .into(),
            states => {
                let decode =
                    |numbers: &[u8], decoded: &mut _| dtype.decode_states(numbers, states, decoded);
                raster.read_states((states, dtype.bytes), source.workspace, decode)?
            }
        };
        if input.peek()?.is_some() {
            let cause = format!("there is more data than its {} cells need", size.cells());
            return Err(Error::invalid(cause));
        }
        Ok(Contents { cells, facts: self.review(&packer.values)? })
    }

    fn columns(self) -> u64 {
        if self.is_by_columns { self.size.height() } else { self.size.width() }
    }

    /// Refuses values that need not mean what they were read as.
    fn review(self, values: &Values) -> Result<Facts> {
        let mut facts = Facts::default();
        let [dead, live] = &values.seen;
        if values.named.is_some() {
            facts.warnings.extend(values.has_missing.then(palette::missing_values));
            if let [first, second] = dead[..] {
                facts.dead_signs = Some(format!("both {first} and {second}"));
            }
            return Ok(facts);
        }
        let cause = match live[..] {
            [first, second] if self.columns() == 2 => format!(
                "it has two columns with {first} and {second}, which may be coordinates; those \
                 must be saved as text"
            ),
            [first, second] if dead.is_empty() => {
                format!("it has both {first} and {second}, and no 0 that would mean dead")
            }
            [first, second] => {
                let cause =
                    format!("it has both {first} and {second}, and all but 0 are read as alive");
                let warning = Warning::new(WarningKind::Ambiguous, cause);
                facts
                    .warnings
                    .push(warning.with_remedy(Remedy::NameAlive).with_remedy(Remedy::ReadAsStates));
                return Ok(facts);
            }
            // Only numbers of more than a byte are likely to be anything but cells.
            [_] if dead.is_empty() && self.dtype.bytes > 1 && self.size.cells() > 4 => {
                let cause = "no value is 0, so every cell is alive";
                let warning = Warning::new(WarningKind::Ambiguous, cause);
                facts.warnings.push(warning.with_remedy(Remedy::NameAlive));
                return Ok(facts);
            }
            _ => return Ok(facts),
        };
        Err(Error::invalid(cause).with_remedy(Remedy::NameAlive))
    }
}

struct NumberPacker {
    array: Array,
    values: Values,
    sorter: Sorter,
}

impl NumberPacker {
    /// Once there are a 0 and two live values, no further whole number can change the review. Nor can
    /// more bytes of 0 and 1.
    fn pack_counts(&self, numbers: &[u8], words: &mut [u64]) -> bool {
        let Values { named, seen: [dead, live], .. } = &self.values;
        let are_known_bits = || {
            self.array.dtype.bytes == 1
                && live[..] == [1.0]
                && numbers.iter().fold(0, |all, it| all | it) <= 1
        };
        let is_settled = named.is_none()
            && !dead.is_empty()
            && self.array.columns() != 2
            && (live.len() == 2 || are_known_bits());
        is_settled && self.array.dtype.pack_counts(numbers, words)
    }
}

impl Packer for NumberPacker {
    fn pack(&mut self, row: usize, numbers: &[u8], words: &mut [u64]) -> Result<()> {
        if self.pack_counts(numbers, words) {
            return Ok(());
        }
        let line = if self.array.is_by_columns { "column" } else { "row" };
        self.sorter.pack(numbers, words, |bits| {
            self.values.is_alive(self.array.dtype.decode(bits)).map_err(|fault| {
                let error = Error::invalid(format!("{line} {} has {fault}", row + 1));
                error.with_remedy(Remedy::NameAlive)
            })
        })
    }

    fn pack_usual(&self, numbers: &[u8], words: &mut [u64]) -> bool {
        self.pack_counts(numbers, words) || self.sorter.pack_usual(numbers, words) == words.len()
    }
}

struct Values {
    /// The caller's numbers for a live cell. Without them, all but 0 is alive.
    named: Option<Vec<f64>>,
    /// The first two different values of each state, dead before live.
    seen: [Vec<f64>; 2],
    /// Whether NaN was taken for dead.
    has_missing: bool,
}

impl Values {
    /// Fails with the words for a number that is no cell.
    fn is_alive(&mut self, number: f64) -> Result<bool, String> {
        let state = match &self.named {
            Some(_) if number.is_nan() => {
                self.has_missing = true;
                return Ok(false);
            }
            Some(named) => named.contains(&number),
            None if number.is_nan() => {
                return Err("NaN, which is a missing value and not a cell".into());
            }
            None if number < 0.0 => {
                return Err(format!("{number}, and a negative value may mean dead or alive"));
            }
            None if number.fract() > 0.0 => {
                return Err(format!(
                    "{number}, which is a fraction and not a cell; if it holds probabilities, save \
                     `array > 0.5` instead"
                ));
            }
            None => number != 0.0,
        };
        let seen = &mut self.seen[usize::from(state)];
        if seen.len() < 2 && !seen.contains(&number) {
            seen.push(number);
        }
        Ok(state)
    }
}

//! Rules: from a string to a table of all 512 neighbourhoods, and from that to a circuit.

mod circuit;
mod counts;
mod generations;
mod letters;
mod map;
mod names;
mod netlist;
mod synthesis;
#[cfg(test)]
pub(crate) mod testing;

use std::fmt::{self, Debug, Display};
use std::str::FromStr;
use std::sync::Arc;

pub(crate) use self::circuit::{Basis, Circuit, Effort, neighbourhood};
pub(crate) use self::map::from_reading_order;
pub(crate) use self::netlist::{Gate, INPUTS, Netlist, Signal};
pub(crate) use self::synthesis::synthesise;
use crate::error::{Error, Remedy, Result, quote};
use crate::geometry::{Shape, Turn};
use crate::system::PerProcess;

/// A neighbourhood is a 9-bit number, with the cells in reading order from the top bit down.
pub(crate) const CENTRE: usize = 0b000_010_000;

/// The next state of the centre of each neighbourhood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table([u64; 8]);

impl Table {
    pub fn from_fn(mut next: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for cells in 0..512 {
            words[cells / 64] |= u64::from(next(cells)) << (cells % 64);
        }
        Self(words)
    }

    /// The table that is just one bit of the neighbourhood.
    pub fn of_input(bit: usize) -> Self {
        Self(std::array::from_fn(|word| match bit {
            ..6 => !(u64::MAX / ((1 << (1 << bit)) + 1)),
            _ => (word as u64 >> (bit - 6) & 1).wrapping_neg(),
        }))
    }

    /// The entries for the 64 neighbourhoods from `64 * index` on.
    pub fn word(&self, index: usize) -> u64 {
        self.0[index]
    }

    pub fn is_life(&self) -> bool {
        *self == LIFE.table
    }

    /// The rule with rows and columns swapped.
    pub fn transposed(&self) -> Self {
        self.permuted(|index| index % 3 * 3 + index / 3)
    }

    /// The rule for neighbourhoods in which each cell, in reading order, has gone to its `place`.
    fn permuted(&self, place: impl Fn(usize) -> usize) -> Self {
        let places: [usize; 9] = std::array::from_fn(place);
        Self::from_fn(|cells| {
            self.get(places.iter().fold(0, |before, place| before << 1 | cells >> (8 - place) & 1))
        })
    }

    pub fn get(&self, cells: usize) -> bool {
        self.0[cells / 64] >> (cells % 64) & 1 == 1
    }
}

/// Which of the eight cells around the centre count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Neighbours {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbours {
    fn mask(self) -> usize {
        match self {
            Self::Moore => 0b111_101_111,
            Self::Hexagonal => 0b110_101_011,
            Self::VonNeumann => 0b010_101_010,
        }
    }
}

/// A two-state rule on the 3×3 neighbourhood. It prints in Golly's canonical form.
///
/// ```
/// use lifegrid::Rule;
///
/// assert_eq!("23/36".parse::<Rule>()?.to_string(), "B36/S23");
/// assert_eq!("Life".parse::<Rule>()?, Rule::default());
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    table: Table,
    name: Arc<str>,
}

/// B3/S23. Every new universe starts with a clone of it.
static LIFE: PerProcess<Rule> = PerProcess::new(|| {
    let table =
        Table::from_fn(|cells| cells.count_ones() == 3 || (cells & !CENTRE).count_ones() == 3);
    Rule::new(table, "B3/S23")
});

impl Rule {
    fn new(table: Table, name: &str) -> Self {
        Self { table, name: name.into() }
    }

    pub(crate) fn table(&self) -> &Table {
        &self.table
    }

    /// The rule with rows and columns swapped, for cells that are kept so. Its name is not updated.
    pub(crate) fn transposed(&self) -> Self {
        Self::new(self.table.transposed(), &self.name)
    }

    /// The rule under which turned cells evolve as they did under this one, as a MAP.
    pub(crate) fn turned(&self, turn: Turn) -> Self {
        let table = self.table.permuted(|index| turn.index(index, 3));
        Self::new(table, &map::write(&table))
    }

    /// Whether cells are born with no live neighbours.
    pub(crate) fn fills_emptiness(&self) -> bool {
        self.table.get(0)
    }

    /// Fails if it cannot run on the unbounded plane.
    pub(crate) fn check_unbounded(&self) -> Result<()> {
        if self.fills_emptiness() {
            let cause = format!("{self} has B0, which would fill the unbounded plane");
            return Err(Error::invalid(cause).with_remedy(Remedy::GiveSize));
        }
        Ok(())
    }

    /// The rule and the board as an RLE header gives them.
    pub(crate) fn with_suffix(&self, shape: Option<Shape>) -> String {
        shape.map_or_else(|| self.to_string(), |shape| format!("{self}:{shape}"))
    }
}

impl Default for Rule {
    /// Conway's Life, B3/S23.
    fn default() -> Self {
        LIFE.clone()
    }
}

impl PartialEq for Rule {
    /// Rules are equal if they do the same, however they are written.
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

impl Eq for Rule {}

impl Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.name)
    }
}

impl Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Rule({self})")
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Reads a rule without a suffix.
    fn from_str(text: &str) -> Result<Self> {
        let compact = text.replace(char::is_whitespace, "");
        let rule = if let Some(notation) = names::look_up(&compact) {
            counts::parse(notation)
        } else if let Some(digits) = strip_prefix(&compact, "MAP") {
            map::parse(digits)
        } else if let Some(number) =
            strip_prefix(&compact, "W").and_then(|number| number.parse().ok())
        {
            wolfram(number)
        } else {
            let plain = generations::without_states(&compact);
            counts::parse(plain.as_deref().unwrap_or(&compact)).map_err(|cause| {
                let other_family = names::unsupported(&compact).filter(|_| plain.is_none());
                other_family.map_or(cause, String::from)
            })
        };
        rule.map_err(|cause| Error::invalid(format!("in the rule {}: {cause}", quote(text.trim()))))
    }
}

fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// An elementary rule as Golly draws it: each row grows from the one above, and nothing dies.
fn wolfram(number: u64) -> Result<Rule, String> {
    if number > 254 || number % 2 == 1 {
        return Err("a Wolfram rule must be an even number from 0 to 254".into());
    }
    let table = Table::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1);
    Ok(Rule::new(table, &format!("W{number}")))
}

#[cfg(test)]
mod tests {
    use std::panic::{RefUnwindSafe, UnwindSafe};

    use super::*;

    const LIFE_MAP: &str =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

    #[test]
    fn rules_print_in_canonical_form() {
        for (given, canonical) in [
            ("b36s23", "B36/S23"),
            ("S32/B63", "B36/S23"),
            ("23/36", "B36/S23"),
            ("B3/23", "B3/S23"),
            ("23/B3", "B3/S23"),
            (" B3 / S23 ", "B3/S23"),
            ("B2/S", "B2/S"),
            ("/2", "B2/S"),
            ("B3", "B3/S"),
            ("B/S", "B/S"),
            ("HighLife", "B36/S23"),
            ("day & night", "B3678/S34678"),
            ("Conway's Life", "B3/S23"),
            ("B2cekin/S12", "B2-a/S12"),
            ("B2nic_S", "B2cin/S"),
            ("B4-qjrtwz/S", "B4aceikny/S"),
            ("B2aceikn3/S", "B23/S"),
            ("B2-3/S", "B23/S"),
            ("B2-aceikn3/S", "B3/S"),
            ("B2a2c/S7E", "B2ac/S7e"),
            ("b2/s34h", "B2/S34H"),
            ("B13/S012V", "B13/S012V"),
            ("mapARYXfw==", "MAPARYXfw"),
            ("w110", "W110"),
            ("bs23", "B/S23"),
            ("SB3", "B3/S"),
            ("bsH", "B/SH"),
            ("23/3/2", "B3/S23"),
            ("B3/S23/C2", "B3/S23"),
            ("34/2/02H", "B2/S34H"),
            ("12_2-a_2", "B2-a/S12"),
            ("MAPARYXfw/2", "MAPARYXfw"),
            ("MAPARYXfw==/2", "MAPARYXfw"),
            ("MAPARYX/2", "MAPARYX/2"),
            (LIFE_MAP, LIFE_MAP),
        ] {
            assert_eq!(given.parse::<Rule>().unwrap().to_string(), canonical);
        }
        assert_eq!(LIFE_MAP.parse::<Rule>().unwrap(), Rule::default());
        assert_eq!("B3/S23".parse::<Rule>().unwrap(), Rule::default());
    }

    #[test]
    fn rules_can_cross_threads_and_panics() {
        fn check<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe>() {}
        check::<Rule>();
    }

    #[test]
    fn wrong_rules_point_at_the_wrong_part() {
        for (given, cause) in [
            ("B39/S23", "`9` at character 3"),
            ("B5/S2V", "`5` at character 2"),
            ("B3/S2z", "`z` at character 6"),
            ("B3/S2x", "`x` at character 6"),
            ("B0c/S", "`c` at character 3"),
            ("B2a/S2H", "Moore"),
            ("B2a2/S", "twice"),
            ("B3/B2", "`B` at character 4"),
            ("23", "slash"),
            ("", "slash"),
            ("Lfie", "not a known name"),
            ("345/2/4", "multi-state"),
            ("B2/S/C3", "multi-state"),
            ("23/3/22", "multi-state"),
            ("MAPARYXfw/3", "multi-state"),
            ("23/39/2", "`9` at character 5"),
            ("bs29", "`9` at character 4"),
            ("g3b2s", "multi-state"),
            ("WireWorld", "multi-state"),
            ("R5,C0,M1,S34..58,B34..45,NM", "larger-range"),
            ("MAPARY", "3 digits"),
            ("MAPAR?Xfw", "`?` at character 6"),
            ("W111", "even"),
            ("B3/S23:T4,4", "`:` at character 7"),
            ("Bé", "`é` at character 2"),
        ] {
            let message = given.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{given}: {message}");
        }
    }
}

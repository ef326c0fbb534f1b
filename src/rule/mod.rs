//! Rules: from a string to a table of all 512 neighbourhoods, and from that to a circuit. A rule of
//! a longer range has counts in place of a table. Either may have more states, and random updates.

mod circuit;
mod counts;
mod generations;
mod larger;
mod letters;
mod life_like;
mod map;
mod names;
mod netlist;
mod randomness;
mod synthesis;
#[cfg(test)]
pub(crate) mod testing;

use std::fmt::{self, Debug, Display};
use std::str::FromStr;
use std::sync::Arc;

pub(crate) use self::circuit::{Basis, Circuit, Effort, neighbourhood};
pub(crate) use self::larger::{Larger, Neighbourhood};
pub(crate) use self::life_like::LifeLike;
pub(crate) use self::map::from_reading_order;
pub(crate) use self::netlist::{Gate, INPUTS, Netlist, Signal};
pub(crate) use self::randomness::Lottery;
pub use self::randomness::Randomness;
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
        self == LIFE.table()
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

/// Which cells are alive next, from those that are alive now.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Transition {
    Table(Table),
    /// Its range is 2 or more.
    Larger(Arc<Larger>),
}

/// A rule: Life and its like, Generations, or Larger than Life. It prints in Golly's canonical form.
///
/// State 0 is dead and state 1 is alive. Under a rule with more [`states`](Self::states), a live cell
/// that does not survive decays through all the others before it is dead. Meanwhile it neither counts
/// as a neighbour nor can be born.
///
/// ```
/// use lifegrid::Rule;
///
/// assert_eq!("23/36".parse::<Rule>()?.to_string(), "B36/S23");
/// assert_eq!("Life".parse::<Rule>()?, Rule::default());
/// assert_eq!("Star Wars".parse::<Rule>()?.states(), 4);
/// assert_eq!("R5,C0,M1,S34..58,B34..45,NM".parse::<Rule>()?.range(), 5);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    transition: Transition,
    states: u16,
    randomness: Option<Randomness>,
    name: Arc<str>,
}

/// B3/S23. Every new universe starts with a clone of it.
static LIFE: PerProcess<Rule> = PerProcess::new(|| {
    let table =
        Table::from_fn(|cells| cells.count_ones() == 3 || (cells & !CENTRE).count_ones() == 3);
    Rule::of_table(table, 2, "B3/S23")
});

impl Rule {
    fn new(transition: Transition, states: u16, name: &str) -> Self {
        Self { transition, states, randomness: None, name: name.into() }
    }

    fn of_table(table: Table, states: u16, name: &str) -> Self {
        Self::new(Transition::Table(table), states, name)
    }

    /// The number of states, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// How far a cell sees, from 1 to 500. Nothing moves further in a generation.
    pub fn range(&self) -> u32 {
        match &self.transition {
            Transition::Table(_) => 1,
            Transition::Larger(larger) => larger.range,
        }
    }

    /// Whether it has no [`Randomness`].
    pub fn is_deterministic(&self) -> bool {
        self.randomness.is_none()
    }

    /// The same rule with random updates, in place of any earlier ones. It needs a board. It prints
    /// as before, and no file keeps its `randomness`.
    #[must_use]
    pub fn with_randomness(self, randomness: Randomness) -> Self {
        Self { randomness: Some(randomness).filter(|it| it.is_random()), ..self }
    }

    pub(crate) fn randomness(&self) -> Option<Randomness> {
        self.randomness
    }

    /// The same rule for another board, whose seed for any random updates is greater by `more`.
    pub(crate) fn reseeded(&self, more: u64) -> Self {
        Self { randomness: self.randomness.map(|it| it.reseeded(more)), ..self.clone() }
    }

    /// Whether it is B3/S23, apart from any randomness.
    pub(crate) fn is_life(&self) -> bool {
        self.states == 2 && self.transition == LIFE.transition
    }

    /// Whether its table says all: it has two states, a range of 1 and no randomness.
    pub(crate) fn is_plain(&self) -> bool {
        self.states == 2 && self.range() == 1 && self.is_deterministic()
    }

    /// Fails unless it [is plain](Self::is_plain), for a `feature` that knows only tables.
    pub(crate) fn check_plain(&self, feature: &str) -> Result<()> {
        self.check_deterministic(feature)?;
        let fault = match (self.states, self.range()) {
            (2, 1) => return Ok(()),
            (2, range) => format!("a range of 1, and {self} has {range}"),
            (states, _) => format!("two states, and {self} has {states}"),
        };
        Err(Error::unsupported(format!("{feature} needs a rule with {fault}")))
    }

    /// Fails for a `feature` that counts on the same cells having the same future.
    pub(crate) fn check_deterministic(&self, feature: &str) -> Result<()> {
        if self.is_deterministic() {
            return Ok(());
        }
        Err(Error::unsupported(format!("{feature} is not possible with random updates")))
    }

    pub(crate) fn transition(&self) -> &Transition {
        &self.transition
    }

    /// The table of a rule whose range is known to be 1.
    pub(crate) fn table(&self) -> &Table {
        match &self.transition {
            Transition::Table(table) => table,
            Transition::Larger(_) => unreachable!("{self} has no table"),
        }
    }

    /// The rule with rows and columns swapped, for cells that are kept so. Its name is not updated.
    pub(crate) fn transposed(&self) -> Self {
        Self { transition: Transition::Table(self.table().transposed()), ..self.clone() }
    }

    /// The rule under which turned cells evolve as they did under this one. A table becomes a MAP.
    pub(crate) fn turned(&self, turn: Turn) -> Self {
        let Transition::Table(table) = &self.transition else { return self.clone() };
        let table = table.permuted(|index| turn.index(index, 3));
        let name = map::write(&table, self.states);
        Self { randomness: self.randomness, ..Self::of_table(table, self.states, &name) }
    }

    /// Whether cells are born with no live neighbours.
    pub(crate) fn fills_emptiness(&self) -> bool {
        match &self.transition {
            Transition::Table(table) => table.get(0),
            Transition::Larger(larger) => larger.next(false, 0),
        }
    }

    /// Whether its name needs quotes in a CSV.
    pub(crate) fn has_commas(&self) -> bool {
        self.name.starts_with('R')
    }

    /// Fails if it cannot run on a board of this `shape`, or else on the unbounded plane.
    pub(crate) fn check_shape(&self, shape: Option<Shape>) -> Result<()> {
        match shape.map(Shape::topology) {
            None => self.check_unbounded(),
            Some(topology) if self.range() > 1 && !topology.is_flat() => {
                Err(Error::unsupported(format!(
                    "{self} has a range above 1, so it runs on a plane or a torus, and not on a {topology}"
                )))
            }
            Some(_) => Ok(()),
        }
    }

    /// Fails if it cannot run on the unbounded plane.
    pub(crate) fn check_unbounded(&self) -> Result<()> {
        if !self.is_deterministic() {
            let error = Error::invalid("random updates need a board, and not the unbounded plane");
            return Err(error.with_remedy(Remedy::GiveSize));
        }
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
        (&self.transition, self.states, self.randomness)
            == (&other.transition, other.states, other.randomness)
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
        match self.randomness {
            Some(randomness) => write!(out, "Rule({self} with {randomness})"),
            None => write!(out, "Rule({self})"),
        }
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Reads a rule without a suffix.
    fn from_str(text: &str) -> Result<Self> {
        if let Some(rule) = life_like::parse(text) {
            return Ok(rule);
        }
        let compact = text.replace(char::is_whitespace, "");
        let notation = names::look_up(&compact).unwrap_or(&compact);
        let rule = if let Some(digits) = strip_prefix(notation, "MAP") {
            map::parse(digits)
        } else if let Some(number) = strip_prefix(notation, "W").and_then(|it| it.parse().ok()) {
            wolfram(number)
        } else if larger::is_notation(notation) {
            larger::parse(notation)
        } else {
            let (counts, states) = generations::split_counts(notation);
            generations::check_states(states)
                .and_then(|states| counts::parse(&counts, states))
                .map_err(
                    |cause| if names::is_name(notation) { names::UNKNOWN.into() } else { cause },
                )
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
    Ok(Rule::of_table(table, 2, &format!("W{number}")))
}

#[cfg(test)]
mod tests {
    use std::panic::{RefUnwindSafe, UnwindSafe};

    use super::*;

    const LIFE_MAP: &str =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

    const BUGS: &str = "R5,C0,M1,S34..58,B34..45,NM";

    #[test]
    fn rules_that_do_the_same_are_equal() {
        let rule = |text: &str| text.parse::<Rule>().unwrap();
        assert_eq!(rule("R1,C0,M0,S2..3,B3..3,NM"), Rule::default());
        assert_eq!(rule("R1,C3,S,B2,NC"), rule("/2/3"));
        assert_eq!(rule("R1,C0,M1,S1..1,B1..1,NN"), rule("B1/S0V"));
        assert_eq!(rule("R5,C0,S33-57,B34-45"), rule(BUGS));
        assert_ne!(rule("23/3/3"), Rule::default());
        let random = |synchrony| Randomness::new(synchrony, 0.0, 1).unwrap();
        assert_eq!(Rule::default().with_randomness(random(1.0)), Rule::default());
        assert_ne!(Rule::default().with_randomness(random(0.9)), Rule::default());
    }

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
            ("b2o/s2m34h", "B2o/S2m34H"),
            ("B2om/S3-o4ompH", "B2-p/S3-o4H"),
            ("Brian's Brain", "/2/3"),
            ("B2/S345/C4", "345/2/4"),
            ("g4b2s345", "345/2/4"),
            ("543_2nic_256", "345/2cin/256"),
            ("B2/S13/G8v", "13/2/8V"),
            ("MAPARYXfw==/3", "MAPARYXfw/3"),
            ("Bugs", BUGS),
            ("5,34,45,34,58", BUGS),
            ("r5, c2, m1, s34..58, b34..45, nm", BUGS),
            ("R2,C2,S5,2-3,4,8,B,NM", "R2,C0,S2-5,8,B"),
            ("R7,C9,S,B3,5-6,NC", "R7,C9,S,B3,5-6,NC"),
            ("R2,C0,M1,S3-4,7,B3", "R2,C0,S2-3,6,B3"),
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
            ("B2a/S2H", "`a` at character 3 cannot follow 2, which takes mop"),
            ("B2a/S2V", "von Neumann"),
            ("B2a2/S", "twice"),
            ("B3/B2", "`B` at character 4"),
            ("23", "slash"),
            ("", "slash"),
            ("Lfie", "not a known name"),
            ("345/2/1", "from 2 to 256"),
            ("MAPARYXfw/257", "from 2 to 256"),
            ("23/39/2", "`9` at character 5"),
            ("bs29", "`9` at character 4"),
            ("WireWorld", "rule tables"),
            ("R501,C0,S1,B1", "from 1 to 500"),
            ("R2,C0,S26,B3", "only 25"),
            ("R2,C0,S3-2,B3", "`3-2`"),
            ("R2,C0,M2,S2..3,B3..3,NM", "its M"),
            ("R2,C0,B3", "lacks its S"),
            ("R2,C0,S2,B3,NH", "the hexagonal neighbourhood (NH)"),
            ("R2,C0,S2,B3,N@891891", "the custom neighbourhood"),
            ("R2,C0,S2,B3,NQ", "`NQ` is no neighbourhood"),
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

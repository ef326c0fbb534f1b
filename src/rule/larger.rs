//! Larger than Life and HROT: rules that count the live cells within a range of up to 500.
//!
//! They are written as `R5,C0,M1,S34..58,B34..45,NM`, as Kellie Evans's `5,34,45,34,58`, or with lists
//! of counts as `R2,C0,S2-3,5,B3,NN`.

use std::ops::RangeInclusive;

use super::{CENTRE, Rule, Table, Transition, generations, strip_prefix};
use crate::error::quote;

const LONGEST_RANGE: u32 = 500;

/// Golly's letters for the neighbourhoods that do not run.
const OTHER_NEIGHBOURHOODS: [(char, &str); 14] = [
    ('+', "cross"),
    ('X', "saltire"),
    ('*', "star"),
    ('2', "Euclidean"),
    ('H', "hexagonal"),
    ('B', "checkerboard"),
    ('D', "aligned checkerboard"),
    ('#', "hash"),
    ('@', "custom"),
    ('3', "tripod"),
    ('A', "asterisk"),
    ('L', "triangular"),
    ('G', "Gaussian"),
    ('W', "weighted"),
];

/// The cells within a range that count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    /// A square.
    Moore,
    /// A diamond.
    VonNeumann,
    /// Those that are nearer than the range and a half.
    Circular,
}

/// Counts in rising order, of which no two runs touch.
type Counts = Vec<RangeInclusive<u32>>;

/// A rule on the number of live cells in a neighbourhood, which here includes its centre.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Larger {
    pub range: u32,
    pub neighbourhood: Neighbourhood,
    pub birth: Counts,
    pub survival: Counts,
}

impl Larger {
    /// How far left and right the neighbourhood reaches in the row `dy` from its centre.
    pub fn reach(&self, dy: i64) -> u32 {
        let dy = dy.unsigned_abs() as u32;
        match self.neighbourhood {
            Neighbourhood::Moore => self.range,
            Neighbourhood::VonNeumann => self.range - dy,
            Neighbourhood::Circular => (self.range * (self.range + 1) - dy * dy).isqrt(),
        }
    }

    /// The cells in the neighbourhood.
    pub fn cells(&self) -> u32 {
        let range = i64::from(self.range);
        (-range..=range).map(|dy| 2 * self.reach(dy) + 1).sum()
    }

    /// Whether a cell lives on, or is born, with this `count`.
    pub fn next(&self, is_alive: bool, count: u32) -> bool {
        let counts = if is_alive { &self.survival } else { &self.birth };
        counts.iter().any(|counts| counts.contains(&count))
    }

    /// With a range of 1 it is a table like any other.
    fn into_transition(self) -> Transition {
        if self.range > 1 {
            return Transition::Larger(self.into());
        }
        let mask = if self.reach(1) == 0 { 0b010_111_010 } else { 0b111_111_111 };
        let next = |cells: usize| self.next(cells & CENTRE != 0, (cells & mask).count_ones());
        Transition::Table(Table::from_fn(next))
    }
}

/// Whether `text` is meant as such a rule.
pub(super) fn is_notation(text: &str) -> bool {
    let is_numbered = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    strip_prefix(text, "R").is_some_and(is_numbered)
        || is_numbered(text) && text.split(',').count() == 5 && !text.contains('/')
}

pub(super) fn parse(text: &str) -> Result<Rule, String> {
    let mut text = text.to_ascii_uppercase();
    if let [range, b0, b1, s0, s1] = text.split(',').collect::<Vec<_>>()[..]
        && !range.starts_with('R')
    {
        text = format!("R{range},C0,M1,S{s0}..{s1},B{b0}..{b1},NM");
    }
    let mut fields = Fields(&text);
    let range = number(fields.required('R')?)?;
    if !(1..=LONGEST_RANGE).contains(&range) {
        return Err(format!("its range is {range}, but must be from 1 to {LONGEST_RANGE}"));
    }
    let states = generations::check_states(number(fields.required('C')?)?.max(2))?;
    let middle = fields.optional('M').map(number).transpose()?;
    if middle > Some(1) {
        return Err("its M must be 1 if a cell counts itself, and otherwise 0".into());
    }
    let survival = counts(fields.required('S')?)?;
    let birth = counts(fields.required('B')?)?;
    let (neighbourhood, letter) = neighbourhood(fields.0)?;

    let mut larger = Larger { range, neighbourhood, birth: Vec::new(), survival: Vec::new() };
    let cells = larger.cells();
    if let Some(counts) = birth.iter().chain(&survival).find(|counts| *counts.end() > cells) {
        let count = counts.end();
        return Err(format!("it counts {count} cells, but its neighbourhood has only {cells}"));
    }
    let own = u32::from(middle != Some(1));
    larger.birth = shifted(&birth, 0, 0..=cells - 1);
    larger.survival = shifted(&survival, own, 1..=cells);

    let start = format!("R{range},C{}", if states == 2 { 0 } else { states });
    let name = match (middle, &survival[..], &birth[..]) {
        (Some(middle), [survival], [birth]) => {
            let [s0, s1, b0, b1] = [survival.start(), survival.end(), birth.start(), birth.end()];
            format!("{start},M{middle},S{s0}..{s1},B{b0}..{b1},N{letter}")
        }
        _ => {
            let survival =
                list(larger.survival.iter().map(|counts| counts.start() - 1..=counts.end() - 1));
            let end = if letter == 'M' { String::new() } else { format!(",N{letter}") };
            format!("{start},S{survival},B{}{end}", list(larger.birth.iter().cloned()))
        }
    };
    Ok(Rule::new(larger.into_transition(), states, &name))
}

/// The rest of a rule, from the letter of a field on.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    /// What follows this `letter`, if that comes next. It ends at a comma that no digit follows.
    fn optional(&mut self, letter: char) -> Option<&'a str> {
        let rest = self.0.strip_prefix(letter)?;
        let is_last = |&(at, _): &(usize, _)| !rest[at + 1..].starts_with(char::is_numeric);
        let end = rest.match_indices(',').find(is_last).map_or(rest.len(), |(at, _)| at);
        self.0 = rest.get(end + 1..).unwrap_or_default();
        Some(&rest[..end])
    }

    fn required(&mut self, letter: char) -> Result<&'a str, String> {
        self.optional(letter).ok_or_else(|| {
            format!(
                "it lacks its {letter}; such a rule looks like R5,C0,M1,S34..58,B34..45,NM or \
                 R2,C0,S2-3,5,B3"
            )
        })
    }
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("{} stands where a whole number belongs", quote(text)))
}

/// Reads `34..58` or `2-3,5`.
fn counts(text: &str) -> Result<Counts, String> {
    let mut runs = Vec::new();
    for item in text.split_terminator(',') {
        let (least, most) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        let run = number(least)?..=number(most)?;
        if run.is_empty() {
            return Err(format!("the counts {} must go from the least to the most", quote(item)));
        }
        runs.push(run);
    }
    runs.sort_by_key(|run| *run.start());
    let mut merged = Counts::new();
    for run in runs {
        match merged.last_mut().filter(|last| *run.start() <= last.end().saturating_add(1)) {
            Some(last) => *last = *last.start()..=*run.end().max(last.end()),
            None => merged.push(run),
        }
    }
    Ok(merged)
}

/// The `counts` with `more` added, as far as they are `possible`.
fn shifted(counts: &Counts, more: u32, possible: RangeInclusive<u32>) -> Counts {
    let (least, most) = possible.into_inner();
    let runs = counts.iter().map(|run| least.max(run.start() + more)..=most.min(run.end() + more));
    runs.filter(|run| !run.is_empty()).collect()
}

fn list(counts: impl Iterator<Item = RangeInclusive<u32>>) -> String {
    let item = |(least, most): (u32, u32)| {
        if least == most { least.to_string() } else { format!("{least}-{most}") }
    };
    counts.map(RangeInclusive::into_inner).map(item).collect::<Vec<_>>().join(",")
}

fn neighbourhood(text: &str) -> Result<(Neighbourhood, char), String> {
    let letter = text.strip_prefix('N').and_then(|rest| rest.chars().next());
    let other = OTHER_NEIGHBOURHOODS.iter().find(|(known, _)| Some(*known) == letter);
    let fault = match (text, other) {
        ("" | "NM", _) => return Ok((Neighbourhood::Moore, 'M')),
        ("NN", _) => return Ok((Neighbourhood::VonNeumann, 'N')),
        ("NC", _) => return Ok((Neighbourhood::Circular, 'C')),
        (_, Some((letter, name))) => format!("the {name} neighbourhood (N{letter}) does not run"),
        (_, None) => format!("{} is no neighbourhood", quote(text)),
    };
    Err(format!("{fault}; choose from Moore's (NM), von Neumann's (NN) and the circular one (NC)"))
}

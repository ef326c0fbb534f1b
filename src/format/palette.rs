//! The values that a grid in text uses for its cells, and whether they are just dead and alive.

use std::fmt::Display;

use super::codec::{Facts, Source};
use super::state_log::StateLog;
use super::value::{Alive, Value};
use crate::cells::{Cells, Workspace, no_such_state};
use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};

/// A value with the way in which the file wrote it.
struct Spelling {
    value: Value,
    text: Vec<u8>,
}

pub(super) struct Palette<'a> {
    alive: Option<&'a Alive>,
    /// The state of each field of one byte that has been seen.
    bytes: [Option<bool>; 256],
    /// The first two different values of each state, dead before live.
    seen: [Vec<Spelling>; 2],
    /// Whether a missing value was taken for dead.
    has_missing: bool,
    /// Whether a space or an empty field was.
    pub has_blanks: bool,
    /// Whether some number is negative or a fraction.
    has_measures: bool,
    /// Under a rule of more than two states, whose numbers the values are.
    pub log: Option<StateLog>,
}

/// Why a grid may not mean what it is read as.
pub(super) struct Doubt {
    cause: String,
    pub remedies: Vec<Remedy>,
    /// Whether to read all but 0 as alive is a fair answer to it.
    pub may_be_ages: bool,
    /// Whether it is the only fair one, since the values are 0 and counts that are no pairs.
    pub are_ages: bool,
    /// Whether that reading leaves no cell dead.
    pub is_all_alive: bool,
}

impl<'a> Palette<'a> {
    pub fn new(source: &Source<'a>) -> Self {
        Self {
            alive: source.alive,
            log: StateLog::new(source),
            bytes: [None; 256],
            seen: Default::default(),
            has_missing: false,
            has_blanks: false,
            has_measures: false,
        }
    }

    /// Whether the next field is a cell that is not dead, or `None` if it is no cell.
    #[inline]
    pub fn state(&mut self, field: &[u8]) -> Option<bool> {
        if self.log.as_mut().is_some_and(|log| !log.add(field)) {
            return None;
        }
        let &[byte] = field else { return self.look_up(field) };
        if self.bytes[usize::from(byte)].is_none() {
            self.bytes[usize::from(byte)] = self.look_up(field);
        }
        self.bytes[usize::from(byte)]
    }

    fn look_up(&mut self, field: &[u8]) -> Option<bool> {
        let has_it = |seen: &Vec<Spelling>| seen.first().is_some_and(|first| first.text == field);
        if let Some(state) = self.seen.iter().position(has_it) {
            return Some(state == 1);
        }
        let value = Value::of(field);
        let state = match (self.alive, value) {
            (Some(alive), _) => alive.matches(field),
            (None, Value::Missing | Value::Word) => return None,
            (None, _) => value.is_live(),
        };
        self.has_missing |= value == Value::Missing && !state;
        self.has_measures |= matches!(value, Value::Number(it) if it < 0.0 || it.fract() != 0.0);
        let seen = &mut self.seen[usize::from(state)];
        let differs = |known: &Spelling| {
            known.value != value || value == Value::Word && !known.text.eq_ignore_ascii_case(field)
        };
        if seen.len() < 2 && seen.iter().all(differs) {
            seen.push(Spelling { value, text: field.to_vec() });
        }
        Some(state)
    }

    /// The bytes of a dead and a live cell. While only one has been seen, it stands for both.
    pub fn symbols(&self) -> Option<([u8; 2], bool)> {
        let byte = |state: usize| match self.seen[state].first()?.text[..] {
            [byte] => Some(byte),
            _ => None,
        };
        let dead = byte(0).filter(|_| self.log.is_none())?;
        Some(([dead, byte(1).unwrap_or(dead)], byte(1).is_some()))
    }

    /// The `cells` that were read, each in its state.
    pub fn with_states(&self, cells: Cells, workspace: &Workspace) -> Result<Cells> {
        match &self.log {
            Some(log) => log.apply(&cells, workspace),
            None => Ok(cells),
        }
    }

    /// Whether any cell is a number above 1.
    pub fn has_counts(&self) -> bool {
        self.seen[1].iter().any(|it| matches!(it.value, Value::Number(number) if number > 1.0))
    }

    pub fn has_dead(&self) -> bool {
        !self.seen[0].is_empty()
    }

    /// What is doubtful in the cells so far, which are `width` to a row.
    pub fn doubt(&self, width: u64) -> Option<Doubt> {
        let [dead, live] = &self.seen;
        let are_states = self.log.is_some() && dead.iter().chain(live).all(Spelling::is_number);
        if self.alive.is_some() || are_states {
            return None;
        }
        let may_be_pairs = width == 2 && dead.iter().chain(live).all(Spelling::is_number);
        let (cause, may_be_ages) = match (&dead[..], &live[..]) {
            ([], [first, second]) => {
                (format!("{}, and neither means dead", both(first, second)), false)
            }
            ([], [only]) if self.has_measures => {
                (format!("every cell is {}, which may mean dead", quote(&only.text)), false)
            }
            ([first, second], []) => {
                (format!("{}, and neither means alive", both(first, second)), false)
            }
            ([first, second], [Spelling { value: Value::Live(_), .. }, ..])
                if first.is_number() != second.is_number() =>
            {
                (format!("{}, so one of them may be alive", both(first, second)), false)
            }
            (_, [first, second]) if !first.text.eq_ignore_ascii_case(&second.text) => {
                (format!("{}, so several values may be alive", both(first, second)), true)
            }
            (_, [only]) if may_be_pairs && only.value != Value::Number(1.0) => {
                ("it has two columns, with values other than 0 and 1".into(), true)
            }
            _ => return None,
        };
        let coordinates = may_be_pairs.then_some(Remedy::ReadAsCoordinates);
        let are_ages = may_be_ages && !may_be_pairs && !self.has_measures && !dead.is_empty();
        let states =
            (are_ages && live.iter().all(Spelling::is_number)).then_some(Remedy::ReadAsStates);
        let remedies = coordinates.into_iter().chain([Remedy::NameAlive]).chain(states).collect();
        Some(Doubt { cause, remedies, may_be_ages, are_ages, is_all_alive: dead.is_empty() })
    }

    /// Adds what was read as dead to the `facts` of a whole grid.
    pub fn add_facts(&self, facts: &mut Facts) {
        facts.warnings.extend(self.warning());
        facts.dead_signs = match &self.seen[0][..] {
            [first, second] => {
                Some(format!("both {} and {}", quote(&first.text), quote(&second.text)))
            }
            [only] if self.has_blanks => Some(format!("both {} and blanks", quote(&only.text))),
            _ => None,
        };
    }

    /// The warning that more than one kind of thing was read as dead, if that may be a mistake.
    fn warning(&self) -> Option<Warning> {
        match &self.seen[0][..] {
            _ if self.has_missing => Some(missing_values()),
            [first, second] if self.alive.is_none() && first.is_number() != second.is_number() => {
                let cause = format!("{}, and both are read as dead", both(first, second));
                Some(Warning::new(WarningKind::Ambiguous, cause))
            }
            _ => None,
        }
    }

    /// The error for a `field` that [`state`](Self::state) has refused. `place` completes its name,
    /// and `has_both` says that the grid is known to have a dead and a live value.
    pub fn refusal(&self, field: &[u8], place: impl Display, has_both: bool) -> Error {
        if let (Some(log), Value::Number(number)) = (&self.log, Value::of(field)) {
            return no_such_state(format_args!("{number}{place}"), log.states)
                .with_remedy(Remedy::NameAlive);
        }
        let is_missing = Value::of(field) == Value::Missing;
        let fault = if is_missing { "is a missing value, and not" } else { "is not" };
        let values =
            self.log.as_ref().map_or("and 1".into(), |log| format!("to {}", log.states - 1));
        let error =
            Error::invalid(format!("{}{place} {fault} a cell; use 0 {values}", quote(field)));
        // Beside cells of both states a word is a slip or a label, and must not become a dead cell.
        let may_be_sign = is_missing || !has_both && self.seen.iter().any(Vec::is_empty);
        if may_be_sign { error.with_remedy(Remedy::NameAlive) } else { error }
    }
}

impl Spelling {
    fn is_number(&self) -> bool {
        matches!(self.value, Value::Number(_))
    }
}

fn both(first: &Spelling, second: &Spelling) -> String {
    format!("it has both {} and {}", quote(&first.text), quote(&second.text))
}

pub(super) fn missing_values() -> Warning {
    Warning::new(WarningKind::Ambiguous, "it has missing values, which are read as dead")
}

impl Doubt {
    pub fn into_error(self) -> Error {
        self.remedies.into_iter().fold(Error::invalid(self.cause), Error::with_remedy)
    }

    pub fn into_warning(self) -> Warning {
        let cause = format!("{}, but it is read as a grid in which all but 0 is alive", self.cause);
        let warning = Warning::new(WarningKind::Ambiguous, cause);
        self.remedies.into_iter().fold(warning, Warning::with_remedy)
    }
}

//! The states in a table, under a rule that has more than two.
//!
//! A table's reader finds out which cells are dead and where its rows go, as under any rule. Meanwhile
//! this notes the state of each other cell, and since they stay in reading order, hands them out at the end.

use super::codec::Source;
use super::value::Value;
use crate::cells::{Cells, StateCanvas, Workspace};
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::bits;

pub(super) struct StateLog {
    pub states: u16,
    log: Vec<u8>,
    /// The most states that it may note.
    limit: u64,
}

impl StateLog {
    /// `None` if there are two states.
    pub fn new(source: &Source<'_>) -> Option<Self> {
        Self::with_states(source.states(), source)
    }

    pub fn with_states(states: u16, source: &Source<'_>) -> Option<Self> {
        (states > 2).then(|| Self { states, log: Vec::new(), limit: source.buffer_limit() })
    }

    /// Notes the next cell, and says whether its `field` is one.
    pub fn add(&mut self, field: &[u8]) -> bool {
        let state = match Value::of(field) {
            Value::Number(number)
                if number.fract() == 0.0 && (0.0..f64::from(self.states)).contains(&number) =>
            {
                number as u8
            }
            Value::Dead(_) => 0,
            Value::Live(_) => 1,
            _ => return false,
        };
        if state > 0 && self.log.len() as u64 <= self.limit {
            self.log.push(state);
        }
        true
    }

    /// Whether a column of so many `rows` could also be a drawing, as `11` above `10` could.
    pub fn may_be_digits(&self, rows: u64) -> bool {
        let all_among = |states: &[u8]| self.log.iter().all(|state| states.contains(state));
        self.log.len() as u64 == rows && (all_among(&[10, 11]) || all_among(&[100, 101, 110, 111]))
    }

    /// The `occupied` cells in their states.
    pub fn apply(&self, occupied: &Cells, workspace: &Workspace) -> Result<Cells> {
        if self.log.len() as u64 > self.limit {
            let cause =
                format!("the states of a table may take {}; save it as .npy", bytes(self.limit));
            return Err(Error::too_large(cause).with_remedy(Remedy::RaiseMemory));
        }
        assert_eq!(occupied.population(), self.log.len() as u128, "each cell is read once");
        let mut canvas = StateCanvas::new(occupied.shape(), self.states, workspace)?;
        let mut log = self.log.iter();
        occupied.live_words(|x, y, word| {
            let mut cells = bits::ones(word).zip(&mut log);
            cells.try_for_each(|(bit, &state)| canvas.draw_run(x + i64::from(bit), y, 1, state))
        })?;
        canvas.finish()
    }
}

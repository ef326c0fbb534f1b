//! The bulb switcher.
//!
//! A row of bulbs, labelled from 1, starts on. Four buttons flip all of them, the even labels, the
//! odd labels, and the labels 3k + 1. Which states can exactly so many presses reach?
//!
//! Flips commute and a second press undoes the first, so only the set of buttons pressed an odd
//! number of times matters: 16 sets. Every button repeats after 6 bulbs, and so does every state.
//!
//! ```
//! use lifegrid::puzzles::bulbs;
//!
//! assert_eq!(bulbs::states(1000, 2)?.len(), 7);
//! # Ok::<(), lifegrid::Error>(())
//! ```

use std::fmt::{self, Display};

use bitvec::prelude::{BitArray, BitSlice};

use crate::error::{Error, Result};

const PERIOD: u64 = 6;

/// A button, by the labels that it flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    /// Every label.
    All,
    /// 2, 4, 6 and so on.
    Even,
    /// 1, 3, 5 and so on.
    Odd,
    /// 1, 4, 7 and so on.
    EveryThird,
}

impl Button {
    const EACH: [Self; 4] = [Self::All, Self::Even, Self::Odd, Self::EveryThird];

    fn flips(self, label: usize) -> bool {
        match self {
            Self::All => true,
            Self::Even => label.is_multiple_of(2),
            Self::Odd => label % 2 == 1,
            Self::EveryThird => label % 3 == 1,
        }
    }
}

impl Display for Button {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::All => "all",
            Self::Even => "even",
            Self::Odd => "odd",
            Self::EveryThird => "3k+1",
        })
    }
}

/// A state of the row, and a way to reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    on: BitArray<u8>,
    len: usize,
    /// Bit `i` stands for `Button::EACH[i]`.
    mask: u8,
}

impl State {
    fn new(mask: u8, len: usize) -> Self {
        let mut state = Self { on: BitArray::ZERO, len, mask };
        for index in 0..len {
            let flips = state.buttons().filter(|button| button.flips(index + 1)).count();
            state.on.set(index, flips % 2 == 0);
        }
        state
    }

    /// Which bulbs are on, from the first. A row of more than 6 repeats these.
    pub fn period(&self) -> &BitSlice<u8> {
        &self.on[..self.len]
    }

    /// The buttons to press once each. The presses left over go in pairs, on any button.
    pub fn buttons(&self) -> impl Iterator<Item = Button> + use<> {
        let mask = self.mask;
        (0..4).filter(move |index| mask >> index & 1 == 1).map(|index| Button::EACH[index])
    }
}

/// The distinct states of `bulbs` bulbs after exactly `presses` presses, each with the fewest
/// buttons that reach it. There must be at least one bulb.
pub fn states(bulbs: u64, presses: u64) -> Result<Vec<State>> {
    if bulbs == 0 {
        return Err(Error::invalid("there must be at least 1 bulb"));
    }
    let buttons = |mask: &u8| u64::from(mask.count_ones());
    let mut masks: Vec<u8> = (0..16)
        .filter(|mask| buttons(mask) <= presses && buttons(mask) % 2 == presses % 2)
        .collect();
    masks.sort_by_key(buttons);
    let mut states = Vec::<State>::new();
    for state in masks.into_iter().map(|mask| State::new(mask, bulbs.min(PERIOD) as usize)) {
        if states.iter().all(|known| known.on != state.on) {
            states.push(state);
        }
    }
    Ok(states)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use bitvec::prelude::BitVec;

    use super::*;

    fn press(row: &BitVec, button: Button) -> BitVec {
        let (first, step) = match button {
            Button::All => (0, 1),
            Button::Even => (1, 2),
            Button::Odd => (0, 2),
            Button::EveryThird => (0, 3),
        };
        let mut row = row.clone();
        for mut bulb in row.iter_mut().skip(first).step_by(step) {
            *bulb = !*bulb;
        }
        row
    }

    #[test]
    fn states_are_those_of_really_pressing() {
        for bulbs in (1..=14).chain([63, 64, 65, 999, 1000]) {
            let lit = BitVec::repeat(true, bulbs);
            let mut reached = BTreeSet::from([lit.clone()]);
            for presses in 0..=1000 {
                let states = states(bulbs as u64, presses).unwrap();
                let rows: Vec<BitVec> = states
                    .iter()
                    .map(|state| state.period().iter().cycle().take(bulbs).map(|on| *on).collect())
                    .collect();
                assert_eq!(rows.len(), reached.len(), "{bulbs} bulbs, {presses} presses");
                for (state, row) in states.iter().zip(&rows) {
                    assert!(reached.contains(row));
                    assert_eq!(
                        &state.buttons().fold(lit.clone(), |row, button| press(&row, button)),
                        row
                    );
                    assert_eq!((presses - state.buttons().count() as u64) % 2, 0);
                }
                reached = reached
                    .iter()
                    .flat_map(|row| Button::EACH.map(|button| press(row, button)))
                    .collect();
            }
        }
    }

    #[test]
    fn known_counts() {
        for (bulbs, counts) in
            [(1, [1, 2, 2, 2]), (2, [1, 3, 4, 4]), (3, [1, 4, 7, 8]), (u64::MAX, [1, 4, 7, 8])]
        {
            assert_eq!([0, 1, 2, 3].map(|presses| states(bulbs, presses).unwrap().len()), counts);
            assert_eq!(states(bulbs, u64::MAX).unwrap().len(), counts[3]);
        }
        assert!(states(0, 1).is_err());
    }
}

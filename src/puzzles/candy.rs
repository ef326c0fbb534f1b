//! The candy game.
//!
//! Two players take turns to take one candy from either end of a row of scores, and each plays for
//! the highest total.
//!
//! ```
//! use lifegrid::puzzles::candy::{self, Method, Winner};
//!
//! let totals = candy::solve(&[1, 5, 233, 7], Method::Auto);
//! assert_eq!((totals.winner(), totals.margin()), (Winner::First, 222));
//! ```

use std::cmp::Ordering;
use std::ops::Sub;

use bitvec::prelude::BitVec;

pub use crate::format::scores::read_scores;

/// [`Method::Auto`] uses the dynamic programme up to this many candies.
const LONGEST_DP: usize = 20_000;

/// A way of solving the game. All give the same totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// `Dp` up to 20,000 candies, and `Linear` beyond.
    #[default]
    Auto,
    /// The best margin of every interval, in one rolling array: O(n²) time and O(n) memory.
    Dp,
    /// Tomasz Idziaszek's reduction: O(n) time and memory.
    Linear,
}

/// Who ends with strictly more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    /// The player who moves first.
    First,
    /// The other.
    Second,
    /// Neither.
    Tie,
}

/// An end of the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Where the first score is.
    Left,
    /// Where the last score is.
    Right,
}

/// What each player has at the end, if both play their best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Totals {
    /// The first player's.
    pub first: i128,
    /// The second player's.
    pub second: i128,
}

impl Totals {
    /// The first player's total less the second's.
    pub fn margin(self) -> i128 {
        self.first - self.second
    }

    /// Who wins.
    pub fn winner(self) -> Winner {
        match self.first.cmp(&self.second) {
            Ordering::Greater => Winner::First,
            Ordering::Less => Winner::Second,
            Ordering::Equal => Winner::Tie,
        }
    }
}

/// The totals under best play.
pub fn solve(scores: &[i64], method: Method) -> Totals {
    let margin = match method {
        Method::Auto if scores.len() <= LONGEST_DP => dp(scores),
        Method::Dp => dp(scores),
        Method::Auto | Method::Linear => linear(scores),
    };
    let sum: i128 = scores.iter().copied().map(i128::from).sum();
    Totals { first: (sum + margin) / 2, second: (sum - margin) / 2 }
}

/// A best line of play for both sides: the end that each move takes from. It takes linear time.
pub fn moves(scores: &[i64]) -> impl ExactSizeIterator<Item = End> + use<> {
    let mut from_right: BitVec = BitVec::with_capacity(scores.len());
    play_greedily(&fuse(scores), |fused, end| {
        from_right.resize(from_right.len() + fused.candies, end == End::Right)
    });
    from_right.into_iter().map(|right| if right { End::Right } else { End::Left })
}

/// Uses the narrowest numbers that cannot overflow, since more of them fit in a vector.
fn dp(scores: &[i64]) -> i128 {
    match scores.iter().map(|score| u128::from(score.unsigned_abs())).sum::<u128>() {
        sum if sum <= i32::MAX as u128 => {
            interval_dp(scores.iter().map(|&score| score as i32).collect()).into()
        }
        sum if sum <= i64::MAX as u128 => interval_dp(scores.to_vec()).into(),
        _ => interval_dp(scores.iter().copied().map(i128::from).collect()),
    }
}

/// `best[i]` is the mover's margin on the interval of the current length that starts at `i`. It
/// needs only the old `best[i]` and `best[i + 1]`, so one length is independent work that vectorises.
fn interval_dp<T: Copy + Default + Ord + Sub<Output = T>>(scores: Vec<T>) -> T {
    let mut best = scores.clone();
    for last in 1..scores.len() {
        let count = scores.len() - last;
        let left = &scores[..count];
        let right = &scores[last..][..count];
        let best = &mut best[..count + 1];
        for i in 0..count {
            best[i] = (left[i] - best[i + 1]).max(right[i] - best[i]);
        }
    }
    best.first().copied().unwrap_or_default()
}

/// An odd number of neighbouring candies that are always taken in a row, and so count as one.
#[derive(Clone, Copy)]
struct Fused {
    /// What they gain the player who takes the first of them.
    score: i128,
    candies: usize,
}

/// Replaces each peak by one candy, until the scores only fall and then rise.
///
/// A peak is three neighbours x, m, y of which m is the largest. When one player takes x or y, the
/// other takes m and the first takes the third, so together they are worth x − m + y.
fn fuse(scores: &[i64]) -> Vec<Fused> {
    let mut row = Vec::<Fused>::new();
    for &score in scores {
        let mut y = Fused { score: score.into(), candies: 1 };
        while let [.., x, m] = row[..]
            && m.score >= x.score.max(y.score)
        {
            y = Fused {
                score: x.score - m.score + y.score,
                candies: x.candies + m.candies + y.candies,
            };
            row.truncate(row.len() - 2);
        }
        row.push(y);
    }
    row
}

/// Takes the larger end each time, which is best in a row without peaks.
fn play_greedily(mut row: &[Fused], mut take: impl FnMut(Fused, End)) {
    while let (Some((&left, without_left)), Some((&right, without_right))) =
        (row.split_first(), row.split_last())
    {
        if left.score >= right.score {
            take(left, End::Left);
            row = without_left;
        } else {
            take(right, End::Right);
            row = without_right;
        }
    }
}

fn linear(scores: &[i64]) -> i128 {
    let mut margin = 0;
    let mut sign = 1;
    play_greedily(&fuse(scores), |fused, _| {
        margin += sign * fused.score;
        sign = -sign;
    });
    margin
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn minimax(scores: &[i64]) -> i128 {
        match scores {
            [] => 0,
            [first, ..] => {
                let last = scores.len() - 1;
                (i128::from(*first) - minimax(&scores[1..]))
                    .max(i128::from(scores[last]) - minimax(&scores[..last]))
            }
        }
    }

    fn check(mut scores: &[i64], value: impl Fn(&[i64]) -> i128) {
        for method in [Method::Dp, Method::Linear] {
            let totals = solve(scores, method);
            assert_eq!(totals.margin(), value(scores), "{method:?} on {scores:?}");
            assert_eq!(
                totals.first + totals.second,
                scores.iter().map(|&score| i128::from(score)).sum()
            );
        }
        for end in moves(scores) {
            let (&taken, rest) = match end {
                End::Left => scores.split_first().unwrap(),
                End::Right => scores.split_last().unwrap(),
            };
            assert_eq!(i128::from(taken) - value(rest), value(scores), "{end:?} of {scores:?}");
            scores = rest;
        }
        assert!(scores.is_empty());
    }

    #[test]
    fn known_margins() {
        for (scores, margin) in [
            (&[1, 2, 3][..], 2),
            (&[1, 5, 233, 7], 222),
            (&[1, 10, 7, 6], 8),
            (&[1, 9, 1], -7),
            (&[75, 5, 1, 10], 69),
            (&[3, 2, 5, 1], 5),
            (&[1, 1], 0),
            (&[], 0),
        ] {
            assert_eq!(minimax(scores), margin);
            check(scores, minimax);
        }
    }

    #[test]
    fn every_short_row_of_small_scores() {
        for length in 1..=7 {
            for code in 0..4i64.pow(length) {
                let scores: Vec<_> =
                    (0..length).map(|place| (code >> (2 * place) & 3) - 1).collect();
                check(&scores, minimax);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn extreme_scores(scores in vec(prop_oneof![any::<i64>(), Just(i64::MIN), Just(i64::MAX), Just(1 << 30), -9..9i64], 0..12)) {
            check(&scores, minimax);
        }

        #[test]
        fn long_rows(scores in vec(-20..20i64, 12..100)) {
            check(&scores, dp);
        }
    }
}

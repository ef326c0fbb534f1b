//! Signs that an image was drawn for people: ink on white, and several pixels a cell.

use crate::cells::{Board, Layout};
use crate::error::{Remedy, Warning, WarningKind};
use crate::format::codec::{Facts, Source};
use crate::geometry::bits;

/// An enlargement is looked for in the rows at the top that have this many words.
const MOST_SEARCHED_WORDS: usize = 1 << 18;

/// Life itself leaves at most about half of a board alive.
pub(super) fn is_mostly_alive(board: &Board, population: u128) -> bool {
    3 * population > 2 * board.size().cells()
}

/// Warns if an image of black and one other colour was probably drawn in ink, or enlarged.
pub(in crate::format) fn warn_of_bitmap(board: &Board, source: &Source<'_>, facts: &mut Facts) {
    let population = board.population();
    let area = board.size().cells();
    let warning = |cause: &str| Warning::new(WarningKind::Ambiguous, cause);
    facts.warnings.extend(if population == area {
        let full = warning("no pixel is pure black or transparent, so every cell is alive");
        Some(full.with_remedy(Remedy::NameAlive))
    } else if is_mostly_alive(board, population) && !source.is_inverted {
        let share = 100 * population / area;
        let ink = warning(&format!("all but black is alive, and that is {share}% of the cells"));
        Some(ink.with_remedy(Remedy::Invert))
    } else {
        enlargement(board)
    });
}

/// The warning that nothing is as thin as one pixel, though there is more than the blocks of an ash.
/// Lengths tell that whatever the margins and the gaps between the cells.
pub(in crate::format) fn enlargement(board: &Board) -> Option<Warning> {
    let lengths = run_lengths(board);
    board.release_pages();
    let width = board.size().width();
    let (pixels, _) = lengths.filter(|&(shortest, longest)| longest > 2 && shortest < width)?;
    let cause =
        format!("it seems to have about {pixels} pixels a cell, but each pixel is read as a cell");
    Some(Warning::new(WarningKind::Ambiguous, cause))
}

/// The shortest and the longest run of live pixels in a row, unless something is one pixel thin.
fn run_lengths(board: &Board) -> Option<(u64, u64)> {
    let size = board.size();
    let height = size.height() as usize;
    let word_at = |y: usize, index: usize| if y < height { board.row(y)[index] } else { 0 };
    let mut shortest = u64::MAX;
    let mut longest = 0;
    for y in 0..height.min(MOST_SEARCHED_WORDS / size.stride()) {
        let mut start = 0;
        let mut carry = 0;
        // A word past the row ends its last run.
        for (index, &word) in board.row(y).iter().chain([&0]).enumerate() {
            if word != 0 && word & !word_at(y.wrapping_sub(1), index) & !word_at(y + 1, index) != 0
            {
                return None;
            }
            for bit in bits::ones(word ^ (word << 1 | carry)) {
                let x = 64 * index as u64 + u64::from(bit);
                if word >> bit & 1 == 1 {
                    start = x;
                } else {
                    shortest = shortest.min(x - start);
                    longest = longest.max(x - start);
                }
            }
            carry = word >> 63;
        }
        if shortest == 1 {
            return None;
        }
    }
    Some((shortest, longest))
}

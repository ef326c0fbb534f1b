//! A hash that can be taken of cells as if they had moved any distance, without moving them.
//!
//! It is the sum of `ACROSS^x · DOWN^y` over the live cells, modulo a prime. The stored
//! [`polynomial`](super::polynomial) mixes 32 cells at a time, and so follows only moves by whole words.

use super::polynomial::{ACROSS, DOWN, multiply_add, power};
use crate::cells::Clip;
use crate::cells::tree::{Leaf, Tree};
use crate::error::Result;
use crate::geometry::Rect;
use crate::system::PerProcess;

/// The hash of each value of each byte of a word at (0, 0).
static BYTES: PerProcess<[[u64; 256]; 8]> = PerProcess::new(|| {
    let mut tables = [[0; 256]; 8];
    for (first, table) in (0..).step_by(8).zip(&mut tables) {
        for byte in 1..256usize {
            let lowest = power(ACROSS, first + i64::from(byte.trailing_zeros()));
            table[byte] = multiply_add(lowest, 1, table[byte & (byte - 1)]);
        }
    }
    tables
});

fn weight(x: i64, y: i64) -> u64 {
    multiply_add(power(ACROSS, x), power(DOWN, y), 0)
}

/// The hash of rows from (0, 0) down.
fn of_rows(rows: &[u64]) -> u64 {
    let tables = &*BYTES;
    let of_word = |word: u64| {
        tables.iter().zip(word.to_le_bytes()).map(|(table, byte)| table[usize::from(byte)]).sum()
    };
    rows.iter().rfold(0, |below, &row| multiply_add(below, DOWN, of_word(row)))
}

/// The hash of the cells of `clips` at their destinations.
pub(in crate::cells) fn of_clips(clips: &[Clip<'_>]) -> Result<u64> {
    let mut sum = 0;
    for clip in clips {
        clip.visit_blocks(|x, y, block| {
            // A block may start before the origin, and a negative power is slow. Its cells do not.
            if let Some(live) = Rect::of_rows(x, y, block) {
                let rows = block.map(|row| row >> (live.x - x));
                let rows = &rows[(live.y - y) as usize..][..live.height as usize];
                sum = multiply_add(of_rows(rows), weight(live.x, live.y), sum);
            }
            Ok(())
        })?;
    }
    Ok(sum)
}

pub(in crate::cells) fn of_tree(tree: &Tree, (dx, dy): (i64, i64)) -> u64 {
    let in_place = tree.weighted_sum(|leaf: &Leaf| of_rows(&leaf.map(u64::from)), weight);
    multiply_add(in_place, weight(dx, dy), 0)
}

//! The left and right ends of a ring's rows.
//!
//! A row's ghosts repeat the vector at its other end, moved by one element.

use crate::kernel::code::routine::Finish;
use crate::kernel::code::row::Row;
use crate::kernel::simd::vector::Vector;
use crate::kernel::simd::weave::woven_position;

/// What lies to the left and right of a ring's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sides {
    /// Dead cells.
    Dead,
    /// Dead cells, beside a row that has only this many.
    DeadFrom(usize),
    /// The other end of the row.
    Joined,
    /// The other end of a row that has only this many cells.
    JoinedAt(usize),
}

/// Sets the ghosts of a row of `COLUMNS` vectors, whose ends are `JOINED` or else dead.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Ends<const COLUMNS: u32, const JOINED: bool>;

impl<V: Vector, const COLUMNS: u32, const JOINED: bool> Finish<V> for Ends<COLUMNS, JOINED> {
    #[inline(always)]
    fn finish(self, row: Row<'_, V>) {
        let columns = COLUMNS as usize;
        // Elements of whole bytes are moved by a load, which leaves the vector units to the rule.
        macro_rules! move_bytes {
            ($element:ty) => {{
                let vector = size_of::<V>();
                let element = size_of::<$element>();
                let lowest: $element = row.read(vector);
                let highest: $element = row.read((columns + 1) * vector - element);
                row.set(0, row.at_byte(columns * vector - element));
                row.set(columns + 1, row.at_byte(vector + element));
                row.write(0, if JOINED { highest.rotate_left(1) } else { highest << 1 });
                let east = if JOINED { lowest.rotate_right(1) } else { lowest >> 1 };
                row.write((columns + 2) * vector - element, east);
            }};
        }
        match COLUMNS {
            8 => move_bytes!(u8),
            16 => move_bytes!(u16),
            32 => move_bytes!(u32),
            64 => move_bytes!(u64),
            _ => {
                row.set(0, row.get(columns).elements_up::<COLUMNS, JOINED>());
                row.set(columns + 1, row.get(1).elements_down::<COLUMNS, JOINED>());
            }
        }
    }
}

/// Likewise for a row that does not fill its vectors, and so ends at a wall. The cells from there on
/// hold anything, apart from the one bit in which the last cell finds its right neighbour.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Wall<const COLUMNS: u32> {
    /// The byte of a slot that holds the last cell, and its bit in that.
    byte: usize,
    bit: usize,
    joined: bool,
}

impl<const COLUMNS: u32> Wall<COLUMNS> {
    /// A wall after `width` cells, in vectors of `lanes` words.
    #[inline(always)]
    pub fn new(width: usize, joined: bool, lanes: usize) -> Self {
        let (column, bit) = woven_position(width - 1, COLUMNS as usize, 64 * lanes);
        Self { byte: (1 + column) * 8 * lanes + bit / 8, bit: bit % 8, joined }
    }
}

impl<V: Vector, const COLUMNS: u32> Finish<V> for Wall<COLUMNS> {
    #[inline(always)]
    fn finish(self, row: Row<'_, V>) {
        Ends::<COLUMNS, false>.finish(row);
        let wall = self.byte + size_of::<V>();
        let mut beyond = row.read::<u8>(wall) & !(1 << self.bit);
        if self.joined {
            beyond |= (row.read::<u8>(size_of::<V>()) & 1) << self.bit;
            row.write(0, row.read::<u8>(0) | row.read::<u8>(self.byte) >> self.bit & 1);
        }
        row.write(wall, beyond);
    }
}

//! Vectors that start at any byte. Their bounds are checked once for a whole row, since a check for each
//! would take as long as the counting.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::kernel::Vector;
use crate::kernel::code::row::Row;

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed<V>(V);

/// Vectors side by side.
#[derive(Clone, Copy)]
pub(super) struct Line<'a, V>(&'a [Cell<Packed<V>>]);

impl<'a, V: Vector> Line<'a, V> {
    /// So many `columns` of vectors, from any `byte` of the `memory` on.
    #[inline(always)]
    pub fn new(memory: Row<'a, V>, byte: usize, columns: usize) -> Self {
        let bytes = memory.len() * size_of::<V>();
        assert!(byte <= bytes && columns <= (bytes - byte) / size_of::<V>());
        // SAFETY: those bytes are within the memory's cells, and the new cells need no alignment.
        Self(unsafe { std::slice::from_raw_parts(memory.as_ptr().byte_add(byte).cast(), columns) })
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn get(self, column: usize) -> V {
        self.0[column].get().0
    }

    #[inline(always)]
    pub fn set(self, column: usize, vector: V) {
        self.0[column].set(Packed(vector));
    }
}

/// The bytes at which some lines start.
#[derive(Default)]
pub(super) struct Starts {
    bytes: Vec<usize>,
    greatest: usize,
}

impl Starts {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Replaces them.
    #[inline(always)]
    pub fn set(&mut self, bytes: impl ExactSizeIterator<Item = usize>) {
        self.bytes.resize(bytes.len(), 0);
        self.greatest = 0;
        let mut bytes = bytes;
        for start in &mut self.bytes {
            *start = bytes.next().unwrap_or(0);
            self.greatest = self.greatest.max(*start);
        }
    }

    /// Those lines of the `memory`, each moved on by so many `bytes` and with so many `columns`.
    #[inline(always)]
    pub fn lines<'a, V: Vector>(
        &'a self,
        memory: Row<'a, V>,
        bytes: usize,
        columns: usize,
    ) -> Lines<'a, V> {
        let last = Line::new(memory, self.greatest.saturating_add(bytes), columns);
        let origin = memory.as_ptr().wrapping_byte_add(bytes).cast();
        Lines { origin, starts: &self.bytes, columns: last.len(), memory: PhantomData }
    }
}

impl FromIterator<usize> for Starts {
    fn from_iter<T: IntoIterator<Item = usize>>(bytes: T) -> Self {
        let bytes: Vec<_> = bytes.into_iter().collect();
        Self { greatest: bytes.iter().copied().max().unwrap_or(0), bytes }
    }
}

/// Lines of one length, which are all within their memory.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a, V> {
    origin: *const Cell<Packed<V>>,
    starts: &'a [usize],
    columns: usize,
    memory: PhantomData<Row<'a, V>>,
}

impl<'a, V: Vector> Lines<'a, V> {
    /// The first so many, which lets the compiler know their number.
    #[inline(always)]
    pub fn first(self, count: usize) -> Self {
        Self { starts: &self.starts[..count], ..self }
    }

    #[inline(always)]
    pub fn line(self, index: usize) -> Line<'a, V> {
        // SAFETY: the line that starts last was checked to be within the memory's cells.
        Line(unsafe {
            std::slice::from_raw_parts(self.origin.byte_add(self.starts[index]), self.columns)
        })
    }

    /// Just `N` of their columns, from the `first` on.
    #[inline(always)]
    pub fn columns<const N: usize>(self, first: usize) -> Self {
        assert!(first <= self.columns && N <= self.columns - first);
        Self { origin: self.origin.wrapping_add(first), columns: N, ..self }
    }

    /// Adds to `sums` the integers in the first columns of all of them.
    #[inline(always)]
    pub fn sums<const BITS: usize, const N: usize>(self, mut sums: [V; N]) -> [V; N] {
        for index in 0..self.starts.len() {
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum = sum.add::<BITS>(self.line(index).get(column));
            }
        }
        sums
    }
}

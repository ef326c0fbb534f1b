//! Vectors as plain arrays, so that tests can check the logic of widths that the CPU lacks.
//!
//! Nothing here is inlined: the kernels are unrolled, and would take minutes to compile if it were.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::vector::Vector;
use crate::kernel::Job;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Words<const N: usize>([u64; N]);

#[inline(never)]
pub(in crate::kernel) fn run<const N: usize, J: Job>(job: J) -> J::Output {
    job.run(Words([0; N]))
}

macro_rules! lanewise {
    ($(fn $name:ident($($arguments:tt)*) $word:expr;)*) => {$(
        #[inline(never)]
        fn $name($($arguments)*) -> Self {
            Self(from_fn($word))
        }
    )*};
}

impl<const N: usize> BitAnd for Words<N> {
    type Output = Self;
    lanewise! { fn bitand(self, other: Self) |lane| self.0[lane] & other.0[lane]; }
}

impl<const N: usize> BitOr for Words<N> {
    type Output = Self;
    lanewise! { fn bitor(self, other: Self) |lane| self.0[lane] | other.0[lane]; }
}

impl<const N: usize> BitXor for Words<N> {
    type Output = Self;
    lanewise! { fn bitxor(self, other: Self) |lane| self.0[lane] ^ other.0[lane]; }
}

impl<const N: usize> Words<N> {
    #[inline(never)]
    fn by_table(table: i32, a: Self, b: Self, c: Self) -> Self {
        let entry = |index: i32| if table >> index & 1 == 1 { u64::MAX } else { 0 };
        let select = |by: u64, yes: u64, no: u64| by & yes | !by & no;
        Self(from_fn(|lane| {
            let by_c = |first| select(c.0[lane], entry(first + 1), entry(first));
            let by_b = |first| select(b.0[lane], by_c(first + 2), by_c(first));
            select(a.0[lane], by_b(4), by_b(0))
        }))
    }
}

// SAFETY: a transparent wrapper of `[u64; N]`.
unsafe impl<const N: usize> Vector for Words<N> {
    const WORDS: usize = N;
    /// As on x86-64.
    const TERNARY: bool = N == 8;

    lanewise! {
        fn splat(self, word: u64) |_| word;
        fn and_not(self, other: Self) |lane| self.0[lane] & !other.0[lane];
        fn shl(self, bits: u32) |lane| self.0[lane] << bits;
        fn shr(self, bits: u32) |lane| self.0[lane] >> bits;
        fn lanes_up(self) |lane| self.0[(lane + N - 1) % N];
        fn lanes_down(self) |lane| self.0[(lane + 1) % N];
    }

    fn logic<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::by_table(TABLE, a, b, c)
    }

    #[inline(never)]
    fn outlined(self, work: impl FnOnce()) {
        work();
    }

    fn opaque(self) -> Self {
        self
    }
}

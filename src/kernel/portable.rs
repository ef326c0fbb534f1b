//! Vectors as plain arrays: the scalar back end, and in tests a stand-in for every other width.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::Job;
use super::vector::Vector;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Words<const N: usize, const TERNARY: bool>([u64; N]);

#[inline(never)]
pub(super) fn run<const N: usize, const TERNARY: bool, J: Job>(job: J) -> J::Output {
    job.run(Words::<N, TERNARY>([0; N]))
}

macro_rules! lanewise_operator {
    ($operator:ident, $method:ident) => {
        impl<const N: usize, const TERNARY: bool> $operator for Words<N, TERNARY> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    };
}

lanewise_operator!(BitAnd, bitand);
lanewise_operator!(BitOr, bitor);
lanewise_operator!(BitXor, bitxor);

// SAFETY: a transparent wrapper of `[u64; N]`.
unsafe impl<const N: usize, const TERNARY: bool> Vector for Words<N, TERNARY> {
    const WORDS: usize = N;
    const TERNARY: bool = TERNARY;

    #[inline(always)]
    fn splat(self, word: u64) -> Self {
        Self([word; N])
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & !other.0[lane]))
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        Self(from_fn(|lane| self.0[(lane + N - 1) % N]))
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        Self(from_fn(|lane| self.0[(lane + 1) % N]))
    }

    #[inline(never)]
    fn outlined(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn opaque(mut self) -> Self {
        for word in &mut self.0 {
            // SAFETY: the assembly is only a comment.
            unsafe {
                std::arch::asm!(
                    "/* {0} */",
                    inout(reg) * word,
                    options(nomem, nostack, preserves_flags)
                );
            }
        }
        self
    }
}

//! One plain word as a vector, which every CPU can run.

use std::ops::{BitAnd, BitOr, BitXor};

use super::vector::Vector;
use crate::kernel::Job;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Scalar(u64);

#[inline(never)]
pub(in crate::kernel) fn run_scalar<J: Job>(job: J) -> J::Output {
    job.run(Scalar(0))
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl $operator for Scalar {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

// SAFETY: a transparent wrapper of one word.
unsafe impl Vector for Scalar {
    const WORDS: usize = 1;

    #[inline(always)]
    fn splat(self, word: u64) -> Self {
        Self(word)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        self
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        self
    }

    #[inline(never)]
    fn outlined(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn opaque(mut self) -> Self {
        // SAFETY: the assembly is only a comment.
        unsafe {
            std::arch::asm!("/* {0} */", inout(reg) self.0, options(nomem, nostack, preserves_flags))
        };
        self
    }
}

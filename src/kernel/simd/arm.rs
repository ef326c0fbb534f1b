//! NEON vectors.

use std::arch::aarch64::*;

use super::vector::{Vector, bit_operators, feature_methods, intrinsic_methods};
use crate::kernel::Job;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Neon(uint64x2_t);

#[target_feature(enable = "neon")]
pub(in crate::kernel) fn run_neon<J: Job>(job: J) -> J::Output {
    job.run(Neon(vdupq_n_u64(0)))
}

bit_operators!(Neon: vandq_u64, vorrq_u64, veorq_u64);

// SAFETY: a transparent wrapper of 16 bytes.
unsafe impl Vector for Neon {
    const WORDS: usize = 2;

    feature_methods!(vreg, "neon", uint64x2_t);

    intrinsic_methods! {
        fn splat(self, word: u64) { vdupq_n_u64(word) }
        fn and_not(self, other: Self) { vbicq_u64(self.0, other.0) }
        fn shl(self, bits: u32) { vshlq_u64(self.0, vdupq_n_s64(i64::from(bits))) }
        fn shr(self, bits: u32) { vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits))) }
        fn lanes_up(self) { vextq_u64::<1>(self.0, self.0) }
        fn lanes_down(self) { vextq_u64::<1>(self.0, self.0) }
    }
}

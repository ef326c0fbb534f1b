//! NEON vectors.

use std::arch::aarch64::*;

use super::vector::{Vector, bit_operators, feature_methods, integer_methods, intrinsic_methods};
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

    integer_methods! {
        fn add(a, b) [
            vreinterpretq_u64_u8(vaddq_u8(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b))),
            vreinterpretq_u64_u16(vaddq_u16(vreinterpretq_u16_u64(a), vreinterpretq_u16_u64(b))),
            vreinterpretq_u64_u32(vaddq_u32(vreinterpretq_u32_u64(a), vreinterpretq_u32_u64(b))),
        ]
        fn sub(a, b) [
            vreinterpretq_u64_u8(vsubq_u8(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b))),
            vreinterpretq_u64_u16(vsubq_u16(vreinterpretq_u16_u64(a), vreinterpretq_u16_u64(b))),
            vreinterpretq_u64_u32(vsubq_u32(vreinterpretq_u32_u64(a), vreinterpretq_u32_u64(b))),
        ]
        fn greater(a, b) [
            vreinterpretq_u64_u8(vcgtq_s8(vreinterpretq_s8_u64(a), vreinterpretq_s8_u64(b))),
            vreinterpretq_u64_u16(vcgtq_s16(vreinterpretq_s16_u64(a), vreinterpretq_s16_u64(b))),
            vreinterpretq_u64_u32(vcgtq_s32(vreinterpretq_s32_u64(a), vreinterpretq_s32_u64(b))),
        ]
    }

    intrinsic_methods! {
        fn splat(self, word: u64) { vdupq_n_u64(word) }
        fn and_not(self, other: Self) { vbicq_u64(self.0, other.0) }
        fn shl(self, bits: u32) { vshlq_u64(self.0, vdupq_n_s64(i64::from(bits))) }
        fn shr(self, bits: u32) { vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits))) }
        fn lanes_up(self) { vextq_u64::<1>(self.0, self.0) }
        fn lanes_down(self) { vextq_u64::<1>(self.0, self.0) }
    }
}

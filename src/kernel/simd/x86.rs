//! SSE2, AVX2 and AVX-512 vectors.

use std::arch::x86_64::*;

use super::vector::{Vector, bit_operators, feature_methods, integer_methods, intrinsic_methods};
use crate::kernel::Job;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Sse2(__m128i);

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Avx2(__m256i);

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Avx512(__m512i);

#[target_feature(enable = "sse2")]
pub(in crate::kernel) fn run_sse2<J: Job>(job: J) -> J::Output {
    job.run(Sse2(_mm_setzero_si128()))
}

#[target_feature(enable = "avx2,popcnt")]
pub(in crate::kernel) fn run_avx2<J: Job>(job: J) -> J::Output {
    align_stack_frame();
    job.run(Avx2(_mm256_setzero_si256()))
}

#[target_feature(enable = "avx512f,avx512bw,popcnt")]
pub(in crate::kernel) fn run_avx512<J: Job>(job: J) -> J::Output {
    align_stack_frame();
    job.run(Avx512(_mm512_setzero_si512()))
}

/// Makes the calling function align its stack frame to a cache line.
///
/// The compiler does that only for a local variable that needs it, and not for spilled registers.
/// A spilled vector can then straddle two lines or two pages, depending on how deep the stack
/// happens to be, and one across two pages slows the whole loop by a third.
#[inline(always)]
fn align_stack_frame() {
    #[repr(align(64))]
    struct CacheLine {
        _byte: u8,
    }
    let mut local = CacheLine { _byte: 0 };
    std::hint::black_box(&mut local);
}

bit_operators!(Sse2: _mm_and_si128, _mm_or_si128, _mm_xor_si128);
bit_operators!(Avx2: _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);
bit_operators!(Avx512: _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

// SAFETY: a transparent wrapper of 16 bytes.
unsafe impl Vector for Sse2 {
    const WORDS: usize = 2;

    feature_methods!(xmm_reg, "sse2", __m128i);

    integer_methods! {
        fn add(a, b) [_mm_add_epi8(a, b), _mm_add_epi16(a, b), _mm_add_epi32(a, b)]
        fn sub(a, b) [_mm_sub_epi8(a, b), _mm_sub_epi16(a, b), _mm_sub_epi32(a, b)]
        fn greater(a, b) [
            _mm_cmpgt_epi8(a, b),
            _mm_cmpgt_epi16(a, b),
            _mm_cmpgt_epi32(a, b),
        ]
        fn push_flags(a, b) [
            _mm_avg_epu8(a, b),
            _mm_avg_epu16(a, b),
            _mm_or_si128(_mm_srli_epi32::<1>(a), _mm_slli_epi32::<31>(b)),
        ]
    }

    intrinsic_methods! {
        fn splat(self, word: u64) { _mm_set1_epi64x(word as i64) }
        fn and_not(self, other: Self) { _mm_andnot_si128(other.0, self.0) }
        fn shl(self, bits: u32) { _mm_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn shr(self, bits: u32) { _mm_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn lanes_up(self) { _mm_shuffle_epi32::<0b01_00_11_10>(self.0) }
        fn lanes_down(self) { _mm_shuffle_epi32::<0b01_00_11_10>(self.0) }
    }
}

// SAFETY: a transparent wrapper of 32 bytes.
unsafe impl Vector for Avx2 {
    const WORDS: usize = 4;

    feature_methods!(ymm_reg, "avx2", __m256i);

    integer_methods! {
        fn add(a, b) [_mm256_add_epi8(a, b), _mm256_add_epi16(a, b), _mm256_add_epi32(a, b)]
        fn sub(a, b) [_mm256_sub_epi8(a, b), _mm256_sub_epi16(a, b), _mm256_sub_epi32(a, b)]
        fn greater(a, b) [
            _mm256_cmpgt_epi8(a, b),
            _mm256_cmpgt_epi16(a, b),
            _mm256_cmpgt_epi32(a, b),
        ]
        fn push_flags(a, b) [
            _mm256_avg_epu8(a, b),
            _mm256_avg_epu16(a, b),
            _mm256_or_si256(_mm256_srli_epi32::<1>(a), _mm256_slli_epi32::<31>(b)),
        ]
    }

    intrinsic_methods! {
        fn splat(self, word: u64) { _mm256_set1_epi64x(word as i64) }
        fn and_not(self, other: Self) { _mm256_andnot_si256(other.0, self.0) }
        fn shl(self, bits: u32) { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn shr(self, bits: u32) { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn shl_each(self, counts: Self) { _mm256_sllv_epi64(self.0, counts.0) }
        fn shr_each(self, counts: Self) { _mm256_srlv_epi64(self.0, counts.0) }
        fn permute(self, selectors: Self) { _mm256_permutevar8x32_epi32(self.0, selectors.0) }
        fn lanes_up(self) { _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0) }
        fn lanes_down(self) { _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0) }
    }

    #[inline(always)]
    fn pack_bytes(self, bytes: &[u8; 64]) -> u64 {
        let [low, high] = bytemuck::pod_read_unaligned::<[__m256i; 2]>(bytes);
        // SAFETY: a value of this type proves that the CPU has AVX2.
        unsafe {
            let zero = _mm256_setzero_si256();
            let low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(low, zero)) as u32;
            let high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(high, zero)) as u32;
            !(u64::from(high) << 32 | u64::from(low))
        }
    }

    #[inline(always)]
    fn unpack_bytes(self, word: u64, bytes: &mut [u8; 64]) {
        // Each byte of a half gets the byte of the word that has its bit, and keeps only that bit.
        const EACH: i64 = 0x0101_0101_0101_0101;
        for (half, bytes) in
            [word as i32, (word >> 32) as i32].into_iter().zip(bytes.as_chunks_mut::<32>().0)
        {
            // SAFETY: a value of this type proves that the CPU has AVX2.
            *bytes = bytemuck::cast(unsafe {
                let sources = _mm256_set_epi64x(3 * EACH, 2 * EACH, EACH, 0);
                let spread = _mm256_shuffle_epi8(_mm256_set1_epi32(half), sources);
                let own = _mm256_and_si256(spread, self.splat(0x8040_2010_0804_0201).0);
                _mm256_min_epu8(own, _mm256_set1_epi8(1))
            });
        }
    }
}

// SAFETY: a transparent wrapper of 64 bytes.
unsafe impl Vector for Avx512 {
    const WORDS: usize = 8;
    const TERNARY: bool = true;

    feature_methods!(zmm_reg, "avx512f,avx512bw", __m512i);

    integer_methods! {
        fn add(a, b) [_mm512_add_epi8(a, b), _mm512_add_epi16(a, b), _mm512_add_epi32(a, b)]
        fn sub(a, b) [_mm512_sub_epi8(a, b), _mm512_sub_epi16(a, b), _mm512_sub_epi32(a, b)]
        fn greater(a, b) [
            _mm512_maskz_set1_epi8(_mm512_cmpgt_epi8_mask(a, b), -1),
            _mm512_maskz_set1_epi16(_mm512_cmpgt_epi16_mask(a, b), -1),
            _mm512_maskz_set1_epi32(_mm512_cmpgt_epi32_mask(a, b), -1),
        ]
        fn push_flags(a, b) [
            _mm512_avg_epu8(a, b),
            _mm512_avg_epu16(a, b),
            _mm512_or_si512(_mm512_srli_epi32::<1>(a), _mm512_slli_epi32::<31>(b)),
        ]
    }

    intrinsic_methods! {
        fn splat(self, word: u64) { _mm512_set1_epi64(word as i64) }
        fn and_not(self, other: Self) { _mm512_andnot_si512(other.0, self.0) }
        fn shl(self, bits: u32) { _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn shr(self, bits: u32) { _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) }
        fn shl_each(self, counts: Self) { _mm512_sllv_epi64(self.0, counts.0) }
        fn shr_each(self, counts: Self) { _mm512_srlv_epi64(self.0, counts.0) }
        fn permute(self, selectors: Self) { _mm512_permutexvar_epi32(selectors.0, self.0) }
        fn lanes_up(self) { _mm512_alignr_epi64::<7>(self.0, self.0) }
        fn lanes_down(self) { _mm512_alignr_epi64::<1>(self.0, self.0) }
    }

    #[inline(always)]
    fn logic<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has AVX-512F.
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
    }

    #[inline(always)]
    fn pack_bytes(self, bytes: &[u8; 64]) -> u64 {
        let bytes = self.load(&bytemuck::pod_read_unaligned::<[u64; 8]>(bytes));
        // SAFETY: a value of this type proves that the CPU has AVX-512BW.
        unsafe { _mm512_test_epi8_mask(bytes.0, bytes.0) }
    }

    #[inline(always)]
    fn unpack_bytes(self, word: u64, bytes: &mut [u8; 64]) {
        // SAFETY: a value of this type proves that the CPU has AVX-512BW.
        *bytes = bytemuck::cast(Self(unsafe { _mm512_maskz_set1_epi8(word, 1) }).to_words());
    }

    // Shifts by a count for each lane halve the cost of these two, which run on every short row.

    #[inline(always)]
    fn elements_up<const BITS: u32, const WRAP: bool>(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has AVX-512F.
        unsafe {
            let below = self.lanes_up();
            let first = self.in_lane(0, 1);
            let shifts = Self(_mm512_sub_epi64(self.splat(64 - u64::from(BITS)).0, first.0));
            let incoming = self.splat(u64::MAX >> (64 - BITS)) ^ first;
            let own = self.shl(BITS);
            let result = incoming.select(Self(_mm512_srlv_epi64(below.0, shifts.0)), own);
            if WRAP { first.select(below.shr(63), result) } else { result }
        }
    }

    #[inline(always)]
    fn elements_down<const BITS: u32, const WRAP: bool>(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has AVX-512F.
        unsafe {
            let above = self.lanes_down();
            let last = self.in_lane(7, 1 << 63);
            let shifts = _mm512_sub_epi64(self.splat(64 - u64::from(BITS)).0, self.in_lane(7, 1).0);
            let incoming = self.splat(u64::MAX << (64 - BITS)) ^ last;
            let own = self.shr(BITS);
            let result = incoming.select(Self(_mm512_sllv_epi64(above.0, shifts)), own);
            if WRAP { last.select(above.shl(63), result) } else { result }
        }
    }
}

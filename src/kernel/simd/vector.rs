//! The few operations that the kernels ask of a machine's vectors.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use crate::geometry::bits;

/// The truth tables of the three inputs of [`Vector::logic`]. A bitwise expression in these
/// constants, such as `A & B | C`, evaluates to the truth table of that expression.
pub(crate) const A: i32 = 0xF0;
pub(crate) const B: i32 = 0xCC;
pub(crate) const C: i32 = 0xAA;

/// A vector of `WORDS` u64 lanes.
///
/// A value exists only if the CPU has the instructions behind it, so every method is safe and new
/// values come from old ones ([`splat`](Self::splat), [`view`](Self::view)).
///
/// # Safety
///
/// The type must have the layout of `[u64; WORDS]`, apart from an alignment of at most 64 bytes.
pub(crate) unsafe trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    const WORDS: usize;
    /// Whether [`logic`](Self::logic) is one instruction.
    const TERNARY: bool = false;

    fn splat(self, word: u64) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Shifts each lane by `bits`, which is below 64.
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
    /// Moves each lane to the next one up, and the last to the first.
    fn lanes_up(self) -> Self;
    fn lanes_down(self) -> Self;
    /// The same value, in a register, with its origin hidden from the optimiser.
    fn opaque(self) -> Self;

    /// Runs `work` in a function of its own that has this vector's instructions, so that large
    /// code exists once however many callers it has. `work` must be `#[inline(always)]`.
    fn outlined(self, work: impl FnOnce());

    /// Any function of three inputs: each bit of the result is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn logic<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let low = two_input::<Self, TABLE, false>(b, c);
        low ^ (a & two_input::<Self, TABLE, true>(b, c))
    }

    #[inline(always)]
    fn not(self) -> Self {
        self ^ self.splat(u64::MAX)
    }

    /// `yes` where `self` is set and `no` elsewhere.
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self::logic::<{ A & B | !A & C }>(self, yes, no)
    }

    /// Shifts each lane by its own count, which is below 64.
    #[inline(always)]
    fn shl_each(self, counts: Self) -> Self {
        let words = self.to_words();
        let counts = counts.to_words();
        self.load(&from_fn::<_, MAX_WORDS, _>(|lane| words[lane].wrapping_shl(counts[lane] as u32)))
    }

    #[inline(always)]
    fn shr_each(self, counts: Self) -> Self {
        let words = self.to_words();
        let counts = counts.to_words();
        self.load(&from_fn::<_, MAX_WORDS, _>(|lane| words[lane].wrapping_shr(counts[lane] as u32)))
    }

    /// Fills each lane from the one that its lane of `selectors` names. See [`lane_selector`].
    #[inline(always)]
    fn permute(self, selectors: Self) -> Self {
        let words = self.to_words();
        self.load(&selectors.to_words().map(|selector| words[selector as usize / 2 % Self::WORDS]))
    }

    /// Adds the integers of 8, 16 or 32 bits that the lanes are cut into. They wrap around.
    #[inline(always)]
    fn add<const BITS: usize>(self, other: Self) -> Self {
        self.each_word(other, |a, b| {
            let signs = sign_bits::<BITS>();
            ((a & !signs) + (b & !signs)) ^ ((a ^ b) & signs)
        })
    }

    #[inline(always)]
    fn sub<const BITS: usize>(self, other: Self) -> Self {
        self.not().add::<BITS>(other).not()
    }

    /// All the bits of each such integer that is greater than the `other`, if both have a sign.
    #[inline(always)]
    fn greater<const BITS: usize>(self, other: Self) -> Self {
        // With different signs the difference may overflow, and the negative one is less.
        let is_less = (self ^ other).select(other, other.sub::<BITS>(self));
        is_less.each_word(self, |word, _| {
            ((word & sign_bits::<BITS>()) >> (BITS - 1)) * (u64::MAX >> (64 - BITS))
        })
    }

    /// Moves each such integer one bit down, and sets its top bit where `flags` has all bits set. Its
    /// lowest bit must be clear.
    #[inline(always)]
    fn push_flags<const BITS: usize>(self, flags: Self) -> Self {
        self.shr(1) | flags & self.splat(sign_bits::<BITS>())
    }

    #[inline(always)]
    fn each_word(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let [own, other] = [self.to_words(), other.to_words()];
        self.load(&from_fn::<_, MAX_WORDS, _>(|lane| operation(own[lane], other[lane])))
    }

    /// A bit for each of 64 bytes, which is set unless the byte is 0.
    #[inline(always)]
    fn pack_bytes(self, bytes: &[u8; 64]) -> u64 {
        let mut flags = [0; 64];
        for (flag, &byte) in flags.iter_mut().zip(bytes) {
            *flag = u8::from(byte != 0);
        }
        bits::from_flags(flags)
    }

    /// Writes each bit of `word` as a byte of 0 or 1.
    #[inline(always)]
    fn unpack_bytes(self, word: u64, bytes: &mut [u8; 64]) {
        *bytes = bits::to_flags(word);
    }

    /// The lanes, and then zeros.
    #[inline(always)]
    fn to_words(self) -> [u64; MAX_WORDS] {
        let mut words = [0; MAX_WORDS];
        self.store(&mut words);
        words
    }

    /// Moves each `BITS`-bit element to the next one up. The last lands on the first, one bit
    /// higher; its own top bit comes round to bit 0 if `WRAP`. `BITS` is below 64.
    #[inline(always)]
    fn elements_up<const BITS: u32, const WRAP: bool>(self) -> Self {
        let below = self.lanes_up();
        let moved = self.shl(BITS) | below.shr(64 - BITS);
        let first = u64::MAX >> (64 - BITS);
        let raised = moved.shl(1) & self.in_lane(0, first);
        let result = moved.and_not(self.in_lane(0, first)) | raised;
        if WRAP { result | moved.shr(BITS - 1) & self.in_lane(0, 1) } else { result }
    }

    /// The mirror image of [`elements_up`](Self::elements_up).
    #[inline(always)]
    fn elements_down<const BITS: u32, const WRAP: bool>(self) -> Self {
        let above = self.lanes_down();
        let moved = self.shr(BITS) | above.shl(64 - BITS);
        let lane = Self::WORDS - 1;
        let last = u64::MAX << (64 - BITS);
        let lowered = moved.shr(1) & self.in_lane(lane, last);
        let result = moved.and_not(self.in_lane(lane, last)) | lowered;
        if WRAP { result | moved.shl(BITS - 1) & self.in_lane(lane, 1 << 63) } else { result }
    }

    /// Reads a vector from the first `WORDS` words, at any alignment.
    #[inline(always)]
    fn load(self, words: &[u64]) -> Self {
        // SAFETY: the slice is checked to hold one vector, and any bits are a valid vector.
        unsafe { words[..Self::WORDS].as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the slice is checked to hold one vector.
        unsafe { words[..Self::WORDS].as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// The bits that are set in any lane.
    #[inline(always)]
    fn or_lanes(self) -> u64 {
        self.to_words()[..Self::WORDS].iter().fold(0, |any, word| any | word)
    }

    /// `word` in one lane and zero in the others.
    #[inline(always)]
    fn in_lane(self, lane: usize, word: u64) -> Self {
        let mut words = [0; MAX_WORDS];
        words[lane] = word;
        self.load(&words)
    }

    /// The same memory as vectors. It must be aligned for them, as [`Aligned`] memory is.
    ///
    /// [`Aligned`]: crate::kernel::Aligned
    #[inline(always)]
    fn view(self, words: &mut [u64]) -> &mut [Self] {
        let start = words.as_mut_ptr().cast::<Self>();
        assert!(start.is_aligned());
        // SAFETY: the memory is aligned, stays borrowed, and is valid as either type.
        unsafe { std::slice::from_raw_parts_mut(start, words.len() / Self::WORDS) }
    }

    /// Like [`view`](Self::view), for reading.
    #[inline(always)]
    fn read_view(self, words: &[u64]) -> &[Self] {
        let start = words.as_ptr().cast::<Self>();
        assert!(start.is_aligned());
        // SAFETY: the memory is aligned, stays borrowed, and is valid as either type.
        unsafe { std::slice::from_raw_parts(start, words.len() / Self::WORDS) }
    }
}

/// Words in the widest vector.
pub(crate) const MAX_WORDS: usize = 8;

/// The word by which [`Vector::permute`] picks a `lane`: the numbers of its two 32-bit halves.
pub(in crate::kernel) fn lane_selector(lane: usize) -> u64 {
    let low = 2 * lane as u64;
    low | (low + 1) << 32
}

/// The top bit of each integer of so many bits in a word.
#[inline(always)]
const fn sign_bits<const BITS: usize>() -> u64 {
    (u64::MAX / (u64::MAX >> (64 - BITS))) << (BITS - 1)
}

/// One half of a three-input function, for machines that have only two-input gates. Without
/// `CHANGE` it is the result when `a` is clear. With it, it is the bits that setting `a` flips.
#[inline(always)]
fn two_input<V: Vector, const TABLE: i32, const CHANGE: bool>(b: V, c: V) -> V {
    match const { (if CHANGE { TABLE ^ TABLE >> 4 } else { TABLE }) & 15 } {
        0b0000 => b.splat(0),
        0b0001 => b.not().and_not(c),
        0b0010 => c.and_not(b),
        0b0011 => b.not(),
        0b0100 => b.and_not(c),
        0b0101 => c.not(),
        0b0110 => b ^ c,
        0b0111 => (b & c).not(),
        0b1000 => b & c,
        0b1001 => (b ^ c).not(),
        0b1010 => c,
        0b1011 => b.not() | c,
        0b1100 => b,
        0b1101 => b | c.not(),
        0b1110 => b | c,
        _ => b.splat(u64::MAX),
    }
}

/// Implements the bit operators of a vector type from three unsafe intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! bit_operators {
    ($vector:ident: $and:ident, $or:ident, $xor:ident) => {
        bit_operators!($vector, BitAnd, bitand, $and);
        bit_operators!($vector, BitOr, bitor, $or);
        bit_operators!($vector, BitXor, bitxor, $xor);
    };
    ($vector:ident, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl std::ops::$operator for $vector {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instruction.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    };
}

/// Defines methods of a vector type that are each one expression in unsafe intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsic_methods {
    ($(fn $name:ident($($arguments:tt)*) $body:block)*) => {$(
        #[inline(always)]
        fn $name($($arguments)*) -> Self {
            // SAFETY: a value of this type proves that the CPU has the instructions.
            Self(unsafe { $body })
        }
    )*};
}

/// Defines methods of a vector type on small integers, each by an expression for 8, 16 and 32 bits.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! integer_methods {
    ($(fn $name:ident($a:ident, $b:ident) [$bytes:expr, $shorts:expr, $ints:expr $(,)?])*) => {$(
        #[inline(always)]
        fn $name<const BITS: usize>(self, other: Self) -> Self {
            let ($a, $b) = (self.0, other.0);
            // SAFETY: a value of this type proves that the CPU has the instructions.
            Self(unsafe { match BITS { 8 => $bytes, 16 => $shorts, _ => $ints } })
        }
    )*};
}

/// Defines the methods that name a vector type's register class and CPU feature.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! feature_methods {
    ($class:ident, $feature:literal, $raw:ty) => {
        #[inline(always)]
        fn opaque(self) -> Self {
            #[inline]
            #[target_feature(enable = $feature)]
            #[allow(asm_sub_register, reason = "the register is only named in a comment")]
            fn hide(mut raw: $raw) -> $raw {
                // SAFETY: the assembly is only a comment.
                unsafe {
                    std::arch::asm!("/* {0} */", inout($class) raw, options(nomem, nostack, preserves_flags));
                }
                raw
            }
            // SAFETY: a value of this type proves that the CPU has the feature.
            Self(unsafe { hide(self.0) })
        }

        #[inline(always)]
        fn outlined(self, work: impl FnOnce()) {
            #[inline(never)]
            #[target_feature(enable = $feature)]
            fn run(work: impl FnOnce()) {
                work();
            }
            // SAFETY: a value of this type proves that the CPU has the feature.
            unsafe { run(work) }
        }
    };
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(in crate::kernel) use {bit_operators, feature_methods, integer_methods, intrinsic_methods};

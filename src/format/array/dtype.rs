//! The types of an array's numbers.

use std::ops::BitOr;

use crate::cells::no_such_state;
use crate::error::{Error, Result, quote};
use crate::format::sorter::little_endian;
use crate::format::value::Alive;
use crate::geometry::bits;
use crate::kernel::Backend;

/// The type of an array's numbers.
#[derive(Clone, Copy)]
pub(super) struct Dtype {
    /// `b`, `i`, `u` or `f`.
    kind: u8,
    pub bytes: usize,
    is_big_endian: bool,
}

impl Dtype {
    pub const BYTE: Self = Self { kind: b'u', bytes: 1, is_big_endian: false };

    pub fn parse(entry: &str) -> Result<Self> {
        let name =
            entry.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or(entry);
        match *name.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            [kind @ (b'b' | b'i' | b'u'), size @ b'1']
            | [kind @ (b'b' | b'i' | b'u' | b'f'), size @ (b'2' | b'4' | b'8')] => Ok(Self {
                kind,
                bytes: usize::from(size - b'0'),
                is_big_endian: name.starts_with('>'),
            }),
            _ => Err(Error::invalid(format!(
                "its type {} is not bool, or an integer or float of up to 8 bytes; save `array != 0` instead",
                quote(name)
            ))),
        }
    }

    /// The number whose bytes, read in little-endian order, are `stored`.
    pub fn decode(self, stored: u64) -> f64 {
        let unused = 64 - 8 * self.bytes;
        let bits = if self.is_big_endian { (stored << unused).swap_bytes() } else { stored };
        match (self.kind, self.bytes) {
            (b'f', 2) => half_float(bits),
            (b'f', 4) => f32::from_bits(bits as u32).into(),
            (b'f', _) => f64::from_bits(bits),
            (b'i', _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }

    /// Adds the `numbers` to `decoded`. It fails for one that no rule has among its `states`.
    pub fn decode_states(self, numbers: &[u8], states: u16, decoded: &mut Vec<u8>) -> Result<()> {
        if self.bytes == 1 && self.kind != b'i' {
            decoded.extend(numbers);
            return Ok(());
        }
        for number in numbers.chunks(self.bytes).map(|bytes| self.decode(little_endian(bytes))) {
            if f64::from(number as u8) != number {
                return Err(no_such_state(number, states));
            }
            decoded.push(number as u8);
        }
        Ok(())
    }

    /// Packs the places of the `numbers` that are not 0. It returns true only if all are whole and
    /// none is negative, and may leave some such numbers to [`decode`](Self::decode).
    pub fn pack_counts(self, numbers: &[u8], words: &mut [u64]) -> bool {
        let sign_byte = if self.is_big_endian { 0 } else { self.bytes - 1 };
        let sign = if self.kind == b'i' { 0x80 << (8 * sign_byte) } else { 0u64 };
        // Adding this rounds a smaller number to a whole one, in fewer instructions than `fract`.
        // Any other, NaN too, becomes this itself.
        macro_rules! flaw {
            ($float:ty) => {
                |bits| {
                    let large = 1.0 / <$float>::EPSILON;
                    let size = <$float>::from_bits(bits).abs();
                    bits ^ ((if size < large { size } else { large }) + large - large).to_bits()
                }
            };
        }
        match (self.kind, self.bytes) {
            (b'f', _) if self.is_big_endian => false,
            (b'f', 2) => false,
            (b'f', 4) => pack(numbers, words, u32::from_le_bytes, flaw!(f32)),
            (b'f', _) => pack(numbers, words, u64::from_le_bytes, flaw!(f64)),
            (b'b' | b'u', 1) => {
                Backend::default().pack(numbers, numbers.len(), words);
                true
            }
            (_, 1) => pack(numbers, words, u8::from_le_bytes, |bits| bits & sign as u8),
            (_, 2) => pack(numbers, words, u16::from_le_bytes, |bits| bits & sign as u16),
            (_, 4) => pack(numbers, words, u32::from_le_bytes, |bits| bits & sign as u32),
            _ => pack(numbers, words, u64::from_le_bytes, |bits| bits & sign),
        }
    }

    /// The caller's numbers as this type holds them. It fails if it holds none.
    pub fn named_numbers(self, alive: &Alive) -> Result<Vec<f64>> {
        let range = 2f64.powi(8 * self.bytes as i32);
        let least = if self.kind == b'i' { -range / 2.0 } else { 0.0 };
        let held = |number: f64| match (self.kind, self.bytes) {
            (b'f', 4) => Some(f64::from(number as f32)),
            (b'f', _) => Some(number),
            _ => Some(number).filter(|it| it.fract() == 0.0 && (least..least + range).contains(it)),
        };
        let numbers: Vec<_> = alive.numbers().filter_map(held).collect();
        if numbers.is_empty() {
            return Err(Error::invalid(format!("no number of its type can be {alive}")));
        }
        Ok(numbers)
    }
}

/// Packs the places of the numbers that have any bit set, and says whether none has a `flaw`.
fn pack<const N: usize, T: Copy + Default + PartialEq + BitOr<Output = T>>(
    numbers: &[u8],
    words: &mut [u64],
    read: impl Fn([u8; N]) -> T,
    flaw: impl Fn(T) -> T,
) -> bool {
    let zero = T::default();
    let numbers = numbers.as_chunks().0;
    let pack_word = |numbers: &[[u8; N]]| {
        let mut flags = [0; 64];
        for (flag, &bytes) in flags.iter_mut().zip(numbers) {
            *flag = u8::from(read(bytes) != zero);
        }
        bits::from_flags(flags)
    };
    // The loop over a whole word is compiled apart, for its known length.
    let (whole, rest) = numbers.as_chunks::<64>();
    for (word, numbers) in words.iter_mut().zip(whole) {
        *word = pack_word(numbers);
    }
    if let Some(last) = words.get_mut(whole.len()) {
        *last = pack_word(rest);
    }
    numbers.iter().fold(zero, |flaws, &bytes| flaws | flaw(read(bytes))) == zero
}

fn half_float(bits: u64) -> f64 {
    let exponent = (bits >> 10 & 0x1F) as i32;
    let fraction = bits & 0x3FF;
    let magnitude = match exponent {
        0 => fraction as f64 * 2f64.powi(-24),
        31 if fraction == 0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (fraction | 0x400) as f64 * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

//! The types of an array's numbers, and what is known of their values.

use crate::error::{Error, Result, quote};
use crate::format::raster::Test;
use crate::format::value::Alive;

/// The type of an array's numbers. Their bits are as a little-endian read gives them.
#[derive(Clone, Copy)]
pub(super) struct Dtype {
    /// `b`, `i`, `u` or `f`.
    kind: u8,
    pub bytes: usize,
    is_big_endian: bool,
}

impl Dtype {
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

    /// Turns the bits of a number into those that are stored, or back.
    fn reorder(self, bits: u64) -> u64 {
        let unused = 64 - 8 * self.bytes;
        if self.is_big_endian { (bits << unused).swap_bytes() } else { bits << unused >> unused }
    }

    /// All bits but a float's sign, so that negative zero is zero.
    fn magnitude(self) -> u64 {
        self.reorder(if self.kind == b'f' { !(1 << (8 * self.bytes - 1)) } else { u64::MAX })
    }

    /// The bits of a float's exponent, before they are reordered.
    fn exponent(self) -> Option<u64> {
        (self.kind == b'f').then_some(match self.bytes {
            2 => 0x7C00,
            4 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        })
    }

    pub fn test(self, alive: Option<Alive<'_>>) -> Result<Test> {
        let Some(alive) = alive else {
            return Ok(Test { significant: self.magnitude(), live: None });
        };
        let number = alive.number()?;
        let Some(bits) = self.encode(number) else {
            return Err(Error::invalid(format!("no value of its type can be {alive}")));
        };
        Ok(match number == 0.0 {
            true => Test { significant: self.magnitude(), live: Some(0) },
            false => Test { significant: u64::MAX, live: Some(self.reorder(bits)) },
        })
    }

    /// The bits of `number`, if the type can hold it.
    fn encode(self, number: f64) -> Option<u64> {
        let half = |bits: &u64| {
            let exponent = (bits >> 10) as i32;
            let significand = bits & 0x3FF | u64::from(exponent > 0) << 10;
            significand as f64 * 2f64.powi(exponent.max(1) - 25) == number.abs()
        };
        let range = 2f64.powi(8 * self.bytes as i32);
        let least = if self.kind == b'i' { -range / 2.0 } else { 0.0 };
        match (self.kind, self.bytes) {
            (b'f', 2) => (0..0x7C00).find(half).map(|bits| bits | u64::from(number < 0.0) << 15),
            (b'f', 4) => Some((number as f32).to_bits().into()),
            (b'f', _) => Some(number.to_bits()),
            _ => (number.fract() == 0.0 && (least..least + range).contains(&number))
                .then_some(number as i128 as u64),
        }
    }
}

/// What is worth knowing of the values besides which are alive.
pub(super) struct Values {
    dtype: Dtype,
    first: Option<Vec<u8>>,
    /// Whether they differ.
    pub is_varied: bool,
    /// The first stored row that has NaN.
    pub missing: Option<usize>,
}

impl Values {
    pub fn new(dtype: Dtype) -> Self {
        Self { dtype, first: None, is_varied: false, missing: None }
    }

    /// Takes some `numbers` of a row, which have no bits but `bits`.
    pub fn add(&mut self, row: usize, numbers: &[u8], bits: u64) {
        let dtype = self.dtype;
        let (start, rest) = numbers.split_at(dtype.bytes);
        let first = self.first.get_or_insert_with(|| start.to_vec());
        self.is_varied = self.is_varied || first != start || !numbers.starts_with(rest);

        let magnitude = dtype.magnitude();
        let mut numbers = numbers
            .chunks_exact(dtype.bytes)
            .map(|number| number.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        if let Some(exponent) = dtype.exponent().filter(|&all| dtype.reorder(bits) & all == all)
            && numbers.any(|number| dtype.reorder(number & magnitude) > exponent)
        {
            self.missing.get_or_insert(row);
        }
    }
}

//! Whole numbers as people write large ones.

use crate::error::{Error, Result};

/// Reads a count of generations or cells exactly: `1000000`, `1_000_000`, `1e6`, `2.5e3` or `2^20`.
///
/// ```
/// assert_eq!(lifegrid::parse_count("2^40")?, 1 << 40);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[doc(hidden)]
pub fn parse_count(text: &str) -> Result<u64> {
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let count = match (plain.split_once('^'), plain.split_once('e')) {
        (Some((base, exponent)), _) => power(base, exponent),
        (None, Some((number, exponent))) => scientific(number, exponent),
        (None, None) => plain.parse().ok(),
    };
    count.ok_or_else(|| {
        Error::invalid(
            "expected a whole number from 0 to 2^64 - 1, such as 1000, 1_000, 1e6 or 2^20",
        )
    })
}

fn power(base: &str, exponent: &str) -> Option<u64> {
    base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?)
}

/// A float would round counts above 2^53, so the point is moved instead.
fn scientific(number: &str, exponent: &str) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    let digits: u64 = format!("{whole}{fraction}").parse().ok()?;
    digits.checked_mul(10u64.checked_pow(zeros)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact() {
        for (text, value) in [
            ("0", 0),
            ("1_000_000", 1_000_000),
            ("1e6", 1_000_000),
            ("2.5E3", 2500),
            ("2^20", 1 << 20),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(parse_count(text).unwrap(), value);
        }
        for text in ["", "-1", "1.5", "1.000", "1.25e1", "2^64", "1e20", "e3", "ten", "1,000"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}

//! The values that flags take, where the library's own parsing is not all of it.

use std::ops::RangeInclusive;
use std::time::Duration;

use lifegrid::{Backend, BoardOptions, Turn, parse_count};

use super::messages::describe;

type Parsed<T> = Result<T, String>;

pub(super) fn positive_count(text: &str) -> Parsed<u64> {
    match parse_count(text).map_err(|error| describe(&error))? {
        0 => Err("expected at least 1".into()),
        count => Ok(count),
    }
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    match parse_count(text) {
        Ok(threads @ 1..=4096) => Ok(threads as usize),
        _ => Err("expected a number from 1 to 4096".into()),
    }
}

pub(super) fn pixels(text: &str) -> Parsed<u32> {
    let count = positive_count(text.strip_suffix("px").unwrap_or(text))?;
    count.try_into().map_err(|_| "no picture is that large".into())
}

pub(super) fn density(text: &str) -> Parsed<f64> {
    match text.parse() {
        Ok(density @ 0.0..=1.0) => Ok(density),
        _ => Err("a density must be one number from 0 to 1".into()),
    }
}

/// One density, or those of `first..last:step` with both ends. The default step is their last decimal place.
pub(super) fn densities(text: &str) -> Parsed<Vec<f64>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![density(text)?]) };
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let ends = [density(first)?, density(last.trim_start_matches('='))?];
    let places = |text: &str| {
        let (digits, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        decimals.saturating_sub(power.parse().unwrap_or(0)).max(1)
    };
    let step = match step {
        Some(step) => density(step).map_err(|_| "a step must be one number from 0 to 1")?,
        None => 0.1f64.powi(places(first).max(places(last))),
    };
    // Whole billionths, so that each density is the number that a user would have typed.
    let [first, last, step] = [ends[0], ends[1], step].map(|it| (it * 1e9).round() as u32);
    if last < first {
        return Err("the range ends before it starts".into());
    }
    if step == 0 || (last - first) / step > 1_000_000 {
        return Err("the step is too small; a range has at most a million densities".into());
    }
    Ok((first..=last).step_by(step as usize).map(|it| f64::from(it) / 1e9).collect())
}

pub(super) fn chance(text: &str) -> Parsed<f64> {
    density(text).map_err(|_| "a chance must be one number from 0 to 1".into())
}

/// One number, or those from `first..last` with both ends.
pub(super) fn range(text: &str) -> Parsed<RangeInclusive<u64>> {
    let count = |text| parse_count(text).map_err(|error| describe(&error));
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = count(first)?..=count(last.trim_start_matches('='))?;
    if range.is_empty() { Err("the range ends before it starts".into()) } else { Ok(range) }
}

pub(super) fn sign(text: &str) -> Parsed<String> {
    match text.trim() {
        "" => Err("expected a character, a word or a number".into()),
        sign => Ok(sign.into()),
    }
}

pub(super) fn point(text: &str) -> Parsed<(i64, i64)> {
    let coordinate = |text: &str| {
        let text = text.trim();
        let distance = i64::try_from(parse_count(text.strip_prefix('-').unwrap_or(text)).ok()?);
        distance.ok().map(|distance| if text.starts_with('-') { -distance } else { distance })
    };
    let point = text.split_once(',').and_then(|(x, y)| coordinate(x).zip(coordinate(y)));
    point.ok_or_else(|| "expected two whole numbers, such as 0,0 or -1,20".into())
}

pub(super) fn rotation(text: &str) -> Parsed<Turn> {
    let turn = text.parse().ok().and_then(|degrees| Turn::clockwise(degrees).ok());
    turn.ok_or_else(|| "expected 90, 180 or 270".into())
}

/// Splits an amount into its number and its unit, in lower case. The number may be a count such as
/// `2^20` or any fraction, which is more than the crates that know the units accept.
fn number_and_unit(text: &str) -> Option<(f64, String)> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let value = parse_count(number)
        .map_or_else(|_| number.trim().parse().ok(), |count| Some(count as f64))?;
    (value >= 0.0).then(|| (value, text[number.len()..].to_ascii_lowercase()))
}

/// Bytes, with units that are powers of 1024 however they are spelled.
pub(super) fn memory(text: &str) -> Parsed<u64> {
    let units = parse_size::Config::new().with_binary();
    let bytes = number_and_unit(text).and_then(|(number, unit)| {
        Some(number * units.parse_size(format!("1{unit}")).ok()? as f64)
    });
    match bytes {
        Some(bytes) if bytes >= 1024.0 => Ok(bytes as u64),
        _ => Err("expected an amount of at least 1K, such as 512M or 8GiB".into()),
    }
}

/// A time, in seconds if it has no unit.
pub(super) fn duration(text: &str) -> Parsed<Duration> {
    let seconds = number_and_unit(text).and_then(|(number, unit)| {
        let unit = if unit.is_empty() { "s" } else { &unit };
        Some(number * humantime::parse_duration(&format!("1{unit}")).ok()?.as_secs_f64())
    });
    match seconds {
        Some(seconds) if seconds < 1e9 => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a time such as 500ms, 30s, 10m or 2h".into()),
    }
}

/// What `--backend` asks for. `auto` asks for nothing.
#[derive(Clone, Copy)]
pub(super) struct BackendChoice(pub Option<Backend>);

pub(super) fn backend(text: &str) -> Parsed<BackendChoice> {
    let backend = text.parse().map_err(|error| describe(&error))?;
    Ok(BackendChoice((!text.eq_ignore_ascii_case("auto")).then_some(backend)))
}

pub(super) fn topology(text: &str) -> Parsed<String> {
    BoardOptions::parse(None, Some(text), None).map_err(|error| describe(&error))?;
    Ok(text.into())
}

pub(super) fn rule(text: &str) -> Parsed<String> {
    BoardOptions::parse(Some(text), None, None).map_err(|error| describe(&error))?;
    Ok(text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_of_memory() {
        for (text, bytes) in [
            ("512M", 512 << 20),
            ("8GiB", 8 << 30),
            ("1.5gb", 3 << 29),
            ("2^20", 1 << 20),
            ("2048b", 2048),
        ] {
            assert_eq!(memory(text), Ok(bytes), "{text}");
        }
        for text in ["64", "-1G", "1Q", "nan", "G"] {
            assert!(memory(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times() {
        for (text, milliseconds) in [
            ("10m", 600_000),
            ("10M", 600_000),
            ("0.5", 500),
            ("1e3ms", 1000),
            ("2 hours", 7_200_000),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
        for text in ["-1s", "1e300", "5 parsecs", "s"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}

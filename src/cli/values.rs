//! The values that flags take.

use std::time::Duration;

use crate::board::{Edges, FARTHEST, Rect, Shape, Size, Topology};
use crate::rule::Rule;

type Parsed<T> = Result<T, String>;

/// `1000000`, `1_000_000`, `1e6`, `2.5e3` or `2^20`, exactly.
pub(super) fn count(text: &str) -> Parsed<u64> {
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let exact = || match plain.split_once('^') {
        Some((base, power)) => base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?),
        None => {
            let (number, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
            let (whole, fraction) =
                number.split_once('.').filter(|_| number != plain).unwrap_or((number, ""));
            let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
            format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros)?)
        }
    };
    exact().ok_or_else(|| {
        "expected a whole number from 0 to 2^64 - 1, such as 1000, 1_000, 1e6 or 2^20".into()
    })
}

pub(super) fn positive_count(text: &str) -> Parsed<u64> {
    Some(count(text)?).filter(|&count| count > 0).ok_or_else(|| "expected at least 1".into())
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let threads = count(text).ok().filter(|threads| (1..=4096).contains(threads));
    threads.map(|threads| threads as usize).ok_or_else(|| "expected a number from 1 to 4096".into())
}

/// `WxH`, or one side of a square.
pub(super) fn size(text: &str) -> Parsed<Size> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side =
        |side| count(side).map_err(|_| "expected a size such as 1920x1080, or 4096 for a square");
    Size::new(side(width)?, side(height)?).map_err(|error| error.to_string())
}

/// `X,Y,WxH` or `X,Y,W,H`.
pub(super) fn region(text: &str) -> Parsed<Rect> {
    let parse = || {
        let [x, y, width, height] = text.split([',', 'x', 'X', '×']).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let coordinate = |text: &str| {
            text.trim().parse().ok().filter(|place| (-FARTHEST..=FARTHEST).contains(place))
        };
        let side = |text| positive_count(text).ok().filter(|&side| side <= FARTHEST as u64);
        Some(Rect {
            x: coordinate(x)?,
            y: coordinate(y)?,
            width: side(width)?,
            height: side(height)?,
        })
    };
    parse().ok_or_else(|| "expected a corner and a size, such as -20,10,300x200".into())
}

/// A number times the factor of its unit.
fn quantity(text: &str, factor: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let factor = factor(&text[number.len()..].to_ascii_lowercase())?;
    let number =
        count(number).map(|count| count as f64).ok().or_else(|| number.trim().parse().ok())?;
    (number >= 0.0).then_some(number * factor)
}

/// Bytes, with units that are powers of 1024 however they are spelled.
pub(super) fn memory(text: &str) -> Parsed<u64> {
    let factor = |unit: &str| {
        let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
        ["", "k", "m", "g", "t", "p"]
            .iter()
            .position(|known| *known == prefix)
            .map(|power| 1024f64.powi(power as i32))
    };
    let bytes = quantity(text, factor).filter(|&bytes| bytes >= 1024.0);
    bytes
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected an amount of at least 1K, such as 512M or 8GiB".into())
}

pub(super) fn duration(text: &str) -> Parsed<Duration> {
    let factor = |unit: &str| match unit {
        "ms" => Some(0.001),
        "" | "s" | "sec" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        "d" => Some(86400.0),
        _ => None,
    };
    let seconds = quantity(text, factor).filter(|&seconds| seconds < 1e9);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a time such as 500ms, 30s, 10m or 2h".into())
}

/// What `--topology`, or the suffix of `--rule`, asks for.
#[derive(Clone, Copy)]
pub(super) enum Surface {
    Named(Topology),
    Board(Shape),
    Unbounded,
}

pub(super) fn surface(text: &str) -> Parsed<Surface> {
    let klein = Topology::KleinBottle { twisted: Edges::Vertical, shifted: false };
    Ok(match text.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
        "plane" => Surface::Named(Topology::Plane),
        "torus" => Surface::Named(Topology::Torus),
        "klein" | "kleinbottle" => Surface::Named(klein),
        "cross" | "crosssurface" => Surface::Named(Topology::CrossSurface),
        "sphere" => Surface::Named(Topology::Sphere),
        "unbounded" => Surface::Unbounded,
        name if name.contains(|c: char| c.is_ascii_digit()) => {
            suffix(text.trim_start_matches(':'))?
        }
        _ => {
            return Err("expected plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a whole board \
                in Golly's notation, such as T300+5,200 for a shifted torus"
                .into());
        }
    })
}

/// A topology by its name alone.
pub(super) fn topology(text: &str) -> Parsed<Topology> {
    match surface(text) {
        Ok(Surface::Named(topology)) => Ok(topology),
        _ => Err("expected plane, torus, klein-bottle, cross-surface or sphere".into()),
    }
}

fn suffix(text: &str) -> Parsed<Surface> {
    let shape = Shape::from_suffix(text).map_err(|error| error.to_string())?;
    Ok(shape.map_or(Surface::Unbounded, Surface::Board))
}

pub(super) fn rule(text: &str) -> Parsed<(Rule, Option<Surface>)> {
    let (rule, board) = text.split_once(':').unwrap_or((text, ""));
    let surface = (!board.is_empty()).then(|| suffix(board)).transpose()?;
    Ok((rule.parse::<Rule>().map_err(|error| error.to_string())?, surface))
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
        ] {
            assert_eq!(count(text), Ok(value));
        }
        assert_eq!(count("18446744073709551615"), Ok(u64::MAX));
        for text in ["", "-1", "1.5", "1.000", "1.25e1", "2^64", "1e20", "e3", "ten", "1,000"] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_amounts_and_times() {
        assert_eq!(size("4096"), Ok(Size::new(4096, 4096).unwrap()));
        assert_eq!(size("2^26x64"), Ok(Size::new(1 << 26, 64).unwrap()));
        assert!(size("0x5").is_err() && size("5x").is_err());
        assert_eq!(
            [memory("512M"), memory("8GiB"), memory("1.5gb")],
            [Ok(512 << 20), Ok(8 << 30), Ok(3 << 29)]
        );
        assert!(
            memory("64").is_err()
                && memory("-1G").is_err()
                && memory("1Q").is_err()
                && memory("nan").is_err()
        );
        assert_eq!(
            [duration("10m"), duration("0.5")],
            [Ok(Duration::from_secs(600)), Ok(Duration::from_millis(500))]
        );
        assert!(duration("-1s").is_err() && duration("1e300").is_err());
    }
}

//! `MAP` notation: the table itself in base 64.

use super::counts::point_at;
use super::{CENTRE, Neighbours, Rule, Table};

const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Reads what follows `MAP`.
pub(super) fn parse(text: &str) -> Result<Rule, String> {
    let text = text.trim_end_matches('=');
    let digit = |(position, c)| {
        DIGITS.find(c).ok_or_else(|| format!("{} is not base 64", point_at((position, c))))
    };
    let digits = ("MAP".len() + 1..).zip(text.chars()).map(digit).collect::<Result<Vec<_>, _>>()?;
    let neighbours = match digits.len() {
        86 => Neighbours::Moore,
        22 => Neighbours::Hexagonal,
        6 => Neighbours::VonNeumann,
        count => {
            return Err(format!(
                "it has {count} digits, but needs 86 (Moore), 22 (hexagonal) or 6 (von Neumann)"
            ));
        }
    };
    let table = Table::from_fn(|cells| {
        let counted = (0..9).rev().filter(|bit| (neighbours.mask() | CENTRE) >> bit & 1 == 1);
        let entry = counted.fold(0, |entry, bit| entry << 1 | cells >> bit & 1);
        digits[entry / 6] >> (5 - entry % 6) & 1 == 1
    });
    Ok(Rule { table, name: format!("MAP{text}") })
}

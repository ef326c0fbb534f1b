//! `MAP` notation: the table itself in base 64.

use super::counts::describe_character;
use super::{Rule, Table};

const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Reads what follows `MAP`.
pub(super) fn parse(text: &str) -> Result<Rule, String> {
    let text = text.trim_end_matches('=');
    let digit = |(position, c)| {
        DIGITS
            .find(c)
            .ok_or_else(|| format!("{} is not base 64", describe_character((position, c))))
    };
    let digits = ("MAP".len() + 1..).zip(text.chars()).map(digit).collect::<Result<Vec<_>, _>>()?;
    // The cells that make up an entry's number, from its top bit down.
    let counted: &[usize] = match digits.len() {
        86 => &[8, 7, 6, 5, 4, 3, 2, 1, 0],
        // Golly takes the rows of a hexagonal neighbourhood from the bottom up.
        22 => &[1, 0, 5, 4, 3, 8, 7],
        6 => &[7, 5, 4, 3, 1],
        count => {
            return Err(format!(
                "it has {count} digits, but needs 86 (Moore), 22 (hexagonal) or 6 (von Neumann)"
            ));
        }
    };
    let table = Table::from_fn(|cells| {
        let entry = counted.iter().fold(0, |entry, bit| entry << 1 | cells >> bit & 1);
        digits[entry / 6] >> (5 - entry % 6) & 1 == 1
    });
    Ok(Rule::new(table, &format!("MAP{text}")))
}

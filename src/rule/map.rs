//! `MAP` notation: the table itself in base 64.

use super::counts::describe_character;
use super::{Rule, Table, generations, strip_prefix};

const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The number of digits for each neighbourhood.
const MOORE: usize = 86;
const HEXAGONAL: usize = 22;
const VON_NEUMANN: usize = 6;

/// Reads what follows `MAP`.
pub(super) fn parse(text: &str) -> Result<Rule, String> {
    let text = text.trim_end_matches('=');
    // A slash is also a digit, so only the length tells whether a number of states follows.
    if let Some((table, states)) = generations::split(text)
        && !has_table_length(text)
        && has_table_length(table)
    {
        let states = generations::check_states(states)?;
        let plain = parse(&reorder(table).unwrap_or_else(|| table.into()))?;
        if states == 2 {
            return Ok(plain);
        }
        let name = format!("MAP{}/{states}", table.trim_end_matches('='));
        return Ok(Rule::of_table(*plain.table(), states, &name));
    }
    let digits = digits(text)?;
    // The cells that make up an entry's number, from its top bit down.
    let counted: &[usize] = match digits.len() {
        MOORE => &[8, 7, 6, 5, 4, 3, 2, 1, 0],
        // Golly takes the rows of a hexagonal neighbourhood from the bottom up.
        HEXAGONAL => &[1, 0, 5, 4, 3, 8, 7],
        VON_NEUMANN => &[7, 5, 4, 3, 1],
        count => {
            return Err(format!(
                "it has {count} digits, but needs 86 (Moore), 22 (hexagonal) or 6 (von Neumann)"
            ));
        }
    };
    let table = Table::from_fn(|cells| {
        let number = counted.iter().fold(0, |number, bit| number << 1 | cells >> bit & 1);
        entry(&digits, number) == 1
    });
    Ok(Rule::of_table(table, 2, &format!("MAP{text}")))
}

/// The name of any table with so many `states`.
pub(super) fn write(table: &Table, states: u16) -> String {
    let digits = to_digits(512, |cells| table.get(cells));
    if states == 2 { format!("MAP{digits}") } else { format!("MAP{digits}/{states}") }
}

/// The two-state rule that does what `rule` does as a part of a multi-state one. They differ only
/// for a hexagonal MAP, whose rows Golly's multi-state algorithms take from the top down.
pub(crate) fn from_reading_order(rule: &str) -> String {
    let reordered = strip_prefix(rule.trim(), "MAP").and_then(reorder);
    reordered.map_or_else(|| rule.into(), |table| format!("MAP{table}"))
}

/// Swaps the top and bottom rows of each neighbourhood, if `text` is a hexagonal table.
fn reorder(text: &str) -> Option<String> {
    let digits = digits(text.trim_end_matches('=')).ok().filter(|all| all.len() == HEXAGONAL)?;
    let swapped = |number: usize| (number & 0b11) << 5 | number & 0b11100 | number >> 5;
    Some(to_digits(128, |number| entry(&digits, swapped(number)) == 1))
}

fn to_digits(entries: usize, entry: impl Fn(usize) -> bool) -> String {
    let mut digits = vec![0; entries.div_ceil(6)];
    for number in 0..entries {
        digits[number / 6] |= usize::from(entry(number)) << (5 - number % 6);
    }
    digits.into_iter().map(|digit| char::from(DIGITS.as_bytes()[digit])).collect()
}

fn has_table_length(text: &str) -> bool {
    matches!(text.trim_end_matches('=').len(), MOORE | HEXAGONAL | VON_NEUMANN)
}

fn digits(text: &str) -> Result<Vec<usize>, String> {
    let digit = |(position, c)| {
        DIGITS
            .find(c)
            .ok_or_else(|| format!("{} is not base 64", describe_character((position, c))))
    };
    ("MAP".len() + 1..).zip(text.chars()).map(digit).collect()
}

fn entry(digits: &[usize], number: usize) -> usize {
    digits[number / 6] >> (5 - number % 6) & 1
}

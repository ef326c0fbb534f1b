//! Generations notation, which adds a number of states to a rule on the 3×3 neighbourhood.

use super::strip_prefix;

/// Splits text such as `23/3/4` or `B3/S23/C4` into the rule and the number of states.
pub(super) fn split(text: &str) -> Option<(&str, u32)> {
    let (rule, states) = text.rsplit_once(['/', '_'])?;
    let states = states.strip_prefix(['C', 'c', 'G', 'g']).unwrap_or(states);
    Some((rule, states.parse().ok()?))
}

/// The birth and survival counts of `text` with any `H` or `V`, and its number of states. It may be
/// written as Golly's `23/3/4H` or as Catagolue's `g4b3s23h`.
pub(super) fn split_counts(text: &str) -> (String, u32) {
    if let Some(rest) = strip_prefix(text, "g") {
        let counts = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Ok(states) = rest[..rest.len() - counts.len()].parse() {
            return (counts.trim_start_matches(['/', '_']).into(), states);
        }
    }
    let body = text.strip_suffix(['H', 'h', 'V', 'v']).unwrap_or(text);
    match split(body).filter(|(counts, _)| counts.contains(['/', '_'])) {
        Some((counts, states)) => (format!("{counts}{}", &text[body.len()..]), states),
        None => (text.into(), 2),
    }
}

pub(super) fn check_states(states: u32) -> Result<u16, String> {
    match states {
        2..=256 => Ok(states as u16),
        _ => Err(format!("it has {states} states, but a rule has from 2 to 256")),
    }
}

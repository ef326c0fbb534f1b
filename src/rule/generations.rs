//! Generations notation, which ends in a number of states. With two, it is an ordinary rule.

pub(super) const MULTI_STATE: &str =
    "it is a multi-state rule (Generations); only two-state rules run";

/// Splits text such as `23/3/4` or `B3/S23/C4` into the rule and the number of states.
pub(super) fn split(text: &str) -> Option<(&str, u32)> {
    let (rule, states) = text.rsplit_once(['/', '_'])?;
    let states = states.strip_prefix(['C', 'c', 'G', 'g']).unwrap_or(states);
    Some((rule, states.parse().ok()?))
}

/// `23/3H` for `23/3/2H`, or `None` if `text` is not birth and survival counts with two states.
pub(super) fn without_states(text: &str) -> Option<String> {
    let body = text.strip_suffix(['H', 'h', 'V', 'v']).unwrap_or(text);
    let (rule, states) = split(body)?;
    let neighbours = &text[body.len()..];
    (states == 2 && rule.contains(['/', '_'])).then(|| format!("{rule}{neighbours}"))
}

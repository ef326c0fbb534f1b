//! Rules known by name, and the families that lifegrid does not run.

use super::generations::MULTI_STATE;

const NAMES: [(&str, &str); 27] = [
    ("life", "B3/S23"),
    ("conway", "B3/S23"),
    ("conwaylife", "B3/S23"),
    ("conwayslife", "B3/S23"),
    ("gameoflife", "B3/S23"),
    ("2x2", "B36/S125"),
    ("34life", "B34/S34"),
    ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"),
    ("coral", "B3/S45678"),
    ("dayandnight", "B3678/S34678"),
    ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("drylife", "B37/S23"),
    ("gnarl", "B1/S1"),
    ("highlife", "B36/S23"),
    ("justfriends", "B2-a/S12"),
    ("lifewithoutdeath", "B3/S012345678"),
    ("longlife", "B345/S5"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("replicator", "B1357/S1357"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("tlife", "B3/S2-i34q"),
];

/// The notation for a name, whatever its case and punctuation.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    let plain = name.to_ascii_lowercase().replace(['\'', '’', '&', '-', '_'], "");
    NAMES.iter().find(|(known, _)| *known == plain).map(|(_, notation)| *notation)
}

/// Why text that is no birth and survival rule cannot be run, if it is a rule of another family.
pub(super) fn unsupported(rule: &str) -> Option<&'static str> {
    let rule = rule.to_ascii_lowercase();
    let numbered = |prefix| {
        rule.strip_prefix(prefix)
            .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let word = rule.len() > 2 && rule.bytes().take(2).all(|byte| byte.is_ascii_alphabetic());
    if numbered("r") || rule.split(',').count() == 5 {
        Some(
            "it is a larger-range rule (Larger than Life); only rules on the 3x3 neighbourhood run",
        )
    } else if numbered("g") || rule.matches('/').count() == 2 {
        Some(MULTI_STATE)
    } else if word && !rule.contains('/') && !numbered("bs") && !numbered("sb") {
        Some(
            "it is not a known name: if it names a multi-state rule or a rule table, it cannot run; otherwise write it as in B3/S23",
        )
    } else {
        None
    }
}

//! Rules known by name.

use super::strip_prefix;

pub(super) const UNKNOWN: &str = "it is not a known name, and rule tables such as WireWorld do not \
    run; write any other rule as in B3/S23, 345/2/4 or R5,C0,M1,S34..58,B34..45,NM";

const NAMES: &[(&str, &str)] = &[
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
    ("banners", "2367/3457/5"),
    ("bloomerang", "234/34678/24"),
    ("briansbrain", "/2/3"),
    ("caterpillars", "124567/378/4"),
    ("cooties", "23/2/8"),
    ("fireworks", "2/13/21"),
    ("frogs", "12/34/3"),
    ("lava", "12345/45678/8"),
    ("lines", "012345/458/3"),
    ("starwars", "345/2/4"),
    ("sticks", "3456/2/6"),
    ("transers", "345/26/5"),
    ("xtasy", "1456/2356/16"),
    ("bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("boscosrule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("modernart", "R10,C255,M1,S2..3,B3..3,NM"),
    ("waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

/// The notation for a name, whatever its case and punctuation.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    let plain = name.to_ascii_lowercase().replace(['\'', '’', '&', '-', '_'], "");
    NAMES.iter().find(|(known, _)| *known == plain).map(|(_, notation)| *notation)
}

/// Whether text that is no rule is meant as a name.
pub(super) fn is_name(text: &str) -> bool {
    let is_numbered = |prefix| {
        strip_prefix(text, prefix)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_word = text.len() > 2 && text.bytes().take(2).all(|byte| byte.is_ascii_alphabetic());
    is_word && !text.contains('/') && !is_numbered("bs") && !is_numbered("sb")
}

//! What the best known objects of B3/S23 are called. The names are those of the LifeWiki.

use super::{Phases, Space};
use crate::rule::{Rule, Table};

const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xs6_696", "beehive"),
    ("xs7_2596", "loaf"),
    ("xs5_253", "boat"),
    ("xs6_356", "ship"),
    ("xs4_252", "tub"),
    ("xs8_6996", "pond"),
    ("xs7_25ac", "long boat"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs6_25a4", "barge"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs8_69ic", "mango"),
    ("xs7_178c", "eater 1"),
    ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xs14_69bqic", "paperclip"),
    ("xs8_35ac", "long ship"),
    ("xs9_31ego", "integral sign"),
    ("xs8_3pm", "shillelagh"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs6_bd", "snake"),
    ("xs14_g88b96z123", "big S"),
    ("xs16_g88m996z1221", "bi-pond"),
    ("xs9_178ko", "trans-boat with tail"),
    ("xs11_g8o652z11", "boat tie ship"),
    ("xs9_4aar", "hat"),
    ("xs10_35ako", "very long ship"),
    ("xs9_25ako", "very long boat"),
    ("xs8_178k8", "tub with tail"),
    ("xs12_raar", "mirrored table"),
    ("xs18_rhe0ehr", "dead spark coil"),
    ("xs8_312ko", "canoe"),
    ("xs16_j1u0696z11", "beehive on dock"),
    ("xs14_6970796", "cis-mirrored bun"),
    ("xs15_354cgc453", "moose antlers"),
    ("xs10_32qr", "block on table"),
    ("xs14_j1u066z11", "block on dock"),
    ("xs16_69egmiczx1", "scorpion"),
    ("xs10_178kk8", "beehive with tail"),
    ("xs17_2ege1ege2", "twin hat"),
    ("xs10_69ar", "loop"),
    ("xs7_3lo", "long snake"),
    ("xs14_69bo8a6", "fourteener"),
    ("xs14_39e0e93", "cis-mirrored bookend"),
    ("xs9_178kc", "cis-boat with tail"),
    ("xs14_6is079c", "cis-rotated bookend"),
    ("xs11_g0s453z11", "elevener"),
    ("xs20_3lkkl3z32w23", "mirrored dock"),
    ("xs12_330f96", "block on cap"),
    ("xs11_ggm952z1", "trans-loaf with tail"),
    ("xs10_358gkc", "cis-shillelagh"),
    ("xs14_69e0eic", "trans-mirrored bun"),
    ("xs12_330fho", "trans-block on long bookend"),
    ("xs10_g0s252z11", "tub with nine"),
    ("xs10_0drz32", "broken snake"),
    ("xs14_39e0eic", "trans-bookend and bun"),
    ("xs12_178c453", "eater head siamese eater tail"),
    ("xs12_178br", "block on cover"),
    ("xs15_j1u06a4z11", "cis-boat on dock"),
    ("xs12_3hu066", "cis-block on long bookend"),
    ("xs8_31248c", "very long snake"),
    ("xs10_3215ac", "boat with long tail"),
    ("xs9_312453", "long shillelagh"),
    ("xs13_g88m96z121", "beehive at loaf"),
    ("xs15_259e0eic", "trans-bun and wing"),
    ("xs10_3542ac", "long integral"),
    ("xs9_25a84c", "tub with long tail"),
    ("xs14_39e0e96", "cis-bookend and bun"),
    ("xs8_32qk", "hook with tail"),
    ("xs11_69lic", "loaf siamese loaf"),
    ("xs9_g0g853z11", "long canoe"),
    ("xs11_178jd", "eleven loop"),
    ("xs13_4a960ui", "cis-loaf on table"),
    ("xs11_178kic", "cis-loaf with tail"),
    ("xs16_69bob96", "symmetric scorpion"),
    ("xs10_1784ko", "claw with tail"),
    ("xs15_3lkm96z01", "bee hat"),
    ("xs18_69is0si96", "cis-mirrored dove"),
    ("xs14_g8o0e96z121", "trans-rotated bun"),
    ("xs16_259e0e952", "cis-mirrored wing"),
    ("xp2_7", "blinker"),
    ("xp2_7e", "toad"),
    ("xp2_318c", "beacon"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp2_2a54", "clock"),
    ("xp2_31ago", "bipole"),
    ("xp2_g0k053z11", "tripole"),
    ("xp2_0g0k053z32", "quadpole"),
    ("xp2_g8gid1e8z1226", "great on-off"),
    ("xp2_rhewehr", "spark coil"),
    ("xp3_695qc8zx33", "jam"),
    ("xp3_4hh186z07", "caterer"),
    ("xp4_37bkic", "mold"),
    ("xp4_ssj3744zw3", "mazing"),
    ("xp4_8eh5e0e5he8z178a707a871", "cloverleaf"),
    ("xp5_idiidiz01w1", "octagon 2"),
    ("xp6_ccb7w66z066", "unix"),
    ("xp6_g80e55e08gz120ekke021", "A for all"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp8_g3jgz1ut", "blocker"),
    ("xp8_2erore2z07x7", "smiley"),
    ("xp14_j9d0d9j", "tumbler"),
    ("xp30_w33z8kqrqk8zzzw33", "cis-queen bee shuttle"),
    ("xp30_w33z8kqrqk8zzzx33", "trans-queen bee shuttle"),
    ("xq4_153", "glider"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "block-laying switch engine"),
    ("yl384_1_59_7aeb1999980c43b4945fb7fcdb023326", "glider-producing switch engine"),
];

/// The name of the object with this `apgcode`. Under another rule it has one only if it has `phases`,
/// and they are those that it has under B3/S23.
pub(crate) fn common_name(
    apgcode: &str,
    table: &Table,
    phases: Option<&Phases>,
) -> Option<&'static str> {
    let &(_, name) = NAMES.iter().find(|&&(known, _)| known == apgcode)?;
    let life = Space::unbounded(Rule::default().table());
    let is_as_in_life = |phases: &Phases| {
        (1..).zip(&phases.patterns).all(|(next, it)| life.step(it) == phases.at(next, (0, 0)))
    };
    (table.is_life() || phases.is_some_and(is_as_in_life)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::super::{apgcode, separate};
    use super::*;

    #[test]
    fn each_code_is_that_of_one_whole_object() {
        let life = Space::unbounded(Rule::default().table());
        for (code, name) in NAMES.iter().filter(|(code, _)| code.starts_with('x')) {
            let pattern = apgcode::read(code.as_bytes()).unwrap();
            let (found, phases) = apgcode::find(&life, &pattern, 30, &|_| Ok(())).unwrap().unwrap();
            assert_eq!((&*found, separate(&life, &phases).len()), (*code, 1), "{name}");
        }
    }
}

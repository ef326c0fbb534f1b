//! Rules for property tests.

use proptest::prelude::*;

use super::{Randomness, Rule};

/// Life, Life-like, isotropic, hexagonal, von Neumann and arbitrary rules.
pub(crate) fn any_rule() -> impl Strategy<Value = Rule> {
    let counts = "0?1?2?3?4?5?6?7?8?";
    let lettered =
        "0?(1c?)?(2-?a?c?i?k?)?(3-?e?j?n?q?r?y?)?(4-?a?k?t?w?z?)?(5c?i?j?)?(6-?e?n?)?(7e?)?8?";
    let spelled = |pattern: String| proptest::string::string_regex(&pattern).unwrap();
    let texts = prop_oneof![
        spelled("B3/S23".into()),
        spelled(format!("B{counts}/S{counts}")),
        spelled(format!("B{lettered}/S{lettered}")),
        spelled("B0?1?2?3?4?/S0?1?2?3?4?[HV]".into()),
        spelled("B1?(2-?[mop])?(3[mop])?/S(2[mop])?3?(4-?[mop])?5?6?H".into()),
        spelled("MAP[A-Za-z0-9+/]{86}".into()),
    ];
    texts.prop_map(|text| text.parse().unwrap())
}

/// Generations, Larger than Life and random updates, alone and together.
pub(crate) fn any_wider_rule() -> impl Strategy<Value = Rule> {
    let states = || prop_oneof![2..6u16, 2..=256u16];
    let generations = (any_rule(), states()).prop_map(|(rule, states)| Rule { states, ..rule });
    let ranges = prop_oneof![4 => 2..10u32, 1 => 10..70u32];
    let shares = || proptest::collection::vec(0.0..0.7f64, 0..7);
    let larger = (ranges, states(), "[MNC]", shares(), shares()).prop_map(
        |(range, states, letter, survival, birth)| {
            let cells = f64::from(range * range) * if letter == "N" { 2.0 } else { 3.0 };
            let list = |mut shares: Vec<f64>| {
                shares.sort_by(f64::total_cmp);
                let run =
                    |it: &[f64]| format!("{:.0}-{:.0}", cells * it[0], cells * it[it.len() - 1]);
                shares.chunks(2).map(run).collect::<Vec<_>>().join(",")
            };
            format!("R{range},C{states},S{},B{},N{letter}", list(survival), list(birth))
                .parse()
                .unwrap()
        },
    );
    let chance = || prop_oneof![Just(0.0), 0.0..0.01, 0.0..=1.0];
    let randomness = (chance(), chance(), any::<u64>())
        .prop_map(|(kept, noise, seed)| Randomness::new(1.0 - kept, noise, seed).unwrap());
    (prop_oneof![generations, larger], proptest::option::weighted(0.4, randomness))
        .prop_map(|(rule, randomness)| randomness.into_iter().fold(rule, Rule::with_randomness))
}

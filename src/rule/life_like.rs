//! Life-like rules as 20 bits, which are quick enough to give each of a million boards its own.

use super::{CENTRE, Rule, Table};

/// A rule that knows only the centre `c` and the total `t` of all nine cells. Bit `2t + c` is the next
/// state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LifeLike(pub u32);

/// The neighbourhoods that each of those bits stands for.
const NEIGHBOURHOODS: [[u64; 8]; 20] = {
    let mut tables = [[0; 8]; 20];
    let mut cells = 0usize;
    while cells < 512 {
        let bit = 2 * cells.count_ones() as usize + cells / CENTRE % 2;
        tables[bit][cells / 64] |= 1 << (cells % 64);
        cells += 1;
    }
    tables
};

impl LifeLike {
    /// `None` if the places of the neighbours matter.
    pub fn of(table: &Table) -> Option<Self> {
        let mut bits = 0;
        for count in 0..9 {
            let neighbours = (1 << count) - 1;
            let cells = neighbours & (CENTRE - 1) | (neighbours & !(CENTRE - 1)) << 1;
            bits |= u32::from(table.get(cells)) << (2 * count);
            bits |= u32::from(table.get(cells | CENTRE)) << (2 * count + 3);
        }
        Some(Self(bits)).filter(|it| it.table() == *table)
    }

    fn table(self) -> Table {
        let mut words = [0; 8];
        for (bit, own) in NEIGHBOURHOODS.iter().enumerate() {
            let mask = u64::from(self.0 >> bit & 1).wrapping_neg();
            words.iter_mut().zip(own).for_each(|(word, own)| *word |= own & mask);
        }
        Table(words)
    }
}

/// A shortcut for a rule in canonical form, such as `B36/S23`. Any other text is for the full parser.
pub(super) fn parse(text: &str) -> Option<Rule> {
    let (birth, survival) = text.strip_prefix('B')?.split_once('/')?;
    let bits = |counts: &str| {
        counts.bytes().try_fold(0u32, |bits, digit| {
            let bit = 1 << (2 * digit.checked_sub(b'0').filter(|&count| count <= 8)?);
            (bit > bits).then_some(bits | bit)
        })
    };
    let rule = LifeLike(bits(birth)? | bits(survival.strip_prefix('S')?)? << 3);
    Some(Rule::of_table(rule.table(), 2, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_gives_what_the_full_parser_does() {
        let counts = |set: u32| -> String {
            (b'0'..=b'8').filter(|digit| set >> (digit - b'0') & 1 == 1).map(char::from).collect()
        };
        for sets in (0..1 << 18).step_by(97).chain([(1 << 18) - 1]) {
            let text = format!("B{}/S{}", counts(sets), counts(sets >> 9));
            let full: Rule = text.to_lowercase().parse().unwrap();
            let quick = parse(&text).unwrap();
            assert_eq!((&quick, quick.to_string()), (&full, full.to_string()));
            assert!(LifeLike::of(full.table()).is_some());
        }
        for text in ["B63/S23", "B33/S", "B9/S", "B2a/S", "B2/S34H", "B3/S23/4", "B3/S23 "] {
            assert_eq!(parse(text), None, "{text}");
        }
        assert_eq!(LifeLike::of("B2-a/S12".parse::<Rule>().unwrap().table()), None);
    }
}

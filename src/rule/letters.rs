//! Alan Hensel's letters, which name the arrangements of neighbours up to rotation and reflection, and
//! Paul Callahan's for the hexagonal neighbourhood.

use super::Neighbours;

/// The neighbours clockwise from the north, as bits of a neighbourhood.
const CLOCKWISE: [usize; 8] = [7, 6, 3, 0, 1, 2, 5, 8];

/// Likewise the six of a hexagonal cell, which lacks the north-east and the south-west.
const HEXAGONAL_CLOCKWISE: [usize; 6] = [7, 3, 0, 1, 5, 8];

/// One arrangement for each letter with 1 to 4 neighbours: the live ones, numbered clockwise from
/// 0 in the north. With 5 to 7 neighbours, a letter names the dead ones.
const ARRANGEMENTS: [(char, &[u32]); 31] = [
    ('c', &[1]),
    ('e', &[0]),
    ('a', &[0, 1]),
    ('c', &[1, 3]),
    ('e', &[0, 2]),
    ('i', &[0, 4]),
    ('k', &[0, 3]),
    ('n', &[1, 5]),
    ('a', &[0, 1, 2]),
    ('c', &[1, 3, 5]),
    ('e', &[0, 2, 4]),
    ('i', &[1, 2, 3]),
    ('j', &[0, 2, 3]),
    ('k', &[0, 2, 5]),
    ('n', &[0, 1, 3]),
    ('q', &[0, 1, 5]),
    ('r', &[0, 1, 4]),
    ('y', &[0, 3, 5]),
    ('a', &[0, 1, 2, 3]),
    ('c', &[1, 3, 5, 7]),
    ('e', &[0, 2, 4, 6]),
    ('i', &[0, 1, 3, 4]),
    ('j', &[0, 1, 4, 6]),
    ('k', &[0, 1, 3, 6]),
    ('n', &[0, 1, 3, 7]),
    ('q', &[0, 1, 2, 5]),
    ('r', &[0, 1, 2, 4]),
    ('t', &[0, 3, 4, 5]),
    ('w', &[0, 1, 5, 6]),
    ('y', &[0, 1, 3, 5]),
    ('z', &[0, 1, 4, 5]),
];

/// The same for a hexagonal cell: meta, ortho and para. With 4 neighbours, a letter names the dead ones.
const HEXAGONAL_ARRANGEMENTS: [(char, &[u32]); 6] = [
    ('m', &[0, 2]),
    ('o', &[0, 1]),
    ('p', &[0, 3]),
    ('m', &[0, 1, 3]),
    ('o', &[0, 1, 2]),
    ('p', &[0, 2, 4]),
];

impl Neighbours {
    fn arrangements(self) -> &'static [(char, &'static [u32])] {
        match self {
            Self::Moore => &ARRANGEMENTS,
            Self::Hexagonal => &HEXAGONAL_ARRANGEMENTS,
            Self::VonNeumann => &[],
        }
    }

    /// The letters that may follow `count`, in alphabetical order.
    pub(super) fn letters(self, count: usize) -> impl Iterator<Item = char> {
        let fewer = count.min(self.mask().count_ones() as usize - count);
        let arrangements = self.arrangements().iter();
        arrangements.filter(move |(_, live)| live.len() == fewer).map(|&(letter, _)| letter)
    }

    /// The letter of a neighbourhood, if its count has several arrangements.
    pub(super) fn letter(self, cells: usize) -> Option<char> {
        // A square turns by two places at a time.
        let (ring, step): (&[usize], _) = match self {
            Self::Hexagonal => (&HEXAGONAL_CLOCKWISE, 1),
            _ => (&CLOCKWISE, 2),
        };
        let places = ring.len();
        let count = (cells & self.mask()).count_ones() as usize;
        let named = if 2 * count > places { !cells } else { cells };
        let has = |place: usize| named >> ring[place % places] & 1 == 1;
        let matches = |live: &[u32]| {
            (0..places).step_by(step).any(|turn| {
                live.iter().all(|&place| has(turn + place as usize))
                    || live.iter().all(|&place| has(turn + places - place as usize))
            })
        };
        let mut arrangements = self.arrangements().iter();
        let found =
            arrangements.find(|(_, live)| live.len() == count.min(places - count) && matches(live));
        found.map(|&(letter, _)| letter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_arrangement_has_a_letter() {
        for cells in (0..512usize).filter(|cells| cells & crate::rule::CENTRE == 0) {
            let lettered = (1..8).contains(&cells.count_ones());
            assert_eq!(Neighbours::Moore.letter(cells).is_some(), lettered, "{cells:09b}");
        }
    }
}

//! Alan Hensel's letters, which name the arrangements of neighbours up to rotation and reflection.

/// The neighbours clockwise from the north, as bits of a neighbourhood.
const CLOCKWISE: [usize; 8] = [7, 6, 3, 0, 1, 2, 5, 8];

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

/// The letters that may follow `count`, in alphabetical order.
pub(super) fn of_count(count: usize) -> impl Iterator<Item = char> {
    ARRANGEMENTS
        .iter()
        .filter(move |(_, live)| live.len() == count.min(8 - count))
        .map(|&(letter, _)| letter)
}

/// The letter of a neighbourhood. Those with 0 or 8 neighbours have none.
pub(super) fn of_neighbourhood(cells: usize) -> Option<char> {
    let neighbours = (0..8).fold(0u8, |neighbours, place| {
        neighbours | ((cells >> CLOCKWISE[place] & 1) as u8) << place
    });
    let neighbours = if neighbours.count_ones() > 4 { !neighbours } else { neighbours };
    let mirrored = neighbours.reverse_bits().rotate_left(1);
    let found = ARRANGEMENTS.iter().find(|(_, live)| {
        let example = live.iter().fold(0u8, |example, place| example | 1 << place);
        [0, 2, 4, 6].iter().any(|&turn| [neighbours, mirrored].contains(&example.rotate_left(turn)))
    });
    found.map(|&(letter, _)| letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_arrangement_has_a_letter() {
        for cells in (0..512usize).filter(|cells| cells & crate::rule::CENTRE == 0) {
            let lettered = (1..8).contains(&cells.count_ones());
            assert_eq!(of_neighbourhood(cells).is_some(), lettered, "{cells:09b}");
        }
    }
}

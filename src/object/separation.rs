//! Splitting a cluster into groups that evolve alone as they do together.
//!
//! An *island* is a set of cells, of all phases, that touch in space or from one generation to the
//! next. Two islands can then share only neighbours that are dead and stay so. Such a neighbour is a
//! *contact* if some of its islands would bring it to life without the others. A group of islands
//! evolves alone as it should if it does that at none of its contacts.

use super::{Pattern, Phases, Point, Space};
use crate::rule::{CENTRE, Table};

/// Islands that all depend on each other stay together if they are more than this, or if so many tries
/// do not split them.
const MOST_ISLANDS: usize = 64;
const MOST_TRIES: u32 = 1 << 20;
const MOST_GROUPS: usize = 8;

/// The islands around a dead cell, each with its bits of that cell's neighbourhood.
type Contact = Vec<(usize, usize)>;

/// The first phase of each group, or just of the whole. A group may split further.
pub(crate) fn separate(space: &Space, phases: &Phases) -> Vec<Pattern> {
    let table = &space.table;
    let (mut islands, mut contacts) = find_islands(space, phases);
    // Where one island needs a second and there is no third, they belong together.
    loop {
        contacts.retain_mut(|contact| refresh(contact, &mut islands, table));
        let pairs: Vec<_> = contacts.iter().filter(|contact| contact.len() == 2).collect();
        if pairs.is_empty() {
            break;
        }
        pairs.iter().for_each(|pair| islands.join(pair[0].0, pair[1].0));
    }
    let mut dependent = islands.clone();
    for contact in &contacts {
        contact.iter().for_each(|&(island, _)| dependent.join(contact[0].0, island));
    }
    let first = &phases.patterns[0];
    let independent = split(first, |cell| dependent.root(cell));
    if independent.len() > 1 || contacts.is_empty() {
        return independent;
    }
    let mut roots: Vec<_> = contacts.iter().flatten().map(|&(island, _)| island).collect();
    roots.sort_unstable();
    roots.dedup();
    let number = |island| roots.partition_point(|&root| root < island);
    contacts.iter_mut().flatten().for_each(|(island, _)| *island = number(*island));
    match Grouping::find(roots.len(), contacts, table) {
        Some(groups) => split(first, |cell| groups[number(islands.root(cell))]),
        None => independent,
    }
}

fn split(pattern: &Pattern, mut group_of: impl FnMut(usize) -> usize) -> Vec<Pattern> {
    let mut cells: Vec<_> =
        (0..).zip(pattern.cells()).map(|(at, &it)| (group_of(at), it)).collect();
    cells.sort_unstable();
    cells.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|it| it.1).collect()).collect()
}

/// The cells are numbered through all the phases.
fn find_islands(space: &Space, phases: &Phases) -> (Sets, Vec<Contact>) {
    let total = phases.patterns.iter().map(Pattern::population).sum();
    let mut islands = Sets((0..total).collect());
    let mut contacts = Vec::new();
    let mut neighbours: Vec<(Point, usize, usize)> = Vec::new();
    let mut start = 0;
    for (generation, pattern) in (0..).zip(&phases.patterns) {
        neighbours.clear();
        // With one direction after another, the list is nine sorted runs.
        for bit in 0..9 {
            for (number, cell) in (start..).zip(pattern.cells()) {
                let place = space.place(cell.moved((bit % 3 - 1, bit / 3 - 1)));
                neighbours.extend(place.map(|place| (place, number, 1 << bit)));
            }
        }
        neighbours.sort_by_key(|&(place, ..)| place);
        start = (start + pattern.population()) % total;
        let next = phases.at(generation + 1, (0, 0));
        let mut successors = (start..).zip(next.cells()).peekable();
        for around in neighbours.chunk_by(|a, b| a.0 == b.0) {
            let neighbourhood = around.iter().fold(0, |all, it| all | it.2);
            let successor = successors.next_if(|&(_, &cell)| cell == around[0].0).map(|it| it.0);
            if successor.is_some() || neighbourhood & CENTRE != 0 {
                let cells = around.iter().map(|it| it.1).chain(successor);
                cells.for_each(|cell| islands.join(around[0].1, cell));
            } else if around.len() > 1 {
                let mut contact = around.iter().map(|&(_, cell, bit)| (cell, bit)).collect();
                contacts
                    .extend(refresh(&mut contact, &mut islands, &space.table).then_some(contact));
            }
        }
    }
    (islands, contacts)
}

/// Names each of the `islands` of a `contact` once, and says whether it still is one.
fn refresh(contact: &mut Contact, islands: &mut Sets, table: &Table) -> bool {
    contact.iter_mut().for_each(|(cell, _)| *cell = islands.root(*cell));
    contact.sort_unstable();
    contact.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 |= if is_same { later.1 } else { 0 };
        is_same
    });
    (1..1 << contact.len()).any(|chosen: usize| {
        let some = contact.iter().enumerate().filter(|(index, _)| chosen >> index & 1 == 1);
        table.get(some.fold(0, |all, (_, it)| all | it.1))
    })
}

/// Disjoint sets of numbers.
#[derive(Clone)]
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, first: usize, second: usize) {
        let [first, second] = [first, second].map(|member| self.root(member));
        self.0[first.max(second)] = first.min(second);
    }
}

/// A search for the fewest groups, but at least two, into which some islands can be put.
struct Grouping<'a> {
    table: &'a Table,
    /// For each island, the contacts of which it is the last.
    contacts: Vec<Vec<Contact>>,
    /// Those of the first islands.
    groups: Vec<usize>,
    tries: u32,
}

impl<'a> Grouping<'a> {
    fn find(islands: usize, contacts: Vec<Contact>, table: &'a Table) -> Option<Vec<usize>> {
        if islands > MOST_ISLANDS {
            return None;
        }
        let mut search = Self { table, contacts: vec![vec![]; islands], groups: vec![], tries: 0 };
        for contact in contacts {
            search.contacts[contact[contact.len() - 1].0].push(contact);
        }
        (2..=MOST_GROUPS.min(islands))
            .any(|count| search.complete(0, count))
            .then_some(search.groups)
    }

    /// Places the other islands, when the first ones have `used` so many of `count` groups.
    fn complete(&mut self, used: usize, count: usize) -> bool {
        let island = self.groups.len();
        if island == self.contacts.len() {
            return used == count;
        }
        for group in 0..count.min(used + 1) {
            self.tries += 1;
            self.groups.push(group);
            if self.tries < MOST_TRIES
                && self.contacts[island].iter().all(|contact| self.stays_dead(contact))
                && self.complete(used.max(group + 1), count)
            {
                return true;
            }
            self.groups.pop();
        }
        false
    }

    fn stays_dead(&self, contact: &Contact) -> bool {
        let mut neighbourhoods = [0; MOST_GROUPS];
        contact.iter().for_each(|&(island, bits)| neighbourhoods[self.groups[island]] |= bits);
        !neighbourhoods.iter().any(|&neighbourhood| self.table.get(neighbourhood))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;

    #[test]
    fn islands_may_fall_into_three_groups_and_into_no_two() {
        let life = Rule::default();
        // Any two of these islands give the cell three neighbours, and all three give it more.
        let contact = |masks: [usize; 3]| (0..).zip(masks).collect::<Contact>();
        let contacts =
            vec![contact([0b1, 0b110, 0b11_000_000]), contact([0b110, 0b1, 0b11_000_000])];
        assert_eq!(Grouping::find(3, contacts[..1].to_vec(), life.table()), Some(vec![0, 1, 1]));
        assert_eq!(Grouping::find(3, contacts, life.table()), Some(vec![0, 1, 2]));
    }
}

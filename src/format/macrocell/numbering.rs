//! Giving each node its number, which is that of its line, and remembering it.

use foldhash::HashMap;

use super::LEAF;

/// Numbers are forgotten when there are this many, which only makes the file longer. These do not
/// follow the memory budget, so that the bytes do not either. Each just fills a map.
const MOST_LEAVES: usize = 7 << 15;
const MOST_BRANCHES: usize = 7 << 14;
/// Numbers above this count from the start of a piece, whose place in the file is not known yet.
const PIECE_START: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub level: u32,
    /// A leaf has its cells in the first.
    pub quarters: [u64; 4],
}

/// The numbers of some nodes.
#[derive(Default)]
pub(super) struct Known {
    leaves: HashMap<u64, u64>,
    /// A number has one level, so a branch is told by its quarters alone.
    branches: HashMap<[u64; 4], u64>,
}

#[derive(Default)]
pub(super) struct Numbering<'a> {
    /// The latest ones, which have not been written yet.
    pub nodes: Vec<Node>,
    pub last: u64,
    pub known: Known,
    /// Those at the start of the file, which every piece may use.
    common: Option<&'a Known>,
}

/// The number in the file of a node, if its piece follows the node `before`.
pub(super) fn in_file(number: u64, before: u64) -> u64 {
    if number > PIECE_START { number - PIECE_START + before } else { number }
}

impl<'a> Numbering<'a> {
    /// Begins anew, for a piece that is numbered apart from all but the `common` nodes.
    pub fn start_piece(&mut self, common: &'a Known) {
        self.nodes.clear();
        self.known.leaves.clear();
        self.known.branches.clear();
        self.last = PIECE_START;
        self.common = Some(common);
    }

    /// The number of a leaf, which is added first if it is not known.
    pub fn leaf(&mut self, cells: u64) -> u64 {
        if cells == 0 {
            return 0;
        }
        let find = |known: &Known| known.leaves.get(&cells).copied();
        if let Some(number) = self.common.and_then(find).or_else(|| find(&self.known)) {
            return number;
        }
        if self.known.leaves.len() == MOST_LEAVES {
            self.known.leaves.clear();
        }
        let number = self.add(LEAF, [cells, 0, 0, 0]);
        self.known.leaves.insert(cells, number);
        number
    }

    /// Likewise for a branch.
    pub fn branch(&mut self, level: u32, quarters: [u64; 4]) -> u64 {
        if quarters == [0; 4] {
            return 0;
        }
        let find = |known: &Known| known.branches.get(&quarters).copied();
        let common = self.common.filter(|_| quarters.iter().all(|&number| number < PIECE_START));
        if let Some(number) = common.and_then(find).or_else(|| find(&self.known)) {
            return number;
        }
        if self.known.branches.len() == MOST_BRANCHES {
            self.known.branches.clear();
        }
        let number = self.add(level, quarters);
        self.known.branches.insert(quarters, number);
        number
    }

    /// Adds a node whose number the caller will remember.
    pub fn add(&mut self, level: u32, quarters: [u64; 4]) -> u64 {
        self.nodes.push(Node { level, quarters });
        self.last += 1;
        self.last
    }

    /// The number of the node of a `level` that is the low bits of the first `rows`, from bit `x` on.
    pub fn square(&mut self, level: u32, rows: &[u64], x: u32) -> u64 {
        if level == LEAF {
            return self.leaf(u64::from_le_bytes(std::array::from_fn(|y| (rows[y] >> x) as u8)));
        }
        let half = 1 << (level - 1);
        let columns = rows[..2 * half as usize].iter().fold(0, |any, row| any | row);
        if columns >> x << (64 - 2 * half) == 0 {
            return 0;
        }
        let quarters = [(0, 0), (half, 0), (0, half), (half, half)]
            .map(|(right, down)| self.square(level - 1, &rows[down as usize..], x + right));
        self.branch(level, quarters)
    }
}

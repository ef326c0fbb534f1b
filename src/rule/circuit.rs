//! A rule's table as a circuit that the kernel can run on vectors.

use super::{CENTRE, LIFE, Table};

/// The gates that compute a rule. The kinds are listed from the fastest to the most general, and a
/// rule gets the first that can express it, however the rule was written.
#[derive(Clone)]
pub(crate) enum Circuit {
    /// B3/S23, which has a circuit of its own.
    Life,
    Counts(Counts),
    Diagram(Diagram),
}

impl Circuit {
    pub fn new(table: &Table) -> Self {
        if table == LIFE.table() {
            Self::Life
        } else if let Some(counts) = Counts::new(table) {
            Self::Counts(counts)
        } else {
            Self::Diagram(Diagram::new(table))
        }
    }

    /// The time that a cell takes, roughly, with B3/S23 as 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Life => 1.0,
            Self::Counts(_) => 1.5,
            Self::Diagram(_) => 20.0,
        }
    }
}

/// A Life-like rule, as a function of the centre and of the total of all nine cells.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    /// The next state of a dead centre and of a live one, by the total modulo 8.
    pub tables: [u8; 2],
    /// Whether each table's answer is to be flipped when the total is 8 or 9.
    pub flips: [bool; 2],
}

impl Counts {
    /// Returns `None` if the rule depends on where the neighbours are, and not only on how many.
    fn new(table: &Table) -> Option<Self> {
        // The next state in one sample neighbourhood with that many neighbours.
        let next = |centre: usize, neighbours: u32| {
            let cells = (1 << neighbours) - 1;
            table.get(cells & 15 | (cells & !15) << 1 | centre)
        };
        let by_counts =
            Table::from_fn(|cells| next(cells & CENTRE, (cells & !CENTRE).count_ones()));
        let states = |centre| {
            (0..8).fold(0, |states, neighbours| {
                states | u8::from(next(centre, neighbours)) << neighbours
            })
        };
        let flips = [0, CENTRE].map(|centre| next(centre, 0) != next(centre, 8));
        // With a live centre the total is never 0, so that entry serves a total of 8 alone.
        let if_alive = u8::rotate_left(states(CENTRE), 1) ^ u8::from(flips[1]);
        (by_counts == *table).then_some(Self { tables: [states(0), if_alive], flips })
    }
}

/// Any rule, as a decision diagram in three layers.
///
/// Two nodes are joined as `low ^ (cell & high)`, which is one three-input gate or two plain ones,
/// where a multiplexer would take three. Nodes are numbered in the order of computing:
///
/// 1. the 16 functions of two cells, by the coefficients of 1, the first, the second and both;
/// 2. the `branches`, each of which joins 16 of those by four more cells;
/// 3. the `root`, which joins eight nodes by the last three cells.
///
/// A layer between the first two would share more, but storing a node costs more than it saves.
#[derive(Clone)]
pub(crate) struct Diagram {
    /// The cells in the order in which the layers use them, as bits of a neighbourhood.
    pub cells: [u8; 9],
    pub branches: Vec<[u8; 16]>,
    pub root: [u8; 8],
}

impl Diagram {
    pub const FUNCTIONS_OF_TWO: usize = 16;

    /// Tries every choice of the root's cells, and keeps the one with the fewest branches.
    fn new(table: &Table) -> Self {
        // This rewrites the table in algebraic normal form, as an XOR of products of cells. Each
        // entry says whether the product of that subset of the cells is one of the terms.
        let mut products: [bool; 512] = std::array::from_fn(|cells| table.get(cells));
        for bit in (0..9).map(|cell| 1 << cell) {
            for subset in (0..512).filter(|subset| subset & bit != 0) {
                products[subset] ^= products[subset ^ bit];
            }
        }
        let with_root = |root: u32| {
            let mut cells = std::array::from_fn(|cell| cell as u8);
            cells.sort_by_key(|cell| root >> cell & 1);
            Self::in_order(&products, cells)
        };
        let roots = (0..512u32).filter(|root| root.count_ones() == 3);
        roots
            .map(with_root)
            .min_by_key(|diagram| diagram.branches.len())
            .expect("there are 84 roots")
    }

    /// Builds the diagram that uses `cells` in the given order. Equal branches are stored once.
    fn in_order(products: &[bool; 512], cells: [u8; 9]) -> Self {
        let product = |index: usize| {
            products[(0..9).fold(0, |subset, place| subset | (index >> place & 1) << cells[place])]
        };
        let of_two = |index: usize| {
            (0..4).fold(0, |node, term| node | u8::from(product(4 * index + term)) << term)
        };
        let mut branches = Vec::new();
        let mut root = [0; 8];
        for (index, node) in root.iter_mut().enumerate() {
            let branch: [u8; 16] = std::array::from_fn(|leaf| of_two(16 * index + leaf));
            // A branch that ignores its four cells is already a node of the first layer.
            if branch[1..] == [0; 15] {
                *node = branch[0];
                continue;
            }
            let position =
                branches.iter().position(|known| *known == branch).unwrap_or(branches.len());
            if position == branches.len() {
                branches.push(branch);
            }
            *node = (Self::FUNCTIONS_OF_TWO + position) as u8;
        }
        Self { cells, branches, root }
    }
}

//! Spelling the lines of nodes, on all threads.

use std::io::Write;
use std::sync::LazyLock;

use super::LEAF;
use super::numbering::{Node, Numbering, in_file};
use crate::error::Result;
use crate::format::pipeline::{Buffer, Pipeline};

/// Nodes are spelt once there are this many.
const PAGE_NODES: usize = 1 << 13;
/// About the most memory that a page takes, which may be all the nodes of a piece.
const PAGE_BYTES: usize = 4 << 20;
/// The longest line, and the overrun of a copy.
const LINE_BYTES: usize = 96;

/// The signs of each row of a leaf, up to its last live cell.
static ROWS: LazyLock<[[u8; 8]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|row| std::array::from_fn(|x| if row >> x & 1 == 1 { b'*' } else { b'.' }))
});

/// The nodes of a file on their way out.
pub(super) struct Listing<'a> {
    pub numbering: Numbering<'static>,
    pages: Pipeline<Page, fn(&mut Page)>,
    out: &'a mut dyn Write,
}

#[derive(Default)]
struct Page {
    nodes: Vec<Node>,
    /// The number of the node before them.
    before: u64,
    text: Buffer,
}

impl<'a> Listing<'a> {
    pub fn new(out: &'a mut dyn Write, budget: u64) -> Self {
        let pages = Pipeline::new(PAGE_BYTES, budget, Page::spell as _);
        Self { numbering: Numbering::default(), pages, out }
    }

    /// Sends on the nodes that have been numbered, if they are many.
    #[inline]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.numbering.nodes.len() >= PAGE_NODES { self.flush() } else { Ok(()) }
    }

    /// Takes the `nodes` of a piece, and returns the number of the node before them.
    pub fn add_piece(&mut self, nodes: &mut Vec<Node>) -> Result<u64> {
        self.flush()?;
        let before = self.numbering.last;
        self.numbering.last += nodes.len() as u64;
        std::mem::swap(&mut self.numbering.nodes, nodes);
        self.flush().map(|()| before)
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        Ok(self.pages.finish(|page| self.out.write_all(page.text.take()))?)
    }

    fn flush(&mut self) -> Result<()> {
        let Numbering { nodes, last, .. } = &mut self.numbering;
        if !nodes.is_empty() {
            let page = self.pages.add(|page| self.out.write_all(page.text.take()))?;
            page.before = *last - nodes.len() as u64;
            std::mem::swap(&mut page.nodes, nodes);
        }
        Ok(())
    }
}

impl Page {
    fn spell(&mut self) {
        let rows = &*ROWS;
        let mut digits = itoa::Buffer::new();
        for Node { level, quarters } in self.nodes.drain(..) {
            let line = self.text.room(LINE_BYTES);
            let mut length = 0;
            if level == LEAF {
                let [cells, ..] = quarters;
                for &row in &cells.to_le_bytes()[..=cells.ilog2() as usize / 8] {
                    line[length..length + 8].copy_from_slice(&rows[usize::from(row)]);
                    length += 9 - row.leading_zeros() as usize;
                    line[length - 1] = b'$';
                }
                length += 1;
            } else {
                let numbers = quarters.map(|number| in_file(number, self.before));
                for number in [level.into()].into_iter().chain(numbers) {
                    let text = digits.format(number).as_bytes();
                    line[length..length + text.len()].copy_from_slice(text);
                    length += text.len() + 1;
                    line[length - 1] = b' ';
                }
            }
            line[length - 1] = b'\n';
            self.text.keep(length);
        }
    }
}

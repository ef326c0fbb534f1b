//! Reading a tree, and drawing it only once it is known to fit.

use super::LEAF;
use crate::board::Rect;
use crate::error::{Error, Remedy, Result, WarningKind, quote};
use crate::format::codec::{Contents, Facts, Source};
use crate::format::drawing::{Drawing, generation};
use crate::format::rle;
use crate::format::scanner::Scanner;
use crate::format::text::{is_blank, trim};

/// Coordinates within the deepest tree fit in an `i128`.
const HIGHEST_LEVEL: u32 = 126;
/// The level of a 64×64 block.
const BLOCK: u32 = 6;

#[derive(Clone, Copy, Default)]
struct Node {
    level: u32,
    /// The cells of a node no larger than a leaf, a byte a row.
    cells: u64,
    /// North-west, north-east, south-west and south-east. Node 0 is empty at any level.
    children: [u32; 4],
    /// The least and greatest x and y of a live cell, if there is one.
    extent: Option<[[i128; 2]; 2]>,
    /// How many blocks with life it expands to.
    blocks: u64,
}

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut tree = Tree { nodes: vec![Node::default()], history: false };
    let mut facts = Facts::at_origin();
    let mut line = Vec::new();
    let most_nodes = source.workspace.budget() / 4 / size_of::<Node>() as u64;
    let mut error_if_more_nodes = None;
    while let Some(first) = input.skip(is_blank)? {
        input.line(&mut line)?;
        let read = match first {
            b'[' => Ok(()),
            b'#' => tree.comment(&line, &mut facts),
            b'.' | b'*' | b'$' | b'0'..=b'9' => match error_if_more_nodes.take() {
                Some(error) => return Err(error),
                None if tree.nodes.len() as u64 > most_nodes.min(u32::MAX.into()) => {
                    Err(Error::too_large("the tree needs more than a quarter of the memory budget")
                        .with_remedy(Remedy::RaiseMemory))
                }
                None if first.is_ascii_digit() => tree.add_branch(trim(&line)),
                None => tree.add_leaf(trim(&line)),
            },
            // Text may come before the nodes or after them. Between them it may be a damaged node,
            // and passing over that would give every later node the wrong number.
            _ if tree.nodes.len() == 1 => Ok(()),
            _ => {
                if error_if_more_nodes.is_none() {
                    error_if_more_nodes =
                        Some(input.fault(format_args!("{} is not a node", quote(&line))));
                }
                Ok(())
            }
        };
        read.map_err(|error| input.locate(error))?;
        facts.locate_rule(input);
    }
    let root = tree.root()?;
    let mut drawing = Drawing::new(source, facts)?;
    if let Some([across, down]) = root.extent {
        let corner = -(1i128 << (root.level - 1));
        let clamp = |place: i128| place.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let span = |[least, greatest]: [i128; 2], start| {
            (clamp(start + least), clamp(greatest - least + 1) as u64)
        };
        let (x, width) = span(across, corner);
        let (y, height) = span(down, corner + 1);
        if drawing.make_room(Rect { x, y, width, height }, root.blocks)? {
            tree.draw(&root, corner, corner + 1, &mut drawing)?;
        }
    }
    drawing.finish()
}

struct Tree {
    nodes: Vec<Node>,
    /// Whether the rule is one such as LifeHistory, whose odd states are alive.
    history: bool,
}

impl Tree {
    /// The last node, which must be of a higher level than every other.
    fn root(&self) -> Result<Node> {
        let last = self.nodes.len() - 1;
        let root = self.nodes[last];
        if self.nodes[..last].iter().skip(1).any(|node| node.level >= root.level) {
            return Err(Error::invalid(
                "its last node is not the one root of the tree: the file is cut short, or is a timeline",
            ));
        }
        Ok(root)
    }

    fn comment(&mut self, line: &[u8], facts: &mut Facts) -> Result<()> {
        let text = String::from_utf8_lossy(line.get(2..).unwrap_or_default());
        match line {
            [_, b'R' | b'r', b' ' | b'\t', ..] => {
                let (rule, history) = rle::without_history(&text);
                if history {
                    facts.warn(WarningKind::Ignored, rle::HISTORY_WARNING);
                }
                self.history = history;
                facts.state_rule(rule);
                Ok(())
            }
            [_, b'G' | b'g', b' ' | b'\t', ..] => {
                facts.generation = generation(&text)?;
                Ok(())
            }
            _ => rle::add_note(&mut facts.notes, line),
        }
    }

    fn add_leaf(&mut self, line: &[u8]) -> Result<()> {
        let mut cells = 0;
        let mut x = 0;
        let mut y = 0;
        for &byte in line {
            match byte {
                b'$' => {
                    x = 0;
                    y += 1;
                }
                b'.' | b'*' if x < 8 && y < 8 => {
                    cells |= u64::from(byte == b'*') << (8 * y + x);
                    x += 1;
                }
                _ => {
                    return Err(Error::invalid(format!(
                        "{} is not a leaf: 8 rows of 8 `.` or `*`, each ending in `$`",
                        quote(line)
                    )));
                }
            }
        }
        self.nodes.push(small_node(LEAF, cells));
        Ok(())
    }

    fn add_branch(&mut self, line: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let numbers: Option<Vec<u32>> =
            text.split_whitespace().take(6).map(|number| number.parse().ok()).collect();
        let Some([level @ 1..=HIGHEST_LEVEL, children @ ..]) =
            numbers.and_then(|numbers| <[u32; 5]>::try_from(numbers).ok())
        else {
            return Err(Error::invalid(format!(
                "{} is not a level from 1 to {HIGHEST_LEVEL} and four nodes",
                quote(line)
            )));
        };
        let mut node = Node { level, children, ..Node::default() };
        for (quarter, child) in children.into_iter().enumerate() {
            let child = self.child(level, child)?;
            let offset = [quarter as i128 % 2, quarter as i128 / 2].map(|half| half << (level - 1));
            if level <= LEAF {
                node = small_node(level, node.cells | child.cells << (8 * offset[1] + offset[0]));
            } else if let Some(extent) = child.extent {
                let merged = |axis: usize| {
                    let [least, greatest] = extent[axis].map(|place| place + offset[axis]);
                    node.extent.map_or([least, greatest], |own| {
                        [own[axis][0].min(least), own[axis][1].max(greatest)]
                    })
                };
                node.extent = Some([merged(0), merged(1)]);
                node.blocks =
                    if level <= BLOCK { 1 } else { node.blocks.saturating_add(child.blocks) };
            }
        }
        self.nodes.push(node);
        Ok(())
    }

    /// What a number in a node of `level` stands for: at level 1 a state, and otherwise a node.
    fn child(&self, level: u32, number: u32) -> Result<Node> {
        if level == 1 {
            let last_state = if self.history { 5 } else { 1 };
            if number > last_state {
                return Err(Error::invalid(format!(
                    "a cell is in state {number}; multi-state patterns cannot run"
                )));
            }
            return Ok(small_node(0, u64::from(number % 2)));
        }
        match self.nodes.get(number as usize) {
            Some(child) if number == 0 || child.level == level - 1 => Ok(*child),
            Some(child) => Err(Error::invalid(format!(
                "node {number} is of level {}, not {}",
                child.level,
                level - 1
            ))),
            None => Err(Error::invalid(format!("node {number} is not defined yet"))),
        }
    }

    /// The children that have life, each with its corner relative to the node's.
    fn quarters(&self, node: &Node) -> impl Iterator<Item = (&Node, i128, i128)> {
        let half = 1 << (node.level - 1);
        let children = (0..).zip(node.children).map(move |(quarter, child)| {
            (&self.nodes[child as usize], quarter % 2 * half, quarter / 2 * half)
        });
        children.filter(|(child, ..)| child.extent.is_some())
    }

    fn draw(&self, node: &Node, x: i128, y: i128, drawing: &mut Drawing) -> Result<()> {
        if node.level > BLOCK {
            for (child, right, down) in self.quarters(node) {
                self.draw(child, x + right, y + down, drawing)?;
            }
            return Ok(());
        }
        let mut rows = [0; 64];
        self.draw_in_block(node, 0, &mut rows);
        drawing.or_rows(x as i64, y as i64, &rows[..1 << node.level])
    }

    fn draw_in_block(&self, node: &Node, x: i128, rows: &mut [u64]) {
        if node.level <= LEAF {
            for (row, cells) in rows.iter_mut().zip(node.cells.to_le_bytes()) {
                *row |= u64::from(cells) << x;
            }
        } else {
            for (child, right, down) in self.quarters(node) {
                self.draw_in_block(child, x + right, &mut rows[down as usize..]);
            }
        }
    }
}

/// A node no larger than a leaf.
fn small_node(level: u32, cells: u64) -> Node {
    let columns = cells.to_le_bytes().into_iter().fold(0, |any, row| any | row);
    let extent = (cells != 0).then(|| {
        [
            [columns.trailing_zeros(), columns.ilog2()],
            [cells.trailing_zeros() / 8, cells.ilog2() / 8],
        ]
    });
    Node {
        level,
        cells,
        children: [0; 4],
        extent: extent.map(|axes| axes.map(|ends| ends.map(i128::from))),
        blocks: 1,
    }
}

//! Reading a tree. It stays one on the unbounded plane, and is drawn on a board once it is known to fit.

use std::convert::Infallible;
use std::hint::select_unpredictable;

use super::LEAF;
use super::cuts::{self, Ending};
use super::lines::{Line, Lines};
use super::spelling::{self, HIGHEST_LEVEL};
use crate::cells::tree::{BLOCK_LEVEL, Id, LOWEST_ROOT, Nodes, Root, Tree, bounding_box};
use crate::cells::{Cells, Workspace};
use crate::error::{Error, Result, WarningKind, quote};
use crate::format::codec::{Contents, Facts, Source};
use crate::format::drawing::{Drawing, generation};
use crate::format::pipeline::Pipeline;
use crate::format::placement::Placement;
use crate::format::rle;
use crate::format::scanner::{Records, Scanner};
use crate::format::text::{is_blank, trim};
use crate::geometry::{Block, Rect};

/// A thread draws about this many blocks at a time.
const PIECE_BLOCKS: u32 = 512;
/// The most memory that nodes take for each byte of their text.
const EXPANSION: usize = size_of::<Line>() / 2;

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut tree = Parser::new(source.workspace);
    let mut facts = Facts::at_origin();
    let mut line = Vec::new();
    let mut error_if_more_nodes = None;
    let mut first_lost = None;
    while let Some(first) = input.skip(is_blank)? {
        let is_node = starts_node(first);
        let has_nodes = tree.lines.last() > 0;
        if is_node || !has_nodes {
            tree.ending.is_open = cuts::ends_within_line(input)?;
        }
        input.line(&mut line)?;
        let read = match first {
            _ if is_node => match error_if_more_nodes.take() {
                Some(error) => return Err(error),
                None if first.is_ascii_digit() => tree.add_branch(trim(&line)),
                None => tree.add_leaf(trim(&line)),
            },
            b'#' => tree.comment(&line, &mut facts),
            b'[' if !has_nodes && is_first_line(&line) => {
                tree.promised_level = cuts::promised_level(trim(&line));
                Ok(())
            }
            b'[' if !is_first_line(&line) && !resembles_node(&line) => Ok(()),
            // Text may come before the nodes or after them. Between them it may be a damaged node,
            // and passing over that would give every later node the wrong number.
            _ => {
                let fault = || input.fault(format_args!("{} is not a node", quote(&line)));
                if has_nodes {
                    error_if_more_nodes.get_or_insert_with(fault);
                }
                if resembles_node(&line) {
                    first_lost.get_or_insert_with(fault);
                }
                Ok(())
            }
        };
        read.map_err(|error| tree.lines.check().err().unwrap_or_else(|| input.locate(error)))?;
        facts.locate_rule(input);
        if is_node {
            let take = |lines: &mut Vec<Line>, first| tree.add_plain(lines, first);
            let parse = spelling::plain_lines;
            input.read_pieces(Records::Lines, EXPANSION, source.workspace, parse, take)?;
        }
    }
    let root = tree.root().map_err(|error| input.locate(error))?;
    if let Some(lost) = first_lost {
        facts.warn(WarningKind::Ignored, format_args!("{lost}, and is passed over"));
    } else if let Some(doubt) = tree.ending.doubt(&tree.lines, facts.rule.is_some()) {
        facts.warn(WarningKind::Truncated, format_args!("{doubt}, so the file may be cut short"));
    }
    let contents = place(&tree.lines, root, source, facts);
    tree.lines.check().and(contents)
}

fn is_first_line(line: &[u8]) -> bool {
    line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"[M2]"))
}

fn starts_node(byte: u8) -> bool {
    matches!(byte, b'.' | b'*' | b'$' | b'0'..=b'9')
}

/// Whether most of a line is the signs of nodes, or the zero bytes that a failed write leaves.
fn resembles_node(line: &[u8]) -> bool {
    let signs = line.iter().filter(|&&byte| starts_node(byte) || byte == 0).count();
    2 * signs > line.iter().filter(|&&byte| !is_blank(byte)).count()
}

fn place(lines: &Lines<'_>, root: Root, source: &Source<'_>, facts: Facts) -> Result<Contents> {
    let extent = (root.level >= LOWEST_ROOT).then(|| bounding_box(lines, root)).flatten();
    let stays = matches!((source.place)(&facts)?, Placement { shape: None, offset: (0, 0), .. });
    let mut outgrown = None;
    if stays && extent.is_some_and(|extent| Rect::EVERYWHERE.contains(extent)) {
        match Nodes::import(lines, root, Tree::memory(source.workspace)) {
            Ok((nodes, root)) => {
                return Ok(Contents { cells: Cells::new(Tree::new(nodes, root)), facts });
            }
            // Cells that are far apart take less memory as blocks.
            Err(error) => outgrown = Some(error),
        }
    }
    let mut drawing = Drawing::new(source, facts)?;
    let blocks = lines.get(root.id).blocks.into();
    let fits = extent.map_or(Ok(true), |extent| drawing.make_room(extent, blocks));
    if fits.map_err(|error| outgrown.unwrap_or(error))? && root.id != 0 {
        draw(lines, root, source.workspace, &mut drawing)?;
    }
    drawing.finish()
}

/// A node with its corner.
type Placed = (Root, (i128, i128));

#[derive(Default)]
struct Piece {
    nodes: Vec<Placed>,
    blocks: Vec<(i64, i64, Block)>,
}

fn draw(lines: &Lines<'_>, root: Root, workspace: &Workspace, drawing: &mut Drawing) -> Result<()> {
    let expand = |piece: &mut Piece| {
        for node in piece.nodes.drain(..) {
            let is_block = |node: Root| node.level <= BLOCK_LEVEL;
            let Ok(()) = descend::<Infallible>(lines, node, &is_block, &mut |(node, (x, y))| {
                let mut rows = [0; 64];
                lines.draw(node.level, node.id, 0, &mut rows);
                piece.blocks.push((x as i64, y as i64, rows));
                Ok(())
            });
        }
    };
    let mut drain = |piece: &mut Piece| {
        piece.blocks.drain(..).try_for_each(|(x, y, rows)| drawing.or_rows(x, y, &rows))?;
        workspace.reporter.check()
    };
    let bytes = 2 * PIECE_BLOCKS as usize * size_of::<Block>();
    let mut pipeline = Pipeline::new(bytes, workspace.budget(), expand);
    let is_small = |node: Root| lines.get(node.id).blocks <= PIECE_BLOCKS;
    let mut blocks = 0;
    descend(lines, (root, root.corner()), &is_small, &mut |node| -> Result<()> {
        let piece = match pipeline.last() {
            Some(piece) if blocks < PIECE_BLOCKS => piece,
            _ => {
                blocks = 0;
                pipeline.add(&mut drain)?
            }
        };
        piece.nodes.push(node);
        blocks += lines.get(node.0.id).blocks;
        Ok(())
    })?;
    pipeline.finish(drain)
}

/// Visits the largest parts of a node that have life and are `wanted`.
fn descend<E>(
    lines: &Lines<'_>,
    placed @ (Root { level, id }, (x, y)): Placed,
    wanted: &impl Fn(Root) -> bool,
    visit: &mut impl FnMut(Placed) -> Result<(), E>,
) -> Result<(), E> {
    if wanted(placed.0) {
        return visit(placed);
    }
    let level = level - 1;
    for (quarter, id) in (0..).zip(lines.get(id).quarters).filter(|&(_, id)| id != 0) {
        let corner = (x + ((quarter % 2) << level), y + ((quarter / 2) << level));
        descend(lines, (Root { level, id }, corner), wanted, visit)?;
    }
    Ok(())
}

struct Parser<'a> {
    lines: Lines<'a>,
    /// Whether the rule is one such as LifeHistory, whose odd states are alive.
    history: bool,
    /// The highest level so far, and whether the last node is the only one to have it.
    highest: u32,
    is_root: bool,
    /// The level that the first line gives for the root.
    promised_level: Option<u32>,
    ending: Ending,
}

impl<'a> Parser<'a> {
    fn new(workspace: &'a Workspace) -> Self {
        Self {
            lines: Lines::new(workspace),
            history: false,
            highest: 0,
            is_root: true,
            promised_level: None,
            ending: Ending::default(),
        }
    }

    fn root(&self) -> Result<Root> {
        if let Some(level) = self.promised_level.filter(|&level| level > self.highest) {
            return Err(Error::invalid(format!(
                "the file is cut short: it ends before the root of level {level} that its first line promises"
            )));
        }
        if !self.is_root {
            return Err(Error::invalid(
                "its last node is not the one root of the tree: the file is cut short, or is a timeline",
            ));
        }
        let last = self.lines.last();
        Ok(Root {
            level: self.highest,
            id: if self.lines.get(last).blocks == 0 { 0 } else { last },
        })
    }

    #[inline]
    fn push(&mut self, line: Line) -> Result<()> {
        self.is_root = line.level > self.highest;
        self.highest = self.highest.max(line.level);
        self.lines.push(line)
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

    /// Adds `lines` that [`spelling::plain_lines`] has read, from the numbered one on.
    fn add_plain(&mut self, lines: &[Line], first: u64) -> Result<()> {
        for (number, &line) in (first..).zip(lines) {
            let added = match line.level {
                LEAF => self.push_leaf(line.cells()),
                level => self.push_branch(level, line.quarters),
            };
            added.map_err(|it| self.lines.check().err().unwrap_or_else(|| it.at_line(number)))?;
        }
        Ok(())
    }

    fn add_leaf(&mut self, line: &[u8]) -> Result<()> {
        let (cells, length) = spelling::leaf(line);
        if length < line.len() {
            return Err(Error::invalid(format!(
                "{} is not a leaf: 8 rows of 8 `.` or `*`, each ending in `$`",
                quote(line)
            )));
        }
        self.push_leaf(cells)
    }

    #[inline]
    fn push_leaf(&mut self, cells: u64) -> Result<()> {
        self.ending.quarters = None;
        self.push(Line::small(LEAF, cells))
    }

    fn add_branch(&mut self, line: &[u8]) -> Result<()> {
        let Some([level, children @ ..]) = spelling::branch(line) else {
            return Err(Error::invalid(format!(
                "{} is not a level from 1 to {HIGHEST_LEVEL} and four nodes",
                quote(line)
            )));
        };
        self.push_branch(level, children)
    }

    #[inline]
    fn push_branch(&mut self, level: u32, children: [Id; 4]) -> Result<()> {
        let mut node = Line { level, ..Line::default() };
        for (quarter, number) in children.into_iter().enumerate() {
            let child = self.child(level, number)?;
            if level <= LEAF {
                let shift = (quarter / 2 * 8 + quarter % 2) << (level - 1);
                node = Line::small(level, node.cells() | child.cells() << shift);
            } else {
                node.quarters[quarter] = select_unpredictable(child.blocks > 0, number, 0);
                node.blocks = node.blocks.saturating_add(child.blocks);
            }
        }
        if level <= BLOCK_LEVEL {
            node.blocks = node.blocks.min(1);
        }
        self.ending.quarters = (level > 1).then_some(children);
        self.push(node)
    }

    /// What a number in a node of `level` stands for: at level 1 a state, and otherwise a node.
    #[inline]
    fn child(&self, level: u32, number: Id) -> Result<Line> {
        let child = self.lines.get(number.min(self.lines.last()));
        // Which quarters are empty is too random to branch on.
        let fits = (number == 0) | (child.level == level - 1);
        if fits & (number <= self.lines.last()) { Ok(child) } else { self.state(level, number) }
    }

    /// Like [`child`](Self::child), for a number that is no node of the level below.
    fn state(&self, level: u32, number: Id) -> Result<Line> {
        if level == 1 {
            let last_state = if self.history { 5 } else { 1 };
            if number > last_state {
                return Err(Error::invalid(format!(
                    "a cell is in state {number}; macrocell files are read only with two states, so save it as RLE"
                )));
            }
            return Ok(Line::small(0, u64::from(number % 2)));
        }
        match (number <= self.lines.last()).then(|| self.lines.get(number)) {
            Some(child) => Err(Error::invalid(format!(
                "node {number} is of level {}, not {}",
                child.level,
                level - 1
            ))),
            None => Err(Error::invalid(format!("node {number} is not defined yet"))),
        }
    }
}

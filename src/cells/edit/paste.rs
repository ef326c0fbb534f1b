//! Putting some cells among others, in any two layouts.

use std::str::FromStr;

use crate::cells::make::canvas::{sparse_limit, too_many_blocks};
use crate::cells::tree::Editor;
use crate::cells::{Board, Cells, Clip, Layout, SparseBlocks, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Rect, bits};

/// Rows are combined this many words at a time.
const PART_WORDS: usize = 1 << 12;

/// What pasting does to the cells that are there. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PasteMode {
    /// Each pasted cell that is not dead replaces the one that is there.
    #[default]
    Or,
    /// Each pasted live cell flips the one that is there. This is only for two states.
    Xor,
    /// The pasted board or bounding box replaces what is there, dead cells included.
    Copy,
}

impl FromStr for PasteMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "or" => Ok(Self::Or),
            "xor" => Ok(Self::Xor),
            "copy" => Ok(Self::Copy),
            _ => Err(Error::invalid("expected or, xor or copy")),
        }
    }
}

impl PasteMode {
    /// The new cells of a word, of which those in `covered` are pasted over.
    #[inline]
    fn apply(self, old: u64, pasted: u64, covered: u64) -> u64 {
        match self {
            Self::Or => old | pasted & covered,
            Self::Xor => old ^ pasted & covered,
            Self::Copy => old & !covered | pasted & covered,
        }
    }
}

impl Cells {
    /// Pastes a `clip` whose destination is within the board. Nothing changes if there is no room.
    pub fn paste(&mut self, clip: Clip<'_>, mode: PasteMode, workspace: &Workspace) -> Result<()> {
        if self.states() > 2 || clip.cells.states() > 2 {
            return self.paste_states(clip, mode, workspace);
        }
        let shape = self.shape();
        if shape.is_none() && (self.as_tree().is_some() || clip.cells.as_tree().is_some()) {
            return self.paste_nodes(clip, mode, workspace);
        }
        if let Self::Blocks(blocks) = self {
            let limit = sparse_limit(shape, workspace);
            let room = limit.saturating_sub(blocks.bytes()) / SparseBlocks::BLOCK_BYTES;
            if fits_in_blocks(clip, room)? {
                return paste_on_blocks(blocks, clip, mode);
            }
            if shape.is_none() {
                return Err(too_many_blocks(limit));
            }
        }
        let board = self.pack(workspace)?;
        board.make_writable(workspace)?;
        if let Some(source) = clip.cells.as_board() {
            paste_rows(board, Some(source), clip, mode);
            source.check()?;
        } else {
            if mode == PasteMode::Copy {
                paste_rows(board, None, clip, mode);
            }
            paste_blocks(board, clip, mode)?;
        }
        board.check()
    }

    /// Works on a copy, since any plane may run out of room.
    fn paste_states(&mut self, clip: Clip<'_>, mode: PasteMode, space: &Workspace) -> Result<()> {
        if mode == PasteMode::Xor {
            return Err(Error::unsupported("only cells of two states can be pasted with xor"));
        }
        let expanded = clip.cells.as_tree().map(|_| clip.cells.moved((0, 0), None, space));
        let expanded = expanded.transpose()?;
        let source = expanded.as_ref().unwrap_or(clip.cells);
        let mut pasted = self.try_clone(space)?;
        pasted.fit_to(self.states().max(source.states()), space)?;
        let share = space.for_planes(pasted.states());
        let dead = Self::dead(source.shape());
        for (index, plane) in pasted.planes_mut().iter_mut().enumerate() {
            // Together these two clear the ages that the pasted cells replace.
            for mode in [PasteMode::Or, PasteMode::Xor].into_iter().filter(|_| index > 0) {
                plane.paste(Clip { cells: source.occupied(), ..clip }, mode, &share)?;
            }
            let cells = source.planes().get(index).unwrap_or(&dead);
            plane.paste(Clip { cells, ..clip }, mode, &share)?;
        }
        *self = pasted;
        Ok(())
    }

    fn paste_nodes(&mut self, clip: Clip<'_>, mode: PasteMode, space: &Workspace) -> Result<()> {
        let paste = |editor: &mut Editor, mut own| {
            let whole = editor.import(clip.cells)?;
            let clipped = editor.clipped(whole, clip.area)?;
            let pasted = editor.moved(clipped, clip.offset)?;
            if mode == PasteMode::Copy {
                let covered = editor.clipped(own, clip.destination())?;
                own = editor.combined([own, covered], |own, covered| own ^ covered)?;
            }
            let gate: fn(u64, u64) -> u64 = match mode {
                PasteMode::Xor => |own, pasted| own ^ pasted,
                PasteMode::Or | PasteMode::Copy => |own, pasted| own | pasted,
            };
            editor.combined([own, pasted], gate)
        };
        if let Self::Tree(tree) = self {
            return Editor::change(tree, space, paste);
        }
        let mut editor = Editor::new(space);
        let own = editor.import(self)?;
        let root = paste(&mut editor, own)?;
        *self = Self::new(editor.finish(root));
        Ok(())
    }
}

/// Whether the `clip` surely needs no more than `room` blocks at its destination.
fn fits_in_blocks(clip: Clip<'_>, room: u64) -> Result<bool> {
    if clip.destination().count_blocks() <= room.into() {
        return Ok(true);
    }
    // A tree may have too many blocks to visit, so the count ends as soon as it can.
    let mut needed = 0;
    let counted = clip.visit_blocks(|x, y, block| {
        needed += Rect::of_rows(x, y, block).map_or(0, Rect::count_blocks);
        if needed > room.into() { Err(too_many_blocks(room)) } else { Ok(()) }
    });
    if needed > room.into() { Ok(false) } else { counted.map(|()| true) }
}

fn paste_on_blocks(blocks: &mut SparseBlocks, clip: Clip<'_>, mode: PasteMode) -> Result<()> {
    if mode == PasteMode::Copy {
        blocks.clear(clip.destination());
    }
    clip.visit_blocks(|x, y, block| {
        blocks.change_rows(x, y, block, |old, pasted| mode.apply(old, pasted, pasted));
        Ok(())
    })
}

/// Pastes the rows of `source`, or else dead cells.
fn paste_rows(board: &mut Board, source: Option<&Board>, clip: Clip<'_>, mode: PasteMode) {
    let to = clip.destination();
    let rows = |area: Rect, stride| area.y as usize * stride..area.bottom() as usize * stride;
    let source_stride = source.map_or(0, |source| source.size().stride());
    let source_pager = source.map(Board::pager).unwrap_or_default();
    let mut source_scan = source_pager.scan(rows(clip.area, source_stride));
    let stride = board.size().stride();
    let (words, pager) = board.words_mut();
    let mut scan = pager.scan(rows(to, stride));

    let columns = to.x as usize / 64..(to.right() as usize).div_ceil(64);
    let mut buffer = vec![0; columns.len().min(PART_WORDS)];
    for y in to.y..to.bottom() {
        for first in columns.clone().step_by(PART_WORDS) {
            let pasted = &mut buffer[..PART_WORDS.min(columns.end - first)];
            let x = 64 * first as i64;
            if let Some(source) = source {
                let from = (x - clip.offset.0, y - clip.offset.1);
                source_scan.reach(from.1 as usize * source_stride + from.0.max(0) as usize / 64);
                source.copy_row(from.0, from.1, pasted);
            }
            let start = y as usize * stride + first;
            scan.reach(start);
            let row = &mut words[start..][..pasted.len()];
            let ends = [0, row.len() - 1].map(|end| {
                (end, mode.apply(row[end], pasted[end], to.columns(x + 64 * end as i64)))
            });
            for (word, &pasted) in row.iter_mut().zip(&*pasted) {
                *word = mode.apply(*word, pasted, u64::MAX);
            }
            ends.into_iter().for_each(|(end, word)| row[end] = word);
        }
    }
}

/// Pastes only the live cells.
fn paste_blocks(board: &mut Board, clip: Clip<'_>, mode: PasteMode) -> Result<()> {
    let stride = board.size().stride();
    let (words, pager) = board.words_mut();
    let mut scan = pager.scan(0..words.len());
    clip.visit_blocks(|x, top, block| {
        scan.reach(top.max(0) as usize * stride);
        for (y, &word) in (top..).zip(block).filter(|(_, word)| **word != 0) {
            let row = &mut words[y as usize * stride..];
            let change = |old, pasted| mode.apply(old, pasted, pasted);
            bits::change_word(row, x.max(0) as usize, word >> (-x).max(0), change);
        }
        Ok(())
    })
}

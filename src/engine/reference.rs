//! The definition of a generation, cell by cell. Every other engine is tested against it.

use super::stepper::Stepper;
use super::{Context, Engine, bounding};
use crate::cells::{Board, Cells, Layout, StateCanvas};
use crate::error::Result;
use crate::geometry::{Rect, Topology, bits};
use crate::kernel::Count;
use crate::rule::{Lottery, Rule, Transition};

pub(super) struct Reference;

impl Stepper for Reference {
    fn engine(&self) -> Engine {
        Engine::Reference
    }

    fn accepts(&self, cells: &Cells, _: &Rule) -> bool {
        cells.as_band().is_none()
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        mut counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        if !context.rule.is_plain() {
            let advance = |cells: &mut Cells, _, counts: Option<&mut Vec<Count>>| {
                let next = step_states(cells, context)?;
                if let Some(counts) = counts {
                    counts.push(count(cells.occupied().layout(), next.occupied().layout())?);
                }
                *cells = next;
                Ok(1)
            };
            return match cells.shape() {
                Some(_) => advance(cells, generations, counts),
                None => bounding::advance_in_parts(cells, generations, counts, context, advance),
            };
        }
        let mut advance = |board: &mut Board, _| {
            let next = step(board, context)?;
            if let Some(counts) = &mut counts {
                counts.push(count(board, &next)?);
            }
            *board = next;
            Ok(1)
        };
        match cells.shape() {
            Some(_) => advance(cells.pack(&context.workspace)?, generations),
            None => bounding::advance_unbounded(cells, generations, context, advance),
        }
    }
}

/// The count of the `new` cells, which have come from the `old` ones.
pub(super) fn count(old: &dyn Layout, new: &dyn Layout) -> Result<Count> {
    let mut count = Count::default();
    new.visit_blocks(Rect::EVERYWHERE, &mut |x, y, block| {
        let mut before = [0; 64];
        old.copy_column(x, y, &mut before);
        old.release_pages();
        for (now, before) in block.iter().zip(before) {
            count += Count::new(now.count_ones().into(), (now & !before).count_ones().into());
        }
        Ok(())
    })?;
    Ok(count)
}

/// The next generation of `board` under a [plain](Rule::is_plain) rule.
pub(super) fn step(board: &Board, context: &Context) -> Result<Board> {
    let shape = board.shape();
    let stride = shape.size.stride();
    let alive = |x, y| {
        shape.resolve(x, y).is_some_and(|(x, y)| bits::get(board.row(y as usize), x as usize))
    };
    // The cells of column `x` in a neighbourhood, where they are its rightmost.
    let column = |x: i64, y: i64| {
        let [above, own, below] = [alive(x, y - 1), alive(x, y), alive(x, y + 1)];
        usize::from(above) << 6 | usize::from(own) << 3 | usize::from(below)
    };

    let mut next = Board::empty(shape, &context.workspace)?;
    next.fill(|start, words| {
        for (index, word) in (start..).zip(words) {
            let first = 64 * (index % stride) as i64;
            let y = (index / stride) as i64;
            let mut neighbourhood = column(first - 1, y) << 1 | column(first, y);
            for x in first..(first + 64).min(shape.size.width() as i64) {
                neighbourhood = neighbourhood << 1 & 0o666 | column(x + 1, y);
                *word |= u64::from(context.rule.table().get(neighbourhood)) << (x - first);
            }
        }
        board.release_pages();
        context.control.check()
    })?;
    board.check()?;
    Ok(next)
}

/// The next generation of a board under any rule.
fn step_states(cells: &Cells, context: &Context) -> Result<Cells> {
    let Context { rule, workspace, generation, .. } = context;
    let shape = cells.shape().expect("it is a board");
    let Rect { width, height, .. } = shape.size.rect();
    let range = i64::from(rule.range());
    let is_live = |x: i64, y: i64| {
        let place = match shape.topology {
            Topology::Plane => Some((x, y)),
            Topology::Torus => Some((x.rem_euclid(width as i64), y.rem_euclid(height as i64))),
            _ => shape.resolve(x, y),
        };
        place.is_some_and(|(x, y)| cells.state(x, y) == 1)
    };
    // For each row of a neighbourhood, the live cells before each of its columns from -range on.
    let running_counts = |y: i64| -> Vec<u64> {
        let mut count = 0;
        let after = (-range..width as i64 + range).map(|x| {
            count += u64::from(is_live(x, y));
            count
        });
        std::iter::once(0).chain(after).collect()
    };
    let mut rows: std::collections::VecDeque<_> = (-range - 1..range).map(running_counts).collect();
    let keeping = rule.randomness().and_then(|it| it.keeping(*generation));
    let flipping = rule.randomness().and_then(|it| it.flipping(*generation));

    let mut next = StateCanvas::new(Some(shape), rule.states(), workspace)?;
    for y in 0..height as i64 {
        context.control.check()?;
        rows.pop_front();
        rows.push_back(running_counts(y + range));
        for x in 0..width as i64 {
            let count = |dy: i64, left: i64, right: i64| {
                let row = &rows[(dy + range) as usize][x as usize..];
                row[(range + right + 1) as usize] - row[(range + left) as usize]
            };
            let state = cells.state(x, y);
            let is_alive = match rule.transition() {
                Transition::Table(table) => {
                    let bits = (0..9).map(|at| count(at / 3 - 1, at % 3 - 1, at % 3 - 1));
                    table.get(bits.fold(0, |cells, bit| cells << 1 | bit as usize))
                }
                Transition::Larger(larger) => {
                    let of_row =
                        |dy| count(dy, -i64::from(larger.reach(dy)), larger.reach(dy).into());
                    larger.next(state == 1, (-range..=range).map(of_row).sum::<u64>() as u32)
                }
            };
            let word = y as u64 * shape.size.stride() as u64 + x as u64 / 64;
            let picks =
                |lottery: Option<Lottery>| lottery.is_some_and(|it| it.picks(word, x as u32 % 64));
            let updated = match state {
                _ if picks(keeping) => state,
                0 | 1 if is_alive => 1,
                0 => 0,
                _ => ((u16::from(state) + 1) % rule.states()) as u8,
            };
            next.draw_run(x, y, 1, if picks(flipping) { u8::from(updated == 0) } else { updated })?;
        }
        cells.release_pages();
    }
    cells.check()?;
    next.finish()
}

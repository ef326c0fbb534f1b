//! The test that a program must pass before its first use.

use std::sync::Arc;

use super::program::Program;
use super::whole::WholeBoard;
use crate::cells::{Board, Layout, Soup, Workspace};
use crate::engine::{Context, reference};
use crate::error::Result;
use crate::geometry::{Shape, Size, Topology, bits};
use crate::kernel::Backend;
use crate::kernel::ptx::{Border, GROUP_WORDS};
use crate::system::cuda::failure;

/// The neighbourhoods come this many times: in each word of a group, and each row of a turn.
const COPIES: usize = 2 * GROUP_WORDS as usize;
/// The random cells around them, which meet the edges.
const RIM: usize = 4;
/// Above and below on a plane there are more, or no warp would be far enough from an edge to take the
/// loop that steps nearly all of a large board.
const PLANE_RIM: usize = 24;

/// Steps a board with each kernel, and compares the cells and their tally with the reference's.
pub(super) fn against_reference(program: &Arc<Program>) -> Result<()> {
    let start = all_neighbourhoods(program.border)?;
    let workspace = Workspace::new().memory(u64::MAX);
    let context = Context::new(program.rule.clone(), Backend::default(), workspace.clone());
    let mut on_device = WholeBoard::new(program, start.shape())?;
    for depth in program.steps.iter().map(|step| step.depth) {
        let mut expected = reference::step(&start, &context)?;
        for _ in 1..depth {
            expected = reference::step(&expected, &context)?;
        }
        on_device.load(&start)?;
        let tally = on_device.step(depth, None)?;
        let is_right = on_device.download(&workspace)?.words() == expected.words()
            && u128::from(tally.population) == expected.population()
            && tally.bounding_box() == expected.bounding_box();
        if !is_right {
            let name = &program.device.name;
            return Err(failure(format!(
                "the GPU, {name}, gave wrong cells in a test, and is not used"
            )));
        }
    }
    Ok(())
}

fn all_neighbourhoods(border: Border) -> Result<Board> {
    let (topology, odd_cells, top) = match border {
        Border::Joined => (Topology::Torus, 1, RIM),
        Border::Dead { word } => (Topology::Plane, word, PLANE_RIM),
    };
    let width = 3 * 512 + 3 * RIM + odd_cells;
    let size = Size::new(width as u64, (3 * COPIES + 2 * top) as u64)?;
    let mut board = Board::on_heap(Shape::new(size, topology)?);
    let soup = Soup::new(0.5, 1)?;
    board.fill(|start, words| {
        soup.fill(start, words);
        Ok(())
    })?;
    let (words, _) = board.words_mut();
    for copy in 0..COPIES {
        for (cells, bit) in (0..512).flat_map(|cells| (0..9).map(move |bit| (cells, bit))) {
            let row = &mut words[(top + 3 * copy + bit / 3) * size.stride()..];
            bits::set(row, RIM + copy / 2 + 3 * cells + bit % 3, cells >> bit & 1 == 1);
        }
    }
    Ok(board)
}

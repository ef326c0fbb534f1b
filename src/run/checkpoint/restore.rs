//! Moving a simulation on to the state in a checkpoint's file.

use std::path::Path;

use super::origin::Saved;
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::file::{self, Loader};
use crate::format::{Format, lgrid};
use crate::system::Ranks;
use crate::universe::Universe;

/// Reads only the header. This is collective.
pub(super) fn peek(path: &Path, ranks: &Ranks) -> Result<Saved> {
    // Opening a named pipe would wait for its writer.
    let is_other = path.metadata().is_ok_and(|metadata| !metadata.is_file());
    ranks.agree(if is_other { Err(Error::invalid("it is not a regular file")) } else { Ok(()) })?;
    let facts = ranks.agree(lgrid::read_facts(&file::open(path, ranks)?))?;
    let rule = facts.rule.map(|rule| rule.text).unwrap_or_default();
    Ok(Saved { origin: facts.origin, rule, generation: facts.generation })
}

/// Loads the file that was [seen](peek) to be `saved`. The inner error leaves `simulation` as it
/// was, and the outer one leaves it empty.
pub(super) fn restore(
    path: &Path,
    saved: &Saved,
    simulation: &mut Simulation,
) -> Result<Result<()>> {
    let workspace = simulation.workspace().clone();
    let ranks = &workspace.ranks;
    let load = || {
        let loader = Loader::new().format(Format::Lgrid).workspace(workspace.clone());
        let universe = loader.load(path)?;
        if universe.provenance.origin != saved.origin || universe.generation != saved.generation {
            return Err(Error::invalid("the file was changed while it was in use"));
        }
        Ok(universe)
    };
    let [is_cramped] = ranks.any([is_cramped(simulation.read()?)]);
    let loaded = match simulation.shape().filter(|_| is_cramped) {
        None => load(),
        // The old cells must go before the new ones are read, so the whole file is checked first.
        Some(shape) => match file::open(path, ranks).and_then(|file| lgrid::check(&file, ranks)) {
            Err(error) => Err(error),
            Ok(()) => {
                let empty = Universe::empty_in(shape.size, shape.topology, &workspace)?;
                simulation.replace_cells(empty.cells, simulation.generation());
                Ok(load()?)
            }
        },
    };
    // The input's comments may have been edited since, so only the cells are taken.
    Ok(loaded.map(|universe| simulation.replace_cells(universe.cells, universe.generation)))
}

/// Whether the rows of `universe` are in memory, and leave no room there for another such board.
fn is_cramped(universe: &Universe) -> bool {
    let Universe { cells, workspace, .. } = universe;
    let board = cells.as_band().map_or(cells.occupied().as_board(), |band| band.board.as_ref());
    let workspace = workspace.for_planes(universe.states());
    board.is_some_and(|board| {
        workspace.holds(board.size()) && !workspace.has_room_for_another(board.size())
    })
}

//! The ways in which a universe comes to be.

use std::io::Read;
use std::path::PathBuf;

use lifegrid::{Control, Format, Loader, Monitor, Universe, Warning};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::{exception, invalid, wording};
use crate::job;
use crate::options::{Board, Resources};
use crate::universe::Handle;

fn loader(board: &Board, resources: &Resources, at: Option<(i64, i64)>) -> Loader {
    let loader = Loader::new().board(&board.options).workspace(resources.workspace.clone());
    match at {
        Some((x, y)) => loader.at(x, y),
        None => loader,
    }
}

/// A file's universe, and the warnings about it.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the arguments of the Python method")]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    board: &Board,
    resources: &Resources,
    at: Option<(i64, i64)>,
    format: Option<&str>,
    alive: Vec<String>,
    skip_lines: u64,
    invert: bool,
) -> PyResult<(Handle, Vec<String>)> {
    let mut loader = loader(board, resources, at).skip_lines(skip_lines).invert(invert);
    if let Some(format) = format {
        loader = loader.format(format.parse().map_err(exception)?);
    }
    let monitor = Monitor::new();
    let loader = alive.into_iter().fold(loader, Loader::alive);
    let loader = loader.workspace(resources.workspace.clone().monitor(monitor.clone()));
    job::run_monitored(py, &monitor, move || {
        let universe = loader.load(&path)?;
        let word = |warning: &Warning| format!("{}: {}", path.display(), warning.describe(wording));
        let warnings = universe.warnings().iter().map(word).collect();
        Ok((Handle::new(universe), warnings))
    })
}

/// Rows as `numpy.packbits` makes them are the body of a PBM file, so the loader can place them
/// and keep to the budget as it does for any file.
#[pyfunction]
pub fn from_packed(
    bits: PyReadonlyArray2<'_, u8>,
    width: u64,
    board: &Board,
    resources: &Resources,
    at: Option<(i64, i64)>,
    generation: u64,
) -> PyResult<Handle> {
    let header = format!("P4\n{width} {}\n", bits.shape()[0]);
    from_image(&header, bits, loader(board, resources, at).format(Format::Pbm), generation)
}

/// Likewise the states of a rule that has more than two are the body of a PGM file.
#[pyfunction]
pub fn from_states(
    states: PyReadonlyArray2<'_, u8>,
    board: &Board,
    resources: &Resources,
    at: Option<(i64, i64)>,
    generation: u64,
) -> PyResult<Handle> {
    let header =
        format!("P5\n{} {}\n{}\n", states.shape()[1], states.shape()[0], board.states() - 1);
    from_image(&header, states, loader(board, resources, at).format(Format::Pgm), generation)
}

fn from_image(
    header: &str,
    bits: PyReadonlyArray2<'_, u8>,
    loader: Loader,
    generation: u64,
) -> PyResult<Handle> {
    let file = header.as_bytes().chain(bits.as_slice()?);
    job::run_borrowing(bits.py(), &Control::new(), || {
        let mut universe = loader.read(file)?;
        universe.set_generation(generation);
        Ok(Handle::new(universe))
    })
}

#[pyfunction]
pub fn random(
    py: Python<'_>,
    board: &Board,
    resources: &Resources,
    density: f64,
    seed: u64,
) -> PyResult<Handle> {
    let shape = board.soup.ok_or_else(|| exception(invalid("a soup needs a size")))?;
    let is_unbounded = board.options.is_unbounded();
    let rule = board.options.rule().cloned().unwrap_or_default();
    let monitor = Monitor::new();
    let workspace = resources.workspace.clone().monitor(monitor.clone());
    job::run_monitored(py, &monitor, move || {
        let mut soup;
        if is_unbounded {
            soup = Universe::random_unbounded(shape.size(), density, seed, &workspace)?;
        } else {
            soup = Universe::empty_in(shape.size(), shape.topology(), &workspace)?;
            soup.randomize(density, seed)?;
        }
        soup.set_rule(rule);
        Ok(Handle::new(soup))
    })
}

#[pyfunction]
pub fn unpickle(py: Python<'_>, file: &[u8]) -> PyResult<Handle> {
    job::run_borrowing(py, &Control::new(), || Loader::new().read(file).map(Handle::new))
}

//! The ways in which a universe comes to be.

use std::io::{Read, Write};
use std::path::PathBuf;

use lifegrid::{Control, Format, Loader, Monitor, Shape, Universe, Warning};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::editing::wrapped;
use crate::error::{exception, invalid, wording};
use crate::handle::Handle;
use crate::job;
use crate::options::{Board, Resources};

fn loader(board: &Board, resources: &Resources, at: Option<(i64, i64)>) -> Loader {
    let loader = Loader::new().board(&board.options).workspace(resources.workspace.clone());
    match at {
        Some((x, y)) => loader.at(x, y),
        None => loader,
    }
}

/// A file's universe, and the warnings about it. With `contents`, the path is only its name.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the arguments of the Python method")]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    contents: Option<PyBackedBytes>,
    board: &Board,
    resources: &Resources,
    at: Option<(i64, i64)>,
    format: Option<&str>,
    alive: Vec<String>,
    skip_lines: u64,
    invert: bool,
) -> PyResult<(Handle, Vec<String>)> {
    let mut loader = loader(board, resources, at).skip_lines(skip_lines).invert(invert);
    // Only a name tells a list of cells from a table.
    let by_name = Format::from_path(&path).filter(|it| contents.is_some() && *it == Format::Coords);
    if let Some(format) = format.map(str::parse).transpose().map_err(exception)?.or(by_name) {
        loader = loader.format(format);
    }
    let monitor = Monitor::new();
    let loader = alive.into_iter().fold(loader, Loader::alive);
    let loader = loader.workspace(resources.workspace.clone().monitor(monitor.clone()));
    job::run_monitored(py, &monitor, move || {
        let universe = match &contents {
            Some(contents) => {
                loader.read(&contents[..]).map_err(|error| error.in_file(path.display()))?
            }
            None => loader.load(&path)?,
        };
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
    let header = format!("P5\n{} {}\n{}\n", states.shape()[1], states.shape()[0], board.states - 1);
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

/// Rows of x, y and perhaps a state. As a list in Life 1.06, they are placed and kept within the budget
/// as any file's are.
#[pyfunction]
pub fn from_live_cells(
    points: PyReadonlyArray2<'_, i64>,
    board: &Board,
    resources: &Resources,
) -> PyResult<Handle> {
    let loader = loader(board, resources, Some((0, 0))).format(Format::Life);
    let rows = points.as_slice()?.chunks(points.shape()[1]);
    let shape = board
        .options
        .size()
        .map(|size| Shape::new(size, board.options.topology().unwrap_or_default()));
    let shape = shape.transpose().map_err(exception)?;
    let cells =
        rows.map(|row| (wrapped(shape, row[0], row[1]), row.get(2).map_or(1, |&it| it as u8)));
    if let Some(size) = shape.map(Shape::size) {
        let is_off =
            |&((x, y), _): &((i64, i64), u8)| x as u64 >= size.width() || y as u64 >= size.height();
        if let Some(((x, y), _)) = cells.clone().find(is_off) {
            return Err(exception(invalid(format!(
                "the cell ({x}, {y}) does not fit on the {size} board"
            ))));
        }
    }
    job::run_borrowing(points.py(), &Control::new(), || {
        let mut list = b"#Life 1.06\n".to_vec();
        cells.clone().try_for_each(|((x, y), _)| writeln!(list, "{x} {y}"))?;
        let mut universe = loader.read(&list[..])?;
        for ((x, y), state) in cells.filter(|&(_, state)| state > 1) {
            universe.set_state(x, y, state)?;
        }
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

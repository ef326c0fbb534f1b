//! Arrays of boards, from bytes to bytes.
//!
//! The input is packed, and let go, before the output is borrowed. So the two may overlap.

use lifegrid::{Batch, Control, Every, Result, Rule, Size};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::exception;
use crate::job;
use crate::options::{self, Board, Chances, with_chances};

type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// Below both of these the library touches no pool, and is done before Ctrl-C could be missed.
const MOST_SMALL_CELLS: u64 = 1 << 19;
const MOST_SMALL_UPDATES: u64 = 50_000_000;
/// However small a board is, a generation of it takes about as long as this many updates.
const LEAST_UPDATES: u64 = 1 << 14;

#[pyfunction]
pub fn step(
    cells: &Array<'_, u8>,
    board: &Board,
    chances: Chances,
    generations: u64,
    out: &Array<'_, u8>,
) -> PyResult<()> {
    fill(cells, board, chances, generations, out, |batch, out| {
        batch.step(generations)?;
        batch.write_bytes(out)
    })
}

#[pyfunction]
pub fn history(
    cells: &Array<'_, u8>,
    board: &Board,
    chances: Chances,
    generations: u64,
    every: Option<u64>,
    out: &Array<'_, u8>,
) -> PyResult<()> {
    fill(cells, board, chances, generations, out, |batch, out| {
        batch.step_recording(generations, options::every(every), out)
    })
}

/// Fills `out` with each record's population, and with any changes after it.
#[pyfunction]
pub fn counts(
    cells: &Array<'_, u8>,
    board: &Board,
    chances: Chances,
    generations: u64,
    every: Option<u64>,
    with_changes: bool,
    out: &Array<'_, u64>,
) -> PyResult<()> {
    let every = options::every(every);
    fill(cells, board, chances, generations, out, |batch, out| match with_changes {
        true => batch.step_measuring(generations, every, out.as_chunks_mut().0),
        false => batch.step_counting(generations, every, out),
    })
}

/// The generations that `every="log"` records.
#[pyfunction]
pub fn recorded(generations: u64) -> Vec<u64> {
    Every::Log.generations(generations).collect()
}

/// Makes a batch of `cells`, from which `work` fills `out`. Both arrays are in C order.
fn fill<T: Element>(
    cells: &Array<'_, u8>,
    board: &Board,
    chances: Chances,
    generations: u64,
    out: &Array<'_, T>,
    work: impl FnOnce(&mut Batch, &mut [T]) -> Result<()> + Send,
) -> PyResult<()> {
    let py = cells.py();
    let count = cells.len() as u64;
    let own_rules = board.take_rules();
    let has_own_rules = own_rules.is_some();
    let mut rules =
        own_rules.unwrap_or_else(|| vec![board.options.rule().cloned().unwrap_or_default()]);
    if chances.is_some() {
        let random = rules.into_iter().map(|rule| with_chances(rule, chances));
        rules = random.collect::<Result<_>>().map_err(exception)?;
    }
    // Under any other rule a small board may take long, and uses the pool.
    let is_plain =
        board.states == 2 && chances.is_none() && rules.iter().all(|rule| rule.range() == 1);
    let is_small = is_plain
        && count.max(out.len() as u64) <= MOST_SMALL_CELLS
        && count.max(LEAST_UPDATES).saturating_mul(generations) <= MOST_SMALL_UPDATES;
    let widest =
        rules.iter().find(|rule| rule.states() == board.states).cloned().unwrap_or_default();
    let mut batch = pack(cells, board, widest, is_small)?;
    if has_own_rules {
        batch.set_rules(rules).map_err(exception)?;
    }
    let mut out = out.try_readwrite().map_err(|_| in_use("out"))?;
    let out = out.as_slice_mut()?;
    run(py, is_small, &batch.control(), || work(&mut batch, out))
}

fn pack(cells: &Array<'_, u8>, board: &Board, rule: Rule, is_small: bool) -> PyResult<Batch> {
    let &[.., height, width] = cells.shape() else {
        return Err(PyValueError::new_err("cells must have rows and columns"));
    };
    let size = Size::new(width as u64, height as u64).map_err(exception)?;
    let topology = board.topology_of(size).map_err(exception)?;
    let cells = cells.try_readonly().map_err(|_| in_use("cells"))?;
    let bytes = cells.as_slice()?;
    run(cells.py(), is_small, &Control::new(), || Batch::from_states(size, topology, rule, bytes))
}

/// Handing a small job to another thread would take longer than the job.
fn run<T: Send>(
    py: Python<'_>,
    is_small: bool,
    control: &Control,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    if is_small {
        py.detach(work).map_err(exception)
    } else {
        job::run_borrowing(py, control, work)
    }
}

fn in_use(name: &str) -> PyErr {
    PyValueError::new_err(format!("{name} shares memory with an array that another call is using"))
}

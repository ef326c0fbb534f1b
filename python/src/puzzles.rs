//! The candy game and the bulb switcher.

use lifegrid::puzzles::candy::{End, Method};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::error::exception;

/// Both players' totals, and a letter for the end that each move takes from.
#[pyfunction]
pub fn candy(py: Python<'_>, scores: PyReadonlyArray1<'_, i64>) -> PyResult<(i128, i128, String)> {
    let scores = scores.as_slice()?;
    Ok(py.detach(|| {
        let totals = lifegrid::puzzles::candy::solve(scores, Method::Auto);
        let letter = |end| if end == End::Left { 'L' } else { 'R' };
        let moves = lifegrid::puzzles::candy::moves(scores).map(letter).collect();
        (totals.first, totals.second, moves)
    }))
}

#[pyfunction]
pub fn bulbs(n: u64, presses: u64) -> PyResult<usize> {
    Ok(lifegrid::puzzles::bulbs::states(n, presses).map_err(exception)?.len())
}

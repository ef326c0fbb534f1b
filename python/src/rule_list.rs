//! Reading a rule for each board, which can take longer than stepping the boards once.

use std::collections::HashMap;

use lifegrid::rayon::prelude::*;
use lifegrid::{Control, Result, Rule};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use crate::error::{exception, invalid};
use crate::job;

/// So many rules are worth another thread.
const PART: usize = 1024;

pub fn parse(list: &Bound<'_, PyList>) -> PyResult<Vec<Rule>> {
    let mut texts: Vec<PyBackedStr> = Vec::with_capacity(list.len());
    for (index, text) in list.iter().enumerate() {
        texts.push(
            text.extract()
                .map_err(|_| PyTypeError::new_err(format!("rule {index} must be a string")))?,
        );
    }
    if texts.len() <= PART {
        return parse_part(&texts, 0).map_err(exception);
    }
    let control = Control::new();
    job::run_borrowing(list.py(), &control, || {
        let parts =
            texts.par_chunks(PART).enumerate().map(|(index, part)| match control.is_cancelled() {
                true => Ok(Vec::new()),
                false => parse_part(part, index * PART),
            });
        let mut rules = Vec::with_capacity(texts.len());
        for part in parts.collect::<Vec<_>>() {
            rules.append(&mut part?);
        }
        Ok(rules)
    })
}

/// The `texts` from the index `first` on.
fn parse_part(texts: &[PyBackedStr], first: usize) -> Result<Vec<Rule>> {
    let mut rules: Vec<Rule> = Vec::with_capacity(texts.len());
    let mut places = HashMap::new();
    for (index, text) in texts.iter().enumerate() {
        // Looking up a Life-like rule would take longer than reading it again.
        let is_life_like = text.starts_with('B')
            && text.bytes().all(|byte| matches!(byte, b'/'..=b'8' | b'B' | b'S'));
        let place = if is_life_like { index } else { *places.entry(&text[..]).or_insert(index) };
        rules.push(match rules.get(place) {
            Some(rule) => rule.clone(),
            None if text.contains(':') => {
                let remedy = "pass the board as topology=, and the rules without it";
                return Err(invalid(format!("rule {}: {remedy}", first + index)));
            }
            None => {
                text.parse().map_err(|error| invalid(format!("rule {}: {error}", first + index)))?
            }
        });
    }
    Ok(rules)
}

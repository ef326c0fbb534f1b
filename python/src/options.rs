//! The arguments that many calls share: the rule and the board, and memory and disk.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use lifegrid::{
    BoardOptions, Every, Randomness, Result, Rule, Shape, Size, Topology, Warning, Workspace,
};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::error::{exception, invalid};
use crate::rule_list;

/// What `rule=`, `topology=` and `size=` ask for together.
#[pyclass(frozen, module = "lifegrid._native")]
pub struct Board {
    pub options: BoardOptions,
    /// The soup's own board, if they are for a soup.
    pub soup: Option<Shape>,
    /// One for each board of a batch, until the batch takes them.
    rules: Mutex<Option<Vec<Rule>>>,
    /// The most of any of its rules.
    #[pyo3(get)]
    pub states: u16,
}

#[pymethods]
impl Board {
    #[new]
    fn new(
        rule: Option<&str>,
        topology: Option<&str>,
        size: Option<&str>,
        is_soup: bool,
    ) -> PyResult<Self> {
        let size = size.map(str::parse).transpose();
        let size = size.map_err(|error| exception(invalid(format!("size: {error}"))))?;
        let parsed = if is_soup {
            BoardOptions::parse_for_soup(rule, topology, size).map(|(it, shape)| (it, Some(shape)))
        } else {
            BoardOptions::parse(rule, topology, size).map(|options| (options, None))
        };
        let (options, soup) = parsed.map_err(exception)?;
        let states = options.rule().map_or(2, Rule::states);
        Ok(Self { options, soup, rules: Mutex::default(), states })
    }

    /// The same board, with each of these rules in turn for `boards` boards.
    fn with_rules(&self, texts: &Bound<'_, PyList>, boards: usize) -> PyResult<Self> {
        let mut rules = rule_list::parse(texts)?;
        if boards != 1 {
            rules = rules.into_iter().flat_map(|rule| std::iter::repeat_n(rule, boards)).collect();
        }
        let states = rules.iter().map(Rule::states).max().unwrap_or(2);
        Ok(Self {
            options: self.options.clone(),
            soup: None,
            rules: Mutex::new(Some(rules)),
            states,
        })
    }

    /// Those of each board's own rule, if the boards have such rules.
    fn own_states(&self) -> Vec<u16> {
        let rules = self.rules.lock().unwrap_or_else(PoisonError::into_inner);
        rules.iter().flatten().map(Rule::states).collect()
    }

    #[getter]
    fn is_unbounded(&self) -> bool {
        self.options.is_unbounded()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.options.warnings().iter().map(Warning::to_string).collect()
    }
}

impl Board {
    pub fn take_rules(&self) -> Option<Vec<Rule>> {
        self.rules.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The topology for arrays that are each a whole board of `size`.
    pub fn topology_of(&self, size: Size) -> Result<Topology> {
        if self.options.is_unbounded() {
            return Err(invalid("an array has edges; use a Universe for the unbounded plane"));
        }
        if let Some(asked) = self.options.size().filter(|&asked| asked != size) {
            return Err(invalid(format!(
                "the board is {} wide and {} high, but the cells are {} wide and {} high",
                asked.width(),
                asked.height(),
                size.width(),
                size.height()
            )));
        }
        Ok(self.options.topology().unwrap_or_default())
    }
}

/// What `synchrony=`, `noise=` and `seed=` ask for, if anything is random.
pub type Chances = Option<(f64, f64, u64)>;

pub fn with_chances(rule: Rule, chances: Chances) -> Result<Rule> {
    let Some((synchrony, noise, seed)) = chances else { return Ok(rule) };
    Ok(rule.with_randomness(Randomness::new(synchrony, noise, seed)?))
}

/// What `every=` asks for. `None` is "log".
pub fn every(interval: Option<u64>) -> Every {
    interval.map_or(Every::Log, Every::from)
}

/// What `memory=` and `work_dir=` ask for.
#[pyclass(frozen, module = "lifegrid._native")]
pub struct Resources {
    pub workspace: Workspace,
}

#[pymethods]
impl Resources {
    #[new]
    fn new(memory: Option<&str>, work_dir: Option<PathBuf>) -> PyResult<Self> {
        let mut workspace = Workspace::new();
        if let Some(text) = memory {
            workspace = workspace.memory(parse_memory(text).map_err(exception)?);
        }
        if let Some(directory) = work_dir {
            workspace = workspace.directory(directory);
        }
        Ok(Self { workspace })
    }
}

fn parse_memory(text: &str) -> Result<u64> {
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(bytes @ 1024..) => Ok(bytes),
        _ => Err(invalid("memory must be at least 1024 bytes, or a string such as '512M'")),
    }
}

/// The most bytes that a result may take.
#[pyfunction]
pub fn memory_budget() -> u64 {
    Workspace::new().budget()
}

//! The arguments that many calls share: the rule and the board, and memory and disk.

use std::path::PathBuf;

use lifegrid::{Loader, Result, Rule, Shape, Size, Topology, Workspace};
use pyo3::prelude::*;

use crate::error::{exception, invalid};

/// What `rule=`, `topology=` and `size=` ask for together.
#[pyclass(frozen, module = "lifegrid._native")]
#[derive(Default)]
pub struct Board {
    pub rule: Option<Rule>,
    pub size: Option<Size>,
    pub topology: Option<Topology>,
    pub is_unbounded: bool,
}

#[pymethods]
impl Board {
    #[new]
    fn new(rule: Option<&str>, topology: Option<&str>, size: Option<&str>) -> PyResult<Self> {
        Self::parse(rule, topology, size).map_err(exception)
    }
}

impl Board {
    fn parse(rule: Option<&str>, topology: Option<&str>, size: Option<&str>) -> Result<Self> {
        let mut board = Self::default();
        if let Some(size) = size {
            board.size = Some(size.parse().map_err(|error| invalid(format!("size: {error}")))?);
        }
        if let Some(text) = rule {
            let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
            board.rule = Some(rule.parse()?);
            if !suffix.is_empty() {
                board.ask_for_shape(Shape::from_suffix(suffix)?)?;
            }
        }
        if let Some(text) = topology {
            board.ask_for_named(text)?;
        }
        if board.is_unbounded && (board.size.is_some() || board.topology.is_some()) {
            return Err(invalid("the unbounded plane cannot also have a size or edges"));
        }
        Ok(board)
    }

    fn ask_for_named(&mut self, text: &str) -> Result<()> {
        if let Ok(topology) = text.parse() {
            self.ask_for_topology(topology)
        } else if text.eq_ignore_ascii_case("unbounded") {
            self.ask_for_shape(None)
        } else if text.contains(|sign: char| sign.is_ascii_digit()) {
            self.ask_for_shape(Shape::from_suffix(text.trim_start_matches(':'))?)
        } else {
            Err(invalid(format!(
                "{text:?} is not a topology; choose from plane, torus, klein-bottle, \
                cross-surface, sphere, unbounded, or a board in Golly's notation, such as T300+5,200"
            )))
        }
    }

    fn ask_for_shape(&mut self, shape: Option<Shape>) -> Result<()> {
        let Some(shape) = shape else {
            self.is_unbounded = true;
            return Ok(());
        };
        if let Some(other) = self.size.replace(shape.size()).filter(|&size| size != shape.size()) {
            return Err(invalid(format!("the board cannot be both {shape} and {other}")));
        }
        self.ask_for_topology(shape.topology())
    }

    fn ask_for_topology(&mut self, topology: Topology) -> Result<()> {
        if self.topology.replace(topology).is_some_and(|other| other != topology) {
            return Err(invalid("topology= differs from the suffix of rule="));
        }
        Ok(())
    }

    /// The topology for arrays that are each a whole board of `size`.
    pub fn topology_of(&self, size: Size) -> Result<Topology> {
        if self.is_unbounded {
            return Err(invalid("an array has edges; use a Universe for the unbounded plane"));
        }
        if let Some(asked) = self.size.filter(|&asked| asked != size) {
            return Err(invalid(format!(
                "the board is {} wide and {} high, but the cells are {} wide and {} high",
                asked.width(),
                asked.height(),
                size.width(),
                size.height()
            )));
        }
        Ok(self.topology.unwrap_or_default())
    }

    pub fn loader(&self) -> Loader {
        let mut loader = Loader::new();
        if let Some(rule) = &self.rule {
            loader = loader.rule(rule.clone());
        }
        if let Some(size) = self.size {
            loader = loader.size(size);
        }
        if let Some(topology) = self.topology {
            loader = loader.topology(topology);
        }
        if self.is_unbounded { loader.unbounded() } else { loader }
    }
}

/// The topology's name if that says it all, and otherwise the whole board.
pub fn topology_name(shape: Option<Shape>) -> String {
    let Some(shape) = shape else { return "unbounded".into() };
    let name = shape.topology().to_string();
    if name.parse().ok() == Some(shape.topology()) { name } else { shape.to_string() }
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

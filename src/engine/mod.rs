//! Stepping: the engines, and the choice among them. Engines read no file and print nothing.

mod boxed;
mod choice;
#[cfg(feature = "mpi")]
mod cluster;
mod control;
mod reference;
mod simulation;
mod stability;
mod stripes;
#[cfg(test)]
mod tests;
mod tiles;

use std::fmt::{self, Display};
use std::str::FromStr;

#[cfg(feature = "mpi")]
pub(crate) use self::cluster::{Cluster, ClusterOptions};
pub use self::control::Control;
pub(crate) use self::simulation::Recorder;
pub use self::simulation::Simulation;
pub(crate) use self::stability::Watch;
use crate::board::Workspace;
use crate::error::{Error, Result, quote};
use crate::kernel::Backend;
use crate::rule::{Circuit, Table};

/// A way of stepping. All give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Stripes or tiles, whichever is faster as the run goes on.
    #[default]
    Auto,
    /// Every cell, on vectors and in parallel, many generations a pass.
    Stripes,
    /// Only the small tiles in which something is changing. Twisted and shifted boards, and those
    /// thinner than 6 cells, run on stripes instead.
    Tiles,
    /// Every cell, one at a time: very slow, and plainly right.
    Reference,
}

const NAMES: [(Engine, &str); 4] = [
    (Engine::Auto, "auto"),
    (Engine::Stripes, "stripes"),
    (Engine::Tiles, "tiles"),
    (Engine::Reference, "reference"),
];

impl Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES.iter().filter(|(engine, _)| engine == self).try_for_each(|(_, name)| out.pad(name))
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        let names = NAMES.map(|(_, name)| name).join(", ");
        known.map(|(engine, _)| *engine).ok_or_else(|| {
            Error::invalid(format!("{} is not an engine; choose from {names}", quote(text)))
        })
    }
}

/// What every engine needs besides the cells.
#[derive(Clone)]
struct Context {
    table: Table,
    circuit: Circuit,
    backend: Backend,
    threads: usize,
    workspace: Workspace,
    control: Control,
}

impl Context {
    /// One thread on the widest back end.
    fn new(table: Table, workspace: Workspace) -> Self {
        let (circuit, backend, control) =
            (Circuit::new(&table), Backend::default(), Control::default());
        Self { table, circuit, backend, threads: 1, workspace, control }
    }
}

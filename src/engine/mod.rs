//! Stepping: the engines, and the choice among them. Engines read no file and print nothing.
//!
//! A [`Simulation`] owns a universe and an `Executor`, which asks the `Chooser` for one advance
//! after another. The chooser picks one of the `Stepper`s that [`steppers`] lists.

mod batch;
mod bounding;
mod chooser;
mod cluster;
mod context;
mod control;
mod executor;
mod hashlife;
mod reference;
mod scout;
mod simulation;
mod stepper;
mod stripes;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tiles;

use std::fmt::{self, Display};
use std::str::FromStr;

pub use self::batch::Batch;
use self::context::Context;
pub use self::control::Control;
pub(crate) use self::executor::Recorder;
pub(crate) use self::scout::Scout;
pub(crate) use self::simulation::Method;
pub use self::simulation::Simulation;
use self::stepper::Stepper;
use crate::error::{Error, Result, quote};

/// Every engine. One whose estimate takes work comes after those that may make the work needless.
fn steppers() -> Vec<Box<dyn Stepper>> {
    vec![
        Box::<cluster::Cluster>::default(),
        Box::<stripes::Stripes>::default(),
        Box::new(tiles::Tiles),
        Box::<hashlife::HashLife>::default(),
        Box::new(reference::Reference),
    ]
}

/// A way of stepping. All give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Stripes, tiles or HashLife, whichever is fastest as the run goes on.
    #[default]
    Auto,
    /// Every cell, on vectors and in parallel, many generations a pass.
    Stripes,
    /// Only the small tiles in which something is changing. Twisted and shifted boards, and those
    /// thinner than 6 cells, run on stripes instead.
    Tiles,
    /// Every cell, one at a time: very slow, and plainly right.
    Reference,
    /// A quadtree that remembers the future of its squares, for patterns that repeat themselves in
    /// space or time. It serves the unbounded plane, and boards run as under `Auto` instead.
    HashLife,
}

const NAMES: &[(Engine, &str)] = &[
    (Engine::Auto, "auto"),
    (Engine::Stripes, "stripes"),
    (Engine::Tiles, "tiles"),
    (Engine::HashLife, "hashlife"),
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
        known.map(|(engine, _)| *engine).ok_or_else(|| {
            let names: Vec<_> = NAMES.iter().map(|(_, name)| *name).collect();
            let names = names.join(", ");
            Error::invalid(format!("{} is not an engine; choose from {names}", quote(text)))
        })
    }
}

//! Stepping: the engines, and the choice among them. Engines read no file and print nothing.
//!
//! A [`Simulation`] owns a universe and an `Executor`, which asks the `Chooser` for one advance
//! after another. The chooser picks one of the `Stepper`s that [`steppers`] lists.

mod batch;
mod bounding;
mod choose;
mod cluster;
mod context;
mod control;
mod every;
mod executor;
mod folded_copy;
mod gpu;
mod hashlife;
mod planes;
mod reference;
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
pub use self::every::Every;
pub use self::executor::Changes;
pub(crate) use self::executor::Recorder;
pub(crate) use self::folded_copy::FoldedCopy;
pub use self::gpu::Gpu;
pub(crate) use self::simulation::Execution;
pub use self::simulation::Simulation;
use self::stepper::Stepper;
use crate::cells::Cells;
use crate::error::{Error, Result, quote};
use crate::geometry::Shape;
use crate::rule::Rule;

/// Every engine. Of two with the same cost, the earlier is chosen.
fn steppers() -> Vec<Box<dyn Stepper>> {
    vec![
        Box::<cluster::Cluster>::default(),
        Box::<stripes::Stripes>::default(),
        Box::<planes::PlaneStripes>::default(),
        Box::<tiles::Tiles>::default(),
        Box::<hashlife::HashLife>::default(),
        Box::<gpu::GpuStepper>::default(),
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
    /// Every cell, on vectors and in parallel, many generations a pass. Only this and the reference
    /// step rules with more states, a longer range or random updates.
    Stripes,
    /// Only the small tiles in which something is changing. Twisted and shifted boards, and those
    /// thinner than 6 cells, run on stripes instead.
    Tiles,
    /// Every cell, one at a time: very slow, and plainly right.
    Reference,
    /// A quadtree that remembers the future of its squares, for patterns that repeat themselves in
    /// space or time. It serves the unbounded plane, and boards run as under `Auto` instead.
    HashLife,
    /// Every cell of a plane or a torus, on an NVIDIA [`Gpu`]. Anything else runs as under `Auto`, and
    /// so does the rest of a run in which the GPU [fails](Simulation::take_gpu_failure).
    Gpu,
}

const NAMES: &[(Engine, &str)] = &[
    (Engine::Auto, "auto"),
    (Engine::Stripes, "stripes"),
    (Engine::Tiles, "tiles"),
    (Engine::HashLife, "hashlife"),
    (Engine::Gpu, "gpu"),
    (Engine::Reference, "reference"),
];

impl Engine {
    /// Whether it can step `rule` on a board of this `shape`, or else on the unbounded plane. Where
    /// it cannot, stepping goes on as under `Auto`.
    ///
    /// ```
    /// use lifegrid::{Engine, Rule, Shape};
    ///
    /// assert!(Engine::HashLife.accepts(None, &Rule::default()));
    /// assert!(!Engine::HashLife.accepts(Shape::from_suffix("T30,20")?, &Rule::default()));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn accepts(self, shape: Option<Shape>, rule: &Rule) -> bool {
        let cells = Cells::dead(shape);
        let accepts = |it: &dyn Stepper| it.engine() == self && it.accepts(&cells, rule);
        self == Self::Auto || steppers().iter().any(|stepper| accepts(&**stepper))
    }
}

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

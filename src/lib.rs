//! Conway's Game of Life on huge boards: bit-sliced, vectorised and parallel.
//!
//! A [`Universe`] holds cells, their rule and their generation. Load one, step it, read it and
//! save it:
//!
//! ```
//! use lifegrid::{Loader, Size, Universe};
//!
//! let mut gun = Loader::new().size(Size::new(512, 512)?).load("data/gosper-gun.rle")?;
//! gun.step(300)?;
//! assert_eq!(gun.population(), 36 + 10 * 5);
//!
//! let row = gun.row(256).unwrap(); // a `bitvec` view
//! assert_eq!(row[238], gun.get(238, 256));
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("gun.lgrid");
//! gun.save(&path)?;
//! assert_eq!(Universe::load(&path)?.generation(), 300);
//! # Ok::<(), lifegrid::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | read a file with options | [`Loader`], and [`Workspace`] for the memory budget |
//! | pass your own arrays | [`Universe::from_words`], [`Universe::from_bytes`], [`Universe::from_cells`] |
//! | use more states or a longer range | [`Rule`], [`Universe::state`], [`Universe::from_states`] |
//! | update cells at random | [`Randomness`] |
//! | crop, turn, paste or compare | [`Universe::cropped`], [`Universe::turned`], [`Universe::paste`], [`Universe::diff`] |
//! | find a period and a speed | [`Simulation::fate`] |
//! | find an apgcode, or when a pattern settles | [`Simulation::identify`], [`Simulation::lifespan`] |
//! | count the objects in the ash | [`Simulation::census`], or [`Search`] for apgsearch's soups |
//! | choose the engine and threads, or take many short steps with edits between | [`Simulation`] |
//! | step on a GPU | [`Engine::Gpu`], and [`Gpu`] to ask whether there is one |
//! | step many boards together, under one rule or their own | [`Batch`], or [`Sweep`] for soups into a CSV |
//! | run with stop conditions, a cancel token or a thread pool | [`Run`] |
//! | continue after a kill | [`Checkpoint`] |
//! | record a run | [`Statistics`], [`Snapshots`], [`Animation`], [`Progress`], or your own [`Observer`] |
//! | record births and deaths, or on a logarithmic scale | [`Measure`], [`Changes`], [`Every`] |
//! | follow or cancel a long load or save | [`Monitor`] |
//! | write a table as another program does | [`TableStyle`] |
//! | claim a file before a long run | [`Output`] |
//! | learn what a file would leave out | [`Format::omissions`], [`Format::golly_warnings`] |
//! | draw a universe | [`Picture`], and [`Style`] for its look |
//! | spread a board over MPI | [`Ranks`] |
//!
//! Work runs on the current `rayon` thread pool. The `lifegrid` command is built on this API. The few
//! items that exist only for it are hidden from these pages, and may change in any release.

#[cfg(not(all(unix, target_endian = "little", target_pointer_width = "64")))]
compile_error!("lifegrid needs 64-bit little-endian Linux or macOS; on Windows, use WSL");

mod analysis;
mod cells;
mod engine;
mod error;
mod file;
mod format;
mod geometry;
mod kernel;
mod object;
pub mod puzzles;
mod render;
mod rule;
mod run;
mod system;
mod universe;

pub use analysis::{Census, Fate, Identity, Lifespan, Period, Symmetry, Tally};
/// The crate of the views that [`Universe::row`] returns.
///
/// ```
/// use lifegrid::bitvec::prelude::*;
///
/// let board = lifegrid::Universe::from_words("3x1".parse()?, Default::default(), &[0b110])?;
/// assert_eq!(*board.row(0).unwrap(), bits![0, 1, 1]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub use bitvec;
pub use cells::{PasteMode, Workspace};
pub use engine::{Batch, Changes, Control, Engine, Every, Gpu, Simulation};
pub use error::{Error, ErrorKind, Remedy, Result, Warning, WarningKind, printable};
pub use file::{Loader, Omission, Output, ReadBack, Setting};
pub use format::{Format, TableStyle};
pub use geometry::{Edges, Rect, Shape, Size, Topology, Turn, parse_count};
pub use kernel::{Backend, KernelKind};
/// The crate of the thread pool that [`Run::pool`] takes.
pub use rayon;
pub use render::{Color, Picture, Style};
pub use rule::{Randomness, Rule};
pub use run::{
    Animation, Checkpoint, Event, Measure, Observer, Progress, Report, Run, Sample, Sampling,
    Search, SearchReport, Snapshots, Start, Statistics, Status, Stop, Sweep,
};
pub use system::{Activity, JobStatus, Monitor, Ranks, clean_up};
pub use universe::{BoardOptions, Difference, Universe};

/// The settings of every property test: the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

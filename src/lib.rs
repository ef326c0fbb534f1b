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
//! [`Loader`] has the options for reading, and [`Simulation`] those for stepping, with progress
//! and cancellation. Work runs on the current `rayon` thread pool.

// The command line is the only user of some of the crate's inner parts.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(not(all(unix, target_endian = "little", target_pointer_width = "64")))]
compile_error!("lifegrid needs a 64-bit little-endian Unix; on Windows, use WSL");

mod board;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod format;
mod kernel;
mod notes;
pub mod puzzles;
#[cfg(feature = "cli")]
mod render;
mod rule;
mod system;
mod universe;

pub use board::{Edges, Rect, Size, Topology, Workspace};
pub use engine::{Control, Engine, Simulation};
pub use error::{Error, ErrorKind, Result};
pub use format::{Format, Loader};
pub use kernel::Backend;
pub use rule::Rule;
pub use universe::Universe;

/// The settings of every property test: the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

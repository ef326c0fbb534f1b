//! The product as its users meet it: the binary, the public API and real files.
//!
//! Tests that need another program are ignored by default, and `.ci/run` runs them.

mod cases;
#[cfg(feature = "mpi")]
mod cluster;
mod commands;
mod differences;
mod edits;
mod flags;
mod formats;
mod golly;
mod grammar;
mod hashlife;
mod images;
mod inputs;
mod kernels;
mod library;
mod memory;
mod native;
mod outputs;
mod patterns;
mod periods;
mod pictures;
mod puzzles;
mod python;
mod released_commands;
mod runs;
mod safety;
mod signals;
mod sparse;
mod stability;
mod support;
mod sweeps;

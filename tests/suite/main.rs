//! The product as its users meet it: the binary, the public API and real files.
//!
//! Tests that need another program are ignored by default, and `.ci/run` runs them.

mod commands;
mod golly;
mod library;
mod memory;
mod native;
mod puzzles;
mod safety;
mod support;

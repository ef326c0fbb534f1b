//! The product as its users meet it: the binary, the public API and real files.
//!
//! Tests that need another program are ignored by default, and `.ci/run` runs them.

mod activity;
mod api;
mod arrays;
mod cases;
mod census;
mod checkpoints;
#[cfg(feature = "mpi")]
mod cluster;
mod commands;
mod compression;
mod differences;
mod drawings;
mod edits;
mod faults;
mod flags;
mod formats;
mod golly;
mod gpu;
mod grammar;
mod hashlife;
mod images;
mod inputs;
mod kernels;
mod library;
mod lists;
mod memory;
mod native;
mod outputs;
mod pasted;
mod patterns;
mod periods;
mod pictures;
mod pieces;
mod progress;
mod puzzles;
mod python;
mod randomness;
mod reading;
mod runs;
mod safety;
mod searches;
mod signals;
mod sparse;
mod spellings;
mod stability;
mod states;
mod styles;
mod support;
mod sweeps;
mod usage;
mod video;
mod view;

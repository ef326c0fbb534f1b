//! Two small puzzles with exact answers.

pub mod bulbs;
pub mod candy;

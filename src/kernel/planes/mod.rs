//! Rules with more states, a longer range or random updates, on bit planes.
//!
//! The rows of a [`Panel`] stream through a [`Wavefront`]. In each generation, the rule's usual routine
//! or else [`counts`] say which cells would be alive. Then [`decay`] ages those that are not, and applies
//! the random masks from [`draws`].

mod counts;
mod decay;
mod draws;
mod panel;
mod ring;
mod wavefront;

pub(crate) use self::panel::Panel;
pub(crate) use self::wavefront::{Course, Wavefront};

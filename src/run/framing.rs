//! The one region that all the pictures of a run show.

use super::Start;
use super::observer::Interval;
use crate::engine::Every;
use crate::error::Result;
use crate::geometry::Rect;
use crate::render::Picture;

/// A trial run looks at no more frames than about this.
const MOST_LOOKS: u64 = 10_000;

/// What `prepare` makes of the run's region, which is the `known` one if there is one. It fails for a region that is too large.
pub(super) fn prepare_frames<T>(
    start: &Start<'_>,
    every: Every,
    known: Option<Rect>,
    prepare: impl Fn(Rect) -> Result<T>,
) -> Result<T> {
    if let Some(region) = known {
        return prepare(region);
    }
    let first = Picture::opening_region(start.universe()?)?;
    // The trial run only adds to the region, so what is too large already need not wait for it.
    prepare(first)?;
    prepare(region_of_run(start, every, first)?)
}

/// A region that has the `first`, and the [action](Picture::action_region) of each frame. Unless that is
/// the board, a trial run finds it.
fn region_of_run(start: &Start<'_>, every: Every, first: Rect) -> Result<Rect> {
    let board = start.simulation.shape().map(|shape| shape.size.rect());
    if board == Some(first) {
        return Ok(first);
    }
    let least = (start.goal() - start.first).div_ceil(MOST_LOOKS);
    let every = every.interval().map_or(every, |it| (it * least.div_ceil(it)).into());
    let looks = Interval::new(start.first, every);
    let mut region = first;
    let mut trial = start.simulation.fork()?;
    trial.expect_goal(start.goal());
    while trial.generation() < start.goal() && board != Some(region) {
        trial.step(looks.next_after(trial.generation()).min(start.goal()) - trial.generation())?;
        if trial
            .bounding_box()
            .is_some_and(|live| !region.contains(Picture::region_around(Some(live), board)))
        {
            region = region.union(Picture::action_region(trial.read()?)?);
        }
    }
    start.control().reach(start.simulation.generation());
    Ok(region)
}

//! The one region that all the pictures of a run show, if none is asked for.

use super::Start;
use super::observer::Interval;
use crate::engine::Every;
use crate::error::Result;
use crate::geometry::Rect;
use crate::render::Picture;

/// A trial run looks at no more frames than about this.
const MOST_LOOKS: u64 = 10_000;

/// A region that has the `first`, and the [action](Picture::action_region) of each frame. Unless that is
/// the board, a trial run finds it.
pub(super) fn region_of_run(start: &Start<'_>, every: Every, first: Rect) -> Result<Rect> {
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

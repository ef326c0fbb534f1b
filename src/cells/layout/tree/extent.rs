//! The bounding box of a quadtree, from the nodes along each of its four edges.

use super::{Id, LEAF_LEVEL, Quadtree, Root};
use crate::geometry::Rect;

/// The smallest rectangle around the live cells. One that reaches far beyond the coordinates is cut
/// to what a `Rect` can hold.
pub(crate) fn bounding_box(tree: &impl Quadtree, root: Root) -> Option<Rect> {
    if root.id == 0 {
        return None;
    }
    let columns = |id| tree.leaf(id).iter().fold(0, |any, row| any | row);
    let rows =
        |id| (0..).zip(tree.leaf(id)).fold(0, |any, (y, row)| any | u32::from(row != 0) << y);
    let left = gap(tree, root, [0, 2, 1, 3], |id| columns(id).trailing_zeros());
    let right = gap(tree, root, [1, 3, 0, 2], |id| columns(id).leading_zeros());
    let top = gap(tree, root, [0, 1, 2, 3], |id| rows(id).trailing_zeros());
    let bottom = gap(tree, root, [2, 3, 0, 1], |id| rows(id).leading_zeros());

    let (x, y) = root.corner();
    let side = 1 << root.level;
    let clamp = |place: i128| place.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    Some(Rect {
        x: clamp(x + left),
        y: clamp(y + top),
        width: clamp(side - left - right) as u64,
        height: clamp(side - top - bottom) as u64,
    })
}

/// The empty cells between one edge of the root and the nearest life. `quarters` names the two
/// along that edge and then the others, and `leaf_gap` answers the same for a leaf.
fn gap(
    tree: &impl Quadtree,
    root: Root,
    quarters: [usize; 4],
    leaf_gap: impl Fn(Id) -> u32,
) -> i128 {
    let mut gap = 0;
    let mut nearest = vec![root.id];
    for level in (LEAF_LEVEL + 1..=root.level).rev() {
        let live = |quarters: &[usize]| -> Vec<Id> {
            let branches = nearest.iter().map(|&id| tree.branch(level, id));
            let ids = branches.flat_map(|branch| [branch[quarters[0]], branch[quarters[1]]]);
            ids.filter(|&id| id != 0).collect()
        };
        let mut next = live(&quarters[..2]);
        if next.is_empty() {
            gap += 1 << (level - 1);
            next = live(&quarters[2..]);
        }
        next.sort_unstable();
        next.dedup();
        nearest = next;
    }
    gap + i128::from(nearest.into_iter().map(leaf_gap).min().unwrap_or(0))
}

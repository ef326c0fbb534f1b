//! Warnings that several commands give, for flags that turn out to have nothing to work on.

use lifegrid::{Format, Rect, Shape, Size};

use super::figures;
use super::messages::warn;

/// Warns of `--invert` in a command that has only an input of this `format` to use it on.
pub(super) fn check_invert(invert: bool, format: Format) {
    if invert && !format.is_matrix() {
        warn(format_args!(
            "--invert is for images, arrays and tables, so this {format} input is read as it is"
        ));
    }
}

/// Warns of a `--region` that holds no cell of the board.
pub(super) fn check_region(region: Option<Rect>, shape: Option<Shape>) {
    let (Some(region), Some(shape)) = (region, shape) else { return };
    if !overlaps(region, shape.size()) {
        warn(format_args!(
            "--region is outside the {}, whose top left cell is 0,0, so it is empty",
            figures::board(Some(shape))
        ));
    }
}

/// Whether any of `region` is on a board of `size`.
pub(super) fn overlaps(region: Rect, size: Size) -> bool {
    let overlaps = |start: i64, length: u64, side: u64| {
        start < side as i64 && start.saturating_add_unsigned(length) > 0
    };
    overlaps(region.x, region.width, size.width())
        && overlaps(region.y, region.height, size.height())
}

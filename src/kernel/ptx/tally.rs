//! The kernel that counts the live cells of woven rows, and finds their bounding box.

use bytemuck::{Pod, Zeroable};

use super::{emit, start};
use crate::geometry::Rect;

/// What the kernel adds to. It starts as zeros, so the least coordinates are kept inverted.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tally {
    pub population: u64,
    not_left: u32,
    not_top: u32,
    right: u32,
    bottom: u32,
}

impl Tally {
    pub fn bounding_box(self) -> Option<Rect> {
        let (left, top) = (!self.not_left, !self.not_top);
        (self.population > 0).then(|| Rect {
            x: left.into(),
            y: top.into(),
            width: u64::from(self.right - left) + 1,
            height: u64::from(self.bottom - top) + 1,
        })
    }
}

/// Its parameters are the addresses of the first row's first group after the margin and of the
/// [`Tally`], the `span` of words with cells in a row, the bytes of a row, the number of `rows`, the
/// `share` of them in which a thread takes one word each, and the board's `width`.
pub(crate) fn tally_kernel() -> String {
    let mut out = start(&["source", "tally"], &["span", "pitch", "rows", "share", "width"]);
    emit!(out, "{OWN_WORDS}");
    let bounds = ["not_left", "not_top", "right", "bottom"];
    for distance in [16, 8, 4, 2, 1] {
        let merges = bounds.map(|name| ("max", name)).into_iter().chain([("add", "count")]);
        for (merge, name) in merges {
            emit!(out, "shfl.sync.bfly.b32 %t0, %{name}, {distance}, 31, -1;");
            emit!(out, "{merge}.u32 %{name}, %{name}, %t0;");
        }
    }
    emit!(out, "and.b32 %t0, %id, 31;\nsetp.ne.u32 %p, %t0, 0;\n@%p ret;");
    emit!(out, "cvt.u64.u32 %total, %count;\nred.global.add.u64 [%tally], %total;");
    for (index, name) in bounds.into_iter().enumerate() {
        emit!(out, "red.global.max.u32 [%tally+{}], %{name};", 8 + 4 * index);
    }
    out + "ret;\n}\n"
}

/// A thread that has no rows must still take part in the shuffles.
const OWN_WORDS: &str = ".reg .b32 %x, %y, %end, %word, %mask, %any, %count;
.reg .b32 %not_left, %not_top, %right, %bottom;
.reg .b64 %total;
div.u32 %y, %id, %span;
mul.lo.u32 %y, %y, %share;
add.u32 %end, %y, %share;
min.u32 %end, %end, %rows;
rem.u32 %word, %id, %span;
shr.u32 %x, %word, 2;
and.b32 %t0, %word, 3;
mad.lo.u32 %x, %x, 128, %t0;
add.u32 %t0, %width, 3;
sub.u32 %t0, %t0, %x;
shr.u32 %t0, %t0, 2;
shl.b32 %mask, -1, %t0;
not.b32 %mask, %mask;
mad.wide.u32 %source, %y, %pitch, %source;
mad.wide.u32 %source, %word, 4, %source;
mov.u32 %any, 0;
mov.u32 %count, 0;
mov.u32 %not_left, 0;
mov.u32 %not_top, 0;
mov.u32 %right, 0;
mov.u32 %bottom, 0;
setp.ge.u32 %p, %y, %end;
@%p bra COUNTED;
ROW:
ld.global.nc.u32 %t0, [%source];
and.b32 %t0, %t0, %mask;
or.b32 %any, %any, %t0;
popc.b32 %t1, %t0;
add.u32 %count, %count, %t1;
setp.ne.u32 %p, %t0, 0;
not.b32 %t1, %y;
@%p max.u32 %not_top, %not_top, %t1;
@%p mov.u32 %bottom, %y;
mad.wide.u32 %source, %pitch, 1, %source;
add.u32 %y, %y, 1;
setp.lt.u32 %p, %y, %end;
@%p bra ROW;
COUNTED:
setp.ne.u32 %p, %any, 0;
bfind.u32 %t0, %any;
@%p mad.lo.u32 %right, %t0, 4, %x;
sub.u32 %t0, 0, %any;
and.b32 %t0, %t0, %any;
bfind.u32 %t0, %t0;
mad.lo.u32 %t0, %t0, 4, %x;
@%p not.b32 %not_left, %t0;";

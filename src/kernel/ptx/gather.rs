//! The kernels in which each thread fills one word, a cell at a time.

use super::{emit, start};

/// The parameters are the addresses of the first rows of the `source` and `target`, the `threads`, the
/// `span` of words to fill in each row, the board's `width`, and the bytes of a row of each.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gather {
    /// From packed rows to woven ones with dead margins.
    Weave,
    Unweave,
    /// Fills the first group and the last two of a woven row from the row's other end. In place, it
    /// rewrites some cells while other threads read them, but with the values that they have.
    JoinSides,
}

impl Gather {
    pub const ALL: [Self; 3] = [Self::Weave, Self::Unweave, Self::JoinSides];

    pub fn text(self) -> String {
        let numbers = ["threads", "span", "width", "source_pitch", "target_pitch"];
        let mut out = start(&["source", "target"], &numbers);
        emit!(out, "{PLACE}");
        if self == Self::JoinSides {
            emit!(out, "{SKIP_TO_LAST_GROUPS}");
        }
        emit!(out, "mad.wide.u32 %target, %word, 4, %target;");
        emit!(out, "{}", if self == Self::Unweave { PACKED_CELLS } else { WOVEN_CELLS });
        if self == Self::JoinSides {
            emit!(out, "{WRAP}");
        }
        emit!(out, "CELL:");
        emit!(out, "{}", if self == Self::Weave { FIND_PACKED } else { FIND_WOVEN });
        emit!(out, "{TAKE}");
        if self == Self::JoinSides {
            emit!(out, "setp.ge.u32 %p, %x, %width;\n@%p sub.u32 %x, %x, %width;");
        }
        out + END
    }
}

const PLACE: &str = ".reg .b32 %x, %y, %word, %bit, %apart, %count, %value;
.reg .b64 %address;
setp.ge.u32 %p, %id, %threads;
@%p ret;
div.u32 %y, %id, %span;
rem.u32 %word, %id, %span;
mad.wide.u32 %source, %y, %source_pitch, %source;
mad.wide.u32 %target, %y, %target_pitch, %target;
mov.u32 %value, 0;
mov.u32 %count, 0;";

const SKIP_TO_LAST_GROUPS: &str = "shr.u32 %t0, %target_pitch, 2;
sub.u32 %t0, %t0, %span;
setp.ge.u32 %p, %word, 4;
@%p add.u32 %word, %word, %t0;";

/// These give the first cell of the target's word, and how far apart its cells are.
const PACKED_CELLS: &str = "shl.b32 %x, %word, 5;
mov.u32 %apart, 1;";
const WOVEN_CELLS: &str = "shr.u32 %x, %word, 2;
sub.u32 %x, %x, 1;
and.b32 %t0, %word, 3;
mad.lo.u32 %x, %x, 128, %t0;
mov.u32 %apart, 4;";

/// The left margin is made positive by a multiple of the width that is at least 128.
const WRAP: &str = "div.u32 %t0, 128, %width;
add.u32 %t0, %t0, 1;
mad.lo.u32 %x, %t0, %width, %x;
rem.u32 %x, %x, %width;
rem.u32 %apart, %apart, %width;";

/// These give the word and bit of the cell `%x` in the source.
const FIND_PACKED: &str = "shr.u32 %word, %x, 5;
and.b32 %bit, %x, 31;";
const FIND_WOVEN: &str = "shr.u32 %bit, %x, 2;
and.b32 %bit, %bit, 31;
shr.u32 %word, %x, 7;
add.u32 %word, %word, 1;
and.b32 %t0, %x, 3;
mad.lo.u32 %word, %word, 4, %t0;";

const TAKE: &str = "mad.wide.u32 %address, %word, 4, %source;
mov.u32 %t0, 0;
setp.lt.u32 %p, %x, %width;
@%p ld.global.u32 %t0, [%address];
shr.u32 %t0, %t0, %bit;
shf.r.wrap.b32 %value, %value, %t0, 1;
add.u32 %x, %x, %apart;";

const END: &str = "add.u32 %count, %count, 1;
setp.lt.u32 %p, %count, 32;
@%p bra CELL;
st.global.u32 [%target], %value;
ret;
}
";

//! The kernel that takes rows through several generations.
//!
//! A *lane*, which is one thread, streams down one group of a *strip* of rows, two rows a turn. They
//! pass through one [`Stage`] for each generation. All that the stages keep between turns is in
//! registers, so there is no shared memory and no barrier, and each row is read and written once.
//!
//! Lanes are numbered along the rows and on through all the strips, so that no width wastes any.
//! The cells at the two ends of a warp lack a neighbour, and go wrong by one cell a generation. So
//! warps overlap by a lane, of which each stores the half that is right.

use std::ops::Range;

use super::stage::Node;
use super::{GROUP_WORDS, Stage, emit, start};

const WORDS: usize = GROUP_WORDS as usize;
/// The lanes by which one warp follows another.
pub(crate) const WARP_STRIDE: u64 = 31;

/// What lies around the board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Border {
    /// Copies of its other side, which go wrong by one cell a generation.
    Joined,
    /// Dead cells. Only the nearest are held so. The first on the right is in this word of its group.
    Dead { word: usize },
}

/// Where one launch works. It reads `depth + 2` rows on either side of its strips.
pub(crate) struct Strips {
    /// The addresses of row 0.
    pub source: u64,
    pub target: u64,
    /// The groups in a row.
    pub groups: u64,
    pub count: u64,
    /// The rows in each, a multiple of 4.
    pub rows: u64,
    /// For a dead border, the board's width and the rows that can hold life.
    pub width: u64,
    pub open_rows: Range<i64>,
}

impl Strips {
    pub fn threads(&self) -> u64 {
        32 * (self.count * self.groups).div_ceil(WARP_STRIDE)
    }

    /// Those of a kernel of this `depth`. What the loop needs is worked out here, since an argument
    /// takes no register, and a plane's loop has none to spare.
    pub fn arguments(&self, depth: u64) -> [u64; 10] {
        let Self { source, target, groups, count, rows, width, ref open_rows } = *self;
        let pitch = 4 * GROUP_WORDS * groups;
        // A turn stores rows that are this far behind the next that it will load.
        let apart = target.wrapping_sub(source).wrapping_sub((depth + 4) * pitch);
        let turns = rows / 2 + depth;
        let (top, height) = (open_rows.start as u64, open_rows.end.abs_diff(open_rows.start));
        [source, apart, pitch, groups, count * groups, rows, turns, width, top, height]
    }
}

pub(crate) struct StepKernel<'a> {
    pub stage: &'a Stage,
    /// The generations in a launch: 1, 2, 4 or 8.
    pub depth: usize,
    pub border: Border,
}

impl StepKernel<'_> {
    pub fn text(&self) -> String {
        let mut out = self.prologue();
        if self.border != Border::Joined {
            emit!(out, "{DEAD_BORDER}");
            emit!(out, "sub.u32 %y, %y, {};", self.depth);
            emit!(out, "{CHOICE_OF_LOOP}");
        }
        self.main_loop(&mut out, "INSIDE", false);
        if self.border != Border::Joined {
            self.main_loop(&mut out, "EDGE", true);
        }
        out + "}\n"
    }

    fn prologue(&self) -> String {
        let Self { stage, depth, .. } = *self;
        let numbers = ["groups", "lanes", "strip_rows", "turns", "width", "top", "height"];
        let mut out = start(&["source", "apart", "pitch"], &numbers);
        let carried = depth * stage.carried.len();
        emit!(
            out,
            ".reg .b32 %v<{values}>, %c<{registers}>, %in<{inputs}>;
.reg .b32 %lane, %place, %group, %y, %turn, %west, %east;
.reg .b64 %target, %offset;
.reg .b16 %low, %high;
.reg .pred %whole, %first, %last, %warm;
and.b32 %lane, %id, 31;
shr.u32 %t0, %id, 5;
mad.lo.u32 %place, %t0, {WARP_STRIDE}, %lane;
setp.lt.u32 %p, %place, %lanes;
setp.eq.and.u32 %first, %lane, 0, %p;
setp.eq.and.u32 %last, %lane, 31, %p;
sub.u32 %t0, %lane, 1;
setp.lt.and.u32 %whole, %t0, 30, %p;
setp.eq.or.u32 %whole, %place, 0, %whole;
sub.u32 %t0, %lanes, 1;
min.u32 %place, %place, %t0;
div.u32 %y, %place, %groups;
mul.lo.u32 %t0, %y, %groups;
sub.u32 %group, %place, %t0;
mul.lo.u32 %y, %y, %strip_rows;
cvt.u64.u32 %offset, %y;
mul.lo.u64 %offset, %offset, %pitch;
mad.wide.u32 %offset, %group, {bytes}, %offset;
add.u64 %source, %source, %offset;
mad.lo.s64 %source, %pitch, -{depth}, %source;
mov.u32 %turn, 0;",
            values = stage.nodes.len(),
            registers = carried.max(1),
            inputs = 4 * WORDS,
            bytes = 4 * WORDS,
        );
        for index in 0..carried {
            emit!(out, "mov.b32 %c{index}, 0;");
        }
        load(&mut out);
        out
    }

    /// Only warps `at_edge`, which is the top or bottom of a plane, hold whole rows dead.
    fn main_loop(&self, out: &mut String, label: &str, at_edge: bool) {
        emit!(out, "{label}:\n.pragma \"nounroll\";");
        // With two turns in the loop, what is carried needs no copy between registers.
        for _ in 0..self.depth.min(2) {
            for word in 0..2 * WORDS {
                emit!(out, "mov.b32 %in{word}, %in{};", 2 * WORDS + word);
            }
            load(out);
            for generation in 0..self.depth {
                self.generation(out, generation);
                self.hold_dead(out, generation, at_edge);
            }
            self.store(out);
            emit!(out, "add.u32 %turn, %turn, 1;");
            if at_edge {
                emit!(out, "add.u32 %y, %y, 2;");
            }
        }
        emit!(out, "setp.lt.u32 %p, %turn, %turns;\n@%p bra.uni {label};\nret;");
    }

    /// Replaces the two rows in `%in` with the two that are a row higher and a generation later.
    fn generation(&self, out: &mut String, generation: usize) {
        let Stage { nodes, computed, carried, outputs, .. } = self.stage;
        let registers = generation * carried.len()..;
        for (register, (node, _)) in registers.clone().zip(carried) {
            emit!(out, "mov.b32 %v{node}, %c{register};");
        }
        for &node in computed {
            match nodes[node] {
                Node::Gate(table, [a, b, c]) => {
                    emit!(out, "lop3.b32 %v{node}, %v{a}, %v{b}, %v{c}, {table};");
                }
                Node::Cell { row, column } => cell(out, node, (row - 2) * WORDS, column),
            }
        }
        for (register, (_, node)) in registers.zip(carried) {
            emit!(out, "mov.b32 %c{register}, %v{node};");
        }
        for (word, node) in outputs.iter().flatten().enumerate() {
            emit!(out, "mov.b32 %in{word}, %v{node};");
        }
    }

    fn hold_dead(&self, out: &mut String, generation: usize, at_edge: bool) {
        let Border::Dead { word } = self.border else { return };
        for row in 0..2 {
            let first = row * WORDS;
            emit!(out, "and.b32 %in{0}, %in{0}, %west;", first + WORDS - 1);
            emit!(out, "and.b32 %in{0}, %in{0}, %east;", first + word);
            if at_edge {
                emit!(out, "add.s32 %t0, %y, {};", row as isize - generation as isize - 1);
                emit!(out, "set.lt.u32.u32 %t0, %t0, %height;");
                for word in first..first + WORDS {
                    emit!(out, "and.b32 %in{word}, %in{word}, %t0;");
                }
            }
        }
    }

    /// The first turns only fill the stages.
    fn store(&self, out: &mut String) {
        emit!(out, "add.u64 %target, %source, %apart;");
        emit!(out, "setp.ge.u32 %warm, %turn, {};", self.depth);
        for row in 0..2 {
            emit!(out, "and.pred %p, %warm, %whole;");
            emit!(out, "@%p st.global.v4.u32 [%target], {};", group(row));
            emit!(out, "and.pred %p, %warm, %first;\nand.pred %q, %warm, %last;");
            for word in 0..WORDS {
                emit!(out, "mov.b32 {{%low, %high}}, %in{};", row * WORDS + word);
                emit!(out, "@%p st.global.u16 [%target+{}], %high;", 4 * word + 2);
                emit!(out, "@%q st.global.u16 [%target+{}], %low;", 4 * word);
            }
            emit!(out, "add.u64 %target, %target, %pitch;");
        }
    }
}

/// Makes the masks of the columns -1 and `width`, and counts `%y` from the top of the board.
const DEAD_BORDER: &str = "setp.eq.u32 %p, %group, 0;
selp.b32 %west, 0, -1, %p;
shr.u32 %t0, %width, 2;
and.b32 %t1, %t0, 31;
shl.b32 %t1, 1, %t1;
not.b32 %t1, %t1;
shr.u32 %t0, %t0, 5;
add.u32 %t0, %t0, 1;
setp.eq.u32 %p, %group, %t0;
selp.b32 %east, %t1, -1, %p;
sub.u32 %y, %y, %top;";

/// Leaves for the slower loop if any lane of the warp will come to a row off the board.
const CHOICE_OF_LOOP: &str = "mad.lo.u32 %t0, %turns, 2, %y;
setp.ge.s32 %p, %t0, %height;
setp.lt.or.s32 %p, %y, 0, %p;
vote.sync.any.pred %p, %p, -1;
@%p bra.uni EDGE;";

/// The registers of one of the four rows in `%in`.
fn group(row: usize) -> String {
    let names: Vec<_> = (0..WORDS).map(|word| format!("%in{}", row * WORDS + word)).collect();
    format!("{{{}}}", names.join(", "))
}

/// Fetches the two rows of the next turn, a whole turn before they are needed.
fn load(out: &mut String) {
    for row in 2..4 {
        emit!(out, "ld.global.nc.v4.u32 {}, [%source];", group(row));
        emit!(out, "add.u64 %source, %source, %pitch;");
    }
}

/// Sets a `node` to a `column` of the row whose registers start at `first`.
fn cell(out: &mut String, node: usize, first: usize, column: usize) {
    let last = first + WORDS - 1;
    if column == 0 {
        emit!(out, "shfl.sync.up.b32 %t0, %in{last}, 1, 0, -1;");
        emit!(out, "shf.l.wrap.b32 %v{node}, %t0, %in{last}, 1;");
    } else if column > WORDS {
        emit!(out, "shfl.sync.down.b32 %t0, %in{first}, 1, 31, -1;");
        emit!(out, "shf.r.wrap.b32 %v{node}, %in{first}, %t0, 1;");
    } else {
        emit!(out, "mov.b32 %v{node}, %in{};", first + column - 1);
    }
}

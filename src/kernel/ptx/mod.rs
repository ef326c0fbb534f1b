//! Kernels for NVIDIA's GPUs, as the PTX text that their driver compiles.
//!
//! On the device a row is cut into *groups* of four 32-bit words. A group is woven: bit b of word w
//! is its cell 4b + w. A cell's neighbours are then the same bit of the next registers, and only the
//! ends of a group need a shift. Each row has one more group on each side, as its *margin*.

mod gather;
mod probe;
mod stage;
mod step;
mod tally;

pub(crate) use self::gather::Gather;
pub(crate) use self::probe::{PROBE_GATES, probe_kernel};
pub(crate) use self::stage::Stage;
pub(crate) use self::step::{Border, StepKernel, Strips, WARP_STRIDE};
pub(crate) use self::tally::{Tally, tally_kernel};

pub(crate) const GROUP_WORDS: u64 = 4;
pub(crate) const GROUP_CELLS: u64 = 32 * GROUP_WORDS;

/// Appends a line to a kernel's text.
macro_rules! emit {
    ($out:expr, $($text:tt)*) => {{
        $out.push_str(&format!($($text)*));
        $out.push('\n');
    }};
}
use emit;

/// The start of a kernel. Each of its `addresses` and `numbers` is a parameter, and a register of the
/// same name. `%id` counts the threads of all blocks.
fn start(addresses: &[&str], numbers: &[&str]) -> String {
    let parameters = || {
        let addresses = addresses.iter().map(|name| (name, 64));
        addresses.chain(numbers.iter().map(|name| (name, 32)))
    };
    let list: Vec<_> = parameters().map(|(name, bits)| format!(".param .u{bits} {name}")).collect();
    let mut out = format!(
        ".version 7.0
.target sm_60
.address_size 64
.visible .entry kernel({}) .maxnreg 255 {{
.reg .b32 %id, %t<3>;
.reg .pred %p, %q;
mov.u32 %t0, %ctaid.x;
mov.u32 %t1, %ntid.x;
mov.u32 %t2, %tid.x;
mad.lo.u32 %id, %t0, %t1, %t2;
",
        list.join(", ")
    );
    for (name, bits) in parameters() {
        emit!(out, ".reg .b{bits} %{name};");
        emit!(out, "ld.param.u{bits} %{name}, [{name}];");
    }
    out
}

//! A kernel of nothing but independent `lop3`s, which shows a device's ceiling.

use super::{emit, start};

/// The gates in one turn of its loop.
pub(crate) const PROBE_GATES: u64 = 256;
const REGISTERS: u64 = 16;

/// Its parameters are the address of a word that it may overwrite, and the number of `turns`.
pub(crate) fn probe_kernel() -> String {
    let mut out = start(&["result"], &["turns"]);
    emit!(out, ".reg .b32 %v<{REGISTERS}>;");
    for register in 0..REGISTERS {
        emit!(out, "mad.lo.u32 %v{register}, %id, {}, %turns;", 2 * register + 3);
    }
    emit!(out, "TURN:\n.pragma \"nounroll\";");
    for gate in 0..PROBE_GATES {
        let [a, b, c] = [0, 5, 10].map(|apart| (gate + apart) % REGISTERS);
        emit!(out, "lop3.b32 %v{a}, %v{a}, %v{b}, %v{c}, 233;");
    }
    emit!(out, "sub.u32 %turns, %turns, 1;\nsetp.ne.u32 %p, %turns, 0;\n@%p bra.uni TURN;");
    // The compiler would drop gates whose results are not stored.
    for register in 1..REGISTERS {
        emit!(out, "add.u32 %v0, %v0, %v{register};");
    }
    out + "st.global.u32 [%result], %v0;\nret;\n}\n"
}

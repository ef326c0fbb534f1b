//! Machine code for a rule, made at run time.
//!
//! A circuit and a stencil become a [`program`], whose values are [given registers](allocate), and
//! whose instructions are then encoded. The code has no branch and no stack frame. It is written to
//! a page that is made executable only afterwards, and is then never writable again.

mod allocate;
mod machine;
#[cfg(target_arch = "aarch64")]
#[path = "arm.rs"]
mod native;
#[cfg(target_arch = "x86_64")]
#[path = "x86.rs"]
mod native;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "unsupported.rs"]
mod native;
mod program;
#[cfg(all(test, target_arch = "x86_64"))]
mod tests;

use std::sync::Arc;

use memmap2::{Mmap, MmapMut};

pub(in crate::kernel) use self::program::is_transposed;
use super::row::Row;
use super::stencil::{Rows, Stencil};
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Backend, Scratch};
use crate::rule::Circuit;

/// Executable code that steps one stencil.
pub(in crate::kernel) struct Code {
    memory: Mmap,
    lanes: usize,
    columns: usize,
    spill_words: usize,
}

/// Whether there is a generator for this back end.
pub(in crate::kernel) fn supports(backend: Backend) -> bool {
    backend.is_native() && native::machine(backend.words()).is_some()
}

/// The machine code for vectors of `lanes` words, and the words that it spills.
fn assemble(circuit: &Circuit, stencil: Stencil, lanes: usize) -> Option<(Vec<u8>, usize)> {
    let machine = native::machine(lanes)?;
    let steps = program::build(circuit, stencil, machine);
    let (instructions, spill_words) = allocate::allocate(&steps, machine);
    Some((native::encode(&instructions, lanes)?, spill_words))
}

impl Code {
    /// `None` if the back end has no generator, or if the host refuses executable memory.
    pub fn new(circuit: &Circuit, stencil: Stencil, backend: Backend) -> Option<Self> {
        let lanes = supports(backend).then_some(backend.words())?;
        let (bytes, spill_words) = assemble(circuit, stencil, lanes)?;
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        let memory = memory.make_exec().ok()?;
        native::publish(&memory);
        Some(Self { memory, lanes, columns: stencil.columns, spill_words })
    }

    #[inline(always)]
    pub fn entry<'a>(&'a self, scratch: &'a mut Scratch) -> Entry<'a> {
        let spills = scratch.words(self.spill_words);
        Entry { code: &self.memory, lanes: self.lanes, len: self.columns + 2, spills }
    }
}

/// Code with the memory for its spills, ready to be called.
pub(in crate::kernel) struct Entry<'a> {
    code: &'a [u8],
    lanes: usize,
    /// The vectors in a row, with its ghosts.
    len: usize,
    spills: &'a mut [u64],
}

impl Entry<'_> {
    #[inline(always)]
    pub fn step<V: Vector>(&mut self, rows: Rows<Row<'_, V>>) {
        let at = |index: usize| {
            assert!(self.lanes == V::WORDS && rows[index].len() == self.len);
            rows[index].as_ptr()
        };
        let pointers = [at(0), at(1), at(2), at(3), at(4), at(5), self.spills.as_mut_ptr()];
        // SAFETY: the code is executable, and was made for a back end that this CPU has. It touches
        // only the rows, which are cells, and the spills. Both have been measured.
        unsafe { native::call(self.code.as_ptr(), pointers) };
    }
}

/// Steps rows that take one piece of code after another.
#[inline(always)]
pub(in crate::kernel) fn step_parts<V: Vector>(
    parts: &[Arc<Code>],
    rows: Rows<Row<'_, V>>,
    scratch: &mut Scratch,
) {
    let mut start = 0;
    for code in parts {
        let part = |index: usize| rows[index].part(start, code.columns + 2);
        code.entry(scratch).step([part(0), part(1), part(2), part(3), part(4), part(5)]);
        start += code.columns;
    }
}

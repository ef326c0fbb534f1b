//! One rule on one stencil, ready to run.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::generate::{Code, Entry};
use super::interpreter::Interpreter;
use super::row::Row;
use super::stencil::{Rows, Stencil};
use super::{generate, life};
use crate::kernel::Scratch;
use crate::kernel::simd::vector::Vector;

/// The kind of code that applies a rule. All give the same cells.
///
/// Code is generated once a run is long enough to repay that. It is not if the host refuses
/// executable memory, or if the environment variable `LIFEGRID_GENERATE` is `0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KernelKind {
    /// Code that was compiled with the crate, which only B3/S23 has.
    Compiled,
    /// Machine code that was generated for the rule at run time.
    Generated,
    /// An interpreter of the rule's gates.
    Interpreted,
}

impl Display for KernelKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Compiled => "compiled",
            Self::Generated => "generated",
            Self::Interpreted => "interpreted",
        })
    }
}

/// What is done to each row that a routine has written. The method is `#[inline(always)]`.
pub(in crate::kernel) trait Finish<V>: Copy {
    fn finish(self, row: Row<'_, V>);
}

impl<V> Finish<V> for () {
    #[inline(always)]
    fn finish(self, _: Row<'_, V>) {}
}

pub(crate) struct Routine {
    pub(in crate::kernel) stencil: Stencil,
    pub(in crate::kernel) body: Body,
}

pub(in crate::kernel) enum Body {
    Life,
    Interpreted(Arc<Interpreter>),
    /// The code for each part of a row, from the left.
    Generated(Vec<Arc<Code>>),
}

impl Routine {
    pub(in crate::kernel) fn kind(&self) -> KernelKind {
        match self.body {
            Body::Life => KernelKind::Compiled,
            Body::Interpreted(_) => KernelKind::Interpreted,
            Body::Generated(_) => KernelKind::Generated,
        }
    }

    /// Steps one set of rows after another, and gives each row that it has written to `finish`. With
    /// short rows, every instruction of this loop counts.
    #[inline(always)]
    pub(in crate::kernel) fn step_all<'a, V: Vector + 'a>(
        &self,
        sets: impl Iterator<Item = Rows<Row<'a, V>>>,
        scratch: &mut Scratch,
        finish: impl Finish<V>,
    ) {
        match self.only_part(scratch) {
            Some(mut code) => for_each_set(
                sets,
                finish,
                #[inline(always)]
                |rows| code.step(rows),
            ),
            None => for_each_set(
                sets,
                finish,
                #[inline(always)]
                |rows| self.step(rows, scratch),
            ),
        }
    }

    /// The generated code, if one call of it steps a whole row.
    #[inline(always)]
    fn only_part<'a>(&'a self, scratch: &'a mut Scratch) -> Option<Entry<'a>> {
        match &self.body {
            Body::Generated(parts) if parts.len() == 1 => Some(parts[0].entry(scratch)),
            _ => None,
        }
    }

    /// Steps one set of rows. This exists once for each back end, however many callers it has.
    #[inline(always)]
    pub(in crate::kernel) fn step<V: Vector>(&self, rows: Rows<Row<'_, V>>, scratch: &mut Scratch) {
        rows[0].get(0).outlined(
            #[inline(always)]
            move || match &self.body {
                Body::Life => life::step(self.stencil.arrangement, rows),
                Body::Interpreted(interpreter) => interpreter.step(self.stencil, rows, scratch),
                Body::Generated(parts) => generate::step_parts(parts, rows, scratch),
            },
        );
    }
}

#[inline(always)]
fn for_each_set<'a, V: Vector + 'a>(
    sets: impl Iterator<Item = Rows<Row<'a, V>>>,
    finish: impl Finish<V>,
    mut step: impl FnMut(Rows<Row<'a, V>>),
) {
    let mut unfinished = [None; 2];
    for rows in sets {
        step(rows);
        // Newer rows are still on their way to the cache, and reading them would stall.
        finish_pair(finish, unfinished[0]);
        unfinished = [unfinished[1], Some([rows[0], rows[1]])];
    }
    finish_pair(finish, unfinished[0]);
    finish_pair(finish, unfinished[1]);
}

#[inline(always)]
fn finish_pair<V>(finish: impl Finish<V>, pair: Option<[Row<'_, V>; 2]>) {
    if let Some([upper, lower]) = pair {
        finish.finish(upper);
        finish.finish(lower);
    }
}

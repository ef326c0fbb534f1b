//! What the tests of several engines share.

use proptest::prelude::*;
use proptest::sample::select;

use super::{Changes, Context, Recorder, Simulation};
use crate::cells::Workspace;
use crate::geometry::{Edges, Shape, Size, Topology};
use crate::kernel::{Backend, Kernel};
use crate::rule::Rule;

/// One for every back end, and every kind of code that it can run.
pub fn contexts(rule: &Rule) -> Vec<Context> {
    let context = |(backend, kernel)| {
        let mut context = Context::new(rule.clone(), backend, Workspace::new());
        context.set_kernel(kernel);
        context
    };
    if rule.range() > 1 {
        let context = |backend| Context::new(rule.clone(), backend, Workspace::new());
        return Backend::testable().into_iter().map(context).collect();
    }
    Kernel::testable(rule.table()).into_iter().map(context).collect()
}

/// Steps `generations`, and returns the population and the changes `every` so many, and in the last.
pub fn changes(
    simulation: &mut Simulation,
    generations: u64,
    every: Option<u64>,
) -> Vec<(u64, u128, Changes)> {
    let first = simulation.generation();
    let last = first + generations;
    let mut all = Vec::new();
    let record = &mut |generation: u64, population, changes: Option<Changes>| {
        if generation == last
            || every.is_some_and(|every| (generation - first).is_multiple_of(every))
        {
            all.push((generation, population, changes.unwrap()));
        }
    };
    let recorder = Recorder { first, every, wants_changes: true, record };
    simulation.step_until(last, None, Some(recorder)).unwrap();
    all
}

impl Context {
    /// Says which of those it is.
    pub fn label(&self) -> String {
        format!("{:?} on {}, {:?}", self.rule, self.backend, self.kernel_kind())
    }
}

pub fn shape(width: u64, height: u64, topology: Topology) -> Shape {
    Shape::new(Size::new(width, height).unwrap(), topology).unwrap()
}

pub const FLAT: [Topology; 2] = [Topology::Plane, Topology::Torus];

/// One less than, equal to and one more than each of `boundaries`.
pub fn around(boundaries: impl IntoIterator<Item = u64>) -> Vec<u64> {
    boundaries.into_iter().flat_map(|boundary| [boundary - 1, boundary, boundary + 1]).collect()
}

pub fn any_shape(sides: impl Strategy<Value = u64> + Clone) -> impl Strategy<Value = Shape> {
    let edges = || select(&[Edges::Horizontal, Edges::Vertical][..]);
    let topology = prop_oneof![
        select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface, Topology::Sphere][..]),
        (edges(), -200..200i64).prop_map(|(edges, shift)| Topology::ShiftedTorus { edges, shift }),
        (edges(), any::<bool>())
            .prop_map(|(twisted, shifted)| Topology::KleinBottle { twisted, shifted }),
    ];
    (sides.clone(), sides, topology).prop_map(|(width, height, topology)| {
        shape(width, if topology == Topology::Sphere { width } else { height }, topology)
    })
}

//! What `diff` and `period` find, as dictionaries with the fields of Python's dataclasses.

use lifegrid::{Difference, Identity};
use pyo3::prelude::*;

type Point = (i64, i64);

#[derive(IntoPyObject)]
pub struct Comparison {
    same: bool,
    count: u128,
    only_in_first: u128,
    only_in_second: u128,
    in_other_states: u128,
    first_places: Vec<Point>,
    offset: Point,
    displacement: Option<Point>,
}

impl From<Difference<'_>> for Comparison {
    fn from(difference: Difference<'_>) -> Self {
        Self {
            same: difference.is_empty(),
            count: difference.count(),
            only_in_first: difference.only_in_first(),
            only_in_second: difference.only_in_second(),
            in_other_states: difference.in_other_states(),
            first_places: difference.first_places(),
            offset: difference.offset(),
            displacement: difference.displacement(),
        }
    }
}

#[derive(IntoPyObject)]
pub struct Repeat {
    generations: u64,
    displacement: Point,
    speed: Option<String>,
    start: u64,
    apgcode: Option<String>,
    name: Option<&'static str>,
}

impl Repeat {
    pub fn of(Identity { fate, apgcode, name, .. }: Identity) -> Option<Self> {
        fate.period().map(|period| Self {
            generations: period.generations(),
            displacement: period.displacement(),
            speed: period.speed(),
            start: period.start(),
            apgcode,
            name,
        })
    }
}

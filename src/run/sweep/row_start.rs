//! The fields that all the rows of one soup start with.

use std::fmt::Write;

use super::jobs::Soup;
use crate::geometry::Size;
use crate::rule::Rule;

/// Printing a density takes a tenth of a small board's time, so soups in a row share all but the seed.
#[derive(Default)]
pub(super) struct RowStart<'a> {
    text: String,
    /// The rule and the density that `text` has, and where its seed begins.
    shared: Option<(&'a Rule, f64)>,
    seed_at: usize,
}

impl<'a> RowStart<'a> {
    /// The `size` must be the same in every call.
    pub fn of(&mut self, &Soup { rule, density, seed }: &Soup<'a>, size: Option<Size>) -> &str {
        let last = self.shared.replace((rule, density));
        if !last.is_some_and(|last| std::ptr::eq(last.0, rule) && last.1 == density) {
            self.text.clear();
            if let Some(size) = size {
                let _cannot_fail = write!(self.text, "{},{},", size.width(), size.height());
            }
            let quote = if rule.has_commas() { "\"" } else { "" };
            let _cannot_fail = write!(self.text, "{quote}{rule}{quote},{density},");
            self.seed_at = self.text.len();
        }
        self.text.truncate(self.seed_at);
        let _cannot_fail = write!(self.text, "{seed},");
        &self.text
    }
}

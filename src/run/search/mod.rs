//! The census of many soups of apgsearch.
//!
//! Soups go in *rounds*. Each rank takes an equal range of a round, and its threads take *jobs* from
//! that in order. What is added up is always the soups from the first one on, with no gap.

mod findings;
mod round;

use std::sync::Mutex;

pub use self::findings::SearchReport;
use self::round::Round;
use super::growing_csv::GrowingCsv;
use crate::analysis::Symmetry;
use crate::analysis::census::{Catalog, SOUP_BUDGET, check_text};
use crate::engine::Control;
use crate::error::{Error, Result};
use crate::file::Output;
use crate::kernel::{Backend, Kernel};
use crate::rule::Rule;
use crate::system::Ranks;

/// A round has this many soups for each thread. The rows that wait for a slow soup are those of one.
const ROUND_SOUPS: u64 = 1 << 17;
/// About how many cells are stepped for a soup.
const SOUP_UPDATES: f64 = 2e6;

/// Runs the soups of apgsearch, and counts the objects that they leave.
///
/// A soup's name is the seed and then its number. The results do not depend on the threads or ranks.
///
/// ```
/// use lifegrid::Search;
///
/// let report = Search::new(100).seed("example").execute(None, |_soups_done| {})?;
/// let commonest = report.census.tallies()[0];
/// assert_eq!((&*commonest.apgcode, commonest.first_soup.as_deref()), ("xs4_33", Some("example0")));
/// println!("{:?} lives longest", report.longest_lived[0]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is executed"]
pub struct Search {
    soups: u64,
    first: u64,
    seed: String,
    symmetry: Symmetry,
    rule: Rule,
    backend: Backend,
    control: Control,
    ranks: Ranks,
}

impl Search {
    /// The seed of a new search.
    pub const SEED: &str = "lifegrid";

    /// A search of so many `soups` from number 0 on, with no symmetry, under B3/S23.
    pub fn new(soups: u64) -> Self {
        Self {
            soups,
            first: 0,
            seed: Self::SEED.into(),
            symmetry: Symmetry::default(),
            rule: Rule::default(),
            backend: Backend::default(),
            control: Control::new(),
            ranks: Ranks::default(),
        }
    }

    /// Starts from the soup with this number.
    pub fn first(self, first: u64) -> Self {
        Self { first, ..self }
    }

    /// Sets what each soup's name starts with.
    pub fn seed(self, seed: impl Into<String>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Sets the symmetry of the soups.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Sets the rule, which must not have B0.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Chooses the vector instructions.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Lets this `control` end the search early. That is no error: the report has the soups so far.
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    /// Shares the soups among these ranks, which must all execute the same search.
    pub fn ranks(self, ranks: Ranks) -> Self {
        Self { ranks, ..self }
    }

    /// Runs the soups. It fails if the rule explodes, so that most of the first 16 do. A `per_soup`
    /// output gets a CSV of `soup,apgcode,count` as they finish, as that of a [`Sweep`](crate::Sweep)
    /// does. A few times a second, another thread tells `progress` how many soups are done.
    pub fn execute(
        &self,
        per_soup: Option<Output>,
        mut progress: impl FnMut(u64) + Send,
    ) -> Result<SearchReport> {
        let ranks = &self.ranks;
        check_text(&self.seed).map_err(|error| error.with_context("in the seed"))?;
        self.rule.check_plain("a census")?;
        if self.rule.fills_emptiness() {
            let cause = format!("{} has B0, which would fill the unbounded plane", self.rule);
            return Err(Error::invalid(cause));
        }
        let end = self.first.checked_add(self.soups);
        let end =
            end.ok_or_else(|| Error::invalid("the soups' numbers must stay below 2^64 - 1"))?;
        let has_rows = per_soup.is_some();
        let mut csv =
            ranks.agree(per_soup.filter(|_| ranks.is_leader()).map(start_rows).transpose())?;

        let threads = rayon::current_num_threads() as u64;
        let catalog = Catalog::new(&self.rule, self.control.clone(), SOUP_BUDGET);
        Kernel::new(self.rule.table(), self.backend).expect(SOUP_UPDATES * self.soups as f64);
        let dishes = Mutex::default();
        let most = ROUND_SOUPS * ranks.max(threads);
        let mut report = SearchReport::default();
        'rounds: while report.soups < self.soups {
            let start = self.first + report.soups;
            let share = (end - start).div_ceil(ranks.count() as u64).min(most);
            let soups_of = |rank: usize| {
                let bound = |rank: usize| start.saturating_add(rank as u64 * share).min(end);
                bound(rank)..bound(rank + 1)
            };
            let round = Round {
                search: self,
                catalog: &catalog,
                dishes: &dishes,
                has_rows,
                earlier: &report,
            };
            let progress =
                |own: u64| progress(self.soups.min(report.soups + own * ranks.count() as u64));
            let (mut own, mut rows) =
                ranks.agree(round.run(soups_of(ranks.rank()), csv.as_mut(), progress))?;
            for rank in 0..ranks.count() {
                let found = own.shared_by(rank, ranks)?;
                let is_whole = found.soups == soups_of(rank).end - soups_of(rank).start;
                report.add(found)?;
                let rows = ranks.broadcast(
                    rank,
                    if rank == ranks.rank() { std::mem::take(&mut rows) } else { Vec::new() },
                );
                ranks.agree(
                    csv.iter_mut().try_for_each(|csv| csv.write(|out| out.write_all(&rows))),
                )?;
                if !is_whole {
                    break 'rounds;
                }
            }
        }
        ranks.agree(csv.iter_mut().try_for_each(GrowingCsv::finish)).map(|()| report)
    }

    fn name(&self, soup: u64) -> String {
        [&self.seed, itoa::Buffer::new().format(soup)].concat()
    }
}

fn start_rows(output: Output) -> Result<GrowingCsv> {
    GrowingCsv::check(&output, "the rows for each soup")?;
    GrowingCsv::start(output, Control::new(), false, |rows| writeln!(rows, "soup,apgcode,count"))
}

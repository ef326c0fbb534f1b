//! One rank's soups of one round.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Search, SearchReport};
use crate::analysis::census::{Catalog, Dish, Kind, SOUP_BUDGET, SOUP_LIMITS, SoupEnd, io_error};
use crate::engine::{Control, Simulation};
use crate::error::{Error, ErrorKind, Result};
use crate::run::growing_csv::GrowingCsv;
use crate::run::jobs::{Collector, collect};

/// A rule explodes if more than half of this many soups do. Each of them is a job of its own, and later
/// jobs grow.
const TRIAL_SOUPS: u64 = 16;
const LARGEST_JOB: u64 = 512;

pub(super) struct Round<'a, 'b> {
    pub search: &'a Search,
    pub catalog: &'b Catalog,
    /// Those that no thread is using.
    pub dishes: &'a Mutex<Vec<Dish<'b>>>,
    pub has_rows: bool,
    /// What the rounds before have found.
    pub earlier: &'a SearchReport,
}

/// What some soups in a row have left.
#[derive(Default)]
struct Haul {
    soups: u64,
    is_cut_short: bool,
    unsettled: u64,
    exploded: u64,
    /// The count and the first soup, by [`Kind`].
    objects: Vec<(u64, u64)>,
    /// The soups that may be among the longest-lived, each after a generation by which it has settled.
    lives: Vec<(u64, u64)>,
    rows: Vec<u8>,
}

impl Haul {
    fn count(&mut self, kind: Kind, count: u64, soup: u64) {
        if self.objects.len() <= kind {
            self.objects.resize(kind + 1, (0, u64::MAX));
        }
        let (own, first) = self.objects[kind];
        self.objects[kind] = (own + count, first.min(soup));
    }
}

impl Round<'_, '_> {
    /// Returns what the `soups` leave, and any rows that have not gone to the `csv`.
    pub fn run(
        &self,
        soups: Range<u64>,
        csv: Option<&mut GrowingCsv>,
        progress: impl FnMut(u64) + Send,
    ) -> Result<(SearchReport, Vec<u8>)> {
        let Search { control, rule, .. } = self.search;
        let length = |start: u64| {
            let before = self.earlier.soups + (start - soups.start);
            // Jobs shrink again at the end, so that the threads finish together.
            let rest = (soups.end - start) / rayon::current_num_threads() as u64 / 2;
            (before / TRIAL_SOUPS).min(rest).clamp(1, LARGEST_JOB)
        };
        let after =
            |job: &Range<u64>| (job.end < soups.end).then(|| job.end..job.end + length(job.end));
        let jobs = std::iter::successors(Some(soups.start..soups.start), after).skip(1);
        let jobs = (0..).zip(jobs).take_while(|_| !control.is_cancelled());
        let trial = (self.earlier.soups == 0).then(|| rule.to_string());
        let mut sum = Sum { haul: Haul::default(), csv, trial, progress };
        collect(&mut sum, |outbox| {
            jobs.par_bridge()
                .try_for_each(|(job, soups)| outbox.send(job, self.run_job(soups)?, true))
        })?;

        let Haul { soups, unsettled, exploded, objects, lives, rows, .. } = sum.haul;
        let mut report = SearchReport { soups, unsettled, exploded, ..SearchReport::default() };
        for (kind, &(count, first)) in objects.iter().enumerate() {
            report.census.add_tally(self.catalog.tally(
                kind,
                count,
                Some(self.search.name(first)),
            ))?;
        }
        self.find_longest_lived(lives, &mut report)?;
        Ok((report, rows))
    }

    fn run_job(&self, soups: Range<u64>) -> Result<Haul> {
        let Search { symmetry, backend, control, .. } = self.search;
        let dishes = || self.dishes.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = dishes().pop();
        let mut dish = spare.unwrap_or_else(|| Dish::new(self.catalog, *backend));
        let mut haul = Haul::default();
        let mut rows = self.has_rows.then(|| csv::Writer::from_writer(Vec::new()));
        let mut objects = Vec::new();
        let mut apgcodes = Vec::new();
        for soup in soups {
            let name = self.search.name(soup);
            objects.clear();
            match control.check().and_then(|()| dish.run(&name, *symmetry, &mut objects)) {
                Ok(SoupEnd::Settled(by)) if by < self.earlier.notable_lifespan() => {}
                Ok(SoupEnd::Settled(by)) => haul.lives.push((by, soup)),
                Ok(end) => {
                    haul.unsettled += 1;
                    haul.exploded += u64::from(matches!(end, SoupEnd::Explodes));
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => {
                    haul.is_cut_short = true;
                    break;
                }
                Err(error) => return Err(error.with_context(format_args!("in the soup {name}"))),
            }
            haul.soups += 1;
            objects.iter().for_each(|&kind| haul.count(kind, 1, soup));
            if let Some(rows) = &mut rows {
                apgcodes.extend(
                    (apgcodes.len()..haul.objects.len()).map(|it| self.catalog.apgcode(it)),
                );
                objects.sort_unstable_by_key(|&kind| &apgcodes[kind]);
                for same in objects.chunk_by(|a, b| a == b) {
                    let mut count = itoa::Buffer::new();
                    let row: [&str; 3] = [&name, &apgcodes[same[0]], count.format(same.len())];
                    rows.write_record(row).map_err(io_error)?;
                }
            }
        }
        dishes().push(dish);
        haul.rows =
            rows.map_or(Ok(Vec::new()), |it| it.into_inner().map_err(|it| it.into_error()))?;
        Ok(haul)
    }

    /// Works out as many exact lifespans as it takes. A cancelled search needs them too.
    fn find_longest_lived(&self, lives: Vec<(u64, u64)>, report: &mut SearchReport) -> Result<()> {
        let Search { rule, symmetry, backend, .. } = self.search;
        let catalog = Catalog::new(rule, Control::new(), SOUP_BUDGET);
        let lifespan = |(by, soup): (u64, u64)| {
            let name = self.search.name(soup);
            let mut soup = symmetry.soup(&name)?;
            soup.set_rule(rule.clone());
            let soup = Simulation::new(soup).backend(*backend).threads(1);
            let (lifespan, _) = soup.lifespan_and_period(SOUP_LIMITS.with_grace(by), &catalog)?;
            Ok(lifespan.generation().map(|lifespan| (name, lifespan)))
        };
        let mut lives = std::collections::BinaryHeap::from(lives);
        loop {
            let notable = report.notable_lifespan().max(self.earlier.notable_lifespan());
            let next = std::iter::from_fn(|| lives.pop().filter(|&(by, _)| by >= notable));
            let next: Vec<_> = next.take(rayon::current_num_threads()).collect();
            if next.is_empty() {
                return Ok(());
            }
            let found: Vec<_> = next.into_par_iter().map(lifespan).collect::<Result<_>>()?;
            found.into_iter().flatten().for_each(|(name, it)| report.add_life(name, it));
        }
    }
}

struct Sum<'a, F> {
    haul: Haul,
    csv: Option<&'a mut GrowingCsv>,
    /// The rule, if these are its first soups.
    trial: Option<String>,
    progress: F,
}

impl<F: FnMut(u64) + Send> Collector<Haul> for Sum<'_, F> {
    fn take(&mut self, next: Haul) -> Result<()> {
        let haul = &mut self.haul;
        if haul.is_cut_short {
            return Ok(());
        }
        haul.is_cut_short = next.is_cut_short;
        haul.soups += next.soups;
        haul.unsettled += next.unsettled;
        haul.exploded += next.exploded;
        haul.lives.extend(next.lives);
        for (kind, (count, first)) in next.objects.into_iter().enumerate() {
            haul.count(kind, count, first);
        }
        if let Some(rule) = &self.trial
            && haul.soups <= TRIAL_SOUPS
            && haul.exploded > TRIAL_SOUPS / 2
        {
            return Err(Error::invalid(format!(
                "{rule} is an exploding rule: {} of its first {} soups grow without bound, so there \
                 is no ash to count",
                haul.exploded, haul.soups
            )));
        }
        match &mut self.csv {
            Some(csv) => csv.write(|out| out.write_all(&next.rows)),
            None => {
                haul.rows.extend(next.rows);
                Ok(())
            }
        }
    }

    fn tick(&mut self) -> Result<()> {
        (self.progress)(self.haul.soups);
        self.csv.iter_mut().filter(|_| self.haul.soups > TRIAL_SOUPS).try_for_each(|csv| csv.show())
    }
}

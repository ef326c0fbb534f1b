//! `lifegrid run --mpi`. Every rank runs all of this, in step.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;

use super::super::cluster::{self, Member, unsupported};
use super::super::report::grouped;
use super::super::{Failure, Outcome, print, say, signals};
use super::Run;
use super::journey::{CONTINUE, Schedule};
use super::summary::Summary;
use crate::board::{Portion, Topology};
use crate::engine::{Cluster, ClusterOptions, Control, Engine};
use crate::error::{Error, Result};
use crate::format::lgrid::{self, Header, SpreadOutput};
use crate::format::stats::Stats;
use crate::format::{Format, checkpoint};
use crate::system::Ranks;

/// The board on its way.
struct State<'a> {
    ranks: &'a Ranks,
    header: Header,
    portion: Portion,
    /// The checkpoint's path, and its claim between saves.
    checkpoint: Option<(&'a Path, Option<SpreadOutput>)>,
    /// Only the leader has the file, and only until a write fails.
    stats: Option<Stats>,
    setback: Option<Error>,
}

impl Run {
    pub(super) fn execute_spread(&self, member: &Member) -> Outcome {
        self.check_spread()?;
        let Member { ranks, workspace, threads } = member;
        let (header, portion) = self.read_spread(&self.input.path, member)?;
        let (first, shape) = (header.generation, portion.shape);
        let last = crate::universe::generation_after(first, self.generations)?;
        let outputs = cluster::create_outputs(&self.outputs, shape, ranks)?;
        let stats = ranks
            .agree(if ranks.is_leader() {
                self.recording.open(&[])
            } else {
                Ok((None, Vec::new()))
            })?
            .0;
        let mut state = self.resume(
            State { ranks, header, portion, checkpoint: None, stats: None, setback: None },
            last,
            member,
        )?;
        let start = state.header.generation;
        state.stats = ranks.agree(
            stats.map(|output| Stats::start(output, (start > first).then_some(start))).transpose(),
        )?;

        let rule = state.header.rule.clone();
        let options = ClusterOptions {
            rule: &rule,
            backend: self.backend,
            threads: *threads,
            workspace,
            generations: last - start,
        };
        let mut engine = Cluster::new(ranks, &state.portion, &options)?;
        let stepping = self.travel_spread(&mut state, &mut engine, (first, last))?;
        state.header.origin = None;
        let saved: Vec<_> = outputs
            .into_iter()
            .map(|output| output.save(&state.header, &state.portion, ranks))
            .collect();
        saved.into_iter().collect::<Result<()>>()?;

        let summary = Summary {
            shape: Some(shape),
            rule,
            generation: last,
            population: Some(state.population()),
            period: None,
            stepped: last - start,
            seconds: stepping.as_secs_f64(),
            effective: false,
            engine: Engine::Stripes,
            backend: self.backend,
            threads: *threads,
        };
        if ranks.is_leader() && self.json {
            let mut facts = summary.to_json();
            facts["ranks"] = json!(ranks.count());
            facts["pass_depth"] = json!(engine.depth());
            print(facts)?;
        } else if ranks.is_leader() && !self.input.quiet {
            summary.report(false)?;
        }
        state.setback.map_or(Ok(()), |error| Err(error.into()))
    }

    fn check_spread(&self) -> Outcome {
        cluster::check_outputs(&self.outputs, self.to)?;
        self.check()?;
        let refusals = [
            (self.input.is_stdin(), "standard input; name a .lgrid file"),
            (
                self.input.from.is_some_and(|format| format != Format::Lgrid),
                "--from; convert the input to .lgrid first",
            ),
            (self.input.invert, "--invert"),
            (self.stop_when_stable, "--stop-when-stable"),
            (self.recording.has_snapshots(), "--snapshots"),
            (!matches!(self.engine, Engine::Auto | Engine::Stripes), "any engine but stripes"),
        ];
        refusals
            .into_iter()
            .find(|(asked, _)| *asked)
            .map_or(Ok(()), |(_, what)| Err(unsupported(what)))
    }

    /// Reads a board, and applies the flags that override it.
    fn read_spread(&self, path: &Path, member: &Member) -> Outcome<(Header, Portion)> {
        let (mut header, mut portion) = lgrid::read_spread(path, &member.ranks, &member.workspace)?;
        let (rule, shape) =
            self.input.world.loader().world(&header.rule.with_suffix(header.shape))?;
        let Some(shape) = shape.filter(|shape| shape.size == portion.shape.size) else {
            return Err(unsupported(
                "a change of size; make the board with `lifegrid convert --size`",
            ));
        };
        if !matches!(shape.topology, Topology::Plane | Topology::Torus) {
            return Err(unsupported(format_args!(
                "the {} topology, only plane and torus",
                shape.topology
            )));
        }
        portion.board.iter_mut().try_for_each(|board| board.set_topology(shape.topology))?;
        (header.rule, header.shape, portion.shape) = (rule, Some(shape), shape);
        Ok((header, portion))
    }

    /// Claims the checkpoint, and moves on to it if it exists.
    fn resume<'a>(
        &'a self,
        mut state: State<'a>,
        last: u64,
        member: &Member,
    ) -> Outcome<State<'a>> {
        let (Some(path), ranks) = (self.checkpoint.as_deref(), state.ranks) else {
            return Ok(state);
        };
        state.checkpoint =
            Some((path, Some(SpreadOutput::create(path, state.portion.shape, ranks)?)));
        let fingerprint = ranks
            .gather([state.portion.fingerprint()])
            .iter()
            .fold(0u64, |sum, [term]| sum.wrapping_add(*term));
        let Header { generation: first, rule, shape, .. } = &state.header;
        let (first, origin) = (*first, checkpoint::origin(*first, rule, *shape, fingerprint));
        if ranks.gather([path.exists().into()])[0] == [1] {
            state.portion.board = None;
            (state.header, state.portion) = lgrid::read_spread(path, ranks, &member.workspace)?;
            let checked = checkpoint::check_origin(
                state.header.origin.as_deref(),
                &origin,
                state.header.generation,
                last,
            );
            checked.map_err(|error| error.in_file(path.display()))?;
            if ranks.is_leader() {
                self.announce_resumption(first, state.header.generation);
            }
        }
        state.header.origin = Some(origin);
        Ok(state)
    }

    /// Steps to the last generation of `span`, and returns the time that the passes took.
    fn travel_spread(
        &self,
        state: &mut State<'_>,
        engine: &mut Cluster<'_>,
        (first, last): (u64, u64),
    ) -> Outcome<Duration> {
        let (control, counting) = (Control::default(), self.recording.stats.is_some());
        signals::expect(self.checkpoint.as_ref().map(|_| control.clone()), self.advice());
        let is_due = |generation: u64| {
            generation == last || (generation - first).is_multiple_of(self.recording.every())
        };
        if counting && is_due(state.header.generation) {
            state.record([(state.header.generation, state.population())]);
        }
        let (mut schedule, mut stepping, mut stopped) =
            (Schedule::new(self.checkpoint_every), Duration::ZERO, false);
        while state.header.generation < last && !stopped {
            let (start, before) = (Instant::now(), state.header.generation);
            let (depth, populations) = engine.pass(&mut state.portion, last - before, counting);
            state.header.generation += depth;
            // Clocks and signals differ between ranks, so what to do next is decided together.
            let votes = state
                .ranks
                .sum(&[control.is_cancelled().into(), (Instant::now() >= schedule.due).into()]);
            stepping += start.elapsed();
            state.record(
                (before + 1..=before + depth)
                    .zip(populations)
                    .filter(|&(generation, _)| is_due(generation)),
            );
            stopped = votes[0] > 0;
            if votes[1] > 0 && !stopped && state.header.generation < last {
                let start = Instant::now();
                if let (Err(error), true) = (state.save_checkpoint(), state.ranks.is_leader()) {
                    say(format_args!(
                        "warning: the checkpoint was not saved, and the run goes on: {error}"
                    ));
                }
                schedule.saved(start);
            }
        }
        let saved = state.save_checkpoint();
        signals::expect(None, self.advice());
        if !stopped {
            state.setback = saved.err().or(state.setback.take());
            return Ok(stepping);
        }
        saved?;
        if state.ranks.is_leader() {
            say(format_args!(
                "Stopped at generation {}, which is saved in the checkpoint. {CONTINUE}",
                grouped(state.header.generation)
            ));
        }
        Err(Failure::Reported(signals::status().unwrap_or(1)))
    }
}

impl State<'_> {
    fn population(&self) -> u64 {
        self.ranks.sum(&[self.portion.population()])[0]
    }

    fn record(&mut self, rows: impl IntoIterator<Item = (u64, u64)>) {
        self.with_stats(|stats| {
            rows.into_iter()
                .try_for_each(|(generation, population)| stats.add(generation, population))
                .and_then(|()| stats.flush())
        });
    }

    /// A failure of the statistics ends them, and not the run.
    fn with_stats(&mut self, write: impl FnOnce(&mut Stats) -> Result<()>) {
        if let Some(Err(error)) = self.stats.as_mut().map(write) {
            (self.stats, self.setback) = (None, Some(error));
        }
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        self.with_stats(Stats::sync);
        let Some((path, claim)) = &mut self.checkpoint else { return Ok(()) };
        let create = || SpreadOutput::create(path, self.portion.shape, self.ranks);
        let saved =
            claim.take().map_or_else(create, Ok)?.save(&self.header, &self.portion, self.ranks);
        *claim = create().ok();
        saved
    }
}

//! `lifegrid census`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use lifegrid::{
    Census, Control, Output, Ranks, Result, Search, SearchReport, Simulation, Symmetry, Tally,
    parse_count, printable,
};
use serde::Serialize;

use super::failure::{self, Failure, Outcome};
use super::figures::{counted, grouped, scaled};
use super::info::{SETTLING_GENERATIONS, touches_dead_edge, warn_of_confinement};
use super::input::Input;
use super::messages::{print, print_json, say, warn};
use super::progress::phases::{self, Phase, Subject};
use super::progress::{self, Meter};
use super::{cluster, outputs, signals, unused, values};

/// The input, the copy that settles, and at times a third with its envelope.
const UNIVERSES: u64 = 4;
/// The summary names this many of the rarest objects.
const RAREST: usize = 3;
/// A board up to this size may be only the frame of a pattern's drawing.
const SMALL_SIDE: u64 = 64;
const READING: [&str; 8] =
    ["from", "alive", "at", "skip_lines", "invert", "size", "topology", "generations"];

/// Let a pattern, a board or many soups settle, and count the objects
#[derive(Args)]
#[command(
    after_help = "Examples:
  lifegrid census data/acorn.rle
  lifegrid census --soups 1e6 --seed example -o counts.csv
  lifegrid census --add first.csv --add second.csv -o both.csv",
    mut_arg("path", |path| path
        .required(false)
        .required_unless_present_any(["soups", "add"])
        .conflicts_with_all(["soups", "add"])
        .default_value("-")
        .hide_default_value(true))
)]
pub(super) struct CensusCommand {
    /// The CSV to write [default: standard output, as a table on a terminal]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,

    /// How many generations the input may take to settle [default: 1000000]
    #[arg(short, long, value_name = "N", value_parser = values::positive_count)]
    generations: Option<u64>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Add the counts of an earlier census; may be repeated
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = READING)]
    add: Vec<PathBuf>,

    /// Run so many of apgsearch's 16x16 soups, in place of an input
    #[arg(long, value_name = "N", value_parser = values::positive_count, conflicts_with_all = READING, help_heading = "Soups")]
    soups: Option<u64>,

    /// The number of the first soup
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_count, requires = "soups", conflicts_with = "path", help_heading = "Soups")]
    first: u64,

    /// What each soup's name starts with
    #[arg(long, value_name = "TEXT", default_value = Search::SEED, requires = "soups", conflicts_with = "path", help_heading = "Soups")]
    seed: String,

    /// C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1 or D8_4
    #[arg(
        long,
        default_value = "C1",
        requires = "soups",
        conflicts_with = "path",
        help_heading = "Soups"
    )]
    symmetry: Symmetry,

    /// A CSV of the objects of each soup
    #[arg(
        long,
        value_name = "FILE.csv",
        requires = "soups",
        conflicts_with = "path",
        help_heading = "Soups"
    )]
    per_soup: Option<PathBuf>,

    /// Share the soups among the ranks of an MPI job
    #[arg(long, requires = "soups", conflicts_with = "path", help_heading = "Soups")]
    mpi: bool,

    #[command(flatten)]
    input: Input,
}

#[derive(Serialize)]
struct CensusJson<'a> {
    total: u64,
    #[serde(flatten)]
    search: Option<SearchJson<'a>>,
    objects: Vec<TallyJson<'a>>,
}

#[derive(Serialize)]
struct SearchJson<'a> {
    soups: u64,
    unsettled: u64,
    seconds: f64,
    longest_lived: Vec<LifeJson<'a>>,
}

#[derive(Serialize)]
struct LifeJson<'a> {
    soup: &'a str,
    lifespan: u64,
}

#[derive(Serialize)]
struct TallyJson<'a> {
    apgcode: &'a str,
    name: Option<&'a str>,
    count: u64,
    share: f64,
    first_soup: Option<&'a str>,
}

impl CensusCommand {
    pub fn execute(self) -> Outcome {
        cluster::with_ranks(self.mpi, |ranks| self.execute_on(ranks))
    }

    fn execute_on(&self, ranks: &Ranks) -> Outcome {
        let is_stdout = |path: &&PathBuf| outputs::is_stdout(path);
        let prints = usize::from(self.json || self.output.is_none());
        if prints + self.output.iter().chain(&self.per_soup).filter(is_stdout).count() > 1 {
            let problem = "only one of the census, --json and --per-soup can go to standard output";
            return Err(Failure::Usage(problem.into()));
        }
        if self.output.as_ref().is_some_and(|path| outputs::is_same_file(path, &self.input.path)) {
            return Err(Failure::Usage(
                "the census would replace its own input; give -o another name".into(),
            ));
        }
        if self.soups.is_none()
            && !self.add.is_empty()
            && self.input.board.options()?.rule().is_some()
        {
            return Err(Failure::Usage("--rule is for an input or for --soups".into()));
        }
        let mut census = Census::default();
        let mut earlier = self.add.iter().filter(|_| ranks.is_leader());
        ranks.agree(earlier.try_for_each(|path| census.add(Census::load(path)?)))?;
        let open =
            |path: &Option<PathBuf>| path.as_ref().map(|path| open_csv(path, ranks)).transpose();
        let output = open(&self.output)?;
        let Some(soups) = self.soups else {
            if self.add.is_empty() {
                census = self.count_input(output.as_ref())?;
            }
            self.write(&census, output, None)?;
            self.tell(format!("{}.", totals(&census)));
            phases::summarise();
            return Ok(());
        };

        let began = Instant::now();
        let report = self.search(soups, open(&self.per_soup)?, ranks)?;
        let seconds = began.elapsed().as_secs_f64();
        if report.soups > 0 && ranks.is_leader() {
            census.add(report.census.clone())?;
            let lives = report.longest_lived.iter();
            let longest_lived =
                lives.map(|(soup, lifespan)| LifeJson { soup, lifespan: *lifespan }).collect();
            let SearchReport { soups, unsettled, .. } = report;
            self.write(
                &census,
                output,
                Some(SearchJson { soups, unsettled, seconds, longest_lived }),
            )?;
            self.summarise(&report, seconds);
        }
        if report.soups < soups {
            self.say_how_to_continue(report.soups, soups);
            // In a cluster, the signal may have come to another rank.
            return failure::with_status(signals::status().unwrap_or(1));
        }
        Ok(())
    }

    fn count_input(&self, output: Option<&Output>) -> Outcome<Census> {
        phases::watch(self.input.quiet);
        let (universe, format) =
            self.input.load_among(UNIVERSES, output.and_then(Output::target))?;
        unused::check_invert(self.input.invert, format);
        let is_small = universe.size().is_some_and(|it| it.width().max(it.height()) <= SMALL_SIDE);
        if is_small && touches_dead_edge(&universe) {
            warn_of_confinement();
        }
        let simulation = Simulation::new(universe);
        let limit = self.generations.unwrap_or(SETTLING_GENERATIONS);
        let census = phases::during(Phase::Counting, Subject::Unseen, || {
            progress::follow(&simulation, limit, self.input.quiet, || simulation.census(limit))
        });
        simulation.check_file()?;
        Ok(census.map_err(|error| error.in_file(self.input.name()))?)
    }

    fn search(&self, soups: u64, per_soup: Option<Output>, ranks: &Ranks) -> Outcome<SearchReport> {
        let control = Control::new();
        let search = Search::new(soups)
            .first(self.first)
            .seed(&self.seed)
            .symmetry(self.symmetry)
            .rule(self.input.board.unbounded_rule()?)
            .control(control.clone())
            .ranks(ranks.clone());
        self.input.resources.start(self.mpi.then_some(ranks), None)?;
        per_soup.iter().for_each(signals::mind_backup);
        signals::wind_up_with(move || {
            control.cancel();
            Some("Interrupted. Adding up the soups so far.".into())
        });
        let began = Instant::now();
        let mut meter = (!self.input.quiet).then(Meter::new);
        Ok(search.execute(per_soup, move |done| {
            let message = format!("{} of {} soups", grouped(done), grouped(soups));
            meter.iter_mut().for_each(|it| {
                it.show(done as f64 / soups as f64, began.elapsed(), message.clone())
            });
        })?)
    }

    fn write(
        &self,
        census: &Census,
        output: Option<Output>,
        search: Option<SearchJson<'_>>,
    ) -> Result<()> {
        let is_printed = output.is_none();
        let saved = output.map_or(Ok(()), |output| output.write(|out| census.write(out)));
        let printed = if self.json {
            print_json(&to_json(census, search))
        } else if is_printed && io::stdout().is_terminal() {
            print(to_table(census))
        } else if is_printed || saved.as_ref().is_err_and(|error| self.needs_rescue(error)) {
            Output::stdout().write(|out| census.write(out))
        } else {
            Ok(())
        };
        saved.and(printed)
    }

    /// Whether the counts would be lost with this `error` of their file, unless they are printed.
    fn needs_rescue(&self, error: &lifegrid::Error) -> bool {
        error.kept_file().is_none() && !self.output.as_deref().is_some_and(outputs::is_stdout)
    }

    fn tell(&self, message: String) {
        if !self.input.quiet {
            say(message);
        }
    }

    fn summarise(&self, report: &SearchReport, seconds: f64) {
        let rate = scaled(report.soups as f64 / seconds);
        let soups = counted(report.soups, "soup");
        self.tell(format!(
            "{soups} in {seconds:.3} s, at {rate}soups/s: {}.",
            totals(&report.census)
        ));
        let find = |tally: &&Tally| {
            let name = tally.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            format!(
                "{}{name} in {}",
                tally.apgcode,
                tally.first_soup.as_deref().unwrap_or_default()
            )
        };
        let mut tallies = report.census.tallies();
        // Of those that were seen equally often, still lifes are the least of a find.
        tallies.sort_by_key(|it| (it.count, it.apgcode.starts_with("xs"), !it.apgcode.len()));
        let rarest: Vec<_> = tallies.iter().take(RAREST).map(find).collect();
        let lives = report.longest_lived.iter();
        let lives: Vec<_> =
            lives.map(|(soup, it)| format!("{soup} ({})", counted(*it, "generation"))).collect();
        for (label, list) in [("Rarest", rarest), ("Longest-lived", lives)] {
            if !list.is_empty() {
                self.tell(format!("{label}: {}.", list.join(", ")));
            }
        }
        if report.exploded > 0 {
            let soups = counted(report.exploded, "soup");
            warn(format_args!("{soups} exploded, and each such is counted as one zz_ object"));
        }
    }

    fn say_how_to_continue(&self, done: u64, soups: u64) {
        if done == 0 {
            return say("No soup was counted.");
        }
        let file = self.output.as_ref().filter(|path| !outputs::is_stdout(path));
        let add = file.map(|path| format!(" --add {}", path.display())).unwrap_or_default();
        say(format_args!(
            "The counts are those of {}. For the rest, use --first {} --soups {}{add}",
            counted(done, "soup"),
            self.first + done,
            soups - done
        ));
    }
}

fn open_csv(path: &Path, ranks: &Ranks) -> Result<Output> {
    outputs::check_csv_name(path, "census");
    outputs::open(path, ranks)
}

fn totals(census: &Census) -> String {
    format!(
        "{} of {}",
        counted(census.total(), "object"),
        counted(census.tallies().len() as u64, "kind")
    )
}

fn to_json<'a>(census: &'a Census, search: Option<SearchJson<'a>>) -> CensusJson<'a> {
    let tally = |tally: &'a Tally| TallyJson {
        apgcode: &tally.apgcode,
        name: tally.name.as_deref(),
        count: tally.count,
        share: census.share(tally),
        first_soup: tally.first_soup.as_deref(),
    };
    CensusJson {
        total: census.total(),
        search,
        objects: census.tallies().into_iter().map(tally).collect(),
    }
}

fn to_table(census: &Census) -> String {
    let tallies = census.tallies();
    let digits = tallies.first().map_or(0, |it| grouped(it.count).len()).max("count".len());
    let names =
        tallies.iter().map(|it| it.name.as_ref().map_or(4, String::len)).max().unwrap_or(4).max(4);
    let mut lines =
        vec![format!("{:>digits$}  {:>8}  {:names$}  apgcode", "count", "share", "name")];
    for tally in tallies {
        let (count, share) = (grouped(tally.count), 100.0 * census.share(tally));
        let name = tally.name.as_deref().unwrap_or_default();
        let soup =
            tally.first_soup.as_ref().map(|soup| format!(", first in {soup}")).unwrap_or_default();
        lines.push(printable(format!(
            "{count:>digits$}  {share:7.3}%  {name:names$}  {}{soup}",
            tally.apgcode
        )));
    }
    lines.join("\n")
}

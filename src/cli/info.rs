//! `lifegrid info`.

use clap::Args;
use lifegrid::{
    Fate, Format, Identity, Lifespan, Period, Rect, Result, Simulation, Topology, Universe,
};
use serde::Serialize;

use super::failure::Outcome;
use super::figures::{self, UniverseJson, counted, grouped};
use super::input::Input;
use super::messages::{print, print_json, warn};
use super::progress::phases::{self, Phase, Subject};
use super::{progress, unused, values};

const SEARCHED_GENERATIONS: u64 = 10_000;
pub(super) const SETTLING_GENERATIONS: u64 = 1_000_000;
/// The input, and the copies that the search for a period steps.
const SEARCHED_UNIVERSES: u64 = 4;

/// Check a file and describe it
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid info final.lgrid --json
  lifegrid info data/glider.rle --period
  lifegrid info data/acorn.rle --lifespan")]
#[command(group = clap::ArgGroup::new("search").args(["period", "lifespan"]).multiple(true))]
pub(super) struct Info {
    /// Find the period of an oscillator or spaceship, its speed and its apgcode
    #[arg(long)]
    period: bool,

    /// Find the generation in which it settles into still lifes, oscillators and spaceships
    #[arg(long)]
    lifespan: bool,

    /// How many generations to search [default: 10000, or 1000000 for a lifespan]
    #[arg(short, long, value_name = "N", value_parser = values::positive_count, requires = "search")]
    generations: Option<u64>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

#[derive(Serialize)]
struct InfoJson {
    #[serde(flatten)]
    universe: UniverseJson,
    bounding_box: Option<RectJson>,
    format: String,
    name: Option<String>,
    #[serde(flatten)]
    period: Option<PeriodJson>,
    #[serde(flatten)]
    lifespan: Option<LifespanJson>,
}

#[derive(Serialize)]
struct LifespanJson {
    lifespan: Option<u64>,
    grows: bool,
}

#[derive(Serialize)]
struct PeriodJson {
    period: Option<u64>,
    displacement: Option<(i64, i64)>,
    speed: Option<String>,
    repeats_from: Option<u64>,
    apgcode: Option<String>,
    common_name: Option<&'static str>,
}

#[derive(Serialize)]
struct RectJson {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

impl Info {
    pub fn execute(self) -> Outcome {
        phases::watch(self.input.quiet);
        self.describe()?;
        phases::summarise();
        Ok(())
    }

    fn describe(&self) -> Outcome {
        let subject = Subject::Named(self.input.name());
        let universes = if self.period || self.lifespan { SEARCHED_UNIVERSES } else { 1 };
        let (universe, format) = self.input.load_among(universes, None)?;
        unused::check_invert(self.input.invert, format);
        if self.json {
            let mut json = phases::during(Phase::Counting, subject, || to_json(&universe, format));
            universe.check_file()?;
            let (identity, lifespan) = self.search(universe)?;
            json.period = identity.map(period_to_json);
            json.lifespan =
                lifespan.map(|it| LifespanJson { lifespan: it.generation(), grows: it.grows() });
            return Ok(print_json(&json)?);
        }
        let text = phases::during(Phase::Counting, subject, || to_text(&universe, format));
        universe.check_file()?;
        print(text)?;
        let now = universe.generation();
        let (identity, lifespan) = self.search(universe)?;
        identity.into_iter().try_for_each(|it| print(self.identity_to_text(it, now)))?;
        Ok(lifespan.into_iter().try_for_each(|it| print(self.lifespan_to_text(it)))?)
    }

    fn search(&self, universe: Universe) -> Result<(Option<Identity>, Option<Lifespan>)> {
        if !self.period && !self.lifespan {
            return Ok((None, None));
        }
        let now = universe.generation();
        let is_confined = touches_dead_edge(&universe);
        let simulation = Simulation::new(universe);
        let identity = self
            .period
            .then(|| self.follow(&simulation, SEARCHED_GENERATIONS, Simulation::identify));
        let lifespan = self
            .lifespan
            .then(|| self.follow(&simulation, SETTLING_GENERATIONS, Simulation::lifespan));
        let (identity, lifespan) = (identity.transpose()?, lifespan.transpose()?);
        let start = identity.as_ref().and_then(|it| it.fate.period()).map(Period::start);
        if is_confined && start.or(lifespan.and_then(Lifespan::generation)) != Some(now) {
            warn_of_confinement();
        }
        Ok((identity, lifespan))
    }

    /// Runs a `search` through the generations that were asked for, or else its `usual` ones.
    fn follow<T>(
        &self,
        simulation: &Simulation,
        usual: u64,
        search: fn(&Simulation, u64) -> Result<T>,
    ) -> Result<T> {
        let limit = self.generations.unwrap_or(usual);
        let found = phases::during(Phase::Stepping, Subject::Unseen, || {
            progress::follow(simulation, limit, self.input.quiet, || search(simulation, limit))
        });
        found.map_err(|error| error.in_file(self.input.name()))
    }

    /// `now` is the generation of the input.
    fn identity_to_text(&self, identity: Identity, now: u64) -> String {
        let period = match identity.fate {
            Fate::Repeats(period) => period,
            Fate::Dies(generation) if generation == now => {
                return table([("period", Some("none: no cell is alive".into()))]);
            }
            Fate::Dies(generation) => {
                let text = format!("none: it dies out at generation {}", grouped(generation));
                return table([("period", Some(text))]);
            }
            _ => {
                let limit = grouped(self.generations.unwrap_or(SEARCHED_GENERATIONS));
                let text = format!("none found by {limit} generations; -g searches further");
                return table([("period", Some(text))]);
            }
        };
        let kind = match period.generations() {
            _ if period.speed().is_some() => "a spaceship",
            1 => "a still life",
            _ => "an oscillator",
        };
        let mut text = format!("{}, {kind}", grouped(period.generations()));
        if period.start() > now {
            text += &format!(" from generation {} on", grouped(period.start()));
        }
        let (dx, dy) = period.displacement();
        table([
            ("period", Some(text)),
            ("displacement", Some(format!("({dx}, {dy})"))),
            ("speed", period.speed()),
            ("apgcode", identity.apgcode),
            ("common name", identity.name.map(String::from)),
        ])
    }

    fn lifespan_to_text(&self, lifespan: Lifespan) -> String {
        let text = match lifespan {
            Lifespan::Settles(generation) => grouped(generation),
            Lifespan::GrowsSteadily { cells, period } => format!(
                "none: it keeps growing, by {} every {}",
                counted(cells, "cell"),
                counted(period, "generation")
            ),
            Lifespan::Grows => "none: it keeps growing".into(),
            _ => {
                let limit = grouped(self.generations.unwrap_or(SETTLING_GENERATIONS));
                format!("none found by {limit} generations; -g searches further")
            }
        };
        table([("lifespan", Some(text))])
    }
}

pub(super) fn warn_of_confinement() {
    warn("the cells touch the edge of their board; --topology unbounded gives them room");
}

pub(super) fn touches_dead_edge(universe: &Universe) -> bool {
    let plane = universe.shape().filter(|shape| shape.topology() == Topology::Plane);
    let Some((plane, live)) = plane.zip(universe.bounding_box()) else { return false };
    let touches = |start: i64, length: u64, side: u64| start == 0 || start as u64 + length == side;
    touches(live.x, live.width, plane.size().width())
        || touches(live.y, live.height, plane.size().height())
}

fn period_to_json(identity: Identity) -> PeriodJson {
    let period = identity.fate.period();
    PeriodJson {
        period: period.map(Period::generations),
        displacement: period.map(Period::displacement),
        speed: period.and_then(Period::speed),
        repeats_from: period.map(Period::start),
        apgcode: identity.apgcode,
        common_name: identity.name,
    }
}

fn to_json(universe: &Universe, format: Format) -> InfoJson {
    let rect = |Rect { x, y, width, height }| RectJson { x, y, width, height };
    InfoJson {
        universe: UniverseJson::new(
            universe.shape(),
            universe.rule(),
            universe.generation(),
            universe.population(),
        ),
        bounding_box: universe.bounding_box().map(rect),
        format: format.to_string(),
        name: universe.name().map(str::to_owned),
        period: None,
        lifespan: None,
    }
}

fn to_text(universe: &Universe, format: Format) -> String {
    let rect = |Rect { x, y, width, height }| format!("{width}x{height} at ({x}, {y})");
    let suffix = universe.shape().map(|shape| format!(":{shape}")).unwrap_or_default();
    table([
        ("name", universe.name().map(str::to_owned)),
        ("format", Some(format.to_string())),
        ("board", Some(figures::board(universe.shape()))),
        ("rule", Some(format!("{}{suffix}", universe.rule()))),
        ("generation", Some(grouped(universe.generation()))),
        ("population", Some(grouped(universe.population()))),
        ("bounding box", universe.bounding_box().map(rect)),
    ])
}

/// A line for each label that has a value.
fn table<const N: usize>(facts: [(&str, Option<String>); N]) -> String {
    let lines =
        facts.into_iter().filter_map(|(label, value)| Some(format!("{label:14}{}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}

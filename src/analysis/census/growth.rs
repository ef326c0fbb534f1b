//! Patterns that keep growing, and what Catagolue calls them.

use std::cmp::Reverse;

use md5::{Digest, Md5};

use super::catalog::Kind;
use super::survey::{Ash, Attitude, Surveyor, Verdict};
use crate::engine::{Engine, Simulation};
use crate::error::Result;
use crate::geometry::Rect;
use crate::object::Pattern;
use crate::universe::Universe;

/// The spans of the surveys that tell what grows from what it has left behind. The second is tried if
/// the first has cut off a part that a source of linear growth needs.
const SPANS: [u64; 2] = [256, 2048];
/// By itself, such a source is given this long to get over the loss of its trail.
const WARM_UP: usize = 1200;
/// Catagolue takes a pattern to have this age when it starts to measure its growth.
const ASSUMED_AGE: f64 = 4800.0;
/// Other growth is sampled over about a million generations, or until so many cells have been stepped.
const SAMPLES: u64 = 1000;
const SAMPLE_GENERATIONS: u64 = 1024;
const MOST_WORK: f64 = 2e10;
/// So many of the outermost clusters are tried for that, one by one.
const MOST_TRIED: usize = 3;
pub(super) const UNNAMED: &str = "PATHOLOGICAL";
/// No more clusters than this are tried one by one for linear growth.
const MOST_SOURCES: usize = 64;

pub(super) enum Growth {
    /// It gains so many cells in each period.
    Linear {
        cells: u64,
        period: u64,
    },
    Irregular,
    /// It has passed the limit, with a population that goes as about this power of its age.
    Explosive {
        exponent: Option<f64>,
    },
}

/// The growth of some `populations`, if they gain the same in every period.
pub(super) fn linear(populations: &[u64]) -> Option<Growth> {
    let gain = |at: usize, period: usize| populations[at + period].wrapping_sub(populations[at]);
    let count = populations.len();
    let holds = |&period: &usize| (1..count - period).all(|at| gain(at, period) == gain(0, period));
    let period = (1..=count / 3).find(holds)?;
    let cells = populations[period].checked_sub(populations[0]).filter(|&cells| cells > 0)?;
    Some(Growth::Linear { cells, period: period as u64 })
}

/// The power of the age as which the last `sizes` go, if they grow at all. Each is an age and a population.
pub(super) fn exponent(sizes: &[(u64, f64)]) -> Option<f64> {
    let &(age, size) = sizes.last()?;
    let &(earlier_age, earlier) = sizes.iter().rfind(|it| it.0 <= age / 4)?;
    let exponent = (size / earlier).ln() / (age as f64 / earlier_age as f64).ln();
    (exponent >= 0.15).then_some(exponent)
}

/// Counts what a `state` that does not settle has left behind, and names the rest.
pub(super) fn count(
    state: &Simulation,
    growth: Option<Growth>,
    most_cells: u128,
    surveyor: &Surveyor<'_>,
) -> Result<Ash> {
    let kind = |apgcode: &str| surveyor.catalog.kind(apgcode, None);
    let mut ash = Ash::default();
    if let Some(Growth::Explosive { exponent }) = growth {
        // It has no ash to speak of, and is too large to look for any.
        ash.count(&[kind(by_power(1.0 + exponent.unwrap_or(1.5).max(0.65)))]);
        return Ok(ash);
    }
    let alone = |pattern: &Pattern| -> Result<Simulation> {
        let mut universe = Universe::from_cells(&pattern.to_pairs())?;
        universe.set_rule(state.rule().clone());
        let mut alone = Simulation::new(universe).threads(1);
        alone.replace_control(state.control());
        Ok(alone)
    };
    let (spans, period) = match growth {
        Some(Growth::Linear { period, .. }) => (&SPANS[..], Some(period as usize)),
        _ => (&SPANS[..1], None),
    };
    let mut sources: Vec<Kind> = Vec::new();
    for &span in spans {
        if let Verdict::Settled(found) = surveyor.survey(state, span, Attitude::Lenient)? {
            ash = found;
        }
        let Some(period) = period else { break };
        for pattern in ash.restless.iter().filter(|_| ash.restless.len() <= MOST_SOURCES) {
            sources.extend(name_linear(alone(pattern)?, period, most_cells)?.as_deref().map(kind));
        }
        if !sources.is_empty() {
            break;
        }
    }
    if let Some(period) = period.filter(|_| sources.is_empty()) {
        sources.extend(name_linear(state.fork()?, period, most_cells)?.as_deref().map(kind));
    }
    let mut restless = std::mem::take(&mut ash.restless);
    if let Some(all) = restless.iter().map(Pattern::bounds).reduce(Rect::union)
        && sources.is_empty()
    {
        // What has got furthest is what grows, and is rid of the turmoil that it has left behind.
        let distance = |it: Rect| {
            (it.x - all.x).abs_diff(all.right() - it.right())
                + (it.y - all.y).abs_diff(all.bottom() - it.bottom())
        };
        restless.sort_by_cached_key(|it| (Reverse(distance(it.bounds())), it.cells()[0]));
        let names = restless.iter().take(MOST_TRIED);
        let mut names = names.map(|it| name_irregular(alone(it)?, most_cells));
        let name = names.find(|name| !matches!(name, Ok(UNNAMED))).transpose()?;
        sources.push(kind(name.unwrap_or(UNNAMED)));
    }
    ash.count(&sources);
    Ok(ash)
}

/// `yl`, the period of the gains, which is at most the `longest`, the period of their sums over that,
/// and three moments of them.
fn name_linear(mut source: Simulation, longest: usize, most_cells: u128) -> Result<Option<String>> {
    let mut populations = Vec::new();
    while populations.len() < WARM_UP + 3 * longest {
        source.step_counting(240, |_, population| populations.push(population as i64))?;
        if source.population() > most_cells {
            return Ok(None);
        }
    }
    let populations = &populations[WARM_UP..];
    let gain = |at: usize, period: usize| populations[at + period] - populations[at];
    let repeats = |period, lag| (0..longest).all(|at| gain(at, period) == gain(at + lag, period));
    let Some(period) = (1..=longest).find(|&it| repeats(it, it)) else { return Ok(None) };
    let lag = (1..period).find(|&lag| repeats(period, lag)).unwrap_or(period);
    // Catagolue's sums have 32 bits.
    let [first, second, third] = [1, 2, 3].map(|power| {
        (0..period)
            .fold(0i32, |sum, at| sum.wrapping_add((gain(at, lag) as i32).wrapping_pow(power)))
    });
    let hash = u128::from_be_bytes(Md5::digest(format!("{second}#{third}")).into());
    Ok((first != 0).then(|| format!("yl{period}_{lag}_{first}_{hash:032x}")))
}

/// Catagolue's name for the power of the age as which the sum of all populations so far goes.
fn name_irregular(pattern: Simulation, most_cells: u128) -> Result<&'static str> {
    let mut pattern = pattern.engine(Engine::HashLife);
    let mut sums = Vec::new();
    let mut sum = 0.0;
    for sample in 1..=SAMPLES {
        pattern.step(SAMPLE_GENERATIONS)?;
        sum += pattern.population() as f64 * SAMPLE_GENERATIONS as f64;
        sums.push((pattern.generation() as f64, (sum + 1.0).ln()));
        if sample > 1 && (pattern.population() > most_cells || sum > MOST_WORK) {
            break;
        }
    }
    let slope = |start: f64| {
        let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / sums.len() as f64;
        let ages = || sums.iter().map(|it| (it.0 + start).ln());
        let middle = mean(&mut ages());
        mean(&mut ages().zip(&sums).map(|(age, it)| (age - middle) * it.1))
            / mean(&mut ages().map(|age| (age - middle).powi(2)))
    };
    Ok(if slope(0.0) < 1.15 { UNNAMED } else { by_power(slope(ASSUMED_AGE)) })
}

fn by_power(power: f64) -> &'static str {
    match power {
        ..1.65 => "zz_REPLICATOR",
        ..2.1 => "zz_LINEAR",
        ..2.9 => "zz_EXPLOSIVE",
        _ => "zz_QUADRATIC",
    }
}

//! Running one small soup after another to its ash, as quickly as can be.
//!
//! Only the [`Regions`](crate::kernel::Regions) in which something changes are stepped, for an *epoch* at
//! a time. Between epochs, a spaceship that is known is lifted out. It is put back only if something
//! comes into its way. So nearly every soup ends with no region and its ships on their way out, which
//! is proof enough. Any other is handed to [`settle`].

use std::sync::Arc;

use foldhash::HashMap;

use super::catalog::{Catalog, Cluster, Kind};
use super::clusters::take_clusters;
use super::growth::{self, Growth};
use super::settling::{Ending, Limits, Outcome, settle};
use super::sheet::Sheet;
use super::survey::{Ash, Surveyor};
use super::symmetry::Symmetry;
use super::track::Track;
use crate::engine::Simulation;
use crate::error::{ErrorKind, Result};
use crate::geometry::{Bitmap, Rect, bits};
use crate::kernel::Backend;
use crate::object::Pattern;
use crate::universe::Universe;

const AREA: Rect = Rect { x: -1024, y: -1024, width: 2048, height: 2048 };
const EPOCH: u64 = 64;
/// A region has this many more rows and columns around its changes than it needs.
const SLACK: u64 = 5;
/// The side of the largest ship that can be lifted.
const SHIP_SIDE: u64 = 8;
/// What differs from two generations ago is within this distance of all that can change in two more.
const CLEARANCE: u64 = 5;
/// A soup is handed on if its changes have looked familiar for this many epochs, and at the latest
/// when it is so old or its regions have so many cells.
const FAMILIAR_EPOCHS: u32 = 6;
const OLDEST: u64 = 1 << 14;
const MOST_CELLS: u64 = 1 << 18;

/// The longest that a soup is followed is about as long as in apgsearch.
pub(crate) const SOUP_LIMITS: Limits =
    Limits { generations: 1 << 17, grace: 0, population: 1 << 18, work: 4e6 };

/// The memory that one soup may take. It is fixed, since a soup that needs more is not counted.
pub(crate) const SOUP_BUDGET: u64 = 1 << 29;
/// Those for a soup that is handed on, before it starts again.
const BRIEF_LIMITS: Limits =
    Limits { generations: 1 << 10, grace: 1 << 14, population: 1 << 14, ..SOUP_LIMITS };

/// How a soup has ended.
#[derive(Clone, Copy)]
pub(crate) enum SoupEnd {
    /// It has settled by this generation.
    Settled(u64),
    Grows,
    Explodes,
}

/// A ship that has been lifted out.
#[derive(Clone, Copy)]
struct Flight {
    /// Its index among the known ones, its corner, and the generation in which it was there.
    ship: usize,
    corner: (i64, i64),
    since: u64,
    /// That from the start of the epoch.
    track: Track,
}

pub(crate) struct Dish<'a> {
    catalog: &'a Catalog,
    backend: Backend,
    surveyor: Surveyor<'a>,
    sheet: Sheet,
    /// Each phase of each ship that has been seen, and its index by its cells.
    ships: Vec<Arc<Cluster>>,
    ship_indices: HashMap<u64, usize>,

    cells: Bitmap,
    generation: u64,
    /// All the cells that are not in flight are in here.
    touched: Rect,
    changes: Vec<Rect>,
    /// The area of each region, after the changes that it is for.
    regions: Vec<(Rect, Rect)>,
    flights: Vec<Flight>,
}

impl<'a> Dish<'a> {
    pub fn new(catalog: &'a Catalog, backend: Backend) -> Self {
        let mut cells = Bitmap::default();
        cells.reset(AREA.grown(64));
        Self {
            catalog,
            backend,
            surveyor: Surveyor::new(catalog, backend, 1),
            sheet: Sheet::new(catalog, backend),
            ships: Vec::new(),
            ship_indices: HashMap::default(),
            cells,
            generation: 0,
            touched: Rect::default(),
            changes: Vec::new(),
            regions: Vec::new(),
            flights: Vec::new(),
        }
    }

    /// Adds the `objects` that the soup of this `name` leaves.
    pub fn run(
        &mut self,
        name: &str,
        symmetry: Symmetry,
        objects: &mut Vec<Kind>,
    ) -> Result<SoupEnd> {
        let rows = symmetry.rows(name);
        self.cells.clear(self.touched);
        (-16..).zip(rows).for_each(|(y, row)| self.cells.set_word(0, y, row));
        self.touched = Rect::of_rows(0, -16, &rows).unwrap_or(Rect::of_cell(0, 0));
        self.generation = 0;
        self.changes.clear();
        self.changes.push(self.touched);
        self.flights.clear();
        let Some(lifespan) = self.step_to_end() else {
            return self.hand_on(name, symmetry, objects);
        };

        let Sheet { regions, envelope, recogniser, reach, .. } = &mut self.sheet;
        let area = regions.fit(self.touched);
        regions.trace((area, &self.cells), None, 2, (self.touched, envelope));
        take_clusters((self.touched, envelope), &self.cells, *reach, |found| {
            let known = recogniser.look_up(&found, self.catalog, 2)?;
            objects.extend(&known.expect("nothing changes in two generations").0.objects);
            Ok(true)
        })?;
        objects.extend(self.flights.iter().flat_map(|flight| &self.ships[flight.ship].objects));
        Ok(SoupEnd::Settled(lifespan))
    }

    /// Returns the last generation in which anything but flights changed, unless it gives up.
    fn step_to_end(&mut self) -> Option<u64> {
        let mut lifespan = 0;
        let mut looks = [0; 16];
        let mut familiar = 0;
        for epoch in 0.. {
            self.plan_epoch()?;
            if self.regions.is_empty() {
                if self.have_all_left() {
                    break;
                }
                self.generation += EPOCH;
                continue;
            }
            let areas = self.regions.iter().map(|&(_, area)| area);
            self.generation +=
                self.sheet.regions.step(areas, &mut self.cells, EPOCH, &mut self.changes);
            lifespan = self.generation;

            let look = self.changes.iter().map(|it| (67 * it.width + it.height).pow(2)).sum();
            familiar = if look != 0 && looks.contains(&look) { familiar + 1 } else { 0 };
            looks[epoch % looks.len()] = look;
            if familiar == FAMILIAR_EPOCHS {
                return None;
            }
        }
        Some(lifespan)
    }

    /// Turns the changes into flights and regions, unless it gives up.
    fn plan_epoch(&mut self) -> Option<()> {
        for flight in &mut self.flights {
            let track = self.ships[flight.ship].track.moved(flight.corner);
            flight.track = track.later(self.generation - flight.since);
        }
        self.regions.clear();
        while let Some(changes) = self.changes.pop() {
            if !self.lift(changes) {
                self.add_region(changes);
            }
        }
        while let Some(index) = (0..self.flights.len()).find(|&index| !self.is_clear(index)) {
            let Flight { ship, corner, since, track } = self.flights[index];
            if !AREA.contains(track.bounds) {
                return None;
            }
            self.flights.swap_remove(index);
            let pattern = self.ships[ship].phases.at((self.generation - since) as i64, corner);
            pattern.cells().iter().for_each(|cell| self.cells.flip(cell.x, cell.y, 1));
            self.touched = self.touched.union(track.bounds);
            self.add_region(track.bounds);
        }
        let areas = || self.regions.iter().map(|&(_, area)| area);
        let touched = areas().fold(self.touched, Rect::union);
        let cells: u64 = areas().map(|area| area.width * area.height).sum();
        let goes_on = AREA.contains(touched) && cells <= MOST_CELLS && self.generation < OLDEST;
        goes_on.then(|| self.touched = touched)
    }

    fn add_region(&mut self, mut changes: Rect) {
        loop {
            let area = self.sheet.regions.fit(changes.grown(SLACK));
            let Some(index) = self.regions.iter().position(|other| other.1.overlaps(area)) else {
                return self.regions.push((changes, area));
            };
            changes = changes.union(self.regions.swap_remove(index).0);
        }
    }

    /// Takes out the ship that has made these `changes`, if it is known and nothing is near it.
    fn lift(&mut self, changes: Rect) -> bool {
        if changes.width.max(changes.height) > SHIP_SIDE + 1 || self.ships.is_empty() {
            return false;
        }
        let around = changes.grown(CLEARANCE);
        let mut rows = [0; (SHIP_SIDE + 1 + 2 * CLEARANCE) as usize];
        for (row, y) in rows.iter_mut().zip(around.y..around.bottom()) {
            *row = self.cells.word(around.x, y) & bits::low_bits(around.width as usize);
        }
        let Some(bounds) = Rect::of_rows(around.x, around.y, &rows) else { return false };
        if !changes.grown(1).contains(bounds) || bounds.width.max(bounds.height) > SHIP_SIDE {
            return false;
        }
        let rows = &rows[(bounds.y - around.y) as usize..][..bounds.height as usize];
        let key = rows.iter().rfold(0, |key, row| key << SHIP_SIDE | row >> (bounds.x - around.x));
        let Some(&ship) = self.ship_indices.get(&key) else { return false };
        (bounds.y..).zip(rows).for_each(|(y, &row)| self.cells.flip(around.x, y, row));
        let corner = (bounds.x, bounds.y);
        let track = self.ships[ship].track.moved(corner);
        self.flights.push(Flight { ship, corner, since: self.generation, track });
        true
    }

    /// Whether nothing can touch a flight in this epoch.
    fn is_clear(&self, index: usize) -> bool {
        let track = self.flights[index].track;
        let way = track.bounds.union(track.later(EPOCH).bounds);
        // A region changes nothing next to its edge, and an oscillator's other phase is next to this one.
        !self.regions.iter().any(|(_, area)| area.overlaps(way.grown(1)))
            && (way.grown(3).intersection(self.touched)).is_none_or(|near| self.cells.is_dead(near))
            && !self.flights[..index].iter().any(|other| {
                other.track.bounds.overlaps(track.bounds.grown(2 * EPOCH + 2))
                    && track.meets(other.track, EPOCH as f64)
            })
    }

    fn have_all_left(&self) -> bool {
        self.flights.iter().enumerate().all(|(index, flight)| {
            let others = self.flights[..index].iter().map(|other| other.track);
            let mut obstacles = others.chain([Track::fixed(self.touched)]);
            !obstacles.any(|other| flight.track.meets(other, f64::INFINITY))
        })
    }

    #[cold]
    fn hand_on(
        &mut self,
        name: &str,
        symmetry: Symmetry,
        objects: &mut Vec<Kind>,
    ) -> Result<SoupEnd> {
        let mut cells: Vec<_> = self.cells.cells(self.touched).collect();
        for &Flight { ship, corner, since, .. } in &self.flights {
            cells.extend(
                self.ships[ship].phases.at((self.generation - since) as i64, corner).to_pairs(),
            );
        }
        let soup = self.simulation(Universe::from_cells(&cells)?);
        let ending = match settle(&soup, BRIEF_LIMITS, &self.surveyor) {
            Ok(Ending { outcome: Outcome::Settled(ash), age, .. }) => {
                Ok((ash, SoupEnd::Settled(self.generation + age)))
            }
            _ => self.start_again(symmetry.soup(name)?),
        };
        let (ash, end) = match ending {
            // One soup must not end a search.
            Err(error) if error.kind() == ErrorKind::TooLarge => {
                objects.push(self.catalog.kind(growth::UNNAMED, None));
                return Ok(SoupEnd::Grows);
            }
            ending => ending?,
        };
        for (cluster, _) in ash.places.iter().filter(|(cluster, _)| cluster.phases.moves()) {
            cluster.phases.patterns.iter().try_for_each(|phase| self.learn(phase, cluster))?;
        }
        for (kind, &count) in ash.counts.iter().enumerate() {
            objects.extend(std::iter::repeat_n(kind, count as usize));
        }
        Ok(end)
    }

    /// What a growing soup has left depends on when it is looked at. That must not depend on which ships
    /// this dish has known, so it starts again.
    fn start_again(&self, soup: Universe) -> Result<(Ash, SoupEnd)> {
        let soup = self.simulation(soup);
        let Ending { outcome, state, age, .. } = settle(&soup, SOUP_LIMITS, &self.surveyor)?;
        let (growth, end) = match outcome {
            Outcome::Settled(ash) => return Ok((ash, SoupEnd::Settled(age))),
            Outcome::Grows(growth @ Growth::Explosive { .. }) => (Some(growth), SoupEnd::Explodes),
            Outcome::Grows(growth) => (Some(growth), SoupEnd::Grows),
            Outcome::Unknown => (None, SoupEnd::Grows),
        };
        let state = state.as_ref().unwrap_or(&soup);
        Ok((growth::count(state, growth, SOUP_LIMITS.population, &self.surveyor)?, end))
    }

    fn simulation(&self, mut soup: Universe) -> Simulation {
        soup.set_rule(self.catalog.rule.clone());
        soup.workspace = soup.workspace.memory(self.catalog.budget);
        let mut simulation = Simulation::new(soup).backend(self.backend).threads(1);
        simulation.replace_control(self.catalog.control.clone());
        simulation
    }

    fn learn(&mut self, phase: &Pattern, ship: &Cluster) -> Result<()> {
        let Rect { x, y, width, height } = phase.bounds();
        if width.max(height) <= SHIP_SIDE {
            let bits =
                phase.cells().iter().map(|it| 1 << ((it.y - y) * SHIP_SIDE as i64 + it.x - x));
            let key = bits.sum();
            if !self.ship_indices.contains_key(&key)
                && let Some((ship, _)) = self.catalog.look_up(phase, ship.phases.period())?
            {
                self.ship_indices.insert(key, self.ships.len());
                self.ships.push(ship);
            }
        }
        Ok(())
    }
}

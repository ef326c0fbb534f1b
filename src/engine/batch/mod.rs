//! Many boards of one size and topology, stepped together.
//!
//! A board is kept as its cells in reading order, with no gaps between rows, from the start of a
//! word, and plane after plane if it has more than two states. The boards are cut into *groups*, and
//! each thread takes one group through the whole call: as many small boards as a vector has bits, or
//! one large board.

mod group;
mod grouping;
mod pieces;
mod records;
#[cfg(test)]
mod tests;

use std::fmt::{self, Debug};

use rayon::prelude::*;

use self::group::Group;
use self::grouping::Grouping;
use self::pieces::PIECE_CELLS;
use self::records::{Records, Schedule};
use super::{Context, Control, Engine, Every};
use crate::cells::{Soup, Workspace, no_such_state, plane_count};
use crate::error::{Error, Result, bytes};
use crate::geometry::{Shape, Size, Topology, bits};
use crate::kernel::Backend;
use crate::rule::Rule;

/// A job of fewer cell updates than this does not repay waking a thread.
const LEAST_SHARED_UPDATES: f64 = 1e8;

/// Any number of boards of one size and topology, in memory.
///
/// Small boards share vectors, a bit to each, so a large batch of them steps about as fast as one
/// huge board. Work runs on the current `rayon` pool, which a small job leaves alone.
///
/// ```
/// use lifegrid::{Batch, Topology};
///
/// let blinker = [0, 0, 0, 1, 1, 1, 0, 0, 0];
/// let pair = [1, 1, 0, 0, 0, 0, 0, 0, 0];
/// let mut cells = [blinker, pair].concat();
/// let mut batch = Batch::from_bytes("3x3".parse()?, Topology::Plane, &cells)?;
///
/// let mut populations = [0; 2 * 3];
/// batch.step_counting(3, 2, &mut populations)?; // generations 0, 2 and 3 of each board
/// assert_eq!(populations, [3, 3, 3, 2, 0, 0]);
///
/// batch.write_bytes(&mut cells)?;
/// assert_eq!(cells[..9], [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Batch {
    shape: Shape,
    /// One for all the boards, or else one for each.
    rules: Vec<Rule>,
    engine: Engine,
    /// How many states the planes of each board are for.
    states: u16,
    /// The generations so far, on which random updates depend.
    generation: u64,
    words: Vec<u64>,
    control: Control,
}

impl Batch {
    /// Boards under B3/S23 from one byte a cell: row after row, and board after board. Every value
    /// but 0 is alive.
    pub fn from_bytes(size: Size, topology: Topology, cells: &[u8]) -> Result<Self> {
        Self::from_states(size, topology, Rule::default(), cells)
    }

    /// Boards under `rule` from the state of each cell. If it has two, every value but 0 is alive.
    ///
    /// ```
    /// use lifegrid::{Batch, Topology};
    ///
    /// let mut cells = [1, 2, 3, 0];
    /// let mut batch = Batch::from_states("2x1".parse()?, Topology::Plane, "Star Wars".parse()?, &cells)?;
    /// batch.step(1)?;
    /// batch.write_bytes(&mut cells)?;
    /// assert_eq!(cells, [2, 3, 0, 0]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn from_states(size: Size, topology: Topology, rule: Rule, cells: &[u8]) -> Result<Self> {
        let count = cells.len() as u128 / size.cells();
        if count * size.cells() != cells.len() as u128 {
            let cause = format!("{} bytes are not a whole number of {size} boards", cells.len());
            return Err(Error::invalid(cause));
        }
        let states = rule.states();
        let highest = if states > 2 { cells.iter().copied().max() } else { None };
        if let Some(state) = highest.filter(|&state| u16::from(state) >= states) {
            return Err(no_such_state(state, states));
        }
        let mut batch = Self::empty(Shape::new(size, topology)?, rule, count as usize)?;
        pieces::pack_planes(cells, size.cells() as usize, plane_count(states), &mut batch.words);
        Ok(batch)
    }

    /// Boards under B3/S23 that are each the soup that [`Universe::random`](crate::Universe::random)
    /// makes from a density and a seed.
    ///
    /// ```
    /// use lifegrid::{Batch, Topology, Universe};
    ///
    /// let size = "25".parse()?;
    /// let mut populations = [0; 2];
    /// let mut soups = Batch::random(size, Topology::Torus, &[(0.3, 1), (0.6, 2)])?;
    /// soups.step_counting(0, 1, &mut populations)?;
    /// let second = Universe::random(size, Topology::Torus, 0.6, 2)?;
    /// assert_eq!(second.population(), populations[1].into());
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn random(size: Size, topology: Topology, soups: &[(f64, u64)]) -> Result<Self> {
        let mut batch = Self::empty(Shape::new(size, topology)?, Rule::default(), soups.len())?;
        let width = size.width() as usize;
        let fill = |row: &mut Vec<u64>, (words, &(density, seed)): (&mut [u64], &(f64, u64))| {
            let soup = Soup::new(density, seed)?;
            row.resize(size.stride(), 0);
            for y in 0..size.height() as usize {
                soup.fill(y * size.stride(), row);
                bits::copy(words, y * width, row, 0, width);
            }
            Ok::<_, Error>(())
        };
        let stride = batch.stride();
        if 64 * batch.words.len() < PIECE_CELLS {
            let mut row = Vec::new();
            batch
                .words
                .chunks_mut(stride)
                .zip(soups)
                .try_for_each(|board| fill(&mut row, board))?;
        } else {
            batch.words.par_chunks_mut(stride).zip(soups).try_for_each_init(Vec::new, fill)?;
        }
        Ok(batch)
    }

    fn empty(shape: Shape, rule: Rule, count: usize) -> Result<Self> {
        if shape.size.cells() > 1 << 62 {
            return Err(Error::too_large(format!(
                "a {} board is too large for a batch",
                shape.size
            )));
        }
        let words = zeros(
            shape.size.cells().div_ceil(64) * count as u128 * plane_count(rule.states()) as u128,
        )?;
        Ok(Self {
            shape,
            states: rule.states(),
            generation: 0,
            rules: vec![rule],
            engine: Engine::Auto,
            words,
            control: Control::new(),
        })
    }

    /// The number of boards.
    pub fn len(&self) -> usize {
        self.words.len() / self.stride()
    }

    /// Whether there are no boards.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Changes the rule of every board. With [random updates](Rule::with_randomness), each board has a
    /// history of its own: its index is added to the seed.
    pub fn set_rule(&mut self, rule: Rule) {
        self.rules = vec![rule];
    }

    /// Gives each board a rule of its own. Small boards under rules of two states and a range of 1 still
    /// share vectors, and such a rule then takes no time to prepare.
    ///
    /// ```
    /// use lifegrid::{Batch, Topology};
    ///
    /// let mut cells = [1, 0, 1, 1, 0, 1];
    /// let mut batch = Batch::from_bytes("3x1".parse()?, Topology::Plane, &cells)?;
    /// batch.set_rules(vec!["B2/S".parse()?, "B/S0".parse()?])?;
    /// batch.step(1)?;
    /// batch.write_bytes(&mut cells)?;
    /// assert_eq!(cells, [0, 1, 0, 1, 0, 1]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn set_rules(&mut self, mut rules: Vec<Rule>) -> Result<()> {
        if rules.len() != self.len() {
            return Err(Error::invalid(format!(
                "there are {} rules for {} boards",
                rules.len(),
                self.len()
            )));
        }
        if rules.iter().all(|rule| *rule == rules[0]) {
            rules.resize(1, Rule::default());
        }
        self.rules = rules;
        Ok(())
    }

    /// Chooses the engine. Only under `Auto` and `Stripes` do small boards share vectors.
    pub fn set_engine(&mut self, engine: Engine) {
        self.engine = engine;
    }

    /// A handle with which another thread can cancel stepping. It follows no generation.
    pub fn control(&self) -> Control {
        self.control.clone()
    }

    /// Writes the cells as [`from_bytes`](Self::from_bytes) takes them, each as its state.
    pub fn write_bytes(&self, cells: &mut [u8]) -> Result<()> {
        self.check_room(cells.len(), self.shape.size.cells(), "bytes")?;
        pieces::unpack_planes(
            &self.words,
            self.shape.size.cells() as usize,
            plane_count(self.states),
            cells,
        );
        Ok(())
    }

    /// Steps every board. After an error the batch is as it was.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.advance(Schedule::new(generations, generations), Records::None)
    }

    /// How many generations a call records: the present one, `every` so many after it, and the
    /// last. An interval of 0 counts as 1.
    pub fn records(generations: u64, every: impl Into<Every>) -> u128 {
        every.into().records(generations)
    }

    /// Like [`step`](Self::step), and writes the population of each [recorded](Self::records)
    /// generation: all those of the first board, and then those of the next.
    pub fn step_counting(
        &mut self,
        generations: u64,
        every: impl Into<Every>,
        populations: &mut [u64],
    ) -> Result<()> {
        let schedule = Schedule::new(generations, every);
        self.check_room(populations.len(), schedule.records(), "populations")?;
        self.advance(schedule, Records::Counts(populations, 1))
    }

    /// Like [`step_counting`](Self::step_counting), but each record is the population, the births and the
    /// deaths. Those are the [`Changes`](crate::Changes) of the one generation before it, or 0 in the first.
    pub fn step_measuring(
        &mut self,
        generations: u64,
        every: impl Into<Every>,
        counts: &mut [[u64; 3]],
    ) -> Result<()> {
        let schedule = Schedule::new(generations, every);
        self.check_room(counts.len(), schedule.records(), "records")?;
        self.advance(schedule, Records::Counts(counts.as_flattened_mut(), 3))
    }

    /// Like [`step_counting`](Self::step_counting), but writes the cells of those generations, as
    /// [`write_bytes`](Self::write_bytes) does.
    pub fn step_recording(
        &mut self,
        generations: u64,
        every: impl Into<Every>,
        cells: &mut [u8],
    ) -> Result<()> {
        let schedule = Schedule::new(generations, every);
        let each = schedule.records().saturating_mul(self.shape.size.cells());
        self.check_room(cells.len(), each, "bytes")?;
        self.advance(schedule, Records::Cells(cells))
    }

    fn advance(&mut self, schedule: Schedule, records: Records<'_>) -> Result<()> {
        self.rules.iter().try_for_each(|rule| rule.check_shape(Some(self.shape)))?;
        let widest = self.rules.iter().max_by_key(|rule| rule.states());
        if let Some(rule) = widest.filter(|rule| rule.states() > self.states) {
            let mut wider = Self::empty(self.shape, rule.clone(), self.len())?;
            let stride = wider.stride();
            for (new, old) in wider.words.chunks_mut(stride).zip(self.words.chunks(self.stride())) {
                new[..old.len()].copy_from_slice(old);
            }
            self.words = wider.words;
            self.states = wider.states;
        }
        let context = Context::new(self.rules[0].clone(), Backend::default(), Workspace::new());
        let grouping = Grouping::choose(self, schedule, &records, context.backend);
        self.advance_by(&grouping, schedule, records, context)
    }

    fn advance_by(
        &mut self,
        grouping: &Grouping,
        schedule: Schedule,
        records: Records<'_>,
        mut context: Context,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let cells = 64 * self.words.len();
        let updates = cells as f64 * schedule.generations as f64;
        let is_shared = cells >= PIECE_CELLS || updates >= LEAST_SHARED_UPDATES;
        let group_words = grouping.boards() * self.stride();
        let count = self.words.len().div_ceil(group_words);
        context.control = self.control();
        context.threads = if is_shared { rayon::current_num_threads().div_ceil(count) } else { 1 };
        // Other rules leave room for any number of generations in each call.
        context.generation =
            if self.rules.iter().all(Rule::is_deterministic) { 0 } else { self.generation };
        let own_rules = if self.rules.len() > 1 { &self.rules[..] } else { &[] };
        if own_rules.is_empty() && context.rule.range() == 1 {
            context.kernel().expect(updates);
        }

        let mut stepped = zeros(self.words.len() as u128)?;
        let parts = self.words.chunks(group_words).zip(stepped.chunks_mut(group_words));
        let groups = parts.zip(records.split(self.len(), grouping.boards()));
        let states = self.states;
        let mut groups = groups.zip(0..).map(|(((old, new), records), index)| Group {
            index,
            states,
            rules: own_rules.chunks(grouping.boards()).nth(index as usize).unwrap_or_default(),
            old,
            new,
            records,
        });
        let advance = |group: Group<'_>| group.advance(self.shape, grouping, schedule, &context);
        if is_shared && count > 1 {
            groups.par_bridge().try_for_each(advance)?;
        } else {
            groups.try_for_each(advance)?;
        }
        self.words = stepped;
        self.generation = self.generation.wrapping_add(schedule.generations);
        Ok(())
    }

    /// The words of one board.
    fn stride(&self) -> usize {
        self.shape.size.cells().div_ceil(64) as usize * plane_count(self.states)
    }

    /// Fails unless an array of `given` items has `each` for every board.
    fn check_room(&self, given: usize, each: u128, unit: &str) -> Result<()> {
        let needed = each.saturating_mul(self.len() as u128);
        if needed != given as u128 {
            return Err(Error::invalid(format!("the batch gives {needed} {unit}, not {given}")));
        }
        Ok(())
    }
}

impl Debug for Batch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rules[..] {
            [rule] => write!(out, "Batch({} of {rule}:{})", self.len(), self.shape),
            _ => write!(out, "Batch({} of {} under their own rules)", self.len(), self.shape),
        }
    }
}

fn zeros(count: u128) -> Result<Vec<u64>> {
    let needed = count.saturating_mul(8);
    let fits = needed <= Workspace::new().budget().into();
    let words = fits.then(|| bytemuck::try_zeroed_vec(count as usize).ok()).flatten();
    words.ok_or_else(|| Error::too_large(format!("cannot get {} for the batch", bytes(needed))))
}

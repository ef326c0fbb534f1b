//! A universe in motion.

use std::time::Instant;

use super::choice::Outlook;
use super::stripes::Stripes;
use super::tiles::{Activity, Tiles};
use super::{Context, Control, Engine, boxed, reference};
use crate::board::{Board, Cells, Field};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::Backend;
use crate::universe::Universe;

/// A [`Universe`] with the options and working memory for stepping it.
///
/// ```
/// use lifegrid::{Engine, Simulation, Size, Topology, Universe};
///
/// let soup = Universe::random(Size::new(1000, 1000)?, Topology::Torus, 0.5, 7)?;
/// let mut simulation = Simulation::new(soup).threads(2).engine(Engine::Stripes);
/// for _ in 0..3 {
///     simulation.step(100)?;
///     println!("{}", simulation.universe()?.population());
/// }
/// assert_eq!(simulation.generation(), 300);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Simulation {
    universe: Universe,
    context: Context,
    engine: Engine,
    /// The back end to use from the next step on. Tiles are laid out for the context's.
    backend: Backend,
    stripes: Option<Stripes>,
    tiles: Option<Tiles>,
    /// Whether the cells are only in the tiles, and the universe's are a placeholder.
    only_in_tiles: bool,
    has_used_tiles: bool,
    /// The generation at which the engine is next chosen.
    review: u64,
}

impl Simulation {
    /// Uses [`Engine::Auto`], the widest back end, and every thread of the current `rayon` pool.
    pub fn new(universe: Universe) -> Self {
        let context = Context::new(*universe.rule.table(), universe.workspace.clone());
        context.control.reach(universe.generation);
        Self::with(
            universe,
            Context { threads: rayon::current_num_threads(), ..context },
            Engine::Auto,
        )
    }

    fn with(universe: Universe, context: Context, engine: Engine) -> Self {
        let backend = context.backend;
        Self {
            universe,
            context,
            engine,
            backend,
            stripes: None,
            tiles: None,
            only_in_tiles: false,
            has_used_tiles: false,
            review: 0,
        }
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, review: 0, ..self }
    }

    /// Chooses the vector instructions.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Uses at most this many of the pool's threads. Small jobs use fewer.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.context.threads = threads.clamp(1, 1 << 16);
        Self { stripes: None, ..self }
    }

    /// A handle with which other threads can follow and cancel the run.
    pub fn control(&self) -> Control {
        self.context.control.clone()
    }

    /// The generation reached.
    pub fn generation(&self) -> u64 {
        self.universe.generation
    }

    /// The universe as it is now. If its cells are in tiles, they are copied out first.
    pub fn universe(&mut self) -> Result<&Universe> {
        if let Some(tiles) = self.tiles.as_ref().filter(|_| self.only_in_tiles) {
            self.universe.cells = tiles.to_cells(&self.context)?;
            self.only_in_tiles = false;
        }
        Ok(&self.universe)
    }

    /// Ends the simulation.
    pub fn into_universe(mut self) -> Result<Universe> {
        self.universe()?;
        Ok(self.universe)
    }

    /// Steps `generations` more. After an error the universe is still whole, at some generation
    /// on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None, None)
    }

    /// Like [`step`](Self::step), and calls `record` with each new generation and its population.
    /// The cells are counted as they are computed, which is far cheaper than stopping to count.
    pub fn step_counting(
        &mut self,
        generations: u64,
        mut record: impl FnMut(u64, u64),
    ) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None, Some(&mut record))
    }

    /// An independent copy with the same options, which is cancelled along with this one.
    pub(crate) fn fork(&mut self) -> Result<Self> {
        let context = Context { backend: self.backend, ..self.context.clone() };
        let fork = Self::with(self.universe()?.try_clone()?, context, self.engine);
        Ok(Self { has_used_tiles: self.has_used_tiles, ..fork })
    }

    /// The engine that took the last step.
    pub(crate) fn last_engine(&self) -> Engine {
        match self.engine {
            _ if self.tiles.is_some() => Engine::Tiles,
            Engine::Reference => Engine::Reference,
            _ => Engine::Stripes,
        }
    }

    /// Whether some cells may have been skipped, so that a rate is only an effective one.
    pub(crate) fn has_skipped(&self) -> bool {
        self.has_used_tiles
    }

    /// Steps to the generation `target`, or until the first pause after `deadline`.
    pub(crate) fn step_until(
        &mut self,
        target: u64,
        deadline: Option<Instant>,
        mut record: Option<Recorder<'_>>,
    ) -> Result<()> {
        if self.generation() < target {
            self.universe.check_steppable()?;
        }
        if self.backend != self.context.backend {
            self.leave_tiles()?;
            (self.context.backend, self.stripes, self.review) = (self.backend, None, 0);
        }
        let (call, mut census) = (target.saturating_sub(self.generation()), Vec::new());
        while self.generation() < target {
            self.context.control.check()?;
            if self.generation() >= self.review {
                self.choose_engine(call)?;
            }
            let before = self.generation();
            census.clear();
            self.universe.generation +=
                self.advance(target - before, record.is_some().then_some(&mut census))?;
            self.context.control.reach(self.generation());
            if let Some(record) = &mut record {
                census
                    .iter()
                    .zip(before + 1..=self.generation())
                    .for_each(|(&population, generation)| record(generation, population));
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    fn choose_engine(&mut self, call: u64) -> Result<()> {
        let (cells, shape) = (&self.universe.cells, self.universe.cells.shape());
        let on_disk =
            matches!(cells, Cells::Packed(board) if !self.context.workspace.holds(board.size()));
        self.review = u64::MAX;
        let wants_tiles = match self.engine {
            _ if !Tiles::can_run(shape) => false,
            // Nothing in the sparse layout tells how busy a B0 rule will be.
            Engine::Auto
                if self.universe.rule.fills_emptiness()
                    && self.tiles.is_none()
                    && matches!(cells, Cells::Sparse(_)) =>
            {
                self.review = self.generation().saturating_add(1);
                false
            }
            Engine::Auto if !on_disk || self.tiles.is_some() => {
                let (activity, extent) = match &self.tiles {
                    Some(tiles) => (
                        tiles.activity(),
                        shape.map(|shape| shape.size.rect()).or_else(|| tiles.extent()),
                    ),
                    None => (Activity::survey(cells, &self.context), Some(cells.matrix())),
                };
                let outlook = Outlook { shape, extent: extent.unwrap_or_default(), activity, call };
                let on_tiles = outlook.favours_tiles(
                    self.tiles.is_some() || matches!(cells, Cells::Sparse(_)),
                    &self.context,
                );
                self.review = self.generation().saturating_add(outlook.review_after(on_tiles));
                on_tiles
            }
            engine => engine == Engine::Tiles,
        };
        if !wants_tiles {
            return self.leave_tiles();
        } else if self.tiles.is_none() {
            match Tiles::new(cells, &self.context) {
                Ok(tiles) => {
                    (self.tiles, self.stripes, self.has_used_tiles) = (Some(tiles), None, true)
                }
                Err(error) => self.fall_back(error)?,
            }
        }
        Ok(())
    }

    fn leave_tiles(&mut self) -> Result<()> {
        self.universe()?;
        self.tiles = None;
        Ok(())
    }

    /// Goes on with stripes if a board has outgrown its tiles, and otherwise passes `error` on.
    fn fall_back(&mut self, error: Error) -> Result<()> {
        if self.engine != Engine::Auto
            || self.universe.size().is_none()
            || error.kind() != ErrorKind::TooLarge
        {
            self.review = 0;
            return Err(error);
        }
        self.review = self.generation().saturating_add(RETRY_GENERATIONS);
        self.leave_tiles()
    }

    /// Takes one of the engine's natural steps, of at most `generations`, and returns its length.
    fn advance(&mut self, generations: u64, mut census: Option<&mut Vec<u64>>) -> Result<u64> {
        let Self { universe: Universe { cells, .. }, context, engine, .. } = self;
        if let Some(tiles) = &mut self.tiles {
            (*cells, self.only_in_tiles) = (Cells::Sparse(Field::new(cells.shape())), true);
            return tiles
                .advance(generations, census, context)
                .or_else(|error| self.fall_back(error).map(|()| 0));
        }
        if cells.shape().is_some() {
            return step_board(
                cells.pack(&context.workspace)?,
                generations,
                *engine,
                &mut self.stripes,
                census,
                context,
            );
        }
        boxed::advance(cells, generations, context, |board, mut left| {
            let mut stripes = None;
            while left > 0 {
                context.control.check()?;
                left -=
                    step_board(board, left, *engine, &mut stripes, census.as_deref_mut(), context)?;
            }
            Ok(())
        })
    }
}

/// Takes each generation and its population.
pub(crate) type Recorder<'a> = &'a mut dyn FnMut(u64, u64);

/// How long a board stays on stripes after tiles have run out of memory.
const RETRY_GENERATIONS: u64 = 4096;

/// One pass of a dense engine, whose plan is kept in `stripes`.
fn step_board(
    board: &mut Board,
    generations: u64,
    engine: Engine,
    stripes: &mut Option<Stripes>,
    census: Option<&mut Vec<u64>>,
    context: &Context,
) -> Result<u64> {
    if engine == Engine::Reference {
        *board = reference::step(board, context)?;
        census.into_iter().for_each(|census| census.push(board.population()));
        return Ok(1);
    }
    let planned = stripes.take().filter(|stripes| stripes.suits(generations));
    stripes.insert(planned.map_or_else(|| Stripes::new(board, generations, context), Ok)?).pass(
        board,
        generations,
        census,
        context,
    )
}

impl Universe {
    pub(crate) fn check_steppable(&self) -> Result<()> {
        if self.size().is_none() && self.rule.fills_emptiness() {
            let rule = &self.rule;
            return Err(Error::invalid(format!(
                "{rule} has B0, which would fill the unbounded plane; give a board with --size"
            )));
        }
        Ok(())
    }

    /// Steps `generations` more, as a [`Simulation`] with default options does.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let mut simulation = Simulation::new(std::mem::replace(self, Self::unbounded()));
        let stepped = simulation.step(generations);
        *self = simulation.into_universe()?;
        stepped
    }
}

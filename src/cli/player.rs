//! Playing a universe for a person to watch, in `view` and in `show --play`.

use std::time::{Duration, Instant};

use lifegrid::{Control, Picture, Rect, Result, Run, Simulation};

const DELAY: Duration = Duration::from_millis(60);
/// A board goes to its target in slices of about this long, since a pass over it cannot be cancelled.
const SLICE_TIME: Duration = Duration::from_millis(300);
/// Up to this many cells are copied out of an engine by themselves, and not with all the others.
const MOST_COPIED_CELLS: u128 = 1 << 24;

pub(super) struct Player {
    pub simulation: Simulation,
    /// The generations from one frame to the next.
    pub step: u64,
    delay: Duration,
    last_frame: Option<Instant>,
    /// The most generations in a slice.
    slice: u64,
    /// A generation and its population, which takes a while to count on a large board.
    counted: Option<(u64, u128)>,
}

/// What there is to see of one generation.
pub(super) struct Frame {
    pub picture: Picture,
    /// The cells that the picture shows.
    pub region: Rect,
    pub generation: u64,
    pub population: u128,
}

impl Player {
    pub fn new(simulation: Simulation, step: Option<u64>, delay: Option<Duration>) -> Self {
        let (step, delay) = (step.unwrap_or(1), delay.unwrap_or(DELAY));
        Self { simulation, step, delay, last_frame: None, slice: 1, counted: None }
    }

    /// Goes on with another `simulation`, at the same step and pace.
    pub fn replace(&mut self, simulation: Simulation) {
        *self = Self::new(simulation, Some(self.step), Some(self.delay));
    }

    pub fn generation(&self) -> u64 {
        self.simulation.generation()
    }

    /// The generation of the next frame, unless the generations have run out.
    pub fn next_target(&self) -> Option<u64> {
        Some(self.generation().saturating_add(self.step)).filter(|&it| it > self.generation())
    }

    /// How much longer the last frame is to stay. Stepping to the next one counts as part of its time.
    pub fn rest_of_delay(&self) -> Duration {
        self.last_frame.map_or(Duration::ZERO, |shown| self.delay.saturating_sub(shown.elapsed()))
    }

    pub fn start_delay(&mut self) {
        self.last_frame = Some(Instant::now());
    }

    /// Steps some or all of the way to the generation `target`.
    pub fn step_toward(&mut self, target: u64, control: Control) -> Result<()> {
        // On the unbounded plane any step can be cancelled, and HashLife needs to know the whole way.
        let most = if self.simulation.shape().is_some() { self.slice } else { u64::MAX };
        let generations = (target - self.generation()).min(most);
        let began = Instant::now();
        let _has_no_observers =
            Run::new(generations).control(control).execute(&mut self.simulation)?;
        if began.elapsed() > 2 * SLICE_TIME {
            self.slice = (generations / 2).max(1);
        } else if began.elapsed() < SLICE_TIME / 2 {
            self.slice = self.slice.max(generations.saturating_mul(2));
        }
        Ok(())
    }

    /// Draws `region` in at most `width` by `height` squares.
    pub fn frame(&mut self, region: Rect, width: u32, height: u32) -> Result<Frame> {
        let is_small = u128::from(region.width) * u128::from(region.height) <= MOST_COPIED_CELLS;
        let picture = if is_small && self.simulation.peek().is_none() {
            Picture::new(
                &self.simulation.region(region)?,
                Rect { x: 0, y: 0, ..region },
                width,
                height,
            )?
        } else {
            Picture::new(self.simulation.universe()?, region, width, height)?
        };
        let generation = self.generation();
        self.counted.take_if(|(then, _)| *then != generation);
        let (_, population) =
            *self.counted.get_or_insert_with(|| (generation, self.simulation.population()));
        self.simulation.check_file()?;
        Ok(Frame { picture, region, generation, population })
    }
}

//! A board that stays on the device, and that outlives the device's failure.
//!
//! The host keeps the cells of a recent generation. If the device fails, the CPU steps those on to
//! where the device had been. So no caller ever sees the generation go back.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::slab::JOINED_GENERATIONS;
use super::whole::{MOST_TALLIES, WholeBoard};
use crate::cells::{Board, Cells};
use crate::engine::stepper::{Stepper, WorkingForm};
use crate::engine::stripes::Stripes;
use crate::engine::{Context, Control};
use crate::error::{ErrorKind, Result};
use crate::geometry::Rect;
use crate::kernel::ptx::Tally;
use crate::system::cuda::failure;

/// Advances double in length until one takes this long.
const LEAST_ADVANCE: Duration = Duration::from_millis(50);

/// The stepping between two backups that each take this `time`. They take 2% of the run, or up to 10%
/// to come once a minute.
fn backup_interval(time: Duration) -> Duration {
    (50 * time).clamp(Duration::from_secs(1), Duration::from_secs(60)).max(10 * time)
}

pub(super) struct Resident {
    state: Mutex<State>,
    /// Its workspace has room for two boards, and nothing cancels it.
    context: Context,
    tally: Tally,
    longest_advance: u64,
    /// The stepping that is left before the next backup.
    until_backup: Duration,
    has_missed_backup: bool,
}

struct State {
    /// `None` once the device has failed.
    on_device: Option<WholeBoard>,
    backup: Cells,
    /// The generations that the device has stepped since.
    ahead: u64,
}

impl Resident {
    /// Takes the `cells` once `on_device` has stepped them for the first time, as [`advance`] does.
    ///
    /// [`advance`]: Self::advance
    pub fn start(
        mut on_device: WholeBoard,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<(Self, u64)> {
        let began = Instant::now();
        on_device.load(cells.pack(&context.workspace)?)?;
        let until_backup = backup_interval(began.elapsed());
        let ahead = generations.min(JOINED_GENERATIONS);
        let tally = on_device.step(ahead, counts)?;
        let backup = std::mem::replace(cells, Cells::dead(cells.shape()));
        let mut context = context.clone();
        context.workspace = context.workspace.shared_among(2);
        context.control = Control::new();
        let state = Mutex::new(State { on_device: Some(on_device), backup, ahead });
        let longest_advance = JOINED_GENERATIONS;
        Ok((
            Self { state, context, tally, longest_advance, until_backup, has_missed_backup: false },
            ahead,
        ))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As [`Stepper::advance`].
    pub fn advance(&mut self, generations: u64, counts: Option<&mut Vec<u64>>) -> Result<u64> {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        if self.until_backup.is_zero() {
            let began = Instant::now();
            match state.on_device(|board| board.download(&self.context.workspace), &self.context) {
                Ok(board) => (state.backup, state.ahead) = (board.into(), 0),
                Err(error) if error.kind() == ErrorKind::Gpu => return Err(error),
                // The old backup still serves.
                Err(error) => {
                    if !std::mem::replace(&mut self.has_missed_backup, true) {
                        log::warn!("the GPU's cells cannot be backed up: {error}");
                    }
                }
            }
            self.until_backup = backup_interval(began.elapsed());
        }
        let most = if counts.is_some() { MOST_TALLIES } else { u64::MAX };
        let generations = generations.min(self.longest_advance).min(most);
        let began = Instant::now();
        self.tally = state.on_device(|board| board.step(generations, counts), &self.context)?;
        state.ahead += generations;
        let time = began.elapsed();
        self.until_backup = self.until_backup.saturating_sub(time);
        if generations == self.longest_advance && time < LEAST_ADVANCE {
            self.longest_advance *= 2;
        }
        Ok(generations)
    }
}

impl State {
    /// Gives the device up if it fails in this `work`.
    fn on_device<T>(
        &mut self,
        work: impl FnOnce(&mut WholeBoard) -> Result<T>,
        context: &Context,
    ) -> Result<T> {
        let result = work(self.on_device.as_mut().ok_or_else(|| failure("the GPU has failed"))?);
        if let Some(error) = result.as_ref().err().filter(|error| error.kind() == ErrorKind::Gpu) {
            self.on_device = None;
            context.report_gpu_failure(error);
        }
        result
    }

    /// Steps the backup to the device's generation. After an error it is somewhere on the way.
    fn catch_up(&mut self, context: &Context) -> Result<()> {
        let mut stripes = Stripes::default();
        let mut stepped = Ok(());
        while self.ahead > 0 && stepped.is_ok() {
            let advance = stripes.advance(&mut self.backup, self.ahead, None, context);
            stepped = advance.map(|done| self.ahead -= done);
        }
        if let Some(form) = stripes.form() {
            self.backup = form.to_cells()?;
        }
        stepped
    }
}

impl WorkingForm for Resident {
    fn population(&self) -> u128 {
        self.tally.population.into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        self.tally.bounding_box()
    }

    fn to_cells(&self) -> Result<Cells> {
        let Context { workspace, .. } = &self.context;
        let mut state = self.state();
        match state.on_device(|board| board.download(workspace), &self.context) {
            Err(error) if error.kind() == ErrorKind::Gpu => {
                state.catch_up(&self.context)?;
                state.backup.try_clone(workspace)
            }
            copied => copied.map(Board::into),
        }
    }
}

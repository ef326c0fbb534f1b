//! The methods of a Python `Universe`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lifegrid::{
    Animation, Control, Engine, Error, Format, Output, PasteMode, Rect, Run, Simulation, Turn,
    Universe,
};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::census::Counts;
use crate::error::{exception, invalid, wording};
use crate::findings::{Comparison, Repeat};
use crate::handle::{Handle, lock, lock_both};
use crate::job::{self, Straggler};
use crate::options::{self, Board, Chances};
use crate::picture::Look;
use crate::running::{self, News, Request};
use crate::{editing, writing};

/// x, y, width and height.
type Area = (i64, i64, u64, u64);

/// A small board takes so many generations before Ctrl-C could be missed.
const MOST_BRIEF_GENERATIONS: u64 = 256;

impl Handle {
    /// Returns the turned copy, and the warnings about it.
    fn turned(&self, py: Python<'_>, turn: Turn) -> PyResult<(Self, Vec<String>)> {
        self.with(py, move |simulation, _| {
            let universe = simulation.universe()?;
            let warnings = universe.turn_warnings(turn);
            let warnings = warnings.iter().map(|warning| warning.describe(wording)).collect();
            Ok((Self::new(universe.turned(turn)?), warnings))
        })
    }
}

#[pymethods]
impl Handle {
    #[getter]
    fn rule(&self) -> String {
        self.facts().rule.clone()
    }

    #[getter]
    fn states(&self) -> u16 {
        self.facts().states
    }

    #[getter]
    fn topology(&self) -> String {
        self.facts().topology()
    }

    #[getter]
    fn size(&self) -> Option<(u64, u64)> {
        self.facts().shape.map(|shape| (shape.size().width(), shape.size().height()))
    }

    /// Takes on whatever the `board` gives of a rule, a topology and a size.
    fn adopt(&self, py: Python<'_>, board: &Board) -> PyResult<()> {
        let options = board.options.clone();
        self.redefine(py, move |universe| {
            editing::adopt(universe, &options).map_err(Error::without_remedies)
        })
    }

    fn get(&self, py: Python<'_>, x: i64, y: i64) -> PyResult<u8> {
        let (x, y) = editing::wrapped(self.facts().shape, x, y);
        let get = move |universe: &Universe| {
            let state = universe.state(x, y);
            universe.check_file().map(|()| state)
        };
        match self.if_free().and_then(|simulation| simulation.peek().map(get)) {
            Some(state) => state.map_err(exception),
            None => self.briefly(py, move |simulation| get(simulation.universe()?)),
        }
    }

    fn set(&self, py: Python<'_>, x: i64, y: i64, state: u8) -> PyResult<()> {
        let (x, y) = editing::wrapped(self.facts().shape, x, y);
        let set =
            move |simulation: &mut Simulation| simulation.edit(|it| it.set_state(x, y, state));
        if self.is_open.load(Relaxed)
            && let Some(mut simulation) = self.if_free()
        {
            return set(&mut simulation).map_err(exception);
        }
        self.briefly(py, set)?;
        // Each plane of a rule with more states may still have to be copied.
        self.is_open.store(self.states() == 2, Relaxed);
        Ok(())
    }

    /// Steps a small board on this thread, or says that it has not.
    fn step_briefly(&self, generations: u64) -> PyResult<bool> {
        let is_brief = generations <= MOST_BRIEF_GENERATIONS && !self.has_engine.load(Relaxed);
        match self.if_small().filter(|it| is_brief && it.rule().range() == 1) {
            Some(mut simulation) => simulation.step(generations).map(|()| true).map_err(exception),
            None => Ok(false),
        }
    }

    /// The states of a small board, or `None` if that would take long.
    fn small_array<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray2<u8>>>> {
        let Some((mut simulation, (width, height))) = self.if_small().zip(self.size()) else {
            return Ok(None);
        };
        let cells = simulation.universe().and_then(|it| it.to_bytes()).map_err(exception)?;
        let array = PyArray2::zeros(py, [height as usize, width as usize], false);
        array.try_readwrite()?.as_slice_mut()?.copy_from_slice(&cells);
        Ok(Some(array))
    }

    /// The x and y of each cell that is not dead in turn, and each one's state if they are wanted.
    fn live_cells<'py>(
        &self,
        py: Python<'py>,
        with_states: bool,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let numbers =
            self.briefly(py, move |it| editing::live_cells(it.universe()?, with_states))?;
        Ok(PyArray1::from_vec(py, numbers))
    }

    fn generation(&self, py: Python<'_>) -> PyResult<u64> {
        if let Some(simulation) = self.if_free() {
            return Ok(simulation.generation());
        }
        self.read(py, Simulation::generation)
    }

    fn population(&self, py: Python<'_>) -> PyResult<u128> {
        self.read(py, Simulation::population)
    }

    fn bounding_box(&self, py: Python<'_>) -> PyResult<Option<Area>> {
        let bounds = self.read(py, Simulation::bounding_box)?;
        Ok(bounds.map(|bounds| (bounds.x, bounds.y, bounds.width, bounds.height)))
    }

    #[expect(clippy::too_many_arguments, reason = "they are the arguments of the Python method")]
    fn step(
        &self,
        py: Python<'_>,
        generations: u64,
        chances: Chances,
        engine: &str,
        stop_when_stable: bool,
        checkpoint: Option<PathBuf>,
        checkpoint_every: Option<f64>,
        progress: Option<Py<PyAny>>,
        warn: Py<PyAny>,
    ) -> PyResult<Option<u64>> {
        // The interpreter may exit after Ctrl-C, so a checkpoint must be saved by then.
        let straggler = if checkpoint.is_some() { Straggler::Await } else { Straggler::Leave };
        let interval = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let request = Request {
            generations,
            chances,
            engine: engine.parse().map_err(exception)?,
            stop_when_stable,
            checkpoint,
            checkpoint_every: checkpoint_every.map(interval),
            wants_progress: progress.is_some(),
        };
        let simulation = self.share()?;
        self.has_engine.store(request.engine != Engine::Auto, Relaxed);
        self.is_open.store(false, Relaxed);
        let control = Control::new();
        let token = control.clone();
        let (sender, news) = channel();
        let mut pass_on = move |py: Python<'_>| relay(py, &news, progress.as_ref(), &warn);
        let work = move || request.execute(&mut lock(&simulation), token, sender);

        self.is_stepping.store(true, SeqCst);
        let period = job::run_watched(py, &control, straggler, &mut pass_on, work);
        self.is_stepping.store(false, SeqCst);
        period.and_then(|period| pass_on(py).map(|()| period))
    }

    /// The populations of a copy, each with any changes: now, `every` so often, and after `generations`.
    fn counts<'py>(
        &self,
        py: Python<'py>,
        rule: &str,
        generations: u64,
        every: Option<u64>,
        with_changes: bool,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let rule = rule.parse().map_err(exception)?;
        let counts = self.with(py, move |simulation, control| {
            let mut copy = simulation.universe()?.try_clone()?;
            copy.set_rule(rule);
            running::counts(copy, generations, options::every(every), with_changes, control.clone())
        })?;
        Ok(PyArray1::from_vec(py, counts))
    }

    /// A file of `area`, or else of the board, which ends with the rows.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        area: Option<Area>,
        format: &str,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let format = format.parse().map_err(exception)?;
        let file = self.with(py, move |simulation, control| match area {
            Some(area) => writing::to_bytes(&simulation.region(rect(area))?, format, control),
            None => writing::to_bytes(simulation.universe()?, format, control),
        })?;
        Ok(PyArray1::from_vec(py, file))
    }

    fn pickle<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = self
            .with(py, |simulation, control| writing::to_pickle(simulation.universe()?, control))?;
        to_python(py, &file)
    }

    /// A file's bytes, and the warnings about it. It is RLE, unless it has a `format` or its `name` an extension.
    fn to_file<'py>(
        &self,
        py: Python<'py>,
        format: Option<&str>,
        name: String,
        is_text: bool,
    ) -> PyResult<(Bound<'py, PyBytes>, Vec<String>)> {
        let format = format.map(str::parse).transpose().map_err(exception)?;
        let format = match Path::new(&name).extension() {
            Some(_) => writing::format_for(name.as_ref(), format).map_err(exception)?,
            None => format.unwrap_or(Format::Rle),
        };
        if is_text && format.is_binary() {
            return Err(exception(invalid(format!(
                "{format} is not text; save it to a path or a binary file"
            ))));
        }
        let (file, warnings) = self.with(py, move |simulation, control| {
            let universe = simulation.universe()?;
            Ok((
                writing::to_bytes(universe, format, control)?,
                writing::warnings(universe, name.as_ref(), format),
            ))
        })?;
        Ok((to_python(py, &file)?, warnings))
    }

    /// Writes a GIF of a copy's future to `path`, and returns the warnings about it.
    #[expect(clippy::too_many_arguments, reason = "they are the arguments of the Python method")]
    fn animate(
        &self,
        py: Python<'_>,
        path: PathBuf,
        generations: u64,
        every: Option<u64>,
        area: Option<Area>,
        delay: f64,
        look: Look,
    ) -> PyResult<Vec<String>> {
        let delay = Duration::try_from_secs_f64(delay).unwrap_or(Duration::MAX);
        self.with(py, move |simulation, control| {
            let run = Run::new(generations).control(control.clone());
            let animation =
                Animation::new(Output::create(path)?).every(options::every(every)).delay(delay);
            let animation = area.map(rect).into_iter().fold(animation, Animation::region);
            look.animate(simulation.universe()?.try_clone()?, run, animation)
        })
    }

    /// Returns the warnings about the file.
    fn save(&self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> PyResult<Vec<String>> {
        let format = format.map(str::parse).transpose().map_err(exception)?;
        self.with(py, move |simulation, control| {
            writing::save(simulation.universe()?, &path, format, control)
        })
    }

    /// Returns the PNG, and the warnings about it.
    fn picture(
        &self,
        py: Python<'_>,
        area: Option<Area>,
        look: Look,
    ) -> PyResult<(Vec<u8>, Vec<String>)> {
        self.with(py, move |simulation, _| look.draw(simulation.universe()?, area.map(rect)))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.briefly(py, |simulation| simulation.universe()?.try_clone().map(Self::new))
    }

    fn cropped(&self, py: Python<'_>, area: Area) -> PyResult<Self> {
        self.with(py, move |simulation, _| {
            simulation.universe()?.cropped(rect(area)).map(Self::new)
        })
    }

    fn rotated(&self, py: Python<'_>, degrees: i64) -> PyResult<(Self, Vec<String>)> {
        self.turned(py, Turn::clockwise(degrees).map_err(exception)?)
    }

    fn flipped(&self, py: Python<'_>, is_horizontal: bool) -> PyResult<(Self, Vec<String>)> {
        self.turned(py, if is_horizontal { Turn::FLIP_HORIZONTAL } else { Turn::FLIP_VERTICAL })
    }

    fn paste(&self, py: Python<'_>, other: &Self, at: (i64, i64), mode: &str) -> PyResult<()> {
        let mode: PasteMode = mode.parse().map_err(exception)?;
        if let Some((mut target, mut source)) = self.if_small().zip(other.if_small()) {
            let source = source.universe().map_err(exception)?;
            return target.edit(|it| it.paste(source, at.0, at.1, mode)).map_err(exception);
        }
        let both = [self.share()?, other.share()?];
        job::run(py, move || {
            let (mut target, mut other) = lock_both(&both);
            let source = match &mut other {
                Some(other) => other.universe()?,
                None => &target.universe()?.try_clone()?,
            };
            target.edit(|it| it.paste(source, at.0, at.1, mode))
        })
    }

    fn equals(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.read_with(
            py,
            other,
            |first, second| Ok(std::ptr::eq(first, second) || first == second),
        )
    }

    fn diff(&self, py: Python<'_>, other: &Self) -> PyResult<Comparison> {
        self.read_with(py, other, |first, second| first.diff(second).map(Comparison::from))
    }

    fn differing_cells(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.read_with(py, other, |first, second| first.diff(second)?.to_universe().map(Self::new))
    }

    fn union(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.read_with(py, other, |first, second| first.diff(second)?.union().map(Self::new))
    }

    fn intersection(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.read_with(py, other, |first, second| first.diff(second)?.intersection().map(Self::new))
    }

    fn period(&self, py: Python<'_>, generations: u64) -> PyResult<Option<Repeat>> {
        self.search(py, move |copy| copy.identify(generations).map(Repeat::of))
    }

    fn lifespan(&self, py: Python<'_>, generations: u64) -> PyResult<Option<u64>> {
        self.search(py, move |copy| Ok(copy.lifespan(generations)?.generation()))
    }

    fn census(&self, py: Python<'_>, generations: u64) -> PyResult<Counts> {
        self.search(py, move |copy| copy.census(generations).map(Counts::from))
    }
}

/// Unlike `PyBytes::new`, this does not panic when memory runs out.
fn to_python<'py>(py: Python<'py>, file: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, file.len(), |bytes| {
        bytes.copy_from_slice(file);
        Ok(())
    })
}

fn rect((x, y, width, height): Area) -> Rect {
    Rect { x, y, width, height }
}

/// Passes on every warning, but only the latest progress, so that a slow callback never lags.
fn relay(
    py: Python<'_>,
    news: &Receiver<News>,
    progress: Option<&Py<PyAny>>,
    warn: &Py<PyAny>,
) -> PyResult<()> {
    let mut latest = None;
    for item in news.try_iter() {
        match item {
            News::Progress(status) => latest = Some(status),
            News::Warning(message) => drop(warn.call1(py, (message,))?),
        }
    }
    if let Some((progress, status)) = progress.zip(latest) {
        let left = status.time_left().map(|left| left.as_secs_f64());
        progress.call1(py, (status.generation(), status.fraction(), left))?;
    }
    Ok(())
}

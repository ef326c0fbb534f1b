//! The thread that has the universe. It steps, draws and saves as it is told.

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lifegrid::{
    Activity, Control, Error, ErrorKind, Format, Output, Picture, ReadBack, Rect, Result,
    Simulation, Style,
};

use crate::cli::figures::grouped;
use crate::cli::messages::{describe, writable_format_names};
use crate::cli::omissions::left_out;
use crate::cli::player::{Frame, Player};
use crate::cli::progress::phases::MONITOR;

/// On the way to a target, frames are at least this far apart, and take at most this share of the time.
const INTERIM: Duration = Duration::from_millis(250);
const INTERIM_FACTOR: u32 = 4;

/// Starts again from the input.
pub(super) type Restart = Box<dyn Fn() -> Result<Simulation> + Send>;

pub(super) enum Order {
    /// Draw this region from now on, in squares of so many cells.
    Look(Rect, u64),
    Fit {
        is_action: bool,
    },
    /// Pausing also gives up any target.
    Play(bool),
    SetStep(u64),
    StepOnce,
    GoTo(u64),
    Save(Saving),
}

pub(super) struct Saving {
    /// The generation takes the place of any `{}`.
    pub name: String,
    /// `None` is the whole universe.
    pub region: Option<Rect>,
    pub may_replace: bool,
}

pub(super) enum News {
    Frame(Box<Frame>),
    Fitted(Rect),
    /// One of these two answers each [`Order::Save`].
    Saved(Result<String>),
    Exists(Saving),
    /// It has paused for this reason.
    Trouble(String),
}

/// What both threads know.
#[derive(Default)]
pub(super) struct Shared {
    /// That of the step under way, if there is one.
    pub control: Option<Control>,
    pub target: Option<u64>,
    /// The time spent stepping since the universe was last read or saved.
    pub unsaved: Duration,
    /// The orders that have been sent and not yet taken up.
    waiting: usize,
}

/// The viewer's end.
pub(super) struct Stage {
    orders: Sender<Order>,
    news: Receiver<News>,
    shared: Arc<Mutex<Shared>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stage {
    pub fn start(player: Player, restart: Restart, style: Style) -> Result<Self> {
        let (orders, taken) = channel();
        let (sent, news) = channel();
        let shared = Arc::<Mutex<Shared>>::default();
        let worker = Worker {
            first: player.generation(),
            player,
            restart,
            style,
            news: sent,
            shared: shared.clone(),
            look: None,
            is_playing: false,
            target: None,
            is_stale: false,
            next_interim: Instant::now(),
        };
        let spawned = std::thread::Builder::new().spawn(move || worker.run(&taken));
        spawned.map_err(|error| Error::io("cannot start a thread", error))?;
        Ok(Self { orders, news, shared })
    }

    /// Breaks off any step as soon as it can, and any drawing of another region.
    pub fn order(&self, order: Order) {
        let is_drawing = MONITOR.status().is_some_and(|job| job.activity() == Activity::Drawing);
        if is_drawing && matches!(order, Order::Look(..)) {
            MONITOR.cancel();
        }
        let mut shared = self.shared();
        shared.waiting += 1;
        shared.control.iter().for_each(Control::cancel);
        let _its_end_comes_as_news = self.orders.send(order);
    }

    pub fn news(&self) -> Result<News, TryRecvError> {
        self.news.try_recv()
    }

    pub fn shared(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared)
    }
}

struct Worker {
    player: Player,
    restart: Restart,
    /// The generation of the input.
    first: u64,
    style: Style,
    news: Sender<News>,
    shared: Arc<Mutex<Shared>>,
    look: Option<(Rect, u64)>,
    is_playing: bool,
    target: Option<u64>,
    /// Whether the viewer needs a new frame.
    is_stale: bool,
    next_interim: Instant,
}

impl Worker {
    fn run(mut self, orders: &Receiver<Order>) {
        loop {
            let patience = match (
                self.is_stale && self.look.is_some() || self.target.is_some(),
                self.is_playing,
            ) {
                (true, _) => Duration::ZERO,
                (false, true) => self.player.rest_of_delay(),
                (false, false) => Duration::MAX,
            };
            let done = match orders.recv_timeout(patience) {
                Ok(order) => {
                    lock(&self.shared).waiting -= 1;
                    self.obey(order)
                }
                Err(RecvTimeoutError::Timeout) => self.work(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Some(error) = done.err().filter(|error| error.kind() != ErrorKind::Cancelled) {
                (self.is_playing, self.target) = (false, None);
                self.tell(News::Trouble(describe(&error)));
            }
            lock(&self.shared).target = self.target;
        }
    }

    fn tell(&self, news: News) {
        let _the_viewer_may_have_quit = self.news.send(news);
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Look(region, scale) => {
                (self.look, self.is_stale) = (Some((region, scale)), true)
            }
            Order::Fit { is_action } => {
                let universe = self.player.simulation.universe()?;
                let region = if is_action {
                    Picture::action_region(universe)?
                } else {
                    Picture::default_region(universe)
                };
                self.tell(News::Fitted(region));
            }
            Order::Play(is_playing) => {
                self.is_playing = is_playing;
                self.is_stale |= self.target.take_if(|_| !is_playing).is_some();
            }
            Order::SetStep(step) => {
                self.player.step = step;
                // A step that has proved too long need not be finished.
                self.is_stale |= self.target.take_if(|_| self.is_playing).is_some();
            }
            Order::StepOnce => {
                let from = self.target.unwrap_or(self.player.generation());
                self.target = Some(from.saturating_add(self.player.step));
            }
            Order::GoTo(generation) => self.go_to(generation)?,
            Order::Save(saving) => {
                let name = saving.name.replace("{}", &self.player.generation().to_string());
                let news = loop {
                    if !saving.may_replace && Path::new(&name).exists() {
                        break News::Exists(Saving { name, ..saving });
                    }
                    match self.save(Path::new(&name), saving.region) {
                        // That was meant for a drawing, and has come late.
                        Err(error) if error.kind() == ErrorKind::Cancelled => {}
                        saved => break News::Saved(saved),
                    }
                };
                self.tell(news);
            }
        }
        Ok(())
    }

    fn go_to(&mut self, generation: u64) -> Result<()> {
        if (self.first..self.player.generation()).contains(&generation) {
            let start = (self.restart)()?;
            self.first = start.generation();
            if self.first <= generation {
                self.player.replace(start);
                lock(&self.shared).unsaved = Duration::ZERO;
                self.is_stale = true;
            }
        }
        if generation < self.player.generation() {
            let cause = format!("the input starts at generation {}", grouped(self.first));
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        self.target = Some(generation);
        Ok(())
    }

    /// Does the next thing that is due.
    fn work(&mut self) -> Result<()> {
        if let Some((region, scale)) = self.look.filter(|_| self.is_stale) {
            let began = Instant::now();
            let [width, height] = [region.width, region.height].map(|side| (side / scale) as u32);
            let frame = self.player.frame(region, width, height);
            self.is_stale = frame.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
            self.tell(News::Frame(Box::new(frame?)));
            self.next_interim = Instant::now() + INTERIM.max(INTERIM_FACTOR * began.elapsed());
            return Ok(());
        }
        let Some(target) = self.target else {
            self.player.start_delay();
            self.next_interim = self.next_interim.max(Instant::now() + INTERIM);
            self.target = self.player.next_target();
            let is_over = || Error::new(ErrorKind::OutOfRange, "the generations end at 2^64 - 1");
            return self.target.map(drop).ok_or_else(is_over);
        };
        let control = Control::new();
        let mut shared = lock(&self.shared);
        if shared.waiting > 0 {
            return Ok(());
        }
        shared.control = Some(control.clone());
        drop(shared);
        let began = Instant::now();
        let stepped = self.player.step_toward(target, control);
        let mut shared = lock(&self.shared);
        shared.control = None;
        shared.unsaved += began.elapsed();
        self.target.take_if(|target| *target == self.player.generation());
        let has_failed = stepped.as_ref().is_err_and(|error| error.kind() != ErrorKind::Cancelled);
        self.is_stale |= self.target.is_none() || has_failed || Instant::now() >= self.next_interim;
        stepped
    }

    /// Returns what to say of it.
    fn save(&mut self, path: &Path, region: Option<Rect>) -> Result<String> {
        let format = Format::from_path(path).ok_or_else(|| {
            let cause = format!("its extension is none of {}", writable_format_names());
            Error::new(ErrorKind::Invalid, cause).in_file(path.display())
        })?;
        let output = Output::create(path)?;
        let whole = self.player.simulation.universe()?;
        let saved =
            format!("Saved generation {} as {}", grouped(whole.generation()), path.display());
        if let Some(region) = region.filter(|_| format == Format::Png) {
            let picture =
                Picture::with_style(whole, region, Picture::SIDE, Picture::SIDE, &self.style)?;
            return output.write(|out| picture.write_png(out)).map(|()| saved);
        }
        let part = region.map(|region| whole.cropped(region)).transpose()?;
        let universe = part.as_ref().unwrap_or(whole);
        Output::reserve([(&output, format)], universe)?;
        output.save(universe, format)?;
        let mut read_back = ReadBack::new(path, format, false);
        read_back.add(universe);
        if region.is_none() {
            lock(&self.shared).unsaved = Duration::ZERO;
        }
        let left_out = left_out(&read_back).filter(|_| read_back.changes_run());
        Ok(left_out.map_or(saved.clone(), |text| format!("{saved}, which {text}")))
    }
}

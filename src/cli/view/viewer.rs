//! The thread that answers the keys and the mouse.

use std::io;
use std::sync::mpsc::TryRecvError;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use lifegrid::{Rect, parse_count};

use super::camera::Camera;
use super::paint::{Dots, Painter};
use super::question::{Prompt, Question, Typing};
use super::stage::{News, Order, Saving, Stage};
use super::status::{KEYS, Rate, Status, bar, bars, short};
use super::terminal::Terminal;
use crate::cli::messages::describe;
use crate::cli::player::Frame;

/// News is looked for this often, and the status of a long step is renewed this often.
const POLL: Duration = Duration::from_millis(10);
const RENEWAL: Duration = Duration::from_millis(100);
/// A frame has this many screens more on each side, so that panning shows cells at once.
const MARGIN: f64 = 0.5;
/// Quitting or going back asks first if it would lose this much stepping.
const WORTH_SAVING: Duration = Duration::from_secs(10);

pub(super) enum Ending {
    Quit,
    Interrupted,
    /// The other thread has panicked.
    Broken,
}

/// What the keys mean just now.
enum Mode {
    Watching,
    Help,
    Asking(Prompt),
}

pub(super) struct Viewer {
    terminal: Terminal,
    stage: Stage,
    painter: Painter,
    camera: Camera,
    /// The camera that the stage was last told of. There is none until something has been fitted.
    ordered: Option<Camera>,
    /// The region that was fitted first.
    home: Option<Rect>,
    frame: Option<Box<Frame>>,
    rule: String,
    step: u64,
    is_playing: bool,
    rate: Rate,
    mode: Mode,
    /// It stays until the next key.
    message: Option<String>,
    /// The saves that are not yet done, and whether to quit after them.
    saves: usize,
    is_leaving: bool,
    /// Whether the user has agreed to quit without saving.
    may_lose: bool,
    /// The dot at which the mouse holds the cells.
    grip: Option<[i64; 2]>,
}

impl Viewer {
    pub fn new(
        terminal: Terminal,
        stage: Stage,
        painter: Painter,
        rule: String,
        step: u64,
    ) -> Self {
        Self {
            camera: Camera::new(screen(painter.dots)),
            terminal,
            stage,
            painter,
            ordered: None,
            home: None,
            frame: None,
            rule,
            step,
            is_playing: false,
            rate: Rate::default(),
            mode: Mode::Watching,
            message: None,
            saves: 0,
            is_leaving: false,
            may_lose: false,
            grip: None,
        }
    }

    pub fn order(&self, order: Order) {
        self.stage.order(order);
    }

    pub fn fit(&mut self, region: Rect) {
        self.camera.fit(region);
        self.home.get_or_insert(region);
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
        self.rate = Rate::default();
        self.order(Order::Play(is_playing));
    }

    /// The generation and the cells that were last on the screen.
    pub fn last_seen(&self) -> Option<(u64, Rect)> {
        Some((self.frame.as_ref()?.generation, self.seen()?))
    }

    /// The cells on the screen, without what is beyond a board's edges.
    fn seen(&self) -> Option<Rect> {
        let region = self.camera.region(0.0);
        let board = self.painter.board.map(|size| Rect {
            x: 0,
            y: 0,
            width: size.width(),
            height: size.height(),
        });
        board.map_or(Some(region), |board| board.intersection(region))
    }

    pub fn is_saving(&self) -> bool {
        self.saves > 0
    }

    /// The stepping that is not saved, if it is worth asking about.
    fn unsaved(&self) -> Option<Duration> {
        Some(self.stage.shared().unsaved).filter(|&time| time >= WORTH_SAVING)
    }

    pub fn run(&mut self) -> io::Result<Ending> {
        let mut drawn = None;
        loop {
            let mut has_changed = false;
            let began = Instant::now();
            // Events that have piled up, as a drag's do, are all taken before the screen is drawn.
            while began.elapsed() < 3 * POLL
                && event::poll(if has_changed { Duration::ZERO } else { POLL })?
            {
                has_changed = true;
                if let Some(ending) = self.answer(event::read()?)? {
                    return Ok(ending);
                }
            }
            loop {
                match self.stage.news() {
                    Ok(news) => self.hear(news),
                    Err(TryRecvError::Empty) => break,
                    Err(TryRecvError::Disconnected) => return Ok(Ending::Broken),
                }
                has_changed = true;
            }
            if self.saves == 0 && std::mem::take(&mut self.is_leaving) {
                match self.unsaved().filter(|_| !self.may_lose) {
                    Some(time) => self.ask(Question::Lose(time, None)),
                    None => return Ok(Ending::Quit),
                }
            }
            if self.home.is_some() && self.ordered.replace(self.camera) != Some(self.camera) {
                self.order(Order::Look(self.camera.region(MARGIN), self.camera.cells));
            }
            if has_changed || drawn.is_none_or(|then: Instant| then.elapsed() >= RENEWAL) {
                self.draw()?;
                drawn = Some(Instant::now());
            }
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Frame(frame) => self.frame = Some(frame),
            News::Fitted(region) => self.fit(region),
            News::Saved(saved) => {
                self.saves -= 1;
                // A save that has failed is a reason to stay.
                self.is_leaving &= saved.is_ok();
                self.message = Some(saved.unwrap_or_else(|error| describe(&error)));
            }
            News::Exists(saving) => {
                self.saves -= 1;
                self.is_leaving = false;
                self.ask(Question::Replace(saving));
            }
            News::Trouble(message) => (self.is_playing, self.message) = (false, Some(message)),
        }
    }

    fn answer(&mut self, event: Event) -> io::Result<Option<Ending>> {
        match event {
            Event::Key(key) => match (key.modifiers == KeyModifiers::CONTROL, key.code) {
                (true, KeyCode::Char('c')) => return Ok(Some(Ending::Interrupted)),
                (true, KeyCode::Char('z')) => self.terminal.suspend().map(|()| self.resize())?,
                (true, KeyCode::Char('l')) => self.resize(),
                (has_control, _) => {
                    self.message = None;
                    match std::mem::replace(&mut self.mode, Mode::Watching) {
                        Mode::Watching if !has_control => self.command(key),
                        Mode::Asking(mut prompt) => match prompt.press(key) {
                            Typing::GoesOn => self.mode = Mode::Asking(prompt),
                            Typing::Entered => self.conclude(prompt),
                            Typing::Cancelled => {}
                        },
                        _ => {}
                    }
                }
            },
            Event::Paste(text) => {
                if let Mode::Asking(prompt) = &mut self.mode {
                    prompt.paste(&text);
                }
            }
            Event::Mouse(mouse) => self.point(mouse),
            Event::Resize(..) => self.resize(),
            _ => {}
        }
        Ok(None)
    }

    fn resize(&mut self) {
        self.camera.screen = screen(self.painter.dots);
        self.terminal.forget();
    }

    fn command(&mut self, key: KeyEvent) {
        let middle = self.camera.screen.map(|side| i64::from(side / 2));
        let part = if key.modifiers.contains(KeyModifiers::SHIFT) { 2 } else { 8 };
        let [across, down] = self.camera.screen.map(|side| i64::from(side.div_ceil(part)));
        match key.code {
            KeyCode::Left | KeyCode::Char('h' | 'H') => self.camera.pan([-across, 0]),
            KeyCode::Right | KeyCode::Char('l' | 'L') => self.camera.pan([across, 0]),
            KeyCode::Up | KeyCode::Char('k' | 'K') => self.camera.pan([0, -down]),
            KeyCode::Down | KeyCode::Char('j' | 'J') => self.camera.pan([0, down]),
            KeyCode::Char(key @ ('+' | '=' | '-' | '_')) => {
                self.camera.zoom(matches!(key, '+' | '='), middle)
            }
            KeyCode::Char(key @ ('f' | 'a')) => self.order(Order::Fit { is_action: key == 'a' }),
            KeyCode::Home | KeyCode::Char('0') => {
                self.home.into_iter().for_each(|home| self.fit(home))
            }
            KeyCode::Char(' ') => {
                let is_stepping = self.is_playing || self.stage.shared().target.is_some();
                self.set_playing(!is_stepping);
            }
            KeyCode::Esc => self.set_playing(false),
            KeyCode::Char('n' | '.') => {
                if self.is_playing {
                    self.set_playing(false);
                }
                self.order(Order::StepOnce);
            }
            KeyCode::Char(key @ (']' | '[')) => {
                self.step = if key == ']' {
                    self.step.checked_mul(2).unwrap_or(self.step)
                } else {
                    self.step.div_ceil(2)
                };
                self.rate = Rate::default();
                self.order(Order::SetStep(self.step));
            }
            KeyCode::Char('g') => self.ask(Question::Generation),
            KeyCode::Char('s') => self.ask(Question::State),
            KeyCode::Char('v') => self.ask(Question::View),
            KeyCode::Char('b') => {
                let is_braille = self.painter.dots == Dots::Braille;
                self.painter.dots = if is_braille { Dots::HalfBlocks } else { Dots::Braille };
                // There are then half or twice as many dots each way, so the same cells stay in view.
                self.camera.zoom(!is_braille, middle);
                self.resize();
            }
            KeyCode::Char('?') => self.mode = Mode::Help,
            KeyCode::Char('q') => self.is_leaving = true,
            _ => {}
        }
    }

    /// Pauses, so that the answer is about what is on the screen.
    fn ask(&mut self, question: Question) {
        self.set_playing(false);
        self.mode = Mode::Asking(Prompt::new(question));
    }

    fn generation(&self) -> u64 {
        self.frame.as_ref().map_or(0, |frame| frame.generation)
    }

    fn conclude(&mut self, prompt: Prompt) {
        let (answer, is_yes) = (prompt.answer().to_owned(), prompt.is_yes());
        match prompt.question {
            Question::Generation => self.go_to(&answer),
            Question::State => self.save_as(answer, None),
            Question::View => match self.seen() {
                Some(region) => self.save_as(answer, Some(region)),
                None => self.message = Some("none of the board is on the screen".into()),
            },
            _ if !is_yes => {}
            Question::Replace(saving) => self.save(Saving { may_replace: true, ..saving }),
            Question::Lose(_, Some(target)) => self.order(Order::GoTo(target)),
            Question::Lose(_, None) => (self.is_leaving, self.may_lose) = (true, true),
        }
    }

    fn go_to(&mut self, answer: &str) {
        let (base, count) =
            answer.strip_prefix('+').map_or((0, answer), |it| (self.generation(), it));
        match parse_count(&count.replace(',', "")).map(|count| base.saturating_add(count)) {
            Ok(target) => match self.unsaved().filter(|_| target < self.generation()) {
                Some(time) => self.ask(Question::Lose(time, Some(target))),
                None => self.order(Order::GoTo(target)),
            },
            Err(error) => self.message = Some(describe(&error)),
        }
    }

    fn save_as(&mut self, name: String, region: Option<Rect>) {
        let at_home = name.strip_prefix("~/").zip(std::env::var("HOME").ok());
        let name = at_home.map(|(rest, home)| format!("{home}/{rest}")).unwrap_or(name);
        self.save(Saving { name, region, may_replace: false });
    }

    fn save(&mut self, saving: Saving) {
        self.saves += 1;
        self.order(Order::Save(saving));
    }

    fn point(&mut self, mouse: MouseEvent) {
        let [across, down] = self.painter.dots.per_character().map(i64::from);
        let dot = [i64::from(mouse.column) * across, i64::from(mouse.row) * down];
        match mouse.kind {
            MouseEventKind::Down(_) => self.grip = Some(dot),
            MouseEventKind::Drag(_) => {
                let from = self.grip.replace(dot).unwrap_or(dot);
                self.camera.pan([from[0] - dot[0], from[1] - dot[1]]);
            }
            MouseEventKind::Up(_) => self.grip = None,
            MouseEventKind::ScrollUp => self.camera.zoom(true, dot),
            MouseEventKind::ScrollDown => self.camera.zoom(false, dot),
            _ => {}
        }
    }

    fn draw(&mut self) -> io::Result<()> {
        let (columns, rows) = Terminal::size();
        let width = usize::from(columns);
        let mut lines = self.painter.paint(self.frame.as_deref(), &self.camera);
        lines.truncate(usize::from(rows) - 1);
        lines.push(self.status_line(width));
        // A question takes the place of the status, and all other words stand above it.
        let (words, is_question) = self.words(width);
        let end = (lines.len() - usize::from(!is_question)).max(1);
        let count = words.len().min(end);
        let shown = if is_question { &words[words.len() - count..] } else { &words[..count] };
        lines[end - count..end].clone_from_slice(shown);
        self.terminal.show(lines)
    }

    fn words(&self, width: usize) -> (Vec<String>, bool) {
        match &self.mode {
            Mode::Watching => (self.message.iter().flat_map(|it| bars(it, width)).collect(), false),
            Mode::Help => (KEYS.map(|line| bar(&format!(" {line}"), width)).into(), false),
            Mode::Asking(prompt) => (bars(&prompt.line(self.generation()), width), true),
        }
    }

    fn status_line(&mut self, width: usize) -> String {
        let shared = self.stage.shared();
        let (target, reached) = (shared.target, shared.control.as_ref().map(|it| it.generation()));
        drop(shared);
        let generation = self.generation();
        let reached = reached.unwrap_or(0.0).max(generation as f64);
        let is_stepping = self.is_playing || target.is_some();
        if is_stepping {
            self.rate.add(reached);
        } else {
            self.rate = Rate::default();
        }
        let is_drawn =
            self.frame.as_ref().is_some_and(|frame| frame.region == self.camera.region(MARGIN));
        let rate = format!("{} gen/s", short(self.rate.per_second()));
        let activity = match target {
            _ if self.saves > 0 => "saving".into(),
            Some(target) if !self.is_playing => {
                format!("{rate}, at {} of {}", short(reached.floor()), short(target as f64))
            }
            _ if self.is_playing => rate,
            _ if !is_drawn => "drawing".into(),
            _ => "paused".into(),
        };
        let population = self.frame.as_ref().map(|frame| frame.population);
        Status {
            generation,
            population,
            rule: &self.rule,
            camera: &self.camera,
            step: self.step,
            activity,
        }
        .line(width)
    }
}

/// The dots of the terminal, without its last line.
fn screen(dots: Dots) -> [u32; 2] {
    let (columns, rows) = Terminal::size();
    let [across, down] = dots.per_character();
    [u32::from(columns).min(2000) * across, u32::from(rows - 1).clamp(1, 1000) * down]
}

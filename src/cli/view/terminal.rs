//! The terminal while the viewer has it, and giving it back however the process ends.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{execute, queue};
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGHUP, SIGTSTP};

use crate::cli::signals;

/// Whether the viewer has the terminal. It is locked for each write, so nothing is drawn after [`restore`].
fn is_taken() -> MutexGuard<'static, bool> {
    static IS_TAKEN: Mutex<bool> = Mutex::new(false);
    IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leaves the terminal as it was, if the viewer has it. Any thread may call this.
pub(in crate::cli) fn restore() {
    let mut is_taken = is_taken();
    if std::mem::take(&mut *is_taken) {
        let reset = SetAttribute(Attribute::Reset);
        let _it_may_be_gone = execute!(
            io::stdout(),
            reset,
            DisableBracketedPaste,
            DisableMouseCapture,
            EnableLineWrap,
            Show,
            LeaveAlternateScreen
        );
        let _likewise = terminal::disable_raw_mode();
    }
}

/// SIGHUP may be ignored, and crossterm would then read a closed terminal for ever.
fn end_on_hangup() {
    let screen = io::stdout();
    // A hangup is reported without being asked for.
    let mut watched = [PollFd::new(&screen, PollFlags::empty())];
    if rustix::io::retry_on_intr(|| poll(&mut watched, None)).is_ok()
        && watched[0].revents().contains(PollFlags::HUP)
    {
        signals::respond(SIGHUP);
    }
}

pub(super) struct Terminal {
    /// The lines that are on the screen.
    shown: Vec<String>,
}

impl Terminal {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            // The message would otherwise vanish with the viewer's screen.
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        std::thread::Builder::new().spawn(end_on_hangup)?;
        let terminal = Self { shown: Vec::new() };
        Self::enter()?;
        Ok(terminal)
    }

    fn enter() -> io::Result<()> {
        let mut is_taken = is_taken();
        terminal::enable_raw_mode()?;
        *is_taken = true;
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            Hide,
            DisableLineWrap,
            EnableMouseCapture,
            EnableBracketedPaste
        )
    }

    /// Its columns and rows. A serial line may give none.
    pub fn size() -> (u16, u16) {
        terminal::size().ok().filter(|size| size.0 > 0 && size.1 > 0).unwrap_or((80, 24))
    }

    /// Gives it back to the shell, until that continues the process.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        signal_hook::low_level::raise(SIGTSTP)?;
        self.forget();
        Self::enter()
    }

    /// Has the next [`show`](Self::show) write every line.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    /// Each of the `lines` fills the width. Only those that have changed are written.
    pub fn show(&mut self, lines: Vec<String>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (row, line) in
            lines.iter().enumerate().filter(|(row, line)| self.shown.get(*row) != Some(line))
        {
            queue!(bytes, MoveTo(0, row as u16), Print(line), SetAttribute(Attribute::Reset))?;
        }
        self.shown = lines;
        let is_taken = is_taken();
        if *is_taken {
            io::stdout().write_all(&bytes)?;
            io::stdout().flush()?;
        }
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

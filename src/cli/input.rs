//! The flags that say how to read a universe, shared by every command that reads one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use lifegrid::{Format, Loader, Result, Universe, Workspace, parse_count};

use super::board::BoardFlags;
use super::messages::{format_names, say, wording};
use super::progress::phases::{self, Phase, Subject};
use super::resources::Resources;
use super::values;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct Input {
    /// The file to read, or - for standard input
    #[arg(value_name = "INPUT", help_heading = None)]
    pub path: PathBuf,

    /// The input's format, if it cannot be recognised
    #[arg(long, value_name = "FORMAT", long_help = format!("The input's format: {}", format_names()))]
    from: Option<Format>,

    /// A character, word, number or colour that means alive; all else is dead. May be repeated
    #[arg(long, value_name = "SIGN", value_parser = values::sign, allow_hyphen_values = true)]
    pub alive: Vec<String>,

    /// Where the file's own 0,0 goes, counted from the board's top left cell
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true)]
    at: Option<(i64, i64)>,

    /// Pass over the first N lines
    #[arg(long, value_name = "N", value_parser = parse_count)]
    skip_lines: Option<u64>,

    /// Swap live and dead in an image or table: the input if it is one, or else the outputs
    #[arg(long)]
    pub invert: bool,

    /// No progress and no summary
    #[arg(short, long, help_heading = None)]
    pub quiet: bool,

    #[command(flatten)]
    pub board: BoardFlags,

    #[command(flatten)]
    pub resources: Resources,
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

impl Input {
    pub fn name(&self) -> String {
        name(&self.path)
    }

    /// Starts the threads of a single process, and reads the input in order to look at it once.
    /// `output` is where a result goes.
    pub fn load(&self, output: Option<&Path>) -> Result<Loaded> {
        self.load_among(1, output)
    }

    /// Like [`load`](Self::load), when so many `universes` will share the memory.
    pub fn load_among(&self, universes: u64, output: Option<&Path>) -> Result<Loaded> {
        let workspace = self.resources.start(None, output)?.shared_among(universes);
        read(&self.path, &self.loader()?.mapped(true).workspace(workspace))
    }

    /// Reads two files with the same flags, in order to look at them.
    pub fn load_each(&self, paths: [&Path; 2], workspace: Workspace) -> Result<[Loaded; 2]> {
        let loader = self.loader()?.mapped(true).workspace(workspace);
        Ok([read(paths[0], &loader)?, read(paths[1], &loader)?])
    }

    /// Like [`load`](Self::load), with a way to get that universe again which says nothing.
    pub fn load_repeatably(&self) -> Result<(Loaded, Reload)> {
        let workspace = self.resources.start(None, None)?;
        let is_file = is_regular_file(&self.path);
        // A stream cannot be read again, so a copy of it stays.
        let copies = if is_file { 1 } else { 2 };
        let loader = self.loader()?.mapped(true).workspace(workspace.shared_among(copies));
        let loaded = read(&self.path, &loader)?;
        let path = self.path.clone();
        let reload: Reload = match (!is_file).then(|| loaded.0.try_clone()).transpose()? {
            Some(copy) => Box::new(move || copy.try_clone()),
            None => Box::new(move || loader.load(&path)),
        };
        Ok((loaded, reload))
    }

    /// Reads the input for a run, which had better not depend on the file.
    pub fn load_to_step(&self, workspace: Workspace) -> Result<Loaded> {
        read(&self.path, &self.loader()?.workspace(workspace))
    }

    fn loader(&self) -> Result<Loader> {
        let mut loader = Loader::new().board(&self.board.options()?).invert(self.invert);
        loader = self.alive.iter().fold(loader, Loader::alive);
        if let Some((x, y)) = self.at {
            loader = loader.at(x, y);
        }
        if let Some(format) = self.from {
            loader = loader.format(format);
        }
        Ok(loader.skip_lines(self.skip_lines.unwrap_or(0)))
    }
}

fn is_regular_file(path: &Path) -> bool {
    path.is_file() && !is_stdin(path)
}

/// A universe, and the format that it was read from.
type Loaded = (Universe, Format);

pub(super) type Reload = Box<dyn Fn() -> Result<Universe> + Send>;

/// Reads a file and prints its warnings.
fn read(path: &Path, loader: &Loader) -> Result<Loaded> {
    let subject = match is_regular_file(path) {
        true => Subject::Named(name(path)),
        false if is_stdin(path) && io::stdin().is_terminal() => Subject::Unseen,
        false => Subject::Stream(name(path)),
    };
    let universe = phases::during(Phase::Reading, subject, || match is_stdin(path) {
        true => loader.read(stdin()).map_err(|error| error.in_file(name(path))),
        false => loader.load(path),
    })?;
    for warning in universe.warnings() {
        say(format_args!("warning: {}: {}", name(path), warning.describe(wording)));
    }
    let format = universe.format().expect("it was read");
    Ok((universe, format))
}

/// Standard input, with a hint if it would otherwise seem that the program hangs.
pub(super) fn stdin() -> impl io::Read {
    if io::stdin().is_terminal() {
        say("Reading standard input; end it with Ctrl-D.");
    }
    io::stdin().lock()
}

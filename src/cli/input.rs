//! The flags that say how to read a universe, shared by every command that reads one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use lifegrid::{Format, Loaded, Loader, Result, Workspace, parse_count};

use super::board::BoardFlags;
use super::messages::{format_names, say, wording};
use super::resources::Resources;
use super::values;

#[derive(Args)]
pub(super) struct Input {
    /// The file to read, or - for standard input
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,

    /// The input's format, if it cannot be recognised
    #[arg(long, value_name = "FORMAT", long_help = format!("The input's format: {}", format_names()))]
    from: Option<Format>,

    /// The character, word or number that means alive; all else is dead
    #[arg(long, value_name = "SIGN", value_parser = values::sign, allow_hyphen_values = true)]
    alive: Option<String>,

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
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub board: BoardFlags,

    #[command(flatten)]
    pub resources: Resources,
}

impl Input {
    fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    /// Starts the threads of a single process, and reads the input in order to look at it once.
    /// `output` is where a result goes.
    pub fn load(&self, output: Option<&Path>) -> Result<Loaded> {
        self.read(self.loader().mapped(true).workspace(self.resources.start(None, output)?))
    }

    /// Reads the input for a run, which had better not depend on the file.
    pub fn load_to_step(&self, workspace: Workspace) -> Result<Loaded> {
        self.read(self.loader().workspace(workspace))
    }

    /// Reads the input and prints its warnings.
    fn read(&self, loader: Loader) -> Result<Loaded> {
        let loaded = if self.is_stdin() {
            loader.read_with_details(stdin()).map_err(|error| error.in_file(self.name()))?
        } else {
            loader.load_with_details(&self.path)?
        };
        for warning in loaded.warnings() {
            say(format_args!("warning: {}: {}", self.name(), warning.describe(wording)));
        }
        Ok(loaded)
    }

    fn loader(&self) -> Loader {
        let overrides = self.board.overrides();
        self.board.warn_of_overridden(&overrides);
        let mut loader = Loader::new().invert(self.invert).skip_lines(self.skip_lines.unwrap_or(0));
        if let Some(sign) = &self.alive {
            loader = loader.alive(sign);
        }
        if let Some((x, y)) = self.at {
            loader = loader.at(x, y);
        }
        if let Some(format) = self.from {
            loader = loader.format(format);
        }
        if let Some(rule) = overrides.rule {
            loader = loader.rule(rule);
        }
        if overrides.unbounded {
            return loader.unbounded();
        }
        if let Some(size) = overrides.size {
            loader = loader.size(size);
        }
        if let Some(topology) = overrides.topology {
            loader = loader.topology(topology);
        }
        loader
    }
}

/// Standard input, with a hint if it would otherwise seem that the program hangs.
pub(super) fn stdin() -> impl io::Read {
    if io::stdin().is_terminal() {
        say("Reading standard input; end it with Ctrl-D.");
    }
    io::stdin().lock()
}

//! The flags that say how to read a universe, shared by every command that reads one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;

use super::say;
use super::values::{self, Surface};
use crate::board::{Size, Workspace};
use crate::error::Result;
use crate::format::{Format, Loaded, Loader};
use crate::rule::Rule;

#[derive(Args)]
#[command(next_help_heading = "Board")]
pub(super) struct World {
    /// Board size: WxH, or one number for a square
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<Size>,

    /// plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a board as in T300+5,200
    #[arg(long, value_parser = values::surface)]
    topology: Option<Surface>,

    /// Rule, such as B3/S23, HighLife or B2-a/S12. A suffix such as :T300,200 also sets the board
    #[arg(long, value_parser = values::rule)]
    rule: Option<(Rule, Option<Surface>)>,
}

impl World {
    /// A loader with these overrides. The more specific flag wins.
    pub fn loader(&self) -> Loader {
        let mut loader = Loader::new();
        if let Some((rule, _)) = &self.rule {
            loader = loader.rule(rule.clone());
        }
        for surface in self.rule.iter().filter_map(|(_, suffix)| *suffix).chain(self.topology) {
            loader = match surface {
                Surface::Named(topology) => loader.topology(topology),
                Surface::Board(shape) => loader.size(shape.size).topology(shape.topology),
                Surface::Unbounded => loader.unbounded(),
            };
        }
        self.size.into_iter().fold(loader, Loader::size)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct Resources {
    /// Threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    pub threads: Option<usize>,

    /// Memory budget, such as 512M. Larger boards are kept on disk [default: 3/4 of what is usable]
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    memory: Option<u64>,

    /// Where to keep a board that exceeds the budget [default: beside the checkpoint or output]
    #[arg(long, value_name = "DIRECTORY")]
    work_dir: Option<PathBuf>,
}

impl Resources {
    #[cfg(feature = "mpi")]
    pub fn has_memory(&self) -> bool {
        self.memory.is_some()
    }

    /// `directory` is where the results go.
    pub fn workspace(&self, directory: Option<&Path>) -> Workspace {
        let workspace = self.memory.into_iter().fold(Workspace::new(), Workspace::memory);
        self.work_dir.as_deref().or(directory).into_iter().fold(workspace, Workspace::directory)
    }
}

#[derive(Args)]
pub(super) struct Input {
    /// The file to read, or - for standard input
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,

    /// The input's format, if it cannot be recognised
    #[arg(long, value_name = "FORMAT", long_help = format!("The input's format: {}", Format::list()))]
    pub from: Option<Format>,

    /// Swap live and dead in an image or table: the input if it is one, or else the outputs
    #[arg(long)]
    pub invert: bool,

    /// No progress bar and no summary
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub world: World,

    #[command(flatten)]
    pub resources: Resources,
}

impl Input {
    pub fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }

    /// Reads the input and prints its warnings. `directory` is where the results go.
    pub fn load(&self, directory: Option<&Path>) -> Result<Loaded> {
        self.load_in(self.resources.workspace(directory))
    }

    pub fn load_in(&self, workspace: Workspace) -> Result<Loaded> {
        let loader = self.world.loader().invert(self.invert).workspace(workspace);
        let loader = self.from.into_iter().fold(loader, Loader::format);
        let loaded = if self.is_stdin() {
            loader.load_from(stdin(), None, None).map_err(|error| error.in_file(self.name()))?
        } else {
            loader.load_path(&self.path)?
        };
        for warning in loaded.universe.warnings() {
            say(format_args!("warning: {}: {warning}", self.name()));
        }
        Ok(loaded)
    }
}

/// Standard input, with a hint if it would otherwise seem that the program hangs.
pub(super) fn stdin() -> impl io::Read {
    if io::stdin().is_terminal() {
        say("Reading standard input; end it with Ctrl-D.");
    }
    io::stdin().lock()
}

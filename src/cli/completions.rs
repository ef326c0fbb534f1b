//! `lifegrid completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Arguments;
use super::failure::Outcome;
use super::messages::print;

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = "Examples:
  source <(lifegrid completions bash)
  lifegrid completions fish > ~/.config/fish/completions/lifegrid.fish")]
pub(super) struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "lifegrid", &mut script);
        Ok(print(String::from_utf8_lossy(&script))?)
    }
}

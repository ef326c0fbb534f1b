//! The flags that choose how outputs are written.

use std::path::PathBuf;

use clap::Args;
use lifegrid::{Format, Loader, Result, TableStyle};

use super::messages::{warn, wording, writable_format_names};
use super::progress::phases::{self, Phase, Subject};
use super::resources::Resources;

#[derive(Args)]
pub(super) struct FormatFlags {
    /// The format of a lone output, or of those whose extension names none
    #[arg(long, value_name = "FORMAT")]
    #[arg(long_help = format!("The format of a lone output, or of those whose extension names none: {}", writable_format_names()))]
    pub to: Option<Format>,

    /// Write tables with the signs, separators and size line of this one
    #[arg(long, value_name = "FILE")]
    pub like: Option<PathBuf>,
}

impl FormatFlags {
    /// The style of `--like`. The signs that are `alive` in the input may be those of that file too.
    pub fn style(&self, alive: &[String], resources: &Resources) -> Result<Option<TableStyle>> {
        let Some(path) = &self.like else { return Ok(None) };
        let learn = |workspace| {
            let plain = Loader::new().workspace(workspace);
            let named = alive.iter().fold(plain.clone(), Loader::alive).table_style(path);
            named.or_else(|error| match alive {
                [] => Err(error),
                _ => plain.table_style(path).map_err(|_| error),
            })
        };
        let subject = Subject::named(path.display());
        let style = phases::during(Phase::Reading, subject, || resources.before_start(learn))?;
        for warning in style.warnings() {
            warn(format_args!("{}: {}", path.display(), warning.describe(wording)));
        }
        Ok(Some(style))
    }
}

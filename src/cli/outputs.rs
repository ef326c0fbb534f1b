//! A command's output files: opened before the work, and each written whatever befalls the others.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::{Failure, Outcome};
use crate::error::Result;
use crate::format::{Format, Output};
use crate::system::directory_of;
use crate::universe::Universe;

pub(super) struct Outputs {
    /// A format of `None` is the input's.
    files: Vec<(Output, Option<Format>)>,
    input_format: Format,
    invert: bool,
}

pub(super) fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    first
        .canonicalize()
        .is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

pub(super) fn open(path: &Path) -> Result<Output> {
    if is_stdout(path) { Ok(Output::to_stdout()) } else { Output::to_file(path) }
}

impl Outputs {
    /// `to` is for the paths whose extension names no format, or for all if there is no such path.
    pub fn open(paths: &[PathBuf], to: Option<Format>) -> Outcome<Self> {
        if paths.iter().filter(|path| is_stdout(path)).count() > 1 {
            return Err(Failure::Usage("only one output can be standard output".into()));
        }
        let overriding = to.filter(|_| paths.iter().all(|path| Format::of_path(path).is_some()));
        let mut files = Vec::new();
        for path in paths {
            let (output, format) = (open(path)?, overriding.or(Format::of_path(path)).or(to));
            if format.is_none() && output.target().is_some() {
                let (path, formats) = (path.display(), Format::list());
                return Err(Failure::Usage(format!(
                    "{path}: its extension names no format; use one of {formats}, or give --to"
                )));
            }
            files.push((output, format));
        }
        Ok(Self { files, input_format: Format::Rle, invert: false })
    }

    /// The best place for a working file: where it can be renamed into a `.lgrid` output.
    pub fn directory(&self) -> Option<&Path> {
        let targets =
            self.files.iter().filter_map(|(output, format)| Some((output.target()?, *format)));
        targets
            .min_by_key(|(_, format)| *format != Some(Format::Lgrid))
            .map(|(target, _)| directory_of(target))
    }

    /// Checks that `universe`, which was read as `input_format`, can be written, and takes the
    /// disk space for it.
    pub fn prepare(&mut self, universe: &Universe, input_format: Format, invert: bool) -> Outcome {
        (self.input_format, self.invert) = (input_format, invert && !input_format.is_matrix());
        let formats =
            || self.files.iter().map(|(output, format)| (output, format.unwrap_or(input_format)));
        if self.invert && !formats().any(|(_, format)| format.is_matrix()) {
            return Err(Failure::Usage("--invert is for images, arrays and tables, and neither the input nor an output is one".into()));
        }
        let mut on_disk = universe.size().is_some_and(|size| !universe.workspace.holds(size));
        for (output, format) in formats() {
            if output.is_stdout() && format.is_binary() && io::stdout().is_terminal() {
                return Err(Failure::Usage(format!(
                    "{format} is binary, and standard output is a terminal; redirect it, or use --to rle"
                )));
            }
            let beside = output
                .target()
                .is_some_and(|target| universe.workspace.works_in(directory_of(target)));
            output.reserve_for(
                universe,
                format,
                format == Format::Lgrid && beside && std::mem::take(&mut on_disk),
            )?;
        }
        Ok(())
    }

    pub fn save(mut self, universe: &Universe) -> Outcome {
        // Files come first, since the reader of a pipe may keep us waiting.
        self.files.sort_by_key(|(output, _)| output.target().is_none());
        let mut status = 0;
        for (output, format) in self.files {
            let format = format.unwrap_or(self.input_format);
            let saved = match self.invert && format.is_matrix() {
                true => {
                    universe.inverted_matrix().and_then(|inverted| output.save(&inverted, format))
                }
                false => output.save(universe, format),
            };
            status = status.max(saved.map_or_else(|error| Failure::from(error).report(), |()| 0));
        }
        if status == 0 { Ok(()) } else { Err(Failure::Reported(status)) }
    }
}

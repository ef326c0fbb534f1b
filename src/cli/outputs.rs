//! A command's output files: opened before the work, and each written whatever befalls the others.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use lifegrid::{Format, Output, Ranks, Result, Universe};

use super::failure::{self, Failure, Outcome};
use super::messages::{format_names, say};
use super::omissions::{self, Detail};

pub(super) struct Outputs {
    files: Vec<File>,
    input_format: Format,
    invert: bool,
}

struct File {
    output: Output,
    /// `None` is the input's format.
    format: Option<Format>,
    path: PathBuf,
}

pub(super) fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((first.canonicalize(), second.canonicalize()), (Ok(first), Ok(second)) if first == second)
}

pub(super) fn all_name_a_format(paths: &[PathBuf]) -> bool {
    paths.iter().all(|path| Format::from_path(path).is_some())
}

pub(super) fn open(path: &Path, ranks: &Ranks) -> Result<Output> {
    if is_stdout(path) {
        return Ok(Output::stdout());
    }
    let output = Output::create_shared(path, ranks)?;
    for rival in output.rivals() {
        say(format_args!(
            "warning: {}: another run was writing it, and may still be on another host; if it has \
            ended, remove `{}` and that host's other .lifegrid-*.tmp",
            path.display(),
            rival.display()
        ));
    }
    Ok(output)
}

impl Outputs {
    /// `to` is for the paths whose extension names no format, or for all if there is no such path.
    pub fn open(paths: &[PathBuf], to: Option<Format>, ranks: &Ranks) -> Outcome<Self> {
        if paths.iter().filter(|path| is_stdout(path)).count() > 1 {
            return Err(Failure::Usage("only one output can be standard output".into()));
        }
        let overriding = to.filter(|_| all_name_a_format(paths));
        let mut files = Vec::new();
        for path in paths {
            let output = open(path, ranks)?;
            let format = overriding.or(Format::from_path(path)).or(to);
            if format.is_none() && output.target().is_some() {
                return Err(Failure::Usage(format!(
                    "{}: its extension names no format; use one of {}, or give --to",
                    path.display(),
                    format_names()
                )));
            }
            // A cluster's output must be named as .lgrid. A single process can write any format.
            output.check(format.unwrap_or(Format::Rle), ranks)?;
            files.push(File { output, format, path: path.clone() });
        }
        Ok(Self { files, input_format: Format::Rle, invert: false })
    }

    /// The file beside which a working file is best kept: a `.lgrid`, which it can be renamed to.
    pub fn main_target(&self) -> Option<&Path> {
        let files = self.files.iter().filter(|file| file.output.target().is_some());
        files.min_by_key(|file| file.format != Some(Format::Lgrid))?.output.target()
    }

    /// Whether each holds a full rectangle of cells, if the input has this format.
    pub fn are_matrices(&self, input_format: Format) -> bool {
        self.files.iter().all(|file| file.format.unwrap_or(input_format).is_matrix())
    }

    /// Checks that `universe`, which was read as `input_format`, can be written, and takes the
    /// disk space for it.
    pub fn prepare(&mut self, universe: &Universe, input_format: Format, invert: bool) -> Outcome {
        self.input_format = input_format;
        self.invert = invert && !input_format.is_matrix();
        let formats = || self.files.iter().map(|file| (file, file.format.unwrap_or(input_format)));
        if self.invert && !formats().any(|(_, format)| format.is_matrix()) {
            return Err(Failure::Usage(
                "--invert is for images, arrays and tables, and neither the input nor an output is one"
                    .into(),
            ));
        }
        Output::reserve(formats().map(|(file, format)| (&file.output, format)), universe)?;
        for (file, format) in formats() {
            if is_stdout(&file.path) && format.is_binary() && io::stdout().is_terminal() {
                return Err(Failure::Usage(format!(
                    "{format} is binary, and standard output is a terminal; redirect it, or use --to rle"
                )));
            }
        }
        Ok(())
    }

    /// Writes each output, and says in this `detail` what it leaves out.
    pub fn save(mut self, universe: &Universe, detail: Detail) -> Outcome {
        // Files come first, since the reader of a pipe may keep us waiting.
        self.files.sort_by_key(|file| file.output.target().is_none());
        let mut status = 0;
        let mut has_failed = false;
        for File { output, format, path } in self.files {
            let format = format.unwrap_or(self.input_format);
            let is_inverted = self.invert && format.is_matrix();
            let saved = if is_inverted {
                universe.inverted().and_then(|inverted| output.save(&inverted, format))
            } else {
                output.save(universe, format)
            };
            match saved {
                Ok(()) => describe(&path, format, is_inverted, universe, detail),
                Err(error) => {
                    status = status.max(failure::report_error(&error));
                    has_failed |= !error.is_closed_pipe();
                }
            }
        }
        // In a cluster every rank stops here, also those that have no status of their own.
        if has_failed { Err(Failure::Reported(status)) } else { Ok(()) }
    }
}

/// Says how the file at `path` differs from the `universe` that was saved to it.
fn describe(path: &Path, format: Format, is_inverted: bool, universe: &Universe, detail: Detail) {
    let name = if is_stdout(path) { "standard output".into() } else { path.to_string_lossy() };
    for warning in format.golly_warnings(universe) {
        omissions::warn_of_golly(&name, &warning);
    }
    let left_out = format.omissions(universe);
    let mut flags: Vec<_> =
        left_out.iter().filter_map(|&fact| omissions::restoring_flag(fact, universe)).collect();
    // Whoever pastes the flags expects the same cells, so they must be all that it takes.
    if !flags.is_empty() {
        flags.extend(omissions::format_flag(path, format));
        flags.extend(is_inverted.then(|| "--invert".into()));
    }
    omissions::say_left_out(&name, &left_out, &flags, detail);
}

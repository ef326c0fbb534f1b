//! A command's output files: opened before the work, and each written whatever befalls the others.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use lifegrid::{Format, Output, Ranks, ReadBack, Result, Universe};

use super::failure::{self, Failure, Outcome};
use super::messages::{format_names, say, warn};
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
    /// `to` is for a lone path, and for those whose extension names no format.
    pub fn open(paths: &[PathBuf], to: Option<Format>, ranks: &Ranks) -> Outcome<Self> {
        Self::open_among(paths.len(), paths, to, ranks)
    }

    /// Like [`open`](Self::open), for some of a command's `count` outputs.
    pub fn open_among(
        count: usize,
        paths: &[PathBuf],
        to: Option<Format>,
        ranks: &Ranks,
    ) -> Outcome<Self> {
        if paths.iter().filter(|path| is_stdout(path)).count() > 1 {
            return Err(Failure::Usage("only one output can be standard output".into()));
        }
        let overriding = to.filter(|_| count == 1);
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
            if let Some((to, named)) = to.zip(format).filter(|(to, named)| to != named)
                && all_name_a_format(paths)
            {
                let path = path.display();
                warn(format_args!(
                    "--to {to} overrides an extension only for a lone output, so {path} is written \
                    as {named}"
                ));
            }
            files.push(File { output, format, path: path.clone() });
        }
        Ok(Self { files, input_format: Format::Rle, invert: false })
    }

    /// The file beside which a working file is best kept: a `.lgrid`, which it can be renamed to.
    pub fn main_target(&self) -> Option<&Path> {
        let files = self.files.iter().filter(|file| file.output.target().is_some());
        files.min_by_key(|file| file.format != Some(Format::Lgrid))?.output.target()
    }

    /// The name of the first regular file.
    pub fn first_file(&self) -> Option<&Path> {
        Some(&self.files.iter().find(|file| file.output.target().is_some())?.path)
    }

    /// Takes out those that are not regular files, and whose reader may keep us waiting.
    pub fn take_streams(&mut self) -> Self {
        let streams = self.files.extract_if(.., |file| file.output.target().is_none());
        Self { files: streams.collect(), ..*self }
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
    pub fn save(self, universe: &Universe, detail: Detail) -> Outcome {
        self.save_making_room(universe, detail, || false)
    }

    /// Like [`save`](Self::save), through [`Output::save_making_room`].
    pub fn save_making_room(
        mut self,
        universe: &Universe,
        detail: Detail,
        make_room: impl Fn() -> bool,
    ) -> Outcome {
        // Files come first, since the reader of a pipe may keep us waiting.
        self.files.sort_by_key(|file| file.output.target().is_none());
        let mut status = 0;
        let mut has_failed = false;
        for File { output, format, path } in self.files {
            let format = format.unwrap_or(self.input_format);
            let is_inverted = self.invert && format.is_matrix();
            let save = |universe: &Universe| output.save_making_room(universe, format, &make_room);
            let saved = if is_inverted {
                universe.inverted().and_then(|mut inverted| {
                    inverted.set_topology(universe.topology().unwrap_or_default())?;
                    save(&inverted)
                })
            } else {
                save(universe)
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
    let mut read_back = ReadBack::new(path, format, is_inverted);
    read_back.add(universe);
    omissions::say_left_out(&name, &read_back, detail);
}

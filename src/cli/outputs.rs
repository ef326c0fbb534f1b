//! A command's output files: opened before the work, and each written whatever befalls the others.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use lifegrid::{Format, Output, Ranks, ReadBack, Result, TableStyle, Universe};

use super::failure::{self, Failure, Outcome};
use super::format::FormatFlags;
use super::messages::{say, warn, writable_format_names};
use super::omissions::{self, Detail};
use super::progress::phases::{self, Phase, Subject};
use super::resources::Resources;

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

/// Warns if the `path` to which a `command` writes CSV is named as another format.
pub(super) fn check_csv_name(path: &Path, command: &str) {
    let named = Format::from_path(path).filter(|it| ![Format::Csv, Format::Text].contains(it));
    if let Some(format) = named {
        warn(format_args!("{}: {command} writes CSV, not {format}", path.display()));
    }
}

impl Outputs {
    /// `alive` are the signs that the input has for live cells.
    pub fn open(
        paths: &[PathBuf],
        flags: &FormatFlags,
        alive: &[String],
        resources: &Resources,
        ranks: &Ranks,
    ) -> Outcome<Self> {
        let style = flags.style(alive, resources)?;
        let outputs = Self::open_among(paths.len(), paths, flags.to, style.as_ref(), ranks)?;
        outputs.check_style(flags, None).map(|()| outputs)
    }

    /// Fails if `--like` is for none of these, nor for the `other` format that the command writes.
    pub fn check_style(&self, flags: &FormatFlags, other: Option<Format>) -> Outcome {
        let mut formats = self.files.iter().filter_map(|file| file.format).chain(other);
        if flags.like.is_some() && !formats.any(Format::is_table) {
            let problem = "--like is for tables, and no output is one; name one .txt or .csv";
            return Err(Failure::Usage(problem.into()));
        }
        Ok(())
    }

    /// Opens some of a command's `count` outputs. `to` is for a lone one, and for those whose
    /// extension names no format. With a `style`, those are tables unless it says otherwise.
    pub fn open_among(
        count: usize,
        paths: &[PathBuf],
        to: Option<Format>,
        style: Option<&TableStyle>,
        ranks: &Ranks,
    ) -> Outcome<Self> {
        if paths.iter().filter(|path| is_stdout(path)).count() > 1 {
            return Err(Failure::Usage("only one output can be standard output".into()));
        }
        let overriding = to.filter(|_| count == 1);
        let mut files = Vec::new();
        for path in paths {
            let output = style.cloned().into_iter().fold(open(path, ranks)?, Output::like);
            let format = overriding.or(Format::from_path(path)).or(to);
            // In another style, JSON and `.cells` are read back as any table is.
            let is_styled = style.is_some() && format.is_none_or(Format::is_table);
            let named = format;
            let format = if is_styled { Some(Format::Text) } else { format };
            if format.is_none() && output.target().is_some() {
                return Err(Failure::Usage(format!(
                    "{}: its extension names no format; use one of {}, or give --to",
                    path.display(),
                    writable_format_names()
                )));
            }
            // A cluster's output must be named as .lgrid. A single process can write any format.
            output.check(format.unwrap_or(Format::Rle), ranks)?;
            if let Some((to, named)) = to.zip(named).filter(|(to, named)| to != named)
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

    /// Takes the disk space for `universe`, which is to be written after a long time.
    pub fn reserve(&self, universe: &Universe) -> Result<()> {
        let format = |file: &File| file.format.unwrap_or(self.input_format);
        let outputs = self.files.iter().map(|file| (&file.output, format(file)));
        let subject = Subject::named("the outputs");
        phases::during(Phase::Preparing, subject, || Output::reserve(outputs, universe))
    }

    /// Checks that `universe`, which was read as `input_format`, can be written.
    pub fn prepare(&mut self, universe: &Universe, input_format: Format, invert: bool) -> Outcome {
        // Few patterns have an apgcode, and none keeps its place or phase in one.
        let is_unfit = input_format == Format::Apgcode || !input_format.is_writable();
        let input_format = if is_unfit { Format::Rle } else { input_format };
        self.input_format = input_format;
        self.invert = invert && !input_format.is_matrix();
        let formats = || self.files.iter().map(|file| (file, file.format.unwrap_or(input_format)));
        if self.invert && !formats().any(|(_, format)| format.is_matrix()) {
            return Err(Failure::Usage(
                "--invert is for images, arrays and tables, and neither the input nor an output is one"
                    .into(),
            ));
        }
        if self.invert && universe.rule().states() > 2 {
            return Err(Failure::Usage("--invert is only for rules of two states".into()));
        }
        Output::check_space(formats().map(|(file, format)| (&file.output, format)), universe)?;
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
            let subject = match output.target() {
                Some(_) => Subject::Named(name(&path)),
                None if is_stdout(&path) && io::stdout().is_terminal() => Subject::Unseen,
                None => Subject::Stream(name(&path)),
            };
            let save = |universe: &Universe| output.save_making_room(universe, format, &make_room);
            let saved = phases::during(Phase::Writing, subject, || {
                if !is_inverted {
                    return save(universe);
                }
                let mut inverted = universe.inverted()?;
                inverted.set_topology(universe.topology().unwrap_or_default())?;
                save(&inverted)
            });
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

fn name(path: &Path) -> String {
    if is_stdout(path) { "standard output".into() } else { path.display().to_string() }
}

/// Says how the file at `path` differs from the `universe` that was saved to it.
fn describe(path: &Path, format: Format, is_inverted: bool, universe: &Universe, detail: Detail) {
    let name = name(path);
    for warning in format.golly_warnings(universe) {
        omissions::warn_of_golly(&name, &warning);
    }
    let mut read_back = ReadBack::new(path, format, is_inverted);
    read_back.add(universe);
    omissions::say_left_out(&name, &read_back, detail);
}

//! Output that appears whole or not at all.

use std::ffi::OsStr;
use std::fmt::{self, Debug};
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::sink::Sink;
use crate::cells::{Band, Workspace};
use crate::error::{Error, Remedy, Result};
use crate::format::{Compression, Format, TableStyle, lgrid};
use crate::system::{
    Activity, Ranks, Temporary, Writeback, check_disk, directory_of, kept_paths, numbered_siblings,
};
use crate::universe::Universe;

/// A file that has been claimed for writing, or standard output.
///
/// Create it before the work starts. That finds out whether it can be written, and keeps other runs
/// from writing it. The data goes to a temporary file beside the target, which is synced and then
/// renamed over it, so the target stays as it was until the new one is whole. Devices and pipes are
/// written directly, and a name that ends in `.gz` or `.zst` is compressed. If the rename is refused, or the
/// disk is full, the file is [kept](Error::kept_file) under another name.
///
/// ```
/// use lifegrid::{Format, Output, Topology, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("final.pbm");
/// let mut soup = Universe::random("1000".parse()?, Topology::Torus, 0.5, 1)?;
/// let output = Output::create(&path)?;
/// Output::reserve([(&output, Format::Pbm)], &soup)?;
/// soup.step(100)?;
/// output.save(&soup, Format::Pbm)?;
/// assert!(Universe::load(&path)?.has_same_cells(&soup));
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Output {
    /// As the caller gave it. `None` is standard output.
    path: Option<PathBuf>,
    pub(super) sink: Sink,
    style: Option<TableStyle>,
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        Self { path: None, sink: Sink::Stdout, style: None }
    }

    /// Claims the file at `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::create_shared(path, &Ranks::default())
    }

    /// Claims one file for all the `ranks` of a cluster. This is collective, as are reserving it and
    /// saving to it.
    pub fn create_shared(path: impl AsRef<Path>, ranks: &Ranks) -> Result<Self> {
        Self::create_like(path.as_ref(), None, ranks)
    }

    /// Like [`create_shared`](Self::create_shared), for a file that has the cells of the one at
    /// `model`, and so must be no more open.
    pub(crate) fn create_like(path: &Path, model: Option<&Path>, ranks: &Ranks) -> Result<Self> {
        let opened = ranks.is_leader().then(|| Sink::open(path, model)).transpose();
        let own = ranks.agree(opened).map_err(|error| error.in_file(path.display()))?;
        let [is_file] = ranks.any([own.as_ref().and_then(Sink::target).is_some()]);
        let sink = own.unwrap_or_else(|| Sink::AtLeader(is_file.then(|| path.into())));
        Ok(Self { path: Some(path.into()), sink, style: None })
    }

    /// Saves any [table](Format::is_table) in this style.
    #[must_use]
    pub fn like(self, style: TableStyle) -> Self {
        Self { style: Some(style), ..self }
    }

    fn style_for(&self, format: Format) -> Option<&TableStyle> {
        self.style.as_ref().filter(|_| format.is_table())
    }

    pub(super) fn least_length(&self, universe: &Universe, format: Format) -> Result<u128> {
        let usual = format.least_length(universe)?;
        self.style_for(format).map_or(Ok(usual), |style| style.least_length(universe))
    }

    /// The regular file that this replaces, after any symbolic links. A stream has none.
    pub fn target(&self) -> Option<&Path> {
        self.sink.target()
    }

    /// Where the present file is kept while [`Statistics`](crate::Statistics) or a
    /// [`Sweep`](crate::Sweep) grows under its name: the first free one of `NAME.old`, `NAME.old-2`
    /// and so on. It is `None` if there is no such file, or only an empty one.
    #[doc(hidden)]
    pub fn backup_path(&self) -> Option<PathBuf> {
        let Sink::File { target, .. } = &self.sink else { return None };
        target.metadata().ok().filter(|old| old.len() > 0)?;
        numbered_siblings(target, "old").find(|path| path.symlink_metadata().is_err())
    }

    /// The temporary files for the same target that are not this host's to remove. Each belongs to
    /// a run that was killed, or to one that still writes where locks do not reach between hosts.
    #[doc(hidden)]
    pub fn rivals(&self) -> &[PathBuf] {
        self.sink.temporary().map_or(&[], Temporary::rivals)
    }

    /// Fails if the `ranks` cannot save `format` here, whatever the universe. A cluster writes only
    /// a plain `.lgrid` file. Reserving and saving check this too.
    pub fn check(&self, format: Format, ranks: &Ranks) -> Result<()> {
        check_format(self.path(), format, ranks).map_err(|error| error.in_file(self.name()))?;
        if ranks.is_cluster() && self.target().is_none() {
            let error = Error::invalid("a cluster's output must be a regular file");
            return Err(error.in_file(self.name()));
        }
        Ok(())
    }

    /// Writes `universe` in `format`, and puts the file in place.
    pub fn save(self, universe: &Universe, format: Format) -> Result<()> {
        self.save_making_room(universe, format, || false)
    }

    /// Like [`save`](Self::save). If the disk is full, `make_room` may remove an earlier state of the
    /// universe, such as an [automatic checkpoint](crate::Report::remove_checkpoint), and says whether
    /// it has. A file that then does not fit anywhere is kept as a `.lgrid`.
    #[doc(hidden)]
    pub fn save_making_room(
        self,
        universe: &Universe,
        format: Format,
        make_room: impl FnOnce() -> bool,
    ) -> Result<()> {
        let Err(mut error) = self.save_as(universe, format, None) else { return Ok(()) };
        let target = self.target().map(Path::to_owned);
        let may_retry = target.is_some() && !universe.ranks().is_cluster();
        let has_made_room =
            may_retry && error.is_lack_of_disk() && error.kept_file().is_none() && make_room();
        if has_made_room {
            let rewound = self.stream()?.rewind().map_err(|error| self.failure(error.into()));
            match rewound.and_then(|()| self.save_as(universe, format, None)) {
                Ok(()) => return Ok(()),
                Err(again) => error = again,
            }
        }
        // What was written takes room that the kept file may need.
        drop(self);
        if let Some(target) = target.as_deref().filter(|_| format == Format::Apgcode) {
            let paths = kept_paths(&target.with_extension("lgrid"));
            return Err(Self::save_to_any(paths, target, universe, Format::Lgrid, None, error));
        }
        if !error.is_lack_of_disk() && !error.is_about_size() || error.kept_file().is_some() {
            return Err(error);
        }
        if format.expands_trees() && universe.cells.as_tree().is_some() {
            return Err(Self::keep_tree(target.as_deref(), universe, error));
        }
        let Some(target) = target else { return Err(error) };
        let error = Self::save_elsewhere(&target, universe, format, None, error);
        if has_made_room && error.kept_file().is_none() {
            let paths = kept_paths(&target.with_extension("lgrid"));
            return Err(Self::save_to_any(paths, &target, universe, Format::Lgrid, None, error));
        }
        Err(error)
    }

    /// Saves as a macrocell file the tree that was too large for `target`, or for a stream.
    fn keep_tree(target: Option<&Path>, universe: &Universe, mut error: Error) -> Error {
        if !error.remedies().contains(&Remedy::WriteMacrocell) {
            error = error.with_remedy(Remedy::WriteMacrocell);
        }
        let target = target.unwrap_or(Path::new("result"));
        let paths = kept_paths(&target.with_extension("mc"));
        Self::save_to_any(paths, target, universe, Format::Macrocell, None, error)
    }

    /// Tries the current and the temporary directory for what could not be written beside `target`.
    /// Returns that `error`, which says where any such file is kept.
    pub(crate) fn save_elsewhere(
        target: &Path,
        universe: &Universe,
        format: Format,
        origin: Option<&str>,
        error: Error,
    ) -> Error {
        // Those directories need not be the same on all the hosts of a cluster.
        if universe.ranks().is_cluster() {
            return error;
        }
        let [_, elsewhere @ ..] = kept_paths(target);
        Self::save_to_any(elsewhere, target, universe, format, origin, error)
    }

    /// Saves to the first of `paths` that will do in place of `target`, and names it in `error`.
    fn save_to_any(
        paths: impl IntoIterator<Item = PathBuf>,
        target: &Path,
        universe: &Universe,
        format: Format,
        origin: Option<&str>,
        error: Error,
    ) -> Error {
        let save = |path: &Path| {
            let output = Self::create_like(path, Some(target), &Ranks::default())?;
            output.save_as(universe, format, origin)
        };
        match paths.into_iter().find(|path| save(path).is_ok()) {
            Some(path) => error.with_kept_file(path),
            None => error,
        }
    }

    /// Like [`save`](Self::save). A `.lgrid` with an `origin` is a checkpoint.
    pub(crate) fn save_as(
        &self,
        universe: &Universe,
        format: Format,
        origin: Option<&str>,
    ) -> Result<()> {
        let save = || {
            universe.check_states()?;
            if let Some(band) = universe.cells.as_band() {
                Self::reserve([(self, format)], universe)?;
                self.save_band(universe, band, origin)
            } else if format != Format::Lgrid {
                self.check_room(self.least_length(universe, format)?)?;
                self.write_whole(&universe.workspace, |out| match self.style_for(format) {
                    Some(style) => style.write(universe, out),
                    None => format.write(universe, out),
                })
            } else if self.rename_working_file(universe, origin)? {
                Ok(())
            } else {
                self.check_room(lgrid::data_length(universe, origin.is_some()))?;
                self.write_whole(&universe.workspace, |out| lgrid::write(universe, origin, out))
            }
        };
        let saved = universe.workspace.reporter.during(Activity::Writing, save);
        saved.map_err(|error| self.failure(error))
    }

    /// Writes whatever `produce` does, and puts the file in place.
    pub fn write(self, produce: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.write_whole(&Workspace::new(), produce).map_err(|error| self.failure(error))
    }

    fn write_whole(
        &self,
        workspace: &Workspace,
        produce: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let reporter = &workspace.reporter;
        let write = |stream: &mut dyn Write| {
            let stream = reporter.watch(stream, None);
            match self.compression() {
                Some(it) => it.write(stream, workspace.budget(), |out| buffered(out, produce)),
                None => buffered(stream, produce),
            }
        };
        if self.sink.temporary().is_none() {
            return write(&mut self.stream()?);
        }
        let mut file = Writeback::new(self.stream()?);
        let written = write(&mut file);
        reporter.during(Activity::Syncing, || {
            let synced = file.wait();
            written?;
            synced?;
            self.commit()
        })
    }

    /// Saves a board by renaming its working file, and says whether it had one that would do.
    fn rename_working_file(&self, universe: &Universe, origin: Option<&str>) -> Result<bool> {
        match (universe.cells.as_board(), self.target()) {
            (Some(board), Some(target)) if !self.is_compressed() => {
                let header = || lgrid::header_bytes(universe, origin);
                let Some(working) = board.finish_working_file(target, header)? else {
                    return Ok(false);
                };
                let commit = || self.sink.commit_other(working);
                universe.workspace.reporter.during(Activity::Syncing, commit).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Every rank writes its rows into the leader's temporary file, which gets its name only when
    /// all are on the disk.
    fn save_band(&self, universe: &Universe, band: &Band, origin: Option<&str>) -> Result<()> {
        let ranks = universe.ranks();
        let path = self.sink.temporary().map(|temporary| temporary.path().as_os_str().as_bytes());
        let path = ranks.broadcast(0, path.unwrap_or_default().to_vec());
        let opened = File::options().write(true).open(OsStr::from_bytes(&path)).map_err(|error| {
            Error::io("cannot write it (is it on a file system that all ranks share?)", error)
        });
        let length = lgrid::band::write(universe, band, origin, &ranks.agree(opened)?)?;
        ranks.agree(self.sink.commit(length))
    }

    /// Fails at once if a file of `length` bytes, before any compression, cannot fit.
    fn check_room(&self, length: u128) -> Result<()> {
        let Sink::File { target, temporary } = &self.sink else { return Ok(()) };
        let length =
            length / u128::from(self.compression().map_or(1, Compression::greatest_expansion));
        if length <= temporary.file().metadata()?.len().into() {
            return Ok(());
        }
        check_disk(directory_of(target), length, 1)
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn name(&self) -> String {
        self.path().map_or("standard output".into(), |path| path.display().to_string())
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.compression().is_some()
    }

    fn compression(&self) -> Option<Compression> {
        self.path().and_then(Compression::from_path)
    }

    /// Where the bytes go, for output that is written bit by bit and then
    /// [committed](Self::commit). They are not compressed.
    pub(crate) fn stream(&self) -> Result<File> {
        self.sink.stream().map_err(|error| self.failure(error.into()))
    }

    /// Puts what was written to the stream in place of the target.
    pub(crate) fn commit(&self) -> Result<()> {
        let Some(temporary) = self.sink.temporary() else { return Ok(()) };
        let end = temporary.file().stream_position().map_err(Error::from);
        end.and_then(|end| self.sink.commit(end)).map_err(|error| self.failure(error))
    }

    /// Gives the file its name while its stream goes on growing, so that it can be read meanwhile.
    /// The file that it replaces may have moved to a `backup`.
    pub(crate) fn publish(&self, backup: Option<&Path>) -> Result<()> {
        let Sink::File { target, temporary } = &self.sink else { return Ok(()) };
        if let Some(backup) = backup {
            temporary.inherit_permissions(backup);
        }
        temporary.rename(target).map_err(|error| self.failure(error))
    }

    /// Names this output in an error that arose while writing it.
    pub(crate) fn failure(&self, error: Error) -> Error {
        error.while_attempting("cannot write it").in_file(self.name())
    }
}

impl Debug for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Output({})", self.name())
    }
}

/// Refuses what these `ranks` cannot write. A `path` of `None` is standard output.
pub(crate) fn check_format(path: Option<&Path>, format: Format, ranks: &Ranks) -> Result<()> {
    format.check_writable()?;
    if format == Format::Lgrid && path.is_some_and(|path| Compression::from_path(path).is_none()) {
        return Ok(());
    }
    ranks.refuse("this kind of output").map_err(|error| error.with_remedy(Remedy::ConvertOutput))
}

pub(super) fn buffered(
    out: impl Write,
    produce: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    produce(&mut out)?;
    Ok(out.flush()?)
}

//! A file for each of some generations.

use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::framing::prepare_frames;
use super::{Observer, Run, Sample, Sampling, Start};
use crate::cells::mix;
use crate::engine::Every;
use crate::error::{Error, Result, Warning};
use crate::file::{Output, check_format};
use crate::format::{Format, TableStyle};
use crate::geometry::Rect;
use crate::render::{Picture, Style};
use crate::system::Ranks;
use crate::universe::Universe;

/// Saves the universe along the way, each time under a name with the generation in it.
///
/// ```
/// use lifegrid::{Run, Simulation, Snapshots, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let directory = directory.path().display();
/// let snapshots = Snapshots::new(&format!("{directory}/gen-{{:03}}.rle"))?.every(4);
/// let mut glider = Simulation::new(Universe::load("data/glider.rle")?);
/// Run::new(10).observer(snapshots).execute(&mut glider)?.into_result()?;
/// assert_eq!(Universe::load(format!("{directory}/gen-008.rle"))?.generation(), 8);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshots {
    /// The name is `before`, the generation padded with zeros to `digits`, and `after`.
    before: String,
    digits: usize,
    after: String,
    format: Format,
    style: Option<TableStyle>,
    every: Every,
    /// A file that is never replaced, without links in its path.
    spared: Option<PathBuf>,
    pictures: Option<Pictures>,
}

/// Snapshots that are for people.
#[derive(Clone, Debug)]
struct Pictures {
    style: Style,
    asked_region: Option<Rect>,
    /// These are known once the run has started.
    region: Rect,
    warnings: Vec<Warning>,
}

impl Pictures {
    fn draw(&self, universe: &Universe) -> Result<Picture> {
        Picture::with_style(universe, self.region, Picture::SIDE, Picture::SIDE, &self.style)
    }

    /// A run that is continued keeps the region of its `first` picture.
    fn start(&mut self, start: &Start<'_>, every: Every, first: &Path) -> Result<()> {
        let universe = start.universe()?;
        let known =
            self.asked_region.or_else(|| start.resumed().and_then(|_| Picture::region_in(first)));
        (self.region, self.warnings) = prepare_frames(start, every, known, |region| {
            Ok((region, Picture::check(universe, region, [Picture::SIDE; 2], &self.style)?))
        })?;
        Ok(())
    }
}

impl Snapshots {
    /// Saves every generation to `name`, with its number in place of `{}`, or padded by `{:06}`. The
    /// extension gives the format.
    pub fn new(name: &str) -> Result<Self> {
        let unnumbered =
            || Error::invalid("expected a name with {} or {:06} in it, such as 'gen-{}.rle'");
        let (before, rest) = name.split_once('{').ok_or_else(unnumbered)?;
        let (width, after) = rest.split_once('}').ok_or_else(unnumbered)?;
        let digits: u8 = match width.strip_prefix(":0") {
            Some(digits) => digits.parse().map_err(|_| unnumbered())?,
            None if width.is_empty() => 0,
            None => return Err(unnumbered()),
        };
        let format = Format::from_path(name).ok_or_else(|| {
            Error::invalid(format!("its extension must be one of {}", Format::list()))
        })?;
        Ok(Self {
            before: before.into(),
            digits: digits.into(),
            after: after.into(),
            format,
            style: None,
            every: 1.into(),
            spared: None,
            pictures: None,
        })
    }

    /// Saves the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, every: impl Into<Every>) -> Self {
        Self { every: every.into(), ..self }
    }

    /// Saves any [tables](Format::is_table) in this style.
    #[must_use]
    pub fn like(self, style: TableStyle) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Makes each a [`Picture`] in this `style`, and all of one size, as the frames of a video are. Without a
    /// `region`, they show what an [`Animation`](super::Animation) would. This fails unless they are PNGs.
    pub fn pictures(self, style: Style, region: Option<Rect>) -> Result<Self> {
        if self.format != Format::Png {
            return Err(Error::unsupported("only PNG snapshots can be pictures"));
        }
        let pictures =
            Pictures { style, asked_region: region, region: Rect::default(), warnings: Vec::new() };
        Ok(Self { pictures: Some(pictures), ..self })
    }

    /// Where its pictures differ from their style. This is known once the run has started.
    pub fn warnings(&self) -> &[Warning] {
        self.pictures.as_ref().map_or(&[], |pictures| &pictures.warnings)
    }

    /// Leaves out the snapshot that would replace this file. A run that starts from one of its own
    /// earlier snapshots then keeps its input.
    #[must_use]
    #[doc(hidden)]
    pub fn sparing(self, path: impl AsRef<Path>) -> Self {
        Self { spared: path.as_ref().canonicalize().ok(), ..self }
    }

    /// The name of the snapshot of `generation`.
    pub fn path(&self, generation: u64) -> PathBuf {
        format!("{}{generation:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }
}

impl Observer for Snapshots {
    fn sampling(&self) -> Sampling {
        Sampling::cells(self.every)
    }

    fn check(&self, _: &Run<'_>, ranks: &Ranks) -> Result<()> {
        let path = self.path(0);
        check_format(Some(&path), self.format, ranks).map_err(|error| error.in_file(path.display()))
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let first = self.path(start.first);
        let checked = match &mut self.pictures {
            Some(pictures) => pictures.start(start, self.every, &first),
            None => self.format.check_rule(start.simulation.rule()),
        };
        checked.map_err(|error| error.in_file(first.display()))
    }

    /// Another run with these names would have replaced the first snapshot before any other.
    fn bookmark(&self, generations: Range<u64>) -> Option<u64> {
        let path = self.path(generations.start);
        let first = path.metadata().ok()?;
        let name = crc32fast::hash(path.as_os_str().as_encoded_bytes());
        let time = [first.mtime(), first.mtime_nsec()].map(i64::cast_unsigned);
        let parts = [name.into(), self.every.key(), first.len()].into_iter().chain(time);
        let look =
            self.pictures.iter().map(|it| it.style.key() ^ it.asked_region.map_or(0, region_key));
        let parts = parts.chain(look);
        Some(parts.fold(0, |hash, part| mix(hash ^ part)))
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let universe = sample.universe()?;
        let path = self.path(sample.generation());
        let is_spared = self.spared.is_some() && path.canonicalize().ok() == self.spared;
        if universe.ranks().any([is_spared]) == [true] {
            return Ok(());
        }
        let output = Output::create_shared(path, universe.ranks());
        let output = output.map(|output| self.style.iter().cloned().fold(output, Output::like));
        let saved = output.and_then(|output| match &self.pictures {
            Some(pictures) => output.write(|out| pictures.draw(universe)?.write_png(out)),
            None => output.save(universe, self.format),
        });
        saved.map_err(|error| error.with_note("no later snapshot is written"))
    }
}

fn region_key(Rect { x, y, width, height }: Rect) -> u64 {
    [x as u64, y as u64, width, height].into_iter().fold(1, |hash, part| mix(hash ^ part))
}

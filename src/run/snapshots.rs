//! A file for each of some generations.

use std::path::PathBuf;

use super::{Observer, Sample, Sampling};
use crate::error::{Error, Result};
use crate::format::Format;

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
    every: u64,
    /// A file that is never replaced, without links in its path.
    spared: Option<PathBuf>,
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
        if Format::from_path(name).is_none() {
            return Err(Error::invalid(format!("its extension must be one of {}", Format::list())));
        }
        Ok(Self {
            before: before.into(),
            digits: digits.into(),
            after: after.into(),
            every: 1,
            spared: None,
        })
    }

    /// Saves the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, generations: u64) -> Self {
        Self { every: generations, ..self }
    }

    /// Leaves out the snapshot that would replace this file. A run that starts from one of its own
    /// earlier snapshots then keeps its input.
    #[must_use]
    pub fn sparing(self, path: impl AsRef<std::path::Path>) -> Self {
        Self { spared: path.as_ref().canonicalize().ok(), ..self }
    }
}

impl Observer for Snapshots {
    fn sampling(&self) -> Sampling {
        Sampling::Cells { every: self.every }
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let universe = sample.universe()?;
        let Self { before, digits, after, .. } = self;
        let path = PathBuf::from(format!(
            "{before}{:0digits$}{after}",
            sample.generation(),
            digits = *digits
        ));
        let is_spared = self.spared.is_some() && path.canonicalize().ok() == self.spared;
        if universe.ranks().any([is_spared]) == [true] {
            return Ok(());
        }
        universe.save(path)
    }
}

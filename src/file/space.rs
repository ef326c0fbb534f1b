//! The disk space for outputs, which is checked for all of them before any is taken.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;

use super::Output;
use crate::error::Result;
use crate::format::Format;
use crate::system::{Temporary, check_disk, check_free_space, directory_of};
use crate::universe::Universe;

/// An output's temporary file, and the length that it will have at least.
type Need<'a> = (&'a Output, &'a Temporary, u128);

impl Output {
    /// Checks that `universe` can be saved to each of the `outputs` in its format, and takes the
    /// disk space of those whose size will not change as it is stepped.
    pub fn reserve<'a>(
        outputs: impl IntoIterator<Item = (&'a Self, Format)>,
        universe: &Universe,
    ) -> Result<()> {
        let allocate = |(output, temporary, length): Need<'_>| {
            temporary.allocate(length).map_err(|error| error.in_file(output.name()))
        };
        universe.ranks().agree(needs(outputs, universe)?.into_iter().try_for_each(allocate))
    }

    /// Like [`reserve`](Self::reserve), but takes no space. That is quicker if they are saved at once.
    pub fn check_space<'a>(
        outputs: impl IntoIterator<Item = (&'a Self, Format)>,
        universe: &Universe,
    ) -> Result<()> {
        needs(outputs, universe).map(drop)
    }
}

/// Those that are known, if the disks can meet them all. This is collective.
fn needs<'a>(
    outputs: impl IntoIterator<Item = (&'a Output, Format)>,
    universe: &Universe,
) -> Result<Vec<Need<'a>>> {
    // A board that is stepped on disk becomes one `.lgrid` by renaming, which takes no space.
    let mut can_rename = universe.exceeds_memory() && universe.states() == 2;
    let mut needs = Vec::new();
    for (output, format) in outputs {
        let beside = |target| universe.workspace.works_in(directory_of(target));
        if can_rename && format == Format::Lgrid && output.target().is_some_and(beside) {
            can_rename = false;
            continue;
        }
        output.check(format, universe.ranks())?;
        let length = output.least_length(universe, format);
        let length = length.map_err(|error| error.in_file(output.name()))?;
        let is_known = length > 0 && !output.is_compressed() && universe.size().is_some();
        needs.extend(output.sink.temporary().filter(|_| is_known).map(|it| (output, it, length)));
    }
    universe.ranks().agree(check_disks(&needs)).map(|()| needs)
}

fn check_disks(needs: &[Need<'_>]) -> Result<()> {
    let mut disks = BTreeMap::<u64, Vec<_>>::new();
    for &(output, temporary, length) in needs {
        let file = temporary.file().metadata().map_err(|error| output.failure(error.into()))?;
        let directory = directory_of(temporary.path());
        let length = length.saturating_sub(file.len().into());
        check_disk(directory, length, 1).map_err(|error| error.in_file(output.name()))?;
        disks.entry(file.dev()).or_default().push((output.name(), directory, length));
    }
    for files in disks.values().filter(|files| files.len() > 1) {
        let names: Vec<_> = files.iter().map(|(name, ..)| name.as_str()).collect();
        let together = check_free_space(files[0].1, files.iter().map(|file| file.2).sum());
        together.map_err(|error| error.in_file(names.join(" and ")))?;
    }
    Ok(())
}

//! What the operating system provides: mapped memory, temporary files and resource limits.

mod limits;
mod mapping;
mod temporary;

pub(crate) use limits::{check_disk, usable_memory};
pub(crate) use mapping::{GRANULE, Mapping, Pager, Sweep};
#[cfg(feature = "cli")]
pub(crate) use temporary::clean_up_and_exit;
pub(crate) use temporary::{Temporary, directory_of};

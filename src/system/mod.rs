//! What the operating system provides: mapped memory, temporary files, resource limits and MPI.

mod limits;
mod mapping;
#[cfg(feature = "mpi")]
mod ranks;
mod temporary;

pub(crate) use limits::{check_disk, usable_memory};
pub(crate) use mapping::{GRANULE, Mapping, Pager, Sweep};
#[cfg(feature = "mpi")]
pub(crate) use ranks::{Exchange, Ranks};
#[cfg(feature = "cli")]
pub(crate) use temporary::clean_up_and_exit;
pub(crate) use temporary::{Temporary, directory_of};

//! What the operating system provides: mapped memory, temporary files, resource limits and MPI.

mod limits;
mod mapping;
#[cfg(feature = "mpi")]
mod mpi;
mod ranks;
mod temporary;
#[cfg(test)]
pub(crate) mod thread_ranks;
mod transport;

pub(crate) use limits::{check_disk, usable_memory};
pub(crate) use mapping::{GRANULE, Mapping, Pager, Sweep};
pub(crate) use ranks::Exchange;
pub use ranks::Ranks;
pub use temporary::clean_up_and_exit;
pub(crate) use temporary::{Temporary, directory_of};

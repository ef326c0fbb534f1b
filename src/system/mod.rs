//! What the operating system provides: mapped memory, temporary files, limits, MPI and GPUs.

mod array;
mod cache;
pub(crate) mod cuda;
mod disk;
mod faults;
mod fork;
mod host;
mod limits;
mod mapping;
mod monitor;
#[cfg(feature = "mpi")]
mod mpi;
mod ownership;
mod permissions;
mod ranks;
mod replacement;
mod sharing;
mod stamp;
mod stream;
mod temporary;
#[cfg(test)]
pub(crate) mod thread_ranks;
mod transport;
mod writeback;

pub(crate) use array::Array;
pub(crate) use cache::fetch;
pub(crate) use disk::{check_disk, check_free_space, directory_of, is_at, sync};
#[cfg(target_arch = "x86_64")]
pub(crate) use fork::ForkHook;
pub(crate) use fork::{PerProcess, Process};
pub(crate) use limits::{AddressSpace, usable_address_space, usable_memory};
pub(crate) use mapping::{GRANULE, Mapping, Pager, Scan};
pub use monitor::{Activity, JobStatus, Monitor};
pub(crate) use monitor::{Reporter, Watched};
pub(crate) use ranks::Exchange;
pub use ranks::Ranks;
pub(crate) use replacement::{keep, kept_paths, numbered_siblings};
pub(crate) use sharing::share_out;
pub(crate) use stamp::Stamp;
pub(crate) use stream::write_until_cancelled;
pub(crate) use temporary::Temporary;
pub use temporary::clean_up;
pub(crate) use writeback::Writeback;

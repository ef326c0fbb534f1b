//! Which GPU a process takes, and what that can do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::kernel::ptx::{PROBE_GATES, probe_kernel};
use crate::system::Ranks;
use crate::system::cuda::{Buffer, Device, Function, Stream};

const MEMORY_VARIABLE: &str = "LIFEGRID_GPU_MEMORY";
/// The share of the free memory that is left to the driver.
const HEADROOM_SHARE: u64 = 16;
const LEAST_PROBE: Duration = Duration::from_millis(20);
/// The cell updates of B3/S23 that one `lop3` is worth: 32 cells, in 8 gates.
const UPDATES_PER_GATE: u64 = 4;

/// The GPU that [`Engine::Gpu`](crate::Engine::Gpu) uses: the first that `CUDA_VISIBLE_DEVICES` shows.
///
/// ```
/// use lifegrid::{Engine, Gpu};
///
/// let engine = if Gpu::open().is_ok() { Engine::Gpu } else { Engine::Auto };
/// ```
pub struct Gpu(pub(super) Arc<Device>);

impl Gpu {
    /// Starts NVIDIA's driver, or says why no GPU can be used.
    pub fn open() -> Result<Self> {
        Self::open_nth(0)
    }

    pub(super) fn open_nth(index: usize) -> Result<Self> {
        Device::open(index).map(Self)
    }

    /// Fails unless each of the `ranks` has a GPU. This is collective.
    pub(in crate::engine) fn check(ranks: &Ranks) -> Result<()> {
        ranks.agree(Self::open_nth(place_on_machine(ranks).0)).map(drop)
    }

    /// Its name, as the driver gives it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The cell updates a second that its logic units would allow under B3/S23. This takes about
    /// 0.1 s.
    pub fn measure_ceiling(&self) -> Result<f64> {
        let probe = Function::compile(&self.0, probe_kernel())?;
        let result = Buffer::new(&self.0, 4)?;
        let stream = Stream::new(&self.0)?;
        let threads = probe.resident_threads()?;
        let mut turns = 1;
        loop {
            let began = Instant::now();
            // SAFETY: the kernel writes only to the word at this address.
            unsafe { stream.launch(&probe, threads, &[result.address(0, 4), turns])? };
            stream.wait()?;
            let time = began.elapsed();
            // The first launch may also load the kernel.
            if turns > 1 && time >= LEAST_PROBE {
                let updates = threads * turns * PROBE_GATES * UPDATES_PER_GATE;
                return Ok(updates as f64 / time.as_secs_f64());
            }
            turns *= 2;
        }
    }

    /// The memory that one more board may take.
    pub(super) fn spare_bytes(&self) -> Result<u64> {
        let free = self.0.free_bytes()?;
        let text = std::env::var(MEMORY_VARIABLE).ok().filter(|text| !text.is_empty());
        let limit = text.map(|text| parse_size::Config::new().with_binary().parse_size(text));
        let no_size = |_| Error::invalid(format!("{MEMORY_VARIABLE} must be a size, such as 4G"));
        let limit = limit.transpose().map_err(no_size)?;
        Ok((free - free / HEADROOM_SHARE).min(limit.unwrap_or(u64::MAX)))
    }

    /// The most processes that have it, if so many `processes` share this machine's GPUs.
    pub(super) fn sharers(&self, processes: usize) -> u64 {
        processes.div_ceil(self.0.siblings) as u64
    }
}

/// How many ranks on this machine come before this one, and how many it has. This is collective.
pub(super) fn place_on_machine(ranks: &Ranks) -> (usize, usize) {
    let own = ranks.rank() as u64;
    let all = ranks.gather_on_this_machine([own]);
    (all.iter().filter(|[rank]| *rank < own).count(), all.len())
}

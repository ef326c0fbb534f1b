//! The cores that a rank of a cluster may use.

use lifegrid::Ranks;

use super::messages::say;

/// A set of cores, with core 0 as bit 0. It is as large as a `cpu_set_t`.
type CoreSet = [u64; 16];

/// What a thread may use.
#[derive(Clone, Copy)]
struct Allowance {
    set: CoreSet,
    /// The cores in the set, or fewer under a quota of CPU time.
    cores: usize,
}

impl Allowance {
    fn now() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        #[cfg(target_os = "linux")]
        if let Ok(affinity) = rustix::thread::sched_getaffinity(None) {
            return Self { set: core_set(|core| affinity.is_set(core)), cores };
        }
        Self { set: core_set(|core| core < cores), cores }
    }

    /// What this rank could use if its launcher had not bound it. A container's or a scheduler's
    /// limit still holds then.
    #[cfg(target_os = "linux")]
    fn unbound() -> Self {
        use rustix::thread::{CpuSet, sched_setaffinity};

        let mut every = CpuSet::new();
        (0..CpuSet::MAX_CPU).for_each(|cpu| every.set(cpu));
        // The binding is a thread's own, so another thread can try.
        let trial = move || sched_setaffinity(None, &every).ok().map(|()| Self::now());
        let thread = std::thread::Builder::new().spawn(trial).ok();
        thread.and_then(|thread| thread.join().ok()?).unwrap_or_else(Self::now)
    }

    /// No launcher can bind a rank on macOS.
    #[cfg(not(target_os = "linux"))]
    fn unbound() -> Self {
        Self::now()
    }

    fn quota(self) -> Option<usize> {
        Some(self.cores).filter(|&cores| cores < members(self.set).count())
    }
}

fn core_set(has: impl Fn(usize) -> bool) -> CoreSet {
    std::array::from_fn(|word| (0..64).map(|bit| u64::from(has(64 * word + bit)) << bit).sum())
}

fn contains(set: &CoreSet, core: usize) -> bool {
    set[core / 64] >> (core % 64) & 1 == 1
}

fn members(set: CoreSet) -> impl Iterator<Item = usize> {
    (0..64 * set.len()).filter(move |&core| contains(&set, core))
}

/// This rank's share of the cores that it may use. This is collective.
pub(super) fn own(ranks: &Ranks) -> usize {
    let own = Allowance::now().set;
    share(own, &ranks.gather_on_this_machine(own), Allowance::unbound().quota())
}

/// Each core is split among the ranks that may use it, and a quota among `all` on the machine.
fn share(own: CoreSet, all: &[CoreSet], quota: Option<usize>) -> usize {
    let users = |core| all.iter().filter(|set| contains(set, core)).count();
    let cores: f64 = members(own).map(|core| 1.0 / users(core) as f64).sum();
    // Thirds and the like add up to a little less than they should.
    let whole = (cores + 1e-6) as usize;
    whole.min(quota.unwrap_or(usize::MAX) / all.len()).max(1)
}

/// Warns if the launcher has bound any rank to fewer cores than it has `threads`, or by default
/// than its share of the machine. This is collective.
pub(super) fn warn_of_binding(ranks: &Ranks, threads: Option<usize>) {
    let sharers = ranks.on_this_machine();
    let allowed = Allowance::now().cores;
    let unbound = Allowance::unbound().cores;
    let wanted = threads.unwrap_or(unbound / sharers).min(unbound);
    let bound = ranks.max(if allowed < wanted { allowed as u64 } else { 0 });
    if bound == 0 {
        return;
    }
    let cores = if bound == 1 { "1 core".into() } else { format!("{bound} cores") };
    let loss = match threads {
        Some(threads) => format!("its {threads} threads share"),
        None => "leaves others idle and is all it will use".into(),
    };
    let share = (unbound / sharers).max(1);
    say(format_args!(
        "warning: the launcher has bound a rank to {cores}, which {loss}; use \
        `mpirun -n {} --bind-to none`, or `srun --cpus-per-task={}`",
        ranks.count(),
        threads.unwrap_or(share)
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_share_only_the_cores_that_they_may_use() {
        let cores = |range: std::ops::Range<usize>| core_set(|core| range.contains(&core));
        let cpuset = cores(60..72);
        assert_eq!(share(cpuset, &[cpuset; 3], None), 4);
        assert_eq!(share(cpuset, &[cpuset; 3], Some(6)), 2);
        assert_eq!(share(cpuset, &[cpuset; 20], None), 1);

        let [first, second] = [cores(0..32), cores(32..64)];
        assert_eq!(share(first, &[first, second], None), 32);
        assert_eq!(share(first, &[first, second, first], None), 16);
        assert_eq!(share(second, &[first, second, first], None), 32);
    }
}

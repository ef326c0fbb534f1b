//! How much memory and address space the process may use.

use std::fs;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

use super::fork::PerProcess;

/// The least of the memory available when first asked, the container's limit and the process's.
pub(crate) fn usable_memory() -> u64 {
    static USABLE: PerProcess<u64> = PerProcess::new(|| {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let machine = available_memory(&read("/proc/meminfo")).or_else(installed_memory);
        let container = cgroup_limit(Path::new("/sys/fs/cgroup"), &read("/proc/self/cgroup"));
        let process = getrlimit(Resource::Data).current;
        [container, process].into_iter().flatten().fold(machine.unwrap_or(4 << 30), u64::min)
    });
    *USABLE
}

/// The address space that was free when first asked.
pub(crate) fn usable_address_space() -> u64 {
    static USABLE: PerProcess<u64> =
        PerProcess::new(|| AddressSpace::now().map_or(u64::MAX, AddressSpace::free));
    *USABLE
}

/// The limit of `ulimit -v`. A mapped file counts against it in full, however little is resident.
#[derive(Clone, Copy)]
pub(crate) struct AddressSpace {
    pub limit: u64,
    pub used: u64,
}

impl AddressSpace {
    /// `None` if there is no limit.
    pub fn now() -> Option<Self> {
        let limit = getrlimit(Resource::As).current?;
        let sizes = fs::read_to_string("/proc/self/statm").unwrap_or_default();
        let pages: Option<u64> = sizes.split(' ').next().and_then(|pages| pages.parse().ok());
        Some(Self { limit, used: pages.unwrap_or(0) * rustix::param::page_size() as u64 })
    }

    pub fn free(self) -> u64 {
        self.limit.saturating_sub(self.used)
    }
}

fn available_memory(meminfo: &str) -> Option<u64> {
    let line = meminfo.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    line.split_whitespace().next()?.parse::<u64>().ok()?.checked_mul(1024)
}

/// For macOS, which has no `/proc/meminfo`.
fn installed_memory() -> Option<u64> {
    let output = std::process::Command::new("sysctl").args(["-n", "hw.memsize"]).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}

/// The tightest memory limit on the process's control group or its ancestors, version 1 or 2.
fn cgroup_limit(root: &Path, memberships: &str) -> Option<u64> {
    let mut limits = Vec::new();
    for membership in memberships.lines() {
        let [_, controllers, group] = membership.splitn(3, ':').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (mount, files) = match controllers {
            "" => (root.to_owned(), &["memory.max", "memory.high"][..]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"][..])
            }
            _ => continue,
        };
        for ancestor in Path::new(group.trim_start_matches('/')).ancestors() {
            let texts =
                files.iter().flat_map(|file| fs::read_to_string(mount.join(ancestor).join(file)));
            limits.extend(texts.flat_map(|text| text.trim().parse::<u64>()));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn container_limits_come_from_the_tightest_ancestor() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("job/step/memory.max", "max\n"),
            ("job/memory.max", "5000\n"),
            ("memory.max", "9000\n"),
            ("memory/old/memory.limit_in_bytes", "700\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_limit(root.path(), "0::/job/step\n"), Some(5000));
        assert_eq!(cgroup_limit(root.path(), "0::/\n"), Some(9000));
        assert_eq!(cgroup_limit(root.path(), "3:cpu:/\n4:memory:/old\n0::/\n"), Some(700));
        assert_eq!(cgroup_limit(root.path(), "3:cpu:/\n"), None);
        assert_eq!(available_memory("MemTotal: 9 kB\nMemAvailable:   4 kB\n"), Some(4096));
    }
}

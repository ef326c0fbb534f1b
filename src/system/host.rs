//! Which host a temporary file was made on.

use std::fs;

use super::fork::PerProcess;

/// A host, as the end of a file's name gives it: `NAME-MACHINE-BOOT`.
pub(super) struct Host {
    /// For people. Two hosts can have one name.
    pub name: String,
    /// The name and a hash, which stay the same when the machine restarts.
    machine: String,
    /// The same in all containers under one running kernel. It is empty if the system has none.
    boot: String,
}

impl Host {
    pub fn this() -> &'static Self {
        static THIS: PerProcess<Host> = PerProcess::new(|| {
            let read = |path| fs::read_to_string(path).unwrap_or_default();
            let name = rustix::system::uname().nodename().to_string_lossy().into_owned();
            Host::new(&name, &read("/etc/machine-id"), &read("/proc/sys/kernel/random/boot_id"))
        });
        &THIS
    }

    fn new(full_name: &str, machine_id: &str, boot_id: &str) -> Self {
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '-';
        let name: String = full_name.chars().take_while(is_plain).take(16).collect();
        // A container has no machine id, and its name may be in use on other machines too.
        let unique = if machine_id.trim().is_empty() { boot_id } else { machine_id };
        let hash = crc32fast::hash(format!("{full_name} {unique}").as_bytes());
        let boot = boot_id.chars().filter(char::is_ascii_hexdigit).take(12).collect();
        Self { machine: format!("{name}-{hash:08x}"), name, boot }
    }

    pub fn tag(&self) -> String {
        format!("{}-{}", self.machine, self.boot)
    }

    /// Whether a live process with this `tag` would be under this host's kernel.
    pub fn includes(&self, tag: &str) -> bool {
        tag.rsplit_once('-').is_some_and(|(machine, boot)| {
            machine == self.machine || !boot.is_empty() && boot == self.boot
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_includes_its_earlier_boots_and_its_containers_only() {
        let host = Host::new("node7.example", "1111", "aaaa-aaaa");
        let includes = |other: Host| host.includes(&other.tag());
        assert!(includes(Host::new("node7.example", "1111", "bbbb-bbbb")));
        assert!(includes(Host::new("container", "", "aaaa-aaaa")));
        assert!(!includes(Host::new("node8.example", "1111", "bbbb-bbbb")));
        assert!(!includes(Host::new("node7.example", "2222", "bbbb-bbbb")));
        assert!(!host.includes(&host.name));

        let twins = ["aaaa", "bbbb"].map(|boot| Host::new("worker", "\n", boot));
        assert!(!twins[0].includes(&twins[1].tag()));
        let macs = ["one", "two"].map(|name| Host::new(name, "", ""));
        assert!(macs[0].includes(&macs[0].tag()) && !macs[0].includes(&macs[1].tag()));
    }
}

//! The simulated device's memory, and the work that waits in its streams.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::io::Write;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Instant;

use crate::ptx::Kernel;
use crate::warp::Warp;

const GARBAGE: u8 = 0xA7;

/// With the numbers of `CUresult`.
#[derive(Clone, Copy)]
pub enum Failure {
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    NoDevice = 100,
    InvalidContext = 201,
    InvalidPtx = 218,
    IllegalAddress = 700,
    IllegalInstruction = 715,
    MisalignedAddress = 716,
    LaunchFailed = 719,
}

pub type Status<T = ()> = Result<T, Failure>;

pub fn setting<T: FromStr>(name: &str) -> Option<T> {
    let settings = std::env::var("SIMULATED_GPU").ok()?;
    settings.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

pub fn log(line: Arguments<'_>) {
    if let Some(path) = setting::<String>("log") {
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

/// Addresses on the host are `usize`, and those on the device `u64`.
pub enum Work {
    Fill { to: u64, value: u8, bytes: usize },
    Copy { to: u64, from: u64, bytes: usize },
    In { to: u64, from: usize, bytes: usize },
    Out { to: usize, from: u64, bytes: usize },
    Launch { kernel: Arc<Kernel>, blocks: u32, threads: u32, arguments: Vec<u64> },
}

/// Allocations by their address. They are far apart, so that no stray access meets another.
pub struct Memory(BTreeMap<u64, Vec<u8>>);

impl Memory {
    pub fn at(&mut self, address: u64, bytes: usize) -> Status<&mut [u8]> {
        let before = self.0.range_mut(..=address).next_back();
        let found = before.and_then(|(start, data)| data.get_mut((address - start) as usize..));
        found.and_then(|rest| rest.get_mut(..bytes)).ok_or(Failure::IllegalAddress)
    }
}

pub struct Device {
    /// A failure of its work stays.
    pub health: Status,
    memory: Memory,
    allocations: u64,
    pinned: BTreeMap<usize, Vec<u64>>,
    streams: Vec<Vec<Work>>,
    /// The launches and copies so far, and when the first was.
    done: u64,
    began: Option<Instant>,
}

impl Device {
    pub const fn new() -> Self {
        Self {
            health: Ok(()),
            memory: Memory(BTreeMap::new()),
            allocations: 0,
            pinned: BTreeMap::new(),
            streams: Vec::new(),
            done: 0,
            began: None,
        }
    }

    pub fn total() -> usize {
        setting("memory").unwrap_or(1 << 30)
    }

    pub fn free(&self) -> usize {
        Self::total() - self.memory.0.values().map(Vec::len).sum::<usize>()
    }

    pub fn allocate(&mut self, bytes: usize) -> Status<u64> {
        if bytes == 0 || bytes > self.free() {
            return Err(if bytes == 0 { Failure::InvalidValue } else { Failure::OutOfMemory });
        }
        self.allocations += 1;
        self.memory.0.insert(self.allocations << 40, vec![GARBAGE; bytes]);
        Ok(self.allocations << 40)
    }

    pub fn release(&mut self, address: u64) -> Status {
        self.memory.0.remove(&address).map(drop).ok_or(Failure::InvalidValue)
    }

    pub fn pin(&mut self, bytes: usize) -> usize {
        let mut words = vec![u64::from_le_bytes([GARBAGE; 8]); bytes.div_ceil(8)];
        let address = words.as_mut_ptr() as usize;
        self.pinned.insert(address, words);
        address
    }

    pub fn unpin(&mut self, address: usize) -> Status {
        self.pinned.remove(&address).map(drop).ok_or(Failure::InvalidValue)
    }

    pub fn new_stream(&mut self) -> usize {
        self.streams.push(Vec::new());
        self.streams.len()
    }

    pub fn queue(&mut self, stream: usize, work: Work) -> Status {
        self.streams.get_mut(stream.wrapping_sub(1)).ok_or(Failure::InvalidValue)?.push(work);
        Ok(())
    }

    pub fn wait(&mut self, stream: usize) -> Status {
        let queue = self.streams.get_mut(stream.wrapping_sub(1)).ok_or(Failure::InvalidValue)?;
        self.health = std::mem::take(queue).into_iter().try_for_each(|work| self.perform(work));
        self.health
    }

    fn perform(&mut self, work: Work) -> Status {
        self.done += 1;
        let age = self.began.get_or_insert_with(Instant::now).elapsed().as_millis();
        if setting("fail_at") == Some(self.done)
            || setting("fail_after").is_some_and(|it: u128| age >= it)
        {
            return Err(Failure::LaunchFailed);
        }
        let memory = &mut self.memory;
        match work {
            Work::Fill { to, value, bytes } => memory.at(to, bytes)?.fill(value),
            Work::Copy { to, from, bytes } => {
                let data = memory.at(from, bytes)?.to_vec();
                memory.at(to, bytes)?.copy_from_slice(&data);
            }
            // SAFETY: the caller has these bytes, and keeps them until it has waited.
            Work::In { to, from, bytes } => unsafe {
                memory.at(to, bytes)?.as_mut_ptr().copy_from(from as *const u8, bytes);
            },
            // SAFETY: likewise.
            Work::Out { to, from, bytes } => unsafe {
                (to as *mut u8).copy_from(memory.at(from, bytes)?.as_ptr(), bytes);
            },
            Work::Launch { kernel, blocks, threads, arguments } => {
                let mut warp = Warp::new(&kernel, &arguments, setting("wrong") == Some(1));
                let warps = blocks * threads / 32;
                for index in 0..warps {
                    // No kernel may count on the order of its warps.
                    let index = if self.done.is_multiple_of(3) { warps - 1 - index } else { index };
                    warp.run(32 * index, threads, memory)?;
                }
            }
        }
        Ok(())
    }
}

//! Surviving a mapped file whose pages cannot be had.
//!
//! Touching a page that is past the end of its file, or for which the disk has no room, raises
//! SIGBUS. The handler here puts zeros in place of the whole map and notes the fault, so the work
//! goes on harmlessly until its owner asks. Any other SIGBUS goes to the handler from before.
//!
//! The handler may interrupt anything, so it takes no lock and allocates nothing.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

use super::fork::PerProcess;

/// The record of one map. Records are reused and never freed, so the handler can always read them.
#[derive(Default)]
struct Region {
    next: Option<&'static Region>,
    is_taken: AtomicBool,
    /// It is odd while the other fields describe a map, and grows whenever that starts or ends.
    version: AtomicUsize,
    start: AtomicUsize,
    end: AtomicUsize,
    is_writable: AtomicBool,
    /// Set before the zeros are in place, so that whoever has read them finds it set.
    has_faulted: AtomicBool,
    /// Set once they are.
    is_replaced: AtomicBool,
}

static NEWEST_REGION: AtomicPtr<Region> = AtomicPtr::new(std::ptr::null_mut());
static EARLIER_ACTION: AtomicPtr<libc::sigaction> = AtomicPtr::new(std::ptr::null_mut());

/// What one of those two points to.
fn leaked<T>(pointer: *mut T) -> Option<&'static T> {
    // SAFETY: both only ever hold null or a leaked box, which is not changed once it is there.
    unsafe { pointer.as_ref() }
}

impl Region {
    fn all() -> impl Iterator<Item = &'static Self> {
        std::iter::successors(leaked(NEWEST_REGION.load(SeqCst)), |region| region.next)
    }

    fn take() -> &'static Self {
        loop {
            if let Some(free) = Self::all().find(|region| !region.is_taken.swap(true, SeqCst)) {
                return free;
            }
            let newest = NEWEST_REGION.load(SeqCst);
            let added = Box::leak(Box::new(Self { next: leaked(newest), ..Self::default() }));
            let _another_thread_may_have_added_one =
                NEWEST_REGION.compare_exchange(newest, added, SeqCst, SeqCst);
        }
    }

    /// `None` if it describes no map, or has changed while it was read.
    fn addresses(&self) -> Option<Range<usize>> {
        let version = self.version.load(SeqCst);
        let addresses = self.start.load(SeqCst)..self.end.load(SeqCst);
        (version % 2 == 1 && version == self.version.load(SeqCst)).then_some(addresses)
    }

    /// Returns false if the system refuses.
    fn replace_by_zeros(&self, addresses: Range<usize>) -> bool {
        self.has_faulted.store(true, SeqCst);
        // Private memory that can be written counts against `ulimit -d`, and shared memory does not.
        let (protection, sharing) = if self.is_writable.load(SeqCst) {
            (ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED)
        } else {
            (ProtFlags::READ, MapFlags::PRIVATE)
        };
        let start = std::ptr::without_provenance_mut(addresses.start);
        let flags = sharing | MapFlags::FIXED | MapFlags::NORESERVE;
        // SAFETY: the range is exactly a map of ours, which its guard does not outlive. It holds
        // only words, for which any value is valid.
        let is_replaced =
            unsafe { mmap_anonymous(start, addresses.len(), protection, flags) }.is_ok();
        self.is_replaced.fetch_or(is_replaced, SeqCst);
        is_replaced
    }
}

/// Catches the faults in one map. It must be dropped before the map is.
pub(super) struct FaultGuard(&'static Region);

impl FaultGuard {
    pub fn new(map: &memmap2::MmapRaw, writable: bool) -> Self {
        static INSTALLED: PerProcess<()> = PerProcess::new(install_handler);
        *INSTALLED;
        let region = Region::take();
        region.start.store(map.as_ptr().addr(), SeqCst);
        region.end.store(map.as_ptr().addr() + map.len(), SeqCst);
        region.is_writable.store(writable, SeqCst);
        region.has_faulted.store(false, SeqCst);
        region.is_replaced.store(false, SeqCst);
        region.version.fetch_add(1, SeqCst);
        Self(region)
    }

    pub fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }

    /// Whether shared memory has taken the place of the file. Its pages last until they are removed.
    #[cfg(target_os = "linux")]
    pub fn is_shared_memory(&self) -> bool {
        self.0.is_replaced.load(SeqCst) && self.0.is_writable.load(SeqCst)
    }
}

impl Drop for FaultGuard {
    fn drop(&mut self) {
        self.0.version.fetch_add(1, SeqCst);
        self.0.is_taken.store(false, SeqCst);
    }
}

fn install_handler() {
    let earlier = set_handler(on_signal as Handler as usize);
    // A forked child has inherited both the handler and the action from before it.
    if earlier.sa_sigaction != on_signal as Handler as usize {
        EARLIER_ACTION.store(Box::leak(Box::new(earlier)), SeqCst);
    }
}

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// `handler` is a [`Handler`] or `SIG_DFL`. Returns the action from before.
fn set_handler(handler: libc::sighandler_t) -> libc::sigaction {
    // SAFETY: all zeros are a valid `sigaction`, and the handler is of the kind that `SA_SIGINFO`
    // asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        let mut earlier = action;
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(libc::SIGBUS, &action, &mut earlier);
        earlier
    }
}

/// An instruction that faulted runs again when this returns.
extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`, which for these codes has an address.
    let address = unsafe {
        let is_fault = (libc::BUS_ADRALN..=libc::BUS_OBJERR).contains(&(*info).si_code);
        is_fault.then(|| (*info).si_addr().addr())
    };
    let guarded = address.and_then(|address| {
        let mut maps = Region::all().filter_map(|region| Some((region, region.addresses()?)));
        maps.find(|(_, addresses)| addresses.contains(&address))
    });
    if let Some((region, addresses)) = guarded {
        if !region.replace_by_zeros(addresses) {
            exit_at_once();
        }
        return;
    }
    pass_on(signal, info, context, address.is_some());
}

/// Does what the action from before would have done.
fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void, is_fault: bool) {
    let earlier = leaked(EARLIER_ACTION.load(SeqCst));
    match earlier.map_or((libc::SIG_DFL, 0), |action| (action.sa_sigaction, action.sa_flags)) {
        (libc::SIG_IGN, _) if !is_fault => {}
        (libc::SIG_IGN | libc::SIG_DFL, _) => {
            set_handler(libc::SIG_DFL);
            let _ = rustix::process::kill_process(
                rustix::process::getpid(),
                rustix::process::Signal::BUS,
            );
        }
        (handler, flags) => {
            // SAFETY: the system returned this handler, and its flags say of which kind it is.
            unsafe {
                if flags & libc::SA_SIGINFO == 0 {
                    std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal);
                } else {
                    std::mem::transmute::<usize, Handler>(handler)(signal, info, context);
                }
            }
            // Rust's own handler restores the default action, for a fault to come again and end the
            // process. A signal that was sent does not come again, and the maps still need a guard.
            if !is_fault {
                set_handler(on_signal as Handler as usize);
            }
        }
    }
}

/// With no memory to put in place of the map, the instruction can never succeed.
fn exit_at_once() -> ! {
    const MESSAGE: &str = "error: a mapped file was cut short, or its disk is full or has failed, \
        and there is no memory with which to go on\n";
    // SAFETY: both calls are allowed in a handler, and the pointer is valid for its length.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(1)
    }
}

//! Telling a forked child from its parent.
//!
//! A child has only the thread that forked, so a lock that another thread held stays locked in it
//! for ever. It also inherits files and shared maps that its parent goes on using. So every static
//! that can be locked is a [`PerProcess`], and whatever owns a working file notes its [`Process`].

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// A line of descendants must be this long before one meets an ancestor's statics again.
const SLOTS: usize = 32;

/// It grows only in a new child, so it differs from that of each ancestor.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// This process or one of its ancestors. Unlike a process id, it is known without a system call.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Process(usize);

impl Process {
    #[inline]
    pub fn this() -> Self {
        extern "C" fn count() {
            FORKS.fetch_add(1, Relaxed);
        }
        static COUNTING: ForkHook = ForkHook::in_child(count);
        COUNTING.install();
        Self(FORKS.load(Relaxed))
    }

    #[inline]
    pub fn is_this(self) -> bool {
        self.0 == FORKS.load(Relaxed)
    }
}

/// A function that `fork` calls. Threads that race to install it may have it called more than once.
pub(crate) struct ForkHook {
    before: Option<unsafe extern "C" fn()>,
    in_child: Option<unsafe extern "C" fn()>,
    is_installed: AtomicBool,
}

impl ForkHook {
    /// The fork waits until `hook` has returned in the parent.
    #[cfg(target_arch = "x86_64")]
    pub const fn before(hook: extern "C" fn()) -> Self {
        Self { before: Some(hook), in_child: None, is_installed: AtomicBool::new(false) }
    }

    const fn in_child(hook: extern "C" fn()) -> Self {
        Self { before: None, in_child: Some(hook), is_installed: AtomicBool::new(false) }
    }

    #[inline]
    pub fn install(&self) {
        if !self.is_installed.load(Acquire) {
            // SAFETY: the hooks are safe functions. They are what keeps a child from writing to
            // its parent's maps, and from waiting for its parent's code generator.
            unsafe { libc::pthread_atfork(self.before, None, self.in_child) };
            self.is_installed.store(true, Release);
        }
    }
}

/// A static that is made on first use, and again in each forked child.
pub(crate) struct PerProcess<T> {
    slots: [OnceLock<Box<T>>; SLOTS],
    make: fn() -> T,
}

impl<T> PerProcess<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self { slots: [const { OnceLock::new() }; SLOTS], make }
    }
}

impl<T> Deref for PerProcess<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.slots[Process::this().0 % SLOTS].get_or_init(|| Box::new((self.make)()))
    }
}

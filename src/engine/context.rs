//! What every engine needs besides the cells.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::Control;
use crate::cells::Workspace;
use crate::error::Error;
use crate::kernel::{Backend, Kernel, KernelKind};
use crate::rule::Rule;

#[derive(Clone)]
pub(super) struct Context {
    pub rule: Rule,
    pub backend: Backend,
    /// That rule on that back end, once an engine has asked for it.
    kernel: Arc<OnceLock<Kernel>>,
    pub threads: usize,
    /// That of the cells, on which random updates depend.
    pub generation: u64,
    pub workspace: Workspace,
    pub control: Control,
    /// Whether the caller reads the cells between calls, which copies any working form each time.
    pub is_watched: bool,
    /// Whether an engine that counts its cells must count the births too.
    pub counts_births: bool,
    /// What is said of the GPU's first failure, and whether the caller has taken that.
    gpu_failure: Arc<(OnceLock<String>, AtomicBool)>,
}

impl Context {
    /// One thread.
    pub fn new(rule: Rule, backend: Backend, workspace: Workspace) -> Self {
        let control = Control::default();
        Self {
            rule,
            backend,
            kernel: Arc::default(),
            threads: 1,
            generation: 0,
            workspace,
            control,
            is_watched: false,
            counts_births: false,
            gpu_failure: Arc::default(),
        }
    }

    pub fn on_one_thread(&self) -> Self {
        Self { threads: 1, ..self.clone() }
    }

    /// The part of some working `memory` that rings may take. Counting births keeps half as much again.
    pub fn for_rings(&self, memory: u64) -> u64 {
        if self.counts_births { memory / 3 * 2 } else { memory }
    }

    /// The rule's range must be 1.
    #[inline]
    pub fn kernel(&self) -> &Kernel {
        self.kernel.get_or_init(|| Kernel::new(self.rule.table(), self.backend))
    }

    /// The kind of code that last ran, if any has.
    pub fn kernel_kind(&self) -> Option<KernelKind> {
        self.kernel.get()?.last_kind()
    }

    /// Says, once for a simulation and all its forks, that the CPU takes over.
    pub fn report_gpu_failure(&self, error: &Error) {
        self.gpu_failure.0.get_or_init(|| {
            let text = format!("the GPU has failed, so the run goes on with the CPU: {error}");
            // Every later board of a sweep meets the same failure.
            static IS_LOGGED: AtomicBool = AtomicBool::new(false);
            let is_own = error.rank().is_none_or(|rank| rank == self.workspace.ranks.rank());
            if is_own && !IS_LOGGED.swap(true, Relaxed) {
                log::warn!("{text}");
            }
            text
        });
    }

    pub fn has_gpu_failed(&self) -> bool {
        self.gpu_failure.0.get().is_some()
    }

    pub fn take_gpu_failure(&self) -> Option<String> {
        let (text, is_taken) = &*self.gpu_failure;
        text.get().filter(|_| !is_taken.swap(true, Relaxed)).cloned()
    }

    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
        self.kernel = Arc::default();
    }

    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
        self.kernel = Arc::default();
    }

    /// Replaces the kernel with another for the same rule and back end.
    #[cfg(test)]
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.kernel = Arc::new(kernel.into());
    }
}

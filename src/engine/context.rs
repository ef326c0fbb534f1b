//! What every engine needs besides the cells.

use super::Control;
use crate::board::Workspace;
use crate::kernel::Backend;
use crate::rule::Rule;

#[derive(Clone)]
pub(super) struct Context {
    pub rule: Rule,
    pub backend: Backend,
    pub threads: usize,
    pub workspace: Workspace,
    pub control: Control,
}

impl Context {
    /// One thread on the widest back end.
    pub fn new(rule: Rule, workspace: Workspace) -> Self {
        Self {
            rule,
            backend: Backend::default(),
            threads: 1,
            workspace,
            control: Control::default(),
        }
    }
}

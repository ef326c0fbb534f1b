//! Doubts about a file that was read or drawn all the same.

use std::fmt::{self, Display};

use super::{Remedy, remedy};

/// What sort of thing is doubtful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// The file may be cut short.
    Truncated,
    /// A part of the file, or of what was asked of a picture, was passed over.
    Ignored,
    /// The file may have been meant in another way than it was read.
    Ambiguous,
    /// Turned cells will not evolve as they did before.
    Asymmetric,
}

/// Something doubtful in a file, which prints as the cause and any remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    cause: String,
    remedies: Vec<Remedy>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string(), remedies: Vec::new() }
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// What sort of thing is doubtful.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The changes to the options that would settle it.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The whole message, with each remedy as `wording` puts it.
    pub fn describe(&self, wording: impl Fn(Remedy) -> String) -> String {
        remedy::append(&self.cause, self.remedies(), wording)
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.describe(|remedy| remedy.to_string()))
    }
}

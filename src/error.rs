//! The one error type.

use std::fmt::{self, Display};
use std::io;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused a read or a write. [`source`](std::error::Error::source) has the cause.
    Io,
    /// A file or a value is malformed, or asks for something impossible.
    Invalid,
    /// The job needs more memory or disk than it may use.
    TooLarge,
    /// The run was cancelled. Its universe is whole, at the generation that it had reached.
    Cancelled,
}

/// A failure, which prints as the file, the place in it and the cause.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    place: Option<String>,
    cause: String,
    source: Option<io::Error>,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self(Box::new(Details { kind, file: None, place: None, cause, source: None }))
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn too_large(cause: impl Display) -> Self {
        Self::new(ErrorKind::TooLarge, cause)
    }

    /// A system error, with what was being attempted.
    pub(crate) fn io(attempt: impl Display, source: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, format_args!("{attempt}: {source}"));
        error.0.source = Some(source);
        error
    }

    /// Says what was being attempted, if this is a bare system error.
    pub(crate) fn while_attempting(mut self, attempt: &str) -> Self {
        if self.0.source.as_ref().is_some_and(|source| source.to_string() == self.0.cause) {
            self.0.cause = format!("{attempt}: {}", self.0.cause);
        }
        self
    }

    /// Whether the reader of a pipe has gone, which is no failure of ours.
    #[cfg(feature = "cli")]
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.0.source.as_ref().is_some_and(|source| source.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Names the file, unless code closer to the fault already has.
    pub(crate) fn in_file(mut self, file: impl Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the place, unless code closer to the fault already has.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        if self.0.file.is_none() {
            self.0.place.get_or_insert_with(|| place.to_string());
        }
        self
    }
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, &source);
        error.0.source = Some(source);
        error
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.0.file, &self.0.place].into_iter().flatten() {
            write!(out, "{part}: ")?;
        }
        out.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

/// Users' text as it may appear in a message: quoted, short and free of control characters.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(LONGEST).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    format!(
        "`{}{more}`",
        shown.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'")
    )
}

/// A number of bytes for a message, such as `1.5 GiB`.
pub(crate) fn bytes(count: impl Into<u128>) -> String {
    let (mut amount, mut unit) = (count.into() as f64, "bytes");
    for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
        if amount >= 1024.0 {
            (amount, unit) = (amount / 1024.0, larger);
        }
    }
    format!("{} {unit}", format!("{amount:.1}").trim_end_matches(".0"))
}

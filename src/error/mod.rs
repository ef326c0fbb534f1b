//! The one error type, and the warnings and remedies that go with it.

mod remedy;
mod warning;

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

pub use self::remedy::Remedy;
pub use self::warning::{Warning, WarningKind};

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
    /// The job needs more memory than it may use.
    TooLarge,
    /// The run was cancelled. Its universe is whole, at the generation that it had reached.
    Cancelled,
    /// The options do not go together, or this build lacks one of them.
    Unsupported,
    /// The job would need more disk space than is free, or a larger file than is allowed.
    NoSpace,
    /// A fixed limit of lifegrid's or of a format is passed, so more memory or disk would not help.
    OutOfRange,
    /// No GPU can be used. The cells are as they were, and another engine can step them.
    Gpu,
}

impl ErrorKind {
    /// In the order of their numbers, which is how they travel between ranks.
    pub(crate) const ALL: [Self; 8] = [
        Self::Io,
        Self::Invalid,
        Self::TooLarge,
        Self::Cancelled,
        Self::Unsupported,
        Self::NoSpace,
        Self::OutOfRange,
        Self::Gpu,
    ];
}

/// A failure, which prints as the file, the place in it, the cause and any remedies.
///
/// A front end can put the remedies in its own words:
///
/// ```
/// use lifegrid::{Loader, Remedy, Topology};
///
/// let error = Loader::new().topology(Topology::Torus).read(&b"3o!"[..]).unwrap_err();
/// assert_eq!(error.remedies(), [Remedy::GiveSize]);
/// assert_eq!(error.describe(|_| "pass size=".into()), "a torus needs a size; pass size=");
/// ```
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    rank: Option<usize>,
    file: Option<String>,
    place: Option<String>,
    cause: String,
    remedies: Vec<Remedy>,
    kept_file: Option<PathBuf>,
    source: Option<io::Error>,
}

impl Error {
    /// An error of the caller's own, such as one from an [`Observer`](crate::Observer).
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            rank: None,
            file: None,
            place: None,
            cause: cause.to_string(),
            remedies: Vec::new(),
            kept_file: None,
            source: None,
        }))
    }

    /// A system error, with what was being attempted, such as "cannot open it".
    pub fn io(attempt: impl Display, source: io::Error) -> Self {
        Self::from(source).with_context(attempt)
    }

    /// Names the file, unless code closer to the fault already has.
    #[must_use]
    pub fn in_file(mut self, file: impl Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The changes to the options that may help. Each is an alternative to the others.
    pub fn remedies(&self) -> &[Remedy] {
        &self.0.remedies
    }

    /// The same error, for a caller whose users have none of the options that its remedies name.
    #[doc(hidden)]
    #[must_use]
    pub fn without_remedies(mut self) -> Self {
        self.0.remedies.clear();
        self
    }

    /// The whole message, with each remedy as `wording` puts it.
    pub fn describe(&self, wording: impl Fn(Remedy) -> String) -> String {
        let rank = self.0.rank.filter(|&rank| rank > 0).map(|rank| format!("on rank {rank}"));
        let mut message = String::new();
        for part in [&rank, &self.0.file, &self.0.place].into_iter().flatten() {
            message += part;
            message += ": ";
        }
        message += &remedy::append(&self.0.cause, &self.0.remedies, wording);
        if let Some(path) = self.kept_file() {
            message += &format!("; the data is kept in `{}`", path.display());
        }
        printable(message)
    }

    /// Where a file is kept that was written but could not be given its name.
    pub fn kept_file(&self) -> Option<&Path> {
        self.0.kept_file.as_deref()
    }

    /// Whether the reader of a pipe has gone, as `head` does once it has enough.
    pub fn is_closed_pipe(&self) -> bool {
        self.0.source.as_ref().is_some_and(|source| source.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Whether a disk or a quota has run out, or would have.
    pub(crate) fn is_lack_of_disk(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        let kind = self.0.source.as_ref().map(io::Error::kind);
        self.kind() == ErrorKind::NoSpace || matches!(kind, Some(StorageFull | QuotaExceeded))
    }

    /// Whether the cells were too many or too far apart, so that another way with them may succeed.
    pub(crate) fn is_about_size(&self) -> bool {
        matches!(self.kind(), ErrorKind::TooLarge | ErrorKind::NoSpace | ErrorKind::OutOfRange)
    }

    /// The rank of a cluster on which this arose, if the others did not meet it by themselves.
    /// They get a copy with the same kind and message, but no source or remedies.
    pub fn rank(&self) -> Option<usize> {
        self.0.rank
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn too_large(cause: impl Display) -> Self {
        Self::new(ErrorKind::TooLarge, cause)
    }

    /// `foreseen` is how the system would refuse the write.
    pub(crate) fn no_space(cause: impl Display, foreseen: impl Into<io::Error>) -> Self {
        let mut error = Self::new(ErrorKind::NoSpace, cause);
        error.0.source = Some(foreseen.into());
        error
    }

    pub(crate) fn out_of_range(cause: impl Display) -> Self {
        Self::new(ErrorKind::OutOfRange, cause)
    }

    pub(crate) fn unsupported(cause: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedies.push(remedy);
        self
    }

    pub(crate) fn with_kept_file(mut self, path: PathBuf) -> Self {
        self.0.kept_file = Some(path);
        self
    }

    /// Puts `context` and a colon before the cause.
    pub(crate) fn with_context(mut self, context: impl Display) -> Self {
        self.0.cause = format!("{context}: {}", self.0.cause);
        self
    }

    /// Puts `note` after the cause, in brackets.
    pub(crate) fn with_note(mut self, note: impl Display) -> Self {
        self.0.cause = format!("{} ({note})", self.0.cause);
        self
    }

    /// Says what was being attempted, if this is a bare system error.
    pub(crate) fn while_attempting(self, attempt: &str) -> Self {
        let bare = self.0.source.as_ref().is_some_and(|source| source.to_string() == self.0.cause);
        if bare { self.with_context(attempt) } else { self }
    }

    /// Names the place, unless code closer to the fault already has.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        if self.0.file.is_none() {
            self.0.place.get_or_insert_with(|| place.to_string());
        }
        self
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    pub(crate) fn on_rank(mut self, rank: usize) -> Self {
        self.0.rank.get_or_insert(rank);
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
        out.write_str(&self.describe(|remedy| remedy.to_string()))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

/// `text` with an escape in place of each character that a terminal would obey, as a file's name may
/// have them. The messages of errors have been through this.
///
/// ```
/// assert_eq!(lifegrid::printable("été\x1b[2J\n.rle"), r"été\u{1b}[2J\n.rle");
/// ```
#[doc(hidden)]
pub fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for sign in text.to_string().chars() {
        let reorders = matches!(sign, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if sign.is_control() || reorders {
            shown.extend(sign.escape_default());
        } else {
            shown.push(sign);
        }
    }
    shown
}

/// Users' text as it may appear in a message: quoted, short and free of control characters.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(LONGEST).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    let escaped = shown.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
    format!("`{escaped}{more}`")
}

/// A number of bytes for a message, such as `1.5 GiB`.
pub(crate) fn bytes(count: impl Into<u128>) -> String {
    let mut amount = count.into() as f64;
    let mut unit = "bytes";
    for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"] {
        if amount >= 1024.0 {
            amount /= 1024.0;
            unit = larger;
        }
    }
    format!("{} {unit}", format!("{amount:.1}").trim_end_matches(".0"))
}

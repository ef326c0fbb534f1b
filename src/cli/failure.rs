//! Why a command did not succeed, and the exit status that says so.

use lifegrid::{Error, ErrorKind};

use super::messages::{is_from_elsewhere, say, say_error};

pub(super) type Outcome<T = ()> = Result<T, Failure>;

pub(super) enum Failure {
    Failed(Error),
    /// Flags that do not go together.
    Usage(String),
    /// The command has already said why, and this is its exit status.
    Reported(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Says what went wrong, if anything, and returns the exit status.
pub(super) fn report(outcome: Outcome) -> u8 {
    match outcome {
        Ok(()) => 0,
        Err(Failure::Failed(error)) => report_error(&error),
        Err(Failure::Usage(message)) => {
            say(format_args!("error: {message}"));
            2
        }
        Err(Failure::Reported(status)) => status,
    }
}

/// Says what went wrong, and returns the exit status. A closed pipe is no failure of ours.
pub(super) fn report_error(error: &Error) -> u8 {
    if error.is_closed_pipe() || is_from_elsewhere(error) {
        return 0;
    }
    say_error("error", error);
    if error.kind() == ErrorKind::Unsupported { 2 } else { 1 }
}

/// The outcome of a command that has said all there is to say, and is to exit with `status`.
pub(super) fn with_status(status: u8) -> Outcome {
    if status == 0 { Ok(()) } else { Err(Failure::Reported(status)) }
}

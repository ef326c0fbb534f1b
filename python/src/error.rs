//! The library's errors as Python's exceptions, and its remedies as Python's arguments.

use std::error::Error as _;
use std::io;

use lifegrid::{Error, ErrorKind, Format, Remedy};
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};

pub fn exception(error: Error) -> PyErr {
    let message = error.describe(wording);
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    if source.is_some_and(|source| source.kind() == io::ErrorKind::OutOfMemory) {
        return PyMemoryError::new_err(message);
    }
    match (error.kind(), source.and_then(io::Error::raw_os_error)) {
        // Python picks a subclass by the number, and prints the number itself.
        (ErrorKind::Io | ErrorKind::NoSpace, Some(number)) => {
            PyOSError::new_err((number, message.replace(&format!(" (os error {number})"), "")))
        }
        (ErrorKind::Io | ErrorKind::NoSpace, None) => PyOSError::new_err(message),
        (ErrorKind::TooLarge, _) => PyMemoryError::new_err(message),
        (ErrorKind::Gpu, _) => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, cause)
}

pub fn wording(remedy: Remedy) -> String {
    match remedy {
        Remedy::RaiseMemory => "pass a larger memory=".into(),
        Remedy::LowerMemory => "try a smaller memory=".into(),
        Remedy::GiveSize => "give a board with size=".into(),
        Remedy::GiveSizeAndTopology => "pass both size= and topology=".into(),
        Remedy::EnlargeBoard { width, height } => format!("size=({width}, {height}) would hold it"),
        Remedy::SearchLonger => "pass more generations=".into(),
        Remedy::UseTiles => "pass engine='tiles'".into(),
        Remedy::UseHashLife => "pass engine='hashlife'".into(),
        Remedy::NameFormat => format!("name it with format= ({})", format_names()),
        Remedy::ReadAsCoordinates => {
            "pass format='coords' if it lists live cells as x and y".into()
        }
        Remedy::ReadAsCsv => "pass format='csv' if it is a grid in which all but 0 is alive".into(),
        Remedy::ReadAsText => "if it is a live cell, pass format='txt'".into(),
        Remedy::ReadAsCsvBelow { lines } => {
            format!("pass format='csv', skip_lines={lines} if all but 0 is alive below a header")
        }
        Remedy::NameAlive => "name the sign for a live cell with alive=".into(),
        Remedy::SkipLines { count } => format!("pass over the top with skip_lines={count}"),
        Remedy::PlaceAt { x, y } => format!("at=({x}, {y}) would put it on the board"),
        Remedy::CountFromCorner => "if it counts from the corner, pass at=(0, 0)".into(),
        Remedy::UseBoard { width, height, corner } => {
            format!("size=({width}, {height}), at=({corner}, {corner}) would put the cells on it")
        }
        Remedy::Invert => "if the dark cells are the live ones, pass invert=True".into(),
        Remedy::DrawPicture => "picture() makes a smaller image".into(),
        Remedy::LowerCellSize { pixels } => format!("pass a cell_size= of at most {pixels}"),
        Remedy::RaiseCellSize { pixels } => format!("pass a cell_size= of at least {pixels}"),
        Remedy::OmitCellSize => "leave out cell_size=".into(),
        Remedy::ReadAsStates => "pass the rule= if they are its states".into(),
        Remedy::ChooseRule => "pass a rule= with that many states".into(),
        Remedy::ShrinkRegion => "pass a smaller region=".into(),
        Remedy::ReplaceCheckpoint => "remove it, or pass another checkpoint=".into(),
        Remedy::RecordLessOften { every } => format!("pass every={every} or more"),
        Remedy::KeepOnBoard => "pass topology='plane'".into(),
        Remedy::RunToGoal => "leave out stop_when_stable=".into(),
        // The rest involve no argument.
        other => other.to_string(),
    }
}

pub fn format_names() -> String {
    Format::ALL.iter().map(Format::to_string).collect::<Vec<_>>().join(", ")
}

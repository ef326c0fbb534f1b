//! What the command says: data on standard output, and all else on standard error.
//!
//! The library names no flag. This is where its remedies become the command's.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use lifegrid::{Error, Format, Output, Remedy, Result, printable};
use serde::Serialize;

/// This process's rank in a cluster. Rank 0 does the talking.
static RANK: AtomicUsize = AtomicUsize::new(0);

pub(super) fn set_rank(rank: usize) {
    RANK.store(rank, Ordering::Relaxed);
}

pub(super) fn rank() -> usize {
    RANK.load(Ordering::Relaxed)
}

/// Writes a line to standard error.
pub(super) fn say(message: impl Display) {
    if rank() == 0 {
        write_line(message);
    }
}

/// Writes a line while a terminal's last one may hold a progress bar or a `^C`.
pub(super) fn interject(message: impl Display) {
    if rank() == 0 && io::stderr().is_terminal() {
        let _ = console::Term::stderr().clear_line();
    }
    say(message);
}

/// Writes a warning, which `--quiet` does not silence.
pub(super) fn warn(message: impl Display) {
    say(format_args!("warning: {message}"));
}

/// Shows the library's warnings, and whatever else `RUST_LOG` asks for.
pub(super) fn start_logging() {
    let mut logger = env_logger::Builder::new();
    logger.filter_level(log::LevelFilter::Warn).parse_default_env();
    logger.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", printable(record.args())),
        _ => writeln!(out, "{}: {}", record.target(), printable(record.args())),
    });
    logger.init();
}

/// Whether `error` is a copy of one that another rank has met, and will report.
pub(super) fn is_from_elsewhere(error: &Error) -> bool {
    error.rank().is_some_and(|origin| origin != rank())
}

/// Writes `error` after a `label`. In a cluster, the rank that met it does so.
pub(super) fn say_error(label: &str, error: &Error) {
    if error.rank().unwrap_or(0) == rank() {
        write_line(format_args!("{label}: {}", describe(error)));
    }
}

/// A failure to write to standard error has nowhere to be reported.
fn write_line(message: impl Display) {
    let _ = io::stderr().write_all(format!("{}\n", printable(message)).as_bytes());
}

/// Writes a line of data to standard output.
pub(super) fn print(text: impl Display) -> Result<()> {
    Output::stdout().write(|out| Ok(writeln!(out, "{text}")?))
}

/// Writes a line of JSON to standard output.
pub(super) fn print_json(value: &impl Serialize) -> Result<()> {
    Output::stdout().write(|out| {
        // JSON comes a few bytes at a time, which is slow through a trait object.
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
        writeln!(out)?;
        Ok(out.flush()?)
    })
}

pub(super) fn describe(error: &Error) -> String {
    error.describe(wording)
}

pub(super) fn wording(remedy: Remedy) -> String {
    match remedy {
        Remedy::RaiseMemory => "raise --memory".into(),
        Remedy::LowerMemory => "try a lower --memory".into(),
        Remedy::GiveSize => "give a board with --size".into(),
        Remedy::GiveSizeAndTopology => "give both with --size and --topology".into(),
        Remedy::EnlargeBoard { width, height } => format!("--size {width}x{height} would hold it"),
        Remedy::SearchLonger => "-g allows more".into(),
        Remedy::UseTiles => "use --engine tiles".into(),
        Remedy::UseHashLife => "use --engine hashlife".into(),
        Remedy::NameFormat => format!("name it with --from ({})", format_names()),
        Remedy::ReadAsCoordinates => "use --from coords if it lists live cells as x and y".into(),
        Remedy::ReadAsCsv => "use --from csv if it is a grid in which all but 0 is alive".into(),
        Remedy::ReadAsText => "if it is a live cell, use --from txt".into(),
        Remedy::ReadAsCsvBelow { lines } => {
            format!("use --from csv --skip-lines {lines} if all but 0 is alive below a header")
        }
        Remedy::NameAlive => "name the sign for a live cell with --alive".into(),
        Remedy::SkipLines { count } => format!("pass over the top with --skip-lines {count}"),
        Remedy::PlaceAt { x, y } => format!("--at {x},{y} would put it on the board"),
        Remedy::CountFromCorner => "if it counts from the corner, use --at 0,0".into(),
        Remedy::UseBoard { width, height, corner } => {
            format!("--size {width}x{height} --at {corner},{corner} would put the cells on it")
        }
        Remedy::Invert => "if the dark cells are the live ones, use --invert".into(),
        Remedy::DrawPicture => "`lifegrid show` makes a smaller picture".into(),
        Remedy::LowerCellSize { pixels } => format!("use a --cell-size of at most {pixels}"),
        Remedy::RaiseCellSize { pixels } => format!("use a --cell-size of at least {pixels}"),
        Remedy::OmitCellSize => "leave out --cell-size".into(),
        Remedy::KeepStates => format!("{remedy}, or draw it with `lifegrid show`"),
        Remedy::ReadAsStates => "give the --rule if they are its states".into(),
        Remedy::ChooseRule => "give a --rule with that many states".into(),
        Remedy::ShrinkRegion => "draw a smaller --region".into(),
        Remedy::ReplaceCheckpoint => "remove it, or give --checkpoint another name".into(),
        Remedy::AdoptCheckpoint => {
            "give it to --checkpoint to continue from it all the same".into()
        }
        Remedy::KeepOnBoard => "use --topology plane".into(),
        Remedy::RecordLessOften { every } => format!("use --every {every} or more"),
        Remedy::UseSnapshots => "use --snapshots with --checkpoint".into(),
        Remedy::UseOneProcess => "leave out --mpi".into(),
        Remedy::RunToGoal => "leave out --stop-when-stable".into(),
        Remedy::ConvertInput => {
            "make a file for --mpi with `lifegrid convert INPUT board.lgrid --size WxH`".into()
        }
        Remedy::BuildWithMpi => "install an MPI library and libclang (on Debian: openmpi-bin, \
            libopenmpi-dev and libclang-dev), then run `cargo install --path . --features mpi` in \
            lifegrid's source"
            .into(),
        // The rest involve no flag.
        other => other.to_string(),
    }
}

pub(super) fn format_names() -> String {
    Format::ALL.iter().map(Format::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn writable_format_names() -> String {
    let writable = Format::ALL.iter().filter(|format| format.is_writable());
    writable.map(Format::to_string).collect::<Vec<_>>().join(", ")
}

//! What a user can change, apart from how any one front end spells it.

use std::fmt::{self, Display};

/// A change to the options that may mend an error or settle a warning.
///
/// It prints as advice that names no flag or argument. A front end words it as its own through
/// [`Error::describe`](super::Error::describe).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Give the workspace a larger memory budget.
    RaiseMemory,
    /// Give it a smaller one, so that the board is kept on disk.
    LowerMemory,
    /// Put the cells on a board.
    GiveSize,
    /// Replace the file's board by giving both a size and a topology.
    GiveSizeAndTopology,
    /// Use a board of this size, which holds the pattern.
    EnlargeBoard {
        /// Cells in a row.
        width: u64,
        /// Cells in a column.
        height: u64,
    },
    /// Allow more generations.
    SearchLonger,
    /// Step with the tiles engine.
    UseTiles,
    /// Say which format the input has.
    NameFormat,
    /// Read the input as a list of coordinates.
    ReadAsCoordinates,
    /// Read the input as CSV, in which every value but 0 is alive.
    ReadAsCsv,
    /// Read the input as a text grid, in which `#` is alive.
    ReadAsText,
    /// Pass over the first lines, and read the rest as CSV in which every value but 0 is alive.
    ReadAsCsvBelow {
        /// How many lines to pass over.
        lines: u64,
    },
    /// Name the character, word or number that is a live cell.
    NameAlive,
    /// Pass over the first lines of the input.
    SkipLines {
        /// How many.
        count: u64,
    },
    /// Put the file's own (0, 0) on this cell, counted from the board's top left one.
    PlaceAt {
        /// The column.
        x: i64,
        /// The row.
        y: i64,
    },
    /// Put the file's own (0, 0) on the board's top left cell, if that is where it counts from.
    CountFromCorner,
    /// Use a board of this size, and put the file's own (0, 0) at (`corner`, `corner`).
    UseBoard {
        /// Cells in a row.
        width: u64,
        /// Cells in a column.
        height: u64,
        /// 0, or -1 for a file that counts from 1.
        corner: i64,
    },
    /// Swap live and dead.
    Invert,
    /// Save the PNG again without interlacing.
    RemoveInterlacing,
    /// Draw a shrunken picture instead of writing one pixel a cell.
    DrawPicture,
    /// Remove the checkpoint, or use another file for it.
    ReplaceCheckpoint,
    /// Use the file as the run's own checkpoint, and do without what was recorded before it.
    AdoptCheckpoint,
    /// Make the soup on a board, and not on the unbounded plane.
    KeepOnBoard,
    /// Record at most once in this many generations.
    RecordLessOften {
        /// The least interval that will do.
        every: u64,
    },
    /// Record snapshots instead of an animation.
    UseSnapshots,
    /// Do it in a single process, and not on a cluster.
    UseOneProcess,
    /// Run to the goal, without stopping when stable.
    RunToGoal,
    /// Spread the board over more machines.
    AddMachines,
    /// First save the input as a `.lgrid` of the wanted board, in a single process.
    ConvertInput,
    /// Write a `.lgrid`, and convert that in a single process.
    ConvertOutput,
    /// Build lifegrid with its `mpi` feature.
    BuildWithMpi,
    /// Write to another file.
    WriteElsewhere,
    /// Start the job with a launcher that this build's MPI library can talk to.
    MatchLauncher,
    /// Write a macrocell file, which holds a tree without expanding it.
    WriteMacrocell,
    /// Step with HashLife.
    UseHashLife,
    /// Draw smaller cells.
    LowerCellSize {
        /// The largest size that will do.
        pixels: u32,
    },
    /// Draw larger cells.
    RaiseCellSize {
        /// The least size that will do.
        pixels: u32,
    },
    /// Give no cell size, so that the picture is shrunk to fit.
    OmitCellSize,
    /// Draw a smaller region.
    ShrinkRegion,
    /// Use a rule that has all the states of the cells.
    ChooseRule,
    /// Give the rule whose states the values are.
    ReadAsStates,
    /// Write a format that holds more than two states.
    KeepStates,
}

impl Display for Remedy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::RaiseMemory => "raise the memory budget",
            Self::LowerMemory => "try a lower memory budget",
            Self::GiveSize => "give a board size",
            Self::GiveSizeAndTopology => "give both a size and a topology",
            Self::EnlargeBoard { width, height } => {
                return write!(out, "a {width}x{height} board would hold it");
            }
            Self::SearchLonger => "allow more generations",
            Self::UseTiles => "use the tiles engine",
            Self::UseHashLife => "use the hashlife engine",
            Self::NameFormat => "name its format",
            Self::ReadAsCoordinates => "read it as coords if it lists live cells as x and y",
            Self::ReadAsCsv => "read it as csv if it is a grid in which all but 0 is alive",
            Self::ReadAsText => "if it is a live cell, read the file as txt",
            Self::ReadAsCsvBelow { lines } => {
                return write!(
                    out,
                    "if all but 0 is alive, read it as csv from line {} on",
                    lines + 1
                );
            }
            Self::NameAlive => "name the sign for a live cell",
            Self::SkipLines { count } => return write!(out, "pass over all up to line {count}"),
            Self::PlaceAt { x, y } => return write!(out, "put its (0, 0) at ({x}, {y})"),
            Self::CountFromCorner => "if it counts from the corner, put its (0, 0) there",
            Self::UseBoard { width, height, corner } => {
                return write!(
                    out,
                    "use a {width}x{height} board, with its (0, 0) at ({corner}, {corner})"
                );
            }
            Self::Invert => "if the dark cells are the live ones, invert it",
            Self::RemoveInterlacing => "save it without interlacing",
            Self::DrawPicture => "draw a smaller picture of it",
            Self::LowerCellSize { pixels } => {
                return write!(out, "use a cell size of at most {pixels}");
            }
            Self::RaiseCellSize { pixels } => {
                return write!(out, "use a cell size of at least {pixels}");
            }
            Self::OmitCellSize => "give no cell size",
            Self::ChooseRule => "give a rule with that many states",
            Self::ReadAsStates => "give the rule if they are its states",
            Self::KeepStates => "write it as rle, lgrid, npy, raw, pgm, csv, txt or json",
            Self::ShrinkRegion => "draw a smaller region",
            Self::ReplaceCheckpoint => "remove it, or give the checkpoint another name",
            Self::AdoptCheckpoint => "name it as the checkpoint to continue from it all the same",
            Self::KeepOnBoard => "make it on a board",
            Self::RecordLessOften { every } => {
                return write!(out, "record every {every} generations or more");
            }
            Self::UseSnapshots => "record snapshots instead",
            Self::UseOneProcess => "do it in a single process",
            Self::RunToGoal => "run to the goal instead",
            Self::AddMachines => "use more machines",
            Self::ConvertInput => "first save that board as .lgrid",
            Self::ConvertOutput => "write a .lgrid file, and convert that",
            Self::BuildWithMpi => "build lifegrid with its `mpi` feature",
            Self::WriteElsewhere => "write to another file",
            Self::WriteMacrocell => "write it as .mc",
            Self::MatchLauncher => {
                "use `srun --mpi=pmix`, or the `mpirun` of the MPI library that it was built with"
            }
        })
    }
}

/// `cause`, followed by the remedies as alternatives.
pub(super) fn append(
    cause: &str,
    remedies: &[Remedy],
    wording: impl Fn(Remedy) -> String,
) -> String {
    if remedies.is_empty() {
        return cause.into();
    }
    let advice: Vec<_> = remedies.iter().copied().map(wording).collect();
    format!("{cause}; {}", advice.join(", or "))
}

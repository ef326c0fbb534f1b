//! Reading text through the library, with the command's flags.

use lifegrid::{Remedy, Result, Universe};

use crate::support::{drawn, loader_with};

pub const GLIDER: &str = ".#../..#./###.";

pub fn read(flags: &str, text: &str) -> Result<Universe> {
    loader_with(&flags.split_whitespace().collect::<Vec<_>>()).read(text.as_bytes())
}

/// Reads `text`, which must give just the `warnings` that mention these words.
#[track_caller]
pub fn assert_reads(flags: &str, text: &str, warnings: &[&str]) -> Universe {
    let loaded = read(flags, text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    let given: Vec<_> = loaded.warnings().iter().map(ToString::to_string).collect();
    let are_expected = given.iter().zip(warnings).all(|(given, part)| given.contains(part));
    assert!(given.len() == warnings.len() && are_expected, "{text}\n{given:?}");
    loaded
}

#[track_caller]
pub fn assert_gliders(flags: &str, texts: &[&str]) {
    for text in texts {
        let board = assert_reads(flags, text, &[]);
        assert_eq!(board.size().map(|_| drawn(&board)).as_deref(), Some(GLIDER), "{text}");
    }
}

#[track_caller]
pub fn assert_refuses(flags: &str, text: &str, mention: &str, remedies: &[Remedy]) {
    let error = read(flags, text).expect_err(text);
    assert!(error.to_string().contains(mention), "{text}\n{error}");
    assert_eq!(error.remedies(), remedies, "{text}\n{error}");
}

//! A row of whole numbers, for the candy game.

use std::io::Read;

use super::scanner::Scanner;
use super::text::{self, is_blank};
use crate::error::{Error, Result, quote};

/// Reads whole numbers separated by blanks, commas or semicolons, with or without brackets. A `#`
/// starts a comment.
///
/// ```
/// assert_eq!(lifegrid::puzzles::candy::read_scores(&b"[1, 5, -233]"[..])?, [1, 5, -233]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub fn read_scores(reader: impl Read) -> Result<Vec<i64>> {
    let mut input = text::decode(Scanner::new(reader))?;
    let separates = |byte| {
        is_blank(byte) || matches!(byte, b',' | b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}')
    };
    let mut scores = Vec::new();
    let mut token = Vec::new();
    while let Some(first) = input.skip(separates)? {
        if first == b'#' {
            input.line(&mut token)?;
            continue;
        }
        input.token(&mut token, |byte| !separates(byte))?;
        let Some(score) = str::from_utf8(&token).ok().and_then(text::integer) else {
            let cause = format!(
                "score {}, {}, is not a whole number from -2^63 to 2^63 - 1",
                scores.len() + 1,
                quote(&token)
            );
            return Err(input.locate_behind(token.len(), Error::invalid(cause)));
        };
        scores.push(score);
    }
    Ok(scores)
}

//! The lines after an RLE's closing `!`.

use super::header::{add_note, is_header};
use crate::error::{Result, WarningKind, quote};
use crate::format::codec::Facts;
use crate::format::scanner::Scanner;
use crate::format::text::{is_blank, trim};
use crate::universe::Note;

/// Keeps the comments and LifeViewer's scripts, and passes over other text, with a warning if it may be cells.
pub(super) fn read(input: &mut Scanner<'_>, facts: &mut Facts) -> Result<()> {
    let mut line = Vec::new();
    let mut has_warned = false;
    let mut is_script = false;
    while input.line(&mut line)? {
        let text = trim(&line);
        if text.starts_with(b"#") {
            add_note(&mut facts.notes, line.trim_ascii_start())
                .map_err(|error| input.locate(error))?;
        } else if is_script || text.starts_with(b"[[") {
            is_script = !text.ends_with(b"]]");
            facts.notes.add(Note::Comment, text).map_err(|error| input.locate(error))?;
        } else if is_header(text) {
            let cause = "it holds more than one pattern, and only the first is read";
            facts.warn(WarningKind::Ignored, cause);
            break;
        } else if !has_warned && may_be_cells(text) {
            let cause = format!("{} comes after the closing `!`, and is not read", quote(text));
            facts.warn(WarningKind::Ignored, format_args!("{}: {cause}", input.place()));
            has_warned = true;
        }
    }
    Ok(())
}

/// Whether a line starts with runs, or has whole rows of them among other text.
fn may_be_cells(line: &[u8]) -> bool {
    let start = line.split(|byte| b"!#".contains(byte)).find(|part| !part.is_empty());
    let mut words = line.split(|byte| !byte.is_ascii_alphanumeric() && !b"$.".contains(byte));
    start.is_some_and(has_live_runs)
        || words.any(|word| word.contains(&b'$') && has_live_runs(word))
}

/// Whether `text` is only runs, and not all dead. Their tags are of one case, unlike `Bob`.
fn has_live_runs(text: &[u8]) -> bool {
    let is_written_in = |dead: &[u8], alive: &[u8]| {
        let is_tag = |byte| dead.contains(byte) || alive.contains(byte);
        text.iter().any(|byte| alive.contains(byte))
            && text.iter().all(|byte| byte.is_ascii_digit() || is_blank(*byte) || is_tag(byte))
    };
    is_written_in(b"b.$", b"oA") || is_written_in(b"B.$", b"O") || is_written_in(b"BD.$", b"ACE")
}

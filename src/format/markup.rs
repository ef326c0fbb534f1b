//! The tags that forums, web pages and Markdown put around a pattern.

use memchr::memmem::find;

use super::preamble::is_comment;
use super::scanner::{Scanner, WINDOW};
use super::text::trim;
use crate::error::{Result, Warning, WarningKind};

const FENCE: &str = "```";
/// The start of each opening tag, and its closing one. An outer tag comes before an inner one.
const TAGS: [(&str, &str); 4] =
    [("[code", "[/code]"), ("<pre", "</pre>"), ("<code", "</code>"), (FENCE, FENCE)];

/// Narrows `input` to what its first tags enclose, unless the text before them `has_cells`. The
/// closing tag of a long pattern stays, as a footer. Returns the warning that there was more text.
pub(super) fn unwrap(
    input: &mut Scanner<'_>,
    has_cells: impl Fn(&[u8]) -> bool,
) -> Result<Option<Warning>> {
    let mut warning = None;
    for (opening, closing) in TAGS {
        let ahead = input.ahead(WINDOW)?;
        let text = ahead.to_ascii_lowercase();
        let Some(at) = find(&text, opening.as_bytes()) else { continue };
        let before = &ahead[..at];
        let on_its_line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let Some(start) = tag_length(&text[at..], opening).map(|length| at + length) else {
            continue;
        };
        if is_comment(trim(on_its_line)) || has_cells(before) {
            continue;
        }
        let length = find(&text[start..], closing.as_bytes());
        let after = length.map_or(&[][..], |length| &text[start + length + closing.len()..]);
        if !trim(before).is_empty() || !trim(after).is_empty() {
            let cause = format!("the text outside the block that ends with {closing} is not read");
            warning = Some(Warning::new(WarningKind::Ignored, cause));
        }
        input.advance(start);
        if let Some(length) = length {
            input.end_after(length)?;
        }
    }
    Ok(warning)
}

/// The length of the tag that `text` starts with, and of the rest of its line if that is blank.
fn tag_length(text: &[u8], opening: &str) -> Option<usize> {
    let line = text.split_inclusive(|&byte| byte == b'\n').next()?;
    let rest = &line[opening.len()..];
    let inside = match rest {
        // The name of a language may follow a fence.
        _ if opening == FENCE && trim(rest).iter().all(u8::is_ascii_alphabetic) => rest,
        _ if opening == FENCE => &[],
        [b']' | b'>' | b'=' | b' ', ..] => rest.split_inclusive(|it| b"]>".contains(it)).next()?,
        _ => return None,
    };
    let length = opening.len() + inside.len();
    Some(if trim(&line[length..]).is_empty() { line.len() } else { length })
}

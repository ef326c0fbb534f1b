//! Finding where a literal starts, and telling one from a title that has brackets.

use super::{is_closing, is_in_token, is_opening};
use crate::format::preamble::is_comment;
use crate::format::text::{lines, trim};
use crate::format::value::Value;

/// The line of `text` on which a literal starts, if only words and comments are above it.
pub(crate) fn first_line(text: &[u8]) -> Option<&[u8]> {
    let is_above = |line: &[u8]| {
        is_comment(line)
            || matches!(line, [b'/', b'*', ..] | [b'*', ..])
            || line.iter().any(u8::is_ascii_alphabetic)
    };
    let line = lines(text).take(1000).find(|line| start(line).is_some() || !is_above(line))?;
    start(line).map(|_| line)
}

/// Where on a line a literal starts, after any assignment and calls such as `a = np.array(`.
pub(crate) fn start(line: &[u8]) -> Option<usize> {
    if is_comment(trim(line)) {
        return None;
    }
    let after_assignment = line.iter().position(|&byte| byte == b'=').map(|at| at + 1);
    [Some(0), after_assignment].into_iter().flatten().find_map(|from| {
        let mut rest = line[from..].trim_ascii_start();
        if rest.starts_with(b"new ") {
            rest = &rest[memchr::memchr(b'{', rest)?..];
        }
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
        while let name @ 1.. = rest.iter().take_while(is_in_name).count() {
            rest = rest[name..].strip_prefix(b"(")?.trim_ascii_start();
        }
        let is_bare = trim(&line[..line.len() - rest.len()]).is_empty();
        is_array(rest, is_bare).then_some(line.len() - rest.len())
    })
}

/// Whether text starts with rows in brackets, and not with a title or a label that has brackets.
fn is_array(text: &[u8], is_bare: bool) -> bool {
    let Some((&opening, inside)) = text.split_first().filter(|(first, _)| is_opening(**first))
    else {
        return false;
    };
    let inside = inside.trim_ascii_start();
    let token = &inside[..inside.iter().take_while(|&&byte| is_in_token(byte)).count()];
    let Some(&first) = inside.first() else { return true };
    if is_opening(first) || b"\"'/%#".contains(&first) || opening == b'{' && is_bare {
        return true;
    }
    if first == b',' || !token.is_empty() && Value::of(token) == Value::Word {
        return false;
    }
    match inside.iter().position(|&byte| is_closing(byte) || byte == b';') {
        Some(end) if inside[end] != b';' => {
            let after = trim(&inside[end + 1..]);
            is_bare && after.first().is_none_or(|&byte| !is_in_token(byte) || byte == b'#')
        }
        _ => true,
    }
}

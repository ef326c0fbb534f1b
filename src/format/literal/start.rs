//! Finding where a literal starts, and telling one from a title that has brackets.

use super::{is_closing, is_in_token, is_opening};
use crate::format::preamble::is_comment;
use crate::format::text::{lines, trim};
use crate::format::value::Value;

/// Whether `text` has a literal with only words and comments above it.
pub(crate) fn is_literal(text: &[u8]) -> bool {
    let mut lines = lines(text).take(1000).peekable();
    while let Some(line) = lines.next() {
        if start(line).is_some() && !is_shape(line, lines.peek().copied()) {
            return true;
        }
        let is_above = is_comment(line)
            || matches!(line, [b'/', b'*', ..] | [b'*' | b'(', ..])
            || line.iter().any(u8::is_ascii_alphabetic);
        if !is_above {
            break;
        }
    }
    false
}

/// Whether a line is a tuple such as `(4, 5)`, and the `next` one is no row like it.
pub(super) fn is_shape(line: &[u8], next: Option<&[u8]>) -> bool {
    matches!(trim(line), [b'(', inside @ .., b')'] if !inside.iter().any(|&byte| is_opening(byte)))
        && next.is_some_and(|next| !next.starts_with(b"("))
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
            // Julia puts a type right before the bracket.
            rest = match &rest[name..] {
                [b'(', inside @ ..] => inside.trim_ascii_start(),
                typed @ [b'[', ..] => typed,
                _ => return None,
            };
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

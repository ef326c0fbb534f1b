//! Lists of cells that are each an object, such as `{"x": 3, "y": 4}`.

use super::Parser;
use crate::error::Result;
use crate::format::columns;
use crate::format::pairs::Pairs;
use crate::format::text::trim;

/// Whether `text` has such a list, and no array of arrays that could be its rows.
pub(in crate::format) fn are_in(text: &[u8]) -> bool {
    let arrays = || text.split(|&byte| byte == b'[').skip(1).map(trim);
    (is_cell(trim(text)) || arrays().any(is_cell)) && !arrays().any(<[u8]>::is_empty)
}

/// Whether `text` starts with such a list, which need not be in brackets.
pub(super) fn are_next(text: &[u8]) -> bool {
    is_cell(trim(text.strip_prefix(b"[").unwrap_or(text)))
}

fn is_cell(text: &[u8]) -> bool {
    let Some(inside) = text.strip_prefix(b"{") else { return false };
    let object = inside.split_inclusive(|byte| b"[{}".contains(byte)).next().unwrap_or_default();
    let members = object.split(|&byte| byte == b',');
    let keys = members.filter_map(|member| member.split(|&byte| byte == b':').next());
    object.ends_with(b"}") && columns::name_a_cell(&keys.map(columns::name).collect::<Vec<_>>())
}

pub(super) fn read(parser: &mut Parser<'_, '_>, pairs: &mut Pairs) -> Result<()> {
    let is_array = parser.input.accept(b'[')?;
    while parser.next()? == Some(b'{') {
        parser.input.advance(1);
        loop {
            let key = parser.key()?;
            parser.scalar("a value")?;
            pairs.record.field(&key, &parser.token).map_err(|error| parser.input.locate(error))?;
            if parser.close_after_item(b'}')? {
                break;
            }
        }
        pairs.end_record().map_err(|error| parser.input.locate(error))?;
        if parser.next()? == Some(b',') {
            parser.input.advance(1);
        }
    }
    if is_array && !parser.input.accept(b']')? {
        return Err(parser.input.unexpected("`{` or `]`"));
    }
    Ok(())
}

//! The text chunks of a PNG: notes, what it was written for, and the facts of a universe.

use png::Info;

use crate::error::{Error, Result, WarningKind, quote};
use crate::format::codec::Facts;
use crate::format::drawing::generation;
use crate::format::text::pair;
use crate::geometry::{Shape, Size};
use crate::universe::{Note, Universe};

pub(crate) const SOFTWARE: &str = "Software";
/// As the software, this marks a PNG as cells, however much of it is white.
const BOARD: &str = "lifegrid";
/// And this as a picture for people.
pub(crate) const PICTURE: &str = "lifegrid picture";
/// With its suffix on a board.
const RULE: &str = "Rule";
const GENERATION: &str = "Generation";
/// The place of the top left pixel, which only cells on the unbounded plane have.
const POSITION: &str = "Position";
pub(super) const NOTES: [(Note, &str); 3] =
    [(Note::Name, "Title"), (Note::Author, "Author"), (Note::Comment, "Comment")];

/// The keywords and texts that state all but the cells and notes of `universe`.
pub(super) fn of_universe(universe: &Universe) -> Vec<(&'static str, String)> {
    let shape = universe.shape();
    let mut chunks = vec![(SOFTWARE, BOARD.into()), (RULE, universe.rule.with_suffix(shape))];
    if universe.generation > 0 {
        chunks.push((GENERATION, universe.generation.to_string()));
    }
    if shape.is_none() {
        let corner = universe.cells.matrix();
        chunks.push((POSITION, format!("{},{}", corner.x, corner.y)));
    }
    chunks
}

fn text<'a>(info: &'a Info<'_>, keyword: &str) -> Option<&'a str> {
    let mut chunks = info.uncompressed_latin1_text.iter();
    chunks.find(|chunk| chunk.keyword == keyword).map(|chunk| &*chunk.text)
}

pub(super) fn is_board(info: &Info<'_>) -> bool {
    text(info, SOFTWARE) == Some(BOARD)
}

pub(super) fn is_picture(info: &Info<'_>) -> bool {
    text(info, SOFTWARE) == Some(PICTURE)
}

/// What the chunks of an image of this `size` state. Other programs may mean anything by a rule.
pub(super) fn facts(info: &Info<'_>, size: Size) -> Result<Facts> {
    let mut facts = Facts::default();
    add_notes(info, &mut facts)?;
    if !is_board(info) {
        return Ok(facts);
    }
    if let Some(rule) = text(info, RULE) {
        let (name, suffix) = rule.split_once(':').unwrap_or((rule, ""));
        match Shape::from_suffix(suffix) {
            // Some editors keep the text of an image that they crop or scale.
            Ok(Some(shape)) if shape.size() != size => {
                let cause = format!("it was saved as the board {shape}, but is now a {size} plane");
                facts.warn(WarningKind::Ignored, cause);
                facts.state_rule(name);
            }
            _ => facts.state_rule(rule),
        }
    }
    facts.generation = text(info, GENERATION).map_or(Ok(0), generation)?;
    if let Some(position) = text(info, POSITION) {
        let cause = format!("the position {} is not two whole numbers", quote(position));
        facts.position = Some(pair(position.as_bytes()).ok_or_else(|| Error::invalid(cause))?);
    }
    Ok(facts)
}

fn add_notes(info: &Info<'_>, facts: &mut Facts) -> Result<()> {
    let latin = info
        .uncompressed_latin1_text
        .iter()
        .map(|chunk| (&chunk.keyword, Some(chunk.text.clone())));
    let unicode = info
        .utf8_text
        .iter()
        .filter(|chunk| !chunk.compressed)
        .map(|chunk| (&chunk.keyword, chunk.get_text().ok()));
    for (keyword, text) in latin.chain(unicode) {
        let Some(&(kind, _)) = NOTES.iter().find(|(_, known)| known == keyword) else {
            continue;
        };
        let Some(text) = text else { continue };
        for line in text.split('\n') {
            facts.notes.add(kind, line.as_bytes())?;
        }
    }
    Ok(())
}

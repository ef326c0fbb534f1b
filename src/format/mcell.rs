//! MCell's `.mcl`, read as Golly reads it. It cannot hold a pattern's place, so it is not written.

use super::codec::{Codec, Contents, Facts, Kind, Source};
use super::rle::StateRuns;
use super::scanner::Scanner;
use super::text::trim;
use crate::cells::{StateCanvas, no_such_state};
use crate::error::{Error, Remedy, Result, WarningKind, quote};
use crate::geometry::Size;
use crate::rule::Rule;
use crate::universe::Note;

pub(super) const CODEC: Codec = Codec {
    names: &["mcl"],
    kind: Kind::Pattern,
    holds_states: true,
    signature: None,
    read,
    write: |_, _| Err(unwritable()),
    least_length: |_| Err(unwritable()),
};

/// MCell's names for the families of rules that run.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

pub(super) fn is_start(line: &[u8]) -> bool {
    line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"#MCell"))
}

pub(super) fn unwritable() -> Error {
    Error::unsupported(
        "MCell's format is only read, since it keeps no place or generation; write RLE",
    )
}

/// What the lines before the cells say.
#[derive(Default)]
struct Header {
    /// A family of rules that does not run.
    other_game: Option<String>,
    /// Golly's name for the rule counts over MCell's.
    golly_rule: Option<String>,
    rule: String,
    board: Option<Size>,
    wraps: bool,
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut facts = Facts::default();
    let mut header = Header::default();
    let mut drawing = None;
    let mut runs = StateRuns::new(b'a');
    let mut line = Vec::new();
    while input.long_line(&mut line, source.buffer_limit())? {
        let (key, value) = split(&line);
        let read = match &key[..] {
            b"#L" => {
                let drawing = match &mut drawing {
                    Some(drawing) => drawing,
                    None => drawing.insert(Drawing::new(&header, source, &mut facts)?),
                };
                drawing.add(value, &mut runs)
            }
            b"#D" => facts.notes.add(Note::Comment, value),
            b"#N" => facts.notes.add(Note::Name, value),
            b"#RULE" | b"#GOLLY" | b"#GAME" if drawing.is_some() => {
                Err(Error::invalid("the rule must come before the cells"))
            }
            [] | [b'#', ..] => header.add(&key, &String::from_utf8_lossy(value), &mut facts),
            _ => Err(Error::invalid(format!(
                "{} does not start with `#L`, as cells must",
                quote(trim(&line))
            ))),
        };
        read.map_err(|error| input.locate(error))?;
    }
    let drawing = drawing
        .ok_or_else(|| Error::invalid("it has no cells, which lines with `#L` would give"))?;
    if drawing.has_colours && drawing.states > 2 {
        let cause = "some cells are in states that its own rule lacks, and are read as alive";
        facts.warn(WarningKind::Ambiguous, cause);
    }
    let cells = drawing.canvas.finish()?;

    facts.state_rule(header.rule_with_suffix());
    let live = cells.bounding_box().unwrap_or_default();
    if let Some(board) = header.board {
        // An odd cell to spare goes to the left and the top.
        let margin = |side: u64, extent: u64| ((side + 1).saturating_sub(extent) / 2) as i64;
        let corner = board.centred();
        facts.position = Some((
            corner.x + margin(board.width(), live.width),
            corner.y + margin(board.height(), live.height),
        ));
    } else {
        facts.extent = Some((live.right() as u64, live.bottom() as u64));
    }
    let placement = (source.place)(&facts)?;
    placement.check_move(&cells)?;
    Ok(Contents { cells: cells.moved(placement.offset, placement.shape, source.workspace)?, facts })
}

/// The first word of a line in capitals, and the rest.
fn split(line: &[u8]) -> (Vec<u8>, &[u8]) {
    let line = trim(line);
    let (key, value) =
        line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (key.to_ascii_uppercase(), value.get(1..).unwrap_or_default())
}

impl Header {
    fn add(&mut self, key: &[u8], value: &str, facts: &mut Facts) -> Result<()> {
        let value = value.trim();
        match key {
            b"#GAME" => {
                let runs = GAMES.iter().any(|game| game.eq_ignore_ascii_case(value));
                self.other_game = (!runs).then(|| value.into());
            }
            b"#GOLLY" => self.golly_rule = Some(value.into()),
            // A long rule goes on over several lines.
            b"#RULE" if self.rule.len() < 1 << 16 => self.rule += value,
            b"#BOARD" => self.board = Some(value.parse()?),
            b"#WRAP" => self.wraps = value != "0",
            b"#DIV" if value.contains("act=1") && !value.contains("#SYSTEM") => {
                facts.warn(
                    WarningKind::Ignored,
                    format_args!("its diversity {} is left out", quote(value)),
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn rule(&self) -> &str {
        self.golly_rule.as_ref().unwrap_or(&self.rule)
    }

    fn rule_with_suffix(&self) -> String {
        let Some(board) = self.board else { return self.rule().into() };
        let letter = if self.wraps { 'T' } else { 'P' };
        format!("{}:{letter}{},{}", self.rule(), board.width(), board.height())
    }
}

/// The cells on the unbounded plane, since their place depends on their extent.
struct Drawing {
    canvas: StateCanvas,
    states: u16,
    /// Those of the file's own rule, if that runs. MCell colours live cells by higher ones.
    own_states: Option<u16>,
    has_colours: bool,
}

impl Drawing {
    fn new(header: &Header, source: &Source<'_>, facts: &mut Facts) -> Result<Self> {
        let other_game = header.other_game.as_ref().filter(|_| header.golly_rule.is_none());
        if let Some(game) = other_game.filter(|_| source.rule.is_none()) {
            return Err(Error::unsupported(format!(
                "its game is {}, but rule tables and MCell's other games do not run: only {} do",
                quote(game),
                GAMES.join(", ")
            )));
        }
        facts.state_rule(header.rule_with_suffix());
        // This reports a rule that cannot run, which explains any cell that it lacks.
        (source.place)(facts)?;
        let own =
            if header.rule().is_empty() { Ok(Rule::default()) } else { header.rule().parse() };
        let has_own = other_game.is_none() && (source.rule.is_none() || !header.rule().is_empty());
        let own_states = own.ok().filter(|_| has_own).map(|rule| rule.states());
        let states = source.rule.map(Rule::states).or(own_states).unwrap_or(2);
        Ok(Self {
            canvas: StateCanvas::new(None, states, source.workspace)?,
            states,
            own_states,
            has_colours: false,
        })
    }

    fn add(&mut self, text: &[u8], runs: &mut StateRuns) -> Result<()> {
        for &byte in text {
            let draw = |x, y, length, state| {
                let is_colour = self.own_states.is_some_and(|own| state >= own);
                self.has_colours |= is_colour;
                match if is_colour { 1 } else { state } {
                    state if state < self.states => self.canvas.draw_run(x, y, length, state as u8),
                    state => Err(no_such_state(state, self.states).with_remedy(Remedy::ChooseRule)),
                }
            };
            if !runs.take(byte, draw)? {
                return Err(Error::invalid(format!(
                    "{} is no count, `.`, state or `$`",
                    quote([byte])
                )));
            }
        }
        Ok(())
    }
}

//! Birth and survival notation: `B3/S23`, `23/3`, `B2-a/S12`, `B2/S34H`.

use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;
use std::str::Chars;

use super::{CENTRE, Neighbours, Rule, Table};
use crate::error::quote;

/// One count in a rule, with the letters that narrow it.
#[derive(Clone, Default)]
struct Condition {
    /// Whether a minus comes first, so that the letters name the arrangements left out.
    excluding: bool,
    /// With no letters, every arrangement is admitted.
    letters: String,
}

impl Condition {
    fn admits(&self, letter: Option<char>) -> bool {
        self.letters.is_empty()
            || letter.is_some_and(|letter| self.letters.contains(letter)) != self.excluding
    }
}

/// The rest of a rule, each character with its position.
type Characters<'a> = Peekable<Zip<RangeFrom<usize>, Chars<'a>>>;

/// The conditions for birth or for survival, by count.
type Conditions = [Option<Condition>; 9];

pub(super) fn parse(text: &str, states: u16) -> Result<Rule, String> {
    let (body, neighbours) = match text.as_bytes().last() {
        Some(b'H' | b'h') => (&text[..text.len() - 1], Neighbours::Hexagonal),
        Some(b'V' | b'v') => (&text[..text.len() - 1], Neighbours::VonNeumann),
        _ => (text, Neighbours::Moore),
    };
    let mut rest = (1..).zip(body.chars()).peekable();
    let label = |rest: &mut Characters<'_>, other: Option<char>| {
        let is_label =
            |&(_, c): &(usize, char)| "BbSs".contains(c) && Some(c.to_ascii_uppercase()) != other;
        rest.next_if(is_label).map(|(_, c)| c.to_ascii_uppercase())
    };
    let first_label = label(&mut rest, None);
    let first = conditions(&mut rest, neighbours)?;
    let slash = rest.next_if(|&(_, c)| c == '/' || c == '_');
    let second_label = label(&mut rest, first_label);
    let second = conditions(&mut rest, neighbours)?;
    if let Some(stray) = rest.next() {
        return Err(format!(
            "{} does not belong there; a rule looks like B3/S23",
            describe_character(stray)
        ));
    }
    // Without labels, survival comes first, as in `23/3`.
    let [birth, survival] = match (first_label, second_label) {
        (None, None) if slash.is_none() => {
            return Err("it needs a slash, a B or an S, as in B3/S23".into());
        }
        (Some('B'), _) | (_, Some('S')) => [first, second],
        _ => [second, first],
    };

    let table = Table::from_fn(|cells| {
        let conditions = if cells & CENTRE == 0 { &birth } else { &survival };
        let condition = &conditions[(cells & neighbours.mask()).count_ones() as usize];
        condition
            .as_ref()
            .is_some_and(|it| it.letters.is_empty() || it.admits(neighbours.letter(cells)))
    });
    let suffix = text[body.len()..].to_ascii_uppercase();
    let [birth, survival] = [birth, survival].map(|conditions| canonical(&conditions, neighbours));
    let name = match states {
        2 => format!("B{birth}/S{survival}{suffix}"),
        _ => format!("{survival}/{birth}/{states}{suffix}"),
    };
    Ok(Rule::of_table(table, states, &name))
}

/// Quotes a character and gives its position, for an error message.
pub(super) fn describe_character((position, character): (usize, char)) -> String {
    format!("{} at character {position}", quote(character.to_string()))
}

fn conditions(rest: &mut Characters<'_>, neighbours: Neighbours) -> Result<Conditions, String> {
    let mut conditions = Conditions::default();
    while let Some(digit) = rest.next_if(|(_, c)| c.is_ascii_digit()) {
        let count = digit.1 as usize - '0' as usize;
        let most = neighbours.mask().count_ones() as usize;
        if count > most {
            return Err(format!(
                "{} is more than the {most} neighbours that a cell has",
                describe_character(digit)
            ));
        }
        let excluding = rest.next_if(|&(_, c)| c == '-').is_some();
        let mut condition = Condition { excluding, letters: String::new() };
        while let Some(letter) =
            rest.next_if(|&(_, c)| c.is_ascii_alphabetic() && !"BbSs".contains(c))
        {
            let allowed: String = neighbours.letters(count).collect();
            if neighbours == Neighbours::VonNeumann {
                return Err(format!(
                    "{} names an arrangement, and von Neumann's neighbourhood (V) has no such letters",
                    describe_character(letter)
                ));
            } else if !allowed.contains(letter.1.to_ascii_lowercase()) {
                let allowed = if allowed.is_empty() { "no letters" } else { &allowed };
                return Err(format!(
                    "{} cannot follow {count}, which takes {allowed}",
                    describe_character(letter)
                ));
            }
            condition.letters.push(letter.1.to_ascii_lowercase());
        }
        if let Some(earlier) = &conditions[count] {
            if excluding
                || earlier.excluding
                || earlier.letters.is_empty() != condition.letters.is_empty()
            {
                return Err(format!(
                    "{} is given twice, with different meanings",
                    describe_character(digit)
                ));
            }
            condition.letters += &earlier.letters;
        }
        conditions[count] = Some(condition);
    }
    Ok(conditions)
}

/// Writes conditions in their shortest form. On a tie, the form without a minus wins, as in Golly,
/// except in a hexagonal rule, which follows Catagolue.
fn canonical(conditions: &Conditions, neighbours: Neighbours) -> String {
    let minus = usize::from(neighbours == Neighbours::Moore);
    let notation = |(count, condition): (usize, &Option<Condition>)| {
        let condition = condition.as_ref()?;
        let (within, without): (String, String) =
            neighbours.letters(count).partition(|&c| condition.admits(Some(c)));
        match (within.len(), without.len()) {
            (_, 0) => Some(count.to_string()),
            (0, _) => None,
            (kept, dropped) if kept > dropped + minus => Some(format!("{count}-{without}")),
            _ => Some(format!("{count}{within}")),
        }
    };
    conditions.iter().enumerate().filter_map(notation).collect()
}

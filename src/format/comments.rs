//! What comments say that bears on how the cells run: a rule, or a script that changes them.

use super::codec::{Facts, StatedRule};
use super::preamble::is_comment;
use super::text::trim;
use crate::error::{WarningKind, quote};
use crate::rule::Rule;
use crate::universe::{Note, Notes};

/// LifeViewer's commands that add or remove cells.
const CELL_COMMANDS: [&str; 4] = ["PASTE", "RANDOMIZE", "RANDOMIZE2", "KILLGLIDERS"];

/// What follows the label in a comment such as `Rule: B36/S23`, which has no marker before it.
fn after_rule_label(comment: &str) -> Option<&str> {
    let (label, rest) = comment.trim_start().split_at_checked(4)?;
    let rest = label.eq_ignore_ascii_case("rule").then_some(rest)?;
    match rest.trim_start().strip_prefix([':', '=']) {
        Some(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        // Without a sign after the label, it may as well start a sentence.
        None => Some(rest.trim()).filter(|text| text.contains('/') && text.parse::<Rule>().is_ok()),
    }
}

/// The text of the first comment that a reader would take for the rule, if the notes were written.
pub(crate) fn mentioned_rule(notes: &Notes) -> Option<&str> {
    notes.lines(Note::Comment).find_map(after_rule_label)
}

/// The first comment that gives a rule, which counts if the file states none in its own way.
pub(super) struct RuleComment {
    text: String,
    line: u64,
}

impl RuleComment {
    /// Looks in the `start` of a text, whose first line has the number `first_line`.
    pub fn find(start: &[u8], first_line: u64) -> Option<Self> {
        let lines = start.split(|&byte| byte == b'\n').map(trim).zip(first_line..);
        lines.filter(|(line, _)| is_comment(line)).find_map(|(comment, line)| {
            let ([b'#', b'C' | b'D', b' ', text @ ..] | [b'/', b'/', text @ ..] | [_, text @ ..]) =
                comment
            else {
                return None;
            };
            Some(Self { text: after_rule_label(&String::from_utf8_lossy(text))?.into(), line })
        })
    }

    /// The part of it that is meant as a rule, with any suffix.
    fn stated(&self) -> Option<&str> {
        // A slash marks a rule even if it is one that cannot run, which the loader then reports.
        let first_word = self
            .text
            .split_whitespace()
            .next()
            .filter(|word| word.contains('/') || word.contains(",C"));
        let rule = if self.text.parse::<Rule>().is_ok() { Some(&*self.text) } else { first_word };
        rule.map(|rule| rule.trim_end_matches([',', '.', ';']))
    }

    pub fn rule(&self) -> Option<Rule> {
        self.stated()?.split(':').next()?.parse().ok()
    }

    pub fn add_to(self, facts: &mut Facts) {
        if facts.rule.is_some() {
            return;
        }
        let Self { ref text, line } = self;
        if let Some(rule) = self.stated() {
            facts.rule =
                Some(StatedRule { text: rule.into(), place: Some(format!("line {line}")) });
        } else {
            let cause = format!("line {line}: {} is no rule that is known", quote(text));
            facts.warn(WarningKind::Ignored, format_args!("{cause}, and is not used"));
        }
    }
}

/// Warns if the comments have a script between `[[` and `]]` that changes the cells.
pub(super) fn warn_of_script(facts: &mut Facts) {
    let mut is_script = false;
    let mut words = facts.notes.lines(Note::Comment).flat_map(str::split_whitespace);
    let command = words.find_map(|word| {
        is_script = word == "[[" || is_script && word != "]]";
        CELL_COMMANDS.into_iter().find(|command| is_script && command.eq_ignore_ascii_case(word))
    });
    drop(words);
    if let Some(command) = command {
        let cause =
            format!("its LifeViewer script changes cells with {command}, which is left out");
        facts.warn(WarningKind::Ignored, cause);
    }
}

//! The rules of a sweep.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use lifegrid::{Error, ErrorKind, Result, Rule};

use super::messages::describe;
use super::outputs::is_stdout;

/// These leave room for all the Life-like rules 16 times over, in under a gigabyte of memory.
const MOST_RULES: usize = 1 << 22;
const MOST_BYTES: u64 = 1 << 28;

pub(super) fn rule(text: &str) -> Result<Rule, String> {
    match text.parse() {
        Err(_) if text.contains(':') => {
            Err("give the board with --topology, and the rule without it".into())
        }
        Err(error) if text.split(',').all(|part| part.parse::<Rule>().is_ok()) => {
            Err(format!("{}; for several rules, repeat --rule", describe(&error)))
        }
        parsed => parsed.map_err(|error| describe(&error)),
    }
}

/// Reads one rule from each line, which may be a spreadsheet's column, and may have comments.
pub(super) fn read(path: &Path) -> Result<Vec<Rule>> {
    let name = if is_stdout(path) { "standard input".into() } else { path.display().to_string() };
    let text = read_text(path)
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot read it: {error}")));
    text.and_then(|text| parse(&text)).map_err(|error| error.in_file(name))
}

fn read_text(path: &Path) -> io::Result<String> {
    let file: Box<dyn Read> =
        if is_stdout(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if DecodeReaderBytes::new(file).take(MOST_BYTES).read_to_end(&mut bytes)? as u64 == MOST_BYTES {
        return Err(io::Error::other("a file of rules has less than 256 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn parse(text: &str) -> Result<Vec<Rule>> {
    let invalid = |cause| Error::new(ErrorKind::Invalid, cause);
    let mut rules = Vec::new();
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    for (number, line) in (1..).zip(lines) {
        // Only the letter of a neighbourhood can be a `#` within a rule.
        let is_comment = |&(at, _): &(usize, _)| !line[..at].to_ascii_uppercase().ends_with(",N");
        let line = line.match_indices('#').find(is_comment).map_or(line, |(at, _)| &line[..at]);
        let line =
            line.trim_matches(|c: char| c.is_whitespace() || "\"',;\u{feff}\u{1a}".contains(c));
        let is_heading =
            rules.is_empty() && ["rule", "rules"].iter().any(|it| line.eq_ignore_ascii_case(it));
        if line.is_empty() || is_heading {
            continue;
        }
        if rules.len() == MOST_RULES {
            return Err(invalid(format!(
                "it has over {MOST_RULES} rules; make several sweeps of them"
            )));
        }
        rules.push(rule(line).map_err(|cause| {
            invalid(format!(
                "line {number}: {}",
                cause.replace("repeat --rule", "give each a line")
            ))
        })?);
    }
    if rules.is_empty() { Err(invalid("it has no rules".into())) } else { Ok(rules) }
}

//! The flags for the rule and the board.

use clap::Args;
use lifegrid::{BoardOptions, Result, Rule, Shape, Size, Topology};

use super::failure::{Failure, Outcome};
use super::messages::{describe, warn};
use super::values;

#[derive(Args)]
#[command(next_help_heading = "Board")]
pub(super) struct BoardFlags {
    /// Board size: WxH, or one number for a square
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a board as in T300+5,200
    #[arg(long, value_parser = values::topology)]
    topology: Option<String>,

    /// Rule, such as B3/S23, HighLife, B2-a/S12, 345/2/4 or Bugs. A suffix such as :T300,200 also sets the board
    #[arg(long, value_parser = values::rule)]
    rule: Option<String>,
}

impl BoardFlags {
    /// What they ask for together. This warns of each that has lost to a more specific one.
    pub fn options(&self) -> Result<BoardOptions> {
        let options =
            BoardOptions::parse(self.rule.as_deref(), self.topology.as_deref(), self.size)?;
        options.warnings().iter().for_each(warn);
        Ok(options)
    }

    pub fn soup(&self) -> Outcome<(BoardOptions, Shape)> {
        soup(self.rule.as_deref(), self.topology.as_deref(), self.size)
    }

    /// The rule for the soups of a census.
    pub fn unbounded_rule(&self) -> Outcome<Rule> {
        let options = self.options()?;
        if options.size().is_some() {
            let problem = "these soups are on the unbounded plane, so give --rule without a board";
            return Err(Failure::Usage(problem.into()));
        }
        Ok(options.rule().cloned().unwrap_or_default())
    }

    /// Whether `--rule` has more than two states, and so says what a file's values mean.
    pub fn has_states(&self) -> bool {
        self.rule
            .as_ref()
            .is_some_and(|rule| rule.parse().is_ok_and(|rule: Rule| rule.states() > 2))
    }

    /// Whether `--rule` is given, and sets no board.
    pub fn has_bare_rule(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| !rule.trim_end_matches(':').contains(':'))
    }

    /// Whether `--topology` is given, and says only how the edges join.
    pub fn has_bare_topology(&self) -> bool {
        self.topology.as_ref().is_some_and(|name| name.parse::<Topology>().is_ok())
    }
}

/// Like [`BoardFlags::options`] for a soup, with the soup's own board.
pub(super) fn soup(
    rule: Option<&str>,
    topology: Option<&str>,
    size: Option<Size>,
) -> Outcome<(BoardOptions, Shape)> {
    let (options, shape) = BoardOptions::parse_for_soup(rule, topology, size)
        .map_err(|error| Failure::Usage(describe(&error)))?;
    options.warnings().iter().for_each(warn);
    Ok((options, shape))
}

//! The flags for the rule and the board.

use clap::Args;
use lifegrid::{Rule, Shape, Size, Topology};

use super::messages::warn;
use super::values::{self, BoardChoice};

#[derive(Args)]
#[command(next_help_heading = "Board")]
pub(super) struct BoardFlags {
    /// Board size: WxH, or one number for a square
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a board as in T300+5,200
    #[arg(long, value_parser = values::board_choice)]
    topology: Option<BoardChoice>,

    /// Rule, such as B3/S23, HighLife or B2-a/S12. A suffix such as :T300,200 also sets the board
    #[arg(long, value_parser = values::rule)]
    rule: Option<(Rule, Option<BoardChoice>)>,
}

/// What the flags ask for together.
#[derive(Default)]
pub(super) struct Overrides {
    pub rule: Option<Rule>,
    pub size: Option<Size>,
    pub topology: Option<Topology>,
    /// If this is set, the size and the topology do not count.
    pub unbounded: bool,
}

impl BoardFlags {
    /// The more specific flag wins: `--size` over `--topology`, and that over a rule's suffix.
    pub fn overrides(&self) -> Overrides {
        let (rule, suffix) = self.rule.clone().unzip();
        let mut overrides = Overrides { rule, ..Overrides::default() };
        for choice in suffix.flatten().into_iter().chain(self.topology) {
            overrides.unbounded = matches!(choice, BoardChoice::Unbounded);
            match choice {
                BoardChoice::Topology(topology) => overrides.topology = Some(topology),
                BoardChoice::Shape(shape) => {
                    overrides.size = Some(shape.size());
                    overrides.topology = Some(shape.topology());
                }
                BoardChoice::Unbounded => {}
            }
        }
        if self.size.is_some() {
            overrides.size = self.size;
            overrides.unbounded = false;
        }
        overrides
    }

    /// Whether the unbounded plane is asked for, even if `--size` is given too.
    pub fn names_unbounded(&self) -> bool {
        matches!(self.topology.or(self.suffix()), Some(BoardChoice::Unbounded))
    }

    /// Whether `--rule` is given, and sets no board.
    pub fn has_bare_rule(&self) -> bool {
        matches!(self.rule, Some((_, None)))
    }

    /// Whether `--topology` is given, and says only how the edges join.
    pub fn has_bare_topology(&self) -> bool {
        matches!(self.topology, Some(BoardChoice::Topology(_)))
    }

    fn suffix(&self) -> Option<BoardChoice> {
        self.rule.as_ref().and_then(|(_, suffix)| *suffix)
    }

    /// Warns of each flag that has lost to a more specific one, when they have given `outcome`.
    pub fn warn_of_overridden(&self, outcome: &Overrides) {
        for (flag, choice) in
            [("the suffix of --rule", self.suffix()), ("--topology", self.topology)]
        {
            let asked = match choice {
                Some(BoardChoice::Unbounded) if !outcome.unbounded => "the unbounded plane".into(),
                Some(BoardChoice::Shape(shape)) if !outcome.allows(shape) => shape.to_string(),
                _ => continue,
            };
            warn(format_args!(
                "{flag} asks for {asked}, but a more specific flag makes it {}",
                outcome.board()
            ));
        }
    }
}

impl Overrides {
    /// Whether they keep the size and the topology of `shape`.
    fn allows(&self, shape: Shape) -> bool {
        let is_same = self.size == Some(shape.size()) && self.topology == Some(shape.topology());
        is_same && !self.unbounded
    }

    /// What they say of the board, in words. A file may say the rest.
    fn board(&self) -> String {
        let topology = self.topology.map_or("board".into(), |topology| topology.to_string());
        match self.size {
            _ if self.unbounded => "the unbounded plane".into(),
            Some(size) => format!("the {size} {topology}"),
            None => format!("a {topology}"),
        }
    }
}

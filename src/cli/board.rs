//! The flags for the rule and the board.

use clap::Args;
use lifegrid::{Rule, Size, Topology};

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
}

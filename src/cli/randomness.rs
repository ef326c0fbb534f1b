//! The flags for random updates.

use clap::{ArgGroup, Args};
use lifegrid::{Randomness, Result};

use super::values;

#[derive(Args)]
#[command(next_help_heading = "Random updates", group = ArgGroup::new("chances").multiple(true))]
pub(super) struct RandomnessFlags {
    /// The chance that a cell is updated in a generation [default: 1]
    #[arg(long, value_name = "P", value_parser = values::chance, allow_negative_numbers = true, group = "chances")]
    synchrony: Option<f64>,

    /// The chance that a cell then flips, whether it was updated or not [default: 0]
    #[arg(long, value_name = "P", value_parser = values::chance, allow_negative_numbers = true, group = "chances")]
    noise: Option<f64>,
}

impl RandomnessFlags {
    pub fn with_seed(&self, seed: u64) -> Result<Randomness> {
        Randomness::new(self.synchrony.unwrap_or(1.0), self.noise.unwrap_or(0.0), seed)
    }
}

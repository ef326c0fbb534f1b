//! The fastest that a core could step Life if logic gates were all that it ran.

use std::hint::black_box;
use std::time::Instant;

use super::vector::{A, B, C, Vector};
use crate::kernel::{Backend, Job};

/// Gates a cell in the best published circuit (Tomas Rokicki's), with two inputs and with three.
const GATES: [f64; 2] = [19.0, 8.0];

/// The number of independent chains of gates. Four execution units with a latency of two cycles
/// need eight to stay busy, and the rest are a margin.
const CHAINS: usize = 12;
const UNROLL: usize = 4;
const ROUNDS: usize = 100_000;

impl Backend {
    /// Measures one core's ceiling in cell updates a second: its rate of independent logic
    /// instructions, times the bits in a vector, over the gates of the best published circuit (19,
    /// or 8 with three-input logic). This is one sample of about a millisecond; keep the best of
    /// many.
    pub fn measure_ceiling(self) -> f64 {
        let start = Instant::now();
        self.run(LogicLoop);
        let rate = (CHAINS * UNROLL * ROUNDS) as f64 / start.elapsed().as_secs_f64();
        rate * (self.words() * 64) as f64 / GATES[usize::from(self.is_ternary())]
    }
}

/// Runs nothing but logic instructions, on values that stay in registers.
struct LogicLoop;

impl Job for LogicLoop {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let mut chains = black_box([zero; CHAINS]);
        let [b, c] = black_box([zero.splat(0x1234), zero.splat(0x9876)]);
        for _ in 0..ROUNDS {
            for _ in 0..UNROLL {
                for chain in &mut chains {
                    let next = if V::TERNARY {
                        V::logic::<{ A ^ B ^ C }>(*chain, b, c)
                    } else {
                        *chain ^ b
                    };
                    *chain = next.opaque();
                }
            }
        }
        black_box(chains);
    }
}

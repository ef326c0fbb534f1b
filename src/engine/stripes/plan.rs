//! How deep a pass goes and how many stripes share it, given the board and the memory.

use super::constraints::Constraints;
use super::panel::{self, Panel};
use crate::error::{Error, Remedy, Result, bytes};
use crate::kernel::{Backend, DirectRows, Ring};
use crate::system::Scan;

const DEPTHS: [usize; 16] = [512, 384, 256, 192, 128, 96, 64, 48, 32, 24, 16, 12, 8, 4, 2, 1];
/// A larger ring outgrows the L2 cache, and takes this much longer.
const CACHED_RING_BYTES: usize = 600 << 10;
const UNCACHED_FACTOR: f64 = 1.1;
/// Moving a word to the disk and back takes about as long as stepping this many vectors. That is
/// half a gigabyte a second each way, and the threads share it.
const DISK_WORD_COST: f64 = 16.0;
/// Reading, weaving, unweaving and writing a row cost about this many generations.
const PASS_COST: f64 = 8.0;
/// Taking a front to its next generation costs this many vectors besides its rows.
const FRONT_COST: f64 = 10.0;
/// Without a ring, a vector costs this many generations besides its own, and a row this many vectors.
const DIRECT_COST: f64 = 2.5;
const DIRECT_ROW_COST: f64 = 12.0;
/// Longer rows go through rings even for one generation, which takes less memory.
const LONGEST_DIRECT_WORDS: usize = 1 << 14;
/// Waking a thread costs about as much as stepping this many vectors.
const THREAD_COST: f64 = 60_000.0;

/// The heights of slab to try, best first. A tall slab keeps one ring in the cache for longer, but
/// takes more memory.
const SLAB_ROWS: [usize; 5] = [768, 192, 48, 12, 1];
/// A short slab steps at least this many words, so that looking at the clock after it costs nothing.
const SHORT_SLAB_WORDS: usize = 1 << 18;

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub depth: usize,
    pub stripes: usize,
    /// There are none if the rows are stepped where they are, one generation a pass.
    pub panels: Vec<Panel>,
    /// The height of a slab: the rows that one panel steps before the next panel has its turn.
    pub slab: usize,
    #[cfg(test)]
    pub always_shares: bool,
}

impl Plan {
    pub fn new(limits: &Constraints, depth: usize, stripes: usize) -> Self {
        let is_direct = depth == 1 && limits.size.stride() <= LONGEST_DIRECT_WORDS;
        let panels = if is_direct { Vec::new() } else { panel::divide(limits, depth) };
        Self {
            depth,
            stripes,
            panels,
            slab: SLAB_ROWS[0],
            #[cfg(test)]
            always_shares: false,
        }
    }

    /// The fastest plan that fits in the memory.
    pub fn choose(limits: &Constraints) -> Result<Self> {
        let threads = limits.threads.min(limits.size.height() as usize);
        let mut best: Option<(f64, Self)> = None;
        let mut depths = DEPTHS.map(|depth| depth.min(limits.deepest)).to_vec();
        depths.dedup();
        for depth in depths {
            let mut plan = Self::new(limits, depth, 1);
            for slab in SLAB_ROWS {
                plan.slab = slab;
                if plan.bytes_per_stripe(limits).saturating_mul(threads as u64) <= limits.memory {
                    break;
                }
            }
            let affordable = (limits.memory / plan.bytes_per_stripe(limits)).min(threads as u64);
            for stripes in 1..=affordable as usize {
                let time = plan.time_per_generation(limits, stripes);
                if best.as_ref().is_none_or(|(least, _)| time < *least) {
                    plan.stripes = stripes;
                    best = Some((time, plan.clone()));
                }
            }
        }
        best.map(|(_, plan)| plan.with_short_slabs(limits)).ok_or_else(|| {
            let least = bytes(Self { slab: 1, ..Self::new(limits, 1, 1) }.bytes_per_stripe(limits));
            Error::too_large(format!(
                "rows of {} cells need {least} of working memory, but the budget leaves {}",
                limits.size.width(),
                bytes(limits.memory)
            ))
            .with_remedy(Remedy::RaiseMemory)
        })
    }

    /// Stripes share rows between slabs, and a lone ring stays in the cache however short those are.
    fn with_short_slabs(mut self, limits: &Constraints) -> Self {
        if self.stripes > 1 && self.panels.len() <= 1 && !limits.paged {
            let batch = self.panels.first().map_or(1, |panel| self.batch(panel, limits.backend));
            let rows = SHORT_SLAB_WORDS.div_ceil(self.depth * limits.size.stride());
            self.slab = self.slab.min(rows.next_multiple_of(batch));
        }
        self
    }

    /// Whether the memory that `limits` allow would make passes a tenth faster.
    pub fn is_starved(&self, limits: &Constraints) -> bool {
        Self::choose(limits).is_ok_and(|best| self.time(limits) > 1.1 * best.time(limits))
    }

    /// The time of a generation, in vectors.
    pub fn time(&self, limits: &Constraints) -> f64 {
        self.time_per_generation(limits, self.stripes)
    }

    /// The rows that enter a panel's ring at a time. Shallow passes wait for memory, and hide
    /// that best in small batches.
    pub fn batch(&self, panel: &Panel, backend: Backend) -> usize {
        Ring::best_batch(backend, panel.columns).min(self.depth.max(4)).min(self.slab)
    }

    fn time_per_generation(&self, limits: &Constraints, stripes: usize) -> f64 {
        // Each stripe also steps a triangle of halo above and below it, but not beyond a plane.
        let halo = if limits.joined || stripes > 1 { self.depth } else { 0 };
        let rows = ((limits.size.height() as usize).div_ceil(stripes) + halo) as f64;
        let disk =
            if limits.on_disk { DISK_WORD_COST * (limits.size.bytes() / 8) as f64 } else { 0.0 };
        if self.panels.is_empty() {
            let vectors = limits.size.stride().div_ceil(limits.backend.words()) as f64;
            let row = vectors * (limits.rule_cost + DIRECT_COST) + DIRECT_ROW_COST;
            return rows * row + waking_cost(stripes) + disk;
        }
        let depth = self.depth as f64;
        // With several panels, each ring has left the cache by its next turn and is loaded again.
        let turn_rows = rows.min(self.slab as f64);
        let turns = if self.panels.len() > 1 { PASS_COST * depth / turn_rows } else { 0.0 };
        let is_cached = self
            .panels
            .iter()
            .all(|panel| self.ring_bytes(panel, limits.backend) <= CACHED_RING_BYTES);
        let generations = depth * limits.rule_cost * if is_cached { 1.0 } else { UNCACHED_FACTOR };
        let row_steps = generations + PASS_COST + turns;
        let stepping = rows * panel::cost(&self.panels) * row_steps;
        // The front goes on below the last row, until that has been through every generation.
        let fronts = |panel| (rows + depth) / self.batch(panel, limits.backend) as f64;
        let fronts = self.panels.iter().map(fronts).sum::<f64>();
        (stepping + waking_cost(stripes) + disk) / depth + fronts * FRONT_COST
    }

    fn ring_bytes(&self, panel: &Panel, backend: Backend) -> usize {
        Ring::bytes(backend, panel.columns, self.depth, self.batch(panel, backend))
    }

    fn bytes_per_stripe(&self, limits: &Constraints) -> u64 {
        let rings: usize = self
            .panels
            .iter()
            .map(|panel| {
                self.ring_bytes(panel, limits.backend) + 8 * self.slab * panel.shared_words()
            })
            .sum();
        let direct =
            if self.panels.is_empty() { DirectRows::bytes(limits.size, limits.backend) } else { 0 };
        let row = limits.size.stride() * 8;
        let halos = 2 * self.depth * row;
        // A slab is read ahead, one is read, and one is written `depth` rows back.
        let pages = 2 * Scan::RESIDENT_BYTES + (3 * self.slab + self.depth) * row;
        let pages = (pages as u128).min(2 * limits.size.bytes()) as usize;
        (rings + direct + halos + if limits.paged { pages } else { 0 }) as u64
    }
}

/// The time that it takes to share work among `threads`, in vectors.
pub(super) fn waking_cost(threads: usize) -> f64 {
    THREAD_COST * (threads as f64).log2()
}

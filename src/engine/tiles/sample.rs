//! Estimating how busy tiles would be, without making them.

use crate::cells::{Cells, mix};
use crate::engine::Context;
use crate::geometry::{Size, bits};
use crate::kernel::{
    Counting, HALO, LARGEST_SIDE, Stepped, Surroundings, TileKernel, Tiling, Window,
};

/// A changing tile also keeps some quiet neighbours awake.
const WOKEN_FOR_EACH_CHANGED: f64 = 1.3;

/// How many tiles have life in them, and how many must be stepped.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Activity {
    pub occupied: f64,
    pub awake: f64,
}

impl Activity {
    /// Steps up to `count` tiles from places scattered over the cells.
    pub fn sample(cells: &Cells, count: u64, context: &Context) -> Self {
        let (corners, area) = match (cells.sparse_blocks(), cells.shape()) {
            (None, Some(shape)) => (scattered(shape.size, count), shape.size.area()),
            (blocks, _) => (cells.sample_blocks(count), blocks.unwrap_or(0) as f64 * 4096.0),
        };
        let samples =
            Samples(corners.iter().map(|&corner| Sample::at(corner, cells, context)).collect());
        let mut results = vec![Stepped::default(); corners.len()];
        // This is no step of the run, so its routine is not the one to report.
        let routine = TileKernel::routine(&context.kernel().unreported(), context.backend);
        TileKernel::new(context.backend).step(
            &routine,
            &samples,
            &mut results,
            HALO,
            Counting::Nothing,
        );

        let tiles = area / (LARGEST_SIDE * LARGEST_SIDE) as f64;
        let tiles_where = |test: fn(&Stepped) -> bool| {
            tiles * results.iter().filter(|result| test(result)).count() as f64
                / results.len().max(1) as f64
        };
        let occupied = if context.rule.fills_emptiness() {
            tiles
        } else {
            tiles_where(|result| !result.is_empty)
        };
        Self {
            occupied,
            awake: tiles.min(WOKEN_FOR_EACH_CHANGED * tiles_where(|result| result.changed != 0)),
        }
    }
}

/// The corners of blocks at fixed, random places on a board.
fn scattered(size: Size, count: u64) -> Vec<(i64, i64)> {
    let place = |draw: u64, length: u64| (mix(draw + 1) % length.saturating_sub(63).max(1)) as i64;
    let corner = |sample| (place(2 * sample, size.width()), place(2 * sample + 1, size.height()));
    (0..count).map(corner).collect()
}

/// A tile of the largest size and its neighbours, as far as its halo reaches.
struct Sample([Window; 9]);

impl Sample {
    fn at((x, y): (i64, i64), cells: &Cells, context: &Context) -> Self {
        let mut rows = [0; 64];
        cells.copy_column(x, y, &mut rows);
        cells.release_pages();
        Self(std::array::from_fn(|place| {
            // The middle tile's halo is the far edge of each tile around it.
            let (part, top) = match place / 3 {
                0 => (&rows[..HALO], LARGEST_SIDE),
                1 => (&rows[HALO..64 - HALO], HALO),
                _ => (&rows[64 - HALO..], HALO),
            };
            let mut window = [0; 64];
            for (row, &cells) in window[top..].iter_mut().zip(part) {
                let moved = match place % 3 {
                    0 => cells << LARGEST_SIDE,
                    1 => cells,
                    _ => cells >> LARGEST_SIDE,
                };
                *row = moved & bits::low_bits(LARGEST_SIDE) << HALO;
            }
            Window::from_rows(&window, context.backend)
        }))
    }
}

struct Samples(Vec<Sample>);

impl Tiling for Samples {
    #[inline(always)]
    fn surroundings(&self, index: usize) -> Surroundings<'_> {
        Surroundings {
            windows: self.0[index].0.each_ref(),
            widths: [LARGEST_SIDE; 2],
            heights: [LARGEST_SIDE; 2],
            walls: 0,
        }
    }
}

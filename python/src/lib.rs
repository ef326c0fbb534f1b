//! `lifegrid._native`, the private half of the Python package.
//!
//! It only carries values to and from the library's public API. The checks of arguments, the
//! dtypes and the documentation are in the Python half, and the types are in `_native.pyi`.

mod batch;
mod census;
mod editing;
mod error;
mod findings;
mod handle;
mod job;
mod narrowing;
mod options;
mod picture;
mod pool;
mod puzzles;
mod reading;
mod rule_list;
mod running;
mod universe;
mod writing;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::batch::{counts, history, recorded, step};
    #[pymodule_export]
    use crate::census::{census, soup};
    #[pymodule_export]
    use crate::handle::Handle;
    #[pymodule_export]
    use crate::narrowing::{has_negative, narrow};
    #[pymodule_export]
    use crate::options::{Board, Resources, memory_budget};
    #[pymodule_export]
    use crate::puzzles::{bulbs, candy};
    #[pymodule_export]
    use crate::reading::{from_live_cells, from_packed, from_states, load, random, unpickle};

    #[pymodule_export]
    const SEED: &str = lifegrid::Search::SEED;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

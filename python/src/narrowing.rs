//! Wider numbers as a byte a cell, checked in the same pass.
//!
//! NumPy would need one pass to check and another to convert. These loops serve the usual arrays, of
//! 0 and 1. Whatever they decline goes through NumPy, which also words the refusals.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

/// Fills `out` from `cells`, which is in C order, and says whether the bytes stand for them.
#[pyfunction]
pub fn narrow(cells: &Bound<'_, PyAny>, mut out: PyReadwriteArrayDyn<'_, u8>) -> PyResult<bool> {
    let out = out.as_slice_mut()?;
    macro_rules! integers {
        ($type:ty) => {
            convert(cells, out, 0, |seen, cell: $type| (seen | cell, cell as u8))
                .map(|seen| u8::try_from(seen).is_ok())
        };
    }
    macro_rules! floats {
        ($type:ty, $bits:ty) => {
            convert(cells, out, 0, |seen, cell: $type| {
                let is_other = (cell != 0.0) & (cell != 1.0);
                // In 0 and 1, the third bit from the top tells which it is.
                let byte = (cell.to_bits() >> (<$bits>::BITS - 3)) as u8 & 1;
                (seen | <$bits>::from(is_other).wrapping_neg(), byte)
            })
            .map(|seen| seen == 0)
        };
    }
    let is_exact = integers!(i64)
        .or_else(|| floats!(f64, u64))
        .or_else(|| floats!(f32, u32))
        .or_else(|| integers!(i32))
        .or_else(|| integers!(i16));
    Ok(is_exact == Some(true))
}

/// `None` unless `cells` is a plain array of `T`. `step` gives each byte, and gathers what was seen.
fn convert<T: Element + Copy, Seen: Send>(
    cells: &Bound<'_, PyAny>,
    out: &mut [u8],
    mut seen: Seen,
    step: impl Fn(Seen, T) -> (Seen, u8) + Send,
) -> Option<Seen> {
    let array = cells.cast::<PyArrayDyn<T>>().ok()?.try_readonly().ok()?;
    let values = array.as_slice().ok()?;
    Some(cells.py().detach(move || {
        for (byte, &cell) in out.iter_mut().zip(values) {
            (seen, *byte) = step(seen, cell);
        }
        seen
    }))
}

/// Whether any of these bytes is negative as an `int8`.
#[pyfunction]
pub fn has_negative(cells: PyReadonlyArrayDyn<'_, u8>) -> PyResult<bool> {
    let bytes = cells.as_slice()?;
    Ok(cells.py().detach(|| bytes.iter().fold(0, |seen, byte| seen | byte) >= 0x80))
}

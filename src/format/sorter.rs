//! Sorting binary samples into dead and live cells.
//!
//! Nearly every image or array has one dead value and one live one, so 64 samples at a time are
//! compared with a recent one of each. Only a value that is new goes to the format, which says what it
//! means and keeps track of those that the file has.

use crate::error::Result;
use crate::geometry::bits;

/// A sample is given as its bytes read in little-endian order.
pub(super) struct Sorter {
    /// The length of a sample: 1, 2, 3, 4, 6 or 8.
    bytes: usize,
    /// A recent dead sample and a recent live one.
    usual: [Option<u64>; 2],
    /// Samples with their states, by a hash of each.
    known: [Option<(u64, bool)>; 256],
}

/// Calls a method of a sorter with its `samples` as arrays of their length.
macro_rules! sized {
    ($sorter:ident.$method:ident($samples:expr, $other:expr)) => {
        match $sorter.bytes {
            1 => $sorter.$method::<1>($samples.as_chunks().0, $other),
            2 => $sorter.$method::<2>($samples.as_chunks().0, $other),
            3 => $sorter.$method::<3>($samples.as_chunks().0, $other),
            4 => $sorter.$method::<4>($samples.as_chunks().0, $other),
            6 => $sorter.$method::<6>($samples.as_chunks().0, $other),
            _ => $sorter.$method::<8>($samples.as_chunks().0, $other),
        }
    };
}

impl Sorter {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, usual: [None; 2], known: [None; 256] }
    }

    /// Packs 64 `samples` into each word. `is_alive` sees each different sample at least once.
    pub fn pack(
        &mut self,
        samples: &[u8],
        words: &mut [u64],
        mut is_alive: impl FnMut(u64) -> Result<bool>,
    ) -> Result<()> {
        let mut done = 0;
        while done < words.len() {
            done += self.pack_usual(&samples[64 * self.bytes * done..], &mut words[done..]);
            if let Some(unusual) = samples.chunks(64 * self.bytes).nth(done) {
                words[done] = sized!(self.pack_any(unusual, &mut is_alive))?;
                done += 1;
            }
        }
        Ok(())
    }

    /// Packs words as long as they have only the usual samples, and returns how many did.
    pub fn pack_usual(&self, samples: &[u8], words: &mut [u64]) -> usize {
        sized!(self.pack_pairs(samples, words))
    }

    fn pack_pairs<const N: usize>(&self, samples: &[[u8; N]], words: &mut [u64]) -> usize {
        let [dead, live] = self.usual;
        let Some(pair) = dead.or(live).zip(live.or(dead)) else { return 0 };
        let stored = |sample: u64| std::array::from_fn(|at| sample.to_le_bytes()[at]);
        let pair = [stored(pair.0), stored(pair.1)];
        let mask = if live.is_some() { u64::MAX } else { 0 };
        for (done, (word, samples)) in words.iter_mut().zip(samples.chunks(64)).enumerate() {
            // The loop over a whole word is compiled apart, for its known length.
            let packed = match samples.first_chunk::<64>() {
                Some(whole) => pack_pair(whole, pair),
                None => pack_pair(samples, pair),
            };
            let Some(packed) = packed else { return done };
            *word = packed & mask;
        }
        words.len()
    }

    fn pack_any<const N: usize>(
        &mut self,
        samples: &[[u8; N]],
        is_alive: &mut dyn FnMut(u64) -> Result<bool>,
    ) -> Result<u64> {
        let mut word = 0;
        for (x, bytes) in samples.iter().enumerate() {
            word |= u64::from(self.state(little_endian(bytes), &mut *is_alive)?) << x;
        }
        for (usual, places) in self.usual.iter_mut().zip([!word, word]) {
            let sample = samples.get(places.trailing_zeros() as usize);
            *usual = sample.map(|bytes| little_endian(bytes)).or(*usual);
        }
        Ok(word)
    }

    /// Whether one sample is alive.
    #[inline]
    pub fn state(
        &mut self,
        sample: u64,
        is_alive: impl FnOnce(u64) -> Result<bool>,
    ) -> Result<bool> {
        let slot = &mut self.known[(sample.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize];
        match *slot {
            Some((known, state)) if known == sample => Ok(state),
            _ => Ok(slot.insert((sample, is_alive(sample)?)).1),
        }
    }
}

/// The places of the `live` samples, if all the others are `dead`.
#[inline(always)]
fn pack_pair<const N: usize>(samples: &[[u8; N]], [dead, live]: [[u8; N]; 2]) -> Option<u64> {
    let mut flags = [0; 64];
    let mut is_usual = true;
    for (flag, sample) in flags.iter_mut().zip(samples) {
        *flag = u8::from(*sample == live);
        is_usual &= (*sample == live) | (*sample == dead);
    }
    is_usual.then(|| bits::from_flags(flags))
}

#[inline]
pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |sample, &byte| sample << 8 | u64::from(byte))
}

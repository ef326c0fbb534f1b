//! Runs of cells in packed rows. Cell `x` is bit `x % 64` of word `x / 64`.

/// 64 rows of 64 cells.
pub(crate) type Block = [u64; 64];

/// The lowest `count` bits, for `count` up to 64.
#[inline]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline]
pub(crate) fn get(row: &[u64], x: usize) -> bool {
    row[x / 64] >> (x % 64) & 1 == 1
}

#[inline]
pub(crate) fn set(row: &mut [u64], x: usize, alive: bool) {
    row[x / 64] = row[x / 64] & !(1 << (x % 64)) | u64::from(alive) << (x % 64);
}

/// The 64 cells from `x` on. Those past the end of the row are dead.
#[inline]
pub(crate) fn word_at(row: &[u64], x: usize) -> u64 {
    let word = |index: usize| u128::from(row.get(index).copied().unwrap_or(0));
    ((word(x / 64) | word(x / 64 + 1) << 64) >> (x % 64)) as u64
}

/// Brings to life the cells of `word`, from `x` on. They must all be within the row.
#[inline]
pub(crate) fn or_word(row: &mut [u64], x: usize, word: u64) {
    change_word(row, x, word, |old, given| old | given);
}

/// Like [`or_word`], for `words` that lie side by side. `x` may be down to -63.
#[inline]
pub(crate) fn or_words(row: &mut [u64], x: i64, words: &[u64]) {
    let (Some(&first), Some(&last)) = (words.first(), words.last()) else { return };
    let shift = x & 63;
    let spilt = |word: u64| word >> 1 >> (63 - shift);
    let next = ((x >> 6) + 1) as usize;
    if first << shift != 0 {
        row[next - 1] |= first << shift;
    }
    for ((cells, &low), high) in row[next..].iter_mut().zip(words).zip(&words[1..]) {
        *cells |= spilt(low) | high << shift;
    }
    if spilt(last) != 0 {
        row[next + words.len() - 1] |= spilt(last);
    }
}

/// Like [`or_word`], with another gate. Under it, dead cells of `word` must change nothing.
#[inline]
pub(crate) fn change_word(row: &mut [u64], x: usize, word: u64, gate: impl Fn(u64, u64) -> u64) {
    let spread = u128::from(word) << (x % 64);
    row[x / 64] = gate(row[x / 64], spread as u64);
    if spread >> 64 != 0 {
        row[x / 64 + 1] = gate(row[x / 64 + 1], (spread >> 64) as u64);
    }
}

/// Copies `count` cells and leaves the rest of `target` as it is.
#[inline]
pub(crate) fn copy(target: &mut [u64], to: usize, source: &[u64], from: usize, count: usize) {
    let mut merge = |to: usize, from: usize, count: usize| {
        if count > 0 {
            let mask = low_bits(count) << (to % 64);
            let word = &mut target[to / 64];
            *word = *word & !mask | word_at(source, from) << (to % 64) & mask;
        }
    };
    let head = count.min(to.wrapping_neg() % 64);
    let words = (count - head) / 64;
    let tail = (count - head) % 64;
    merge(to, from, head);
    merge(to + count - tail, from + count - tail, tail);
    if words == 0 {
        return;
    }
    let target = &mut target[(to + head) / 64..][..words];
    let source = &source[(from + head) / 64..];
    let shift = (from + head) % 64;
    if shift == 0 {
        target.copy_from_slice(&source[..words]);
    } else {
        for ((word, low), high) in target.iter_mut().zip(source).zip(&source[1..]) {
            *word = low >> shift | high << (64 - shift);
        }
    }
}

/// The live cells among `length` from `x` on.
pub(crate) fn count(row: &[u64], x: usize, length: usize) -> u64 {
    if length == 0 {
        return 0;
    }
    let end = x + length;
    let words = &row[x / 64..end.div_ceil(64)];
    let before = words[0] & low_bits(x % 64);
    let after = words[words.len() - 1] & !low_bits((end - 1) % 64 + 1);
    let all: u64 = words.iter().map(|word| u64::from(word.count_ones())).sum();
    all - u64::from(before.count_ones() + after.count_ones())
}

/// Replaces the `old` cells by those of the `new` ones that were dead among them.
#[inline]
pub(crate) fn keep_births(old: &mut [u64], new: &[u64]) {
    old.iter_mut().zip(new).for_each(|(old, new)| *old = new & !*old);
}

/// Packs 64 bytes that are each 0 or 1.
#[inline]
pub(crate) fn from_flags(flags: [u8; 64]) -> u64 {
    // The product gathers the low bits of eight bytes into the top one.
    let gather = |flags: [u8; 8]| {
        (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    u64::from_le_bytes(std::array::from_fn(|index| gather(flags.as_chunks().0[index])))
}

/// The inverse of [`from_flags`].
#[inline]
pub(crate) fn to_flags(word: u64) -> [u8; 64] {
    let spread = |cells: u8| {
        // Byte i keeps only bit i of the cells, and the sum carries that into its top bit.
        let own_bits = (u64::from(cells) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        ((own_bits + 0x7F7F_7F7F_7F7F_7F7F) >> 7) & 0x0101_0101_0101_0101
    };
    bytemuck::cast(word.to_le_bytes().map(spread))
}

/// Swaps the rows and columns of a block.
pub(crate) fn transpose(block: &mut [u64; 64]) {
    for step in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << step) + 1);
        for rows in block.chunks_exact_mut(2 * step) {
            let (upper, lower) = rows.split_at_mut(step);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differ = (*upper >> step ^ *lower) & low;
                *upper ^= differ << step;
                *lower ^= differ;
            }
        }
    }
}

/// The positions of the set bits of `word`, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copy_moves_exactly_the_cells_asked_for() {
        let source = [0x0123_4567_89AB_CDEF, 0xF0E1_D2C3_B4A5_9687, 0xDEAD_BEEF_0BAD_F00D, 77];
        let edges = [0, 1, 63, 64, 65, 127, 128];
        for (to, from) in edges.into_iter().flat_map(|to| edges.map(|from| (to, from))) {
            for count in edges {
                let mut copied = [0x5555_5555_5555_5555; 4];
                let mut expected = copied;
                copy(&mut copied, to, &source, from, count);
                for i in 0..count {
                    set(&mut expected, to + i, get(&source, from + i));
                }
                assert_eq!(copied, expected, "{count} cells from {from} to {to}");
            }
        }
    }
}

//! Compressing a PNG's rows in pieces that can be joined into one stream.
//!
//! `fdeflate` is three times as fast as zlib on sparse rows, but makes only whole streams. Each is a
//! header, one block that is marked as the last, and a checksum.

/// The bytes around a stream's blocks.
pub(super) const HEADER: [u8; 2] = [0x78, 0x01];
const CHECKSUM_BYTES: usize = 4;
/// A sample has this many bytes from each so many.
const SAMPLE_PART: usize = 128;
const PARTS_APART: usize = 8191;

/// Replaces `packed` with blocks that end on a whole byte, none of which is marked as the last.
pub(super) fn compress(plain: &[u8], packed: &mut Vec<u8>) {
    packed.clear();
    let sample: Vec<_> = plain.chunks_exact(PARTS_APART).map(|it| &it[..SAMPLE_PART]).collect();
    let sample = sample.concat();
    // Its codes would make a fresh soup a third larger.
    if !sample.is_empty() && fdeflate::compress_to_vec(&sample).len() > sample.len() + 128 {
        for block in plain.chunks(u16::MAX.into()) {
            packed.push(0);
            end_stored_block(block, packed);
        }
        return;
    }
    let whole = fdeflate::Compressor::new(&mut *packed).and_then(|mut compressor| {
        compressor.write_data(plain)?;
        compressor.finish()
    });
    whole.expect("a vector takes any bytes");
    packed.truncate(packed.len() - CHECKSUM_BYTES);
    packed.drain(..HEADER.len());
    packed[0] &= !1;
    // An empty stored block starts with three zero bits, and ends on a whole byte. The code that
    // ends the block before has a one as its last bit, so all zeros after that are spare.
    if packed[packed.len() - 1].leading_zeros() < 3 {
        packed.push(0);
    }
    end_stored_block(&[], packed);
}

fn end_stored_block(bytes: &[u8], packed: &mut Vec<u8>) {
    let length = bytes.len() as u16;
    packed.extend([length, !length].map(u16::to_le_bytes).as_flattened());
    packed.extend_from_slice(bytes);
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::cells::mix;
    use crate::format::compression::LAST_BLOCK;

    #[test]
    fn pieces_join_wherever_in_a_byte_they_end() {
        let noise: Vec<_> = (0..200_000).map(|index| mix(index) as u8).collect();
        let sparse: Vec<_> = noise.iter().map(|&byte| if byte < 40 { byte } else { 0 }).collect();
        let pieces: Vec<_> = (0..200).map(|end| &sparse[..end]).chain([&noise[..]]).collect();
        let mut stream = Vec::new();
        let mut packed = Vec::new();
        for piece in &pieces {
            compress(piece, &mut packed);
            stream.extend(&packed);
        }
        assert!(packed.len() < noise.len() + 100);
        stream.extend(LAST_BLOCK);
        let mut unpacked = Vec::new();
        flate2::read::DeflateDecoder::new(&stream[..]).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == pieces.concat());
    }
}

//! Unpacking gzip: any number of members, and then any number of zero bytes.
//!
//! Tapes, archives and some servers pad a file to a whole block, and gunzip passes over that too.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

/// The first byte of every member.
const MEMBER_START: u8 = 0x1F;

pub(super) struct Decoder<R> {
    /// `None` after the last member.
    member: Option<GzDecoder<R>>,
}

impl<R: BufRead> Decoder<R> {
    pub fn new(input: R) -> Self {
        Self { member: Some(GzDecoder::new(input)) }
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(output)?;
            if count > 0 || output.is_empty() {
                return Ok(count);
            }
            let input = member.get_mut();
            if input.fill_buf()?.first() == Some(&MEMBER_START) {
                self.member = self.member.take().map(|ended| GzDecoder::new(ended.into_inner()));
            } else {
                skip_padding(input)?;
                self.member = None;
            }
        }
        Ok(0)
    }
}

fn skip_padding(input: &mut impl BufRead) -> io::Result<()> {
    loop {
        let padding = input.fill_buf()?;
        if padding.is_empty() {
            return Ok(());
        }
        if padding.iter().any(|&byte| byte != 0) {
            let cause = "other data follows the end of the gzip stream";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        let length = padding.len();
        input.consume(length);
    }
}

//! The bytes that a scanner has not taken into its buffer yet.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use crate::format::text::LineEnds;
use crate::system::{Reporter, Watched};

pub(super) struct Supply<'a> {
    reader: Box<dyn Read + 'a>,
    /// Bytes that were read ahead and given back. They come first.
    returned: VecDeque<u8>,
    /// It comes after those.
    failure: Option<io::Error>,
    /// How many bytes come before the next.
    pub offset: u64,
    origin: Option<Origin<'a>>,
}

/// The regular file that the bytes come from, which several threads can read at once.
#[derive(Clone)]
pub(in crate::format) struct Origin<'a> {
    pub file: &'a File,
    pub length: u64,
    pub reporter: &'a Reporter,
    /// If it is read as text, whether a line end has been changed so far.
    pub has_returns: Option<Rc<Cell<bool>>>,
}

impl<'a> Origin<'a> {
    /// Reads on from where the file stands.
    pub fn reader(&self) -> Watched<'a, &'a File> {
        self.reporter.watch(self.file, Some(self.length))
    }
}

impl<'a> Supply<'a> {
    pub fn new(reader: impl Read + 'a, origin: Option<Origin<'a>>) -> Self {
        Self {
            reader: Box::new(reader),
            returned: VecDeque::new(),
            failure: None,
            offset: 0,
            origin,
        }
    }

    /// The file, as long as each byte so far has had its place there.
    pub fn origin(&self) -> Option<Origin<'a>> {
        self.origin.clone().filter(|it| !it.has_returns.as_ref().is_some_and(|flag| flag.get()))
    }

    /// Gives no more bytes.
    pub fn end(&mut self) {
        *self = Self { offset: self.offset, ..Self::new(io::empty(), None) };
    }

    /// Puts off an `error` that was met in reading ahead, until what comes before it has been read.
    pub fn fail_with(&mut self, error: io::Error) {
        self.failure = Some(error);
    }

    /// Gives the last `bytes` again.
    pub fn give_back(&mut self, mut bytes: Vec<u8>) {
        self.offset -= bytes.len() as u64;
        bytes.extend(&self.returned);
        self.returned = bytes.into();
    }

    /// Goes on from this `offset` of its `origin`.
    pub fn seek(&mut self, mut origin: Origin<'a>, offset: u64) -> io::Result<()> {
        origin.file.seek(SeekFrom::Start(offset))?;
        self.reader = match &origin.has_returns {
            Some(flag) => Box::new(LineEnds::new(origin.reader(), flag.clone())),
            None => Box::new(origin.reader()),
        };
        self.offset = offset;
        Ok(())
    }
}

impl Read for Supply<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Some(error) = self.failure.take_if(|_| self.returned.is_empty()) {
            return Err(error);
        }
        let source: &mut dyn Read =
            if self.returned.is_empty() { &mut self.reader } else { &mut self.returned };
        let count = source.read(bytes)?;
        self.offset += count as u64;
        // A terminal would wait for more after its end of input.
        if count == 0 && !bytes.is_empty() {
            self.reader = Box::new(io::empty());
        }
        Ok(count)
    }
}

//! Working on the pieces of a file on all threads, and taking the results in order.
//!
//! Pieces go in batches. While the pool works on one batch, the caller's thread drains the one before,
//! so the sink need not be shared, and no thread ever waits for a task that has not started.

/// With this many pieces for each thread, little time is lost at the end of a batch.
const PIECES_PER_THREAD: usize = 8;
/// The pieces take at most this share of the memory budget.
const BUDGET_SHARE: u64 = 8;

/// A piece `P` has both the input and the output of the `work`. It is used again and again, and so
/// are its buffers. Where a piece that is written ends must not depend on the threads or the budget,
/// so that no byte does.
pub(super) struct Pipeline<P, W> {
    work: W,
    /// The most pieces in a batch that the budget allows.
    affordable: usize,
    /// How many pieces there have been.
    count: usize,
    waiting: Vec<P>,
    done: Vec<P>,
    spare: Vec<P>,
}

/// The most bytes that a piece may take, if every thread is to have some within the `budget`.
pub(super) fn affordable_bytes(budget: u64) -> usize {
    (budget / BUDGET_SHARE) as usize / (4 * rayon::current_num_threads())
}

impl<P: Default + Send, W: Fn(&mut P) + Sync> Pipeline<P, W> {
    /// For pieces that each take up to about so many `bytes`.
    pub fn new(bytes: usize, budget: u64, work: W) -> Self {
        let affordable = (budget / BUDGET_SHARE) as usize / (2 * bytes);
        Self {
            work,
            affordable,
            count: 0,
            waiting: Vec::new(),
            done: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// The piece that was added last, unless it has gone to work.
    pub fn last(&mut self) -> Option<&mut P> {
        self.waiting.last_mut()
    }

    /// Adds a piece for the caller to fill, which may hold anything. Earlier ones may go to `drain`.
    pub fn add<E>(&mut self, drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<&mut P, E> {
        // A file of one piece starts no threads.
        if !self.waiting.is_empty() && self.waiting.len() >= self.batch() {
            self.advance(drain)?;
        }
        self.count += 1;
        let index = self.waiting.len();
        self.waiting.push(self.spare.pop().unwrap_or_default());
        Ok(&mut self.waiting[index])
    }

    /// Gives all the remaining pieces to `drain`.
    pub fn finish<E>(&mut self, mut drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<(), E> {
        self.advance(&mut drain)?;
        self.advance(drain)
    }

    fn batch(&self) -> usize {
        match rayon::current_num_threads() {
            1 => 1,
            threads => {
                // Fresh buffers cost page faults, so they come only as the file turns out to be long.
                let rounds = (self.count / (16 * threads)).clamp(1, PIECES_PER_THREAD);
                self.affordable.min(rounds * threads)
            }
        }
    }

    fn advance<E>(&mut self, mut drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<(), E> {
        let Self { work, waiting, done, spare, .. } = self;
        if waiting.len() <= 1 {
            waiting.iter_mut().for_each(&*work);
            done.append(waiting);
            done.iter_mut().try_for_each(&mut drain)?;
        } else {
            rayon::in_place_scope(|scope| {
                waiting.iter_mut().for_each(|piece| scope.spawn(|_| work(piece)));
                done.iter_mut().try_for_each(&mut drain)
            })?;
        }
        spare.append(done);
        std::mem::swap(waiting, done);
        Ok(())
    }
}

/// Bytes that are made by copies of a fixed size, which may overrun what is kept of them.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    /// At least `count` bytes after the end, whatever they hold.
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [u8] {
        if self.bytes.len() < self.length + count {
            self.bytes.resize(self.length + self.length / 4 + count, 0);
        }
        &mut self.bytes[self.length..]
    }

    /// Keeps `count` bytes of the [`room`](Self::room).
    #[inline]
    pub fn keep(&mut self, count: usize) {
        self.length += count;
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
            self.keep(bytes.len());
        }
    }

    /// Removes the last `count` bytes.
    pub fn cut(&mut self, count: usize) {
        self.length -= count;
    }

    /// Removes all the bytes.
    pub fn take(&mut self) -> &[u8] {
        &self.bytes[..std::mem::take(&mut self.length)]
    }
}

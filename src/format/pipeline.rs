//! Working on the pieces of a file on all threads, and taking the results in order.
//!
//! Pieces go in batches. While the pool works on one batch, the caller's thread drains the one before,
//! so the sink need not be shared, and no thread ever waits for a task that has not started.

/// With this many pieces for each thread, little time is lost at the end of a batch.
const PIECES_PER_THREAD: usize = 4;
/// The pieces take at most this share of the memory budget.
const BUDGET_SHARE: u64 = 8;

/// One piece's input and output. It is used again and again, and so are its buffers.
pub(super) trait Piece: Default + Send {
    fn work(&mut self);
}

/// Where a piece ends must not depend on the threads, so that no byte does.
pub(super) struct Pipeline<P> {
    batch: usize,
    waiting: Vec<P>,
    done: Vec<P>,
    spare: Vec<P>,
}

impl<P: Piece> Pipeline<P> {
    /// For pieces that each take about so many `bytes`.
    pub fn new(bytes: usize, budget: u64) -> Self {
        let affordable = (budget / BUDGET_SHARE / (2 * bytes as u64)).max(1) as usize;
        Self { batch: affordable, waiting: Vec::new(), done: Vec::new(), spare: Vec::new() }
    }

    /// The piece that was added last, unless it has gone to work.
    pub fn last(&mut self) -> Option<&mut P> {
        self.waiting.last_mut()
    }

    /// Adds a piece for the caller to fill, which may hold anything. Earlier ones may go to `drain`.
    pub fn add<E>(&mut self, drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<&mut P, E> {
        // A file of one piece starts no threads.
        let most = || self.batch.min(PIECES_PER_THREAD * rayon::current_num_threads());
        if !self.waiting.is_empty() && self.waiting.len() >= most() {
            self.advance(drain)?;
        }
        let index = self.waiting.len();
        self.waiting.push(self.spare.pop().unwrap_or_default());
        Ok(&mut self.waiting[index])
    }

    /// Gives all the remaining pieces to `drain`.
    pub fn finish<E>(&mut self, mut drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<(), E> {
        self.advance(&mut drain)?;
        self.advance(drain)
    }

    fn advance<E>(&mut self, drain: impl FnMut(&mut P) -> Result<(), E>) -> Result<(), E> {
        let Self { waiting, done, spare, .. } = self;
        let drain_all = || done.iter_mut().try_for_each(drain);
        if waiting.len() <= 1 {
            waiting.iter_mut().for_each(P::work);
            drain_all()?;
        } else {
            rayon::in_place_scope(|scope| {
                waiting.iter_mut().for_each(|piece| scope.spawn(|_| piece.work()));
                drain_all()
            })?;
        }
        spare.append(done);
        std::mem::swap(waiting, done);
        Ok(())
    }
}

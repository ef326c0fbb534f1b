//! A cluster of threads, so that the tests reach the cluster's code without MPI.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::Ranks;
use super::transport::{Message, Transport};

/// The tag of collective messages, which no exchange uses.
const COLLECTIVE: i32 = 0;
/// A rank that waits this long has fallen out of step with the others.
const PATIENCE: Duration = Duration::from_secs(120);

/// The sender, the receiver and the tag.
type Route = (usize, usize, i32);

#[derive(Default)]
struct Mailboxes {
    queues: Mutex<HashMap<Route, VecDeque<Vec<u64>>>>,
    delivered: Condvar,
}

struct ThreadRank {
    rank: usize,
    count: usize,
    mailboxes: Arc<Mailboxes>,
}

/// Runs `program` as `count` ranks, and returns each one's result.
pub(crate) fn run<T: Send>(count: usize, program: impl Fn(Ranks) -> T + Sync) -> Vec<T> {
    let mailboxes = Arc::new(Mailboxes::default());
    std::thread::scope(|scope| {
        let spawn = |rank| {
            let transport = ThreadRank { rank, count, mailboxes: mailboxes.clone() };
            scope.spawn(|| program(Ranks(Some(Arc::new(transport)))))
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

impl ThreadRank {
    fn send(&self, to: usize, tag: i32, words: &[u64]) {
        let mut queues = self.mailboxes.queues.lock().unwrap();
        queues.entry((self.rank, to, tag)).or_default().push_back(words.to_vec());
        self.mailboxes.delivered.notify_all();
    }

    fn receive(&self, from: usize, tag: i32) -> Vec<u64> {
        let route = (from, self.rank, tag);
        let queues = self.mailboxes.queues.lock().unwrap();
        let (mut queues, _) = self
            .mailboxes
            .delivered
            .wait_timeout_while(queues, PATIENCE, |queues| {
                queues.get(&route).is_none_or(VecDeque::is_empty)
            })
            .unwrap();
        queues.entry(route).or_default().pop_front().expect("the ranks are out of step")
    }

    fn share(&self, values: &[u64]) -> Vec<Vec<u64>> {
        for to in 0..self.count {
            self.send(to, COLLECTIVE, values);
        }
        (0..self.count).map(|from| self.receive(from, COLLECTIVE)).collect()
    }
}

impl Transport for ThreadRank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn gather_on_this_machine(&self, values: &[u64]) -> Vec<u64> {
        self.gather(values)
    }

    fn gather(&self, values: &[u64]) -> Vec<u64> {
        self.share(values).concat()
    }

    fn sum(&self, values: &mut [u64]) {
        let terms = self.share(values);
        assert!(terms.iter().all(|term| term.len() == values.len()), "the ranks are out of step");
        for (index, value) in values.iter_mut().enumerate() {
            *value = terms.iter().map(|term| term[index]).fold(0, u64::wrapping_add);
        }
    }

    fn broadcast(&self, from: usize, bytes: Vec<u8>) -> Vec<u8> {
        let words: Vec<u64> = bytes.into_iter().map(u64::from).collect();
        self.share(&words)[from].iter().map(|&word| word as u8).collect()
    }

    fn exchange(
        &self,
        sends: Vec<Message<&[u64]>>,
        receives: Vec<Message<&mut [u64]>>,
        work: &mut (dyn FnMut() + Send),
    ) {
        for (to, tag, words) in sends {
            self.send(to, tag, words);
        }
        work();
        for (from, tag, words) in receives {
            words.copy_from_slice(&self.receive(from, tag));
        }
    }
}

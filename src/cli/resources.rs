//! The flags for threads, memory and disk.

use std::path::{Path, PathBuf};

use clap::Args;
use lifegrid::{Error, ErrorKind, Ranks, Result, Workspace};
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use super::progress::phases::MONITOR;
use super::{cores, values};

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct Resources {
    /// Threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<usize>,

    /// Memory budget, such as 512M. Larger boards are kept on disk [default: 3/4 of what is usable]
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    memory: Option<u64>,

    /// Where to keep a board that exceeds the budget [default: beside the checkpoint or output]
    #[arg(long, value_name = "DIRECTORY")]
    work_dir: Option<PathBuf>,
}

impl Resources {
    /// Starts the thread pool, and returns the workspace. `output` is the file beside which a board
    /// is best kept on disk. By default, the ranks of a `cluster` that are on one machine share its
    /// cores and memory evenly.
    pub fn start(&self, cluster: Option<&Ranks>, output: Option<&Path>) -> Result<Workspace> {
        let ranks = cluster.cloned().unwrap_or_default();
        if let Some(cluster) = cluster {
            cores::warn_of_binding(cluster, self.threads);
        }
        let sharers = ranks.on_this_machine();
        let own_cores = cluster.map(cores::own).filter(|_| sharers > 1);
        ranks.agree(start_threads(self.threads.or(own_cores)))?;

        let mut workspace = self.workspace(sharers);
        let beside = output.and_then(Path::parent).filter(|parent| *parent != Path::new(""));
        if let Some(directory) = self.work_dir.as_deref().or(beside) {
            workspace = workspace.directory(directory);
        }
        Ok(workspace.ranks(ranks))
    }

    /// Runs `work` on a thread of its own, since any use of the pool would fix its size.
    pub fn before_start<T: Send>(
        &self,
        work: impl FnOnce(Workspace) -> Result<T> + Send,
    ) -> Result<T> {
        let pool = ThreadPoolBuilder::new().num_threads(1).build().map_err(cannot_start)?;
        pool.install(|| work(self.workspace(1)))
    }

    fn workspace(&self, sharers: usize) -> Workspace {
        let workspace = Workspace::new().monitor(MONITOR.clone());
        match self.memory {
            Some(bytes) => workspace.memory(bytes),
            None => workspace.shared_among(sharers as u64),
        }
    }
}

/// Starts the thread pool, and returns its size.
pub(super) fn start_threads(threads: Option<usize>) -> Result<usize> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    pool.build_global().map_err(cannot_start)?;
    Ok(rayon::current_num_threads())
}

fn cannot_start(error: ThreadPoolBuildError) -> Error {
    let cause = format!("cannot start the threads: {error}; try fewer with --threads");
    Error::new(ErrorKind::TooLarge, cause)
}

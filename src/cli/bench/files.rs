//! `lifegrid bench --files`.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::Instant;

use lifegrid::{Error, ErrorKind, Format, Loader, Output, Result, Size, Universe, Workspace};
use serde::Serialize;

use super::Bench;
use super::results::cpu_name;
use crate::cli::failure::Outcome;
use crate::cli::messages::{print, print_json};
use crate::cli::progress::phases::{self, MONITOR, Phase, Subject};
use crate::cli::resources::start_threads;

const SIDE: u64 = 16384;
const FORMATS: [&str; 10] =
    ["lgrid", "lgrid.zst", "lgrid.gz", "rle", "rle.zst", "rle.gz", "mc", "png", "npy", "csv"];

/// A format with any compression, as a file's name ends.
#[derive(Clone)]
pub(super) struct Extension {
    text: String,
    format: Format,
}

impl Extension {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('.');
        let format = Format::from_path(format!("soup.{text}")).filter(|_| !text.contains('/'));
        Ok(Self { text: text.into(), format: format.map_or_else(|| text.parse(), Ok)? })
    }
}

#[derive(Serialize)]
struct Summary {
    cpu: String,
    threads: usize,
    generations: u64,
    results: Vec<Measurement>,
}

#[derive(Serialize)]
struct Measurement {
    format: String,
    width: u64,
    height: u64,
    bytes: u64,
    write_seconds: f64,
    read_seconds: f64,
}

impl Bench {
    pub(super) fn execute_on_files(&self, directory: &Path) -> Outcome {
        let threads = start_threads(self.threads.first().copied())?;
        let generations = self.generations.unwrap_or(0);
        let mut summary = Summary { cpu: cpu_name(), threads, generations, results: Vec::new() };
        let extensions = match &self.formats[..] {
            [] => FORMATS.map(Extension::parse).into_iter().collect::<Result<_>>()?,
            given => given.to_vec(),
        };
        let path = |extension: &Extension| {
            directory.join(format!("lifegrid-bench-{}.{}", std::process::id(), extension.text))
        };
        Output::create(path(&extensions[0]))?;
        if !self.json {
            print(summary.heading(directory))?;
        }
        let workspace = Workspace::new().shared_among(2).directory(directory);
        let workspace = workspace.monitor(MONITOR.clone());
        let usual = [Size::new(SIDE, SIDE)?];
        for &size in if self.sizes.is_empty() { &usual[..] } else { &self.sizes } {
            let mut soup = Universe::empty_in(size, self.topology, &workspace)?;
            soup.set_rule(self.rules[0].clone());
            phases::during(Phase::Preparing, Subject::named("the soup"), || {
                soup.randomize(0.5, 1)?;
                soup.step(generations)
            })?;
            for extension in &extensions {
                let result = self.measure_file(&soup, extension, &path(extension), &workspace)?;
                if !self.json {
                    print(&result)?;
                }
                summary.results.push(result);
            }
        }
        if self.json {
            print_json(&summary)?;
        }
        Ok(())
    }

    fn measure_file(
        &self,
        soup: &Universe,
        Extension { text, format }: &Extension,
        path: &Path,
        workspace: &Workspace,
    ) -> Result<Measurement> {
        let size = soup.size().expect("a soup has a board");
        let loader = Loader::new().format(*format).size(size).workspace(workspace.clone());
        let mut result = Measurement {
            format: text.clone(),
            width: size.width(),
            height: size.height(),
            bytes: 0,
            write_seconds: f64::INFINITY,
            read_seconds: f64::INFINITY,
        };
        for _ in 0..self.rounds {
            if path.symlink_metadata().is_ok() {
                return Err(Error::new(ErrorKind::Invalid, "it exists").in_file(path.display()));
            }
            let began = Instant::now();
            phases::during(Phase::Writing, Subject::named(text), || {
                // Saving a board that is on disk might only rename its working file.
                Output::create(path)?.write(|out| soup.write(*format, out))
            })?;
            result.write_seconds = result.write_seconds.min(began.elapsed().as_secs_f64());
            // With no name, the file goes however the command ends.
            let file = File::open(path);
            fs::remove_file(path)?;
            let file = file?;
            result.bytes = file.metadata()?.len();
            #[cfg(target_os = "linux")]
            let _only_a_hint = rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed);
            let began = Instant::now();
            let load = || loader.load(format!("/dev/fd/{}", file.as_raw_fd()));
            let _loaded = phases::during(Phase::Reading, Subject::named(text), load)?;
            result.read_seconds = result.read_seconds.min(began.elapsed().as_secs_f64());
        }
        Ok(result)
    }
}

impl Summary {
    fn heading(&self, directory: &Path) -> String {
        format!(
            "{}, {} threads\n\
            The best time for a soup at generation {} in {}. Writing waits for the disk, and reading \
            starts from there.\n\n\
            {:>13}  {:10}{:>10}{:>10}{:>8}{:>10}{:>8}",
            self.cpu,
            self.threads,
            self.generations,
            lifegrid::printable(directory.display()),
            "board",
            "format",
            "MB",
            "write, s",
            "MB/s",
            "read, s",
            "MB/s"
        )
    }
}

impl Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let megabytes = self.bytes as f64 / 1e6;
        let board = format!("{}x{}", self.width, self.height);
        write!(out, "{board:>13}  {:10}{megabytes:10.1}", self.format)?;
        for seconds in [self.write_seconds, self.read_seconds] {
            write!(out, "{seconds:10.3}{:8.0}", megabytes / seconds)?;
        }
        Ok(())
    }
}

//! A CSV of generation and population, which grows as the run goes.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use super::Output;
use crate::error::{Error, Result};

const HEADER: &str = "generation,population\n";

pub(crate) struct Stats {
    name: String,
    rows: BufWriter<File>,
    /// Keeps other runs away.
    claim: Option<Output>,
}

impl Stats {
    /// Starts the file. A run that has `resumed` at some generation keeps the rows before it.
    pub fn start(output: Output, resumed: Option<u64>) -> Result<Self> {
        let (name, target) = (output.name().to_owned(), output.target().map(ToOwned::to_owned));
        let mut stats = Self { name, rows: BufWriter::new(output.stream()?), claim: None };
        stats.write(HEADER.as_bytes())?;
        if let (Some(resumed), Some(Ok(old))) = (resumed, target.as_ref().map(File::open)) {
            let (mut old, mut line) = (BufReader::new(old), String::new());
            // A row without its line end was cut short.
            while old.read_line(&mut line).is_ok() && line.ends_with('\n') {
                if line
                    .split(',')
                    .next()
                    .and_then(|field| field.parse::<u64>().ok())
                    .is_some_and(|generation| generation < resumed)
                {
                    stats.write(line.as_bytes())?;
                }
                line.clear();
            }
        }
        stats.flush()?;
        output.finish()?;
        stats.claim = target.map(|target| Output::to_file(&target)).transpose()?;
        Ok(stats)
    }

    pub fn add(&mut self, generation: u64, population: u64) -> Result<()> {
        writeln!(self.rows, "{generation},{population}").map_err(|error| self.failure(error))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rows.flush().map_err(|error| self.failure(error))
    }

    /// Makes the rows so far last through a power loss, as a checkpoint does.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        if self.claim.is_some() {
            self.rows.get_ref().sync_data().map_err(|error| self.failure(error))
        } else {
            Ok(())
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.rows.write_all(bytes).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: std::io::Error) -> Error {
        Error::io("cannot write it", error).in_file(&self.name)
    }
}

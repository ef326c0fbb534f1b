//! The compiled kernels for one rule and one kind of border.

use std::sync::{Arc, Mutex, PoisonError};

use super::check;
use crate::error::Result;
use crate::geometry::{Shape, Topology};
use crate::kernel::ptx::{Border, GROUP_WORDS, Gather, Stage, StepKernel, tally_kernel};
use crate::rule::Rule;
use crate::system::PerProcess;
use crate::system::cuda::{Device, Function};

const REMEMBERED_PROGRAMS: usize = 16;
/// With this many gates between reading a word and writing it, memory does not set the pace.
const GATES_PER_LAUNCH: f64 = 64.0;
/// The stages of a deeper kernel fit in no device's registers.
const DEEPEST: usize = 8;
/// Keeping a few values in memory costs less than half the depth would.
const MOST_SPILT_BYTES: u64 = 32;

pub(super) struct Program {
    pub device: Arc<Device>,
    pub rule: Rule,
    pub border: Border,
    /// The deepest kernel that is worth while, and one for single generations.
    pub steps: [Step; 2],
    /// In the order of [`Gather::ALL`].
    pub gathers: Vec<Function>,
    pub tally: Function,
}

pub(super) struct Step {
    pub function: Function,
    pub depth: u64,
    pub resident_threads: u64,
}

impl Program {
    /// It has agreed with the reference.
    pub fn get(device: &Arc<Device>, rule: &Rule, shape: Shape) -> Result<Arc<Self>> {
        static RECENT: PerProcess<Mutex<Vec<Arc<Program>>>> = PerProcess::new(Mutex::default);
        let border = match shape.topology {
            Topology::Torus => Border::Joined,
            _ => Border::Dead { word: (shape.size.width() % GROUP_WORDS) as usize },
        };
        // The check uses no other thread, which might come here and wait for this one.
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |it: &&Arc<Self>| {
            Arc::ptr_eq(&it.device, device)
                && it.rule.table() == rule.table()
                && it.border == border
        };
        if let Some(program) = recent.iter().find(fits) {
            return Ok(program.clone());
        }
        let program = Arc::new(Self::compile(device, rule, border)?);
        check::against_reference(&program)?;
        if recent.len() == REMEMBERED_PROGRAMS {
            recent.remove(0);
        }
        recent.push(program.clone());
        Ok(program)
    }

    fn compile(device: &Arc<Device>, rule: &Rule, border: Border) -> Result<Self> {
        let stage = Stage::new(rule.table());
        let step = |depth: usize| -> Result<Step> {
            let function =
                Function::compile(device, StepKernel { stage: &stage, depth, border }.text())?;
            Ok(Step {
                resident_threads: function.resident_threads()?,
                function,
                depth: depth as u64,
            })
        };
        let enough = (GATES_PER_LAUNCH / stage.gates_per_word().max(1.0)).ceil() as usize;
        let mut deep = step(enough.next_power_of_two().min(DEEPEST))?;
        while deep.depth > 1 && deep.function.spilt_bytes()? > MOST_SPILT_BYTES {
            deep = step(deep.depth as usize / 2)?;
        }
        log::debug!("{} steps {} generations a launch under {rule}", device.name, deep.depth);
        let gathers =
            Gather::ALL.into_iter().map(|gather| Function::compile(device, gather.text()));
        Ok(Self {
            device: device.clone(),
            rule: rule.clone(),
            border,
            steps: [deep, step(1)?],
            gathers: gathers.collect::<Result<_>>()?,
            tally: Function::compile(device, tally_kernel())?,
        })
    }
}

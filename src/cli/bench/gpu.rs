//! `lifegrid bench --engine gpu`.

use lifegrid::{Engine, Gpu, KernelKind, Rule, Shape, Simulation, Size, Universe};

use super::results::{Measurement, Summary, cpu_name};
use super::{Bench, best_sample};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::figures::{self, area};
use crate::cli::messages::{print, print_json};
use crate::cli::progress::phases::{self, Phase, Subject};

/// A GPU needs longer samples than a core, or the wait at the end of each would weigh too much.
const GENERATIONS: u64 = 1024;

impl Bench {
    pub(super) fn execute_on_gpu(&self) -> Outcome {
        let cases =
            || self.rules.iter().flat_map(|rule| self.sizes.iter().map(move |&it| (rule, it)));
        for (rule, size) in cases() {
            let shape = Some(Shape::new(size, self.topology)?);
            if !Engine::Gpu.accepts(shape, rule) {
                let board = figures::board(shape);
                return Err(Failure::Usage(format!("--engine gpu cannot step the {board}")));
            }
        }
        let gpu = Gpu::open()?;
        let mut summary = Summary {
            cpu: cpu_name(),
            gpu: Some(gpu.name().into()),
            generations: self.generations.unwrap_or(GENERATIONS),
            ceiling: gpu.measure_ceiling()?,
            results: Vec::new(),
        };
        if !self.json {
            print(summary.heading(self.topology))?;
        }
        for (rule, size) in cases() {
            let subject = Subject::named(format_args!("{rule} at {size}"));
            let measure = || self.measure_on_gpu(rule, size, &summary);
            let result = phases::during(Phase::Measuring, subject, measure)?;
            if !self.json {
                print(&result)?;
            }
            summary.results.push(result);
        }
        if self.json {
            print_json(&summary)?;
        }
        Ok(())
    }

    fn measure_on_gpu(&self, rule: &Rule, size: Size, summary: &Summary) -> Outcome<Measurement> {
        let Summary { generations, ceiling, .. } = *summary;
        let mut soup = Universe::random(size, self.topology, 0.5, 1)?;
        soup.set_rule(rule.clone());
        let mut simulation = Simulation::new(soup).engine(Engine::Gpu);
        // This compiles the kernels, and sends the cells.
        simulation.step(generations)?;
        let (mut worst, mut best) = (f64::INFINITY, 0.0);
        for _ in 0..self.rounds {
            let time = best_sample(&mut simulation, generations)?;
            let rate = area(size) * generations as f64 / time.as_secs_f64();
            worst = rate.min(worst);
            best = rate.max(best);
        }
        // The rate would be the CPU's. The failure has been logged.
        if simulation.take_gpu_failure().is_some() {
            return Err(Failure::Reported(1));
        }
        Ok(Measurement {
            rule: rule.to_string(),
            width: size.width(),
            height: size.height(),
            backend: Engine::Gpu.to_string(),
            kernel: Some(KernelKind::Generated.to_string()),
            threads: 1,
            generations,
            cell_updates_per_second: best,
            spread: 1.0 - worst / best,
            speed_up: 1.0,
            ceiling,
            share_of_ceiling: best / ceiling,
        })
    }
}

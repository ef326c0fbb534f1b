//! Stopping when stable, together with checkpoints and cancellation.

use std::collections::HashMap;
use std::time::Duration;

use lifegrid::{
    Checkpoint, Control, Engine, ErrorKind, Event, Observer, Output, Report, Result, Run, Sampling,
    Simulation, Stop, Topology, Universe,
};

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Sandbox, seeded, stderr, step_until_stable};

/// Cancels the run after each save.
struct CancelAtSave(Control, Sampling);

impl Observer for CancelAtSave {
    fn sampling(&self) -> Sampling {
        self.1
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::Saved { .. } = event {
            self.0.cancel();
        }
        Ok(())
    }
}

fn soup(size: &str, seed: u64) -> Simulation {
    let soup = Universe::random(size.parse().unwrap(), Topology::Torus, 0.4, seed).unwrap();
    Simulation::new(soup).engine(Engine::Stripes)
}

fn checkpoint(sandbox: &Sandbox) -> Checkpoint {
    Checkpoint::new(Output::create(sandbox.path("saved.lgrid")).unwrap()).unwrap()
}

/// Goes on from the checkpoint, saving as often as it can, until the first save or the stop.
fn run_to_next_save(
    sandbox: &Sandbox,
    start: &mut Simulation,
    sampling: Sampling,
) -> Result<Report> {
    let control = Control::new();
    Run::new(1_000_000)
        .stop_when_stable()
        .checkpoint(checkpoint(sandbox).every(Duration::ZERO))
        .observer(CancelAtSave(control.clone(), sampling))
        .control(control)
        .execute(start)
}

#[test]
fn a_run_that_is_resumed_from_every_save_stops_at_the_same_generation() {
    for (seed, sampling) in [(1, Sampling::Never), (2, Sampling::Population { every: 1 })] {
        let mut direct = soup("500", seed);
        let period = step_until_stable(&mut direct, 1_000_000).unwrap();

        let sandbox = Sandbox::new();
        let mut saved = 0;
        let (report, resumed) = loop {
            let mut resumed = soup("500", seed);
            match run_to_next_save(&sandbox, &mut resumed, sampling) {
                Ok(report) => break (report, resumed),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Cancelled),
            }
            let before = std::mem::replace(&mut saved, sandbox.load("saved.lgrid").generation());
            assert!(saved > before);
        };
        assert!(saved > 0);
        assert!(matches!(report.stop(), Stop::Stable { period: found, .. } if found == period));
        assert_eq!(resumed.into_universe().unwrap(), direct.into_universe().unwrap());
    }
}

#[test]
fn a_checkpoint_that_is_due_does_not_wait_for_a_whole_look_ahead() {
    for sampling in [Sampling::Never, Sampling::Population { every: 1 }] {
        let sandbox = Sandbox::new();
        let error = run_to_next_save(&sandbox, &mut soup("4800", 1), sampling).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        let saved = sandbox.load("saved.lgrid");
        assert!((1..=512).contains(&saved.generation()), "{}", saved.generation());
        let mut direct = soup("4800", 1);
        direct.step(saved.generation()).unwrap();
        assert_eq!(saved, direct.into_universe().unwrap());
    }
}

/// Cancels the run when the look ahead, which is all that has stepped, has come some way.
#[test]
fn a_cancelled_look_ahead_is_saved() {
    let sandbox = Sandbox::new();
    let control = Control::new();
    let run = Run::new(u64::MAX).stop_when_stable().checkpoint(checkpoint(&sandbox));
    let error = std::thread::scope(|scope| {
        scope.spawn(|| {
            crate::support::wait_until("it has stepped", || control.generation() > 200.0);
            control.cancel();
        });
        run.control(control.clone()).execute(&mut soup("4800", 1)).unwrap_err()
    });
    assert_eq!(error.kind(), ErrorKind::Cancelled);
    assert!(sandbox.load("saved.lgrid").generation() >= 128);
}

/// The middle of this board never changes, so only the test of the whole can clear it.
#[test]
fn a_large_board_with_a_still_middle_stops_at_the_exact_generation() {
    let mut board = Universe::empty("4800".parse().unwrap(), Topology::Plane).unwrap();
    let diehard = [(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)];
    board.set_cells(&diehard.map(|(x, y)| (x + 50, y + 50)), true).unwrap();
    let mut simulation = Simulation::new(board);
    assert_eq!(step_until_stable(&mut simulation, 100), None);
    assert_eq!(step_until_stable(&mut simulation, 9999), Some(1));
    assert_eq!(simulation.generation(), 130);
}

/// The generation and period of the first death or repeat, from every generation's cells.
fn first_repeat(board: Universe, generations: u64) -> Option<(u64, u64)> {
    let can_die = !board.rule().to_string().starts_with("B0");
    let mut board = Simulation::new(board).engine(Engine::Stripes);
    let mut seen = HashMap::new();
    for generation in 0..=generations {
        if can_die && board.population() == 0 {
            return Some((generation, 1));
        }
        if let Some(earlier) =
            seen.insert(board.universe().unwrap().to_words().unwrap(), generation)
        {
            return Some((generation, generation - earlier));
        }
        board.step(1).unwrap();
    }
    None
}

fn stop(mut simulation: Simulation, generations: u64) -> (Option<(u64, u64)>, Universe) {
    let period = step_until_stable(&mut simulation, generations);
    (period.map(|period| (simulation.generation(), period)), simulation.into_universe().unwrap())
}

proptest! {
    #![proptest_config(seeded(150))]

    /// The additive rules have periods of every kind, up to tens of thousands.
    #[test]
    fn a_small_board_stops_at_its_first_repeat(
        rule in select(&["B3/S23", "B36/S23", "B1357/S1357", "B13/S024V", "B2/S", "B03/S23"][..]),
        topology in select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface][..]),
        (width, height) in (1..40u64, 1..24u64),
        seed in 0..1000u64,
        engine in select(&[Engine::Auto, Engine::Tiles][..]),
    ) {
        let size = lifegrid::Size::new(width, height).unwrap();
        let mut board = Universe::random(size, topology, 0.4, seed).unwrap();
        board.set_rule(rule.parse().unwrap());
        let copy = || board.try_clone().unwrap();
        let expected = first_repeat(copy(), 40_000);
        let last = expected.map_or(40_000, |(generation, _)| generation);
        for (goal, expected) in [(40_000, expected), (last, expected), (last.max(1) - 1, expected.filter(|_| last == 0))] {
            let (found, cells) = stop(Simulation::new(copy()).engine(engine), goal);
            prop_assert_eq!(found, expected);
            let mut plain = copy();
            plain.step(goal.min(last)).unwrap();
            prop_assert_eq!(cells, plain);
        }
    }
}

fn glider(side: &str) -> Simulation {
    let mut board = Universe::empty(side.parse().unwrap(), Topology::Torus).unwrap();
    board.set_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)], true).unwrap();
    Simulation::new(board)
}

#[test]
fn a_glider_comes_round_any_torus() {
    assert_eq!(stop(glider("512"), 2048).0, Some((2048, 2048)));
    assert_eq!(stop(glider("512"), 2047).0, None);
    assert_eq!(stop(glider("127x131"), u64::MAX).0, Some((66_548, 66_548)));
    // The history of this one ends before it comes round.
    assert_eq!(stop(glider("2048x1984"), u64::MAX).0, Some(((1 << 22) + 253_952, 253_952)));
    // This one is large, so it is found at the first milestone that looks so far.
    assert_eq!(stop(glider("2100"), u64::MAX).0, Some(((1 << 18) + 8400, 8400)));
}

#[test]
fn a_run_says_that_it_found_no_cycle() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    for flags in ["", "--json", "--size 512 --topology torus", "-g 2^40"] {
        let goal = if flags.starts_with("-g") { "" } else { "-g 2000" };
        let output =
            sandbox.output(&format!("run glider.rle {goal} --stop-when-stable {flags}"), "");
        assert!(
            stderr(&output).to_lowercase().contains("no cycle"),
            "{flags}: {}",
            stderr(&output)
        );
    }
}

//! Comparisons with `bgolly`, and with the patterns that Debian's `golly` installs.

use std::path::{Path, PathBuf};

use lifegrid::{Engine, Loader, Simulation, Size, Universe};

use crate::support::{Sandbox, assert_success, cells, doubts, stderr};

const PATTERNS: &str = "/usr/share/golly/Patterns";

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// The cells and their states relative to their bounding box, since bgolly's RLE has no position.
fn cropped(universe: &Universe) -> Vec<(i64, i64, u8)> {
    let corner = universe.bounding_box().unwrap_or_default();
    let relative = |(x, y)| (x - corner.x, y - corner.y, universe.state(x, y));
    cells(universe).into_iter().map(relative).collect()
}

/// What bgolly makes of `input` at the absolute `generation`.
fn bgolly(sandbox: &Sandbox, input: &Path, generation: u64) -> Universe {
    let rule = Universe::load(input).unwrap().rule().clone();
    let algorithm = match rule.states() {
        _ if rule.to_string().starts_with('R') => "Larger than Life",
        2 => "QuickLife",
        _ => "Generations",
    };
    let output = sandbox
        .program("bgolly", &format!("-q -q -m {generation} -o golly.rle"))
        .args(["-a", algorithm])
        .arg(input)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}: {}", input.display(), stderr(&output));
    Loader::new().unbounded().load(sandbox.path("golly.rle")).unwrap()
}

#[track_caller]
fn assert_agrees(sandbox: &Sandbox, input: &Path, mut ours: Universe, generations: u64) {
    ours.step(generations).unwrap();
    let theirs = bgolly(sandbox, input, ours.generation());
    assert!(cropped(&ours) == cropped(&theirs), "{}: {ours:?}", input.display());
}

#[test]
#[ignore = "needs Debian's golly"]
fn soups() {
    let sandbox = Sandbox::new();
    for board in ["P64,64", "T64,64", "P513,300", "T513,300", "T1024,77", "P9,1000"] {
        sandbox.run(&format!("random --rule B3/S23:{board} -o soup.rle"));
        assert_agrees(&sandbox, &sandbox.path("soup.rle"), sandbox.load("soup.rle"), 300);
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn life_patterns_on_a_board() {
    let sandbox = Sandbox::new();
    let mut compared = 0;
    for path in files_under(&Path::new(PATTERNS).join("Life")) {
        if path.extension().unwrap() != "rle" || path.parent().unwrap().ends_with("Bounded-Grids") {
            continue;
        }
        // The board is tight, so that the pattern runs into its edges.
        let bounds = Universe::load(&path).unwrap().bounding_box().unwrap();
        let side = |start: i64, length: u64| match start {
            0 => length + 6,
            _ => {
                2 * start.unsigned_abs().max(start.saturating_add_unsigned(length).unsigned_abs())
                    + 6
            }
        };
        let size = Size::new(side(bounds.x, bounds.width), side(bounds.y, bounds.height)).unwrap();
        if let Ok(board) = Loader::new().size(size).load(&path)
            && size.width() * size.height() <= 100_000_000
        {
            board.save(sandbox.path("placed.rle")).unwrap();
            assert_agrees(&sandbox, &sandbox.path("placed.rle"), board, 100);
            compared += 1;
        }
    }
    assert!(compared >= 120, "only {compared} patterns were compared");
}

#[test]
#[ignore = "needs Debian's golly"]
fn rules_on_every_topology() {
    let sandbox = Sandbox::new();
    let boards = [
        "P70,50",
        "T70,50",
        "T70+9,50",
        "T70,50-3",
        "K70*,50",
        "K70,50*",
        "K70*+1,50",
        "K70,50*+1",
        "C70,50",
        "S70",
    ];
    let map =
        "MAPAAD7QnJvd24gZm94ZXMganVtcCBvdmVyIHRoZSBsYXp5IGRvZyB3aGlsZSBnbGlkZXJzIGZseSBwYXN0IQ";
    let map = format!("{map:A<89}");
    for rule in [
        "B36/S23",
        "B3678/S34678",
        "B2-a/S12",
        "B2/S34H",
        "B13/S012V",
        "W110",
        "MAPGRYXfw",
        "MAPEgFoaxJ2Fmh+6GiAaIDogA",
        &map,
    ] {
        for board in boards {
            sandbox.run(&format!("random --rule {rule}:{board} -o soup.rle"));
            // Some of these rules soon kill a soup, and empty boards always agree.
            for generations in [2, 70] {
                assert_agrees(
                    &sandbox,
                    &sandbox.path("soup.rle"),
                    sandbox.load("soup.rle"),
                    generations,
                );
            }
        }
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn each_letter_means_what_it_does_in_golly_and_is_spelled_alike() {
    let sandbox = Sandbox::new();
    for (count, letters) in
        (1..8).zip(["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"])
    {
        for end in 1..=letters.len() {
            let rule = format!("B{count}{}/S{count}{}", &letters[end - 1..end], &letters[..end]);
            sandbox.run(&format!("random --size 99 --rule {rule} -o soup.rle"));
            let ours = sandbox.load("soup.rle");
            let name = ours.rule().to_string();
            assert_agrees(&sandbox, &sandbox.path("soup.rle"), ours, 1);
            assert!(sandbox.text("golly.rle").contains(&format!("rule = {name}:P99,99")), "{name}");
        }
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn every_two_state_pattern() {
    let sandbox = Sandbox::new();
    let mut compared = 0;
    for path in files_under(Path::new(PATTERNS)) {
        if ![".rle", ".rle.gz", ".lif"].iter().any(|end| path.to_str().unwrap().ends_with(end)) {
            continue;
        }
        match Universe::load(&path) {
            Ok(pattern) if pattern.rule().states() > 2 || pattern.rule().range() > 1 => {}
            // Golly shows B0 rules complemented.
            Ok(pattern) if pattern.rule().to_string().starts_with("B0") => {}
            Ok(pattern)
                if std::fs::read_to_string(&path).is_ok_and(|it| it.contains("= LifeHistory")) =>
            {
                // Without its rule files, bgolly runs LifeHistory only as the Life that it stands for.
                pattern.save(sandbox.path("plain.rle")).unwrap();
                assert_agrees(&sandbox, &sandbox.path("plain.rle"), pattern, 203);
            }
            Ok(pattern) => {
                assert_agrees(&sandbox, &path, pattern, 203);
                compared += 1;
            }
            Err(error) => {
                let causes = ["rule tables", "infinite", "boundary state", "B0"];
                assert!(causes.iter().any(|cause| error.to_string().contains(cause)), "{error}");
            }
        }
    }
    assert!(compared >= 170, "only {compared} patterns were compared");
}

#[test]
#[ignore = "needs Debian's golly"]
fn every_pattern_of_generations_and_larger_than_life() {
    let sandbox = Sandbox::new();
    let folders = ["Generations", "Larger-than-Life"];
    let paths = folders.map(|folder| files_under(&Path::new(PATTERNS).join(folder))).concat();
    assert!(paths.len() >= 35, "only {} patterns were found", paths.len());
    for path in paths {
        let pattern = Universe::load(&path).unwrap();
        let generations = if pattern.rule().range() < 100 { 150 } else { 3 };
        assert_agrees(&sandbox, &path, pattern, generations);
    }
    for (file, generations) in [("Bosco.mcl", 166), ("SlowShip.rle", 1846)] {
        let pattern = Universe::load(format!("{PATTERNS}/Larger-than-Life/{file}")).unwrap();
        let fate = Simulation::new(pattern).fate(10_000).unwrap();
        assert_eq!(fate.period().unwrap().generations(), generations, "{file}");
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn soups_of_wider_rules() {
    let sandbox = Sandbox::new();
    for rule in [
        "345/2/4:T70,50",
        "2/13/21:K70*,50",
        "34/2/5H:P70,50",
        "12/2-a/3:S60",
        "R3,C9,M0,S8..16,B9..13,NC:T70,50",
        "R4,C0,M1,S15..27,B16..22,NN:P70,50",
    ] {
        sandbox.run(&format!("random --rule {rule} -o soup.rle"));
        for generations in [2, 40] {
            assert_agrees(
                &sandbox,
                &sandbox.path("soup.rle"),
                sandbox.load("soup.rle"),
                generations,
            );
        }
    }
}

/// A macrocell from bgolly keeps the cells' places.
#[test]
#[ignore = "needs Debian's golly"]
fn headers_and_spellings() {
    let sandbox = Sandbox::new();
    for (algorithm, header) in [
        ("HashLife", "x = 0, y = 0, rule = B3/S23:T9,6"),
        ("HashLife", "x = 4, y = 0, rule = B3/S23:P9,6"),
        ("HashLife", "x = 10, y = 3, rule = B3/S23:T9,6"),
        ("HashLife", "x = 4, y = 7, rule = B3/S23:T9,6"),
        ("HashLife", "#R -2 1\nx = 4, y = 3, rule = B3/S23:T9,6"),
        ("HashLife", "#R -2 1\nx = 4, y = 3"),
        ("HashLife", "x = 0, y = 0, rule = B3/S23:K6*+6,6"),
        ("HashLife", "x = 0, y = 0, rule = B3/S23:K6,8*-16"),
        ("HashLife", "x = 0, y = 0, rule = B3/S23:K6,8*+6"),
        ("HashLife", "x = 0, y = 0, rule = B3/S23:T6+6,6+1"),
        ("HashLife", "x = 4, y = 3, rule = B3/S23:T"),
        ("HashLife", "x = 4, y = 3, rule = bs23:K"),
        ("Generations", "x = 4, y = 3, rule = 23/3/2"),
        ("Generations", "x = 4, y = 3, rule = 34/2/2H"),
        ("Generations", "x = 4, y = 3, rule = MAPGRYXfw/2"),
        ("Generations", "x = 4, y = 3, rule = MAPEgFoaxJ2Fmh+6GiAaIDogA/2"),
    ] {
        sandbox.write("start.rle", format!("{header}\n4o$2o$bo!\n"));
        for generations in [0, 3] {
            let line = format!("-q -q -a {algorithm} -m {generations} -o golly.mc start.rle");
            assert_success(&sandbox.program("bgolly", &line).output().unwrap());
            let mut ours = sandbox.load("start.rle");
            ours.step(generations).unwrap();
            let theirs = sandbox.load("golly.mc");
            assert_eq!(ours, theirs, "{header}");
            assert!(theirs.warnings().is_empty(), "{header}: {:?}", theirs.warnings());
        }
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn sound_patterns_are_not_taken_for_damaged() {
    let damage = ["cut short", "is not a node", "after the closing"];
    let mut loaded = 0;
    for path in files_under(Path::new(PATTERNS)) {
        let said = match Universe::load(&path) {
            Ok(pattern) => {
                loaded += 1;
                doubts(&pattern).concat()
            }
            // Many are scripts, or have more states.
            Err(error) => error.to_string(),
        };
        assert!(!damage.iter().any(|cause| said.contains(cause)), "{}: {said}", path.display());
    }
    assert!(loaded >= 200, "only {loaded} patterns were read");
}

/// bgolly reads each result back too, which checks the writer of trees.
#[test]
#[ignore = "needs Debian's golly"]
fn every_hashlife_pattern() {
    let sandbox = Sandbox::new();
    let hashlife = |input: &Path, generation: u64| {
        let line = format!("-q -q -a HashLife -m {generation} -o golly.mc");
        let output = sandbox.program("bgolly", &line).arg(input).output().unwrap();
        assert!(output.status.success(), "{}: {}", input.display(), stderr(&output));
        sandbox.load("golly.mc")
    };
    let paths = files_under(&Path::new(PATTERNS).join("HashLife"));
    assert!(paths.len() >= 25, "only {} patterns were found", paths.len());
    for path in paths {
        let mut ours = Simulation::new(Universe::load(&path).unwrap()).engine(Engine::HashLife);
        ours.step(3001).unwrap();
        let ours = ours.into_universe().unwrap();
        assert_eq!(ours, hashlife(&path, ours.generation()), "{}", path.display());
        ours.save(sandbox.path("ours.mc")).unwrap();
        assert_eq!(
            ours,
            hashlife(&sandbox.path("ours.mc"), ours.generation()),
            "{}",
            path.display()
        );
    }
}

/// The populations are bgolly's.
#[test]
#[ignore = "needs Debian's golly"]
fn far_futures() {
    for (name, power, population) in [
        ("HashLife/metacatacryst.mc", 32, 96_610_819_553),
        ("HashLife/gotts-dots.mc", 36, 107_922_840_411),
        ("HashLife/unlimited-novelty.mc", 18, 1_066_698),
        ("HashLife/demonoid-c512-hashlife-friendly.mc.gz", 17, 106_560),
        ("HashLife/metapixel-galaxy.mc.gz", 22, 6_138_530),
        ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 26, 36_606),
        ("Life/Methuselahs/lidka-predecessor.rle", 40, 1_623),
        ("Life/Breeders/breeder.lif", 40, 1_574_122_161_887_697_318_401),
    ] {
        let mut pattern = Universe::load(Path::new(PATTERNS).join(name)).unwrap();
        pattern.step(1 << power).unwrap();
        assert_eq!(pattern.population(), population, "{name}");
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn golly_reads_our_files_at_the_same_place_and_we_read_its() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "start.rle",
        "#CXRLE Pos=-70,1000 Gen=5\n#C x = 9\n#Cr 23/36\nx = 0, y = 0\nb2o200bo$2o$bo99$3o!",
    );
    sandbox.run(
        "run start.rle -g 295 -o ours.rle -o ours.mc -o ours.lif -o ours.rle.gz -o ours.cells",
    );
    let expected = sandbox.load("ours.rle");
    for (name, generation) in
        [("ours.rle", 300), ("ours.mc", 300), ("ours.rle.gz", 300), ("ours.lif", 0)]
    {
        let output = sandbox
            .program("bgolly", &format!("-q -q -h -m {generation} -o golly.mc {name}"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{name}: {}", stderr(&output));
        let theirs = sandbox.load("golly.mc");
        assert_eq!((cells(&theirs), theirs.generation()), (cells(&expected), generation), "{name}");
    }
    assert_eq!(cropped(&bgolly(&sandbox, &sandbox.path("ours.cells"), 0)), cropped(&expected));
}

/// Whether bgolly has the same cells at both generations, wherever they are.
fn repeats_in_bgolly(sandbox: &Sandbox, input: &Path, start: u64, period: u64) -> bool {
    let [before, after] = [start, start + period].map(|at| cropped(&bgolly(sandbox, input, at)));
    before == after
}

#[test]
#[ignore = "needs Debian's golly"]
fn oscillators_and_spaceships_have_their_periods() {
    let sandbox = Sandbox::new();
    for (file, generations, speed) in [
        ("Oscillators/extensible-low-period", 360, None),
        ("Oscillators/glider-stream-crystal", 6030, None),
        ("Oscillators/p138", 138, None),
        ("Oscillators/queen-bee-turn", 88, None),
        ("Spaceships/2c5-orthogonal", 10, Some("2c/5 orthogonal")),
        ("Spaceships/Corder-lineship", 96, Some("c/12 diagonal")),
        ("Spaceships/Cordership-LWSS-freeze-tag", 384, Some("c/12 diagonal")),
        ("Spaceships/Cordership-boat-burner", 576, Some("c/12 diagonal")),
        ("Spaceships/adjustable-Corder-lineship", 6144, Some("c/12 diagonal")),
        ("Spaceships/c3-orthogonal", 3, Some("c/3 orthogonal")),
        ("Spaceships/c4-diagonal", 4, Some("c/4 diagonal")),
        ("Spaceships/c4-orthogonal", 4, Some("c/4 orthogonal")),
        ("Still-Lifes/eaters", 1, None),
        ("Bounded-Grids/agar-p3", 3, None),
        ("Bounded-Grids/herringbone-agar-p14", 14, None),
    ] {
        let path = Path::new(PATTERNS).join(format!("Life/{file}.rle"));
        let fate = Simulation::new(Universe::load(&path).unwrap()).fate(10_000).unwrap();
        let period = fate.period().expect(file);
        assert_eq!((period.generations(), period.speed().as_deref()), (generations, speed));
        let repeats = |start, period| repeats_in_bgolly(&sandbox, &path, start, period);
        assert!(repeats(period.start(), generations), "{file}");
        assert!(period.start() == 0 || !repeats(period.start() - 1, generations), "{file}");
        for factor in [2, 3, 5, 7, 11, 23, 67].into_iter().filter(|prime| generations % prime == 0)
        {
            assert!(!repeats(period.start(), generations / factor), "{file}");
        }
    }
}

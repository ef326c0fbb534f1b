//! Inputs and working files that someone changes while they are in use.

use std::fs::{self, File};

use lifegrid::{Engine, Format, Loader, Picture, Result, Simulation, Universe, Workspace};

use crate::support::{Sandbox, assert_failure, assert_success, general_formats};

/// The ways to spoil `soup.lgrid`, as commands. `other.lgrid` has the same length and time.
const DAMAGE: [&str; 4] = [
    ": > soup.lgrid",
    "dd if=/dev/null of=soup.lgrid bs=100000 seek=1",
    "cp other.lgrid soup.lgrid",
    "cp -p other.lgrid soup.lgrid",
];

fn with_two_soups() -> Sandbox {
    let sandbox = Sandbox::with_soup();
    sandbox.run("random --size 2048 --topology torus --seed 2 -o other.lgrid");
    assert_success(&sandbox.shell("touch -r soup.lgrid other.lgrid"));
    sandbox
}

fn small_workspace(sandbox: &Sandbox) -> Workspace {
    Workspace::new().memory(64 << 10).directory(sandbox.path(""))
}

#[test]
fn a_run_in_memory_does_not_depend_on_its_input() {
    for damage in DAMAGE {
        let sandbox = with_two_soups();
        sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
        let held = sandbox.hold("", "run soup.lgrid -g 9 -o final.lgrid");
        assert_success(&sandbox.shell(damage));
        assert_success(&held.release());
        sandbox.assert_same("expected.lgrid", "final.lgrid");
    }
}

#[test]
fn a_run_from_disk_names_an_input_that_has_changed() {
    for damage in DAMAGE {
        let sandbox = with_two_soups();
        let line = "run soup.lgrid -g 9 --memory 64K --checkpoint saved.lgrid -o final.lgrid";
        let held = sandbox.hold("", line);
        assert_success(&sandbox.shell(damage));
        assert_failure(&held.release(), 1, &["soup.lgrid: the file was", "while it was in use"]);
        assert_eq!(sandbox.files(), ["other.lgrid", "soup.lgrid"]);
    }
}

#[test]
fn a_run_from_disk_outlives_the_name_of_its_input() {
    let sandbox = with_two_soups();
    sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
    let held = sandbox.hold("", "run soup.lgrid -g 9 --memory 64K -o final.lgrid");
    assert_success(&sandbox.shell("chmod 400 soup.lgrid && mv -f other.lgrid soup.lgrid"));
    assert_success(&held.release());
    sandbox.assert_same("expected.lgrid", "final.lgrid");
}

#[test]
fn a_board_that_fits_can_be_written_over_its_own_file() {
    let sandbox = Sandbox::with_soup();
    let path = sandbox.path("soup.lgrid");
    let before = sandbox.read("soup.lgrid");
    let soup = Universe::load(&path).unwrap();
    #[cfg(target_os = "linux")]
    {
        let path = path.canonicalize().unwrap();
        let mut descriptors = fs::read_dir("/proc/self/fd").unwrap().flatten();
        assert!(!descriptors.any(|entry| fs::read_link(entry.path()).is_ok_and(|to| to == path)));
    }
    soup.write(Format::Lgrid, File::create(&path).unwrap()).unwrap();
    assert!(sandbox.read("soup.lgrid") == before);
}

#[test]
fn nothing_is_made_from_a_mapped_file_that_has_changed() {
    fn stepped(soup: Universe, engine: Engine) -> Result<()> {
        Simulation::new(soup).engine(engine).step(1)
    }
    let uses: [fn(Universe) -> Result<()>; 10] = [
        |soup| stepped(soup, Engine::Stripes),
        |soup| stepped(soup, Engine::Tiles),
        |soup| stepped(soup, Engine::Reference),
        |soup| soup.try_clone().map(drop),
        |soup| soup.region("0,0,9x9".parse()?).map(drop),
        |soup| soup.to_cells().map(drop),
        |soup| soup.to_words().map(drop),
        |soup| Picture::new(&soup, "0,0,9x9".parse()?, 9, 9).map(drop),
        |mut soup| soup.set(0, 0, true),
        |soup| soup.check_file(),
    ];
    let sandbox = Sandbox::new();
    let path = sandbox.path("soup.lgrid");
    sandbox.run("random --size 500 -o first.lgrid");
    sandbox.run("random --size 500 --seed 2 -o other.lgrid");
    for damage in [DAMAGE[0], DAMAGE[3]] {
        let damaged = || {
            fs::copy(sandbox.path("first.lgrid"), &path).unwrap();
            let soup = Loader::new().mapped(true).load(&path).unwrap();
            soup.check_file().unwrap();
            assert_success(&sandbox.shell(damage));
            soup
        };
        let writes = general_formats().map(|&format| damaged().write(format, std::io::sink()));
        for result in uses.iter().map(|use_it| use_it(damaged())).chain(writes) {
            assert!(result.unwrap_err().to_string().contains("soup.lgrid: the file was"));
        }
    }
}

#[test]
fn a_working_file_that_fails_is_never_saved() {
    let sandbox = Sandbox::with_soup();
    let loader = Loader::new().workspace(small_workspace(&sandbox));
    let mut soup = loader.load(sandbox.path("soup.lgrid")).unwrap();
    soup.step(1).unwrap();
    File::create(sandbox.path(&sandbox.temporaries()[0])).unwrap();
    for result in
        [soup.step(1), soup.save(sandbox.path("a.lgrid")), soup.save(sandbox.path("a.rle"))]
    {
        assert!(result.unwrap_err().to_string().contains("this working file was cut short"));
    }
    drop(soup);
    assert_eq!(sandbox.files(), ["soup.lgrid"]);
}

#[test]
fn a_board_that_was_saved_by_renaming_notices_the_loss_of_that_file() {
    let sandbox = Sandbox::with_soup();
    let loader = Loader::new().workspace(small_workspace(&sandbox));
    let mut soup = loader.load(sandbox.path("soup.lgrid")).unwrap();
    soup.step(1).unwrap();
    soup.save(sandbox.path("final.lgrid")).unwrap();
    File::create(sandbox.path("final.lgrid")).unwrap();
    assert!(soup.step(1).unwrap_err().to_string().contains("final.lgrid: the file was cut short"));
}

//! What scripts rely on: the flags, JSON keys and exit statuses of each command.

use std::process::Output;

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox, assert_failure, stderr};

pub fn with_patterns() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("glider.rle", "#N Glider\nx = 3, y = 3\nbo$2bo$3o!");
    sandbox.write("block.rle", "x = 2, y = 2\n2o$2o!");
    sandbox.write("row.json", "[[1,1,0]]");
    sandbox
}

/// Runs `line` with one more argument, which may hold spaces.
pub fn with_value(sandbox: &Sandbox, line: &str, value: &str) -> Output {
    sandbox.program(BINARY, line).arg(value).output().unwrap()
}

/// Like [`with_value`] for a command that must succeed, and returns its standard output.
#[track_caller]
pub fn accepts(sandbox: &Sandbox, line: &str, value: &str) -> String {
    let output = with_value(sandbox, line, value);
    assert!(output.status.success(), "{line} {value:?}: {}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn report(sandbox: &Sandbox, line: &str, value: &str) -> Value {
    serde_json::from_str(&accepts(sandbox, line, value)).unwrap()
}

/// Checks that `object` has these keys in this order. It may have others.
#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    let wanted: Vec<_> = keys.split_whitespace().collect();
    let present = object.as_object().unwrap().keys().map(String::as_str);
    assert_eq!(present.filter(|key| wanted.contains(key)).collect::<Vec<_>>(), wanted);
}

/// Checks that `object` has each of `facts`, with null apart from absent.
#[track_caller]
fn assert_facts(object: &Value, facts: Value) {
    for (key, value) in facts.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "{key} in {object}");
    }
}

#[test]
fn json_keys_and_their_order() {
    let sandbox = with_patterns();
    let shared = "width height rule topology suffix generation population";
    let speed = "seconds cell_updates_per_second effective engine backend threads";

    let run = sandbox.json("run glider.rle -g 4");
    assert_keys(&run, &format!("{shared} {speed}"));
    assert_facts(&run, json!({"width": null, "suffix": null, "cell_updates_per_second": null}));
    assert_eq!(run.get("period"), None);
    let stopped = sandbox.json("run block.rle -g 4 --size 8 --stop-when-stable");
    assert_keys(&stopped, &format!("{shared} {speed} period"));

    let info = sandbox.json("info glider.rle --topology T30+5,20");
    assert_keys(&info, &format!("{shared} bounding_box format name"));
    assert_keys(&info["bounding_box"], "x y width height");
    assert_facts(&info, json!({"topology": "shifted-torus", "format": "rle", "name": "Glider"}));
    sandbox.write("empty.json", "[[0]]");
    assert_facts(&sandbox.json("info empty.json"), json!({"bounding_box": null, "name": null}));

    let bench = sandbox.json("bench --size 64 --backend scalar --threads 1 -g 1 --rounds 1");
    assert_keys(&bench, "cpu generations ceiling results");
    assert_keys(
        &bench["results"][0],
        "width height backend threads cell_updates_per_second ceiling share_of_ceiling",
    );

    assert_keys(&sandbox.json("candy 1 2"), "winner margin first second");
    let candy = sandbox.json("candy 1 2 --moves");
    assert_keys(&candy, "winner margin first second moves");
    assert_keys(&candy["moves"][0], "player end score");

    assert_keys(&sandbox.json("bulbs 7 1"), "count");
    let bulbs = sandbox.json("bulbs 7 1 --list");
    assert_keys(&bulbs, "count states");
    assert_keys(&bulbs["states"][3], "period buttons");
    assert_facts(&bulbs["states"][3], json!({"period": "011011", "buttons": ["3k+1"]}));
}

#[test]
fn every_command_that_reads_takes_the_flags_for_reading() {
    let sandbox = with_patterns();
    sandbox.write("pairs", "0,0\n1,0\n");
    for (input, expected) in [
        ("pairs --from coords --size 4x1", "x = 4, y = 1, rule = B3/S23:P4,1\n2b2o!"),
        ("row.json --invert", "x = 3, y = 1, rule = B3/S23:P3,1\n2bo!"),
        ("row.json --topology torus --rule 23/36", "x = 3, y = 1, rule = B36/S23:T3,1\n2o!"),
        (
            "row.json --threads 3 --memory 1G --work-dir . -q",
            "x = 3, y = 1, rule = B3/S23:P3,1\n2o!",
        ),
        ("row.json --quiet --topology unbounded", "x = 2, y = 1\n2o!"),
    ] {
        sandbox.write("expected.rle", expected);
        for line in ["run {} -g 0 -o - --to rle", "convert {} - --to rle", "info {}", "show {}"] {
            let printed = |input| {
                let text = sandbox.run(&line.replace("{}", input));
                text.lines()
                    .filter(|line| !line.starts_with("format"))
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            assert_eq!(printed(input), printed("expected.rle"), "{line}: {input}");
        }
    }
}

#[test]
fn a_board_past_the_budget_is_kept_in_the_work_directory() {
    let sandbox = with_patterns();
    std::fs::create_dir(sandbox.path("work")).unwrap();
    for command in [
        "run glider.rle -g 1",
        "random -o out.lgrid",
        "convert glider.rle out.lgrid",
        "info glider.rle",
        "show glider.rle",
    ] {
        let line = format!("{command} --size 512 --memory 1K --work-dir");
        sandbox.run(&format!("{line} work"));
        sandbox.refuses(&format!("{line} nowhere"), 1, &["nowhere"]);
    }
}

#[test]
fn the_more_specific_flag_sets_the_board() {
    let sandbox = with_patterns();
    for (flags, suffix) in [
        ("--rule Life:T8,6", json!("T8,6")),
        ("--rule Life:T8,6 --topology plane", json!("P8,6")),
        ("--rule Life:T8,6 --topology C10,12", json!("C10,12")),
        ("--topology T8,6 --size 9", json!("T9,9")),
        ("--rule Life:T8,6 --topology unbounded", json!(null)),
        ("--rule Life:", json!(null)),
    ] {
        assert_facts(&sandbox.json(&format!("info glider.rle {flags}")), json!({"suffix": suffix}));
    }
}

#[test]
fn flags_of_run() {
    let sandbox = with_patterns();
    for engine in ["stripes", "tiles", "reference"] {
        let line = "run glider.rle --generations 4 --size 64 --backend Scalar --json --engine";
        let facts = json!({"generation": 4, "engine": engine, "effective": engine == "tiles", "backend": "scalar"});
        assert_facts(&report(&sandbox, line, &engine.to_uppercase()), facts);
    }
    let widest = lifegrid::Backend::default().to_string();
    assert_eq!(sandbox.json("run glider.rle -g4 --engine=auto --backend=auto")["backend"], widest);

    for (flag, summary) in [("", true), ("-q", false), ("--quiet", false)] {
        let output = sandbox.output(&format!("run glider.rle -g 4 {flag}"), "");
        assert!(output.status.success() && output.stdout.is_empty());
        assert_eq!(!output.stderr.is_empty(), summary, "{flag}");
    }

    // `--to` is for the outputs whose extension names no format, or else for all.
    sandbox.run("run row.json -g 0 --output bare -o named.txt --to csv");
    assert_eq!([sandbox.text("bare"), sandbox.text("named.txt")], ["1,1,0\n", "110\n"]);
    sandbox.run("run row.json -g 0 -o named.txt --to csv");
    assert_eq!(sandbox.text("named.txt"), "1,1,0\n");
    sandbox.run("run glider.rle -g 0 --invert -o inverted.txt");
    assert_eq!(sandbox.text("inverted.txt"), "101\n110\n000\n");

    sandbox
        .run("run glider.rle -g 3 --every 2 --snapshots {}.rle --region -1,-1,20x10 -o film.GIF");
    assert_eq!(sandbox.files()[..3], ["0.rle", "2.rle", "3.rle"]);
    // The signature, and then 480 by 240 pixels.
    assert_eq!(sandbox.read("film.GIF")[..10], *b"GIF89a\xE0\x01\xF0\x00");
}

#[test]
fn flags_of_random_and_show() {
    let sandbox = with_patterns();
    let soup = |flags: &str| sandbox.run(&format!("random --size 40 --output - {flags}"));
    assert_eq!(soup(""), soup("--seed 1 --density 0.5 --to rle --threads 3 -q"));
    assert_eq!(soup("--seed 1000"), soup("--seed 1e3 --density .5 --quiet"));
    assert_ne!(soup("--seed 2"), soup(""));
    assert!(soup("--rule HighLife --topology sphere").contains("rule = B36/S23:S40\n"));
    assert_eq!(sandbox.run("random --size 2x1 --density 1 -o - --to json"), "[[1,1]]\n");

    sandbox.run("show glider.rle --region 0,0,20x10 --output picture.png");
    let picture = sandbox.json("info picture.png --alive faf5be");
    assert_facts(&picture, json!({"width": 480, "height": 240}));
    let piped = sandbox.output("show glider.rle --region 0,0,20x10 -o -", "").stdout;
    assert!(piped == sandbox.read("picture.png"));
    sandbox.run("show glider.rle --region 0,0,20x10 -o bare");
    sandbox.assert_same("picture.png", "bare");
    let film = sandbox.run("show glider.rle --play --generations 2");
    assert_eq!(film.matches("Generation").count(), 3);
}

#[test]
fn flags_of_the_other_commands() {
    let sandbox = Sandbox::new();
    let line = "bench --size 64x32 --size 16 --threads 1 --generations 2 --rounds 1";
    let bench = sandbox.json(&format!("{line} --backend scalar --backend auto"));
    let results = bench["results"].as_array().unwrap();
    let cases: Vec<_> = results
        .iter()
        .map(|case| json!([case["width"], case["height"], case["backend"]]))
        .collect();
    let widest = lifegrid::Backend::default().to_string();
    assert_eq!(
        json!(cases),
        json!([[64, 32, "scalar"], [64, 32, widest], [16, 16, "scalar"], [16, 16, widest]])
    );
    assert_eq!(bench["generations"], 2);
    let table = sandbox.run(&format!("{line} --backend scalar --topology klein"));
    assert!(table.contains("klein-bottle") && table.contains("64x32"), "{table}");

    for line in ["candy 1 9 1 --method dp", "candy --file -", "candy -"] {
        assert_eq!(sandbox.pipe(line, "1 9 1"), sandbox.run("candy 1 9 1"));
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(sandbox.run(&format!("completions {shell}")).contains("stop-when-stable"));
    }
    for line in ["--version", "-V"] {
        assert_eq!(sandbox.run(line), format!("lifegrid {}\n", env!("CARGO_PKG_VERSION")));
    }
    for line in ["help run", "run -h"] {
        assert!(sandbox.run(line).contains("--generations"));
    }
}

#[test]
fn wrong_usage_is_status_2_and_a_failure_is_status_1() {
    let sandbox = with_patterns();
    sandbox.write("old.rle", "#CXRLE Gen=18446744073709551615\nx = 1, y = 1\no!");
    sandbox.run("convert row.json row.png");
    let files = sandbox.files();
    let wrong_usage = [
        "",
        "nonesuch",
        "info",
        "info glider.rle --nonesuch",
        "info glider.rle --from nonesuch",
        "info glider.rle --rule B9/S",
        "info glider.rle --rule Life:Q8,8",
        "info glider.rle --topology nonesuch",
        "info glider.rle --topology S8,9",
        "info glider.rle --size 5x",
        "info glider.rle --size 2^41",
        "info glider.rle --memory 1023",
        "info glider.rle --memory 1Q",
        "info glider.rle --threads 4097",
        "run glider.rle",
        "run glider.rle -g 1.5",
        "run glider.rle -g 2^64",
        "run glider.rle -g 1 --engine nonesuch",
        "run glider.rle -g 1 -o - --to nonesuch",
        "run glider.rle -g 1 -o - -o -",
        "run glider.rle -g 1 -o - --stats -",
        "run glider.rle -g 1 --json --stats -",
        "run glider.rle -g 1 --invert -o new.rle",
        "run glider.rle -g 1 --checkpoint -",
        "run glider.rle -g 1 --checkpoint-every 1s",
        "run glider.rle -g 1 --checkpoint new.lgrid --checkpoint-every soon",
        "run glider.rle -g 1 --checkpoint new.lgrid -o new.gif",
        "run glider.rle -g 1 --region 0,0,5x5",
        "run glider.rle -g 1 --stats new.csv --every 0",
        "run glider.rle -g 1 --stats new.csv.gz",
        "run glider.rle -g 1 --snapshots new.rle",
        "run glider.rle -g 1 --snapshots new-{:x}.rle",
        "run glider.rle -g 1 --snapshots new-{}.doc",
        "random --size 9",
        "random --size 9 -o - -o -",
        "random --size 9 -o new.doc",
        "random --size 9 --density -0.1 -o new.rle",
        "random --size 9 --seed x -o new.rle",
        "random --size 9x8 --topology sphere -o new.rle",
        "random --topology torus -o new.rle",
        "random --topology unbounded -o new.rle",
        "convert glider.rle",
        "convert glider.rle new.doc",
        "convert glider.rle new.rle --invert",
        "show glider.rle -o new.gif",
        "show row.png -o row.png",
        "show glider.rle --play",
        "show glider.rle --play -g 1 -o new.png",
        "show glider.rle --play -g 1 --every 0",
        "show glider.rle --play -g 1 --delay=-1s",
        "show glider.rle -g 1",
        "show glider.rle --every 2",
        "show glider.rle --delay 1s",
        "show glider.rle --region 0,0,5",
        "show glider.rle --region 0,0,0x5",
        "show glider.rle --region 4611686018427387904,0,5x5",
        "bench -g 0",
        "bench --rounds 0",
        "bench --topology unbounded",
        "candy 1 --file row.json",
        "candy 1 --method nonesuch",
        "bulbs 1",
        "bulbs -1 1",
        "completions nonesuch",
    ];
    let failures = [
        "info missing.rle",
        "info glider.rle --from png",
        "info glider.rle --size 9x8 --topology sphere",
        "run old.rle -g 1",
        "run glider.rle -g 1 --checkpoint /dev/null",
        "run glider.rle -g 1 --checkpoint nowhere/new.lgrid",
        "run glider.rle -g 1 --stats nowhere/new.csv",
        "run glider.rle -g 1 --snapshots nowhere/{}.rle",
        "run glider.rle -g 1 -o nowhere/new.gif",
        "random --size 9 -o nowhere/new.rle",
        "convert missing.rle new.rle",
        "convert - new.rle",
        "show missing.rle",
        "show glider.rle -o nowhere/new.png",
        "show old.rle --play -g 1",
        "bench --size 9x8 --topology sphere",
        "candy --file missing.txt",
        "candy --file glider.rle",
    ];
    for (status, lines) in [(2, &wrong_usage[..]), (1, &failures)] {
        for line in lines {
            let output = sandbox.output(line, "");
            assert_eq!(output.status.code(), Some(status), "{line}: {}", stderr(&output));
            assert!(output.stdout.is_empty() && !output.stderr.is_empty(), "{line}");
            assert_eq!(sandbox.files(), files, "{line}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_binary_format_is_not_written_to_a_terminal() {
    let terminal = std::fs::File::options().write(true).open("/dev/ptmx").unwrap();
    let sandbox = with_patterns();
    let output = sandbox.program(BINARY, "convert row.json - --to pbm").stdout(terminal).output();
    assert_failure(&output.unwrap(), 2, &["terminal"]);
}

//! The ways in which people write counts, boards, amounts and quotes.

use std::time::{Duration, Instant};

use crate::support::{Sandbox, stderr};
use crate::usage::{accepts, report, with_patterns, with_value};

#[test]
fn spellings_of_counts() {
    let sandbox = with_patterns();
    for (count, spellings) in [
        (0, &["0", "0e5", "0^3"][..]),
        (1, &["7^0", "0^0", "1e0", "1.e0"]),
        (500, &[".5e3", "0.5e3", "5.00e2"]),
        (1000, &["1_000", "_1_0_00_", "+1000", "001000", " 1000 ", "1e3", "1E3", "1e+3", "1e03"]),
        (2500, &["2.5e3", "+2.5E+3", "2_5e0_2"]),
        (1 << 20, &["2^20", "1_024^2", "+2^+20"]),
        (10_000_000_000_000_000_000, &["1e19", "10^19"]),
        (u64::MAX, &["18446744073709551615", "1.8446744073709551615e19"]),
    ] {
        for text in spellings {
            let run = report(&sandbox, "run block.rle --engine tiles --json -g", text);
            assert_eq!(run["generation"], count, "{text}");
        }
    }
    assert_eq!(report(&sandbox, "run block.rle -g 0 --json --threads", "2^2")["threads"], 4);
    let stats = accepts(&sandbox, "run block.rle -g 20 --stats - --every", "1e1");
    assert_eq!(stats, "generation,population\n0,4\n10,4\n20,4\n");
}

#[test]
fn spellings_of_sizes_and_topologies() {
    let sandbox = with_patterns();
    for (flag, suffix, spellings) in [
        ("--size", "P3,4", &["3x4", "3X4", "3×4", "3 x 4", " 3 × 4 ", "+3x+4", "03x04"][..]),
        ("--size", "P1000,1024", &["1e3x2^10", "1_000X1.024E3"]),
        ("--size", "P1024,1024", &["1024", "2^10", "1_024"]),
        ("--size 8 --topology", "P8,8", &["plane", "PLANE", "P9,9"]),
        ("--size 8 --topology", "T8,8", &["torus", "Torus", " torus "]),
        (
            "--size 8 --topology",
            "K8,8*",
            &["klein", "klein-bottle", "Klein_Bottle", "Klein bottle"],
        ),
        (
            "--size 8 --topology",
            "C8,8",
            &["cross", "cross-surface", "CrossSurface", "cross_surface"],
        ),
        ("--size 8 --topology", "S8", &["sphere", "Sphere"]),
        ("--topology", "T8,8", &["T8,8", ":T8,8", "::T8,8", "t8,8", "T8", "T 8, 8", "T8+8,8"]),
        ("--topology", "T8,6-2", &["T8,6-2", "T8,6-8"]),
        ("--topology", "K8,6*", &["K8,6*", "k8,6"]),
        ("--topology", "K8*+1,6", &["K8*+1,6", "K8*-3,6"]),
        ("--topology", "S8", &["S8", "s8,8"]),
        ("--rule", "T8,8", &["B3/S23:T8,8", "life:t8", " 23/3 : T8, 8"]),
    ] {
        for text in spellings {
            let info = report(&sandbox, &format!("info block.rle --json {flag}"), text);
            assert_eq!(info["suffix"], suffix, "{text}");
        }
    }
    for text in ["unbounded", "Un-bounded", "T0,0", ":P0"] {
        let info = report(&sandbox, "info row.json --json --topology", text);
        assert_eq!(info["topology"], "unbounded", "{text}");
    }
}

#[test]
fn spellings_of_regions() {
    let sandbox = with_patterns();
    let picture = |region| accepts(&sandbox, "show glider.rle --region", region);
    let expected = picture("-1,1,10x4");
    assert!(expected.starts_with(" ▄▄█"), "{expected}");
    for text in
        ["-1,1,10,4", "-1,1,10X4", "-1,1,10×4", "-1x1x10x4", " -1, +1, 10 x 4", "-01,1,1e1x2^2"]
    {
        assert_eq!(picture(text), expected, "{text}");
    }
    picture("-4611686018427387903,4611686018427387903,1x1");
}

#[test]
fn spellings_of_memory() {
    // This pattern fits no budget, and its refusal says what the budget was.
    let sandbox = Sandbox::new();
    sandbox.write("long.rle", "x = 1, y = 1\n999999999999999999o!");
    let refusal = |amount: &str| {
        let output = with_value(&sandbox, "info long.rle --memory", amount);
        assert_eq!(output.status.code(), Some(1), "{amount}: {}", stderr(&output));
        stderr(&output)
    };
    let mut previous = String::new();
    for (bytes, spellings) in [
        (
            1u64 << 10,
            &["1K", "1k", "1kb", "1KiB", "1024B", "1024ib", "2^10", "1_024", "1024.0"][..],
        ),
        (1000 << 10, &["1e3K", "1_000k", "1.024e6"]),
        (1 << 29, &["512M", "512mb", "512MiB", ".5G", "5e-1G", "2^9M"]),
        (1 << 30, &["1G", "1 GiB", " 1 gib", "+1GB", "1.G", "2^30", "2^20K"]),
        (3 << 29, &["1.5gb", "1.5 G", "1536M"]),
        (1 << 40, &["1T", "1TiB"]),
        (1 << 50, &["1P", "1pb"]),
    ] {
        let expected = refusal(&bytes.to_string());
        assert_ne!(expected, previous);
        for text in spellings {
            assert_eq!(refusal(text), expected, "{text}");
        }
        previous = expected;
    }
}

#[test]
fn spellings_of_times() {
    let sandbox = with_patterns();
    let unused = "show block.rle --play -g 0 --delay";
    for text in [
        "0", "-0", ".5", "5.", "+1s", "1e3ms", "1e-3s", "1_000ms", "2^4s", "30 s", " 30 sec",
        "1.5MIN", "10M", "0.001h", "2H", "1D", "500MS",
    ] {
        accepts(
            &sandbox,
            "run block.rle -g 0 --checkpoint saved.lgrid",
            &format!("--checkpoint-every={text}"),
        );
    }
    // A time must be under 10^9 seconds, which shows the length of each unit without a clock.
    for (unit, milliseconds) in [
        ("ms", 1u64),
        ("", 1000),
        ("s", 1000),
        ("sec", 1000),
        ("m", 60_000),
        ("M", 60_000),
        ("min", 60_000),
        ("h", 3_600_000),
        ("d", 86_400_000),
    ] {
        let limit = 1_000_000_000_000 / milliseconds;
        accepts(&sandbox, unused, &format!("{}{unit}", limit - 1));
        sandbox.refuses(&format!("{unused} {}{unit}", limit + 1), 2, &["--delay"]);
    }
    // A slow machine can only make these last longer.
    for text in [".18", "1.8e2ms", "0.003M", "0.00005h"] {
        let start = Instant::now();
        accepts(&sandbox, "show block.rle --play -g 1 --delay", text);
        assert!(start.elapsed() >= Duration::from_millis(179), "{text}");
    }
}

/// Most of these are not CSV by RFC 4180, or mean something else by it.
#[test]
fn spellings_of_quotes_in_tables() {
    let sandbox = Sandbox::new();
    let rows = [
        // A whole row in one pair of quotes, as a spreadsheet saves text pasted into one column.
        "\"1,1,1\"\n\"1,0,0\"\n",
        "\"1;1;1\"\n\"1;0;0\"\n",
        "\"1 1 1\"\n\"1 0 0\"\n",
        "\"1,1,1\"\n1,0,0\n",
        // Spaces around and within quotes.
        "\"1\", \"1\", \"1\"\n \"1\" , \"0\" ,\"0\"\n",
        "\" 1 \",\" 1\",\"1 \"\n\"1\",\"0\",\"0\"\n",
        // Single quotes.
        "'1','1','1'\n'1','0','0'\n",
        "'a', 'b', 'c'\n'1', '1', '1'\n'1', '0', '0'\n",
        // Quotes with other separators and other cells.
        "\"1\" \"1\" \"1\"\n\"1\" \"0\" \"0\"\n",
        "\"1\"\t\"1\"\t\"1\"\n\"1\"\t\"0\"\t\"0\"\n",
        "\"1\"|\"1\"|\"1\"\n\"1\"|\"0\"|\"0\"\n",
        "\"#\",\"#\",\"#\"\n\"#\",\".\",\".\"\n",
        "1,1,1,\"\"\n1,0,0,\"\"\n",
        // An unbalanced quote in a comment or a footer.
        "# 5\" wide\n1,1,1 # \"top\n1,0,0\nthe \"end\n",
        // Quoted headers that hold a separator.
        "\"a;x\";\"b\";\"c\"\n1;1;1\n1;0;0\n",
        "\"a,x\";\"b\";\"c\"\n1;1;1\n1;0;0\n",
        "\"\",\"a,x\",\"b\",\"c\"\n\"1\",1,1,1\n\"2\",1,0,0\n",
    ];
    let headings = [
        "My 5\" board",
        "\"Untitled",
        "Title,\"open",
        "Conway's board",
        "\"a,b,c\"",
        "\"a,x\",\"b,y\",\"c,z\"",
        "\"a;x\",\"b\",\"c\"",
        "\"a \"\"b\"\"\",c,d",
        "\"two\nlines\",c,d",
    ];
    let headed = headings.map(|heading| format!("{heading}\n1,1,1\n1,0,0\n"));
    for text in rows.map(String::from).into_iter().chain(headed) {
        sandbox.write("table.csv", &text);
        for input in ["table.csv", "-", "- --from csv"] {
            let output = sandbox.output(&format!("convert {input} - --to json"), &text);
            assert_eq!(output.stdout, b"[[1,1,1],[1,0,0]]\n", "{text}{}", stderr(&output));
        }
    }
    for text in ["\"1,2\"\n", "'1', '2'\n", "\"x\",\"y\"\n\"1\",\"2\"\n", "\"y,x\"\n\"2,1\"\n"] {
        assert_eq!(sandbox.pipe("convert - - --from coords", text), "x,y\n1,2\n", "{text}");
    }
}

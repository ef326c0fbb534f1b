//! Cropping and turning with `lifegrid convert`.

use lifegrid::{PasteMode, Universe};
use serde_json::json;

use crate::support::{Sandbox, assert_success, cells, drawn, stderr};

#[test]
fn the_order_is_crop_rotate_flip() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "[[1,1,1,0],[1,0,0,0],[0,0,0,1]]");
    for (flags, expected) in [
        ("--region 0,0,3x2", "###/#.."),
        ("--region -1,1,3x3", ".#./.../..."),
        ("--region 0,0,3x2 --rotate 90", "##/.#/.#"),
        ("--region 0,0,3x2 --rotate 180", "..#/###"),
        ("--region 0,0,3x2 --rotate 270", "#./#./##"),
        ("--flip horizontal", ".###/...#/#..."),
        ("--flip vertical", "...#/#.../###."),
        ("--flip horizontal --rotate 90 --region 0,0,3x2", "##/#./#."),
    ] {
        sandbox.run(&format!("convert a.json b.lgrid {flags}"));
        assert_eq!(drawn(&sandbox.load("b.lgrid")), expected, "{flags}");
    }
    let said = |flags| stderr(&sandbox.output(&format!("convert a.json b.lgrid {flags}"), ""));
    assert!(said("--region 1,0,4x3").contains("reaches past the board"));
    assert_eq!(said("--region 1,0,3x3"), "");
    for flags in ["--rotate 45", "--flip diagonal", "--region 0,0,0x1"] {
        sandbox.refuses(&format!("convert a.json c.rle {flags}"), 2, &[&flags[..6]]);
    }
}

#[test]
fn a_cropped_pattern_keeps_its_place_and_an_image_gets_the_whole_region() {
    let sandbox = Sandbox::new();
    sandbox.write("a.lif", "#Life 1.06\n-5 7\n-4 7\n90 90\n");
    sandbox.run("convert a.lif b.rle --region -6,6,4x3");
    assert_eq!(cells(&sandbox.load("b.rle")), [(-5, 7), (-4, 7)]);
    sandbox.run("convert a.lif b.png --region -6,6,4x3");
    assert_eq!(drawn(&sandbox.load("b.png")), "..../.##./....");
}

#[test]
fn a_turn_that_changes_the_run_is_said_to() {
    let sandbox = Sandbox::new();
    for (rule, flags, mention) in [
        ("B2/S34H:P8,8", "--rotate 90", "B2/S34H lacks this symmetry"),
        ("B2/S34H:P8,8", "--rotate 180", ""),
        ("MAPARYXfg:P8,8", "--flip vertical", "turned rule MAP"),
        ("W30:P8,8", "--flip horizontal", "turned rule"),
        ("B3/S23:S8", "--flip vertical", "cannot be joined the other way round"),
        ("B3/S23:K8*,6", "--rotate 90", "K8*,6 becomes K6,8*"),
        ("B3/S23:T8+2,6", "--flip horizontal", "T8+2,6 becomes T8-2,6"),
        ("B2-a/S12:T8,6", "--rotate 270 --flip vertical", ""),
    ] {
        sandbox.run(&format!("random --rule {rule} -o a.lgrid"));
        let output = sandbox.output(&format!("convert a.lgrid b.lgrid {flags}"), "");
        assert_success(&output);
        let message = stderr(&output);
        assert!(message.contains(mention), "{rule} {flags}: {message}");
        assert_eq!(message.is_empty(), mention.is_empty(), "{rule} {flags}: {message}");
    }
}

#[test]
fn a_board_on_disk_turns_as_one_in_memory_does() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 5003x3001 -o soup.lgrid");
    let flags = "--region 70,3,4900x2990 --rotate 270 --flip vertical";
    sandbox.run(&format!("convert soup.lgrid roomy.lgrid {flags}"));
    sandbox.run(&format!("convert soup.lgrid soup.lgrid {flags} --memory 256K"));
    sandbox.assert_same("roomy.lgrid", "soup.lgrid");
}

#[test]
fn a_vast_pattern_is_turned_and_cropped_by_its_nodes() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    sandbox.run("run gosper-gun.rle -g 3e15 -o vast.mc");
    sandbox.run("convert vast.mc turned.mc --rotate 90");
    sandbox.run("convert turned.mc back.lgrid --rotate 270");
    assert_eq!(sandbox.json("diff vast.mc back.lgrid")["differences"], json!(0));
    let [vast, turned] = ["vast.mc", "turned.mc"].map(|name| sandbox.load(name));
    assert_eq!(vast.bounding_box().unwrap().width, turned.bounding_box().unwrap().height);

    sandbox.run("convert vast.mc gun.rle --region 0,0,36x9");
    assert_eq!(cells(&sandbox.load("gun.rle")), cells(&sandbox.load("gosper-gun.rle")));
}

#[test]
fn many_pastes_into_a_tree_give_the_cells_of_blocks() {
    let glider = Universe::load("data/glider.rle").unwrap();
    let mut file = Vec::new();
    glider.write(lifegrid::Format::Macrocell, &mut file).unwrap();
    let mut tree = lifegrid::Loader::new().read(&file[..]).unwrap();
    let first = tree.try_clone().unwrap();
    let mut blocks = glider.try_clone().unwrap();
    // These leave enough old nodes behind for the tree to be compacted on the way.
    for index in 0..6000i64 {
        let mode = [PasteMode::Or, PasteMode::Xor, PasteMode::Copy][index as usize % 3];
        for target in [&mut tree, &mut blocks] {
            target.paste(&glider, index * 7919 % 3001 - 1500, index * 104_729 % 997, mode).unwrap();
        }
    }
    assert_eq!(tree, blocks);
    assert_eq!(first, glider);
}

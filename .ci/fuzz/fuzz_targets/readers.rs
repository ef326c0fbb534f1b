//! Any bytes give an error or a universe, and a universe survives being written and read again.
//! `tests/cases` and `tests/samples` make a good first corpus.

#![no_main]

use lifegrid::{Format, Loader, Size, Universe, Workspace};

const NAMED: [Format; 10] = [
    Format::Rle,
    Format::Macrocell,
    Format::Cells,
    Format::Coords,
    Format::Csv,
    Format::Json,
    Format::Pbm,
    Format::Npy,
    Format::Bmp,
    Format::Raw,
];

const SIGNS: [&str; 7] = ["1", "0", "#", "x", "-1", "on", "█"];

fn rle(universe: &Universe) -> Vec<u8> {
    let mut text = Vec::new();
    universe.write(Format::Rle, &mut text).unwrap();
    text
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let detecting =
        Loader::new().workspace(Workspace::new().memory(1 << 18).directory("/nonexistent"));
    let named = detecting.clone().format(NAMED[bytes.len() % NAMED.len()]);
    let sized = named.clone().size(Size::new(70, 9).unwrap());
    let sign = SIGNS[bytes.len() % SIGNS.len()];
    let settled = detecting.clone().alive(sign).at(-1, 2).skip_lines(bytes.len() as u64 % 2);
    for loader in [sized, settled, named.clone().alive(sign), named, detecting] {
        if let Ok(universe) = loader.read(bytes) {
            let text = rle(&universe);
            assert_eq!(rle(&Loader::new().read(&text[..]).unwrap()), text);
        }
    }
});

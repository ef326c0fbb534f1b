//! Cropping, turning, pasting and comparing in every layout, against sets of cells.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::cells::tree::{Nodes, Tree};
use crate::cells::{Board, Motion, PasteMode};
use crate::geometry::{FARTHEST, Turn};

type Set = BTreeSet<(i64, i64)>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Rows,
    RowsOnDisk,
    BoardOfBlocks,
    Blocks,
    Tree,
}

#[derive(Clone, Debug)]
struct Case {
    kind: Kind,
    /// `None` on the unbounded plane.
    size: Option<Size>,
    cells: Set,
}

impl Case {
    fn universe(&self) -> Universe {
        let shape = self.size.map(Shape::plane);
        let mut blocks = SparseBlocks::new(shape);
        self.cells.iter().for_each(|&(x, y)| blocks.or_rows(x, y, &[1]));
        let mut workspace = Workspace::new();
        let cells = match self.kind {
            Kind::BoardOfBlocks | Kind::Blocks => Cells::new(blocks),
            Kind::Tree => {
                let (nodes, root) = Nodes::of_layout(&blocks, u64::MAX).unwrap();
                Cells::new(Tree::new(nodes, root))
            }
            Kind::Rows | Kind::RowsOnDisk => {
                workspace = workspace.directory(std::env::temp_dir());
                let tight = workspace.clone().memory(1);
                let room = if self.kind == Kind::Rows { &workspace } else { &tight };
                let mut board = Board::empty(shape.unwrap(), room).unwrap();
                self.cells.iter().for_each(|&(x, y)| board.or_rows(x, y, &[1]));
                Cells::new(board)
            }
        };
        Universe::new(cells, &workspace)
    }

    /// The board, or else the bounding box.
    fn matrix(&self) -> Option<Rect> {
        let cells = self.cells.iter().map(|&(x, y)| Rect::of_cell(x, y));
        self.size.map(Size::rect).or_else(|| cells.reduce(Rect::union))
    }
}

fn any_kind() -> impl Strategy<Value = Kind> {
    select(&[Kind::Rows, Kind::RowsOnDisk, Kind::BoardOfBlocks, Kind::Blocks, Kind::Tree][..])
}

fn any_size() -> impl Strategy<Value = Size> {
    let side = || select(&[1, 3, 63, 64, 65, 130, 513, 700][..]);
    (side(), side()).prop_map(|(width, height)| Size::new(width, height).unwrap())
}

/// Cells within `size`, or else around the origin.
fn case_of(kind: Kind, size: Size) -> impl Strategy<Value = Case> {
    let is_board = !matches!(kind, Kind::Blocks | Kind::Tree);
    let area = if is_board { size.rect() } else { size.centred() };
    let cell = (area.x..area.right(), area.y..area.bottom());
    proptest::collection::vec(cell, 0..300).prop_map(move |cells| Case {
        kind,
        size: is_board.then_some(size),
        cells: cells.into_iter().collect(),
    })
}

fn any_case() -> impl Strategy<Value = Case> {
    (any_kind(), any_size()).prop_flat_map(|(kind, size)| case_of(kind, size))
}

fn any_offset() -> impl Strategy<Value = (i64, i64)> {
    let distance = || prop_oneof![Just(0), -3..4i64, -200..700i64];
    (distance(), distance())
}

fn any_turn() -> impl Strategy<Value = (i64, bool)> {
    (0..4i64, any::<bool>())
}

fn to_turn((quarters, flips): (i64, bool)) -> Turn {
    let flip = if flips { Turn::FLIP_HORIZONTAL } else { Turn::default() };
    Turn::clockwise(90 * quarters).unwrap().then(flip)
}

/// The cells of `universe`, whose counts must agree with them.
fn set_of(universe: &Universe) -> Set {
    let cells: Set = universe.to_cells().unwrap().into_iter().collect();
    assert_eq!(universe.population(), cells.len() as u128);
    if let Cells::Blocks(blocks) = &universe.cells {
        let corners: Set = cells.iter().map(|(x, y)| (x >> 6, y >> 6)).collect();
        assert_eq!(blocks.bytes(), corners.len() as u64 * SparseBlocks::BLOCK_BYTES);
    }
    cells
}

fn moved(cells: &Set, (dx, dy): (i64, i64)) -> Set {
    cells.iter().map(|(x, y)| (x + dx, y + dy)).collect()
}

fn within(cells: &Set, area: Rect) -> Set {
    cells.iter().copied().filter(|&(x, y)| area.contains(Rect::of_cell(x, y))).collect()
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn cropping_keeps_the_cells_within(case in any_case(), (x, y) in any_offset(), size in any_size()) {
        let area = Rect { x, y, ..size.rect() };
        let cropped = case.universe().cropped(area).unwrap();
        let offset = if case.size.is_some() { (-x, -y) } else { (0, 0) };
        prop_assert_eq!(set_of(&cropped), moved(&within(&case.cells, area), offset));
        prop_assert_eq!(cropped.size(), case.size.map(|_| size));
    }

    #[test]
    fn turning_moves_each_cell(case in any_case(), (quarters, flips) in any_turn()) {
        let mut frame = case.matrix().unwrap_or_default();
        let mut cells = moved(&case.cells, (-frame.x, -frame.y));
        for _ in 0..quarters {
            cells = cells.iter().map(|&(x, y)| (frame.height as i64 - 1 - y, x)).collect();
            frame = Rect { width: frame.height, height: frame.width, ..frame };
        }
        if flips {
            cells = cells.iter().map(|&(x, y)| (frame.width as i64 - 1 - x, y)).collect();
        }
        let mut universe = case.universe();
        if case.kind == Kind::RowsOnDisk {
            universe.workspace = universe.workspace.memory(1);
        }
        let mut turned = universe.turned(to_turn((quarters, flips))).unwrap();
        turned.workspace = Workspace::new();
        prop_assert_eq!(set_of(&turned), moved(&cells, (frame.x, frame.y)));
        prop_assert_eq!(turned.size().map(Size::rect), case.size.map(|_| frame));
    }

    #[test]
    fn pasting_follows_its_mode(
        target in any_case(),
        mut source in any_case(),
        offset in any_offset(),
        mode in select(&[PasteMode::Or, PasteMode::Xor, PasteMode::Copy][..]),
        must_fit in proptest::bool::weighted(0.9),
    ) {
        let mut universe = target.universe();
        let frame = universe.frame();
        if must_fit {
            source.cells = within(&source.cells, frame.moved((-offset.0, -offset.1)));
        }
        let pasted = moved(&source.cells, offset);
        let fits = within(&pasted, frame) == pasted;
        let covered = within(&target.cells, source.matrix().unwrap_or_default().moved(offset));
        let expected = match mode {
            _ if !fits => target.cells.clone(),
            PasteMode::Or => &target.cells | &pasted,
            PasteMode::Xor => &target.cells ^ &pasted,
            PasteMode::Copy => &(&target.cells - &covered) | &pasted,
        };
        let outcome = universe.paste(&source.universe(), offset.0, offset.1, mode);
        prop_assert_eq!(outcome.is_ok(), fits);
        prop_assert_eq!(set_of(&universe), expected);
        prop_assert_eq!(universe.size(), target.size);
    }

    #[test]
    fn a_difference_is_that_of_the_sets(
        (first, second) in prop_oneof![
            (any_case(), any_case()).boxed(),
            (any_kind(), any_kind(), any_size())
                .prop_flat_map(|(one, other, size)| (case_of(one, size), case_of(other, size)))
                .boxed(),
        ],
    ) {
        let universes = [first.universe(), second.universe()];
        let difference = universes[0].diff(&universes[1]).unwrap();
        let laid = moved(&second.cells, difference.offset());
        let differing = &first.cells ^ &laid;
        prop_assert!(differing.len() <= (&first.cells ^ &second.cells).len());
        prop_assert_eq!(difference.only_in_first(), (&first.cells - &laid).len() as u128);
        prop_assert_eq!(difference.only_in_second(), (&laid - &first.cells).len() as u128);
        let mut places: Vec<_> = differing.iter().copied().collect();
        places.sort_by_key(|&(x, y)| (y, x));
        places.truncate(10);
        prop_assert_eq!(difference.first_places(), places);
        let cells = difference.to_universe().unwrap();
        let is_on_second = first.size.is_none() && cells.size().is_some();
        let offset = if is_on_second { difference.offset() } else { (0, 0) };
        prop_assert_eq!(moved(&set_of(&cells), offset), differing);
    }

    #[test]
    fn a_move_is_recognised_in_any_two_layouts(
        case in any_case(),
        kind in select(&[Kind::Blocks, Kind::Tree][..]),
        offset in prop_oneof![any_offset(), Just((FARTHEST - 700, 700 - FARTHEST))],
    ) {
        prop_assume!(case.cells.len() > 2);
        let workspace = Workspace::new();
        let mut other = Case { kind, size: None, cells: moved(&case.cells, offset) };
        let start = case.universe().cells;
        let compare = |other: &Case| {
            let cells = other.universe().cells;
            let signatures = [&start, &cells]
                .map(|cells| cells.signature(Motion::Straight, &workspace).unwrap());
            let offset = start.offset_to(&cells, Motion::Straight, &workspace).unwrap();
            (signatures[0] == signatures[1], offset)
        };
        prop_assert_eq!(compare(&other), (true, Some(offset)));
        let (x, y) = other.cells.pop_last().unwrap();
        other.cells.insert((x + 1, y));
        prop_assert_eq!(compare(&other), (false, None));
    }

    #[test]
    fn a_move_around_a_torus_is_recognised(
        case in select(&[Kind::Rows, Kind::BoardOfBlocks][..])
            .prop_flat_map(|kind| case_of(kind, Size::new(131, 67).unwrap())),
        (dx, dy) in (-65..=65i64, -33..=33i64),
    ) {
        prop_assume!(!case.cells.is_empty());
        let wrap = |&(x, y): &(i64, i64)| ((x + dx).rem_euclid(131), (y + dy).rem_euclid(67));
        let other = Case { cells: case.cells.iter().map(wrap).collect(), ..case.clone() };
        let [start, end] = [&case, &other].map(|case| case.universe().cells);
        let motion = Motion::Wrapping(case.size.unwrap());
        let workspace = Workspace::new();
        prop_assert_eq!(start.offset_to(&end, motion, &workspace).unwrap(), Some((dx, dy)));
        let [before, after] = [start, end].map(|cells| cells.signature(motion, &workspace).unwrap());
        prop_assert_eq!(before, after);
    }
}

#[test]
fn turning_commutes_with_stepping_unless_it_warns() {
    let boards = "P9,12 T9,12 T9+2,12 T9,12-5 K9*,12 K9,12* K10*+1,12 K10,12*+1 C9,12 S11";
    let turns = (0..4).flat_map(|quarters| [(quarters, false), (quarters, true)]).map(to_turn);
    let stepped = |mut universe: Universe| {
        universe.step(6).unwrap();
        universe
    };
    for (board, turn) in turns.flat_map(|turn| boards.split(' ').map(move |board| (board, turn))) {
        let shape = Shape::from_suffix(board).unwrap().unwrap();
        for rule in ["B3/S23", "B2-a/S12", "B2/S34H", "B13/S012V", "W30", "MAPARYXfg"] {
            let mut soup = Universe::random(shape.size, shape.topology, 0.4, 3).unwrap();
            if rule == "W30" {
                soup.randomize(0.1, 3).unwrap();
            }
            soup.set_rule(rule.parse().unwrap());
            let expected = stepped(soup.try_clone().unwrap()).turned(turn).unwrap();
            let mut turned = soup.turned(turn).unwrap();
            let commutes = stepped(turned.try_clone().unwrap()) == expected;
            let warnings = soup.turn_warnings(turn);
            assert!(commutes || !warnings.is_empty(), "{rule}:{board} {turn:?}");
            if rule == "B3/S23" || rule == "B2/S34H" {
                assert_eq!(commutes, warnings.is_empty(), "{rule}:{board} {turn:?}");
            }
            // The rule that the warning offers must do what it says.
            if let Some(warning) = warnings.first().filter(|_| turn.keeps_joins(shape.topology)) {
                turned.set_rule(warning.to_string().rsplit(' ').next().unwrap().parse().unwrap());
                assert!(stepped(turned).has_same_cells(&expected), "{rule}:{board} {turn:?}");
            }
        }
    }
}

#[test]
fn the_ends_of_the_coordinates_are_kept() {
    let corners = [(-FARTHEST, -FARTHEST), (FARTHEST, 5), (0, FARTHEST)];
    for kind in [Kind::Blocks, Kind::Tree] {
        let wide = Case { kind, size: None, cells: corners.into() }.universe();
        let turned = wide.turned(Turn::clockwise(90).unwrap()).unwrap();
        assert_eq!(set_of(&turned), [(FARTHEST, -FARTHEST), (-5, FARTHEST), (-FARTHEST, 0)].into());
        assert_eq!(wide.diff(&turned).unwrap().count(), 6);
        let board = Universe::empty(Size::new(1 << 40, 9).unwrap(), Topology::Plane).unwrap();
        assert_eq!(board.diff(&wide).unwrap().count(), 3);
        assert_eq!(wide.diff(&board).unwrap().to_universe().unwrap().population(), 3);
        let everything = Rect { x: i64::MIN, y: i64::MIN, width: u64::MAX, height: u64::MAX };
        assert_eq!(wide.cropped(everything).unwrap(), wide);
        for distance in [1, -1, i64::MAX, i64::MIN] {
            assert!(Universe::unbounded().paste(&wide, distance, 0, PasteMode::Or).is_err());
            Universe::unbounded().paste(&board, distance, distance, PasteMode::Copy).unwrap();
        }
        let cells = [(FARTHEST, -9), (FARTHEST, 9)].into();
        assert!(Case { kind, size: None, cells }.universe().turned(to_turn((1, false))).is_err());
    }
}

//! Catagolue's names for objects, such as `xq4_153`.
//!
//! After the prefix come strips of five rows, joined by `z`. Each column of a strip is a digit in base
//! 32, with its top cell as bit 0. `w`, `x` and `y` stand for runs of empty columns.

use super::{Pattern, Phases, Point, Space};
use crate::error::{Error, Result, quote};
use crate::geometry::Rect;
use crate::rule::Table;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;
/// The empty columns of `y0` and of `yz`.
const SHORTEST_GAP: usize = 4;
const LONGEST_GAP: usize = SHORTEST_GAP + DIGITS.len() - 1;
/// A phase gives no code if that is longer, or if its bounding box and a border are larger.
const MOST_DIGITS: usize = 1280;
const LARGEST_AREA: u128 = 40_000;
/// Twice as many cells as a code can have. A pattern with more is taken to have none in any phase.
pub(crate) const MOST_CELLS: u128 = 2 * STRIP as u128 * MOST_DIGITS as u128;

/// A map of the plane that keeps (0, 0), as the images of (1, 0) and (0, 1).
#[derive(Clone, Copy)]
pub(crate) struct Orientation([Point; 2]);

impl Orientation {
    /// Those under which a rule stays the same: of the square's 8, or of the hexagon's 12.
    pub fn all(table: &Table) -> Vec<Self> {
        let kept = |turns: usize, first: Point| {
            let turn = Self([first, Point::new(-1, 0)]);
            let same = Self([Point::new(1, 0), Point::new(0, 1)]);
            let turned =
                std::iter::successors(Some(same), |it| Some(Self(it.0.map(|it| turn.of(it)))));
            let all = turned.take(turns).flat_map(|it| [it, Self([it.0[1], it.0[0]])]);
            all.filter(|it| it.keeps(table)).collect::<Vec<_>>()
        };
        let square = kept(4, Point::new(0, 1));
        let hexagon = if square.len() < 8 { kept(6, Point::new(1, 1)) } else { Vec::new() };
        if hexagon.len() > square.len() { hexagon } else { square }
    }

    fn of(self, Point { x, y }: Point) -> Point {
        let [across, down] = self.0;
        Point::new(x * across.x + y * down.x, x * across.y + y * down.y)
    }

    fn keeps(self, table: &Table) -> bool {
        let images: [usize; 9] = std::array::from_fn(|bit| {
            let Point { x, y } = self.of(Point::new(1 - bit as i64 % 3, 1 - bit as i64 / 3));
            if x.abs().max(y.abs()) > 1 { 0 } else { 1 << (4 - 3 * y - x) }
        });
        (0..512).all(|cells| {
            let image = (0..9).filter(|bit| cells >> bit & 1 == 1).map(|bit| images[bit]).sum();
            table.get(cells) == table.get(image)
        })
    }
}

/// The code of a `pattern` of this `space` as it is on the unbounded plane, and its phases there, if
/// it is back within the `longest` period.
pub(crate) fn find(
    space: &Space,
    pattern: &Pattern,
    longest: u64,
    check: &dyn Fn(usize) -> Result<()>,
) -> Result<Option<(String, Phases)>> {
    let (free, _) = space.unrolled(pattern).cornered();
    let phases = Phases::find(&Space::unbounded(&space.table), &free, longest, check)?;
    Ok(phases.map(|phases| (write(&phases, &Orientation::all(&space.table)), phases)))
}

/// The shortest code over all phases and orientations, and of those the first.
pub(crate) fn write(phases: &Phases, orientations: &[Orientation]) -> String {
    let fits = |pattern: &&Pattern| {
        let Rect { width, height, .. } = pattern.bounds().grown(1);
        u128::from(width) * u128::from(height) <= LARGEST_AREA
    };
    let spellings = phases.patterns.iter().filter(fits).flat_map(|pattern| {
        let (pattern, _) = pattern.cornered();
        orientations.iter().map(move |&orientation| spell(&pattern, orientation))
    });
    let best = spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let population = phases.patterns[0].population() as u128;
    match best.filter(|digits| digits.len() <= MOST_DIGITS) {
        Some(digits) => {
            format!("x{}_{digits}", prefix(phases.period(), phases.moves(), population))
        }
        None => oversized(phases.period(), phases.moves(), population),
    }
}

/// What stands for the code of an object that is too large for one.
pub(crate) fn oversized(period: u64, moves: bool, population: u128) -> String {
    format!("ov_{}", prefix(period, moves, population))
}

fn prefix(period: u64, moves: bool, population: u128) -> String {
    match period {
        _ if moves => format!("q{period}"),
        1 => format!("s{population}"),
        _ => format!("p{period}"),
    }
}

fn spell(pattern: &Pattern, orientation: Orientation) -> String {
    let cells = || pattern.cells().iter().map(|&cell| orientation.of(cell));
    let bounds =
        cells().map(|it| Rect::of_cell(it.x, it.y)).reduce(Rect::union).unwrap_or_default();
    let width = bounds.width as usize;
    let mut columns = vec![0; width * bounds.height.div_ceil(STRIP as u64) as usize];
    for Point { x, y } in cells().map(|cell| cell.moved((-bounds.x, -bounds.y))) {
        columns[(y / STRIP) as usize * width + x as usize] |= 1u8 << (y % STRIP);
    }
    let mut text = String::new();
    for strip in columns.chunks(width) {
        let mut gap = 0;
        for &column in strip {
            if column == 0 {
                gap += 1;
                continue;
            }
            while gap >= SHORTEST_GAP {
                let part = gap.min(LONGEST_GAP);
                text.extend(['y', DIGITS[part - SHORTEST_GAP].into()]);
                gap -= part;
            }
            text += ["", "0", "w", "x"][std::mem::take(&mut gap)];
            text.push(DIGITS[usize::from(column)].into());
        }
        text.push('z');
    }
    text.pop();
    text
}

/// Whether `text` starts as a code does, with or without cells.
pub(crate) fn is_code(text: &[u8]) -> bool {
    let text = text.strip_prefix(b"edge_").unwrap_or(text);
    let digits = text.iter().skip(2).take_while(|byte| byte.is_ascii_digit()).count();
    match text {
        [b'x', b's' | b'p' | b'q', ..] | [b'y', b'l', ..] => {
            digits > 0 && text.get(2 + digits) == Some(&b'_')
        }
        _ => text.starts_with(b"ov_") || text.starts_with(b"zz_"),
    }
}

/// The cells of a `code`, from (0, 0).
pub(crate) fn read(code: &[u8]) -> Result<Pattern> {
    let wrong = |cause: &str| Error::invalid(format!("{} {cause}", quote(code)));
    let mut parts = code.strip_prefix(b"edge_").unwrap_or(code).splitn(2, |&byte| byte == b'_');
    let (prefix, digits) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    if !is_code(code) {
        return Err(wrong("is not an apgcode, which starts as `xs4_33` or `xq4_153` does"));
    } else if prefix[0] != b'x' {
        return Err(wrong("names a kind of object, and does not give its cells"));
    }
    let mut values = digits.iter().map(|byte| match DIGITS.iter().position(|it| it == byte) {
        None if *byte == b'_' => Err(wrong("has more than two states")),
        value => value.ok_or_else(|| wrong("may have only digits and small letters after its `_`")),
    });
    let mut cells = Vec::new();
    let mut corner = Point::default();
    while let Some(value) = values.next().transpose()? {
        match DIGITS[value] {
            b'w' => corner.x += 2,
            b'x' => corner.x += 3,
            b'y' => {
                let more = values.next().ok_or_else(|| wrong("is cut short after a `y`"))??;
                corner.x += (SHORTEST_GAP + more) as i64;
            }
            b'z' => corner = Point::new(0, corner.y + STRIP),
            _ => {
                let rows = (0..STRIP).filter(|row| value >> row & 1 == 1);
                cells.extend(rows.map(|row| corner.moved((0, row))));
                corner.x += 1;
            }
        }
    }
    match prefix {
        [_, b's', count @ ..] if count != cells.len().to_string().as_bytes() => {
            Err(wrong(&format!("has {} cells, which is not what its prefix says", cells.len())))
        }
        _ if digits.is_empty() => Err(wrong("is cut short after its `_`")),
        _ => Ok(cells.into_iter().collect()),
    }
}

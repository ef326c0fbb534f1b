//! Many small boards, one in each bit of a vector.
//!
//! The vector at (x, y) holds that cell of every board, so this is a folded board whose blocks have
//! nothing to do with each other. Its frame takes no shifts: under any topology, a ghost vector is
//! dead or a copy of another.

use std::cell::Cell;

use super::{OwnRules, Pairs, SLACK, own_rules};
use crate::geometry::Shape;
use crate::kernel::simd::popcount::add_eight;
use crate::kernel::simd::vector::Vector;
use crate::kernel::simd::weave::weave;
use crate::kernel::{Aligned, Arrangement, Backend, Job, Routine, Scratch, Stencil};

/// The bits of a population, which limits the cells of a board.
const PLANES: usize = 21;

/// Where the cells of a stack of boards are, in vectors from the corner of its frame.
pub(crate) struct Stacking {
    backend: Backend,
    width: usize,
    /// This is even, since rows are stepped in pairs.
    height: usize,
    /// Of each cell of the board, in reading order.
    cells: Vec<u32>,
    /// The ghosts that are dead.
    dead: Vec<u32>,
    /// The others, each after the cell that it shows.
    copies: Vec<[u32; 2]>,
}

impl Stacking {
    pub fn new(shape: Shape, backend: Backend) -> Self {
        assert!(shape.size.cells() < 1 << PLANES);
        let width = shape.size.width() as i64;
        let height = shape.size.height() as i64;
        let place = |(x, y): (i64, i64)| ((y + 1) * (width + 2) + x + 1) as u32;
        let mut stacking = Self {
            backend,
            width: width as usize,
            height: (height as usize).next_multiple_of(2),
            cells: (0..height).flat_map(|y| (0..width).map(move |x| place((x, y)))).collect(),
            dead: Vec::new(),
            copies: Vec::new(),
        };
        let sides = (0..height).flat_map(|y| [(-1, y), (width, y)]);
        let ends = [-1, height].into_iter().flat_map(|y| (-1..=width).map(move |x| (x, y)));
        for ghost in sides.chain(ends) {
            match shape.resolve(ghost.0, ghost.1) {
                Some(cell) => stacking.copies.push([place(cell), place(ghost)]),
                None => stacking.dead.push(place(ghost)),
            }
        }
        stacking
    }

    pub fn stencil(&self) -> Stencil {
        Stencil { arrangement: Arrangement::Woven, columns: self.width }
    }

    fn pitch(&self) -> usize {
        self.width + 2
    }
}

/// Up to as many boards as a vector has bits. They come and go as [`Backend::pack`] lays them out.
pub(crate) struct Stack<'a> {
    stacking: &'a Stacking,
    memory: Aligned,
    /// Whether the frame starts at the top of the memory, and not [`SLACK`] rows down.
    is_at_top: bool,
    /// A word of every board, or 64 cells of all boards.
    buffer: Aligned,
    scratch: Scratch,
    /// Those of the boards' own rules, if they have any.
    coefficients: Aligned,
    /// The cells as they were [remembered](Self::remember), in reading order.
    before: Scratch,
}

impl<'a> Stack<'a> {
    pub fn new(stacking: &'a Stacking) -> Self {
        let lanes = stacking.backend.words();
        Self {
            stacking,
            memory: Aligned::zeroed((stacking.height + 2 + SLACK) * stacking.pitch() * lanes),
            is_at_top: true,
            buffer: Aligned::zeroed(64 * lanes),
            scratch: Scratch::default(),
            coefficients: Aligned::default(),
            before: Scratch::default(),
        }
    }

    pub fn load(&mut self, boards: &[u64]) {
        self.run(Task::Load(boards));
    }

    pub fn store(&mut self, boards: &mut [u64]) {
        self.run(Task::Store(boards));
    }

    pub fn load_rules(&mut self, rules: &OwnRules) {
        let (words, stride) = rules.words();
        self.coefficients = Aligned::zeroed(64 * stride * self.stacking.backend.words());
        self.run(Task::LoadRules(words, stride));
    }

    /// A `routine` is for the stacking's stencil. Without one, the boards follow their own rules.
    pub fn step(&mut self, routine: Option<&Routine>, generations: u64) {
        self.run(Task::Step(routine, generations));
    }

    /// The population of each board, and then numbers that mean nothing.
    pub fn populations(&mut self) -> &[u64] {
        self.run(Task::Count { only_births: false });
        self.buffer.as_slice()
    }

    pub fn remember(&mut self) {
        self.births();
    }

    /// Like [`populations`](Self::populations), for the cells that were dead when they were last
    /// remembered. This remembers them too.
    pub fn births(&mut self) -> &[u64] {
        self.run(Task::Count { only_births: true });
        self.buffer.as_slice()
    }

    fn run(&mut self, task: Task<'_>) {
        self.stacking.backend.run((self, task));
    }

    #[inline(always)]
    fn corner(&self) -> usize {
        if self.is_at_top { 0 } else { SLACK * self.stacking.pitch() }
    }
}

enum Task<'a> {
    Load(&'a [u64]),
    Store(&'a mut [u64]),
    LoadRules(&'a [u64], usize),
    Step(Option<&'a Routine>, u64),
    Count { only_births: bool },
}

impl Job for (&mut Stack<'_>, Task<'_>) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let (stack, task) = self;
        let corner = stack.corner();
        let places = &stack.stacking.cells;
        let stride = places.len().div_ceil(64);
        let frame = &mut zero.view(stack.memory.words())[corner..];
        let buffer = stack.buffer.words();
        match task {
            Task::Load(boards) => {
                for (index, places) in places.chunks(64).enumerate() {
                    for (word, board) in buffer.iter_mut().zip(boards.chunks_exact(stride)) {
                        *word = board[index];
                    }
                    for (&place, &cells) in places.iter().zip(transposed(buffer, zero)) {
                        frame[place as usize] = cells;
                    }
                }
            }
            Task::Store(boards) => {
                for (index, places) in places.chunks(64).enumerate() {
                    let vectors = zero.view(buffer);
                    vectors[places.len()..].fill(zero);
                    for (&place, cells) in places.iter().zip(vectors) {
                        *cells = frame[place as usize];
                    }
                    transposed(buffer, zero);
                    for (&word, board) in buffer.iter().zip(boards.chunks_exact_mut(stride)) {
                        board[index] = word;
                    }
                }
            }
            Task::LoadRules(boards, stride) => {
                for (index, part) in stack.coefficients.words().chunks_mut(buffer.len()).enumerate()
                {
                    for (word, board) in part.iter_mut().zip(boards.chunks_exact(stride)) {
                        *word = board[index];
                    }
                    transposed(part, zero);
                }
            }
            Task::Count { only_births } => {
                let planes = zero.view(buffer);
                planes.fill(zero);
                planes[..PLANES].copy_from_slice(&if only_births {
                    let before = zero.view(stack.before.words(places.len() * V::WORDS));
                    count::<V, true>(frame, before, places, zero)
                } else {
                    count::<V, false>(frame, &mut [], places, zero)
                });
                transposed(buffer, zero);
            }
            Task::Step(routine, generations) => {
                for _ in 0..generations {
                    step(stack, routine, zero);
                }
            }
        }
    }
}

/// Swaps the bits of each lane with the 64 vectors.
#[inline(always)]
fn transposed<'a, V: Vector + 'a>(buffer: &'a mut [u64], zero: V) -> &'a [V] {
    let vectors = zero.view(buffer);
    weave(Cell::from_mut(&mut *vectors).as_slice_of_cells());
    vectors
}

#[inline(always)]
fn step<V: Vector>(stack: &mut Stack<'_>, routine: Option<&Routine>, zero: V) {
    let corner = stack.corner();
    let Stacking { height, dead, copies, .. } = stack.stacking;
    let vectors = Cell::from_mut(zero.view(stack.memory.words())).as_slice_of_cells();
    let frame = &vectors[corner..];
    for &ghost in dead {
        frame[ghost as usize].set(zero);
    }
    for &[cell, ghost] in copies {
        frame[ghost as usize].set(frame[cell as usize].get());
    }
    let pitch = stack.stacking.pitch();
    let pairs = Pairs { vectors, pitch, is_going_down: stack.is_at_top, indices: 0..height / 2 };
    if let Some(routine) = routine {
        routine.step_all(pairs, &mut stack.scratch, ());
    } else {
        let coefficients = zero.read_view(stack.coefficients.as_slice());
        zero.outlined(
            #[inline(always)]
            move || {
                for rows in pairs {
                    own_rules::step(rows, pitch - 2, coefficients);
                }
            },
        );
    }
    stack.is_at_top = !stack.is_at_top;
}

/// The bit planes of the number of set bits at each position of the vectors at `places`. With
/// `BIRTHS` it leaves out those that were set `before`, and the vectors then take the places of those.
#[inline(always)]
fn count<V: Vector, const BIRTHS: bool>(
    frame: &[V],
    before: &mut [V],
    places: &[u32],
    zero: V,
) -> [V; PLANES] {
    let mut low = [zero; 3];
    let mut middle = [zero; 3];
    let mut planes = [zero; PLANES];
    let used = places.len().ilog2().max(6) as usize + 1;
    let mut before = before.iter_mut();
    for places in places.chunks(64) {
        let mut eights = [zero; 8];
        for (carry, places) in eights.iter_mut().zip(places.chunks(8)) {
            let mut cells = [zero; 8];
            for (index, cell) in cells.iter_mut().enumerate() {
                if let Some(&place) = places.get(index) {
                    *cell = frame[place as usize];
                    if BIRTHS && let Some(before) = before.next() {
                        *cell = cell.and_not(std::mem::replace(before, *cell));
                    }
                }
            }
            *carry = add_eight(&mut low, cells);
        }
        let mut carry = add_eight(&mut middle, eights);
        for plane in &mut planes[6..used] {
            let next = *plane & carry;
            *plane = *plane ^ carry;
            carry = next;
        }
    }
    planes[..3].copy_from_slice(&low);
    planes[3..6].copy_from_slice(&middle);
    planes
}

//! Cells and where they are kept.
//!
//! Everything above this layer reads cells through [`Cells`], whatever their [`Layout`], and draws
//! new ones on a [`Canvas`]. On a board, coordinates start at its top left cell. On the unbounded
//! plane they are Golly's.

mod compare;
mod edit;
mod hash;
mod layout;
mod make;
mod matrix;
mod states;
mod workspace;

pub(crate) use self::compare::offset::Motion;
pub(crate) use self::compare::surplus::{MOST_PLACES, Surplus};
pub(crate) use self::edit::clip::Clip;
pub(crate) use self::edit::copies::crop;
pub use self::edit::paste::PasteMode;
use self::hash::polynomial;
use self::layout::SpanVisitor;
pub(crate) use self::layout::band::Band;
pub(crate) use self::layout::packed::{Board, clear_padding, row_ends};
use self::layout::planes::Planes;
pub(crate) use self::layout::planes::plane_count;
pub(crate) use self::layout::sparse::SparseBlocks;
pub(crate) use self::layout::storage::HEADER_ROOM;
use self::layout::tree::Tree;
pub(crate) use self::layout::{BlockVisitor, Layout, tree};
pub(crate) use self::make::canvas::Canvas;
pub(crate) use self::make::growing::GrowingBoard;
pub(crate) use self::make::soup::{GOLDEN_GAMMA, Soup, mix};
pub(crate) use self::make::state_canvas::StateCanvas;
pub(crate) use self::matrix::RowPart;
pub(crate) use self::states::{no_such_state, pack_states, unpack_states};
pub use self::workspace::Workspace;
use crate::error::Result;
use crate::geometry::{Block, Rect, Shape};

/// A pattern of more live cells than this is identified by its polynomial.
const MOST_FINGERPRINTED: u128 = 1 << 16;

/// A thread takes about this many blocks at a time.
pub(crate) const BAND_BLOCKS: u64 = 1 << 12;

/// Whole cells in one of the layouts. Reading them copies nothing.
///
/// Most code needs only the methods of [`Layout`], which are repeated here. It matches on the layout
/// only for a fast path, or where a tree's cells would be too many to visit.
pub(crate) enum Cells {
    Rows(Board),
    Blocks(SparseBlocks),
    Tree(Tree),
    Band(Band),
    /// Cells of more than two states.
    Planes(Planes),
}

macro_rules! layouts {
    ($($variant:ident($layout:ty)),*) => {
        $(impl From<$layout> for Cells {
            fn from(layout: $layout) -> Self {
                Self::$variant(layout)
            }
        })*

        impl Cells {
            pub fn layout(&self) -> &dyn Layout {
                match self {
                    $(Self::$variant(layout) => layout,)*
                }
            }

            fn layout_mut(&mut self) -> &mut dyn Layout {
                match self {
                    $(Self::$variant(layout) => layout,)*
                }
            }
        }
    };
}

layouts!(Rows(Board), Blocks(SparseBlocks), Tree(Tree), Band(Band), Planes(Planes));

macro_rules! as_in_layout {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        pub fn $name(&self, $($argument: $type),*) $(-> $result)? {
            self.layout().$name($($argument),*)
        }
    )*};
}

impl Cells {
    as_in_layout! {
        fn shape() -> Option<Shape>;
        fn population() -> u128;
        fn bounding_box() -> Option<Rect>;
        fn fingerprint() -> u64;
        fn sparse_blocks() -> Option<u64>;
        fn sample_blocks(count: u64) -> Vec<(i64, i64)>;
        fn copy_row(x: i64, y: i64, words: &mut [u64]);
        fn copy_column(x: i64, y: i64, words: &mut [u64]);
        fn visit_spans(visit: SpanVisitor<'_>) -> Result<()>;
        fn visit_blocks(area: Rect, visit: BlockVisitor<'_>) -> Result<()>;
        fn release_pages();
        fn check() -> Result<()>;
    }

    pub fn new(layout: impl Into<Self>) -> Self {
        layout.into()
    }

    /// No live cells, in a layout that takes no memory for them.
    pub fn dead(shape: Option<Shape>) -> Self {
        Self::Blocks(SparseBlocks::new(shape))
    }

    pub fn set(&mut self, x: i64, y: i64, alive: bool, workspace: &Workspace) -> Result<()> {
        self.layout_mut().set(x, y, alive, workspace)
    }

    pub fn set_shape(&mut self, shape: Shape) {
        self.layout_mut().set_shape(shape);
    }

    /// The cells as packed rows, if they are kept so. It is a shortcut that nothing depends on.
    pub fn as_board(&self) -> Option<&Board> {
        if let Self::Rows(board) = self { Some(board) } else { None }
    }

    /// The cells as a tree, if they are kept so. They may then be too many to visit.
    pub fn as_tree(&self) -> Option<&Tree> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    /// A hash of the live cells that is the same in every layout, and quick in each.
    pub fn identity(&self) -> u64 {
        if self.states() > 2 {
            return Planes::combine(self.planes().iter().map(Self::identity));
        }
        if self.shape().is_some() || self.population() <= MOST_FINGERPRINTED {
            return self.fingerprint();
        }
        self.as_tree().map_or_else(|| polynomial::of_blocks(self.layout()), Tree::polynomial)
    }

    pub fn try_clone(&self, workspace: &Workspace) -> Result<Self> {
        self.layout().try_clone(workspace)
    }

    /// Where Golly, and so every pattern format, puts the cell that is (0, 0) here.
    pub fn origin(&self) -> (i64, i64) {
        self.shape().map(|shape| shape.size.centred()).map_or((0, 0), |rect| (rect.x, rect.y))
    }

    /// The 64 cells from (`x`, `y`) on.
    pub fn word_at(&self, x: i64, y: i64) -> u64 {
        let mut word = [0];
        self.copy_column(x, y, &mut word);
        word[0]
    }

    /// Visits the words that have life, in reading order, each with the place of its bit 0.
    pub fn live_words(&self, mut visit: impl FnMut(i64, i64, u64) -> Result<()>) -> Result<()> {
        self.visit_spans(&mut |x, y, words| {
            for (index, &word) in (0..).zip(words) {
                if word != 0 {
                    visit(x + 64 * index, y, word)?;
                }
            }
            Ok(())
        })
    }

    /// Visits the blocks that have life, in reading order.
    pub fn live_blocks(&self, mut visit: impl FnMut(i64, i64, &Block) -> Result<()>) -> Result<()> {
        self.visit_blocks(Rect::EVERYWHERE, &mut visit)
    }

    /// Cuts `area` into bands of whole rows, for threads to share.
    pub fn bands(&self, area: Rect) -> Vec<Rect> {
        let mut tops: Vec<_> = match self {
            Self::Rows(board) => {
                let rows = 64 * (BAND_BLOCKS as usize).div_ceil(board.size().stride());
                (0..board.size().height() as i64).step_by(rows).skip(1).collect()
            }
            _ => match self.sparse_blocks().unwrap_or(0) / BAND_BLOCKS {
                0 | 1 => Vec::new(),
                count => self.sample_blocks(count.min(1 << 16)).iter().map(|it| it.1).collect(),
            },
        };
        tops.retain(|&top| top > area.y && top < area.bottom());
        tops.extend([area.y, area.bottom()]);
        tops.sort_unstable();
        tops.dedup();
        tops.windows(2).map(|it| Rect { y: it[0], height: it[1].abs_diff(it[0]), ..area }).collect()
    }

    /// Whether each cell has the same state, in two universes of one size.
    pub fn equals(&self, other: &Self) -> bool {
        if self.states() > 2 || other.states() > 2 {
            let dead = Self::dead(self.shape());
            return self.paired_planes(other, &dead).all(|(own, other)| own.equals(other));
        }
        if let (Some(board), Some(other)) = (self.as_board(), other.as_board()) {
            return board.has_same_words(other);
        }
        if let (Some(tree), Some(other)) = (self.as_tree(), other.as_tree()) {
            return tree.has_same_cells(other);
        }
        if self.population() != other.population() {
            return false;
        }
        if self.sparse_blocks().is_none() && other.sparse_blocks().is_some() {
            return other.equals(self);
        }
        let mut same = true;
        let mut rows = [0; 64];
        let compared = self.live_blocks(|x, y, block| {
            if same {
                other.copy_column(x, y, &mut rows);
                other.release_pages();
                same = rows == *block;
            }
            Ok(())
        });
        same && compared.is_ok()
    }
}

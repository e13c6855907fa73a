//! Work on one tile, in the form that both the shaders and the SIMD code read.
//!
//! A tile is 480 x 480 cells. Work is done on its *window*: the tile and a margin of 16 cells, which is what
//! 16 generations need. Every coordinate here is a window's, from 0 to 512.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::universe::{Orientation, Point, Rect};

pub const TILE: i64 = 480;
pub const HALO: i64 = 16;
pub const WINDOW: i64 = TILE + 2 * HALO;
/// A window is 32 bands of this many cells each way; bands 1 to 30 are the tile.
pub const BAND: i64 = 16;
pub const TILE_BANDS: u32 = 0x7fff_fffe;
/// This slot is always empty, and stands in for absent tiles.
pub const EMPTY_SLOT: u32 = 0;

/// `clip` cuts the tile short.
pub const CLIPPED: u32 = 1;
/// Cells outside `clip` are past a dead edge, and must be cleared in every generation.
pub const WALLED: u32 = 2;
/// The tile is in a gap of the wick, so it is the vacuum that it should be compared with.
pub const BURNT: u32 = 4;

pub const TRANSPOSE: u32 = 1;
pub const FLIP_X: u32 = 2;
pub const FLIP_Y: u32 = 4;

/// A rectangle of a window. The right and the bottom are just outside it.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Sides {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Sides {
    pub fn of(Rect { min, max }: Rect) -> Self {
        Self { left: min.x as u32, top: min.y as u32, right: max.x as u32, bottom: max.y as u32 }
    }

    pub fn rect(self) -> Rect {
        let point = |x: u32, y: u32| Point::new(x.into(), y.into());
        Rect { min: point(self.left, self.top), max: point(self.right, self.bottom) }
    }

    #[inline(always)]
    pub fn rows(self) -> Range<u32> {
        self.top..self.bottom
    }
}

/// Some of [`Jobs::pieces`].
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct PieceRange {
    start: u32,
    end: u32,
}

impl PieceRange {
    /// The pieces that `add` pushes.
    pub fn added_by(pieces: &mut Vec<Piece>, add: impl FnOnce(&mut Vec<Piece>)) -> Self {
        let start = pieces.len() as u32;
        add(pieces);
        Self { start, end: pieces.len() as u32 }
    }

    #[inline(always)]
    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a job's own tile is among its neighbours.
pub const OWN: usize = 4;

/// The offset, in tiles, of the neighbour with this index.
pub fn neighbour_offset(index: usize) -> Point {
    Point::new(index as i64 % 3 - 1, index as i64 / 3 - 1)
}

#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Job {
    /// The slots of the 3 x 3 block of tiles, in reading order.
    pub neighbours: [u32; 9],
    /// What the window holds besides its neighbours, from across seams and from the background.
    /// Under a ranged rule, all of the tile's [`crate::engine::tiled::surroundings`].
    pub seams: PieceRange,
    /// The undisturbed background under the tile.
    pub backdrop: PieceRange,
    /// The cells that count.
    pub clip: Sides,
    /// The bands of rows that are awake. A store may step more.
    pub awake_rows: u32,
    /// The bands of rows that may differ from the background.
    pub occupied_rows: u32,
    pub flags: u32,
    /// Where the tile is in a soup or a raster. Only the GPU's store sets it.
    pub offset: [u32; 2],
}

impl Job {
    pub fn has_backdrop(&self) -> bool {
        !self.backdrop.indices().is_empty()
    }

    pub fn slot(&self) -> usize {
        self.neighbours[OWN] as usize
    }
}

/// A rectangle of a window that comes from one tile, perhaps flipped or turned.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Piece {
    pub slot: u32,
    /// How an offset in this window turns into one in the source.
    pub orientation: u32,
    /// The cell of the source's window that the piece's top-left cell shows.
    pub source: [u32; 2],
    pub rect: Sides,
}

pub fn orientation_flags(Orientation { transpose, flip_x, flip_y }: Orientation) -> u32 {
    (u32::from(transpose) * TRANSPOSE) | (u32::from(flip_x) * FLIP_X) | (u32::from(flip_y) * FLIP_Y)
}

#[derive(Debug, Clone, Default)]
pub struct Jobs {
    pub jobs: Vec<Job>,
    pub pieces: Vec<Piece>,
    /// For each job, the top-left cell of its tile.
    pub corners: Vec<Point>,
}

/// Which bands of a window hold something.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Bands {
    pub rows: u32,
    pub columns: u32,
}

/// The bands from the one that holds `start` to the one that holds `end - 1`.
#[inline]
pub fn bands_between(start: i64, end: i64) -> u32 {
    u32::MAX << (start / BAND) & u32::MAX >> (31 - (end - 1) / BAND)
}

/// The cells of each run of set bands.
#[inline]
pub fn runs_of(mut bands: u32) -> impl Iterator<Item = Range<i64>> {
    std::iter::from_fn(move || {
        let first = (bands != 0).then(|| bands.trailing_zeros())?;
        let length = (bands >> first).trailing_ones();
        // The carry clears the run.
        bands &= bands.wrapping_add(1 << first);
        Some(i64::from(first) * BAND..i64::from(first + length) * BAND)
    })
}

impl Bands {
    pub const ALL: Self = Self { rows: TILE_BANDS, columns: TILE_BANDS };

    pub fn of(rect: Rect) -> Self {
        Self { rows: bands_between(rect.min.y, rect.max.y), columns: bands_between(rect.min.x, rect.max.x) }
    }

    pub fn is_empty(self) -> bool {
        self.rows == 0
    }

    /// Whether it has the tile's first and last bands, both ways.
    #[inline]
    pub fn spans_tile(self) -> bool {
        const ENDS: u32 = 1 << 1 | 1 << 30;
        self.rows & self.columns & ENDS == ENDS
    }

    pub fn or(self, other: Self) -> Self {
        Self { rows: self.rows | other.rows, columns: self.columns | other.columns }
    }

    #[inline]
    pub fn bounds(self) -> Option<Rect> {
        let first = Point::new(self.columns.trailing_zeros().into(), self.rows.trailing_zeros().into());
        let last = Point::new(self.columns.checked_ilog2()?.into(), self.rows.checked_ilog2()?.into());
        Some(Rect { min: first.map(|band| band * BAND), max: last.map(|band| (band + 1) * BAND) })
    }
}

/// What a store found in a tile at the end of an epoch.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Report {
    /// Cells that are not as they are two generations away, or 30 in a doze.
    pub changing: Bands,
    /// Cells that differ from the background. Only the bounds matter.
    pub differing: Bands,
    /// Cells of the undisturbed background that are missing, less those that are present.
    pub balance: i32,
}

/// The number of selected cells in a tile, and a rectangle around them if there are any.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Count {
    pub cells: u32,
    pub bounds: Sides,
}

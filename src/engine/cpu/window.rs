//! Filling rows of a window from tiles, pieces and soups.
//!
//! Functions that take a `simd` token are inlined into the one caller that was compiled for its instruction set.

use std::array;

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use crate::engine::simd::Row;
use crate::engine::tiled::job::{
    BAND, Bands, EMPTY_SLOT, FLIP_X, FLIP_Y, HALO, Job, Piece, PieceRange, TILE_BANDS, TRANSPOSE, WINDOW,
};
use crate::engine::tiled::store::TILE_ROWS;
use crate::universe::{Point, Soup};

pub const MARGIN: usize = HALO as usize;
pub const BAND_ROWS: usize = BAND as usize;
pub type TileRows = [Row; TILE_ROWS];

/// The planes of one slot.
pub type Tile = Box<[TileRows]>;

/// One plane of the current buffer, and the pieces of the jobs in hand.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    tiles: &'a [Tile],
    pieces: &'a [Piece],
    plane: usize,
}

/// The cells of a row from `left` up to `right`.
#[inline(always)]
pub fn columns<S: Simd>(simd: S, left: u32, right: u32) -> u32x16<S> {
    let left_of = |x: u32| Row(array::from_fn(|word| ((1u64 << ((x + 15 - word as u32) / 16)) - 1) as u32));
    left_of(left).load(simd) ^ left_of(right).load(simd)
}

/// The bands of columns that hold a cell.
#[inline(always)]
pub fn column_bands<S: Simd>(cells: u32x16<S>) -> u32 {
    cells.to_array().into_iter().fold(0, |bands, word| bands | word)
}

#[inline(always)]
pub fn population<S: Simd>(counts: u32x16<S>) -> u32 {
    counts.to_array().into_iter().fold(0, u32::wrapping_add)
}

impl<'a> Source<'a> {
    /// Plane 0.
    pub fn new(tiles: &'a [Tile], pieces: &'a [Piece]) -> Self {
        Self { tiles, pieces, plane: 0 }
    }

    #[inline(always)]
    pub fn plane(self, plane: usize) -> Self {
        Self { plane, ..self }
    }

    /// How many planes there are.
    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.tiles[EMPTY_SLOT as usize].len()
    }

    #[inline(always)]
    pub fn tile(&self, slot: usize) -> &'a TileRows {
        &self.tiles[slot][self.plane]
    }

    /// Fills `rows` with a job's window from its row `top` down.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, job: &Job, top: usize, rows: &mut [Row]) {
        // Rows are counted here from the top of the tile above.
        let first = top + TILE_ROWS - MARGIN;
        let end = first + rows.len();
        for (tile_top, slots) in (0..).step_by(TILE_ROWS).zip(job.neighbours.as_chunks::<3>().0) {
            let start = first.max(tile_top);
            let stop = end.min(tile_top + TILE_ROWS);
            if start >= stop {
                continue;
            }
            let part = |slot: u32| &self.tile(slot as usize)[start - tile_top..stop - tile_top];
            let sources = part(slots[0]).iter().zip(part(slots[1])).zip(part(slots[2]));
            for (row, ((west, own), east)) in rows[start - first..].iter_mut().zip(sources) {
                *row = Row::of(own.load(simd) | east.load(simd) << 30 | west.load(simd) >> 30);
            }
        }
        self.add_pieces(simd, job.seams, top, rows);
    }

    /// ORs some pieces into `rows`, which are a window's from its row `top` down.
    #[inline(always)]
    pub fn add_pieces<S: Simd>(&self, simd: S, pieces: PieceRange, top: usize, rows: &mut [Row]) {
        for piece in &self.pieces[pieces.indices()] {
            self.add_piece(simd, piece, top, rows);
        }
    }

    /// The same for a tile's surroundings. `panels` has `height` rows of each panel, one panel after another.
    #[inline(always)]
    pub fn add_to_panels<S: Simd>(&self, simd: S, pieces: PieceRange, top: usize, panels: &mut [Row], height: usize) {
        for &(mut piece) in &self.pieces[pieces.indices()] {
            let panel = piece.rect.left / WINDOW as u32;
            piece.rect.left -= panel * WINDOW as u32;
            piece.rect.right -= panel * WINDOW as u32;
            self.add_piece(simd, &piece, top, &mut panels[panel as usize * height..][..height]);
        }
    }

    #[inline(always)]
    fn add_piece<S: Simd>(&self, simd: S, piece: &Piece, top: usize, rows: &mut [Row]) {
        let start = top.max(piece.rect.top as usize);
        let end = (top + rows.len()).min(piece.rect.bottom as usize);
        if start >= end {
            return;
        }
        let tile = self.tile(piece.slot as usize);
        let rows = &mut rows[start - top..end - top];
        let rows_down = start - piece.rect.top as usize;
        if piece.orientation & TRANSPOSE == 0 {
            add_upright_piece(simd, piece, tile, rows_down, rows);
        } else {
            add_transposed_piece(piece, tile, rows_down, rows);
        }
    }
}

/// The position that is `distance` on from `start` in a piece's source, which `flip` may have reversed.
#[inline(always)]
fn along(piece: &Piece, flip: u32, start: u32, distance: usize) -> usize {
    if piece.orientation & flip == 0 { start as usize + distance } else { start as usize - distance }
}

/// `rows` start `rows_down` from the top of the piece.
#[inline(always)]
fn add_upright_piece<S: Simd>(simd: S, piece: &Piece, tile: &TileRows, rows_down: usize, rows: &mut [Row]) {
    let [from_x, from_y] = piece.source;
    let is_mirrored = piece.orientation & FLIP_X != 0;
    let first_column = if is_mirrored { WINDOW as u32 - 1 - from_x } else { from_x };
    // Moving a row this many cells to the left moves its words round, and turns the bits of each.
    let shift = first_column + WINDOW as u32 - piece.rect.left;
    let turn = Row(array::from_fn(|word| (shift + word as u32) / 16 % 32)).load(simd);
    let turn_back = (u32x16::splat(simd, 32) - turn) & 31;
    let inside = columns(simd, piece.rect.left, piece.rect.right);
    for (down, row) in (rows_down..).zip(rows) {
        let mut cells = tile[along(piece, FLIP_Y, from_y, down) - MARGIN].load(simd);
        if is_mirrored {
            cells = cells.reverse().reverse_bits();
        }
        cells = rotated(cells, shift);
        *row = Row::of(row.load(simd) | (cells >> turn | cells << turn_back) & inside);
    }
}

/// Only a sphere's seams turn columns into rows, so this goes cell by cell.
#[inline(always)]
fn add_transposed_piece(piece: &Piece, tile: &TileRows, rows_down: usize, rows: &mut [Row]) {
    let [from_x, from_y] = piece.source;
    for (down, row) in (rows_down..).zip(rows) {
        let column = along(piece, FLIP_X, from_x, down);
        for (across, x) in (piece.rect.left as usize..piece.rect.right as usize).enumerate() {
            let source_row = &tile[along(piece, FLIP_Y, from_y, across) - MARGIN];
            let cell = source_row.0[column % 16] >> (column / 16) & 1;
            row.0[x % 16] |= cell << (x / 16);
        }
    }
}

/// Word n of the result is word `(n + by) % 16`.
#[inline(always)]
fn rotated<S: Simd>(mut cells: u32x16<S>, by: u32) -> u32x16<S> {
    seq_macro::seq!(BIT in 0..4 {
        if by & 1 << BIT != 0 {
            cells = cells.slide::<{ 1 << BIT }>(cells);
        }
    });
    cells
}

/// Writes a soup into an empty tile, whose top-left cell is `corner` from the board's.
#[inline(always)]
pub fn fill_soup<S: Simd>(simd: S, job: &Job, soup: &Soup, corner: Point, tile: &mut TileRows) {
    let inside = columns(simd, job.clip.left, job.clip.right) & TILE_BANDS;
    // A soup comes in blocks of 512 cells and a tile is 480, so a tile's words straddle two blocks.
    let block = corner.x as u32 / 512;
    let skipped = corner.x as u32 / 16 % 32;
    for (y, row) in (corner.y as u32..).zip(&mut tile[..job.clip.bottom as usize - MARGIN]) {
        let first = Row(soup.row(block, y)).load(simd);
        let second = Row(soup.row(block + 1, y)).load(simd);
        *row = Row::of((first >> skipped << 1 | second << (31 - skipped) << 2) & inside);
    }
}

/// The bands that `cells` occupy, if they are the OR of one band of rows.
#[inline(always)]
pub fn band_of<S: Simd>(cells: u32x16<S>, band: usize) -> Bands {
    let columns = column_bands(cells);
    Bands { rows: u32::from(columns != 0) << band, columns }
}

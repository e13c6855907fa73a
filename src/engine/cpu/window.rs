//! Filling rows of a window from tiles, pieces and soups.
//!
//! Functions that take a `simd` token are inlined into the one caller that was compiled for its instruction set.

use std::array;

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use crate::engine::simd::Row;
use crate::engine::tiled::job::{BAND, Bands, FLIP_X, FLIP_Y, HALO, Job, Piece, TILE_BANDS, TRANSPOSE, WINDOW};
use crate::engine::tiled::store::TILE_ROWS;
use crate::universe::{Point, Soup};

pub const MARGIN: usize = HALO as usize;
pub const BAND_ROWS: usize = BAND as usize;
pub type TileRows = [Row; TILE_ROWS];

/// The current buffer, and the pieces of the jobs in hand.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub tiles: &'a [Box<TileRows>],
    pub pieces: &'a [Piece],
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

impl Source<'_> {
    /// Fills `rows` with a job's window from its row `top` down.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, job: &Job, top: usize, rows: &mut [Row]) {
        for (band, slots) in job.neighbours.chunks_exact(3).enumerate() {
            // Counting rows from the top of the tile above.
            let (first, end) = (top + TILE_ROWS - MARGIN, top + TILE_ROWS - MARGIN + rows.len());
            let (start, stop) = (first.max(band * TILE_ROWS), end.min((band + 1) * TILE_ROWS));
            if start < stop {
                let part = |slot: u32| &self.tiles[slot as usize][start - band * TILE_ROWS..stop - band * TILE_ROWS];
                let sources = part(slots[0]).iter().zip(part(slots[1])).zip(part(slots[2]));
                for (row, ((west, own), east)) in rows[start - first..].iter_mut().zip(sources) {
                    *row = Row::of(own.load(simd) | east.load(simd) << 30 | west.load(simd) >> 30);
                }
            }
        }
        self.add_pieces(simd, job.seams, top, rows);
    }

    /// ORs a range of pieces into `rows`, which are a window's from its row `top` down.
    #[inline(always)]
    pub fn add_pieces<S: Simd>(&self, simd: S, [first, end]: [u32; 2], top: usize, rows: &mut [Row]) {
        for piece in &self.pieces[first as usize..end as usize] {
            let [left, upper, right, lower] = piece.rect.map(|side| side as usize);
            let wanted = upper.max(top)..lower.min(top + rows.len());
            if wanted.is_empty() {
                continue;
            }
            let (tile, [from_x, from_y]) = (&self.tiles[piece.slot as usize], piece.source.map(|n| n as usize));
            let along = |start: usize, flip: u32, by: usize| {
                if piece.orientation & flip == 0 { start + by } else { start - by }
            };
            if piece.orientation & TRANSPOSE != 0 {
                // Only a sphere's seams turn columns into rows, so this goes cell by cell.
                for (y, x) in wanted.flat_map(|y| (left..right).map(move |x| (y, x))) {
                    let (column, row) = (along(from_x, FLIP_X, y - upper), along(from_y, FLIP_Y, x - left));
                    rows[y - top].0[x % 16] |= (tile[row - MARGIN].0[column % 16] >> (column / 16) & 1) << (x / 16);
                }
                continue;
            }
            let mirrored = piece.orientation & FLIP_X != 0;
            let by = (if mirrored { WINDOW as usize - 1 - from_x } else { from_x } + WINDOW as usize - left) as u32;
            let turn = Row(array::from_fn(|word| (by + word as u32) / 16 % 32)).load(simd);
            let back = (u32x16::splat(simd, 32) - turn) & 31;
            let mask = columns(simd, left as u32, right as u32);
            for y in wanted {
                let mut cells = tile[along(from_y, FLIP_Y, y - upper) - MARGIN].load(simd);
                if mirrored {
                    cells = cells.reverse().reverse_bits();
                }
                cells = rotated(cells, by);
                rows[y - top] = Row::of(rows[y - top].load(simd) | (cells >> turn | cells << back) & mask);
            }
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

/// Fills the tile whose top-left cell is `corner` from the board's.
#[inline(always)]
pub fn fill_soup<S: Simd>(simd: S, job: &Job, soup: &Soup, corner: Point, tile: &mut TileRows) {
    let [left, _, right, bottom] = job.clip;
    let (mask, block, skipped) =
        (columns(simd, left, right) & TILE_BANDS, corner.x as u32 / 512, corner.x as u32 / 16 % 32);
    tile.fill(Row::default());
    for (y, row) in (corner.y as u32..).zip(&mut tile[..bottom as usize - MARGIN]) {
        // A soup comes in blocks of 512 cells and a tile is 480, so a tile's words straddle two blocks.
        let (first, second) = (Row(soup.row(block, y)).load(simd), Row(soup.row(block + 1, y)).load(simd));
        *row = Row::of((first >> skipped << 1 | second << (31 - skipped) << 2) & mask);
    }
}

/// The bands that `cells` occupy, if they are the OR of one band of rows.
#[inline(always)]
pub fn band_of<S: Simd>(cells: u32x16<S>, band: usize) -> Bands {
    let columns = column_bands(cells);
    Bands { rows: u32::from(columns != 0) << band, columns }
}

//! Counting, reading and drawing one tile.

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use super::window::{MARGIN, Source, TileRows, column_bands, columns, population};
use crate::engine::simd::Row;
use crate::engine::tiled::job::{BAND, Count, HALO, Job};
use crate::engine::tiled::store::TILE_ROWS;
use crate::universe::Point;
use crate::universe::census::Select;
use crate::universe::interleave::{InterleavedRow, deinterleave};
use crate::universe::raster::{DIFFERING, Densities, LIVE};

#[inline(always)]
fn backdrop<S: Simd>(simd: S, source: Source, job: &Job) -> TileRows {
    let mut rows = [Row::default(); TILE_ROWS];
    source.add_pieces(simd, job.backdrop, MARGIN, &mut rows);
    rows
}

#[inline(always)]
pub fn count<S: Simd>(simd: S, source: Source, job: &Job, select: Select) -> Count {
    let (tile, backdrop) = (&source.tiles[job.slot()], backdrop(simd, source, job));
    let [left, top, right, bottom] = job.clip;
    let (mask, mut counts, mut seen) = (columns(simd, left, right), u32x16::splat(simd, 0), u32x16::splat(simd, 0));
    let (mut first_row, mut end_row) = (bottom, top);
    for y in top..bottom {
        let row = y as usize - MARGIN;
        let cells = select.apply(tile[row].load(simd), backdrop[row].load(simd)) & mask;
        if column_bands(cells) != 0 {
            (counts, seen, first_row, end_row) = (counts + cells.count_ones(), seen | cells, first_row.min(y), y + 1);
        }
    }
    let words = || (0..).zip(seen.to_array()).filter(|&(_, bits)| bits != 0);
    let first_column = words().map(|(word, bits)| 16 * bits.trailing_zeros() + word).min().unwrap_or(right);
    let end_column = words().map(|(word, bits)| 16 * bits.ilog2() + word + 1).max().unwrap_or(left);
    Count { cells: population(counts), bounds: [first_column, first_row, end_column, end_row] }
}

#[inline(always)]
pub fn read<S: Simd>(simd: S, source: Source, job: &Job, into: &mut Vec<InterleavedRow>) {
    for (row, backdrop) in source.tiles[job.slot()].iter().zip(&backdrop(simd, source, job)) {
        into.push((row.load(simd) ^ backdrop.load(simd)).to_array());
    }
}

#[inline(always)]
pub fn draw<S: Simd>(simd: S, source: Source, job: &Job, corner: Point, densities: &mut Densities) {
    let tile = &source.tiles[job.slot()];
    if !job.has_backdrop() {
        return draw_rows(simd, tile, corner, LIVE | DIFFERING, densities);
    }
    let mut differing = backdrop(simd, source, job);
    for (row, live) in differing.iter_mut().zip(tile.iter()) {
        *row = Row::of(row.load(simd) ^ live.load(simd));
    }
    for (rows, channel) in [(&**tile, LIVE), (&differing, DIFFERING)] {
        draw_rows(simd, rows, corner, channel, densities);
    }
}

#[inline(always)]
fn draw_rows<S: Simd>(simd: S, tile: &TileRows, corner: Point, channels: u32, densities: &mut Densities) {
    let (shown, side) = (densities.blocks.rect(), 1 << densities.blocks.scale);
    for (top, rows) in (corner.y..).step_by(BAND as usize).zip(tile.as_chunks::<{ BAND as usize }>().0) {
        let mut any = u32x16::splat(simd, 0);
        for row in rows {
            any |= row.load(simd);
        }
        let mut bands = column_bands(any);
        if bands == 0 || top + BAND <= shown.min.y || top >= shown.max.y {
            continue;
        } else if side < BAND {
            let plain = rows.each_ref().map(|row| deinterleave(&row.0));
            for word in (0..8).filter(|word| bands >> (4 * word) & 15 != 0) {
                let start = Point::new(corner.x - HALO + 64 * word as i64, top);
                densities.add_strip(start, &plain.map(|row| row[word]), channels);
            }
            continue;
        }
        // A block of 16 cells or more is the same few bits of every word.
        while bands != 0 {
            let band = bands.trailing_zeros();
            let x = corner.x - HALO + BAND * i64::from(band);
            let width = ((side - (x - shown.min.x).rem_euclid(side)) / BAND).min(32);
            let (mask, mut counts) = ((((1u64 << width) - 1) << band) as u32, u32x16::splat(simd, 0));
            for row in rows {
                counts += (row.load(simd) & mask).count_ones();
            }
            densities.add(Point::new(x, top), population(counts).into(), channels);
            bands &= !mask;
        }
    }
}

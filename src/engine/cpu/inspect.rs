//! Counting, reading and drawing one tile. It is looked at a band of 16 rows at a time.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not, Range};

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use super::window::{BAND_ROWS, MARGIN, Source, column_bands, columns, population};
use crate::engine::simd::Row;
use crate::engine::tiled::job::{BAND, Count, HALO, Job};
use crate::engine::tiled::store::TILE_ROWS;
use crate::rule::MAX_PLANES;
use crate::universe::Point;
use crate::universe::cells::for_each_state;
use crate::universe::census::Select;
use crate::universe::interleave::{InterleavedRow, deinterleave};
use crate::universe::raster::{DIFFERING, Densities, Ink, LIVE};

/// The cells of one band of rows.
#[derive(Clone, Copy, Default)]
struct Band([Row; BAND_ROWS]);

macro_rules! rowwise {
    ($operator:ident, $method:ident) => {
        impl $operator for Band {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for (word, other) in self.words_mut().iter_mut().zip(other.words()) {
                    *word = word.$method(other);
                }
                self
            }
        }
    };
}
rowwise!(BitAnd, bitand);
rowwise!(BitOr, bitor);
rowwise!(BitXor, bitxor);

impl Not for Band {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([Row([u32::MAX; 16]); BAND_ROWS])
    }
}

impl Band {
    /// The band of a job's own tile whose first row is the window's row `top`.
    #[inline(always)]
    fn of_tile(source: Source, job: &Job, top: usize) -> Self {
        let mut band = Self::default();
        band.0.copy_from_slice(&source.tile(job.slot())[top - MARGIN..][..BAND_ROWS]);
        band
    }

    #[inline(always)]
    fn of_backdrop<S: Simd>(simd: S, source: Source, job: &Job, top: usize) -> Self {
        let mut band = Self::default();
        source.add_pieces(simd, job.backdrop, top, &mut band.0);
        band
    }

    #[inline(always)]
    fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.words().iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    fn population(&self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }
}

/// The first row of each band that has some of these rows of a window.
fn band_tops(rows: Range<u32>) -> impl Iterator<Item = usize> {
    (rows.start as usize / BAND_ROWS * BAND_ROWS..rows.end as usize).step_by(BAND_ROWS)
}

/// The cells of a band that `select` picks within the job's clip, going by the lowest `planes`.
#[inline(always)]
fn selected<S: Simd>(simd: S, source: Source, job: &Job, top: usize, select: Select, planes: usize) -> Band {
    let mut occupied = Band::default();
    let mut in_background = Band::default();
    let mut differing = Band::default();
    for plane in 0..planes {
        let cells = Band::of_tile(source.plane(plane), job, top);
        let backdrop = Band::of_backdrop(simd, source.plane(plane), job, top);
        occupied = occupied | cells;
        in_background = in_background | backdrop;
        differing = differing | (cells ^ backdrop);
    }
    let mut band = select.apply(occupied, in_background, differing);
    let inside = columns(simd, job.clip.left, job.clip.right);
    for (y, row) in (top as u32..).zip(&mut band.0) {
        *row = if job.clip.rows().contains(&y) { Row::of(row.load(simd) & inside) } else { Row::default() };
    }
    band
}

#[inline(always)]
pub fn count<S: Simd>(simd: S, source: Source, job: &Job, select: Select, planes: usize) -> Count {
    let mut count = Count::default();
    let mut seen = u32x16::splat(simd, 0);
    for top in band_tops(job.clip.rows()) {
        let band = selected(simd, source, job, top, select, planes);
        let Some(first) = band.0.iter().position(|row| !row.is_empty()) else { continue };
        let last = band.0.iter().rposition(|row| !row.is_empty()).unwrap_or(first);
        if count.cells == 0 {
            count.bounds.top = (top + first) as u32;
        }
        count.bounds.bottom = (top + last + 1) as u32;
        count.cells += band.population();
        for row in &band.0 {
            seen |= row.load(simd);
        }
    }
    let words = || (0..).zip(seen.to_array()).filter(|&(_, bits)| bits != 0);
    count.bounds.left = words().map(|(word, bits)| 16 * bits.trailing_zeros() + word).min().unwrap_or(0);
    count.bounds.right = words().map(|(word, bits)| 16 * bits.ilog2() + word + 1).max().unwrap_or(0);
    count
}

/// Adds the selected cells in each state but 0 to `counts`.
#[inline(always)]
pub fn count_states<S: Simd>(simd: S, source: Source, job: &Job, select: Select, counts: &mut [u32]) {
    let mut bands = [Band::default(); MAX_PLANES];
    let bands = &mut bands[..source.planes()];
    for top in band_tops(job.clip.rows()) {
        let cells = selected(simd, source, job, top, select, source.planes());
        if cells.is_empty() {
            continue;
        }
        for (plane, band) in bands.iter_mut().enumerate() {
            *band = match select {
                Select::Background => Band::of_backdrop(simd, source.plane(plane), job, top),
                _ => Band::of_tile(source.plane(plane), job, top),
            };
        }
        for_each_state(
            bands,
            cells,
            Band::is_empty,
            #[inline(always)]
            |state, cells| counts[usize::from(state)] += cells.population(),
        );
    }
    counts[0] = 0;
}

/// Adds the rows of one plane, as their difference from the backdrop.
#[inline(always)]
pub fn read<S: Simd>(simd: S, source: Source, job: &Job, into: &mut Vec<InterleavedRow>) {
    let mut backdrop = [Row::default(); TILE_ROWS];
    source.add_pieces(simd, job.backdrop, MARGIN, &mut backdrop);
    for (row, backdrop) in source.tile(job.slot()).iter().zip(&backdrop) {
        into.push((row.load(simd) ^ backdrop.load(simd)).to_array());
    }
}

/// Adds the tile whose top-left cell is `corner` to a raster.
#[inline(always)]
pub fn draw<S: Simd>(simd: S, source: Source, job: &Job, corner: Point, densities: &mut Densities) {
    let shown = densities.blocks.rect();
    // With no background, every cell that there is differs from it.
    let channels = if job.has_backdrop() { LIVE } else { LIVE | DIFFERING };
    let mut bands = [Band::default(); MAX_PLANES];
    let bands = &mut bands[..source.planes()];
    for top in band_tops(HALO as u32..job.clip.bottom) {
        let start = corner + Point::new(0, top as i64 - HALO);
        if start.y + BAND <= shown.min.y || start.y >= shown.max.y {
            continue;
        }
        if job.has_backdrop() {
            let differing = selected(simd, source, job, top, Select::Differing, source.planes());
            draw_band(simd, &differing, start, Ink::plain(DIFFERING), densities);
        }
        if source.planes() == 1 {
            draw_band(simd, &Band::of_tile(source, job, top), start, Ink::plain(channels), densities);
            continue;
        }
        let mut occupied = Band::default();
        for (plane, band) in bands.iter_mut().enumerate() {
            *band = Band::of_tile(source.plane(plane), job, top);
            occupied = occupied | *band;
        }
        for_each_state(
            bands,
            occupied,
            Band::is_empty,
            #[inline(always)]
            |state, cells| draw_band(simd, &cells, start, densities.ink_of(state, channels), densities),
        );
    }
}

/// `start` is the first cell of the band that is the tile's own.
#[inline(always)]
fn draw_band<S: Simd>(simd: S, Band(rows): &Band, start: Point, ink: Ink, densities: &mut Densities) {
    let mut any = u32x16::splat(simd, 0);
    for row in rows {
        any |= row.load(simd);
    }
    let mut bands = column_bands(any);
    if bands == 0 {
        return;
    }
    let left = start.x - HALO;
    let side = 1 << densities.blocks.scale;
    if side < BAND {
        let plain = rows.each_ref().map(|row| deinterleave(&row.0));
        for word in (0..8).filter(|word| bands >> (4 * word) & 15 != 0) {
            let strip: [u64; BAND_ROWS] = array::from_fn(|y| plain[y][word]);
            densities.add_strip(Point::new(left + 64 * word as i64, start.y), &strip, ink);
        }
        return;
    }
    // A block of 16 cells or more is the same few bits of every word.
    while bands != 0 {
        let band = bands.trailing_zeros();
        let x = left + BAND * i64::from(band);
        let cells_left_in_block = side - (x - densities.blocks.corner.x).rem_euclid(side);
        let width = (cells_left_in_block / BAND).min(32);
        let mask = (((1u64 << width) - 1) << band) as u32;
        let mut counts = u32x16::splat(simd, 0);
        for row in rows {
            counts += (row.load(simd) & mask).count_ones();
        }
        densities.add(Point::new(x, start.y), population(counts).into(), ink);
        bands &= !mask;
    }
}

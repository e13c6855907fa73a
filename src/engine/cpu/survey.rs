//! The part of a report that compares a tile with the background.

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use super::window::{BAND_ROWS, Source, TileRows, band_of, population};
use crate::engine::simd::Row;
use crate::engine::tiled::job::{BURNT, Bands, Job, Report};

/// Finds the bounds of the cells that differ from the background, and perhaps the balance.
#[inline(always)]
pub fn survey<S: Simd>(simd: S, source: Source, job: &Job, tile: &[TileRows], with_balance: bool, report: &mut Report) {
    for (plane, rows) in tile.iter().enumerate() {
        survey_plane(simd, source.plane(plane), job, rows, with_balance && job.has_backdrop(), report);
    }
}

/// Works from the outside in, so that it can stop once the bounds are those of the whole tile.
#[inline(always)]
fn survey_plane<S: Simd>(simd: S, source: Source, job: &Job, tile: &TileRows, with_balance: bool, report: &mut Report) {
    let mut bands_left = job.occupied_rows;
    let mut is_from_top = true;
    while bands_left != 0 {
        let band = if is_from_top { bands_left.trailing_zeros() } else { bands_left.ilog2() } as usize;
        bands_left ^= 1 << band;
        is_from_top = !is_from_top;

        let rows = &tile[(band - 1) * BAND_ROWS..][..BAND_ROWS];
        let mut differing = u32x16::splat(simd, 0);
        if job.has_backdrop() {
            let mut backdrop = [Row::default(); BAND_ROWS];
            source.add_pieces(simd, job.backdrop, band * BAND_ROWS, &mut backdrop);
            let mut balance = u32x16::splat(simd, 0);
            for (row, backdrop) in rows.iter().zip(&backdrop) {
                let live = row.load(simd);
                let backdrop = backdrop.load(simd);
                differing |= if job.flags & BURNT == 0 { live ^ backdrop } else { live };
                if with_balance {
                    balance += (backdrop & !live).count_ones() - (backdrop & live).count_ones();
                }
            }
            report.balance += population(balance) as i32;
        } else {
            for row in rows {
                differing |= row.load(simd);
            }
        }
        report.differing = report.differing.or(band_of(differing, band));
        if !with_balance && report.differing.spans_tile() {
            report.differing = Bands::ALL;
            break;
        }
    }
}

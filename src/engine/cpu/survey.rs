//! The part of a report that compares a tile with the background.

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use super::window::{BAND_ROWS, Source, TileRows, band_of, population};
use crate::engine::simd::Row;
use crate::engine::tiled::job::{BURNT, Bands, Job, Report};

/// Finds the bounds of the cells that differ from the background, from the outside in.
#[inline(always)]
pub fn survey<S: Simd>(simd: S, source: Source, job: &Job, tile: &TileRows, with_balance: bool, report: &mut Report) {
    let has_backdrop = job.has_backdrop();
    let mut left = job.occupied_rows;
    let mut from_top = true;
    while left != 0 {
        let band = if from_top { left.trailing_zeros() } else { left.ilog2() } as usize;
        (left, from_top) = (left ^ 1 << band, !from_top);
        let rows = &tile[(band - 1) * BAND_ROWS..][..BAND_ROWS];
        let mut differing = u32x16::splat(simd, 0);
        if has_backdrop {
            let (mut backdrop, mut balance) = ([Row::default(); BAND_ROWS], u32x16::splat(simd, 0));
            source.add_pieces(simd, job.backdrop, band * BAND_ROWS, &mut backdrop);
            for (row, backdrop) in rows.iter().zip(&backdrop) {
                let (live, backdrop) = (row.load(simd), backdrop.load(simd));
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
        let spans = |bands: u32| bands & 2 != 0 && bands >> 30 != 0;
        if !(has_backdrop && with_balance) && spans(report.differing.rows) && spans(report.differing.columns) {
            report.differing = Bands::ALL;
            break;
        }
    }
}

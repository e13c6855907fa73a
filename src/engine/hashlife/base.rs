//! The bottom of the recursion: 64 x 64 cells stepped by brute force, in eight vectors.

use fearless_simd::{Bytes, Simd, SimdBase, u32x16, u64x8};

use super::nodes::Leaf;
use crate::engine::simd::{Line, Row, Stepper};

#[inline(always)]
fn line<S: Simd>(cells: u32x16<S>) -> Line<S> {
    let rows: u64x8<S> = cells.bitcast();
    Line::new((rows << 1).bitcast(), cells, (rows >> 1).bitcast())
}

/// The middle of four leaves after at most 16 `generations`, the first of them `odd` or not.
#[inline(always)]
pub fn advance<S: Simd>(
    simd: S,
    leaves: [&Leaf; 4],
    generations: u32,
    odd: bool,
    stepper: &Stepper,
    registers: &mut [Row],
) -> Leaf {
    // Vector n holds rows n, n + 8 and so on, each as its west half and its east half.
    let mut rows = [u32x16::splat(simd, 0); 8];
    for (n, cells) in rows.iter_mut().enumerate() {
        *cells = Row(std::array::from_fn(|word| leaves[word / 8 * 2 + word % 2].0[4 * n + word / 2 % 4])).load(simd);
    }
    for done in 0..generations {
        let mut lines = [line(rows[7].slide::<14>(rows[7])); 10];
        for n in 0..8 {
            lines[n + 1] = line(rows[n]);
        }
        lines[9] = line(rows[0].slide::<2>(rows[0]));
        stepper.step(simd, odd ^ (done % 2 == 1), registers, &lines, &mut rows);
    }
    let mut middle = Leaf::default();
    for (words, cells) in middle.0.chunks_exact_mut(4).zip(rows) {
        let shifted: u32x16<S> = (cells.bitcast::<u64x8<S>>() >> 16).bitcast();
        words.copy_from_slice(&[shifted[4], shifted[6], shifted[8], shifted[10]]);
    }
    middle
}

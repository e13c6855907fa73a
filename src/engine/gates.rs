//! Three-input gates whose truth tables are only known at run time.
//!
//! A jump picks code that was compiled for the table. AVX-512 has an instruction for each of the 256. Everything here
//! is kept small, because it is compiled for each instruction set: vector types in every case would take minutes.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi32};
use std::cell::Cell;

#[cfg(target_arch = "x86_64")]
use fearless_simd::Avx512;
use fearless_simd::{Simd, SimdBase, u32x16};

use super::row::Row;
use crate::rule::circuit::{apply_constant, two_input_gate};

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn ternary<const TRUTH: i32>(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<TRUTH>(a, b, c)
    }
);

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn to_native<S: Simd>(cells: u32x16<S>) -> __m512i {
    bytemuck::cast(cells.to_array())
}

/// Whether any gate of three inputs is one instruction.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has such an instruction"))]
pub fn has_native_gates<S: Simd>(simd: S) -> bool {
    cfg_select! {
        target_arch = "x86_64" => simd.level().as_avx512().is_some(),
        _ => false,
    }
}

/// A gate whose table is a constant, as one instruction, where there is one. Left to itself, the compiler spends 13
/// on Life's 8.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has such an instruction"))]
pub fn native_gate<S: Simd, const TRUTH: i32>([a, b, c]: [u32x16<S>; 3]) -> Option<u32x16<S>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.simd.level().as_avx512() {
        let output = ternary::<TRUTH>(avx512, to_native(a), to_native(b), to_native(c));
        return Some(Row(bytemuck::cast(output)).load(a.simd));
    }
    None
}

/// An expression in three named vectors, as one gate.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $expression:expr) => {
        match $crate::engine::gates::native_gate::<
            S,
            {
                let ($a, $b, $c) = (0xf0, 0xcc, 0xaa);
                $expression & 0xff
            },
        >([$a, $b, $c])
        {
            Some(output) => output,
            None => $expression,
        }
    };
}
pub(crate) use gate;

/// One gate on each of a few sets of inputs, which stay in registers.
#[inline(always)]
pub fn gate_each<S: Simd, const N: usize>(truth: u8, inputs: [[u32x16<S>; 3]; N]) -> [u32x16<S>; N] {
    let mut outputs = [inputs[0][0]; N];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = inputs[0][0].simd.level().as_avx512() {
        let mut native = [[to_native(inputs[0][0]); 3]; N];
        for (native, [a, b, c]) in native.iter_mut().zip(inputs) {
            *native = [to_native(a), to_native(b), to_native(c)];
        }
        for (output, native) in outputs.iter_mut().zip(ternary_each(avx512, truth, native)) {
            *output = Row(bytemuck::cast(native)).load(inputs[0][0].simd);
        }
        return outputs;
    }
    // Two jumps among 16 cases cost no more operators than one among 256.
    let changed_by_a = two_input_each((truth ^ truth >> 4) & 15, &inputs);
    for (output, (changed, [a, _, _])) in outputs.iter_mut().zip(changed_by_a.into_iter().zip(inputs)) {
        *output = a & changed;
    }
    for (output, without_a) in outputs.iter_mut().zip(two_input_each(truth & 15, &inputs)) {
        *output ^= without_a;
    }
    outputs
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn ternary_each<const N: usize>(avx512: Avx512, truth: u8, inputs: [[__m512i; 3]; N]) -> [__m512i; N] {
    let mut outputs = [inputs[0][0]; N];
    let mut n = 0;
    seq_macro::seq!(TRUTH in 0..=255 {
        match truth {
            // An iterator in each case would be much more for the compiler to take apart.
            #(TRUTH => while n < N {
                outputs[n] = ternary::<TRUTH>(avx512, inputs[n][0], inputs[n][1], inputs[n][2]);
                n += 1;
            },)*
        }
    });
    outputs
}

/// A gate of the second and third inputs.
#[inline(always)]
fn two_input_each<S: Simd, const N: usize>(truth: u8, inputs: &[[u32x16<S>; 3]; N]) -> [u32x16<S>; N] {
    let mut outputs = [inputs[0][0]; N];
    seq_macro::seq!(TRUTH in 0..16 {
        match truth {
            #(TRUTH => for n in 0..N {
                let [_, b, c] = inputs[n];
                outputs[n] = two_input_gate!(const { TRUTH }, b, c);
            },)*
            _ => unreachable!("two inputs have 16 gates"),
        }
    });
    outputs
}

/// One gate on rows in memory. All four slices have the same length.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has such an instruction"))]
pub fn gate_rows<S: Simd>(simd: S, truth: u8, inputs: [&[Cell<Row>]; 3], output: &[Cell<Row>]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return ternary_rows(avx512, truth, inputs, output);
    }
    portable_rows(truth, inputs, output);
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn ternary_rows(avx512: Avx512, truth: u8, [a, b, c]: [&[Cell<Row>]; 3], output: &[Cell<Row>]) {
    #[inline(always)]
    fn load(row: &Cell<Row>) -> __m512i {
        bytemuck::cast(row.get())
    }
    let mut n = 0;
    seq_macro::seq!(TRUTH in 0..=255 {
        match truth {
            #(TRUTH => while n < output.len() {
                output[n].set(bytemuck::cast(ternary::<TRUTH>(avx512, load(&a[n]), load(&b[n]), load(&c[n]))));
                n += 1;
            },)*
        }
    });
}

/// Plain words, which the compiler puts into vectors.
#[inline(always)]
fn portable_rows(truth: u8, [a, b, c]: [&[Cell<Row>]; 3], output: &[Cell<Row>]) {
    let mut n = 0;
    seq_macro::seq!(TRUTH in 0..=255 {
        match truth {
            #(TRUTH => while n < output.len() {
                output[n].set(gate_words::<TRUTH>(a[n].get(), b[n].get(), c[n].get()));
                n += 1;
            },)*
        }
    });
}

#[inline(always)]
fn gate_words<const TRUTH: i32>(mut a: Row, b: Row, c: Row) -> Row {
    let mut word = 0;
    while word < 16 {
        a.0[word] = apply_constant::<u32, TRUTH>([a.0[word], b.0[word], c.0[word]]);
        word += 1;
    }
    a
}

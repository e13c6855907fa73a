//! The unit of memory for all stepping on the CPU.

use fearless_simd::{Simd, SimdBase, u32x16};

/// 512 cells in memory, on a cache line of their own.
#[repr(C, align(64))]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Row(pub [u32; 16]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(cells: u32x16<S>) -> Self {
        Self(cells.to_array())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

//! Zeroed memory for HashLife's tables, which one thread reads as plain words and several as atomic ones.

use std::alloc::{Layout, handle_alloc_error};
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;
use rayon::prelude::*;
use zerocopy::FromBytes;

/// The size of a huge page, and of the pieces that threads copy.
const HUGE_PAGE: usize = 2 << 20;

/// Its pages take no memory until they are used.
pub struct Slab(MmapMut);

impl Slab {
    pub fn zeroed(words: usize) -> Self {
        let layout = Layout::array::<u64>(words).expect("tables are far smaller than the address space");
        let memory = MmapMut::map_anon(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
        // Searches land all over a table, so with small pages each would wait for the page table as well.
        #[cfg(target_os = "linux")]
        if layout.size() >= HUGE_PAGE {
            // It is only advice, which a kernel may have been built without.
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Self(memory)
    }

    /// A slab of `words` that starts with a copy of `start`.
    pub fn starting_with(start: &[u64], words: usize) -> Self {
        let mut slab = Self::zeroed(words);
        let copy = &mut slab.words_mut()[..start.len()];
        let piece = HUGE_PAGE / size_of::<u64>();
        if start.len() <= piece {
            copy.copy_from_slice(start);
        } else {
            copy.par_chunks_mut(piece).zip(start.par_chunks(piece)).for_each(|(to, from)| to.copy_from_slice(from));
        }
        slab
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn shared(&mut self) -> &[AtomicU64] {
        <[AtomicU64]>::mut_from_bytes(&mut self.0).expect("pages are aligned for words")
    }
}

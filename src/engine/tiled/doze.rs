//! Letting oscillators sleep whose period divides 30, as nearly all in the ash of a soup do.
//!
//! While every pass has 15 generations, each writes over the generation 30 before its own. If those two are the same
//! all round a cell, the other buffer holds its future already. So during a *doze* a report's changing cells are those
//! that differ from what was written over, and the rest are left alone.
//!
//! A dozing oscillator is right only between such passes. A shorter pass or an edit ends the doze, and wakes it.

use super::Tiled;
use super::job::{Bands, TILE_BANDS};
use super::store::Store;

/// The generations of each pass of a doze, which is also an epoch.
pub const DOZING_PASS: u32 = 15;
/// A shorter run would not make up for the waking.
const LEAST_DOZE: u64 = 16 * DOZING_PASS as u64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Doze {
    /// The other buffer is not known to be 15 generations old.
    #[default]
    Unready,
    Ready,
    Dozing,
    /// There has been an edit, so the next plan ends the doze.
    Disturbed,
}

impl Doze {
    pub fn after_passes(self, passes: &[u32]) -> Self {
        match self {
            Self::Dozing | Self::Disturbed => self,
            _ if passes == [DOZING_PASS] => Self::Ready,
            _ => Self::Unready,
        }
    }

    pub fn after_edit(self) -> Self {
        if self.is_on() { Self::Disturbed } else { Self::Unready }
    }

    pub fn is_on(self) -> bool {
        matches!(self, Self::Dozing | Self::Disturbed)
    }
}

impl<S: Store> Tiled<S> {
    /// Whether to start a doze with the next epoch, when `wanted` generations are to be run.
    pub(super) fn is_time_to_doze(&self, wanted: u64) -> bool {
        // A background's tiles would have to doze in step with those that lie on it.
        let is_possible = self.store.can_doze() && self.backdrop.is_none() && !self.has_unsuited_seams;
        is_possible && self.doze == Doze::Ready && wanted >= LEAST_DOZE && self.main.has_woken_any()
    }

    pub(super) fn must_end_doze(&self, wanted: u64) -> bool {
        self.doze == Doze::Disturbed || (self.doze == Doze::Dozing && wanted < DOZING_PASS.into())
    }

    /// Anything that was stepped during the doze may have a period above 2.
    pub(super) fn end_doze(&mut self) {
        self.doze = Doze::Unready;
        let mut stepped = Vec::new();
        for (&key, tile) in self.main.tiles.iter_mut().filter(|(_, tile)| tile.rows_stepped_in_doze != 0) {
            stepped.push((key, std::mem::take(&mut tile.rows_stepped_in_doze)));
        }
        for (key, rows) in stepped {
            self.main.expect_change(key, Bands { rows, columns: TILE_BANDS });
        }
    }
}

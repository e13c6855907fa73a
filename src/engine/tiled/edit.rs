//! Making tiles, and writing cells into them.

use foldhash::HashMap;

use super::assemble::InGaps;
use super::job::{Bands, TILE};
use super::layer::Key;
use super::store::{Rewrite, SLOT_BYTES, Store, TILE_ROWS};
use super::{Tiled, Which};
use crate::engine::EngineKind;
use crate::error::{Result, Shortage};
use crate::universe::interleave::{InterleavedRow, PlainRow, interleave};
use crate::universe::pattern::node::{LEAF_LEVEL, NODE_BYTES, ROWS_BYTES};
use crate::universe::{Blend, Pattern, Point, Rect, Universe};

/// Tiles to move between host and store at a time: 15 MB.
pub const TILES_AT_ONCE: usize = 512;
/// Below this many slots, no default limit is worth looking up.
const FEW_SLOTS: u128 = 1024;
/// A tile's entry in its layer while that table grows, its job, its report, and its place in the lists of those.
const BOOKKEEPING_BYTES: u64 = 1024;
/// A full tile as part of a pattern: its leaves, their share of the branches, and the tables that assemble them.
pub const COPY_BYTES: u64 = (TILE * TILE / 4096 + 1) as u64 * COPIED_LEAF_BYTES;
pub const COPIED_LEAF_BYTES: u64 = ROWS_BYTES + 2 * NODE_BYTES;
/// All that a tile may cost when its store is the machine's own memory.
const HOST_SLOT_BYTES: u64 = SLOT_BYTES + BOOKKEEPING_BYTES + COPY_BYTES;

impl<S: Store> Tiled<S> {
    pub(super) fn load(&mut self, universe: &Universe) -> Result<()> {
        // A soup's size is known, and a store may hold it better in one piece.
        let slots = 1 + universe.soup.map_or(0, |_| self.main.grid.keys(self.main.grid.board).area());
        if slots > 1 {
            self.check_room(slots)?;
        }
        self.store.reserve(slots as usize, slots as usize)?;
        if let Some(backdrop) = &self.backdrop {
            let (unit, faults) = (backdrop.enlarged.unit.clone(), backdrop.faults(&self.main));
            self.blend(Which::Backdrop, &unit, Blend::Or)?;
            faults.into_iter().try_for_each(|fault| self.disturb(fault.grown(1)))?;
        }
        if let Some(soup) = universe.soup {
            let board = self.main.grid.board;
            let keys: Vec<Key> = self.main.grid.keys(board).points().collect();
            self.allocate(Which::Main, &keys)?;
            keys.iter().for_each(|&key| self.main.mark(key, Bands::ALL, self.epoch));
            let jobs = self.scene(Which::Main).tiles(&keys, board, InGaps::Vacuum);
            self.store.rewrite(&jobs, Rewrite::Soup(soup, board.min))?;
        }
        self.blend(Which::Main, &universe.cells, Blend::Xor)
    }

    /// The most slots allowed, if that is at least `needed`.
    fn check_room(&self, needed: u128) -> Result<usize> {
        if S::KIND == EngineKind::Cpu {
            let bytes = u64::try_from(needed.saturating_mul(HOST_SLOT_BYTES.into())).unwrap_or(u64::MAX);
            return Ok((self.allowance.check(S::KIND, bytes)? / HOST_SLOT_BYTES) as usize);
        }
        let limit = match self.allowance.limit {
            Some(limit) => limit,
            None if needed <= FEW_SLOTS => FEW_SLOTS as u64 * SLOT_BYTES,
            None => self.store.default_memory_limit(),
        };
        let bytes = u64::try_from(needed.saturating_mul(SLOT_BYTES.into())).unwrap_or(u64::MAX);
        if bytes > limit {
            return Err(
                Shortage::OverLimit { engine: S::KIND.to_string(), needed: bytes, limit, is_ulimit: false }.into()
            );
        }
        Ok((limit / SLOT_BYTES) as usize)
    }

    /// Gives each of these absent tiles a slot, or none of them.
    fn allocate(&mut self, which: Which, keys: &[Key]) -> Result<()> {
        let needed = self.slots + keys.len().saturating_sub(self.free_slots.len());
        if needed > self.slots {
            let at_most = self.check_room(needed as u128)?;
            self.store.reserve(needed, at_most)?;
            self.free_slots.extend((self.slots as u32..needed as u32).rev());
            self.slots = needed;
        }
        for &key in keys {
            let (slot, epoch) = (self.free_slots.pop().expect("there are enough"), self.epoch);
            self.layer(which).insert(key, slot, epoch);
        }
        Ok(())
    }

    /// Makes those of these tiles that do not exist, with the background's cells in them.
    pub(super) fn create(&mut self, which: Which, mut keys: Vec<Key>) -> Result<()> {
        keys.retain(|key| !self.scene(which).layer.tiles.contains_key(key));
        if keys.is_empty() {
            return Ok(());
        }
        keys.sort_unstable_by_key(|key| (key.y, key.x));
        keys.dedup();
        if keys
            .iter()
            .any(|&key| Rect::ALLOWED.grown(4 * TILE).intersection(self.scene(which).layer.grid.rect(key)).is_none())
        {
            return Err(Shortage::Coordinates.into());
        }
        self.allocate(which, &keys)?;
        if let Some(backdrop) = self.backdrop.as_ref().filter(|backdrop| which == Which::Main && backdrop.restless) {
            for &key in &keys {
                let moving = backdrop.under(self.main.grid.rect(key)).map(|rect| self.main.grid.bands(key, rect));
                self.main.expect_change(key, moving.unwrap_or_default());
            }
        }
        let jobs = self.scene(which).tiles(&keys, Rect::EVERYTHING, InGaps::Vacuum);
        let filled = self.store.rewrite(&jobs, Rewrite::Backdrop);
        if filled.is_err() {
            let mut slots = Vec::new();
            self.layer(which).remove(&keys, &mut slots);
            self.free_slots.extend(slots);
        }
        filled
    }

    /// Makes the main tiles of `rect` exist and report afresh.
    pub(super) fn disturb(&mut self, rect: Rect) -> Result<()> {
        let grid = self.main.grid;
        let Some(keys) = rect.intersection(grid.board).map(|rect| grid.keys(rect)) else { return Ok(()) };
        self.check_room(keys.area())?;
        self.create(Which::Main, keys.points().collect())?;
        keys.points().for_each(|key| self.main.mark(key, grid.bands(key, rect), self.epoch));
        Ok(())
    }

    /// The tiles that `cells` may touch, with the bands of each.
    fn touched(&self, which: Which, cells: &Pattern) -> Result<HashMap<Key, Bands>> {
        let grid = self.scene(which).layer.grid;
        // A tile touches at most 9 x 9 leaves, which refuses a vast pattern without walking it.
        self.check_room(cells.leaves() / 81)?;
        let (mut touched, mut room) = (HashMap::<Key, Bands>::default(), Ok(0));
        cells.descend(grid.board, &mut |corner, level, node| {
            let bounds = node.bounds.moved(corner).intersection(grid.board).unwrap_or_default();
            let is_settled = level == LEAF_LEVEL || grid.keys(bounds).area() == 1;
            if is_settled && room.is_ok() {
                for key in grid.keys(bounds).points() {
                    let bands = touched.entry(key).or_default();
                    *bands = bands.or(grid.bands(key, bounds));
                }
                room = self.check_room(touched.len() as u128);
            }
            !is_settled && room.is_ok()
        });
        room.map(|_| touched)
    }

    pub(super) fn blend(&mut self, which: Which, cells: &Pattern, blend: Blend) -> Result<()> {
        let touched = self.touched(which, cells)?;
        let mut keys: Vec<Key> = touched.keys().copied().collect();
        self.plan.is_current &= self.plan.is_coasting;
        self.create(which, keys.clone())?;
        keys.sort_unstable_by_key(|&key| self.scene(which).layer.slot(key));
        let (grid, epoch) = (self.scene(which).layer.grid, self.epoch);
        let (mut plain, mut rows): (Vec<PlainRow>, Vec<InterleavedRow>) = (vec![[0; 8]; TILE_ROWS], Vec::new());
        for keys in keys.chunks(TILES_AT_ONCE) {
            rows.clear();
            for &key in keys {
                plain.fill([0; 8]);
                let first_bit = Point::new(grid.window_corner(key).x, grid.corner(key).y);
                cells.copy_bits(grid.rect(key), first_bit, plain.as_flattened_mut(), 8);
                rows.extend(plain.iter().map(|row| if *row == [0; 8] { [0; 16] } else { interleave(row) }));
                self.layer(which).mark(key, touched[&key], epoch);
                self.layer(which).wake_whole(key);
            }
            let jobs = self.scene(which).tiles(keys, Rect::EVERYTHING, InGaps::Vacuum);
            self.store.rewrite(&jobs, Rewrite::Blend(blend, &rows))?;
        }
        Ok(())
    }
}

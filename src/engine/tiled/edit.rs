//! Making tiles, and writing cells into them.

use foldhash::HashMap;

use super::assemble::InGaps;
use super::job::{Bands, TILE};
use super::layer::Key;
use super::store::{PLANE_BYTES, Rewrite, Store, TILE_ROWS};
use super::{Tiled, Which};
use crate::engine::EngineKind;
use crate::error::{Result, Shortage};
use crate::universe::interleave::{InterleavedRow, PlainRow, interleave};
use crate::universe::pattern::node::{LEAF_LEVEL, NODE_BYTES, ROWS_BYTES};
use crate::universe::{Cells, Pattern, PlaneEdit, Point, Rect, Soup, Universe};

/// Tiles to move between host and store at a time: 15 MB.
pub const TILES_AT_ONCE: usize = 512;
/// Below this many bytes, no default limit is worth looking up.
const FEW_BYTES: u64 = 1024 * PLANE_BYTES;
/// A tile's entry in its layer while that table grows, its job, its report, and its place in the lists of those.
const BOOKKEEPING_BYTES: u64 = 1024;
/// One plane of a full tile as part of a pattern: its leaves, their share of the branches, and the tables that assemble them.
pub const COPY_BYTES: u64 = (TILE * TILE / 4096 + 1) as u64 * COPIED_LEAF_BYTES;
pub const COPIED_LEAF_BYTES: u64 = ROWS_BYTES + 2 * NODE_BYTES;
/// A tile touches at most 9 x 9 leaves.
const MOST_LEAVES_IN_TILE: u128 = 81;

impl<S: Store> Tiled<S> {
    pub(super) fn load(&mut self, universe: &Universe) -> Result<()> {
        let soup = universe.fill.soup();
        // A soup's size is known, and a store may hold it better in one piece.
        let mut slots = 1;
        if soup.is_some() {
            slots += self.main.grid.keys(self.main.grid.board).area();
            self.check_room(slots)?;
        }
        self.store.reserve(slots as usize, slots as usize)?;
        if let Some(backdrop) = &self.backdrop {
            let unit = backdrop.enlarged.unit.clone();
            let faults = backdrop.faults(&self.main);
            self.xor(Which::Backdrop, &unit)?;
            for fault in faults {
                self.disturb(fault.grown(self.rule.range() as i64))?;
            }
        }
        if let Some(soup) = soup {
            self.fill_with(soup)?;
        }
        self.xor(Which::Main, &universe.cells)
    }

    fn fill_with(&mut self, soup: Soup) -> Result<()> {
        let board = self.main.grid.board;
        let keys: Vec<Key> = self.main.grid.keys(board).points().collect();
        self.allocate(Which::Main, &keys)?;
        for &key in &keys {
            self.main.mark(key, Bands::ALL, self.epoch);
        }
        let jobs = self.scene(Which::Main).tiles(&keys, board, InGaps::Vacuum);
        self.store.rewrite(&jobs, Rewrite::Soup { soup, anchor: board.min })
    }

    fn xor(&mut self, which: Which, difference: &Cells) -> Result<()> {
        PlaneEdit::xor(difference).try_for_each(|edit| self.blend(which, &edit))
    }

    /// The most slots allowed, if that is at least `needed`.
    fn check_room(&self, needed: u128) -> Result<usize> {
        let planes = self.rule.planes() as u64;
        let is_on_host = S::KIND == EngineKind::Cpu;
        let slot_bytes =
            if is_on_host { planes * (PLANE_BYTES + COPY_BYTES) + BOOKKEEPING_BYTES } else { planes * PLANE_BYTES };
        let bytes = u64::try_from(needed.saturating_mul(slot_bytes.into())).unwrap_or(u64::MAX);
        let room = if is_on_host { self.allowance.check(S::KIND, bytes)? } else { self.room_on_device(bytes)? };
        Ok((room / slot_bytes) as usize)
    }

    /// The most bytes allowed, if that is at least `needed`.
    fn room_on_device(&self, needed: u64) -> Result<u64> {
        let limit = match self.allowance.limit {
            Some(limit) => limit,
            None if needed <= FEW_BYTES => FEW_BYTES,
            None => self.store.default_memory_limit(),
        };
        if needed > limit {
            return Err(Shortage::OverLimit { engine: S::KIND.to_string(), needed, limit, is_ulimit: false }.into());
        }
        Ok(limit)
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
        let epoch = self.epoch;
        for &key in keys {
            let slot = self.free_slots.pop().expect("there are enough");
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
        keys.sort_unstable_by_key(Point::reading_order);
        keys.dedup();
        let grid = self.scene(which).layer.grid;
        let is_too_far = |&key: &Key| Rect::ALLOWED.grown(4 * TILE).intersection(grid.rect(key)).is_none();
        if keys.iter().any(is_too_far) {
            return Err(Shortage::Coordinates.into());
        }
        self.allocate(which, &keys)?;
        if let Some(backdrop) = self.backdrop.as_ref().filter(|backdrop| which == Which::Main && backdrop.is_restless) {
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
        for key in keys.points() {
            self.main.mark(key, grid.bands(key, rect), self.epoch);
        }
        Ok(())
    }

    /// The tiles that `cells` may touch, with the bands of each.
    fn touched(&self, which: Which, cells: &Pattern) -> Result<HashMap<Key, Bands>> {
        let grid = self.scene(which).layer.grid;
        // This refuses a vast pattern without walking it.
        self.check_room(cells.leaves() / MOST_LEAVES_IN_TILE)?;
        let mut touched: HashMap<Key, Bands> = HashMap::default();
        let mut room = Ok(0);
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

    pub(super) fn blend(&mut self, which: Which, edit: &PlaneEdit) -> Result<()> {
        let PlaneEdit { plane, ref cells, blend } = *edit;
        let touched = self.touched(which, cells)?;
        let mut keys: Vec<Key> = touched.keys().copied().collect();
        self.doze = self.doze.after_edit();
        // A board that coasts is stepped whole, whatever is done to it.
        if !self.plan.is_coasting {
            self.plan.is_current = false;
        }
        self.create(which, keys.clone())?;
        keys.sort_unstable_by_key(|&key| self.scene(which).layer.slot(key));
        let grid = self.scene(which).layer.grid;
        let epoch = self.epoch;
        let mut plain: Vec<PlainRow> = vec![[0; 8]; TILE_ROWS];
        let mut rows: Vec<InterleavedRow> = Vec::new();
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
            self.store.rewrite(&jobs, Rewrite::Blend { plane, blend, rows: &rows })?;
        }
        Ok(())
    }
}

//! Reading, counting and drawing the tiles.

use super::assemble::InGaps;
use super::edit::{COPIED_LEAF_BYTES, COPY_BYTES, TILES_AT_ONCE};
use super::job::{EMPTY_SLOT, HALO, Jobs, TILE};
use super::layer::Key;
use super::store::{Store, TILE_ROWS};
use super::{Tiled, Which};
use crate::engine::allowance::Allowance;
use crate::engine::{EngineKind, Later, Texels};
use crate::error::{Result, Shortage};
use crate::universe::census::{Countable, Select};
use crate::universe::interleave::{InterleavedRow, deinterleave};
use crate::universe::raster::Blocks;
use crate::universe::{Axis, Background, Gaps, Pattern, PatternBuilder, Point, Rect, Tally, Topology, Universe};

type Slices = Later<PatternBuilder>;

/// Adds the rows of the tiles with these corners.
fn add_tiles(builder: &mut PatternBuilder, corners: &[Point], rows: &[InterleavedRow]) {
    for (&corner, rows) in corners.iter().zip(rows.chunks(TILE_ROWS)) {
        for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; 16]) {
            for (word, bits) in deinterleave(row).into_iter().enumerate() {
                builder.add_word(corner + Point::new(64 * word as i64 - HALO, y as i64), bits);
            }
        }
    }
}

/// The undisturbed background's cells in the rectangles `untiled`, which are what tiles leave of `region`.
/// `under_tiles` of its cells lie in the rest.
fn tally_untiled(background: &Background, region: Rect, untiled: &[Rect], under_tiles: u128) -> Tally {
    let whole = Tally::of(&background.undisturbed(region));
    let Some(outer) = whole.bounds else { return whole };
    // The outermost come first, since they make most of the others needless.
    let axis = background.axis();
    let mut rects: Vec<Rect> = untiled.iter().filter_map(|rect| rect.intersection(outer)).collect();
    rects.sort_by_key(|rect| (rect.min[axis] - outer.min[axis]).min(outer.max[axis] - rect.max[axis]));
    let mut bounds: Option<Rect> = None;
    for rect in rects {
        if bounds.is_none_or(|bounds| !bounds.encloses(rect)) {
            bounds = Rect::around(bounds.into_iter().chain(background.undisturbed(rect).bounds()));
        }
    }
    Tally { count: whole.count - under_tiles, bounds }
}

impl<S: Store> Tiled<S> {
    /// The cells that differ from the background, in the tiles that reach into `within`.
    /// `after_slice` is given what has been asked for so far, and may wait for it.
    pub(super) fn read(
        &mut self,
        which: Which,
        within: Rect,
        after_slice: fn(Slices) -> Result<Slices>,
    ) -> Result<Later<Pattern>> {
        let mut slices = Later::Ready(PatternBuilder::default());
        let anchor = self.scene(which).layer.grid.topology.anchor();
        let keys = self.scene(which).layer.keys_within(within);
        if S::KIND == EngineKind::Gpu && which == Which::Main {
            self.check_host_has_room(keys.len(), within)?;
        }
        for keys in keys.chunks(TILES_AT_ONCE) {
            let jobs = self.scene(which).tiles(keys, Rect::EVERYTHING, InGaps::Vacuum);
            let corners: Vec<Point> = jobs.corners.iter().map(|&corner| corner - anchor).collect();
            slices = after_slice(slices.zip(self.store.read(&jobs)?).map(move |(mut builder, rows)| {
                add_tiles(&mut builder, &corners, &rows);
                builder
            }))?;
        }
        Ok(slices.map(move |builder| builder.build().moved(anchor)))
    }

    /// A card may hold more than the machine can. Trying to copy it all would end the program.
    fn check_host_has_room(&mut self, tiles: usize, within: Rect) -> Result<()> {
        let if_full = tiles as u64 * COPY_BYTES;
        let room = Allowance { limit: None, ..self.allowance }.room(if_full);
        if if_full <= room {
            return Ok(());
        }
        // Sparse tiles take less: a leaf for each cell at most.
        let within = self.extent().and_then(|extent| extent.intersection(within)).unwrap_or_default();
        if self.tally(Select::Differing, within)?.count * u128::from(COPIED_LEAF_BYTES) <= room.into() {
            return Ok(());
        }
        Err(Shortage::Copy { needed: if_full, room }.into())
    }

    pub(super) fn current_background(&mut self) -> Result<Later<Option<Background>>> {
        let Some(background) = self.background().cloned() else { return Ok(Later::Ready(None)) };
        let own_board = background.lattice.board();
        let cells = self.read(Which::Backdrop, own_board, Ok)?;
        Ok(cells.map(move |cells| Some(Background { unit: cells.crop(own_board), ..background })))
    }

    /// The present universe, given its cells.
    pub(super) fn universe_of(&mut self, cells: Later<Pattern>) -> Result<Later<Universe>> {
        let shape = self.shape.clone();
        Ok(cells.zip(self.current_background()?).map(move |(cells, background)| Universe {
            cells,
            background,
            ..shape
        }))
    }

    pub(super) fn texels(&mut self, blocks: Blocks) -> Result<Texels> {
        let jobs =
            self.scene(Which::Main).tiles(&self.main.keys_within(blocks.rect()), Rect::EVERYTHING, InGaps::Vacuum);
        self.store.raster(&jobs, blocks)
    }

    fn tally_jobs(&mut self, jobs: Jobs, select: Select) -> Result<Later<Tally>> {
        Ok(self.store.count(&jobs, select)?.map(move |counts| {
            let occupied = counts.iter().zip(&jobs.corners).filter(|(count, _)| count.cells > 0);
            let tallies = occupied.map(|(count, &corner)| {
                let [left, top, right, bottom] = count.bounds.map(|side| i64::from(side) - HALO);
                let bounds = Rect { min: Point::new(left, top), max: Point::new(right, bottom) }.moved(corner);
                Tally { count: count.cells.into(), bounds: Some(bounds) }
            });
            tallies.fold(Tally::default(), Tally::plus)
        }))
    }

    pub(super) fn tally_later(&mut self, select: Select, within: Rect) -> Result<Later<Tally>> {
        let in_gaps = if select == Select::Live { InGaps::Vacuum } else { InGaps::Wick };
        let jobs = self.scene(Which::Main).tiles(&self.main.keys_within(within), within, in_gaps);
        let in_tiles = self.tally_jobs(jobs, select)?;
        let regions = self.regions_selected_without_tiles(select, within);
        let Some(axis) = self.background().map(Background::axis).filter(|_| !regions.is_empty()) else {
            return Ok(in_tiles);
        };

        let mut total = in_tiles.zip(self.current_background()?);
        for region in regions {
            let mut keys = self.main.keys_within(region);
            let mut jobs = self.scene(Which::Main).tiles(&keys, region, InGaps::Wick);
            for job in &mut jobs.jobs {
                job.neighbours[4] = EMPTY_SLOT;
            }
            let under_tiles = self.tally_jobs(jobs, Select::Missing)?;
            let untiled = self.untiled(&mut keys, axis);
            total = total.zip(under_tiles).map(move |((total, background), under_tiles)| {
                let beneath = background.as_ref().expect("there is a background");
                (total.plus(tally_untiled(beneath, region, &untiled, under_tiles.count)), background)
            });
        }
        Ok(total.map(|(total, _)| total))
    }

    /// Where there is no tile, the background's cells are live, or else in a gap and missing.
    fn regions_selected_without_tiles(&self, select: Select, within: Rect) -> Vec<Rect> {
        let Some(background) = self.background() else { return Vec::new() };
        let mut stretches = Gaps::default();
        stretches.set(-Rect::FAR..Rect::FAR, select == Select::Live);
        for gap in background.gaps.ranges() {
            stretches.set(gap.clone(), matches!(select, Select::Differing | Select::Missing));
        }
        let slabs = stretches.ranges().iter().map(|range| Rect::slab(background.axis(), range.start, range.end));
        slabs.filter_map(|slab| slab.intersection(within)).collect()
    }

    /// Rectangles that cover what the tiles `keys` leave of the plane.
    fn untiled(&self, keys: &mut [Key], axis: Axis) -> Vec<Rect> {
        let across = axis.other();
        keys.sort_unstable_by_key(|key| (key[axis], key[across]));
        let (mut rects, mut done) = (Vec::new(), -Rect::FAR);
        for column in keys.chunk_by(|a, b| a[axis] == b[axis]) {
            let start = self.main.grid.corner(column[0])[axis];
            rects.push(Rect::slab(axis, done, start));
            let mut rest = Rect::slab(axis, start, start + TILE);
            for top in column.iter().map(|&key| self.main.grid.corner(key)[across]) {
                rects.push(Rect { max: Point::on(axis, start + TILE, top), ..rest });
                rest.min[across] = top + TILE;
            }
            rects.push(rest);
            done = start + TILE;
        }
        rects.push(Rect::slab(axis, done, Rect::FAR));
        rects
    }
}

impl<S: Store> Countable for Tiled<S> {
    fn topology(&self) -> Topology {
        self.shape.topology
    }

    fn background(&self) -> Option<&Background> {
        self.backdrop.as_ref().map(|backdrop| &backdrop.background)
    }

    fn extent(&self) -> Option<Rect> {
        let faults = self.backdrop.iter().flat_map(|backdrop| backdrop.faults(&self.main));
        Rect::around(self.main.tiles.keys().map(|&key| self.main.grid.rect(key)).chain(faults))
    }

    fn tally(&mut self, select: Select, within: Rect) -> Result<Tally> {
        self.tally_later(select, within)?.wait()
    }
}

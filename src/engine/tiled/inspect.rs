//! Reading, counting and drawing the tiles.

use super::assemble::InGaps;
use super::edit::TILES_AT_ONCE;
use super::job::{EMPTY_SLOT, HALO, Jobs, TILE};
use super::layer::Key;
use super::store::{Store, TILE_ROWS};
use super::{Tiled, Which};
use crate::engine::Texels;
use crate::error::Result;
use crate::universe::census::{Countable, Select};
use crate::universe::interleave::deinterleave;
use crate::universe::raster::Blocks;
use crate::universe::{Axis, Background, Gaps, Pattern, PatternBuilder, Point, Rect, Tally, Topology};

impl<S: Store> Tiled<S> {
    /// The cells that differ from the background, in the tiles that reach into `within`.
    pub(super) fn read(&mut self, which: Which, within: Rect) -> Result<Pattern> {
        let mut builder = PatternBuilder::default();
        let anchor = self.scene(which).layer.grid.topology.anchor();
        for keys in self.scene(which).layer.keys_within(within).chunks(TILES_AT_ONCE) {
            let jobs = self.scene(which).tiles(keys, Rect::EVERYTHING, InGaps::Vacuum);
            for (&corner, rows) in jobs.corners.iter().zip(self.store.read(&jobs)?.chunks(TILE_ROWS)) {
                for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; 16]) {
                    for (word, bits) in deinterleave(row).into_iter().enumerate() {
                        builder.add_word(corner - anchor + Point::new(64 * word as i64 - HALO, y as i64), bits);
                    }
                }
            }
        }
        Ok(builder.build().moved(anchor))
    }

    pub(super) fn current_background(&mut self) -> Result<Option<Background>> {
        let Some(background) = self.backdrop.as_ref().map(|backdrop| backdrop.background.clone()) else {
            return Ok(None);
        };
        let own_board = background.lattice.board();
        Ok(Some(Background { unit: self.read(Which::Backdrop, own_board)?.crop(own_board), ..background }))
    }

    pub(super) fn texels(&mut self, blocks: Blocks) -> Result<Texels> {
        let jobs =
            self.scene(Which::Main).tiles(&self.main.keys_within(blocks.rect()), Rect::EVERYTHING, InGaps::Vacuum);
        self.store.raster(&jobs, blocks)
    }

    fn tally_jobs(&mut self, jobs: &Jobs, select: Select) -> Result<Tally> {
        let counts = self.store.count(jobs, select)?;
        let tallies = counts.iter().zip(&jobs.corners).filter(|(count, _)| count.cells > 0).map(|(count, &corner)| {
            let [left, top, right, bottom] = count.bounds.map(|side| i64::from(side) - HALO);
            let bounds = Rect { min: Point::new(left, top), max: Point::new(right, bottom) }.moved(corner);
            Tally { count: count.cells.into(), bounds: Some(bounds) }
        });
        Ok(tallies.fold(Tally::default(), Tally::plus))
    }

    /// The undisturbed background's cells in those parts of `region` that have no tile.
    fn tally_untiled(&mut self, background: &Background, region: Rect) -> Result<Tally> {
        let whole = Tally::of(&background.undisturbed(region));
        let Some(outer) = whole.bounds else { return Ok(whole) };
        let mut keys = self.main.keys_within(outer);
        let mut jobs = self.scene(Which::Main).tiles(&keys, outer, InGaps::Wick);
        jobs.jobs.iter_mut().for_each(|job| job.neighbours[4] = EMPTY_SLOT);
        let count = whole.count - self.tally_jobs(&jobs, Select::Missing)?.count;

        let mut bounds: Option<Rect> = None;
        for rect in self.untiled(&mut keys, background.axis(), outer) {
            if bounds.is_none_or(|bounds| !bounds.encloses(rect)) {
                bounds = Rect::around(bounds.into_iter().chain(background.undisturbed(rect).bounds()));
            }
        }
        Ok(Tally { count, bounds })
    }

    /// Rectangles that cover what the tiles `keys` leave of `region`, the outermost along `axis` first.
    fn untiled(&self, keys: &mut [Key], axis: Axis, region: Rect) -> Vec<Rect> {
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
        let mut rects: Vec<Rect> = rects.into_iter().filter_map(|rect| rect.intersection(region)).collect();
        rects.sort_by_key(|rect| (rect.min[axis] - region.min[axis]).min(region.max[axis] - rect.max[axis]));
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
        let in_gaps = if select == Select::Live { InGaps::Vacuum } else { InGaps::Wick };
        let jobs = self.scene(Which::Main).tiles(&self.main.keys_within(within), within, in_gaps);
        let mut total = self.tally_jobs(&jobs, select)?;

        // Where there is no tile, the background's cells are live, or else in a gap and missing.
        let Some((gaps, axis)) = self.background().map(|background| (&background.gaps, background.axis())) else {
            return Ok(total);
        };
        let mut stretches = Gaps::default();
        stretches.set(-Rect::FAR..Rect::FAR, select == Select::Live);
        gaps.ranges()
            .iter()
            .for_each(|gap| stretches.set(gap.clone(), matches!(select, Select::Differing | Select::Missing)));
        let regions: Vec<Rect> = stretches
            .ranges()
            .iter()
            .filter_map(|range| Rect::slab(axis, range.start, range.end).intersection(within))
            .collect();
        if !regions.is_empty() {
            let background = self.current_background()?.expect("there is a background");
            for region in regions {
                total = total.plus(self.tally_untiled(&background, region)?);
            }
        }
        Ok(total)
    }
}

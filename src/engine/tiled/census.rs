//! Counting cells where they are.
//!
//! The store counts what lies in tiles. Where there is no tile, the background is as it should be, or else absent in a
//! gap. Those cells are counted on the host, as all the background's cells in a region less those under its tiles.

use super::assemble::InGaps;
use super::job::{HALO, Jobs, TILE};
use super::layer::Key;
use super::store::Store;
use super::{Tiled, Which};
use crate::engine::Later;
use crate::error::Result;
use crate::universe::census::{Countable, Select, Selection, Survey};
use crate::universe::{Axis, Background, Census, Gaps, Point, Rect, Tally, Topology};

/// The undisturbed background's cells in the rectangles `untiled`, which are what tiles leave of `region`.
/// `under_tiles` of its cells lie in the rest.
fn tally_untiled(background: &Background, region: Rect, untiled: &[Rect], under_tiles: u128) -> Tally {
    let whole = Tally::of(&background.undisturbed(region).occupied());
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
    pub(super) fn take_census(&mut self) -> Result<Later<Census>> {
        let mut total = Later::Ready(Survey::empty(&self.rule));
        for selection in self.census_selections()? {
            total = total.zip(self.survey(selection)?).map(|(total, part)| total.plus(part));
        }
        Ok(total.map(Census::from))
    }

    fn survey(&mut self, selection: Selection) -> Result<Later<Survey>> {
        let tally = self.tally_later(selection, self.rule.counted_planes())?;
        let mut survey = tally.map(|tally| Survey { tally, ..Survey::default() });
        if self.rule.counted_planes() < self.rule.planes() {
            let with_marks = self.tally_later(selection, self.rule.planes())?;
            survey = survey.zip(with_marks).map(|(survey, marks)| Survey { marked_bounds: marks.bounds, ..survey });
        }
        if self.rule.has_many_states() {
            survey = survey.zip(self.count_states(selection)?).map(|(survey, states)| Survey { states, ..survey });
        }
        Ok(survey)
    }

    fn jobs_for(&self, Selection { select, within }: Selection) -> Jobs {
        let in_gaps = if select == Select::Live { InGaps::Vacuum } else { InGaps::Wick };
        self.scene(Which::Main).tiles(&self.main.keys_within(within), within, in_gaps)
    }

    fn tally_in_tiles(&mut self, selection: Selection, planes: usize) -> Result<Later<Tally>> {
        let jobs = self.jobs_for(selection);
        Ok(self.store.count(&jobs, selection.select, planes)?.map(move |counts| {
            let mut total = Tally::default();
            for (count, &corner) in counts.iter().zip(&jobs.corners).filter(|(count, _)| count.cells > 0) {
                let bounds = count.bounds.rect().moved(corner - Point::new(HALO, HALO));
                total = total.plus(Tally { count: count.cells.into(), bounds: Some(bounds) });
            }
            total
        }))
    }

    /// Goes by only the lowest `planes`.
    pub(super) fn tally_later(&mut self, selection: Selection, planes: usize) -> Result<Later<Tally>> {
        let in_tiles = self.tally_in_tiles(selection, planes)?;
        let regions = self.regions_selected_without_tiles(selection);
        if regions.is_empty() {
            return Ok(in_tiles);
        }
        let background = self.current_background()?.map(move |background| {
            let background = background.expect("only a background has cells without tiles");
            Background { unit: background.unit.lowest_planes(planes), ..background }
        });
        let mut total = in_tiles.zip(background);
        for region in regions {
            let under_tiles = self.tally_in_tiles(Selection { select: Select::Background, within: region }, planes)?;
            let untiled = self.untiled(region);
            total = total.zip(under_tiles).map(move |((total, background), under_tiles)| {
                (total.plus(tally_untiled(&background, region, &untiled, under_tiles.count)), background)
            });
        }
        Ok(total.map(|(total, _)| total))
    }

    fn count_states_in_tiles(&mut self, selection: Selection) -> Result<Later<Vec<u128>>> {
        let states = self.rule.states();
        let each_job = 1 << self.rule.planes();
        Ok(self.store.count_states(&self.jobs_for(selection), selection.select)?.map(move |counts| {
            let total_of = |state: usize| counts.chunks(each_job).map(|counts| u128::from(counts[state])).sum();
            (0..states).map(total_of).collect()
        }))
    }

    fn count_states(&mut self, selection: Selection) -> Result<Later<Vec<u128>>> {
        let mut total = self.count_states_in_tiles(selection)?;
        // In a gap, the cells that are selected without tiles are all in state 0.
        if selection.select != Select::Live {
            return Ok(total);
        }
        for region in self.regions_selected_without_tiles(selection) {
            let under_tiles = self.count_states_in_tiles(Selection { select: Select::Background, within: region })?;
            let whole = self.current_background()?.map(move |background| {
                background.expect("only a background has cells without tiles").undisturbed(region).counts()
            });
            total = total.zip(whole.zip(under_tiles)).map(|(mut total, (whole, under_tiles))| {
                for (state, count) in total.iter_mut().enumerate() {
                    *count += whole[state] - under_tiles[state];
                }
                total
            });
        }
        Ok(total)
    }

    /// Where there is no tile, the background's cells are live, or else in a gap and missing.
    fn regions_selected_without_tiles(&self, Selection { select, within }: Selection) -> Vec<Rect> {
        let Some(background) = self.loaded_background() else { return Vec::new() };
        let mut stretches = Gaps::default();
        stretches.set(-Rect::FAR..Rect::FAR, select == Select::Live);
        for gap in background.gaps().ranges() {
            stretches.set(gap.clone(), matches!(select, Select::Differing | Select::Missing));
        }
        let slabs = stretches.ranges().iter().map(|range| Rect::slab(background.axis(), range.start, range.end));
        slabs.filter_map(|slab| slab.intersection(within)).collect()
    }

    /// Rectangles that cover what the tiles in `region` leave of the plane.
    fn untiled(&self, region: Rect) -> Vec<Rect> {
        let axis = self.loaded_background().map_or(Axis::X, Background::axis);
        let across = axis.other();
        let mut keys: Vec<Key> = self.main.keys_within(region);
        keys.sort_unstable_by_key(|key| (key[axis], key[across]));
        let mut rects = Vec::new();
        let mut covered_to = -Rect::FAR;
        for column in keys.chunk_by(|a, b| a[axis] == b[axis]) {
            let start = self.main.grid.corner(column[0])[axis];
            rects.push(Rect::slab(axis, covered_to, start));
            let mut rest = Rect::slab(axis, start, start + TILE);
            for top in column.iter().map(|&key| self.main.grid.corner(key)[across]) {
                rects.push(Rect { max: Point::on(axis, start + TILE, top), ..rest });
                rest.min[across] = top + TILE;
            }
            rects.push(rest);
            covered_to = start + TILE;
        }
        rects.push(Rect::slab(axis, covered_to, Rect::FAR));
        rects
    }
}

impl<S: Store> Countable for Tiled<S> {
    fn grid(&self) -> Topology {
        self.main.grid.topology
    }

    fn loaded_background(&self) -> Option<&Background> {
        self.backdrop.as_ref().map(|backdrop| &backdrop.background)
    }

    fn extent(&self) -> Option<Rect> {
        let faults = self.backdrop.iter().flat_map(|backdrop| backdrop.faults(&self.main));
        Rect::around(self.main.tiles.keys().map(|&key| self.main.grid.rect(key)).chain(faults))
    }

    fn tally(&mut self, selection: Selection) -> Result<Tally> {
        self.tally_later(selection, self.rule.counted_planes())?.wait()
    }
}

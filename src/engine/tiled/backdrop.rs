//! A background inside a tiled engine: its own small layer of tiles, stepped in lockstep with the main one.

use super::job::{BAND, Bands, TILE};
use super::layer::{Key, Layer, Recent};
use crate::rule::Rule;
use crate::universe::{Background, Gaps, Point, Rect, Topology};

/// A wick's cylinder is made at least this long: few pieces to a window, and still a snug fit round a diagonal.
const WICK_LENGTH: i64 = 128;

pub struct Backdrop {
    pub layer: Layer,
    /// As loaded, but for its gaps, which are whole columns of tiles and move as the wick burns.
    pub background: Background,
    /// The background on the layer's own grid, as loaded.
    pub enlarged: Background,
    /// Holds the layer's live cells for as long as the current plan lasts.
    pub hull: Option<Rect>,
    /// Whether the background has more to it than period 2. If so, tiles beside it cannot sleep.
    pub is_restless: bool,
    /// Whether the background meets itself across the main board's seams.
    fits: bool,
    /// The rule's.
    range: i64,
}

/// The same gaps with their ends on tile boundaries.
pub fn aligned(gaps: &Gaps) -> Gaps {
    let align = |end: i64| if end.abs() < Rect::FAR { end.div_euclid(TILE) * TILE } else { end };
    gaps.ranges().iter().map(|gap| align(gap.start)..align(gap.end)).collect()
}

impl Backdrop {
    pub fn new(background: &Background, board: &Topology, rule: &Rule) -> Self {
        let length = if background.is_wick() { WICK_LENGTH } else { TILE };
        let mut copies = background.lattice.size.map(|side| length.checked_div(side).unwrap_or(1).max(1));
        if rule.is_triangular() {
            // Triangles are counted from a board's corner, which four more copies move by an even number of cells.
            copies = copies.map(|copies| (copies - 1) / 4 * 4 + 1);
        }
        let enlarged = background.enlarged(copies);
        let layer = Layer::new(enlarged.lattice);
        Self {
            layer,
            background: background.clone(),
            hull: enlarged.unit.bounds(),
            enlarged,
            is_restless: true,
            fits: background.fits(board),
            range: rule.range() as i64,
        }
    }

    /// A rectangle that holds the undisturbed wick from `start` up to `end` along its axis.
    pub fn stretch(&self, start: i64, end: i64) -> Option<Rect> {
        Some(self.enlarged.stretch_bounds(self.hull?, start, end))
    }

    /// The part of a tile's rectangle in which the background, gaps and all, may have cells.
    pub fn under(&self, rect: Rect) -> Option<Rect> {
        if self.background.is_agar() {
            return Some(rect);
        }
        if self.background.is_burnt(rect.min) {
            return None;
        }
        let axis = self.background.axis();
        self.stretch(rect.min[axis], rect.max[axis])?.intersection(rect)
    }

    /// Takes in the layer's latest reports. Returns whether a wick has outgrown its hull.
    pub fn update(&mut self, reach: i64) -> bool {
        let layer = &self.layer;
        self.is_restless = layer.working.iter().any(|key| !layer.tiles[key].unsettled().is_empty());
        if self.background.is_agar() {
            self.hull = Some(layer.grid.board);
            return false;
        }
        let cells = layer.tiles.iter().filter_map(|(&key, tile)| {
            tile.disturbed().bounds()?.moved(layer.grid.window_corner(key)).intersection(layer.grid.board)
        });
        // Cells that move off one end of the cylinder come back in at the other, shifted.
        let mut needed = None;
        for rect in cells.map(|rect| rect.grown(if self.is_restless { reach } else { self.range })) {
            layer.grid.topology.for_each_image(rect, |image| {
                needed = Rect::around(needed.into_iter().chain([image.on_board()]));
            });
        }
        let outgrown = needed.is_some_and(|needed| self.hull.is_none_or(|hull| !hull.encloses(needed)));
        if outgrown || !self.is_restless {
            // The slack spares a drifting wick from outgrowing it at every band.
            self.hull = needed.map(|needed| needed.grown(if self.is_restless { 2 * BAND } else { 0 }));
        }
        outgrown
    }

    /// The background that tiles of `main` must expect to change though no report says so: in absent tiles
    /// beside them, and in those that are about to be dropped.
    pub fn stirred(&self, main: &Layer, reach: i64) -> Vec<Rect> {
        let mut stirred = Vec::new();
        if !self.is_restless {
            return stirred;
        }
        for &key in &main.working {
            let mut stir = |key: Key| stirred.extend(self.under(main.grid.rect(key)));
            if main.tiles[&key].differing.now.is_empty() {
                stir(key);
            }
            main.absent_near(key, reach, stir);
        }
        stirred
    }

    /// A tile that sleeps while the background moves under it may come to differ anywhere.
    pub fn cover_sleepers(&self, main: &mut Layer) {
        if !self.is_restless {
            return;
        }
        for key in &main.working {
            let tile = main.tiles.get_mut(key).expect("working tiles exist");
            if tile.awake_rows() == 0 && self.under(main.grid.rect(*key)).is_some() {
                tile.differing = Recent { now: Bands::ALL, before: Bands::ALL };
            }
        }
    }

    /// Where the background is not its own future, so tiles must exist: a wick's cuts, and the seams of a board
    /// that the agar does not fit.
    pub fn faults(&self, main: &Layer) -> Vec<Rect> {
        if self.fits {
            let around_cut = |cut: i64| self.stretch(cut - self.range, cut + self.range);
            return self.background.gaps().cuts().filter_map(around_cut).collect();
        }
        let Rect { min, max } = main.grid.board;
        let corners = [min, Point::new(max.x - 1, min.y), max.map(|n| n - 1), Point::new(min.x, max.y - 1)];
        (0..4).map(|side| Rect::spanning(corners[side], corners[(side + 1) % 4])).collect()
    }

    /// The stretch of wick in one column of tiles, if the reports show that the column is better described the
    /// other way: as a gap where it is taken for whole, or as whole where it is taken for a gap.
    pub fn misjudged_column(&self, main: &Layer) -> Option<Rect> {
        if self.background.is_agar() {
            return None;
        }
        let balance_of = |key: &Key| i64::from(main.tiles[key].balance);
        // A balance above 0 says that most of the wick is missing.
        let contradicts =
            |key: Key, balance: i64| balance != 0 && (balance > 0) != self.background.is_burnt(main.grid.corner(key));
        for &key in main.working.iter().filter(|key| contradicts(**key, balance_of(key))) {
            let start = main.grid.corner(key)[self.background.axis()];
            let stretch = self.stretch(start, start + TILE)?;
            let column = main.keys_within(stretch);
            let is_reported = column.iter().all(|key| !main.tiles[key].is_marked());
            if is_reported && contradicts(key, column.iter().map(balance_of).sum()) {
                return Some(stretch);
            }
        }
        None
    }
}

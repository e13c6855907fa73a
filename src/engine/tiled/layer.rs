//! The tiles of one grid, and what is known of each.

use foldhash::HashMap;

use super::job::{Bands, EMPTY_SLOT, HALO, Report, TILE, TILE_BANDS, bands_between, runs_of};
use crate::universe::{Axis, Edges, Point, Rect, Topology};

/// A tile's column and row, counted from the topology's anchor.
pub type Key = Point;

/// Where tiles lie on a board.
#[derive(Clone, Copy)]
pub struct Grid {
    pub topology: Topology,
    anchor: Point,
    pub board: Rect,
}

impl Grid {
    pub fn new(topology: Topology) -> Self {
        Self { topology, anchor: topology.anchor(), board: topology.board() }
    }

    #[inline]
    pub fn corner(&self, key: Key) -> Point {
        self.anchor + key.map(|n| n * TILE)
    }

    /// The cell that is (0, 0) in the tile's window.
    #[inline]
    pub fn window_corner(&self, key: Key) -> Point {
        self.corner(key).map(|n| n - HALO)
    }

    /// The tile's cells that are on the board.
    #[inline]
    pub fn rect(&self, key: Key) -> Rect {
        Rect::square(self.corner(key), TILE).intersection(self.board).unwrap_or_default()
    }

    /// The keys of the tiles that a rectangle of the board touches.
    #[inline]
    pub fn keys(&self, rect: Rect) -> Rect {
        rect.moved(-self.anchor).squares(TILE)
    }

    /// The bands of a tile's window that a rectangle of the board touches.
    #[inline]
    pub fn bands(&self, key: Key, rect: Rect) -> Bands {
        self.rect(key)
            .intersection(rect)
            .map(|part| Bands::of(part.moved(-self.window_corner(key))))
            .unwrap_or_default()
    }

    /// Visits every tile that `rect` touches, across seams too, with a rectangle of the board that covers the
    /// touched part.
    #[inline]
    fn cover(&self, mut rect: Rect, mut visit: impl FnMut(Key, Rect)) {
        if !self.board.encloses(rect) {
            if self.board.size().reach() <= TILE && self.topology.images_in(rect) > 9 {
                return visit(Key::ZERO, self.board);
            }
            // One lap of a narrow torus is enough, unless laps are shifted.
            for axis in Axis::BOTH {
                if matches!(self.topology.edges, Edges::Torus { shift } if shift[axis.other()] == 0) {
                    rect.max[axis] = rect.max[axis].min(rect.min[axis] + self.board.size()[axis]);
                }
            }
        }
        self.topology.for_each_image(rect, |image| {
            let part = image.on_board();
            for key in self.keys(part).points() {
                visit(key, part);
            }
        });
    }
}

/// Something as it is in the latest epoch, and as it was in the one before.
#[derive(Debug, Clone, Copy, Default)]
pub struct Recent<T> {
    pub now: T,
    pub before: T,
}

impl<T: Copy> Recent<T> {
    fn push(&mut self, latest: T) {
        self.before = self.now;
        self.now = latest;
    }
}

#[derive(Default)]
pub struct Tile {
    pub slot: u32,
    /// The epoch in which it was made. Older reports are of another tile.
    born: u64,
    changing: Bands,
    /// From the last two reports.
    pub differing: Recent<Bands>,
    pub balance: i32,
    /// Edited since the last report.
    marks: Bands,
    marked_in_epoch: u64,
    /// The bands of rows that something may change in this epoch, and those of the epoch before. The latter
    /// are stepped once more, which leaves both phases of a blinker in the two buffers.
    woken: Recent<u32>,
    /// The bands of rows that have been awake during the present doze.
    pub rows_stepped_in_doze: u32,
    /// Whether something that differs from the background may reach it in this epoch.
    is_held: bool,
    /// Whether it is on the layer's working list.
    is_listed: bool,
}

impl Tile {
    pub fn awake_rows(&self) -> u32 {
        self.woken.now | self.woken.before
    }

    /// Everything that may differ from the background.
    pub fn disturbed(&self) -> Bands {
        self.differing.now.or(self.differing.before).or(self.marks)
    }

    pub fn unsettled(&self) -> Bands {
        self.changing.or(self.marks)
    }

    pub fn is_marked(&self) -> bool {
        !self.marks.is_empty()
    }
}

pub struct Layer {
    pub grid: Grid,
    pub tiles: HashMap<Key, Tile>,
    /// The only tiles that planning looks at, so that its cost follows the activity and not the area.
    pub working: Vec<Key>,
}

impl Layer {
    pub fn new(topology: Topology) -> Self {
        Self { grid: Grid::new(topology), tiles: HashMap::default(), working: Vec::new() }
    }

    #[inline]
    pub fn slot(&self, key: Key) -> u32 {
        self.tiles.get(&key).map_or(EMPTY_SLOT, |tile| tile.slot)
    }

    /// The tiles that exist within `rect`.
    pub fn keys_within(&self, rect: Rect) -> Vec<Key> {
        let Some(range) = rect.intersection(self.grid.board).map(|rect| self.grid.keys(rect)) else {
            return Vec::new();
        };
        if range.area() <= self.tiles.len() as u128 {
            range.points().filter(|key| self.tiles.contains_key(key)).collect()
        } else {
            self.tiles.keys().copied().filter(|&key| range.contains(key)).collect()
        }
    }

    /// A tile, if it exists, put on the working list.
    #[inline]
    pub fn enlist(&mut self, key: Key) -> Option<&mut Tile> {
        let tile = self.tiles.get_mut(&key)?;
        if !tile.is_listed {
            tile.is_listed = true;
            self.working.push(key);
        }
        Some(tile)
    }

    pub fn insert(&mut self, key: Key, slot: u32, epoch: u64) {
        let woken = Recent { now: TILE_BANDS, before: 0 };
        self.tiles.insert(key, Tile { slot, born: epoch, woken, is_held: true, ..Tile::default() });
        self.enlist(key);
    }

    /// Takes back tiles that were inserted and could not be filled.
    pub fn remove(&mut self, keys: &[Key], free_slots: &mut Vec<u32>) {
        free_slots.extend(keys.iter().filter_map(|key| self.tiles.remove(key)).map(|tile| tile.slot));
        self.working.retain(|key| self.tiles.contains_key(key));
    }

    /// Notes that anything may have happened in these bands.
    pub fn mark(&mut self, key: Key, bands: Bands, epoch: u64) {
        if let Some(tile) = self.enlist(key) {
            tile.marks = tile.marks.or(bands);
            tile.marked_in_epoch = epoch;
        }
    }

    /// Stands in for a report: the first on a new tile whose background is on the move, or the first after a doze.
    pub fn expect_change(&mut self, key: Key, bands: Bands) {
        if let Some(tile) = self.enlist(key) {
            tile.changing = bands;
        }
    }

    /// Has a tile stepped whole, which mends its copy in the other buffer.
    pub fn wake_whole(&mut self, key: Key) {
        if let Some(tile) = self.enlist(key) {
            tile.woken.now = TILE_BANDS;
        }
    }

    pub fn absorb(&mut self, key: Key, report: &Report, epoch: u64) {
        if let Some(tile) = self.enlist(key).filter(|tile| tile.born <= epoch) {
            tile.changing = report.changing;
            tile.balance = report.balance;
            tile.differing.push(report.differing);
            if tile.marked_in_epoch <= epoch {
                tile.marks = Bands::default();
            }
        }
    }

    pub fn is_born_in(&self, key: Key, epoch: u64) -> bool {
        self.tiles.get(&key).is_some_and(|tile| tile.born == epoch)
    }

    /// Whether anything may change in this epoch.
    pub fn has_woken_any(&self) -> bool {
        self.working.iter().any(|key| self.tiles[key].woken.now != 0)
    }

    /// A rectangle around what is changing in each tile.
    pub fn unsettled_bounds(&self) -> Vec<Rect> {
        let bounds_in = |key: &Key| Some(self.tiles[key].unsettled().bounds()?.moved(self.grid.window_corner(*key)));
        self.working.iter().filter_map(bounds_in).collect()
    }

    pub fn end_epoch(&mut self, is_dozing: bool) {
        for key in &self.working {
            if let Some(tile) = self.tiles.get_mut(key) {
                if is_dozing {
                    tile.rows_stepped_in_doze |= tile.awake_rows();
                }
                tile.woken.push(0);
                tile.is_held = false;
            }
        }
    }

    /// Wakes every band within `reach` of something that is changing, or of one of `stirred`.
    pub fn wake(&mut self, stirred: &[Rect], reach: i64) {
        let grid = self.grid;
        let wake_around = |layer: &mut Self, rect: Rect| {
            let Some(rect) = rect.intersection(grid.board) else { return };
            grid.cover(rect.grown(reach), |key, part| {
                if let Some(tile) = layer.enlist(key) {
                    let top = grid.window_corner(key).y;
                    tile.woken.now |= bands_between((part.min.y - top).max(HALO), (part.max.y - top).min(HALO + TILE));
                }
            });
        };
        for index in 0..self.working.len() {
            let key = self.working[index];
            let unsettled = self.tiles[&key].unsettled();
            let Some(bounds) = unsettled.bounds() else { continue };
            for rows in runs_of(unsettled.rows) {
                let rect = Rect { min: Point::new(bounds.min.x, rows.start), max: Point::new(bounds.max.x, rows.end) };
                wake_around(self, rect.moved(grid.window_corner(key)));
            }
        }
        for &rect in stirred {
            wake_around(self, rect);
        }
    }

    /// Keeps every tile within `reach` of an awake tile's disturbed cells, or of one of `pinned`.
    /// Returns those that do not exist yet.
    pub fn hold(&mut self, pinned: &[Rect], reach: i64) -> Vec<Key> {
        let grid = self.grid;
        let mut absent = Vec::new();
        let mut hold_around = |layer: &mut Self, rect: Rect| {
            let Some(rect) = rect.intersection(grid.board) else { return };
            grid.cover(rect.grown(reach), |key, _| match layer.enlist(key) {
                Some(tile) => tile.is_held = true,
                None => absent.push(key),
            });
        };
        for index in 0..self.working.len() {
            let key = self.working[index];
            let tile = &self.tiles[&key];
            if let Some(bounds) = tile.disturbed().bounds().filter(|_| tile.awake_rows() != 0) {
                hold_around(self, bounds.moved(grid.window_corner(key)));
            }
        }
        for &rect in pinned {
            hold_around(self, rect);
        }
        absent
    }

    /// The tiles within `reach` of this one that do not exist.
    pub fn absent_near(&self, key: Key, reach: i64, mut visit: impl FnMut(Key)) {
        self.grid.cover(self.grid.rect(key).grown(reach), |near, _| {
            if !self.tiles.contains_key(&near) {
                visit(near);
            }
        });
    }

    /// Drops the tiles that are sure to equal the background all through this epoch, and takes sleeping ones
    /// off the working list.
    pub fn release(&mut self, free_slots: &mut Vec<u32>) {
        self.working.retain(|key| {
            let tile = self.tiles.get_mut(key).expect("working tiles exist");
            if !tile.is_held && tile.disturbed().is_empty() {
                free_slots.push(tile.slot);
                self.tiles.remove(key);
                return false;
            }
            tile.is_listed = tile.is_held || tile.awake_rows() != 0;
            tile.is_listed
        });
    }

    /// Whether every tile of a finite board is at work, and has all its rows among `rows`.
    fn all_rows(&self, rows: impl Fn(&Tile) -> u32) -> bool {
        let covers = |&key: &Key| self.grid.bands(key, self.grid.board).rows & !rows(&self.tiles[&key]) == 0;
        self.grid.topology.is_finite()
            && self.working.len() as u128 == self.grid.keys(self.grid.board).area()
            && self.working.iter().all(covers)
    }

    /// Whether every cell of a finite board is being stepped.
    pub fn is_saturated(&self) -> bool {
        self.all_rows(|tile| tile.woken.now)
    }

    /// A short cut for a board that is busy everywhere. Returns whether it applied.
    pub fn wake_all_if_all_changing(&mut self) -> bool {
        if !self.all_rows(|tile| tile.unsettled().rows) {
            return false;
        }
        for tile in self.tiles.values_mut() {
            tile.woken.now = TILE_BANDS;
            tile.is_held = true;
        }
        true
    }
}

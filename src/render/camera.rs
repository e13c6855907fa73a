//! Which cells are in view. A whole cell and a fraction are kept apart, so that the picture is as steady 10^17
//! cells from the origin as beside it.

use crate::rule::Neighbourhood;
use crate::universe::{MAX_COORDINATE, Point, Rect, Universe};

/// Physical pixels from the view's top-left corner.
pub type Pixel = [f64; 2];

const MOST_ZOOM: f64 = 64.0;
/// At this zoom a large screen spans the coordinate limit.
const LEAST_ZOOM: f64 = 1.0 / (1u64 << 44) as f64;
/// The distance between rows of hexagons that are 1 apart.
const HEX_ROW: f64 = 0.866_025_403_784_438_6;
/// A first view shows at least this many cells on each side of its middle.
const LEAST_ROOM: i64 = 44;

/// Whether it is a wick with an end, which is then where things happen.
pub(super) fn is_fuse(universe: &Universe) -> bool {
    universe.background().is_some_and(|wick| wick.gaps().is_endless())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// The middle of the view is `fraction` of a cell on from this cell's top-left corner.
    pub centre: Point,
    pub fraction: [f64; 2],
    /// Pixels a cell.
    pub zoom: f64,
    pub size: Pixel,
    /// Whether the grid is sheared into hexagons.
    pub hexagonal: bool,
}

impl Camera {
    pub fn new(size: Pixel) -> Self {
        Self { centre: Point::ZERO, fraction: [0.0; 2], zoom: 8.0, size, hexagonal: false }
    }

    /// A first view of a universe: what is going on, or for a fuse its burning end.
    pub fn framing(universe: &Universe, size: Pixel) -> Self {
        if is_fuse(universe)
            && let Ok(Some(end)) = universe.burning_end()
        {
            return Self::around(universe, Some(Rect::square(end, 1)), size);
        }
        Self::around(universe, universe.cells.bounds(), size)
    }

    /// All of a finite board, or else `subject` with room around it.
    pub fn around(universe: &Universe, subject: Option<Rect>, size: Pixel) -> Self {
        let hexagonal = universe.rule.neighbourhood() == Neighbourhood::Hexagonal;
        let mut camera = Self { hexagonal, ..Self::new(size) };
        let subject = subject.unwrap_or_default();
        let least = Rect::square(subject.centre(), 0).grown(LEAST_ROOM);
        let roomy = subject.grown(subject.size().reach() / 16).union(least);
        let board = universe
            .topology
            .torus_3d()
            .map_or(universe.topology.board(), |torus_3d| torus_3d.slice(torus_3d.depth / 2));
        camera.fit(if universe.topology.is_finite() { board } else { roomy });
        camera
    }

    /// The offset on the screen, at a zoom of 1, of an offset in cells.
    pub fn project(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        if self.hexagonal { [x - y / 2.0, y * HEX_ROW] } else { [x, y] }
    }

    /// The offset in cells of an offset in pixels.
    fn unproject(&self, [x, y]: Pixel) -> [f64; 2] {
        let [x, y] = [x / self.zoom, y / self.zoom];
        if self.hexagonal { [x + y / HEX_ROW / 2.0, y / HEX_ROW] } else { [x, y] }
    }

    /// Where the point `plus` cells on from a cell's top-left corner is shown.
    pub fn to_pixel(&self, cell: Point, plus: [f64; 2]) -> Pixel {
        let whole = cell - self.centre;
        let cells_right = whole.x as f64 + plus[0] - self.fraction[0];
        let cells_down = whole.y as f64 + plus[1] - self.fraction[1];
        let [x, y] = self.project([cells_right, cells_down]);
        let [middle_x, middle_y] = self.middle();
        [x * self.zoom + middle_x, y * self.zoom + middle_y]
    }

    fn middle(&self) -> Pixel {
        self.size.map(|side| side / 2.0)
    }

    fn offset_from_middle(&self, [x, y]: Pixel) -> Pixel {
        let [middle_x, middle_y] = self.middle();
        [x - middle_x, y - middle_y]
    }

    /// The square or hexagon under a pixel.
    pub fn cell_at(&self, [x, y]: Pixel) -> Point {
        let offset = self.unproject(self.offset_from_middle([x, y]));
        let square = self.centre + whole_cells(self.plus_fraction(offset));
        if !self.hexagonal {
            return square;
        }
        // A hexagon is the pixels that are nearer to its middle than to any other's.
        let distance = |&cell: &Point| {
            let [middle_x, middle_y] = self.to_pixel(cell, [0.5; 2]);
            (middle_x - x).hypot(middle_y - y)
        };
        let candidates = Rect::square(square, 1).grown(1).points();
        candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(square)
    }

    /// An offset in cells from the middle of the view, as one from the corner of [`Self::centre`].
    fn plus_fraction(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x + self.fraction[0], y + self.fraction[1]]
    }

    /// Moves the view by an offset in cells.
    pub fn travel(&mut self, [x, y]: [f64; 2]) {
        // The limit keeps the sum below within an `i64`.
        let moved = self.plus_fraction([x, y]).map(|n| n.clamp(-1e18, 1e18));
        let centre = self.centre + whole_cells(moved);
        self.centre = centre.map(|n| n.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        self.fraction = moved.map(|n| n - n.floor());
    }

    /// Drags the picture by this many pixels.
    pub fn drag(&mut self, [x, y]: Pixel) {
        self.travel(self.unproject([-x, -y]));
    }

    /// Zooms, keeping what is under `pixel` there. It stops when a finite `board` has become small.
    pub fn zoom_about(&mut self, pixel: Pixel, factor: f64, board: Rect) {
        let from_middle = self.offset_from_middle(pixel);
        self.drag(from_middle.map(|n| -n));
        let least = (self.zoom_for(board) / 4.0).clamp(LEAST_ZOOM, 8.0).min(self.zoom);
        self.zoom = (self.zoom * factor).clamp(least, MOST_ZOOM);
        self.drag(from_middle);
    }

    /// The zoom at which `rect` just fits.
    fn filling_zoom(&self, rect: Rect) -> f64 {
        let size = rect.size().map(|side| side.max(1));
        // Among hexagons, the diagonal that goes up and to the right is the longer one.
        let [width, height] = self.project([size.x as f64, -size.y as f64]).map(f64::abs);
        (self.size[0] / width).min(self.size[1] / height)
    }

    /// The zoom at which `rect` fits with a small margin.
    pub fn zoom_for(&self, rect: Rect) -> f64 {
        (0.94 * self.filling_zoom(rect)).clamp(LEAST_ZOOM, MOST_ZOOM)
    }

    /// Puts `rect` in the middle, as large as fits.
    pub fn fit(&mut self, rect: Rect) {
        let zoom = self.zoom_for(rect);
        // Whole pixels a cell keep small cells even.
        self.zoom = if zoom >= 3.0 { zoom.floor() } else { zoom };
        self.centre = rect.centre();
        // The middle of an odd side is half way through a cell.
        self.fraction = [rect.size().x, rect.size().y].map(|side| (side % 2) as f64 / 2.0);
    }

    /// As [`Self::fit`], with no margin and no limit to the zoom.
    pub fn fill_with(&mut self, rect: Rect) {
        self.fit(rect);
        self.zoom = self.filling_zoom(rect).max(LEAST_ZOOM);
    }

    /// A rectangle around every cell that is in view or within `margin` pixels of it.
    pub fn visible(&self, margin: f64) -> Rect {
        let [x, y] = self.unproject(self.middle().map(|half| half + margin));
        let reach = Point::new(x as i64 + 2, y as i64 + 2).map(|n| n.min(MAX_COORDINATE));
        Rect { min: self.centre - reach, max: self.centre + reach }
    }
}

/// An offset in cells, rounded down.
fn whole_cells([x, y]: [f64; 2]) -> Point {
    Point::new(x.floor() as i64, y.floor() as i64)
}

//! Which cells are in view. A whole cell and a fraction are kept apart, so that the picture is as steady 10^17
//! cells from the origin as beside it.

use super::Follow;
use crate::rule::Neighbourhood;
use crate::universe::{MAX_COORDINATE, Point, Rect, Universe};

/// Physical pixels from the view's top-left corner.
pub type Pixel = [f64; 2];

const MOST_ZOOM: f64 = 64.0;
/// At this zoom a large screen spans the coordinate limit.
const LEAST_ZOOM: f64 = 1.0 / (1u64 << 44) as f64;
/// The distance between rows of hexagons that are 1 apart.
const HEX_ROW: f64 = 0.866_025_403_784_438_6;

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
        let is_fuse = Follow::for_opening(universe) == Follow::BurningEnd;
        let end = is_fuse.then(|| universe.burning_end().ok().flatten()).flatten();
        Self::around(universe, end.map(|end| Rect::square(end, 1)).or(universe.cells.bounds()), size)
    }

    /// All of a finite board, or else `subject` with room around it.
    pub fn around(universe: &Universe, subject: Option<Rect>, size: Pixel) -> Self {
        let mut camera =
            Self { hexagonal: universe.rule.neighbourhood() == Neighbourhood::Hexagonal, ..Self::new(size) };
        let subject = subject.unwrap_or_default();
        let roomy = subject.grown(subject.size().reach() / 16).union(Rect::square(subject.centre(), 0).grown(44));
        let board = universe.solid().map_or(universe.topology.board(), |solid| solid.slice(solid.depth / 2));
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
        let [x, y] =
            self.project([whole.x as f64 + plus[0] - self.fraction[0], whole.y as f64 + plus[1] - self.fraction[1]]);
        [x * self.zoom + self.size[0] / 2.0, y * self.zoom + self.size[1] / 2.0]
    }

    /// The square or hexagon under a pixel.
    pub fn cell_at(&self, [x, y]: Pixel) -> Point {
        let [dx, dy] = self.unproject([x - self.size[0] / 2.0, y - self.size[1] / 2.0]);
        let square =
            self.centre + Point::new((dx + self.fraction[0]).floor() as i64, (dy + self.fraction[1]).floor() as i64);
        let distance = |&cell: &Point| {
            let middle = self.to_pixel(cell, [0.5; 2]);
            (middle[0] - x).hypot(middle[1] - y)
        };
        let candidates = Rect::square(square, 1).grown(self.hexagonal.into()).points();
        candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(square)
    }

    /// Moves the view by an offset in cells.
    pub fn travel(&mut self, [x, y]: [f64; 2]) {
        let moved = [x + self.fraction[0], y + self.fraction[1]].map(|n| n.clamp(-1e18, 1e18));
        let centre = self.centre + Point::new(moved[0].floor() as i64, moved[1].floor() as i64);
        self.centre = centre.map(|n| n.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        self.fraction = moved.map(|n| n - n.floor());
    }

    /// Drags the picture by this many pixels.
    pub fn drag(&mut self, [x, y]: Pixel) {
        self.travel(self.unproject([-x, -y]));
    }

    /// Zooms, keeping what is under `pixel` there. It stops when a finite `board` has become small.
    pub fn zoom_about(&mut self, pixel: Pixel, factor: f64, board: Rect) {
        let from_middle = [pixel[0] - self.size[0] / 2.0, pixel[1] - self.size[1] / 2.0];
        self.drag(from_middle.map(|n| -n));
        let least = (self.zoom_for(board) / 4.0).clamp(LEAST_ZOOM, 8.0).min(self.zoom);
        self.zoom = (self.zoom * factor).clamp(least, MOST_ZOOM);
        self.drag(from_middle);
    }

    fn filling_zoom(&self, rect: Rect) -> f64 {
        let [width, height] = self.project([rect.size().x.max(1) as f64, -rect.size().y.max(1) as f64]);
        (self.size[0] / width).min(self.size[1] / -height)
    }

    /// The zoom at which `rect` fits with a small margin.
    pub fn zoom_for(&self, rect: Rect) -> f64 {
        (0.94 * self.filling_zoom(rect)).clamp(LEAST_ZOOM, MOST_ZOOM)
    }

    pub fn fit(&mut self, rect: Rect) {
        let zoom = self.zoom_for(rect);
        // Whole pixels a cell keep small cells even.
        self.zoom = if zoom >= 3.0 { zoom.floor() } else { zoom };
        (self.centre, self.fraction) =
            (rect.centre(), [(rect.size().x % 2) as f64 / 2.0, (rect.size().y % 2) as f64 / 2.0]);
    }

    /// As [`Self::fit`], with no margin and no limit to the zoom.
    pub fn fill_with(&mut self, rect: Rect) {
        self.fit(rect);
        self.zoom = self.filling_zoom(rect).max(LEAST_ZOOM);
    }

    /// A rectangle around every cell that is in view or within `margin` pixels of it.
    pub fn visible(&self, margin: f64) -> Rect {
        let [x, y] = self.unproject([self.size[0] / 2.0 + margin, self.size[1] / 2.0 + margin]);
        let reach = Point::new(x as i64 + 2, y as i64 + 2).map(|n| n.min(MAX_COORDINATE));
        Rect { min: self.centre - reach, max: self.centre + reach }
    }
}

//! The shape of a universe.
//!
//! Every glued grid is the plane tiled with copies of one board, each moved, flipped or turned. All edge
//! handling, in engines and in drawing, comes down to asking which copies a rectangle touches.

use super::{Axis, CellSet, Isometry, Orientation, Point, Rect};
use crate::error::{Result, bad_input};
use crate::rule::Rule;

/// A rectangle that touches more copies of the board than this would take too long to unfold.
const MOST_IMAGES: u128 = 1 << 17;

/// How a board's edges are joined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Edges {
    #[default]
    Dead,
    /// Crossing the top or bottom adds `shift.x` to x; crossing a side adds `shift.y` to y. At most one is not 0.
    Torus {
        shift: Point,
    },
    /// The coordinate on `twisted` is reversed, less `shift` (0 or 1), on crossing the other axis's edges.
    Klein {
        twisted: Axis,
        shift: i64,
    },
    CrossSurface,
    Sphere,
    /// A torus with three sides, laid out as this many slices, one below another. See [`super::Torus3d`].
    Slices {
        depth: i64,
    },
}

/// A board centred on the origin as in Golly. The default is the unbounded plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Topology {
    /// A side of 0 is infinite.
    pub size: Point,
    pub edges: Edges,
}

/// The part of a rectangle that lies in one copy of the board.
#[derive(Debug, Clone, Copy)]
pub struct Image {
    pub part: Rect,
    pub to_board: Isometry,
}

impl Image {
    /// The cells of the board that it shows.
    #[inline]
    pub fn on_board(&self) -> Rect {
        self.to_board.rect(self.part)
    }
}

/// Copies of a board lie in courses, like bricks.
struct Course {
    /// It runs along this axis, and is slid along it by this much.
    axis: Axis,
    slide: i64,
    orientation: Orientation,
}

impl Course {
    fn unslid(orientation: Orientation) -> Self {
        Self { axis: Axis::X, slide: 0, orientation }
    }
}

impl Topology {
    pub const PLANE: Self = Self { size: Point::ZERO, edges: Edges::Dead };

    pub fn torus(size: Point) -> Self {
        Self { size, edges: Edges::Torus { shift: Point::ZERO } }
    }

    pub fn is_plane(&self) -> bool {
        self.size == Point::ZERO
    }

    pub fn is_finite(&self) -> bool {
        self.size.x > 0 && self.size.y > 0
    }

    pub fn is_torus(&self) -> bool {
        matches!(self.edges, Edges::Torus { .. }) && self.is_finite()
    }

    /// Whether the board, as it is laid out flat, has copies of itself around it.
    #[inline]
    pub fn is_glued(&self) -> bool {
        !matches!(self.edges, Edges::Dead | Edges::Slices { .. })
    }

    /// Whether the board, as it is laid out flat, ends somewhere.
    pub fn has_dead_edges(&self) -> bool {
        !self.is_glued() && !self.is_plane()
    }

    /// The top-left cell, with 0 for an infinite side. Tiles and rasters are laid out from here.
    pub fn anchor(&self) -> Point {
        self.size.map(|side| -(side / 2))
    }

    pub fn board(&self) -> Rect {
        Rect {
            min: self.size.map(|side| if side == 0 { -Rect::FAR } else { -(side / 2) }),
            max: self.size.map(|side| if side == 0 { Rect::FAR } else { side - side / 2 }),
        }
    }

    /// How many boards along `axis` this position is, counting from the board's corner.
    fn laps(&self, axis: Axis, position: i64) -> i64 {
        position.checked_div_euclid(self.size[axis]).unwrap_or(0)
    }

    /// The course that holds a cell, which is counted from the board's corner.
    fn course_at(&self, cell: Point) -> Course {
        let is_odd = |axis: Axis| self.laps(axis, cell[axis]) & 1 == 1;
        let flip_x = is_odd(Axis::Y);
        let flip_y = is_odd(Axis::X);
        match self.edges {
            Edges::Torus { shift } => {
                let axis = if shift.y == 0 { Axis::X } else { Axis::Y };
                let slide = i128::from(shift[axis]) * i128::from(self.laps(axis.other(), cell[axis.other()]));
                let slide = slide.checked_rem(self.size[axis].into()).unwrap_or(slide) as i64;
                Course { axis, slide, orientation: Orientation::UPRIGHT }
            }
            Edges::Klein { twisted, shift } if is_odd(twisted.other()) => {
                let orientation = if twisted == Axis::X { Orientation::FLIP_X } else { Orientation::FLIP_Y };
                Course { axis: twisted, slide: shift, orientation }
            }
            Edges::CrossSurface => Course::unslid(Orientation { transpose: false, flip_x, flip_y }),
            Edges::Sphere => Course::unslid(Orientation { transpose: flip_x != flip_y, flip_x, flip_y }),
            Edges::Klein { .. } | Edges::Dead | Edges::Slices { .. } => Course::unslid(Orientation::UPRIGHT),
        }
    }

    /// The whole copy of the board that `cell` lies in. The edges must be glued.
    fn copy_at(&self, cell: Point) -> Image {
        let local = cell - self.anchor();
        let Course { axis, slide, orientation } = self.course_at(local);
        let along = self.laps(axis, local[axis] + slide) * self.size[axis] - slide;
        let across = self.laps(axis.other(), local[axis.other()]) * self.size[axis.other()];
        let board = self.board();
        let copy = board.moved(Point::on(axis, along, across));
        Image { part: copy, to_board: Isometry::laying(copy, orientation, board.min) }
    }

    /// The cell of the board that `cell` stands for, unless it is past a dead edge.
    pub fn fold(&self, cell: Point) -> Option<Point> {
        if self.is_glued() {
            Some(self.copy_at(cell).to_board.point(cell))
        } else {
            self.board().contains(cell).then_some(cell)
        }
    }

    /// Whether `offset` goes only along infinite sides, which look the same from everywhere.
    pub fn is_free_along(&self, offset: Point) -> bool {
        Axis::BOTH.into_iter().all(|axis| offset[axis] == 0 || self.size[axis] == 0)
    }

    /// Cuts `rect` into the parts that lie in each copy of the board.
    #[inline]
    pub fn for_each_image(&self, rect: Rect, mut visit: impl FnMut(Image)) {
        let board = self.board();
        if !self.is_glued() || board.encloses(rect) {
            if let Some(part) = board.intersection(rect) {
                visit(Image { part, to_board: Isometry::IDENTITY });
            }
            return;
        }
        let along = match self.edges {
            Edges::Torus { shift } if shift.y != 0 => Axis::Y,
            Edges::Klein { twisted, .. } => twisted,
            _ => Axis::X,
        };
        let mut corner = rect.min;
        while rect.contains(corner) {
            let copy = self.copy_at(corner);
            let Some(part) = copy.part.intersection(rect) else { return };
            visit(Image { part, ..copy });
            corner[along] = part.max[along];
            if corner[along] == rect.max[along] {
                corner = Point::on(along, rect.min[along], part.max[along.other()]);
            }
        }
    }

    /// The part of the board that cells within `bounds` may reach by crossing a seam once.
    pub fn reach_of(&self, bounds: Rect) -> Rect {
        let mut rect = bounds.grown(if let Edges::Torus { shift } = self.edges { shift.reach() } else { 0 });
        for axis in Axis::BOTH.into_iter().filter(|&axis| self.size[axis] > 0) {
            rect.min[axis] = self.board().min[axis];
            rect.max[axis] = self.board().max[axis];
        }
        rect
    }

    /// About how many copies of the board `rect` touches.
    pub fn images_in(&self, rect: Rect) -> u128 {
        let count = |axis: Axis| rect.size()[axis].checked_div(self.size[axis]).map_or(1, |whole| whole as u128 + 2);
        if self.is_glued() { count(Axis::X) * count(Axis::Y) } else { 1 }
    }

    /// Refuses a rectangle that goes round the board so often that unfolding it would never end.
    pub fn check_laps(&self, rect: Rect) -> Result<()> {
        if self.images_in(rect) > MOST_IMAGES {
            return Err(bad_input!("that would go round this board too many times"));
        }
        Ok(())
    }

    /// The cells of a rectangle that may reach across seams. `read` gives those of a rectangle of the board.
    pub fn unfold<C: CellSet>(&self, rect: Rect, mut read: impl FnMut(Rect) -> Result<C>) -> Result<C> {
        self.check_laps(rect)?;
        let mut parts = Vec::new();
        self.for_each_image(rect, |image| parts.push(image.on_board()));
        let mut on_board = C::default();
        for part in parts {
            on_board = on_board.overlaid(&read(part)?);
        }
        Ok(self.unfolded(&on_board, rect))
    }

    /// What the board's `cells` put in a rectangle that may reach across seams.
    pub fn unfolded<C: CellSet>(&self, cells: &C, rect: Rect) -> C {
        let mut all = C::default();
        self.for_each_image(rect, |image| all = all.overlaid(&cells.image(image.on_board(), image.to_board.inverse())));
        all
    }

    /// Wraps cells on to the board. Those past a dead edge are dropped, and of those that land together the last stays.
    pub fn wrap<C: CellSet>(&self, cells: &C) -> C {
        let mut wrapped = C::default();
        if let Some(bounds) = cells.bounds() {
            self.for_each_image(bounds, |image| wrapped = wrapped.overlaid(&cells.image(image.part, image.to_board)));
        }
        wrapped
    }

    /// Whether `rule` acts alike in every copy, so that the tiled plane evolves as the board does.
    pub fn suits(&self, rule: &Rule) -> bool {
        let orientations: &[Orientation] = match self.edges {
            Edges::Dead | Edges::Torus { .. } | Edges::Slices { .. } => &[],
            Edges::Klein { twisted: Axis::X, .. } => &[Orientation::FLIP_X],
            Edges::Klein { twisted: Axis::Y, .. } => &[Orientation::FLIP_Y],
            Edges::CrossSurface => &[Orientation::FLIP_X, Orientation::FLIP_Y],
            Edges::Sphere => &[Orientation::CLOCKWISE],
        };
        orientations.iter().all(|orientation| orientation.preserves(rule))
    }
}

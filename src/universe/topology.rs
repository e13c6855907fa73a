//! The shape of a universe.
//!
//! Every glued grid is the plane tiled with copies of one board, each moved, flipped or turned. All edge
//! handling, in engines and in drawing, comes down to asking which copies a rectangle touches.

use super::{Axis, Blend, Isometry, Orientation, Pattern, Point, Rect};
use crate::error::{Result, bad_input};
use crate::rule::Rule;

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

    pub fn has_dead_edges(&self) -> bool {
        self.edges == Edges::Dead && !self.is_plane()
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

    /// The whole copy of the board that `cell` lies in. The edges must be glued.
    fn copy_at(&self, cell: Point) -> Image {
        let (board, local) = (self.board(), cell - self.anchor());
        let number = |axis: Axis, slide: i64| (local[axis] + slide).checked_div_euclid(self.size[axis]).unwrap_or(0);
        let (odd_column, odd_row) = (number(Axis::X, 0) & 1 == 1, number(Axis::Y, 0) & 1 == 1);
        // Copies lie in courses, like bricks, and each course may be slid along `axis`.
        let (axis, slide, orientation) = match self.edges {
            Edges::Dead => (Axis::X, 0, Orientation::UPRIGHT),
            Edges::Torus { shift } => {
                let axis = if shift.y == 0 { Axis::X } else { Axis::Y };
                let slide = i128::from(shift[axis]) * i128::from(number(axis.other(), 0));
                (axis, slide.checked_rem(self.size[axis].into()).unwrap_or(slide) as i64, Orientation::UPRIGHT)
            }
            Edges::Klein { twisted, shift } if number(twisted.other(), 0) & 1 == 1 => {
                (twisted, shift, if twisted == Axis::X { Orientation::FLIP_X } else { Orientation::FLIP_Y })
            }
            Edges::Klein { .. } => (Axis::X, 0, Orientation::UPRIGHT),
            Edges::CrossSurface => (Axis::X, 0, Orientation { transpose: false, flip_x: odd_row, flip_y: odd_column }),
            Edges::Sphere => {
                (Axis::X, 0, Orientation { transpose: odd_row != odd_column, flip_x: odd_row, flip_y: odd_column })
            }
        };
        let other = axis.other();
        let offset =
            Point::on(axis, number(axis, slide) * self.size[axis] - slide, number(other, 0) * self.size[other]);
        let copy = board.moved(offset);
        Image { part: copy, to_board: Isometry::laying(copy, orientation, board.min) }
    }

    /// The cell of the board that `cell` stands for, unless it is past a dead edge.
    pub fn fold(&self, cell: Point) -> Option<Point> {
        match self.edges {
            Edges::Dead => self.board().contains(cell).then_some(cell),
            _ => Some(self.copy_at(cell).to_board.point(cell)),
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
        if self.edges == Edges::Dead || board.encloses(rect) {
            return board
                .intersection(rect)
                .into_iter()
                .for_each(|part| visit(Image { part, to_board: Isometry::IDENTITY }));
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
            (rect.min[axis], rect.max[axis]) = (self.board().min[axis], self.board().max[axis]);
        }
        rect
    }

    /// About how many copies of the board `rect` touches.
    pub fn images_in(&self, rect: Rect) -> u128 {
        let count = |axis: Axis| rect.size()[axis].checked_div(self.size[axis]).map_or(1, |whole| whole as u128 + 2);
        if self.edges == Edges::Dead { 1 } else { count(Axis::X) * count(Axis::Y) }
    }

    /// Refuses a rectangle that goes round the board so often that unfolding it would never end.
    pub fn check_laps(&self, rect: Rect) -> Result<()> {
        if self.images_in(rect) > 1 << 17 {
            Err(bad_input!("that would go round this board too many times"))
        } else {
            Ok(())
        }
    }

    /// The cells of a rectangle that may reach across seams. `read` gives those of a rectangle of the board.
    pub fn unfold(&self, rect: Rect, mut read: impl FnMut(Rect) -> Result<Pattern>) -> Result<Pattern> {
        self.check_laps(rect)?;
        let mut parts = Vec::new();
        self.for_each_image(rect, |image| parts.push(image.to_board.rect(image.part)));
        let on_board = parts
            .into_iter()
            .try_fold(Pattern::default(), |all, part| read(part).map(|cells| all.blend(&cells, Blend::Or)))?;
        Ok(self.unfolded(&on_board, rect))
    }

    /// What the board's `cells` put in a rectangle that may reach across seams.
    pub fn unfolded(&self, cells: &Pattern, rect: Rect) -> Pattern {
        let mut all = Pattern::default();
        self.for_each_image(rect, |image| {
            let part = cells.crop(image.to_board.rect(image.part));
            all = all.blend(&part.transformed(image.to_board.inverse()), Blend::Or);
        });
        all
    }

    /// Wraps a pattern on to the board. Cells past a dead edge are dropped, and cells that land together merge.
    pub fn wrap(&self, pattern: &Pattern) -> Pattern {
        let mut wrapped = Pattern::default();
        if let Some(bounds) = pattern.bounds() {
            self.for_each_image(bounds, |image| {
                wrapped = wrapped.blend(&pattern.crop(image.part).transformed(image.to_board), Blend::Or);
            });
        }
        wrapped
    }

    /// Whether `rule` acts alike in every copy, so that the tiled plane evolves as the board does.
    pub fn suits(&self, rule: &Rule) -> bool {
        let orientations: &[Orientation] = match self.edges {
            Edges::Dead | Edges::Torus { .. } => &[],
            Edges::Klein { twisted: Axis::X, .. } => &[Orientation::FLIP_X],
            Edges::Klein { twisted: Axis::Y, .. } => &[Orientation::FLIP_Y],
            Edges::CrossSurface => &[Orientation::FLIP_X, Orientation::FLIP_Y],
            Edges::Sphere => &[Orientation::CLOCKWISE],
        };
        orientations.iter().all(|orientation| orientation.preserves(rule))
    }
}

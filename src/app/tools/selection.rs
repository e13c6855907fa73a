//! The selected rectangle. It may lie across seams, but never covers a cell twice.

use crate::app::view::View;
use crate::session::{Clipping, Edit, Status};
use crate::universe::{Axis, Point, Rect, Topology, Torus3d};

#[derive(Default)]
pub struct Selection {
    rect: Option<Rect>,
    /// What Select all last selected. While that is the selection, it stands for an endless background too.
    everything: Option<Rect>,
}

impl Selection {
    pub fn rect(&self) -> Option<Rect> {
        self.rect
    }

    pub fn set(&mut self, rect: Rect) {
        self.rect = Some(rect);
    }

    pub fn clear(&mut self) {
        self.rect = None;
    }

    pub fn contains(&self, cell: Point) -> bool {
        self.rect.is_some_and(|rect| rect.contains(cell))
    }

    pub fn clipping(&self) -> Option<Clipping> {
        let rect = self.rect?;
        Some(if self.everything == Some(rect) { Clipping::All(rect) } else { Clipping::Rect(rect) })
    }

    /// Where nothing disturbs an endless background, one unit stands for it all.
    pub fn select_all(&mut self, view: &View, status: &Status) {
        let unit = status.shape.background.as_ref().and_then(|background| match background.step() {
            Some(_) => background.unit.bounds(),
            None => Some(background.lattice.board()),
        });
        self.everything = view.everything(status).or(unit);
        self.rect = self.everything.or(self.rect);
    }

    /// Selects from one corner to the other, as far as the grid and the `slice` allow.
    pub fn span(&mut self, from: Point, mut to: Point, topology: &Topology, slice: Option<Rect>) {
        for axis in Axis::BOTH {
            let side = topology.size[axis];
            if side > 0 && topology.is_glued() {
                to[axis] = to[axis].clamp(from[axis] - side + 1, from[axis] + side - 1);
            }
        }
        self.rect = Rect::spanning(from, to).intersection(slice.unwrap_or(Rect::ALLOWED));
        self.everything = None;
    }

    /// Goes wherever an edit takes its cells.
    pub fn follow(&mut self, edit: &Edit, topology: &Topology, slice: Option<Rect>) {
        if matches!(edit, Edit::MakeTorus { .. } | Edit::MakeAgar { .. } | Edit::MakeWick { .. } | Edit::Replace(_)) {
            self.clear();
        } else if let Ok(Some(destination)) = edit.destination(topology) {
            self.rect = destination.intersection(slice.unwrap_or(Rect::ALLOWED));
        }
    }

    /// Goes along to whichever slice is shown, and stays within it.
    pub fn carry_to(&mut self, slice: Rect, torus_3d: Torus3d) {
        let Some(rect) = self.rect else { return };
        let [_, _, z] = torus_3d.cell(rect.centre());
        self.rect = rect.moved(slice.min - torus_3d.slice(z).min).intersection(slice);
    }
}

//! What is drawn over the cells: seams, the selection, ghosts and differences.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, TextureHandle, Ui};

use super::action::Tool;
use super::scene::Scene;
use super::style::colour;
use super::tools::Drag;
use crate::render::{Camera, images};
use crate::session::edit::shapes::stroke;
use crate::universe::{Axis, Image, Isometry, Pattern, Point, Rect};

/// The most runs of cells that are drawn as shapes in a frame.
const MOST_RUNS: usize = 4000;
/// With more copies of the board in view, seams would hide the cells.
const MOST_SEAMS: usize = 200;
/// The most copies of the board that objects and wrong cells are marked in.
const MOST_MARKED_COPIES: usize = 16;
/// Shapes are cut off this many pixels outside the view, so that their corners are exact.
const MARGIN: f64 = 16.0;
const WRONG: Color32 = Color32::from_rgb(255, 60, 160);

/// `marked` are the objects that Identify has been asked to show.
pub fn show(ui: &Ui, area: egui::Rect, scene: &Scene, marked: &[Rect]) {
    let camera = scene.view.camera();
    let overlay = Overlay {
        painter: ui.painter_at(area),
        scene,
        camera,
        copies: images(camera, &scene.status().shape.topology, MARGIN),
        accent: colour(scene.palette().accent),
        cell_side: camera.zoom as f32 / ui.pixels_per_point(),
    };
    overlay.seams();
    overlay.slice();
    overlay.wet_strokes();
    overlay.wrong_cells();
    overlay.marked_objects(marked);
    overlay.selection();
    overlay.pointer();
    if let Some(cell) = scene.view.cursor() {
        ui.ctx().set_cursor_icon(scene.tools.cursor_icon(cell));
    }
}

struct Overlay<'a> {
    painter: Painter,
    scene: &'a Scene<'a>,
    camera: &'a Camera,
    /// The copies of the board that are in view.
    copies: Vec<Image>,
    accent: Color32,
    /// In points.
    cell_side: f32,
}

impl Overlay<'_> {
    fn seams(&self) {
        if self.scene.status().shape.topology.is_plane() || self.copies.len() > MOST_SEAMS {
            return;
        }
        for copy in &self.copies {
            let strength = if copy.to_board == Isometry::IDENTITY { 0.5 } else { 0.12 };
            self.outline(copy.part, self.accent.gamma_multiply(strength));
        }
    }

    /// In three dimensions, hides the other slices of the stack.
    fn slice(&self) {
        let Some(slice) = self.scene.view.slice_rect() else { return };
        let outside = colour(self.scene.palette().outside);
        self.fill(Rect::slab(Axis::Y, -Rect::FAR, slice.min.y), outside);
        self.fill(Rect::slab(Axis::Y, slice.max.y, Rect::FAR), outside);
        self.outline(slice, self.accent);
    }

    fn wet_strokes(&self) {
        for stroke in self.scene.tools.wet_strokes() {
            self.fill_cells(&stroke.cells, self.scene.colour_of(stroke.state));
        }
    }

    fn wrong_cells(&self) {
        let Some(comparison) = &self.scene.status().comparison else { return };
        for copy in self.copies.iter().take(MOST_MARKED_COPIES) {
            for run in self.runs_in_view(&comparison.differing.transformed(copy.to_board.inverse())) {
                self.fill(run, WRONG);
                let middle = self.scene.view.position_of(run.centre());
                self.painter.circle_stroke(middle, self.cell_side.max(9.0), Stroke::new(1.5, WRONG));
            }
        }
    }

    fn marked_objects(&self, marked: &[Rect]) {
        let topology = self.scene.status().shape.topology;
        let on_board = |bounds: Rect| topology.fold(bounds.min).map_or(bounds, |min| Rect::sized(min, bounds.size()));
        // Far out, a margin of a few pixels keeps each one in sight.
        let margin = (4.0 / self.camera.zoom).ceil() as i64;
        for copy in self.copies.iter().take(MOST_MARKED_COPIES) {
            let in_this_copy = marked.iter().map(|&bounds| copy.to_board.inverse().rect(on_board(bounds)));
            let in_view = in_this_copy.filter(|&bounds| copy.part.intersection(bounds).is_some());
            for bounds in in_view.take(MOST_RUNS) {
                self.highlight(bounds.grown(margin));
            }
        }
    }

    fn selection(&self) {
        let Some(rect) = self.scene.selection() else { return };
        match self.scene.tools.drag() {
            Some(Drag::Move { from, to }) => self.highlight(rect.moved(to - from)),
            _ => self.highlight(rect),
        }
    }

    /// What the next click, or the end of this drag, would do.
    fn pointer(&self) {
        let tools = self.scene.tools;
        if let Some(Drag::Line { from, to, .. }) = tools.drag() {
            return self.fill_cells(&stroke(from, to, tools.brush()), self.accent.gamma_multiply(0.8));
        }
        let Some(cell) = self.scene.view.cursor() else { return };
        if let Some(stamp) = tools.hand.stamp() {
            let cell = stamp.place_near(cell, self.scene.status().shape.topology.anchor());
            self.polygon(stamp.frame.moved(cell), self.accent.gamma_multiply(0.1), Stroke::new(1.0, self.accent));
            let side = tools.side_for_stamp(self.scene.status());
            let plain = side.map_or(self.accent, |state| self.scene.colour_of(state));
            self.texture(&stamp.ghost.texture, stamp.ghost.covered.moved(cell), stamp.ghost.tint(plain));
        } else if tools.tool() == Tool::Eyedropper {
            self.brush(cell, 1);
        } else if tools.drag().is_none() && matches!(tools.tool(), Tool::Draw | Tool::Erase | Tool::Line) {
            self.brush(cell, tools.brush());
        }
    }

    fn brush(&self, cell: Point, brush: i64) {
        if self.camera.hexagonal && brush == 1 {
            let middle = self.scene.view.position_of(cell);
            self.painter.circle_stroke(middle, self.cell_side / 2.0, Stroke::new(1.0, self.accent));
        } else {
            self.outline(stroke(cell, cell, brush).bounds().unwrap_or_default(), self.accent);
        }
    }

    fn visible_part(&self, rect: Rect) -> Option<Rect> {
        rect.intersection(self.camera.visible(MARGIN))
    }

    /// Where a cell's top-left corner is in the window.
    fn corner_of(&self, cell: Point) -> Pos2 {
        self.scene.view.to_screen(self.camera.to_pixel(cell, [0.0; 2]))
    }

    /// A rectangle of cells is a parallelogram on a hexagonal grid.
    fn polygon(&self, rect: Rect, fill: Color32, stroke: Stroke) {
        let Some(Rect { min, max }) = self.visible_part(rect) else { return };
        let clockwise = [min, Point::new(max.x, min.y), max, Point::new(min.x, max.y)];
        self.painter.add(Shape::convex_polygon(clockwise.map(|corner| self.corner_of(corner)).into(), fill, stroke));
    }

    fn fill(&self, rect: Rect, fill: Color32) {
        self.polygon(rect, fill, Stroke::NONE);
    }

    fn outline(&self, rect: Rect, ink: Color32) {
        self.polygon(rect, Color32::TRANSPARENT, Stroke::new(1.0, ink));
    }

    fn highlight(&self, rect: Rect) {
        self.polygon(rect, self.accent.gamma_multiply(0.16), Stroke::new(1.5, self.accent));
    }

    fn fill_cells(&self, cells: &Pattern, fill: Color32) {
        for run in self.runs_in_view(cells) {
            self.fill(run, fill);
        }
    }

    fn runs_in_view(&self, cells: &Pattern) -> Vec<Rect> {
        let mut runs = Vec::new();
        // The error only stops the scan.
        let _ = cells.crop(self.camera.visible(0.0)).try_for_each_run(|start, length| {
            runs.push(Rect::sized(start, Point::new(length, 1)));
            if runs.len() < MOST_RUNS { Ok(()) } else { Err(()) }
        });
        runs
    }

    /// Stretches a picture over the cells that it `covers`.
    fn texture(&self, texture: &TextureHandle, covers: Rect, tint: Color32) {
        let Some(Rect { min, max }) = self.visible_part(covers) else { return };
        let in_texture = |cell: Point| {
            let offset = cell - covers.min;
            Pos2::new(offset.x as f32 / covers.size().x as f32, offset.y as f32 / covers.size().y as f32)
        };
        let part = egui::Rect::from_min_max(in_texture(min), in_texture(max));
        let mut mesh = Mesh::with_texture(texture.id());
        mesh.add_rect_with_uv(part, part, tint);
        let reading_order = [min, Point::new(max.x, min.y), Point::new(min.x, max.y), max];
        for (vertex, corner) in mesh.vertices.iter_mut().zip(reading_order) {
            vertex.pos = self.corner_of(corner);
        }
        self.painter.add(mesh);
    }
}

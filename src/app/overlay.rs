//! What is drawn over the cells: seams, the selection, ghosts and differences.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, TextureHandle, Ui};

use super::Explorer;
use super::canvas::{Drag, Tool};
use super::style::colour;
use crate::render::images;
use crate::session::editing::stroke;
use crate::universe::{Axis, Pattern, Point, Rect};

/// The most runs of cells that are drawn as shapes in a frame.
const MOST_RUNS: usize = 4000;
/// With more copies of the board in view, seams would hide the cells.
const MOST_SEAMS: usize = 200;
const WRONG: Color32 = Color32::from_rgb(255, 60, 160);

impl Explorer {
    /// The corners of a rectangle of cells, cut to just outside the view so that they are exact.
    fn outline(&self, rect: Rect) -> Option<Vec<Pos2>> {
        let Rect { min, max } = rect.intersection(self.camera.visible(16.0))?;
        Some(
            [min, Point::new(max.x, min.y), max, Point::new(min.x, max.y)]
                .map(|corner| self.to_screen(self.camera.to_pixel(corner, [0.0; 2])))
                .into(),
        )
    }

    fn paint_rect(&self, painter: &Painter, rect: Rect, fill: Color32, stroke: Stroke) {
        painter.extend(self.outline(rect).map(|corners| Shape::convex_polygon(corners, fill, stroke)));
    }

    fn paint_texture(&self, painter: &Painter, texture: &TextureHandle, covered: Rect, tint: Color32) {
        let Some((shown, corners)) = covered.intersection(self.camera.visible(16.0)).zip(self.outline(covered)) else {
            return;
        };
        let share = |cell: Point| {
            let (offset, size) = (cell - covered.min, covered.size());
            Pos2::new(offset.x as f32 / size.x as f32, offset.y as f32 / size.y as f32)
        };
        let (uv, mut mesh) =
            (egui::Rect::from_min_max(share(shown.min), share(shown.max)), Mesh::with_texture(texture.id()));
        mesh.add_rect_with_uv(uv, uv, tint);
        // The mesh's corners are in reading order, and the outline's go round.
        mesh.vertices.iter_mut().zip([0, 1, 3, 2]).for_each(|(vertex, corner)| vertex.pos = corners[corner]);
        painter.add(mesh);
    }

    fn for_runs_in_view(&self, cells: &Pattern, mut visit: impl FnMut(Rect)) {
        let mut left = MOST_RUNS;
        let _ = cells.crop(self.camera.visible(0.0)).try_for_each_run(|start, length| {
            visit(Rect::sized(start, Point::new(length, 1)));
            left -= 1;
            if left > 0 { Ok(()) } else { Err(()) }
        });
    }

    pub(super) fn paint_overlay(&mut self, ui: &mut Ui, view: egui::Rect) {
        let (painter, palette) = (ui.painter_at(view), self.settings.look.theme.palette());
        let (accent, topology) = (colour(palette.accent), self.status.shape.topology);
        let paint_cells = |cells: &Pattern, fill: Color32| {
            self.for_runs_in_view(cells, |run| self.paint_rect(&painter, run, fill, Stroke::NONE))
        };

        let copies = images(&self.camera, &topology, 16.0);
        for image in copies.iter().filter(|_| !topology.is_plane() && copies.len() <= MOST_SEAMS) {
            let strength = if image.to_board == Default::default() { 0.5 } else { 0.12 };
            self.paint_rect(
                &painter,
                image.part,
                Color32::TRANSPARENT,
                Stroke::new(1.0, accent.gamma_multiply(strength)),
            );
        }
        if let Some(slice) = self.slice_rect() {
            // The other slices of the stack are hidden.

            for (start, end) in [(-Rect::FAR, slice.min.y), (slice.max.y, Rect::FAR)] {
                self.paint_rect(&painter, Rect::slab(Axis::Y, start, end), colour(palette.outside), Stroke::NONE);
            }
            self.paint_rect(&painter, slice, Color32::TRANSPARENT, Stroke::new(1.0, accent));
        }
        for (cells, live) in self.wet_paint.iter().rev().take(64).rev() {
            paint_cells(
                cells,
                colour(if !*live {
                    palette.dead
                } else if self.is_tinting() {
                    palette.second
                } else {
                    palette.live
                }),
            );
        }
        if let Some(comparison) = self.status.comparison.as_ref().filter(|comparison| !comparison.differing.is_empty())
        {
            for image in copies.iter().take(16) {
                self.for_runs_in_view(&comparison.differing.transformed(image.to_board.inverse()), |run| {
                    self.paint_rect(&painter, run, WRONG, Stroke::NONE);
                    let radius = (self.camera.zoom as f32 / ui.pixels_per_point()).max(9.0);
                    painter.circle_stroke(self.position_of(run.centre()), radius, Stroke::new(1.5, WRONG));
                });
            }
        }
        let marked = self.marked_objects();
        for image in copies.iter().take(16) {
            let seen = marked.iter().map(|&bounds| {
                let home = topology.fold(bounds.min).map_or(bounds, |corner| Rect::sized(corner, bounds.size()));
                image.to_board.inverse().rect(home)
            });
            // Far out, a margin of a few pixels keeps each one in sight.
            let margin = (4.0 / self.camera.zoom).ceil() as i64;
            for bounds in seen.filter(|bounds| image.part.intersection(*bounds).is_some()).take(MOST_RUNS) {
                self.paint_rect(&painter, bounds.grown(margin), accent.gamma_multiply(0.15), Stroke::new(1.5, accent));
            }
        }
        if let Some(rect) = self.selection {
            let offset = if let Some(Drag::Move { from, to }) = self.drag { to - from } else { Point::ZERO };
            self.paint_rect(&painter, rect.moved(offset), accent.gamma_multiply(0.16), Stroke::new(1.5, accent));
        }
        match (self.drag, &self.stamp, self.cursor) {
            (Some(Drag::Line { from, to, .. }), ..) => {
                paint_cells(&stroke(from, to, self.brush), accent.gamma_multiply(0.8))
            }
            (_, Some(stamp), Some(cell)) => {
                self.paint_rect(
                    &painter,
                    stamp.frame.moved(cell),
                    accent.gamma_multiply(0.1),
                    Stroke::new(1.0, accent),
                );
                let (covered, second) = (stamp.ghost.1.moved(cell), colour(palette.second));
                self.paint_texture(
                    &painter,
                    &stamp.ghost.0,
                    covered,
                    if stamp.is_all_tinted(self) { second } else { accent },
                );
                if let Some(tinted) = &stamp.tinted_ghost {
                    self.paint_texture(&painter, tinted, covered, second);
                }
            }
            (None, None, Some(cell)) if matches!(self.tool, Tool::Draw | Tool::Erase | Tool::Line) => {
                if self.camera.hexagonal && self.brush == 1 {
                    painter.circle_stroke(
                        self.position_of(cell),
                        self.camera.zoom as f32 / 2.0 / ui.pixels_per_point(),
                        Stroke::new(1.0, accent),
                    );
                } else {
                    self.paint_rect(
                        &painter,
                        stroke(cell, cell, self.brush).bounds().unwrap_or_default(),
                        Color32::TRANSPARENT,
                        Stroke::new(1.0, accent),
                    );
                }
            }
            _ => {}
        }
        self.show_notices(view);
    }
}

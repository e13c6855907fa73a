//! Turning tiles into jobs: finding where each part of a window comes from.

use super::backdrop::Backdrop;
use super::job::{self, EMPTY_SLOT, HALO, Job, Jobs, Piece, TILE, TILE_BANDS, WINDOW};
use super::layer::{Key, Layer};
use crate::universe::{Isometry, Point, Rect};

/// A layer, with the background that shows where it has no tiles.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub layer: &'a Layer,
    pub backdrop: Option<&'a Backdrop>,
}

/// What to compare a tile in a gap of the wick with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InGaps {
    Vacuum,
    Wick,
}

impl Scene<'_> {
    /// Adds a job that looks at the cells of one tile within `clip`.
    pub fn add_tile(&self, jobs: &mut Jobs, key: Key, clip: Rect, in_gaps: InGaps) {
        let grid = &self.layer.grid;
        let (rect, corner) = (grid.rect(key).intersection(clip).unwrap_or_default(), grid.window_corner(key));
        let mut job = Job { clip: job::sides(rect.moved(-corner)), occupied_rows: TILE_BANDS, ..Job::default() };
        job.neighbours[4] = self.layer.slot(key);
        if rect.size() != Point::new(TILE, TILE) {
            job.flags |= job::CLIPPED;
        }
        job.backdrop[0] = jobs.pieces.len() as u32;
        if let Some(backdrop) = self.backdrop {
            let burnt = backdrop.is_burnt(rect.min);
            job.flags |= if burnt { job::BURNT } else { 0 };
            if !burnt || in_gaps == InGaps::Wick {
                add_background(&mut jobs.pieces, backdrop, rect, Isometry { offset: corner, ..Isometry::IDENTITY });
            }
        }
        job.backdrop[1] = jobs.pieces.len() as u32;
        jobs.jobs.push(job);
        jobs.corners.push(grid.corner(key));
    }

    /// A job for each of these tiles, in the order of their slots.
    pub fn tiles(&self, keys: &[Key], clip: Rect, in_gaps: InGaps) -> Jobs {
        let mut keys = keys.to_vec();
        keys.sort_by_cached_key(|&key| self.layer.slot(key));
        let mut jobs = Jobs::default();
        keys.iter().for_each(|&key| self.add_tile(&mut jobs, key, clip, in_gaps));
        jobs
    }

    /// Adds a job that steps one tile.
    pub fn add_step(&self, jobs: &mut Jobs, key: Key) {
        self.add_tile(jobs, key, Rect::EVERYTHING, InGaps::Wick);
        let (grid, tile) = (&self.layer.grid, &self.layer.tiles[&key]);
        let (rect, corner) = (grid.rect(key), grid.window_corner(key));
        let job = jobs.jobs.last_mut().expect("it was just added");
        job.awake_rows = tile.awake_rows() & grid.bands(key, rect).rows;
        if !job.has_backdrop() {
            job.occupied_rows = tile.disturbed().rows | job.awake_rows;
        }
        job.neighbours =
            std::array::from_fn(|index| self.layer.slot(key + Point::new(index as i64 % 3 - 1, index as i64 / 3 - 1)));

        let window = Rect::square(corner, WINDOW);
        let inland = grid.board.encloses(window);
        if !inland && grid.topology.has_dead_edges() {
            job.flags |= job::WALLED;
            job.clip = job::sides(window.intersection(grid.board).unwrap_or_default().moved(-corner));
        }
        job.seams[0] = jobs.pieces.len() as u32;
        if !inland || (self.backdrop.is_some() && job.neighbours.contains(&EMPTY_SLOT)) {
            grid.topology.for_each_image(rect.grown(HALO), |image| {
                let from_window = Isometry { offset: image.to_board.point(corner), ..image.to_board };
                self.add_image(
                    &mut jobs.pieces,
                    image.to_board.rect(image.part),
                    from_window,
                    image.to_board == Isometry::IDENTITY,
                );
            });
        }
        job.seams[1] = jobs.pieces.len() as u32;
    }

    /// Adds pieces that show `rect` of the board. Tiles that are `adjacent` need none: they are the job's neighbours.
    fn add_image(&self, pieces: &mut Vec<Piece>, rect: Rect, from_window: Isometry, adjacent: bool) {
        let grid = &self.layer.grid;
        for key in grid.keys(rect).points() {
            let Some(part) = grid.rect(key).intersection(rect) else { continue };
            match (self.layer.slot(key), self.backdrop) {
                (EMPTY_SLOT, Some(backdrop)) if !backdrop.is_burnt(part.min) => {
                    add_background(pieces, backdrop, part, from_window)
                }
                (slot, _) if slot == EMPTY_SLOT || adjacent => {}
                (slot, _) => {
                    let shown = from_window.inverse().rect(part);
                    let source = from_window.point(shown.min) - grid.window_corner(key);
                    let orientation = job::orientation_flags(from_window.orientation);
                    pieces.push(Piece {
                        slot,
                        orientation,
                        source: [source.x as u32, source.y as u32],
                        rect: job::sides(shown),
                    });
                }
            }
        }
    }
}

/// Adds pieces that show the undisturbed background under `rect` of the main board.
fn add_background(pieces: &mut Vec<Piece>, backdrop: &Backdrop, rect: Rect, from_window: Isometry) {
    let Some(hull) = backdrop.hull else { return };
    backdrop.layer.grid.topology.for_each_image(rect, |image| {
        if let Some(part) = image.to_board.rect(image.part).intersection(hull) {
            let from_window = Isometry { offset: image.to_board.point(from_window.offset), ..from_window };
            Scene { layer: &backdrop.layer, backdrop: None }.add_image(pieces, part, from_window, false);
        }
    });
}

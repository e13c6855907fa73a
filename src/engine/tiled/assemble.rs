//! Turning tiles into jobs: finding where each part of a window comes from.

use super::backdrop::Backdrop;
use super::job::{self, EMPTY_SLOT, HALO, Job, Jobs, OWN, Piece, PieceRange, Sides, TILE, TILE_BANDS, WINDOW};
use super::layer::{Key, Layer};
use super::surroundings::Surroundings;
use crate::universe::{Axis, Isometry, Point, Rect};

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
        let rect = grid.rect(key).intersection(clip).unwrap_or_default();
        let corner = grid.window_corner(key);
        let mut job = Job { clip: Sides::of(rect.moved(-corner)), occupied_rows: TILE_BANDS, ..Job::default() };
        job.neighbours[OWN] = self.layer.slot(key);
        if rect.size() != Point::new(TILE, TILE) {
            job.flags |= job::CLIPPED;
        }
        if let Some(backdrop) = self.backdrop {
            let is_burnt = backdrop.background.is_burnt(rect.min);
            if is_burnt {
                job.flags |= job::BURNT;
            }
            if !is_burnt || in_gaps == InGaps::Wick {
                let from_window = Isometry { offset: corner, ..Isometry::IDENTITY };
                let add = |pieces: &mut Vec<Piece>| add_background(pieces, backdrop, rect, from_window);
                job.backdrop = PieceRange::added_by(&mut jobs.pieces, add);
            }
        }
        jobs.jobs.push(job);
        jobs.corners.push(grid.corner(key));
    }

    /// A job for each of these tiles, in the order of their slots.
    pub fn tiles(&self, keys: &[Key], clip: Rect, in_gaps: InGaps) -> Jobs {
        let mut keys = keys.to_vec();
        keys.sort_by_cached_key(|&key| self.layer.slot(key));
        let mut jobs = Jobs::default();
        for key in keys {
            self.add_tile(&mut jobs, key, clip, in_gaps);
        }
        jobs
    }

    /// Adds a job that steps one tile, and does not yet say what is around it.
    fn add_awake_tile(&self, jobs: &mut Jobs, key: Key) {
        self.add_tile(jobs, key, Rect::EVERYTHING, InGaps::Wick);
        let grid = &self.layer.grid;
        let tile = &self.layer.tiles[&key];
        let job = jobs.jobs.last_mut().expect("it was just added");
        job.awake_rows = tile.awake_rows() & grid.bands(key, grid.rect(key)).rows;
        if !job.has_backdrop() {
            job.occupied_rows = tile.disturbed().rows | job.awake_rows;
        }
    }

    /// Adds a job that steps one tile under a ranged rule.
    pub fn add_ranged_step(&self, jobs: &mut Jobs, key: Key, surroundings: Surroundings) {
        self.add_awake_tile(jobs, key);
        let grid = &self.layer.grid;
        let in_range = grid.rect(key).grown(surroundings.range);
        let corner = grid.corner(key) - surroundings.tile_corner();
        let add_panels = |pieces: &mut Vec<Piece>| {
            for left in (corner.x..in_range.max.x).step_by(WINDOW as usize) {
                let panel = Rect::slab(Axis::X, left, left + WINDOW).intersection(in_range).unwrap_or_default();
                grid.topology.for_each_image(panel, |image| {
                    let from_panels = Isometry { offset: image.to_board.point(corner), ..image.to_board };
                    self.add_image(pieces, image.on_board(), from_panels, false);
                });
            }
        };
        jobs.jobs.last_mut().expect("it was just added").seams = PieceRange::added_by(&mut jobs.pieces, add_panels);
    }

    /// Adds a job that steps one tile in its window.
    pub fn add_step(&self, jobs: &mut Jobs, key: Key) {
        self.add_awake_tile(jobs, key);
        let grid = &self.layer.grid;
        let corner = grid.window_corner(key);
        let job = jobs.jobs.last_mut().expect("it was just added");
        job.neighbours = std::array::from_fn(|index| self.layer.slot(key + job::neighbour_offset(index)));

        let window = Rect::square(corner, WINDOW);
        let is_inland = grid.board.encloses(window);
        if !is_inland && grid.topology.has_dead_edges() {
            job.flags |= job::WALLED;
            job.clip = Sides::of(window.intersection(grid.board).unwrap_or_default().moved(-corner));
        }
        let touches_background = self.backdrop.is_some() && job.neighbours.contains(&EMPTY_SLOT);
        if !is_inland || touches_background {
            job.seams = PieceRange::added_by(&mut jobs.pieces, |pieces| self.add_margin(pieces, key));
        }
    }

    /// Adds pieces for all of a tile's window that its neighbours do not give.
    fn add_margin(&self, pieces: &mut Vec<Piece>, key: Key) {
        let grid = &self.layer.grid;
        grid.topology.for_each_image(grid.rect(key).grown(HALO), |image| {
            let from_window = Isometry { offset: image.to_board.point(grid.window_corner(key)), ..image.to_board };
            let is_adjacent = image.to_board == Isometry::IDENTITY;
            self.add_image(pieces, image.on_board(), from_window, is_adjacent);
        });
    }

    /// Adds pieces that show `rect` of the board. Adjacent tiles need none: they are the job's neighbours.
    fn add_image(&self, pieces: &mut Vec<Piece>, rect: Rect, from_window: Isometry, is_adjacent: bool) {
        let grid = &self.layer.grid;
        for key in grid.keys(rect).points() {
            let Some(part) = grid.rect(key).intersection(rect) else { continue };
            let slot = self.layer.slot(key);
            if slot == EMPTY_SLOT {
                if let Some(backdrop) = self.backdrop.filter(|backdrop| !backdrop.background.is_burnt(part.min)) {
                    add_background(pieces, backdrop, part, from_window);
                }
            } else if !is_adjacent {
                let shown = from_window.inverse().rect(part);
                let source = from_window.point(shown.min) - grid.window_corner(key);
                pieces.push(Piece {
                    slot,
                    orientation: job::orientation_flags(from_window.orientation),
                    source: [source.x as u32, source.y as u32],
                    rect: Sides::of(shown),
                });
            }
        }
    }
}

/// Adds pieces that show the undisturbed background under `rect` of the main board.
fn add_background(pieces: &mut Vec<Piece>, backdrop: &Backdrop, rect: Rect, from_window: Isometry) {
    let Some(hull) = backdrop.hull else { return };
    backdrop.layer.grid.topology.for_each_image(rect, |image| {
        if let Some(part) = image.on_board().intersection(hull) {
            let from_window = Isometry { offset: image.to_board.point(from_window.offset), ..from_window };
            Scene { layer: &backdrop.layer, backdrop: None }.add_image(pieces, part, from_window, false);
        }
    });
}

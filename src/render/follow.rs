//! Cameras that move by themselves.

use super::camera::{Camera, is_fuse};
use crate::Result;
use crate::engine::Engine;
use crate::universe::{Point, Rect, Universe};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Follow {
    #[default]
    Nothing,
    /// Keep the whole pattern or disturbance in view.
    Everything,
    /// Keep a wick's burning end in the middle.
    BurningEnd,
    /// Move by `offset` every `period` generations, so that a ship stands still.
    Drift { offset: Point, period: u32 },
}

/// A flame may wander this many cells before the camera goes after it.
const SLACK: f64 = 6.0;
/// The share of the view that is kept clear at each edge, around a pattern that is followed.
const BORDER: f64 = 0.03;

impl Follow {
    /// A fuse would soon burn out of sight, so it is followed from the start.
    pub fn for_opening(universe: &Universe) -> Self {
        if is_fuse(universe) { Self::BurningEnd } else { Self::Nothing }
    }

    /// Moves `camera` for the engine's present state, `generations` after it was last moved.
    pub fn steer(self, camera: &mut Camera, engine: &mut dyn Engine, generations: f64) -> Result<()> {
        match self {
            Self::Nothing => {}
            Self::Drift { offset, period } => {
                let travelled = |cells: i64| cells as f64 * generations / f64::from(period.max(1));
                camera.travel([travelled(offset.x), travelled(offset.y)]);
            }
            Self::BurningEnd => {
                if let Some(end) = engine.burning_end()? {
                    let away = end - camera.centre;
                    let beyond_slack = |cells: f64| cells - cells.clamp(-SLACK, SLACK);
                    camera.travel([beyond_slack(away.x as f64), beyond_slack(away.y as f64)]);
                }
            }
            Self::Everything => {
                if let Some(bounds) = engine.census()?.allowed_bounds() {
                    keep_in_view(camera, bounds);
                }
            }
        }
        Ok(())
    }
}

/// Moves and zooms as little as will do, so that a pattern that pulses does not shake the picture.
fn keep_in_view(camera: &mut Camera, bounds: Rect) {
    let fitting = camera.zoom_for(bounds);
    let least = (fitting / 4.0).min(8.0);
    camera.zoom = camera.zoom.min(fitting).max(least);

    let Rect { min, max } = bounds;
    let corners = [min, max, Point::new(min.x, max.y), Point::new(max.x, min.y)];
    let pixels = corners.map(|corner| camera.to_pixel(corner, [0.0; 2]));
    let drag_along = |axis: usize| {
        let low = pixels.iter().map(|pixel| pixel[axis]).fold(f64::MAX, f64::min);
        let high = pixels.iter().map(|pixel| pixel[axis]).fold(f64::MIN, f64::max);
        let past_start = (BORDER * camera.size[axis] - low).max(0.0);
        let past_end = (high - (1.0 - BORDER) * camera.size[axis]).max(0.0);
        past_start - past_end
    };
    camera.drag([drag_along(0), drag_along(1)]);
}

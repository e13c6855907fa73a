//! Cameras that move by themselves.

use super::Camera;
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

impl Follow {
    /// A fuse would soon burn out of sight, so it is followed from the start.
    pub fn for_opening(universe: &Universe) -> Self {
        if universe.background.as_ref().is_some_and(|wick| wick.gaps.is_endless()) {
            Self::BurningEnd
        } else {
            Self::Nothing
        }
    }

    /// Moves `camera` for the engine's present state, `generations` after it was last moved.
    pub fn steer(self, camera: &mut Camera, engine: &mut dyn Engine, generations: f64) -> Result<()> {
        match self {
            Self::Nothing => {}
            Self::Drift { offset, period } => {
                camera.travel([offset.x, offset.y].map(|n| n as f64 * generations / f64::from(period.max(1))))
            }
            Self::BurningEnd => {
                if let Some(end) = engine.burning_end()? {
                    let away = end - camera.centre;
                    camera.travel([away.x as f64, away.y as f64].map(|n| n - n.clamp(-SLACK, SLACK)));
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
    camera.zoom = camera.zoom.min(fitting).max((fitting / 4.0).min(8.0));
    let Rect { min, max } = bounds;
    let corners =
        [min, max, Point::new(min.x, max.y), Point::new(max.x, min.y)].map(|corner| camera.to_pixel(corner, [0.0; 2]));
    camera.drag([0, 1].map(|axis| {
        let (low, high) = corners
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), corner| (low.min(corner[axis]), high.max(corner[axis])));
        (0.03 * camera.size[axis] - low).max(0.0) + (0.97 * camera.size[axis] - high).min(0.0)
    }));
}

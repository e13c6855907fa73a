//! What a session says of itself.

use std::sync::Arc;
use std::time::Duration;

use num_bigint::BigUint;

use super::history::Version;
use super::metadata::Metadata;
use super::shape::UniverseShape;
use crate::Error;
use crate::engine::gpu::Shape;
use crate::engine::{EngineKind, Raster};
use crate::render::Picture;
use crate::universe::{Census, Pattern};

/// What has happened since the last look.
pub struct News {
    pub status: Status,
    pub picture: Option<Picture>,
    pub notices: Vec<Notice>,
    /// Whether every command sent so far is taken into account.
    pub is_current: bool,
}

/// Something that the user should hear of.
#[derive(Debug, Clone)]
pub enum Notice {
    Remark(String),
    Fault(Error),
}

#[derive(Debug, Clone, Default)]
pub struct Status {
    pub shape: UniverseShape,
    pub metadata: Metadata,
    /// Changes whenever another document is shown.
    pub document: u64,
    /// Changes with every edit.
    pub revision: u64,
    /// The last edit before the moment that is shown.
    pub shown_revision: u64,
    pub is_unsaved: bool,
    /// False while looking back to before the last edit, or on the way somewhere.
    pub shows_last_edit: bool,
    pub census: Census,
    /// Whether `census` is as fresh as it will be: counting lags behind a run.
    pub is_counted: bool,
    /// The recent past, oldest first.
    pub populations: Arc<Vec<PopulationSample>>,
    /// A coarse picture of everything, if the view asks for one.
    pub overview: Option<Arc<Raster>>,
    pub is_running: bool,
    pub seek: Option<Seek>,
    /// The two ends of the timeline.
    pub first_generation: BigUint,
    pub last_generation: BigUint,
    pub can_undo: bool,
    pub can_redo: bool,
    pub chosen_engine: EngineKind,
    pub engine: EngineKind,
    pub kernel_shape: Option<Shape>,
    pub memory: u64,
    pub generations_per_second: f64,
    pub cell_updates_per_second: Option<f64>,
    /// The time since the session began.
    pub age: Duration,
    /// The work on any engine since then.
    pub cell_updates: f64,
    pub comparison: Option<Comparison>,
}

impl Status {
    /// Whether it is running, or on its way to a generation.
    pub fn is_moving(&self) -> bool {
        self.is_running || self.seek.is_some()
    }

    /// Whether the universe is known to have nothing in it: no live cell, no mark and no background.
    pub fn is_empty(&self) -> bool {
        let has_cells = self.census.bbox.is_some() || self.census.marked_bounds.is_some();
        self.is_counted && !has_cells && self.shape.background.is_none()
    }

    /// Whether a change to any rule of two dimensions would spoil nothing.
    pub fn takes_any_rule(&self) -> bool {
        self.is_empty() && !self.shape.rule.is_3d()
    }

    pub fn latest_version(&self) -> Version {
        Version { document: self.document, revision: self.revision }
    }

    pub fn shown_version(&self) -> Version {
        Version { document: self.document, revision: self.shown_revision }
    }
}

/// A generation that is being worked towards.
#[derive(Debug, Clone)]
pub struct Seek {
    pub generation: BigUint,
    /// From 0 to 1.
    pub progress: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct PopulationSample {
    pub generation: f64,
    pub population: f64,
}

/// How Compare mode stands.
#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub against: EngineKind,
    /// Whether only a window at the middle of the view is being checked.
    pub is_sampled: bool,
    pub generations: u64,
    pub differing: Pattern,
}

//! The engine in use, and the second one that Compare keeps in step with it. It knows nothing of the timeline.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::vacant::Vacant;
use crate::engine::{Engine, EngineKind, KeepGoing, Resources};
use crate::session::checker::Checker;
use crate::session::shape::UniverseShape;
use crate::session::status::{Comparison, Notice};
use crate::session::strobe::flash_period;
use crate::universe::{Change, Pattern, Point, Universe};
use crate::{Error, Result};

/// What has happened since it was last asked for.
#[derive(Default)]
pub struct Activity {
    pub has_changed: bool,
    pub generations: f64,
    pub cell_updates: f64,
    pub notices: Vec<Notice>,
}

pub struct Runner {
    pub engine: Box<dyn Engine>,
    pub resources: Resources,
    /// Whether the engine is only a [`Vacant`] one.
    is_vacant: bool,
    /// The user's choice of engine.
    kind: EngineKind,
    /// The rule, topology and background that the engine was loaded with.
    shape: UniverseShape,
    flash_period: u32,
    checker: Option<Checker>,
    activity: Activity,
}

impl Runner {
    pub fn new(universe: &Universe, kind: EngineKind, resources: Resources) -> Result<Self> {
        Ok(Self {
            engine: resources.start(kind, universe)?,
            resources,
            is_vacant: false,
            kind,
            shape: UniverseShape::of(universe),
            flash_period: flash_period(universe),
            checker: None,
            activity: Activity { has_changed: true, ..Activity::default() },
        })
    }

    pub fn kind(&self) -> EngineKind {
        self.kind
    }

    pub fn shape(&self) -> &UniverseShape {
        &self.shape
    }

    pub fn flash_period(&self) -> u32 {
        self.flash_period
    }

    pub fn is_vacant(&self) -> bool {
        self.is_vacant
    }

    pub fn has_lost_its_gpu(&self) -> bool {
        let is_lost = self.resources.gpu.opened().is_some_and(|gpu| gpu.check().is_err());
        is_lost && self.engine.kind() == EngineKind::Gpu
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        self.checker.as_ref().map(Checker::comparison)
    }

    pub fn has_found_difference(&self) -> bool {
        self.comparison().is_some_and(|comparison| !comparison.differing.is_empty())
    }

    pub fn take_activity(&mut self) -> Activity {
        std::mem::take(&mut self.activity)
    }

    pub fn report(&mut self, notice: Notice) {
        self.activity.notices.push(notice);
    }

    /// Chooses the engine that the next universe is loaded in.
    pub fn prefer(&mut self, kind: EngineKind) {
        self.kind = kind;
    }

    /// Moves the present universe to another kind of engine. On failure the old one is untouched.
    pub fn switch_to(&mut self, kind: EngineKind, present: &Universe) -> Result<()> {
        self.engine = self.resources.start(kind, present)?;
        self.kind = kind;
        self.is_vacant = false;
        Ok(())
    }

    /// Puts another universe in a fresh engine. On failure the old one is untouched.
    pub fn load(&mut self, universe: &Universe) -> Result<()> {
        match self.switch_to(self.kind, universe) {
            Err(Error::Unsupported(reason)) if self.kind != EngineKind::Auto => {
                self.switch_to(EngineKind::Auto, universe)?;
                self.report(Notice::Remark(format!("The engine is now auto, because {reason}")));
            }
            outcome => outcome?,
        }
        self.shape = UniverseShape::of(universe);
        self.flash_period = flash_period(universe);
        self.activity.has_changed = true;
        let against = self.checker.take().map(|checker| checker.comparison().against);
        if let Err(error) = self.compare(against) {
            self.report(Notice::Fault(error));
        }
        Ok(())
    }

    /// Drops an engine whose GPU has no room for a second like it. The timeline can always bring its universe back.
    pub fn make_room_on_gpu(&mut self, generation: &BigUint) {
        let bytes = self.engine.memory();
        let is_crowded = || self.resources.gpu.opened().is_some_and(|gpu| gpu.unclaimed(bytes) < bytes);
        if self.engine.kind() == EngineKind::Gpu && is_crowded() {
            self.engine =
                Box::new(Vacant { shape: UniverseShape { generation: generation.clone(), ..self.shape.clone() } });
            self.is_vacant = true;
        }
    }

    pub fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.resources.memory_limit = bytes;
        self.engine.set_memory_limit(bytes);
    }

    pub fn compare(&mut self, against: Option<EngineKind>) -> Result<()> {
        self.checker = match against {
            Some(against) => Some(Checker::new(against, &mut *self.engine, &self.resources)?),
            None => None,
        };
        Ok(())
    }

    /// Toggles a cell in the second engine only.
    pub fn plant_fault(&mut self, cell: Point) -> Result<()> {
        let Some(checker) = &mut self.checker else { return Ok(()) };
        let fault = self.shape.topology.wrap(&Pattern::from_iter([cell]));
        checker.edit(&mut *self.engine, &[Change::toggle(fault)])
    }

    pub fn apply(&mut self, changes: &[Change]) -> Result<()> {
        self.activity.has_changed = true;
        for change in changes {
            self.engine.edit(change)?;
        }
        match &mut self.checker {
            Some(checker) => checker.edit(&mut *self.engine, changes),
            None => Ok(()),
        }
    }

    /// Steps some way towards `generation`. A sampled comparison looks around `focus`.
    pub fn advance(&mut self, generation: &BigUint, focus: Point, keep_going: KeepGoing) -> Result<()> {
        let generation_before = self.engine.generation().clone();
        let updates_before = self.engine.cell_updates();
        let outcome = match &mut self.checker {
            Some(checker) => checker.advance(&mut *self.engine, generation, focus, keep_going),
            None => self.engine.advance_to(generation, keep_going),
        };
        // Even one that failed may have got part of the way.
        self.activity.has_changed = true;
        self.activity.generations += (self.engine.generation() - generation_before).to_f64().unwrap_or(0.0);
        if let (Some(before), Some(after)) = (updates_before, self.engine.cell_updates()) {
            self.activity.cell_updates += (after - before) as f64;
        }
        outcome
    }
}

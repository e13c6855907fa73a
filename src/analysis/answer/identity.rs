//! The answer of an identification.

use std::fmt;

use num_bigint::BigUint;

use crate::analysis::budget::{Attempt, Budget, if_finished};
use crate::analysis::objects::census::Species;
use crate::analysis::objects::classes::Class;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::shifts::{Movable, Recurrences};
use crate::error::Result;
use crate::universe::{Background, Point, Universe};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    StillLife,
    Oscillator,
    Spaceship,
    Gun,
    Puffer,
    Unstable,
    Fuse,
    Agar,
    Wick,
    #[default]
    Unknown,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Unstable => "unstable",
            Self::Fuse => "fuse",
            Self::Agar => "agar",
            Self::Wick => "wick",
            Self::Unknown => "unknown",
        })
    }
}

/// Each field is there if it applies and was proved. Generations count from the one that was identified.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    pub kind: Kind,
    pub class: Option<Class>,
    /// What an unstable pattern turns into, if that is one kind of thing. The period and displacement are its.
    pub becomes: Option<Kind>,
    pub name: Option<&'static str>,
    pub apgcode: Option<String>,
    pub population: Option<u128>,
    /// On a board or a wick, that of the exact return.
    pub period: Option<BigUint>,
    /// On a torus, an earlier recurrence up to translation.
    pub shift_period: Option<u64>,
    /// In one shift period if there is one, and otherwise in one period.
    pub displacement: Option<Point>,
    /// Whether another displacement that is just as short would do as well, so that it has no direction.
    pub is_shift_ambiguous: bool,
    /// Whether it travels more than a cell a generation, as it can under a rule of longer range.
    pub is_faster_than_c: bool,
    /// The size of the smallest rectangle that tiles a torus or an agar.
    pub unit_cell: Option<Point>,
    /// The share of a board or an agar that is live.
    pub density: Option<f64>,
    /// The first generation of the steady state.
    pub lifespan: Option<u64>,
    pub final_population: Option<u128>,
    /// Missing if the pattern was too large to count in every generation.
    pub greatest_population: Option<u64>,
    /// At the end of the lifespan.
    pub census: Option<Vec<Species>>,
    /// What a gun or a puffer adds each period.
    pub emits: Option<Vec<Species>>,
    /// The offset from each unit of a wick to the next.
    pub wick_step: Option<Point>,
    /// For a puffer that stretches a wick, how far each end moves in a period.
    pub ends: Option<[Point; 2]>,
    pub burn: Option<Burn>,
    pub damage: Option<Damage>,
    /// How many generations were seen, if the fate is unknown.
    pub looked: Option<u64>,
}

/// The steady burning of a fuse.
#[derive(Debug, Clone)]
pub struct Burn {
    pub period: u64,
    pub displacement: Point,
    /// What one period leaves behind; nothing if the fuse is clean.
    pub leaves: Vec<Species>,
    /// Where the front would have been at the start, had it always burnt like this.
    pub origin: Point,
    /// The same fuse with no end to its wick.
    pub endless: Universe,
}

impl Burn {
    /// About where the front is, some generations after the start.
    pub fn front_after(&self, generations: u32) -> Point {
        self.origin + self.displacement.map(|n| n * i64::from(generations) / self.period as i64)
    }
}

/// What a disturbance does to an endless agar or wick.
#[derive(Debug, Clone, PartialEq)]
pub struct Damage {
    pub fate: Fate,
    /// When it heals, or else how far it was followed.
    pub generation: u64,
    /// Cells a generation to the west, east, north and south, over the last half of that time.
    pub speeds: [f64; 4],
}

impl Damage {
    pub(in crate::analysis) fn healed_at(generation: u64) -> Self {
        Self { fate: Fate::Heals, generation, speeds: [0.0; 4] }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Heals,
    /// It recurs, so it never heals.
    Stays,
    Spreads,
    /// It is no larger than it was, but has not been seen to recur.
    Lingers,
    /// The budget ran out before it could be followed far enough to say.
    Unknown,
}

impl Identity {
    pub(in crate::analysis) fn of_kind(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(in crate::analysis) fn unknown(looked: u64) -> Self {
        Self { class: Some(Class::Unknown), looked: Some(looked), ..Self::default() }
    }

    /// The answer that was found, or else one that says how far the search got.
    pub(in crate::analysis) fn or_unknown(attempt: Attempt<Self>, budget: &Budget) -> Result<Self> {
        Ok(if_finished(attempt)?.unwrap_or_else(|| Self::unknown(budget.reached())))
    }

    /// A whole wick, whose unit goes through `cycle` on its cylinder.
    pub(in crate::analysis) fn of_wick(step: Point, cycle: &Cycle<impl Movable>, cylinder: &Recurrences) -> Self {
        let period = cycle.exact_period(&cylinder.topology).unwrap_or(cycle.period.into());
        Self {
            wick_step: Some(step),
            // A wick that moves sideways never comes back exactly, and has this with no shifted period.
            displacement: (cycle.displacement != Point::ZERO).then_some(cycle.displacement),
            ..Self::of_kind(Kind::Wick).with_periods(cycle, period, cylinder)
        }
    }

    /// This for a finite pattern that starts with so many cells.
    pub(in crate::analysis) fn with_population(mut self, population: u128) -> Self {
        self.population = Some(population);
        // Empty space has every symmetry, but is no still life of any class.
        if population == 0 && self.kind == Kind::StillLife {
            self.class = None;
        }
        self
    }

    /// This with the period of a cycle's exact return, and with the cycle's shift if that comes sooner.
    pub(in crate::analysis) fn with_periods(
        self,
        cycle: &Cycle<impl Movable>,
        exact_period: u128,
        recurrences: &Recurrences,
    ) -> Self {
        let shifts_sooner = u128::from(cycle.period) < exact_period;
        Self {
            period: Some(exact_period.into()),
            shift_period: shifts_sooner.then_some(cycle.period),
            displacement: shifts_sooner.then_some(cycle.displacement),
            is_shift_ambiguous: cycle.is_shift_ambiguous(recurrences),
            is_faster_than_c: cycle.is_faster_than_c(recurrences),
            ..self
        }
    }

    /// This steady state as the end of a `lifespan`. If that is not 0, or it is no one kind of thing, the pattern is
    /// unstable, and of the class of its `ash`.
    pub(in crate::analysis) fn reached_after(
        self,
        lifespan: u64,
        ash: Class,
        greatest_population: Option<u64>,
    ) -> Self {
        let steady = Self { lifespan: Some(lifespan), greatest_population, ..self };
        let is_one_kind = steady.kind != Kind::Unknown;
        if lifespan == 0 && is_one_kind {
            return steady;
        }
        let becomes = (is_one_kind && steady.final_population != Some(0)).then_some(steady.kind);
        Self { kind: Kind::Unstable, class: Some(ash), becomes, name: None, apgcode: None, ..steady }
    }

    /// This with a `burn` that has been measured in it. It is a fuse only if it is known to be unstable, since a ship
    /// or an oscillator may burn a wick that it also makes.
    pub(in crate::analysis) fn with_burn(self, burn: Option<Burn>) -> Self {
        let Some(burn) = burn else { return self };
        let kind = match self.kind {
            Kind::Unstable => Kind::Fuse,
            Kind::Unknown => Kind::Unknown,
            _ => return self,
        };
        // What settles before it has burnt for long is remaking its wick as it goes.
        if self.lifespan.is_some_and(|lifespan| lifespan < 3 * burn.period) {
            return self;
        }
        let wick_step = burn.endless.background().and_then(Background::step);
        Self { kind, wick_step, burn: Some(burn), ..self }
    }

    /// The displacement and the generations that it takes, if it has a direction.
    pub fn motion(&self) -> Option<(Point, u64)> {
        if self.is_shift_ambiguous { None } else { self.shift() }
    }

    /// As [`Self::motion`], with or without a direction.
    pub(super) fn shift(&self) -> Option<(Point, u64)> {
        let generations = self.shift_period.or(self.small_period())?;
        Some((self.displacement?, generations))
    }

    /// The period, unless it is too long for a `u64`.
    pub(super) fn small_period(&self) -> Option<u64> {
        self.period.as_ref()?.try_into().ok()
    }

    /// The census, unless it would only say again that this is one object, or none.
    pub fn listed_census(&self) -> Option<&[Species]> {
        let census = self.census.as_deref()?;
        let objects: usize = census.iter().map(|species| species.sightings.len()).sum();
        let is_itself = objects == 1 && self.lifespan == Some(0);
        (objects > 0 && !is_itself).then_some(census)
    }

    /// Lifeline's E.F.: the lifespan over the first population.
    pub fn ef(&self) -> Option<f64> {
        self.per_first_cell(self.lifespan?)
    }

    /// Lifeline's M.I.P.: the greatest population over the first.
    pub fn mip(&self) -> Option<f64> {
        self.per_first_cell(self.greatest_population?)
    }

    fn per_first_cell(&self, count: u64) -> Option<f64> {
        let population = self.population?;
        let applies = population > 0 && matches!(self.kind, Kind::Unstable | Kind::Fuse);
        applies.then(|| count as f64 / population as f64)
    }
}

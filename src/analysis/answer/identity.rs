//! The answer of an identification.

use std::fmt;

use num_bigint::BigUint;

use crate::analysis::{Class, Species};
use crate::universe::{Point, Universe};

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
        f.pad(&if *self == Self::StillLife { "still life".into() } else { format!("{self:?}").to_lowercase() })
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
    pub period: Option<BigUint>,
    /// On a torus, an earlier recurrence up to translation.
    pub shift_period: Option<u64>,
    /// In one shift period if there is one, and otherwise in one period.
    pub displacement: Option<Point>,
    /// Whether another displacement that is just as short would do as well, so that it has no direction.
    pub is_shift_ambiguous: bool,
    pub unit_cell: Option<Point>,
    pub density: Option<f64>,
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

/// What a disturbance does to an endless agar.
#[derive(Debug, Clone, PartialEq)]
pub struct Damage {
    pub fate: Fate,
    /// When it heals, or else how far it was followed.
    pub generation: u64,
    /// Cells a generation to the west, east, north and south, over the last half of that time.
    pub speeds: [f64; 4],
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
    pub(in crate::analysis) fn unknown(looked: u64) -> Self {
        Self { class: Some(Class::Unknown), looked: Some(looked), ..Self::default() }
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
        let becomes = Some(steady.kind).filter(|&kind| kind != Kind::Unknown && steady.final_population != Some(0));
        match lifespan == 0 && steady.kind != Kind::Unknown {
            true => steady,
            false => Self { kind: Kind::Unstable, class: Some(ash), becomes, name: None, apgcode: None, ..steady },
        }
    }

    /// This with a `burn` that has been measured in it. It is a fuse only if it is known to be unstable, since a ship
    /// or an oscillator may burn a wick that it also makes.
    pub(in crate::analysis) fn burning(self, burn: Option<Burn>) -> Self {
        // What settles before it has burnt for long is remaking its wick as it goes.
        let lasts = |burn: &Burn| self.lifespan.is_none_or(|lifespan| lifespan >= 3 * burn.period);
        let Some(burn) = burn.filter(|burn| matches!(self.kind, Kind::Unstable | Kind::Unknown) && lasts(burn)) else {
            return self;
        };
        let wick_step = burn.endless.background.as_ref().and_then(|wick| wick.step);
        let kind = if self.kind == Kind::Unstable { Kind::Fuse } else { self.kind };
        Self { kind, wick_step, burn: Some(burn), ..self }
    }

    /// The displacement and the generations that it takes, if it has a direction.
    pub fn motion(&self) -> Option<(Point, u64)> {
        self.shift().filter(|_| !self.is_shift_ambiguous)
    }

    /// As [`Self::motion`], with or without a direction.
    pub(in crate::analysis) fn shift(&self) -> Option<(Point, u64)> {
        self.displacement.zip(self.shift_period.or(self.period.as_ref().and_then(|period| period.try_into().ok())))
    }

    /// The census, unless it would only say again that this is one object, or none.
    pub fn listed_census(&self) -> Option<&[Species]> {
        let objects = |census: &[Species]| census.iter().map(|species| species.sightings.len()).sum::<usize>();
        self.census.as_deref().filter(|census| objects(census) > usize::from(self.lifespan == Some(0)))
    }

    /// Lifeline's E.F.: the lifespan over the first population.
    pub fn ef(&self) -> Option<f64> {
        self.per_first_cell(self.lifespan)
    }

    /// Lifeline's M.I.P.: the greatest population over the first.
    pub fn mip(&self) -> Option<f64> {
        self.per_first_cell(self.greatest_population)
    }

    fn per_first_cell(&self, count: Option<u64>) -> Option<f64> {
        let population = self.population.filter(|&population| population > 0)?;
        matches!(self.kind, Kind::Unstable | Kind::Fuse).then_some(count? as f64 / population as f64)
    }
}

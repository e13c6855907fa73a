//! Rules that are near to another: with one condition changed, with more or fewer states, or at random.

use fastrand::Rng;

use super::family::Generations;
use super::{BinaryRule, Family, MAX_STATES, Neighbourhood, Rule, Table, cell};
use crate::error::{Result, bad_input};

/// One digit of a B/S rule: a dead cell is born, or a live one survives, with this many live neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Birth(u32),
    Survival(u32),
}

/// How many of the arrangements of that many neighbours a condition holds for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    None,
    /// As under a Hensel or MAP rule.
    Some,
    All,
}

impl Neighbourhood {
    /// How many neighbours a cell has.
    pub fn size(self) -> u32 {
        self.neighbours().count_ones()
    }

    /// The condition that decides the [`Table`] index `cells`.
    fn condition_of(self, cells: usize) -> Condition {
        let count = (cells & self.neighbours()).count_ones();
        if cells & cell::CENTRE == 0 { Condition::Birth(count) } else { Condition::Survival(count) }
    }
}

impl BinaryRule {
    /// The B/S rule with the conditions that `holds` is true of.
    fn totalistic(neighbourhood: Neighbourhood, holds: impl Fn(Condition) -> bool) -> Self {
        Self::new(Table::from_fn(|cells| holds(neighbourhood.condition_of(cells))), neighbourhood)
    }

    pub fn coverage(&self, condition: Condition) -> Coverage {
        let arrangements = Table::from_fn(|cells| self.neighbourhood().condition_of(cells) == condition);
        let covered = Table::from_fn(|cells| arrangements.get(cells) && self.table().get(cells));
        if covered.is_never() {
            Coverage::None
        } else if covered == arrangements {
            Coverage::All
        } else {
            Coverage::Some
        }
    }

    /// The same rule, but that `condition` holds for all of its arrangements or for none.
    pub fn with_condition(&self, condition: Condition, holds: bool) -> Self {
        let neighbourhood = self.neighbourhood();
        let is_changed = |cells: usize| neighbourhood.condition_of(cells) == condition;
        Self::new(
            Table::from_fn(|cells| if is_changed(cells) { holds } else { self.table().get(cells) }),
            neighbourhood,
        )
    }

    /// The B/S rule with the same digits on other neighbours.
    pub fn with_neighbourhood(&self, neighbourhood: Neighbourhood) -> Self {
        Self::totalistic(neighbourhood, |condition| self.coverage(condition) != Coverage::None)
    }

    /// A B/S rule in which patterns are likely to do something: they can grow, but seldom at the speed of light.
    /// Dying states hold growth back, so a rule that `will_have_dying_states` is given more of it.
    fn random(neighbourhood: Neighbourhood, will_have_dying_states: bool, random: &mut Rng) -> Self {
        let first_birth = match neighbourhood {
            Neighbourhood::Moore if !will_have_dying_states || random.bool() => 3,
            Neighbourhood::Moore | Neighbourhood::Hexagonal => 2,
            Neighbourhood::VonNeumann => random.u32(1..=2),
        };
        let mut conditions = vec![Condition::Birth(first_birth)];
        for count in 0..=neighbourhood.size() {
            if count > first_birth && random.f32() < 0.3 {
                conditions.push(Condition::Birth(count));
            }
            if random.f32() < 0.4 {
                conditions.push(Condition::Survival(count));
            }
        }
        Self::totalistic(neighbourhood, |condition| conditions.contains(&condition))
    }
}

impl Rule {
    /// The rule of the same family on another two-state rule. Immigration goes only with Life, so it is dropped.
    pub fn with_base(&self, base: BinaryRule) -> Result<Self> {
        match self.family() {
            None | Some(Family::Immigration) => Ok(base.into()),
            Some(family) => Self::layered(base, family),
        }
    }

    /// `base` itself for two states, and its Generations rule for more.
    pub fn generations(base: BinaryRule, states: usize) -> Result<Self> {
        if states == 2 {
            return Ok(base.into());
        }
        let generations =
            Generations::with_states(states).ok_or_else(|| bad_input!("a rule has 2 to {MAX_STATES} states"))?;
        Self::layered(base, Family::Generations(generations))
    }

    /// A random rule of the same family, neighbourhood and number of states. For a table it is a B/S rule.
    pub fn random_like(&self, random: &mut Rng) -> Result<Self> {
        if self.ranged().is_some() {
            return self.random_ranged(random);
        }
        let has_dying_states = matches!(self.family(), Some(Family::Generations(_)));
        self.with_base(BinaryRule::random(self.neighbourhood(), has_dying_states, random))
    }

    /// Larger than Life rules have moving patterns where births need a little over a quarter of the neighbours, and
    /// survival allows somewhat more.
    fn random_ranged(&self, random: &mut Rng) -> Result<Self> {
        let range = self.range();
        let neighbours = (2 * range + 1).pow(2) as f64;
        let mut count_between = |low: f64, high: f64| (neighbours * (low + random.f64() * (high - low))).round() as u64;
        let least_birth = count_between(0.2, 0.3);
        let most_birth = least_birth + count_between(0.05, 0.14);
        let least_survival = count_between(0.2, 0.3);
        let most_survival = least_survival + count_between(0.12, 0.28);
        let states = if self.has_many_states() { self.states() } else { 0 };
        format!("R{range},C{states},M1,S{least_survival}..{most_survival},B{least_birth}..{most_birth},NM").parse()
    }
}

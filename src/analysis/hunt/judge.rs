//! Deciding whether a cycle on the hunted torus is an agar, and which.
//!
//! A cycle is an agar unless it is a *scattering*: objects that would each live just the same alone on the plane.

use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::plan::{LAST_SPAN, Plan};
use super::unit::{AgarPhase, Unit};
use crate::analysis::answer::identity::Identity;
use crate::analysis::budget::{Attempt, Budget, Limits, if_finished};
use crate::analysis::finite::board;
use crate::analysis::finite::scattering::{Contents, contents_of, is_at_rest_and_apart};
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::orbit::Orbit;
use crate::engine::{EngineKind, Resources, Ticker};
use crate::error::{Error, Result};
use crate::universe::{Background, Orientation, Pattern, Point, Rect, Universe};

/// On a torus with more cells than this, the same scattering hardly ever comes up twice.
const SMALL_TORUS: u128 = 144;
/// The most forms of one state that are worked out in case they come up.
const MOST_ALIKE: usize = 2048;

/// One agar, whatever its phase, place and orientation.
#[derive(Debug, Clone)]
pub struct Find {
    /// Its smallest unit, on a torus of that size.
    pub unit: Universe,
    pub identity: Identity,
    pub count: u64,
    /// The number of the first soup that made it.
    pub first_soup: u64,
}

impl Find {
    pub fn name(&self) -> String {
        let period = self.identity.period.clone().unwrap_or_default();
        let Point { x: width, y: height } = self.unit.topology.size;
        format!("Period-{period} {}, {width} x {height}", self.identity.kind)
    }

    /// The agar over the whole plane.
    pub fn endless(&self) -> Result<Universe> {
        let agar = Background::agar(self.unit.topology, &self.unit.cells)?;
        Ok(Universe { rule: self.unit.rule.clone(), fill: agar.into(), ..Universe::default() })
    }
}

#[derive(Default)]
pub struct Verdict {
    /// `None` for a scattering.
    pub unit: Option<Unit>,
    /// Other phases and orientations of the state, in their standard places.
    pub alike: Vec<Box<[u32]>>,
}

pub struct Judge<'a> {
    pub plan: &'a Plan,
    pub resources: &'a Resources,
    pub ticker: &'a Arc<Ticker>,
    pub keep_going: &'a (dyn Fn() -> bool + Sync),
}

fn no_cycle() -> Error {
    Error::Failure("the sieve passed a state that does not recur".into())
}

impl Judge<'_> {
    /// Runs `work` on the hunted torus, with a budget that only the user ends.
    fn with_context<T>(&self, work: impl FnOnce(&Context) -> Attempt<T>) -> Attempt<T> {
        let keep_going = |_| (self.keep_going)();
        let budget = Budget::new(Limits { time: Duration::MAX, ..Limits::default() }, &keep_going);
        let rule = self.plan.binary_rule();
        work(&Context::with_ticker(rule, self.plan.torus, self.resources, &budget, self.ticker.clone()))
    }

    /// The same rows, moved so that any two states that differ only in their place come out equal. Of all the moves,
    /// it takes the one whose rows sort last.
    pub fn in_standard_place(&self, rows: &[u32]) -> Box<[u32]> {
        let torus = self.plan.word_torus();
        let rotated = move |row: u32, left: u32| {
            let twice = u64::from(row) << torus.width | u64::from(row);
            (twice >> left) as u32 & torus.row_mask()
        };
        let moved = |up: usize, left: u32| {
            (up..up + rows.len()).map(move |y| match y.checked_sub(rows.len()) {
                None => rotated(rows[y], left),
                Some(past_seam) => rotated(rows[past_seam], (left + torus.shift_x) % torus.width),
            })
        };

        // Moving across a sideways shift would mix the rows; such states are only moved up and down.
        let columns = if torus.shift_y == 0 { torus.width } else { 1 };
        let mut best = moved(0, 0);
        for up in 0..rows.len() {
            for left in 0..columns {
                if moved(up, left).gt(best.clone()) {
                    best = moved(up, left);
                }
            }
        }
        best.collect()
    }

    /// The verdict on each state, on all threads.
    pub fn verdicts(&self, states: &[&[u32]]) -> Attempt<Vec<Verdict>> {
        // The states of one share have one context, and so try each shape once between them.
        let judge_share = |states: &[&[u32]]| {
            self.with_context(|context| states.iter().map(|rows| self.verdict(context, rows)).collect())
        };
        let share = states.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let shares: Vec<Vec<Verdict>> = states.par_chunks(share).map(judge_share).collect::<Attempt<_>>()?;
        Ok(shares.into_iter().flatten().collect())
    }

    fn verdict(&self, context: &Context, rows: &[u32]) -> Attempt<Verdict> {
        let torus = context.topology;
        let frame = Rect::sized(Point::ZERO, torus.size);
        let live = frame.points().filter(|cell| rows[cell.y as usize] >> cell.x & 1 == 1);
        let cells = live.collect::<Pattern>().moved(torus.anchor());
        if is_at_rest_and_apart(context, &cells)? {
            return Ok(Verdict::default());
        }

        let orbit = context.find_orbit(cells, LAST_SPAN.into())?.ok_or_else(no_cycle)?;
        let phases = true_phases(context, &orbit);
        let is_agar = is_agar(context, &orbit, &phases)?;
        if !is_agar && frame.area() > SMALL_TORUS {
            return Ok(Verdict::default());
        }
        let phases: Vec<AgarPhase> = phases.iter().map(|cells| AgarPhase::new(torus, cells)).collect();
        let unit = if is_agar { Unit::of(&phases, &context.symmetries) } else { None };
        Ok(Verdict { unit, alike: self.other_forms(context, &phases) })
    }

    /// Each phase in each orientation that could come up on this torus, in its standard place.
    fn other_forms(&self, context: &Context, phases: &[AgarPhase]) -> Vec<Box<[u32]>> {
        let torus = self.plan.word_torus();
        let keeps_torus = |turn: &Orientation| {
            if torus.is_shifted() {
                [Orientation::UPRIGHT, Orientation::HALF_TURN].contains(turn)
            } else {
                !turn.transpose || torus.width == torus.height
            }
        };
        let turns = context.symmetries.iter().copied().filter(keeps_torus);
        let forms = turns.flat_map(|turn| phases.iter().map(move |phase| phase.rows(turn)));
        forms.take(MOST_ALIKE).map(|rows| self.in_standard_place(&rows)).collect()
    }

    /// Describes an agar, and checks its period with the reference engine.
    pub fn confirmed(&self, unit: &Unit) -> Attempt<Find> {
        let topology = unit.torus();
        let cells = unit.cells();
        let identity = self.with_context(|context| board::identify(&context.on(topology), &cells))?;
        let unit = Universe { topology, ..Universe::plane(self.plan.binary_rule().into(), cells) };
        match self.reference_period(&unit)? {
            Some(period) if identity.period == Some(period.into()) => {
                Ok(Find { unit, identity, count: 0, first_soup: u64::MAX })
            }
            _ => {
                let fault = format!("the reference engine does not confirm an agar that was found on {topology}");
                Err(Error::Failure(fault).into())
            }
        }
    }

    /// When the reference engine brings a unit back, if it does in the time that the sieve allows.
    fn reference_period(&self, unit: &Universe) -> Result<Option<u32>> {
        let mut reference = self.resources.start(EngineKind::Reference, unit)?;
        for period in 1..=LAST_SPAN {
            reference.advance(1)?;
            let has_same_vacuum = period % 2 == 0 || !unit.rule.alternates();
            if has_same_vacuum && reference.snapshot(Rect::EVERYTHING)?.cells == unit.cells {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }
}

/// Whether an orbit, with these true `phases`, is more than a scattering.
fn is_agar(context: &Context, orbit: &Orbit, phases: &[Pattern]) -> Attempt<bool> {
    // Under a flashing vacuum, objects that began in an odd generation are no more an agar than the others.
    for (generation, cells) in phases.iter().take(context.rule_period as usize).enumerate() {
        if generation > 0 && is_at_rest_and_apart(context, cells)? {
            return Ok(false);
        }
        let cycle = Cycle { cells: cells.clone(), ..Cycle::of_orbit(orbit) };
        let period = cycle.exact_period(&context.topology).ok_or_else(no_cycle)?;
        // What is too much to take apart on so small a torus is no scattering.
        if let Some(Contents::Objects(_)) = if_finished(contents_of(context, cells, &cycle, period))? {
            return Ok(false);
        }
    }
    // It may have been the user who stopped it being taken apart.
    context.budget.check()?;
    Ok(true)
}

/// Each phase as a soup could start with it. While the vacuum is live, an orbit holds the dead cells.
fn true_phases(context: &Context, orbit: &Orbit) -> Vec<Pattern> {
    let mut phases = orbit.phases.clone();
    if context.rule.alternates() {
        let board = Pattern::filled(context.topology.board());
        for odd_phase in phases.iter_mut().skip(1).step_by(2) {
            *odd_phase = odd_phase.xor(&board);
        }
    }
    phases
}

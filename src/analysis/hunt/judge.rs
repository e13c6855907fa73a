//! Deciding whether a cycle on the hunted torus is an agar, and which.

use std::sync::Arc;

use rayon::prelude::*;

use super::unit::{Field, Unit, unit_of};
use super::{Find, LAST_SPAN, Plan};
use crate::Error;
use crate::analysis::Limits;
use crate::analysis::budget::{Attempt, Budget, if_affordable};
use crate::analysis::finite::{board, scattering};
use crate::analysis::objects::orbit::Orbit;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::space::Space;
use crate::engine::{EngineKind, Resources, Ticker};
use crate::universe::{Blend, Edges, Orientation, Pattern, Point, Rect, Topology, Universe};

const SMALL_TORUS: u128 = 144;
/// The most forms of one state that are worked out in case they come up.
const MOST_ALIKE: usize = 2048;

#[derive(Default)]
pub struct Verdict {
    /// None for a scattering of objects that would live alike on the plane.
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

impl Judge<'_> {
    /// Halts as spent only when told to stop.
    fn in_space<T>(&self, work: impl FnOnce(&Space) -> Attempt<T>) -> Attempt<T> {
        let keep_going = |_| (self.keep_going)();
        let budget = Budget::new(Limits { time: std::time::Duration::MAX, ..Limits::default() }, &keep_going);
        let universe = Universe { rule: self.plan.rule, topology: self.plan.torus, ..Universe::default() };
        work(&Space::with_ticker(&universe, &budget, self.ticker.clone()))
    }

    /// The same rows, moved so that any two states that differ only in their place come out equal.
    pub fn in_standard_place(&self, rows: &[u32]) -> Box<[u32]> {
        let ([width, _], [shift_x, shift_y]) = (self.plan.size(), self.plan.shift());
        // Moving across a sideways shift would mix the rows; such states are only moved up and down.
        let moves =
            (0..rows.len()).flat_map(|up| (0..if shift_y == 0 { width } else { 1 }).map(move |left| (up, left)));
        let moved = |(up, left): (usize, u32)| {
            (up..up + rows.len()).map(move |y| {
                let (row, left) =
                    if y < rows.len() { (rows[y], left) } else { (rows[y - rows.len()], (left + shift_x) % width) };
                ((u64::from(row) << width | u64::from(row)) >> left) as u32 & u32::MAX >> (32 - width)
            })
        };
        moves.max_by(|&a, &b| moved(a).cmp(moved(b))).map(moved).into_iter().flatten().collect()
    }

    pub fn verdicts(&self, states: &[&[u32]]) -> Attempt<Vec<Verdict>> {
        let share = states.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let shares = states
            .par_chunks(share)
            .map(|states| self.in_space(|space| states.iter().map(|rows| self.verdict(space, rows)).collect()));
        Ok(shares.collect::<Attempt<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    }

    fn verdict(&self, space: &Space, rows: &[u32]) -> Attempt<Verdict> {
        let frame = Rect::sized(Point::ZERO, space.topology.size);
        let live = frame.points().filter(|cell| rows[cell.y as usize] >> cell.x & 1 == 1);
        let cells = live.collect::<Pattern>().moved(space.topology.anchor());
        if scattering::at_rest_apart(space, &cells)? {
            return Ok(Verdict::default());
        }
        let no_cycle = || Error::Failure("the sieve passed a state that does not recur".into());
        let orbit = Orbit::find(space, cells, LAST_SPAN.into())?.ok_or_else(no_cycle)?;
        let phases = true_phases(space, &orbit);
        // Under a flashing vacuum, objects that began in an odd generation are no more an agar than the others.
        let mut is_agar = true;
        for (parity, cells) in phases.iter().take(space.beat as usize).enumerate() {
            let cycle =
                Cycle { start: 0, cells: cells.clone(), period: orbit.period(), displacement: orbit.displacement };
            let period = cycle.exact_period(space).ok_or_else(no_cycle)?;
            let is_at_rest = parity > 0 && scattering::at_rest_apart(space, cells)?;
            // What is too much to take apart on so small a torus is no scattering.
            is_agar = is_agar
                && !is_at_rest
                && if_affordable(scattering::objects_of(space, cells, &cycle, period))?.flatten().is_none();
        }
        space.budget.check()?;

        let fields: Vec<Field> = phases.iter().map(|cells| Field::new(space.topology, cells)).collect();
        let keeps_torus = |turn: &&Orientation| match self.plan.shift() {
            [0, 0] => !turn.transpose || frame.max.x == frame.max.y,
            _ => [Orientation::UPRIGHT, Orientation::HALF_TURN].contains(turn),
        };
        // On a large torus the same scattering hardly ever comes up twice.
        let turns = space.symmetries.iter().filter(keeps_torus).filter(|_| is_agar || frame.area() <= SMALL_TORUS);
        let alike = turns.flat_map(|&turn| fields.iter().map(move |field| (field, turn)));
        let alike = alike.take(MOST_ALIKE).map(|(field, turn)| self.in_standard_place(&field.rows(turn)));
        Ok(Verdict { unit: is_agar.then(|| unit_of(space, &fields)).flatten(), alike: alike.collect() })
    }

    /// Describes an agar, and checks its period with the reference engine.
    pub fn confirmed(&self, unit: &Unit) -> Attempt<Find> {
        let [_, height, width, slide] = unit.shape;
        let shift = Point::new(if 2 * slide < width { -slide } else { width - slide }, 0);
        let topology = Topology { size: Point::new(width, height), edges: Edges::Torus { shift } };
        let cells =
            topology.board().points().zip(&unit.dead).filter(|(_, dead)| !**dead).map(|(cell, _)| cell).collect();
        let unit = Universe { rule: self.plan.rule, topology, cells, ..Universe::default() };
        let identity = self.in_space(|space| board::identify(&space.on(topology), self.resources, &unit.cells))?;

        let (mut reference, mut period) = (self.resources.start(EngineKind::Reference, &unit)?, 0u32);

        while period <= LAST_SPAN
            && (period == 0
                || (period % 2 == 1 && self.plan.rule.alternates())
                || reference.snapshot(Rect::EVERYTHING)?.cells != unit.cells)
        {
            reference.advance(1)?;
            period += 1;
        }
        if identity.period != Some(period.into()) {
            return Err(Error::Failure(format!(
                "the reference engine does not confirm an agar that was found on {topology}"
            ))
            .into());
        }
        Ok(Find { unit, identity, count: 0, first_soup: u64::MAX })
    }
}

/// Each phase as a soup could start with it. While the vacuum is live, an orbit holds the dead cells.
fn true_phases(space: &Space, orbit: &Orbit) -> Vec<Pattern> {
    let board = Pattern::filled(space.topology.board());
    let is_inverted = |generation: usize| space.rule.alternates() && generation % 2 == 1;
    let phases = orbit.phases.iter().enumerate();
    phases
        .map(
            |(generation, cells)| if is_inverted(generation) { cells.blend(&board, Blend::Xor) } else { cells.clone() },
        )
        .collect()
}

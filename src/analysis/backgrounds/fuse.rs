//! The fuse meter, for a finite pattern.
//!
//! The pattern's wick is made endless, from each end in turn, and that endless fuse is watched until it burns
//! steadily. The burn counts only if the real pattern has enough wick, and enough room, for a few periods of it.

use super::burning::{BurningWick, wick_orbit};
use super::wick::{Stretch, longest_stretch};
use crate::analysis::answer::identity::Burn;
use crate::analysis::budget::{Attempt, unless_given_up};
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::recording::Frames;
use crate::universe::{Pattern, Point, Topology, Universe};

/// A front must burn for this many periods to make a finite pattern a fuse.
const LEAST_PERIODS: u64 = 4;
/// Generations that a front gets to become steady, beyond those that its finite wick would last.
const GRACE: u64 = 4096;
/// A front that has taken more generations than this for each cell has gone out.
const SLOWEST: u64 = 256;

/// The burn of a finite fuse, whose `lifespan` may be known. If both ends burn, it is the faster one's.
pub fn measure_burn(context: &Context, cells: &Pattern, lifespan: Option<u64>) -> Attempt<Option<Burn>> {
    let Some(stretch) = longest_stretch(cells) else { return Ok(None) };
    let finite = context.universe(cells.clone(), 0);
    let fuse = FiniteFuse { plane: &context.on(Topology::PLANE), finite, stretch, lifespan };
    let forward = unless_given_up(fuse.burn_from(stretch.first, stretch.step))?.flatten();
    let backward = unless_given_up(fuse.burn_from(stretch.last, -stretch.step))?.flatten();

    let speed = |burn: &Burn| burn.displacement.reach() as f64 / burn.period as f64;
    let burns = [forward, backward].into_iter().flatten();
    Ok(burns.max_by(|a, b| speed(a).total_cmp(&speed(b)).then(a.period.cmp(&b.period))))
}

/// A finite pattern with a wick in it.
struct FiniteFuse<'a> {
    plane: &'a Context<'a>,
    finite: Universe,
    stretch: Stretch,
    lifespan: Option<u64>,
}

impl FiniteFuse<'_> {
    /// The burn of the end of the wick that is at `start`, and from which the wick goes on by `step`.
    fn burn_from(&self, start: i64, step: Point) -> Attempt<Option<Burn>> {
        let endless = self.finite.with_endless_wick(step, start)?;
        let Some(wick) = endless.background() else { return Ok(None) };
        let Some(orbit) = wick_orbit(self.plane, wick)? else { return Ok(None) };
        let mut burning = BurningWick::new(self.plane, &endless, wick, step)?;
        let growth = burning.run_until_steady(&orbit, |burning| self.is_hopeless(burning))?;
        let Some(burn) = burning.burn(&growth, &endless)? else { return Ok(None) };
        Ok(self.lasts_long_enough(&burning, &burn)?.then_some(burn))
    }

    /// Whether the endless fuse has gone on too long without becoming steady for the finite one to be a fuse.
    fn is_hopeless(&self, burning: &BurningWick) -> bool {
        let generation = burning.generation();
        if let Some(lifespan) = self.lifespan {
            return generation > 2 * lifespan + 128;
        }
        if generation <= GRACE {
            return false;
        }
        let burnt = burning.front_at(generation) - burning.front_at(0);
        let least_burnt = self.stretch.step.reach().max(((generation - GRACE) / SLOWEST) as i64);
        burnt < least_burnt || burnt > 2 * self.stretch.length()
    }

    /// Whether the pattern as it is burns steadily for [`LEAST_PERIODS`].
    fn lasts_long_enough(&self, burning: &BurningWick, burn: &Burn) -> Attempt<bool> {
        // The fuel for the last of those periods must be there when it is due.
        let steady_since = burning.steady_since(burn);
        let due = steady_since + (LEAST_PERIODS - 1) * burn.period;
        let advance = burning.way.along(burn.displacement);
        let front = burning.front_at(steady_since) + (LEAST_PERIODS - 1) as i64 * advance;
        let cells_when_due = self.plane.run(&self.finite, due)?.cells;
        let fuel = self.plane.run(&burn.endless, due)?.true_cells(burning.way.slab(front + 1, front + advance));
        if !cells_when_due.plane(0).includes(fuel.plane(0)) {
            return Ok(false);
        }

        // No edge may have got in the way.
        let grid = self.finite.topology;
        if grid.is_plane() {
            return Ok(true);
        }
        let unbounded = Universe { topology: Topology::PLANE, ..self.finite.clone() };
        Ok(cells_when_due == grid.wrap(&self.plane.run(&unbounded, due)?.cells))
    }
}

//! The fuse meter, for a finite pattern.

use super::burning::{Burning, after, wick_orbit};
use super::wick;
use crate::analysis::Burn;
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::space::Space;
use crate::engine::Resources;
use crate::universe::{Blend, Pattern, Point, Topology, Universe};

/// A front must burn for this many periods to make a finite pattern a fuse.
const LEAST_PERIODS: u64 = 4;
/// Generations that a front gets to become steady, beyond those that its finite wick would last.
const GRACE: u64 = 4096;
/// A front that has taken more generations than this for each cell has gone out.
const SLOWEST: u64 = 256;

/// The burn of a finite fuse, measured with its wick made endless. If both ends burn, it is the faster one's.
pub(in crate::analysis) fn of_finite(
    space: &Space,
    resources: &Resources,
    cells: &Pattern,
    lifespan: Option<u64>,
) -> Attempt<Option<Burn>> {
    let Some(stretch) = wick::longest_stretch(cells) else { return Ok(None) };
    let finite = space.universe(cells.clone(), 0);
    let mut burns = Vec::new();
    let is_hopeless = |generation: u64, burnt: i64| match lifespan {
        Some(lifespan) => generation > 2 * lifespan + 128,
        None if generation > GRACE => {
            let has_gone_out = burnt < stretch.step.reach().max(((generation - GRACE) / SLOWEST) as i64);
            has_gone_out || burnt > 2 * (stretch.last - stretch.first)
        }
        None => false,
    };
    for (step, start) in [(stretch.step, stretch.first), (-stretch.step, stretch.last)] {
        let endless = finite.with_endless_wick(step, start)?;
        let measure = || of_one_end(&space.on(Topology::PLANE), resources, [&finite, &endless], step, is_hopeless);
        burns.extend(space.budget.unless_given_up(measure)?.flatten());
    }
    let speed = |burn: &Burn| burn.displacement.reach() as f64 / burn.period as f64;
    Ok(burns.into_iter().max_by(|a, b| speed(a).total_cmp(&speed(b)).then(a.period.cmp(&b.period))))
}

fn of_one_end(
    space: &Space,
    resources: &Resources,
    [finite, endless]: [&Universe; 2],
    step: Point,
    is_hopeless: impl Fn(u64, i64) -> bool,
) -> Attempt<Option<Burn>> {
    let Some(wick) = endless.background.as_ref().map(|wick| wick_orbit(space, wick)).transpose()?.flatten() else {
        return Ok(None);
    };
    let mut burning = Burning::new(space, resources, endless, step)?;
    let growth = burning.steady(&wick, is_hopeless)?;
    let Some(burn) = burning.burn(&growth, endless)? else { return Ok(None) };

    // The fuel for the last of those periods must be there when it is due, in the pattern as it is.
    let since = burning.steady_since(&burn);
    let due = since + (LEAST_PERIODS - 1) * burn.period;
    let front = burning.fronts[since as usize] + (LEAST_PERIODS - 1) as i64 * burning.along(burn.displacement);
    let fuel = burning.slab(front + 1, front + burning.along(burn.displacement));
    let at_due = |universe: &Universe| after(space, resources, universe, due);
    let (reached, grid) = (at_due(finite)?, finite.topology);
    let has_fuel = at_due(endless)?.true_cells(fuel).blend(&reached.cells, Blend::AndNot).is_empty();
    // No edge may have got in the way.
    let is_free = grid.is_plane()
        || reached.cells == grid.wrap(&at_due(&Universe { topology: Topology::PLANE, ..finite.clone() })?.cells);
    Ok((has_fuel && is_free).then_some(burn))
}

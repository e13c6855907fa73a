//! Choosing how to identify a universe of two states, by its grid and its background.

use super::answer::identity::{Identity, Kind};
use super::backgrounds::{agar, endless_wick, fuse};
use super::budget::{Attempt, Budget, if_finished};
use super::finite::{board, plane};
use super::stepping::context::Context;
use super::subject::Subject;
use crate::engine::Resources;
use crate::error::Result;
use crate::universe::{Pattern, Universe};

/// The share of the time that may go on following a flaw in an agar, before the board itself is run.
const DAMAGE_SHARE: f64 = 0.25;

pub fn identify(universe: &Universe, resources: &Resources, budget: &Budget) -> Attempt<Identity> {
    let context = &Context::new(universe, resources, budget)?;
    match Subject::of(universe)? {
        Subject::Finite(flat) => Ok(identify_finite(context, flat.cells.plane(0))?),
        Subject::Agar(background) => {
            let of_unit = board::identify(&context.on(background.lattice), background.unit.plane(0))?;
            agar::identify_endless(of_unit, background, universe, resources, budget)
        }
        Subject::Wick { .. } => endless_wick::identify(context, universe),
    }
}

fn identify_finite(context: &Context, cells: &Pattern) -> Result<Identity> {
    let identity = if context.topology.is_finite() {
        identify_board(context, cells)?
    } else {
        Identity::or_unknown(plane::identify(context, cells), context.budget)?
    };
    Ok(identity.with_population(cells.population()))
}

fn identify_board(context: &Context, cells: &Pattern) -> Result<Identity> {
    let damage = context.budget.with_share(DAMAGE_SHARE, || agar::damage_on_torus(context, cells));
    let damage = if_finished(damage)?.flatten();
    let identity = Identity::or_unknown(cycle_and_burn(context, cells), context.budget)?;
    Ok(Identity { damage, ..identity })
}

/// The cycle that a board ends in, and its burn if it starts as a fuse that is clear of the edges.
fn cycle_and_burn(context: &Context, cells: &Pattern) -> Attempt<Identity> {
    let identity = board::identify(context, cells)?;
    let has_room = cells.bounds().is_some_and(|bounds| context.topology.board().encloses(bounds.grown(1)));
    if !has_room || identity.kind != Kind::Unstable {
        return Ok(identity);
    }
    let burn = fuse::measure_burn(context, cells, identity.lifespan)?;
    Ok(identity.with_burn(burn))
}

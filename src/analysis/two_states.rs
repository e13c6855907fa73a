//! Choosing how to identify a universe of two states, by its grid and its background.

use super::answer::identity::{Identity, Kind};
use super::backgrounds::{agar, endless_wick, fuse};
use super::budget::{Attempt, Budget, if_finished};
use super::finite::{board, plane};
use super::stepping::context::Context;
use super::stepping::recording::MOST_LEAVES;
use crate::engine::Resources;
use crate::error::{Result, bad_input};
use crate::universe::{Background, Pattern, Universe};

/// A disturbed agar on a board with more cells than this is not followed until the whole board repeats.
const LARGEST_FOLLOWED_AGAR: u128 = 1 << 20;
/// The share of the time that may go on following a flaw in an agar, before the board itself is run.
const DAMAGE_SHARE: f64 = 0.25;

pub fn identify(universe: &Universe, resources: &Resources, budget: &Budget) -> Attempt<Identity> {
    let context = &Context::new(universe, resources, budget);
    match endless_background(universe) {
        Some(wick) if wick.step.is_some() => endless_wick::identify(context, universe),
        Some(agar) => agar::identify_endless(context, agar, universe),
        None => Ok(identify_finite(context, universe)?),
    }
}

/// The background, if it has no end, or fills a board so vast that it might as well have none.
fn endless_background(universe: &Universe) -> Option<&Background> {
    let background = universe.background.as_ref()?;
    let topology = &universe.topology;
    let is_vast = topology.board().area() > LARGEST_FOLLOWED_AGAR;
    let is_endless = topology.is_plane() || (is_vast && background.fits(topology));
    (is_endless && !background.unit.is_empty()).then_some(background)
}

fn identify_finite(context: &Context, universe: &Universe) -> Result<Identity> {
    check_size(universe)?;
    let cells = &universe.flattened().cells;
    let mut identity = if universe.topology.is_finite() {
        identify_board(context, cells)?
    } else {
        Identity::or_unknown(plane::identify(context, cells), context.budget)?
    };
    identity.population = Some(cells.population());
    if cells.is_empty() && identity.kind == Kind::StillLife {
        identity.class = None;
    }
    Ok(identity)
}

fn check_size(universe: &Universe) -> Result<()> {
    let is_filled = universe.topology.is_finite() && (universe.soup.is_some() || universe.background.is_some());
    let leaves = if is_filled { universe.topology.board().squares(64).area() } else { universe.cells.leaves() };
    if leaves > MOST_LEAVES {
        return Err(bad_input!(
            "the pattern is too large to identify: the limit is an area of 32,768 x 32,768 with cells in it"
        ));
    }
    Ok(())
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

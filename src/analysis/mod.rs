//! What a pattern is or becomes, worked out from its cells. `docs/identify.md` defines every answer.

pub mod ancestry;
mod answer;
mod backgrounds;
mod budget;
pub mod death;
mod finite;
mod growing;
pub mod hunt;
mod objects;
mod stepping;

use std::cell::RefCell;

pub use answer::description::velocity;
pub use answer::identity::{Burn, Damage, Fate, Identity, Kind};
use backgrounds::{damage, endless_wick, fuse};
pub use budget::Limits;
use budget::{Attempt, Budget, if_affordable};
use finite::{board, plane};
pub use objects::census::{Sighting, Species};
pub use objects::classes::Class;
use stepping::recording;
use stepping::space::Space;

use crate::engine::Resources;
use crate::error::{Result, bad_input};
use crate::universe::{Background, Pattern, Universe};

/// A disturbed agar on a board with more cells than this is not followed until the whole board repeats.
const LARGEST_FOLLOWED_AGAR: u128 = 1 << 20;

/// Identifies a universe. `keep_going` is told how many generations have been seen. If it says no, or a limit is
/// reached, the answer is [`Kind::Unknown`].
///
/// ```
/// use agarium::analysis::{Limits, identify};
///
/// let r_pentomino = agarium::format::parse("b2o$2o$bo!")?.place()?.universe;
/// let identity = identify(&r_pentomino, &Default::default(), Limits::default(), &mut |_| true)?;
/// assert_eq!((identity.lifespan, identity.final_population), (Some(1103), Some(116)));
/// # Ok::<(), agarium::Error>(())
/// ```
pub fn identify(
    universe: &Universe,
    resources: &Resources,
    limits: Limits,
    keep_going: &mut dyn FnMut(u64) -> bool,
) -> Result<Identity> {
    universe.rule.check_plain("identifying")?;
    let keep_going = RefCell::new(keep_going);
    let keep_going = |generation| keep_going.borrow_mut()(generation);
    let budget = Budget::new(limits, &keep_going);
    let space = Space::new(universe, &budget);
    let is_endless = |background: &&Background| {
        let is_vast = universe.topology.board().area() > LARGEST_FOLLOWED_AGAR;
        let is_vacuum = background.unit.is_empty();
        !is_vacuum && (universe.topology.is_plane() || (is_vast && background.fits(&universe.topology)))
    };
    let answer = match universe.background.as_ref().filter(is_endless) {
        Some(wick) if wick.step.is_some() => endless_wick::identify(&space, resources, universe),
        Some(agar) => damage::identify_endless(&space, resources, agar, universe),
        None => identify_finite(&space, resources, universe),
    };
    Ok(if_affordable(answer)?.unwrap_or_else(|| Identity::unknown(budget.reached())))
}

fn identify_finite(space: &Space, resources: &Resources, universe: &Universe) -> Attempt<Identity> {
    let is_filled = universe.topology.is_finite() && (universe.soup.is_some() || universe.background.is_some());
    let leaves = if is_filled { universe.topology.board().squares(64).area() } else { universe.cells.leaves() };
    if leaves > recording::MOST_LEAVES {
        return Err(bad_input!(
            "the pattern is too large to identify: the limit is an area of 32,768 x 32,768 with cells in it"
        )
        .into());
    }
    let cells = &universe.flattened().cells;
    let answer = match universe.topology.is_finite() {
        true => identify_board(space, resources, cells),
        false => plane::identify(space, resources, cells),
    };
    let mut identity = if_affordable(answer)?.unwrap_or_else(|| Identity::unknown(space.budget.reached()));
    identity.population = Some(cells.population());
    identity.class.take_if(|_| cells.is_empty() && identity.kind == Kind::StillLife);
    Ok(identity)
}

fn identify_board(space: &Space, resources: &Resources, cells: &Pattern) -> Attempt<Identity> {
    let damage = if_affordable(space.budget.with_share(0.25, || damage::on_torus(space, resources, cells)))?.flatten();
    let has_room = cells.bounds().is_some_and(|bounds| space.topology.board().encloses(bounds.grown(1)));
    let cycle = board::identify(space, resources, cells).and_then(|identity| {
        let may_burn = has_room && identity.kind == Kind::Unstable;
        let burn = if may_burn { fuse::of_finite(space, resources, cells, identity.lifespan)? } else { None };
        Ok(identity.burning(burn))
    });
    let identity = if_affordable(cycle)?.unwrap_or_else(|| Identity::unknown(space.budget.reached()));
    Ok(Identity { damage, ..identity })
}

/// A common period of two things; absurdly long ones are capped, since nothing could be followed that far.
fn lcm(a: u64, b: u64) -> u64 {
    (a / num_integer::gcd(a, b)).saturating_mul(b).min(Limits::MAX_GENERATIONS)
}

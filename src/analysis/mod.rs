//! What a pattern is or becomes, worked out from its cells. `docs/identify.md` defines every answer.
//!
//! | Part | Question |
//! |---|---|
//! | `stepping` | What are the cells at some generation, and when do they come back? |
//! | `objects` | Has it settled, and into which still lifes, oscillators and ships? |
//! | `growing` | Is it a gun, a puffer or a wickstretcher? |
//! | `finite` | What is this finite pattern, on the plane or on a board? |
//! | `backgrounds` | What is this agar, wick or fuse, and what does damage do to it? |
//! | `many_states` | What is this pattern, under a rule that the proofs above do not hold for? |
//! | `answer` | How is all that said, in words and in JSON? |
//! | [`hunt`] | Which agars come from soups on a small torus? |
//! | [`ancestry`] | What could have led to this pattern? |
//! | [`death`] | When did it die out? |
//!
//! [`identify`] asks `live_cells` whether the universe is one of two states, and `subject` whether it is finite.
//! `two_states` then picks among the first five.

pub mod ancestry;
mod answer;
mod backgrounds;
mod budget;
pub mod death;
mod finite;
mod growing;
pub mod hunt;
mod live_cells;
mod many_states;
mod objects;
mod sets;
mod stepping;
mod subject;
mod two_states;

use std::cell::RefCell;

pub use answer::description::velocity;
pub use answer::identity::{Burn, Damage, Fate, Identity, Kind};
use budget::Budget;
pub use budget::Limits;
pub use objects::census::{Sighting, Species};
pub use objects::classes::Class;

use crate::engine::Resources;
use crate::error::{Result, bad_input};
use crate::universe::Universe;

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
    if universe.rule.is_3d() {
        return Err(bad_input!("identifying needs a rule with two dimensions, not {}", universe.rule));
    }
    // The budget is shared by every part of the work, so it cannot hold an `FnMut`.
    let keep_going = RefCell::new(keep_going);
    let keep_going = |generation| keep_going.borrow_mut()(generation);
    let budget = Budget::new(limits, &keep_going);
    let Some(live) = live_cells::as_two_states(universe)? else {
        return Identity::or_unknown(many_states::identify(universe, resources, &budget), &budget);
    };
    let identity = Identity::or_unknown(two_states::identify(&live, resources, &budget), &budget)?;
    live_cells::with_marks(identity, universe)
}

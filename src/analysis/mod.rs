//! What a pattern is or becomes, worked out from its cells. `docs/identify.md` defines every answer.
//!
//! | Part | Question |
//! |---|---|
//! | `stepping` | What are the cells at some generation, and when do they come back? |
//! | `objects` | Has it settled, and into which still lifes, oscillators and ships? |
//! | `growing` | Is it a gun, a puffer or a wickstretcher? |
//! | `finite` | What is this finite pattern, on the plane or on a board? |
//! | `backgrounds` | What is this agar, wick or fuse, and what does damage do to it? |
//! | `answer` | How is all that said, in words and in JSON? |
//! | [`hunt`] | Which agars come from soups on a small torus? |
//! | [`ancestry`] | What could have led to this pattern? |
//! | [`death`] | When did it die out? |

pub mod ancestry;
mod answer;
mod backgrounds;
mod budget;
pub mod death;
mod finite;
mod growing;
pub mod hunt;
mod objects;
mod sets;
mod stepping;
mod two_states;

use std::cell::RefCell;

pub use answer::description::velocity;
pub use answer::identity::{Burn, Damage, Fate, Identity, Kind};
use budget::Budget;
pub use budget::Limits;
pub use objects::census::{Sighting, Species};
pub use objects::classes::Class;

use crate::engine::Resources;
use crate::error::Result;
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
    universe.rule.check_plain("identifying")?;
    // The budget is shared by every part of the work, so it cannot hold an `FnMut`.
    let keep_going = RefCell::new(keep_going);
    let keep_going = |generation| keep_going.borrow_mut()(generation);
    let budget = Budget::new(limits, &keep_going);
    Identity::or_unknown(two_states::identify(universe, resources, &budget), &budget)
}

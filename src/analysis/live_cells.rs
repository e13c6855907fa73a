//! When a question about many states is really one about two.
//!
//! History, Super and Investigator are a two-state rule with marks. So long as no mark changes what lives, the live
//! cells follow that rule, and all that can be proved of two states holds for them.

use super::answer::identity::Identity;
use crate::error::{Result, bad_input};
use crate::rule::{BinaryRule, Rule};
use crate::universe::{Rect, Universe};

/// The two-state rule that `rule` is, or that it adds marks to. A `job` that needs one refuses any other.
pub fn rule_without_marks(rule: &Rule, job: &str) -> Result<BinaryRule> {
    match rule.base() {
        Some(&base) if rule.follows_base(1) && !rule.has_two_sides() => Ok(base),
        _ => Err(bad_input!(
            "{job} needs a rule like B3/S23 (two states, two dimensions, range 1 and no rule file), or its History, \
             Super or Investigator, not {rule}"
        )),
    }
}

/// The universe under a two-state rule, if that is all that there is to it.
pub fn as_two_states(universe: &Universe) -> Result<Option<Universe>> {
    // Colours change nothing either, but they count: cells may be back in place before they are back in colour.
    if universe.rule.has_two_sides() && universe.states()?.iter().any(|&state| state != 1) {
        return Ok(None);
    }
    universe.live_part()
}

/// The answer for the live cells of `marked`, with its endless fuse put back under the rule and the marks of `marked`.
pub fn with_marks(mut identity: Identity, marked: &Universe) -> Result<Identity> {
    if let Some(burn) = &mut identity.burn
        && burn.endless.rule != marked.rule
    {
        let is_endless_already = marked.background().is_some_and(|wick| wick.is_wick() && !wick.unit.is_empty());
        burn.endless = if is_endless_already { marked.clone() } else { remarked(&burn.endless, marked)? };
    }
    Ok(identity)
}

/// An `endless` fuse of two states, with each mark of the finite one whose cell is as live or dead as it was.
fn remarked(endless: &Universe, finite: &Universe) -> Result<Universe> {
    let endless = endless.under_rule(finite.rule.clone())?;
    let marked = finite.true_cells(Rect::EVERYTHING);
    let unmarked = endless.region(marked.bounds().unwrap_or_default())?;
    // Past the end of the finite wick, the endless one has other cells.
    let changed = unmarked.xor(&marked.lowest_planes(1)).occupied();
    let wanted = unmarked.overlaid(&marked.without(&changed));
    Ok(endless.with_cells(endless.cells.xor(&unmarked.xor(&wanted))))
}

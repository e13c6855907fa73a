//! Changes to cells, as values. Every edit comes down to a list of these.

use super::{Blend, Cells, Pattern, Rect, Topology};
use crate::error::{Result, bad_input};
use crate::rule::{Rule, State};

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Each cell under `mask` takes the state that it has in `states`, which may be 0. `states` lie within the mask.
    Set { mask: Pattern, states: Cells },
    /// Under each of these cells, an empty cell takes its state, and any other cell is emptied.
    Toggle(Cells),
    /// The cells under `mask` that are in the state `from` go to the state `to`.
    Replace { mask: Pattern, from: State, to: State },
}

/// What an engine does to one plane, as part of a [`Change`].
#[derive(Debug, Clone)]
pub struct PlaneEdit {
    pub plane: usize,
    pub cells: Pattern,
    pub blend: Blend,
}

impl Change {
    /// Puts these cells down, and leaves those between them as they are.
    pub fn paint(states: impl Into<Cells>) -> Self {
        let states = states.into();
        Self::Set { mask: states.occupied(), states }
    }

    pub fn fill(mask: Pattern, state: State) -> Self {
        Self::Set { states: Cells::in_state(&mask, state), mask }
    }

    pub fn clear(mask: Pattern) -> Self {
        Self::fill(mask, 0)
    }

    pub fn toggle(states: impl Into<Cells>) -> Self {
        Self::Toggle(states.into())
    }

    /// A rectangle around the cells that it may change, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Set { mask, .. } | Self::Replace { mask, .. } => mask.bounds(),
            Self::Toggle(states) => states.bounds(),
        }
    }

    /// The memory that it takes, at most.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Set { mask, states } if states.planes() == std::slice::from_ref(mask) => mask.bytes(),
            Self::Set { mask, states } => mask.bytes() + states.bytes(),
            Self::Toggle(states) => states.bytes(),
            Self::Replace { mask, .. } => mask.bytes(),
        }
    }

    /// The same change somewhere else. `place` moves, turns, crops or wraps cells, whatever their states are.
    pub fn placed(&self, place: impl Fn(&Cells) -> Cells) -> Self {
        let place_mask = |mask: &Pattern| place(&mask.clone().into()).occupied();
        match self {
            Self::Set { mask, states } => Self::Set { mask: place_mask(mask), states: place(states) },
            Self::Toggle(states) => Self::Toggle(place(states)),
            Self::Replace { mask, from, to } => Self::Replace { mask: place_mask(mask), from: *from, to: *to },
        }
    }

    /// The change on the board, where it may have lain across seams or past the edge.
    pub fn wrapped(&self, topology: &Topology) -> Result<Self> {
        let allowed = self.placed(|cells| cells.crop(Rect::ALLOWED));
        topology.check_laps(allowed.bounds().unwrap_or_default())?;
        Ok(allowed.placed(|cells| topology.wrap(cells)))
    }

    /// Refuses a state that `rule` does not have.
    pub fn check_states(&self, rule: &Rule) -> Result<()> {
        match self {
            Self::Set { states, .. } | Self::Toggle(states) => check_states(states, rule),
            Self::Replace { to, .. } => check_state(*to, rule),
        }
    }

    /// What becomes of `cells`.
    pub fn applied_to(&self, cells: &Cells) -> Cells {
        match self {
            Self::Set { mask, states } => cells.without(mask).overlaid(states),
            Self::Toggle(states) => cells.without(&states.occupied()).overlaid(&states.without(&cells.occupied())),
            Self::Replace { mask, from, to } => {
                let chosen = match from {
                    0 => mask.blend(&cells.occupied(), Blend::AndNot),
                    _ => cells.with_state(*from).common(mask),
                };
                Self::fill(chosen, *to).applied_to(cells)
            }
        }
    }

    /// The change as edits of a universe's `planes`, to be made in order. `read` gives the true cells of a rectangle,
    /// and is called only if the outcome depends on them.
    pub fn plane_edits(&self, planes: usize, read: impl FnOnce(Rect) -> Result<Cells>) -> Result<Vec<PlaneEdit>> {
        let mut edits = Vec::new();
        match self {
            Self::Set { mask, states } => {
                for plane in 0..planes {
                    let set = states.plane(plane).clone();
                    let is_whole_mask = set.population() == mask.population();
                    if !is_whole_mask {
                        edits.push(PlaneEdit { plane, cells: mask.blend(&set, Blend::AndNot), blend: Blend::AndNot });
                    }
                    edits.push(PlaneEdit { plane, cells: set, blend: Blend::Or });
                }
            }
            Self::Toggle(states) if planes == 1 => edits.extend(PlaneEdit::xor(states)),
            Self::Toggle(_) | Self::Replace { .. } => {
                let before = read(self.bounds().unwrap_or_default())?;
                edits.extend(PlaneEdit::xor(&before.xor(&self.applied_to(&before))));
            }
        }
        edits.retain(|edit| !edit.cells.is_empty());
        Ok(edits)
    }
}

impl PlaneEdit {
    /// The edits that combine a universe with a difference, as [`Cells::xor`] does.
    pub fn xor(difference: &Cells) -> impl Iterator<Item = Self> {
        let planes = difference.planes().iter().cloned().enumerate();
        planes.map(|(plane, cells)| Self { plane, cells, blend: Blend::Xor })
    }
}

fn check_state(state: State, rule: &Rule) -> Result<()> {
    if usize::from(state) >= rule.states() {
        return Err(bad_input!("a cell has state {state}, but {rule} has only the states 0 to {}", rule.states() - 1));
    }
    Ok(())
}

/// Refuses cells in a state that `rule` does not have.
pub fn check_states(cells: &Cells, rule: &Rule) -> Result<()> {
    if 1 << cells.planes().len() <= rule.states() {
        return Ok(());
    }
    check_state(cells.states().pop().unwrap_or(0), rule)
}

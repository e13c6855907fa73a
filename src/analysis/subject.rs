//! What there is to identify in a universe.

use super::stepping::recording::MOST_LEAVES;
use crate::error::{Result, bad_input};
use crate::universe::{Background, Point, Universe};

/// A disturbed agar on a board with more cells than this is not followed until the whole board repeats.
const LARGEST_FOLLOWED_AGAR: u128 = 1 << 20;

pub enum Subject<'a> {
    /// The universe with whatever filled its board turned into ordinary cells.
    Finite(Universe),
    /// It has no end, or fills a board so vast that it might as well have none.
    Agar(&'a Background),
    Wick {
        wick: &'a Background,
        step: Point,
    },
}

impl<'a> Subject<'a> {
    pub fn of(universe: &'a Universe) -> Result<Self> {
        let topology = &universe.topology;
        if let Some(background) = universe.background()
            && !background.unit.is_empty()
        {
            let is_vast = topology.board().area() > LARGEST_FOLLOWED_AGAR;
            if topology.is_plane() || (is_vast && background.fits(topology)) {
                return Ok(match background.step() {
                    Some(step) => Self::Wick { wick: background, step },
                    None => Self::Agar(background),
                });
            }
        }

        let is_filled = topology.is_finite() && !universe.fill.is_vacuum();
        let leaves = if is_filled { topology.board().squares(64).area() } else { universe.cells.leaves() };
        if leaves > MOST_LEAVES {
            return Err(bad_input!(
                "the pattern is too large to identify: the limit is an area of 32,768 x 32,768 with cells in it"
            ));
        }
        // On the plane, a background can only be an empty one here.
        Ok(Self::Finite(Universe { fill: Default::default(), ..universe.flattened() }))
    }
}

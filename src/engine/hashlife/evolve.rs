//! The recursion.

use super::base::{BaseCase, Generations};
use super::nodes::{EMPTY, Id, LEAF_LEVEL, Nodes, is_restless};
use super::patch::PATCH_LEVEL;
use super::square::{Square, inner};
use super::watch::{Halt, Watch};

/// One step of `1 << exponent` generations.
pub struct Step<'a, 'b> {
    pub nodes: &'a mut Nodes,
    pub base_case: &'a mut BaseCase,
    pub exponent: u32,
    /// Whether it starts from an odd generation, which only a step of one generation may.
    pub is_odd: bool,
    pub watch: Watch<'b>,
}

impl Step<'_, '_> {
    fn brute_force(&mut self, leaves: [Id; 4], count: u32) -> Id {
        self.base_case.advance(self.nodes, leaves, Generations { count, is_first_odd: self.is_odd })
    }

    /// The middle of a square, after the step or a quarter of its side, whichever is less.
    pub fn middle_of(&mut self, Square { id, level, centre }: Square) -> Result<Square, Halt> {
        let id = if self.nodes.has_patches() {
            self.recall::<PATCH_LEVEL>(id, level)?
        } else {
            self.recall::<LEAF_LEVEL>(id, level)?
        };
        Ok(Square { id, level: level - 1, centre })
    }

    /// `BOTTOM` is the level of the smallest squares.
    #[inline(always)]
    fn recall<const BOTTOM: u32>(&mut self, id: Id, level: u32) -> Result<Id, Halt> {
        let stride = if self.is_odd { u32::MAX } else { self.exponent.min(level - 2) + 1 };
        let branch = self.nodes.branch(id);
        if branch.stride == stride || id == EMPTY {
            return Ok(branch.result);
        }
        let result = self.compute::<BOTTOM>(branch.children, level)?;
        self.nodes.remember(id, result, stride);
        Ok(result)
    }

    /// The middle, as it is now, of the square of this level that four quarters make.
    #[inline(always)]
    fn middle<const BOTTOM: u32>(&mut self, quarters: [Id; 4], level: u32) -> Id {
        if level == BOTTOM + 1 { self.brute_force(quarters, 0) } else { self.nodes.join(inner(self.nodes, quarters)) }
    }

    /// Nine overlapping squares of half the size give their middles, half the step on. Those make four more squares,
    /// whose middles make the result. In a step that is shorter than the square allows, the nine are not advanced.
    fn compute<const BOTTOM: u32>(&mut self, children: [Id; 4], level: u32) -> Result<Id, Halt> {
        if BOTTOM == PATCH_LEVEL && !is_restless(children) {
            return Ok(self.middle::<BOTTOM>(children, level));
        }
        if level == BOTTOM + 1 {
            return Ok(self.brute_force(children, 1 << self.exponent.min(level - 2)));
        }
        // Arrays are written out here because their `map` is not inlined.
        let quarter = |index: usize| self.nodes.branch(children[index]).children;
        let [nw, ne, sw, se] = [quarter(0), quarter(1), quarter(2), quarter(3)];
        #[rustfmt::skip]
        let overlapping = [
            nw,                           [nw[1], ne[0], nw[3], ne[2]], ne,
            [nw[2], nw[3], sw[0], sw[1]], [nw[3], ne[2], sw[1], se[0]], [ne[2], ne[3], se[0], se[1]],
            sw,                           [sw[1], se[0], sw[3], se[2]], se,
        ];
        let mut nine = [EMPTY; 9];
        if self.exponent >= level - 2 {
            [nine[0], nine[2], nine[6], nine[8]] = children;
            [nine[1], nine[3], nine[4], nine[5], nine[7]] =
                self.nodes.join_all([overlapping[1], overlapping[3], overlapping[4], overlapping[5], overlapping[7]]);
            for id in &mut nine {
                *id = self.recall::<BOTTOM>(*id, level - 1)?;
            }
        } else {
            for (id, quarters) in nine.iter_mut().zip(overlapping) {
                *id = self.middle::<BOTTOM>(quarters, level - 1);
            }
        }
        let square = |at: usize| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]];
        let mut four = self.nodes.join_all([square(0), square(1), square(3), square(4)]);
        for id in &mut four {
            *id = self.recall::<BOTTOM>(*id, level - 1)?;
        }
        self.watch.tick(|| self.nodes.bytes())?;
        Ok(self.nodes.join(four))
    }
}

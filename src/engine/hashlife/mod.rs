//! Gosper's HashLife.
//!
//! The plane is a quadtree in which each distinct square is stored once. Nothing outside a square of side 2^n can
//! reach its middle half within 2^(n-2) generations, so that future is a function of the square alone, and is
//! remembered with it. It is put together from the futures of 13 overlapping squares of half the size. A pattern
//! that repeats itself in space or time meets the same squares again, and then costs nothing.
//!
//! The recursion stops at 64 x 64, where vector instructions are quicker than 13 more lookups. Under a rule tree it goes
//! on down to 8 x 8.

mod base;
mod census;
mod convert;
mod evolve;
mod index;
mod nodes;
mod patch;

use std::array;

use foldhash::HashMap;
use num_bigint::{BigInt, BigUint};

use self::base::BaseCase;
use self::evolve::{Halt, Step, inner};
use self::nodes::{EMPTY, Id, LEAF_LEVEL, Nodes};
use super::allowance::{Allowance, NEGLIGIBLE};
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Blend, Cells, Census, Fill, Pattern, PlaneEdit, Point, Rect, Topology, Universe};

/// The least level of the root, whose children are then branches.
const LEAST_LEVEL: u32 = LEAF_LEVEL + 2;
/// A square of this level about any allowed cell holds all the others.
const COORDINATE_LEVEL: u32 = 59;
/// Keeps the recursion well within a thread's stack, and allows some 10^600 generations.
const MOST_LEVELS: u32 = 2048;
/// Ids have 30 bits, and there are at least 32 bytes to each.
const MOST_BYTES: u64 = 32 << 30;
/// A node may take this many times as much as part of a pattern, as when it is the branch above one small leaf.
const MOST_EXPANSION: u64 = 24;

/// A copy of the cells may take a third of the room. The nodes have half, and the rest is for the tables that make
/// the copy and write it out.
const ROOM_PER_COPY: u64 = 3;
/// A step of at most 2 to this power is not split to get nearer to the memory limit.
const SHORT_EXPONENT: u32 = 4;

pub struct HashLife {
    rule: Rule,
    generation: BigUint,
    base_case: BaseCase,
    nodes: Nodes,
    root: Id,
    level: u32,
    /// The corner of the root's south-east quarter.
    centre: Point,
    allowance: Allowance,
    /// At least what the cells would take as a pattern.
    most_copy_bytes: u64,
    /// Steps are at most 2 to this power. It falls when a step does not fit in memory.
    largest_exponent: u32,
}

impl HashLife {
    pub fn check_runs(universe: &Universe) -> Result<()> {
        if universe.rule.ranged().is_some() {
            return Err(Error::Unsupported("hashlife cannot run Larger than Life; use the cpu or gpu engine".into()));
        }
        let what = match (universe.topology.is_plane(), &universe.fill) {
            (true, Fill::Vacuum) => return Ok(()),
            (true, _) => "an endless agar or wick",
            (false, _) => "a bounded grid",
        };
        Err(Error::Unsupported(format!(
            "hashlife runs only on the empty plane, not on {what}; use the cpu or gpu engine"
        )))
    }

    pub fn new(universe: &Universe, allowance: Allowance) -> Result<Self> {
        Self::check_runs(universe)?;
        let rule = universe.rule.clone();
        let base_case =
            BaseCase::new(&rule).ok_or_else(|| Error::Unsupported(format!("hashlife cannot run {rule}")))?;
        let trees = universe.cells.trees();
        let level = trees.level;
        debug_assert!(level >= LEAST_LEVEL);
        let mut nodes = base_case.empty_nodes(rule.planes());
        let mut root = EMPTY;
        for (plane, tree) in trees.planes.iter().enumerate() {
            let cells = nodes.import(tree.as_ref(), plane, &mut HashMap::default());
            root = nodes.blend(root, cells, level, Blend::Or, &mut HashMap::default());
        }
        let mut engine = Self {
            rule,
            generation: universe.generation.clone(),
            base_case,
            root,
            nodes,
            level,
            centre: trees.corner.map(|n| n + (1 << (level - 1))),
            allowance,
            most_copy_bytes: 0,
            largest_exponent: MOST_LEVELS,
        };
        engine.check_room_for_copy(engine.root, level, engine.nodes.bytes())?;
        Ok(engine)
    }

    /// Fails if the square `root` could not be saved within the memory limit. `added` bytes of nodes are new since the
    /// last check. The nodes are only walked when they might matter.
    fn check_room_for_copy(&mut self, root: Id, level: u32, added: u64) -> Result<()> {
        let check = |bytes: u64| match bytes {
            ..NEGLIGIBLE => Ok(()),
            _ => self.allowance.check(EngineKind::Hashlife, bytes.saturating_mul(ROOM_PER_COPY)).map(drop),
        };
        self.most_copy_bytes = self.most_copy_bytes.saturating_add(added.saturating_mul(MOST_EXPANSION));
        if check(self.most_copy_bytes).is_err() {
            self.most_copy_bytes = self.nodes.exported_bytes(root, level);
            check(self.most_copy_bytes)?;
        }
        Ok(())
    }

    /// A square of twice the side with this one in its middle.
    fn surround(&mut self, id: Id) -> Id {
        let children = self.nodes.branch(id).children;
        let children = array::from_fn(|index| {
            self.nodes.join(array::from_fn(|at| if at == 3 - index { children[index] } else { EMPTY }))
        });
        self.nodes.join(children)
    }

    fn grow_to(&mut self, level: u32) {
        while self.level < level {
            self.root = self.surround(self.root);
            self.level += 1;
        }
    }

    fn middle(&mut self, id: Id) -> Id {
        self.nodes.join(inner(&self.nodes, self.nodes.branch(id).children))
    }

    fn shrink(&mut self) {
        while self.level > LEAST_LEVEL {
            let middle = self.middle(self.root);
            if self.surround(middle) != self.root {
                break;
            }
            self.root = middle;
            self.level -= 1;
        }
    }

    fn step(&mut self, exponent: u32, keep_going: &mut KeepGoing) -> Result<(), Halt> {
        // With the cells in the middle quarter each way, they cannot leave the middle half in an eighth of the side.
        self.shrink();
        self.grow_to((self.level + 2).max(exponent + 3));
        let memory_limit = self.limit();
        let mut step = Step {
            nodes: &mut self.nodes,
            base_case: &mut self.base_case,
            exponent,
            is_odd: self.generation.bit(0) && self.rule.alternates(),
            memory_limit,
            keep_going,
            computed: 0,
        };
        let before = step.nodes.bytes();
        let next = step.result(self.root, self.level);
        let added = self.nodes.bytes() - before;
        // The nodes of a step that was given up may become part of the next one's result.
        let next = next.inspect_err(|_| self.most_copy_bytes += added * MOST_EXPANSION)?;
        self.check_room_for_copy(next, self.level - 1, added).map_err(|_| Halt::TooLargeToSave)?;
        self.root = next;
        self.level -= 1;
        self.generation += BigUint::from(1u32) << exponent;
        Ok(())
    }

    /// The most bytes for nodes. The other half of the room is for a table to grow into, or for a copy of the cells.
    fn limit(&self) -> u64 {
        (self.allowance.room(2 * self.nodes.bytes()) / 2).min(MOST_BYTES)
    }

    /// The next step on the way to `target` is 2 to this power. Small steps come first, while the pattern is small.
    fn exponent_towards(&self, target: &BigUint) -> u32 {
        let mut left = target - &self.generation;
        if self.rule.alternates() {
            // Odd generations have another rule, so long steps must start from even ones, and an odd one comes last.
            if self.generation.bit(0) {
                return 0;
            }
            left.set_bit(0, false);
        }
        (left.trailing_zeros().unwrap_or(0) as u32).min(self.largest_exponent)
    }

    /// The x, y, width and height of the cells of a square that is where the root is.
    fn bounds_of(&self, id: Id) -> Option<[BigInt; 4]> {
        let [left, top, width, height] = self.nodes.bounds(id, self.level)?;
        let half = BigInt::from(1) << (self.level - 1);
        Some([self.centre.x - &half + left, self.centre.y - &half + top, width, height])
    }

    /// Drops what the current generation does not need, and its results too if they would leave little room.
    fn collect(&mut self) {
        let limit = self.limit();
        self.root = self.nodes.collect(self.root, true);
        if self.nodes.bytes() > limit / 2 {
            self.root = self.nodes.collect(self.root, false);
        }
    }
}

/// The rectangle with this x, y, width and height, cut short at [`Rect::FAR`].
fn clamped([x, y, width, height]: [BigInt; 4]) -> Rect {
    let near = |n: &BigInt| i64::try_from(n.clamp(&(-Rect::FAR).into(), &Rect::FAR.into())).unwrap_or_default();
    Rect { min: Point::new(near(&x), near(&y)), max: Point::new(near(&(x + width)), near(&(y + height))) }
}

impl Engine for HashLife {
    fn kind(&self) -> EngineKind {
        EngineKind::Hashlife
    }

    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn topology(&self) -> Topology {
        Topology::PLANE
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, generation: &BigUint, mut keep_going: KeepGoing) -> Result<()> {
        if (generation - self.generation().min(generation)).bits() > u64::from(MOST_LEVELS) {
            return Err(bad_input!("hashlife runs at most 2^{MOST_LEVELS} generations at a time"));
        }
        let mut has_just_collected = false;
        while self.generation < *generation {
            let exponent = self.exponent_towards(generation);
            let before = self.nodes.bytes();
            let outcome = if before > self.limit() { Err(Halt::Full) } else { self.step(exponent, &mut keep_going) };
            match outcome {
                Ok(()) => {
                    has_just_collected = false;
                    let is_roomy = self.nodes.bytes() - before < self.limit() / 8;
                    self.largest_exponent += u32::from(is_roomy && exponent == self.largest_exponent);
                }
                Err(Halt::Stopped) => break,
                Err(Halt::Full) if self.nodes.bytes() <= self.limit() => {}
                Err(Halt::Full) if has_just_collected && exponent == 0 => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, 2 * self.nodes.bytes()));
                }
                Err(Halt::TooLargeToSave) if exponent <= SHORT_EXPONENT => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, ROOM_PER_COPY * self.most_copy_bytes));
                }
                Err(Halt::TooLargeToSave) => self.largest_exponent = exponent / 2,
                Err(Halt::Full) => {
                    self.collect();
                    has_just_collected = true;
                    self.largest_exponent = exponent / 2;
                }
            }
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn edit_plane(&mut self, PlaneEdit { plane, cells, blend }: &PlaneEdit) -> Result<()> {
        self.grow_to(COORDINATE_LEVEL);
        let tree = cells.square(self.centre.map(|n| n - (1 << (COORDINATE_LEVEL - 1))), COORDINATE_LEVEL);
        let new = self.nodes.import(tree.as_ref(), *plane, &mut HashMap::default());
        self.most_copy_bytes += cells.bytes();
        let new = (COORDINATE_LEVEL..self.level).fold(new, |id, _| self.surround(id));
        self.root = self.nodes.blend(self.root, new, self.level, *blend, &mut HashMap::default());
        Ok(())
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.shrink();
        let level = self.level.min(COORDINATE_LEVEL);
        let id = (level..self.level).fold(self.root, |id, _| self.middle(id));
        let corner = self.centre.map(|n| n - (1 << (level - 1)));
        let export = |plane: usize| {
            let tree = self.nodes.export_within(id, level, plane, within.moved(-corner), &mut HashMap::default());
            Pattern::from_tree(tree, level, corner)
        };
        let cells = Cells::from_planes((0..self.nodes.planes()).map(export).collect());
        let is_too_far = level < self.level || cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds));
        if within == Rect::EVERYTHING && is_too_far {
            return Err(bad_input!(
                "the pattern has passed the coordinate limit of ±10^17; only a region within that can be saved"
            ));
        }
        Ok(Universe { generation: self.generation.clone(), ..Universe::plane(self.rule.clone(), cells) })
    }

    fn census(&mut self) -> Result<Census> {
        self.shrink();
        let counted_planes = self.rule.counted_planes();
        let counted = self.nodes.lowest_planes(self.root, self.level, counted_planes, &mut HashMap::default());
        let mut states = self.nodes.count_states(self.root, self.level);
        let is_counted = |state: usize| state % (1 << counted_planes) != 0;
        let population =
            states.iter().enumerate().filter(|&(state, _)| is_counted(state)).map(|(_, count)| count).sum();
        states.truncate(if self.rule.has_many_states() { self.rule.states() } else { 0 });
        let has_marks = counted_planes < self.rule.planes();
        let marked_bounds = if has_marks { self.bounds_of(self.root).map(clamped) } else { None };
        Ok(Census { population, bbox: self.bounds_of(counted), states, marked_bounds })
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        Ok(None)
    }

    fn cell_updates(&self) -> Option<u128> {
        None
    }

    fn memory(&self) -> u64 {
        self.nodes.bytes()
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.allowance.limit = bytes;
    }

    fn set_memory_beside(&mut self, bytes: u64) {
        self.allowance.beside = bytes;
    }
}

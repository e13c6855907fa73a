//! Gosper's HashLife.
//!
//! The plane is a quadtree in which each distinct square is stored once. Nothing outside a square of side 2^n can
//! reach its middle half within 2^(n-2) generations, so that future is a function of the square alone, and is
//! remembered with it. It is put together from the futures of 13 overlapping squares of half the size. A pattern
//! that repeats itself in space or time meets the same squares again, and then costs nothing.
//!
//! The recursion stops at 64 x 64, where vector instructions are quicker than 13 more lookups.

mod base;
mod convert;
mod evolve;
mod nodes;

use std::array;

use foldhash::HashMap;
use num_bigint::{BigInt, BigUint};

use self::evolve::{Halt, Step, inner};
use self::nodes::{EMPTY, Id, LEAF_LEVEL, Nodes};
use super::allowance::{Allowance, NEGLIGIBLE};
use super::simd::{self, Row, Stepper};
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, bad_input};
use crate::universe::{Blend, Census, Pattern, Point, Rect, Universe};

/// The least level of the root, whose children are then branches.
const LEAST_LEVEL: u32 = LEAF_LEVEL + 2;
/// A square of this level about any allowed cell holds all the others.
const COORDINATE_LEVEL: u32 = 59;
/// Keeps the recursion well within a thread's stack, and allows some 10^600 generations.
const MOST_LEVELS: u32 = 2048;
/// Ids have 31 bits, and there are at least 32 bytes to each.
const MOST_BYTES: u64 = 32 << 30;
/// A node may take this many times as much as part of a pattern, as when it is the branch above one small leaf.
const MOST_EXPANSION: u64 = 24;

/// A copy of the cells may take a third of the room. The nodes have half, and the rest is for the tables that make
/// the copy and write it out.
const ROOM_PER_COPY: u64 = 3;
/// A step of at most 2 to this power is not split to get nearer to the memory limit.
const SHORT_EXPONENT: u32 = 4;

pub struct HashLife {
    /// The rule and generation.
    shape: Universe,
    stepper: Stepper,
    /// Whether odd generations have another rule, so that long steps must start from even ones.
    alternates: bool,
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
        let what = match (universe.topology.is_plane(), &universe.background) {
            _ if universe.rule.variation().is_some() => {
                return Err(Error::Unsupported(format!("HashLife cannot run {}", universe.rule)));
            }
            (true, None) => return Ok(()),
            (true, Some(_)) => "an endless agar or wick",
            (false, _) => "a bounded grid",
        };
        Err(Error::Unsupported(format!(
            "hashlife runs only on the empty plane, not on {what}; use the cpu or gpu engine"
        )))
    }

    pub fn new(universe: &Universe, allowance: Allowance) -> Result<Self> {
        Self::check_runs(universe)?;
        let (tree, level, corner) = universe.cells.tree();
        debug_assert!(level >= LEAST_LEVEL);
        let mut nodes = Nodes::default();
        let mut engine = Self {
            shape: Universe { cells: Pattern::default(), ..universe.clone() },
            stepper: Stepper::new(&universe.rule),
            alternates: universe.rule.phases()[0] != universe.rule.phases()[1],
            root: nodes.import(tree.as_ref(), &mut HashMap::default()),
            nodes,
            level,
            centre: corner.map(|n| n + (1 << (level - 1))),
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
            (self.root, self.level) = (self.surround(self.root), self.level + 1);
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
            (self.root, self.level) = (middle, self.level - 1);
        }
    }

    fn step(&mut self, exponent: u32, keep_going: &mut KeepGoing) -> Result<(), Halt> {
        // With the cells in the middle quarter each way, they cannot leave the middle half in an eighth of the side.
        self.shrink();
        self.grow_to((self.level + 2).max(exponent + 3));
        let memory_limit = self.limit();
        let mut step = Step {
            nodes: &mut self.nodes,
            simd: simd::level(),
            stepper: &self.stepper,
            registers: vec![Row::default(); self.stepper.registers()],
            exponent,
            odd: self.shape.generation.bit(0) && self.alternates,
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
        self.shape.generation += BigUint::from(1u32) << exponent;
        Ok(())
    }

    /// The most bytes for nodes. The other half of the room is for a table to grow into, or for a copy of the cells.
    fn limit(&self) -> u64 {
        (self.allowance.room(2 * self.nodes.bytes()) / 2).min(MOST_BYTES)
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

impl Engine for HashLife {
    fn kind(&self) -> EngineKind {
        EngineKind::Hashlife
    }

    fn generation(&self) -> &BigUint {
        &self.shape.generation
    }

    fn advance_to(&mut self, generation: &BigUint, mut keep_going: KeepGoing) -> Result<()> {
        if (generation - self.generation().min(generation)).bits() > u64::from(MOST_LEVELS) {
            return Err(bad_input!("hashlife runs at most 2^{MOST_LEVELS} generations at a time"));
        }
        let mut collected = false;
        while self.shape.generation < *generation {
            // Small steps come first, while the pattern is small.
            let left = generation - &self.shape.generation;
            let exponent = match (self.alternates, self.shape.generation.bit(0)) {
                (true, true) => 0,
                (true, false) => (left >> 1u32).trailing_zeros().map_or(0, |zeros| zeros + 1),
                (false, _) => left.trailing_zeros().unwrap_or(0),
            };
            let exponent = (exponent as u32).min(self.largest_exponent);
            let before = self.nodes.bytes();
            let outcome = if before > self.limit() { Err(Halt::Full) } else { self.step(exponent, &mut keep_going) };
            match outcome {
                Ok(()) => {
                    collected = false;
                    let is_roomy = self.nodes.bytes() - before < self.limit() / 8;
                    self.largest_exponent += u32::from(is_roomy && exponent == self.largest_exponent);
                }
                Err(Halt::Stopped) => break,
                Err(Halt::Full) if self.nodes.bytes() <= self.limit() => {}
                Err(Halt::Full) if collected && exponent == 0 => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, 2 * self.nodes.bytes()));
                }
                Err(Halt::TooLargeToSave) if exponent <= SHORT_EXPONENT => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, ROOM_PER_COPY * self.most_copy_bytes));
                }
                Err(Halt::TooLargeToSave) => self.largest_exponent = exponent / 2,
                Err(Halt::Full) => {
                    self.collect();
                    (collected, self.largest_exponent) = (true, exponent / 2);
                }
            }
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        self.grow_to(COORDINATE_LEVEL);
        let tree = cells.square(self.centre.map(|n| n - (1 << (COORDINATE_LEVEL - 1))), COORDINATE_LEVEL);
        let new = self.nodes.import(tree.as_ref(), &mut HashMap::default());
        self.most_copy_bytes += cells.bytes();
        let new = (COORDINATE_LEVEL..self.level).fold(new, |id, _| self.surround(id));
        self.root = self.nodes.blend(self.root, new, self.level, blend, &mut HashMap::default());
        Ok(())
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.shrink();
        let level = self.level.min(COORDINATE_LEVEL);
        let id = (level..self.level).fold(self.root, |id, _| self.middle(id));
        let corner = self.centre.map(|n| n - (1 << (level - 1)));
        let cells = Pattern::from_tree(
            self.nodes.export_within(id, level, within.moved(-corner), &mut HashMap::default()),
            level,
            corner,
        );
        if within == Rect::EVERYTHING
            && (level < self.level || cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)))
        {
            return Err(bad_input!(
                "the pattern has passed the coordinate limit of ±10^17; only a region within that can be saved"
            ));
        }
        Ok(Universe { cells, ..self.shape.clone() })
    }

    fn census(&mut self) -> Result<Census> {
        self.shrink();
        let bbox = (self.root != EMPTY).then(|| {
            let [left, top, right, bottom] =
                [[0, 2], [0, 1], [1, 3], [2, 3]].map(|near| self.nodes.margin(self.root, self.level, near));
            let side = BigInt::from(1) << self.level;
            let half: BigInt = &side / 2;
            [self.centre.x - &half + &left, self.centre.y - &half + &top, &side - &left - right, &side - &top - bottom]
        });
        Ok(Census { population: self.nodes.population(self.root, self.level), bbox, colours: None })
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

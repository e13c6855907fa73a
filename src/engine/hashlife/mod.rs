//! Gosper's HashLife.
//!
//! The plane is a quadtree in which each distinct square is stored once. Nothing outside a square of side 2^n can
//! reach its middle half within 2^(n-2) generations, so that future is a function of the square alone, and is
//! remembered with it. It is put together from the futures of 13 overlapping squares of half the size. A pattern
//! that repeats itself in space or time meets the same squares again, and then costs nothing.
//!
//! The recursion stops at 64 x 64, where vector instructions are quicker than 13 more lookups. Under a rule tree it goes
//! on down to 8 x 8.
//!
//! | File | Job |
//! |---|---|
//! | `id.rs`, `leaf.rs`, `patch.rs` | What a square is |
//! | `nodes.rs`, `writer.rs`, `table.rs`, `slab.rs`, `collect.rs` | Storing each square once, from any thread |
//! | `step.rs`, `shifts.rs`, `evolve.rs`, `base.rs` | The threads, the recursion, and its bottom |
//! | `streams.rs`, `lanes.rs`, `notes.rs` | Advancing streams of gliders apart from one another |
//! | `square.rs`, `convert.rs`, `census.rs`, `tallies.rs` | Cutting, combining, copying out and counting squares |
//! | `tiling.rs`, `grid.rs` | Tori and other grids |
//! | `world.rs` | Agars and wicks |
//!
//! This file chooses the steps, and keeps within the memory limit.

mod base;
mod census;
mod collect;
mod convert;
mod evolve;
mod grid;
mod id;
mod lanes;
mod leaf;
mod nodes;
mod notes;
mod patch;
mod shifts;
mod slab;
mod square;
mod step;
mod streams;
mod table;
mod tallies;
mod tiling;
mod watch;
mod world;
mod writer;

use foldhash::HashMap;
use num_bigint::BigUint;

use self::base::BaseCase;
use self::evolve::Span;
use self::id::EMPTY;
use self::nodes::Nodes;
use self::square::{LEAST_LEVEL, clamped};
use self::step::{Crew, Step};
use self::tallies::Tallies;
use self::watch::{Halt, Watch};
use self::world::{State, World};
use super::allowance::{Allowance, NEGLIGIBLE};
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Background, Census, PlaneEdit, Point, Rect, Topology, Universe};

/// On a wick or a cylinder, cells may start this far out. They may go three times as far.
const FARTHEST_START: i64 = 1 << 53;
/// A square of this level about any allowed cell holds all the others.
const COORDINATE_LEVEL: u32 = 59;
/// Keeps the recursion well within a thread's stack, and allows some 10^600 generations.
const MOST_LEVELS: u32 = 2048;
/// Ids have 30 bits, and there are at least 32 bytes to each.
const MOST_BYTES: u64 = 32 << 30;
/// A node may take this many times as much in each plane of a pattern, as when it is the branch above one small leaf.
const MOST_EXPANSION: u64 = 24;

/// A copy of the cells may take a third of the room. The nodes have half, and the rest is for the tables that make
/// the copy and write it out.
const ROOM_PER_COPY: u64 = 3;
/// A collection keeps futures that it could do without until this share of the limit is taken.
const LIMIT_PER_KEPT: u64 = 3;
/// A step of at most 2 to this power is not split to get nearer to the memory limit.
const SHORT_EXPONENT: u32 = 4;

pub struct HashLife {
    rule: Rule,
    generation: BigUint,
    crew: Crew,
    nodes: Nodes,
    world: World,
    state: State,
    tallies: Tallies,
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
        if universe.rule.is_3d() {
            return Err(Error::Unsupported("hashlife runs only rules of two dimensions".into()));
        }
        let is_endless_strip = universe.background().is_some_and(Background::is_wick)
            || (universe.topology.is_glued() && !universe.topology.is_finite());
        let allowed = Rect::default().grown(FARTHEST_START);
        if is_endless_strip && universe.extent_with_unit().is_some_and(|extent| !allowed.encloses(extent)) {
            return Err(Error::Unsupported(format!(
                "hashlife runs a wick or a cylinder only within ±{FARTHEST_START}; use the cpu or gpu engine"
            )));
        }
        Ok(())
    }

    pub fn new(universe: &Universe, allowance: Allowance) -> Result<Self> {
        Self::check_runs(universe)?;
        let rule = universe.rule.clone();
        let base_case =
            BaseCase::new(&rule).ok_or_else(|| Error::Unsupported(format!("hashlife cannot run {rule}")))?;
        let differing = if universe.fill.soup().is_some() {
            // A leaf of 32 x 32 takes 128 bytes, and there is a copy of it as a pattern.
            let bytes = u64::try_from(universe.topology.board().area() / 4).unwrap_or(u64::MAX);
            allowance.check(EngineKind::Hashlife, bytes)?;
            universe.region(universe.topology.board())?
        } else {
            universe.cells.clone()
        };
        let mut nodes = base_case.empty_nodes(rule.planes());
        let mut world = World::new(universe);
        let state = within_limit(&allowance, 0, |watch| world.load(&mut nodes, watch, &differing))?;
        let mut engine = Self {
            rule,
            generation: universe.generation.clone(),
            crew: Crew::new(base_case),
            nodes,
            world,
            state,
            tallies: Tallies::default(),
            allowance,
            most_copy_bytes: 0,
            largest_exponent: MOST_LEVELS,
        };
        engine.check_room_for_copy(state, engine.nodes.bytes())?;
        Ok(engine)
    }

    /// Fails if `state` could not be saved within the memory limit. `added` bytes of nodes are new since the last check.
    /// The nodes are only walked when they might matter.
    fn check_room_for_copy(&mut self, state: State, added: u64) -> Result<()> {
        let check = |bytes: u64| match bytes {
            ..NEGLIGIBLE => Ok(()),
            _ => self.allowance.check(EngineKind::Hashlife, bytes.saturating_mul(ROOM_PER_COPY)).map(drop),
        };
        self.most_copy_bytes =
            self.most_copy_bytes.saturating_add(added.saturating_mul(MOST_EXPANSION * self.nodes.planes() as u64));
        if check(self.most_copy_bytes).is_err() {
            let copied = [state.difference(&mut self.nodes), state.unit];
            self.most_copy_bytes = copied.iter().map(|square| self.nodes.exported_bytes(square.id, square.level)).sum();
            check(self.most_copy_bytes)?;
        }
        Ok(())
    }

    fn step(&mut self, exponent: u32, keep_going: KeepGoing) -> Result<(), Halt> {
        let before = self.nodes.bytes();
        let watch = Watch::new(self.limit(), keep_going);
        let span = Span { exponent, is_odd: self.generation.bit(0) && self.rule.alternates() };
        let mut step = Step { nodes: &mut self.nodes, crew: &mut self.crew, span, watch };
        let next = self.world.advance(&mut step, self.state);
        let added = self.nodes.bytes() - before;
        // The nodes of a step that was given up may become part of the next one's result.
        let next = next.inspect_err(|_| self.most_copy_bytes += added * MOST_EXPANSION * self.nodes.planes() as u64)?;
        self.check_room_for_copy(next, added).map_err(|_| Halt::TooLargeToSave)?;
        self.state = next;
        self.crew.cut_freely();
        self.generation += BigUint::from(1u32) << exponent;
        Ok(())
    }

    fn limit(&self) -> u64 {
        limit_for(&self.allowance, self.memory())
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
        let exponent = (left.trailing_zeros().unwrap_or(0) as u32).min(self.largest_exponent);
        if exponent == 0 { 0 } else { exponent.min(self.world.largest_exponent(&self.nodes, &self.state)) }
    }

    /// Drops what the current generation and the step in hand do not need, but for some of their futures.
    fn collect(&mut self) {
        let budget = self.limit() / LIMIT_PER_KEPT;
        self.world.forget();
        self.tallies = Tallies::default();
        self.nodes.collect(&mut self.state.ids(), budget);
    }

    /// Makes room after a step of `1 << exponent` has filled the memory. Says whether that step is given up.
    fn recover(&mut self, exponent: u32) -> bool {
        self.crew.cut_less(exponent);
        // Unrolling a grid or a background would begin afresh each time, and so might never end.
        if self.topology().is_plane() && self.world.background().is_none() {
            self.collect();
            if self.memory() < self.limit() / 4 * 3 {
                return false;
            }
        }
        self.nodes.release();
        self.collect();
        self.largest_exponent = exponent / 2;
        true
    }

    fn is_wick(&self) -> bool {
        self.world.background().is_some_and(Background::is_wick)
    }
}

/// The most bytes for nodes, when they take `bytes` now. The other half of the room is for a table to grow into, or for
/// a copy of the cells.
fn limit_for(allowance: &Allowance, bytes: u64) -> u64 {
    (allowance.room(2 * bytes) / 2).min(MOST_BYTES)
}

/// Does some work that is not a step, when the nodes take `bytes`. Only the lack of memory stops it.
fn within_limit<T>(
    allowance: &Allowance,
    bytes: u64,
    mut work: impl FnMut(&mut Watch) -> Result<T, Halt>,
) -> Result<T> {
    // The default limit is only looked up once it may matter, so the first one may be too low.
    let mut limit = limit_for(allowance, bytes);
    loop {
        match work(&mut Watch::new(limit, &mut || true)) {
            Ok(done) => return Ok(done),
            Err(Halt::TooFar) => return Err(too_far()),
            Err(_) if limit_for(allowance, limit + 1) > limit => limit = limit_for(allowance, limit + 1),
            Err(_) => return Err(allowance.refusal(EngineKind::Hashlife, 2 * (limit + 1))),
        }
    }
}

fn too_far() -> Error {
    bad_input!("on a wick or a cylinder, a pattern cannot be followed past about ±3 x 10^16")
}

impl Engine for HashLife {
    fn kind(&self) -> EngineKind {
        EngineKind::Hashlife
    }

    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn topology(&self) -> Topology {
        self.world.topology()
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        if (generation - self.generation().min(generation)).bits() > u64::from(MOST_LEVELS) {
            return Err(bad_input!("hashlife runs at most 2^{MOST_LEVELS} generations at a time"));
        }
        let mut has_given_up = false;
        while self.generation < *generation {
            let exponent = self.exponent_towards(generation);
            let before = self.memory();
            let outcome = if before > self.limit() { Err(Halt::Full) } else { self.step(exponent, keep_going) };
            match outcome {
                Ok(()) => {
                    has_given_up = false;
                    let is_roomy = self.memory() - before < self.limit() / 8;
                    self.largest_exponent += u32::from(is_roomy && exponent == self.largest_exponent);
                }
                Err(Halt::Stopped) => break,
                Err(Halt::TooFar) => return Err(too_far()),
                Err(Halt::Full) if self.memory() <= self.limit() => {}
                Err(Halt::Full) if has_given_up && exponent == 0 => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, 2 * self.memory()));
                }
                Err(Halt::TooLargeToSave) if exponent <= SHORT_EXPONENT => {
                    return Err(self.allowance.refusal(EngineKind::Hashlife, ROOM_PER_COPY * self.most_copy_bytes));
                }
                Err(Halt::TooLargeToSave) => self.largest_exponent = exponent / 2,
                Err(Halt::Full) => has_given_up = self.recover(exponent),
            }
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()> {
        let apply = |engine: &mut Self| {
            let bytes = engine.memory();
            within_limit(&engine.allowance, bytes, |watch| {
                engine.world.edit(&mut engine.nodes, watch, engine.state, edit)
            })
        };
        self.state = apply(self).or_else(|_| {
            self.collect();
            apply(self)
        })?;
        self.most_copy_bytes += edit.cells.bytes();
        Ok(())
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        let mut keep_going = || true;
        let mut watch = Watch::new(self.limit(), &mut keep_going);
        let (background, state) = self.world.described(&mut self.nodes, &mut watch, self.state);
        let differing = state.difference(&mut self.nodes);
        let differing = self.nodes.shrunk(differing, EMPTY, LEAST_LEVEL);
        let nearby = self.nodes.resized(differing, differing.level.min(COORDINATE_LEVEL));
        let cells = self.nodes.export_cells(nearby, within);
        let is_too_far = nearby != differing || cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds));
        if within == Rect::EVERYTHING && is_too_far {
            return Err(bad_input!(
                "the pattern has passed the coordinate limit of ±10^17; only a region within that can be saved"
            ));
        }
        Ok(Universe {
            rule: self.rule.clone(),
            topology: self.topology(),
            generation: self.generation.clone(),
            fill: background.into(),
            cells,
        })
    }

    fn census(&mut self) -> Result<Census> {
        if self.is_wick() {
            return self.snapshot(Rect::EVERYTHING)?.census();
        }
        // On an endless agar it is the cells that differ that count.
        let State { cells, .. } = self.state;
        let selected = if self.topology().is_plane() { self.state.difference(&mut self.nodes) } else { cells };
        let counted_planes = self.rule.counted_planes();
        let counted = self.tallies.count(&mut self.nodes, selected, counted_planes);
        let mut census = Census { population: counted.population, bbox: counted.bbox, ..Census::default() };
        if counted_planes < self.rule.planes() {
            census.marked_bounds = self.tallies.count(&mut self.nodes, selected, self.rule.planes()).bbox.map(clamped);
        }
        if self.rule.has_many_states() {
            let states = self.nodes.masked(cells.id, selected.id, cells.level, &mut HashMap::default());
            census.states = self.nodes.count_states(states, cells.level);
            census.states.truncate(self.rule.states());
        }
        Ok(census)
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        if self.is_wick() { self.snapshot(Rect::EVERYTHING)?.burning_end() } else { Ok(None) }
    }

    fn cell_updates(&self) -> Option<u128> {
        None
    }

    fn memory(&self) -> u64 {
        self.nodes.bytes() + self.world.bytes() + self.tallies.bytes()
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.allowance.limit = bytes;
    }

    fn set_memory_beside(&mut self, bytes: u64) {
        self.allowance.beside = bytes;
    }
}

//! A rule on a grid: stepping cells there, and telling when two sets of cells are the same but for their place.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::analysis::budget::{Attempt, Budget};
use crate::analysis::objects::orbit::Orbit;
use crate::engine::{Engine, Ticker};
use crate::rule::Rule;
use crate::universe::{Axis, Edges, Orientation, Pattern, Point, Rect, Topology, Universe};

/// Each shape that has been tried alone on the plane, with its orbit or how long it went without one.
pub(in crate::analysis) type Known = HashMap<Vec<Point>, Result<Rc<Orbit>, u64>>;

/// Generations count from the one that is being identified, and objects are only picked out at even ones.
#[derive(Clone)]
pub(in crate::analysis) struct Space<'a> {
    pub rule: Rule,
    pub topology: Topology,
    /// The orientations that leave the rule as it is.
    pub symmetries: Rc<[Orientation]>,
    pub budget: &'a Budget<'a>,
    pub known: Rc<RefCell<Known>>,
    ticker: Arc<Ticker>,
    starts_odd: bool,
    /// 2 if even and odd generations have different rules, so that nothing truly recurs in an odd number.
    pub beat: u64,
    /// Whether a half turn round a cylinder counts as coming back. It does for a wick, whose shift is reported.
    counts_half_turns: bool,
}

impl<'a> Space<'a> {
    pub fn new(universe: &Universe, budget: &'a Budget<'a>) -> Self {
        Self::with_ticker(universe, budget, Arc::new(Ticker::new(&universe.rule)))
    }

    /// For many spaces with one rule, whose circuit is slow to make.
    pub fn with_ticker(universe: &Universe, budget: &'a Budget<'a>, ticker: Arc<Ticker>) -> Self {
        let rule = universe.rule;
        Self {
            rule,
            topology: universe.topology,
            symmetries: Orientation::all().filter(|orientation| orientation.preserves(&rule)).collect(),
            budget,
            known: Rc::default(),
            ticker,
            starts_odd: universe.generation.bit(0),
            beat: if rule.alternates() { 2 } else { 1 },
            counts_half_turns: true,
        }
    }

    pub fn on(&self, topology: Topology) -> Self {
        Self { topology, counts_half_turns: true, ..self.clone() }
    }

    /// For telling ships from oscillators. Half a turn round a cylinder goes neither way, so it takes two to come back.
    pub fn with_whole_turns(&self) -> Self {
        Self { counts_half_turns: false, ..self.clone() }
    }

    /// Whether `offset` goes round a cylinder, and going as far the other way round would lay `from` on `to` as well.
    fn is_half_turn(&self, from: &Pattern, to: &Pattern, offset: Point) -> bool {
        let is_cylinder = self.topology.edges == Edges::Torus { shift: Point::ZERO } && !self.topology.is_finite();
        let round = Axis::longer(self.topology.size);
        let mut other_way = offset;
        other_way[round] = -offset[round];
        is_cylinder && other_way != offset && self.moved(from, other_way) == *to
    }

    pub fn is_odd(&self, generation: u64) -> bool {
        self.starts_odd ^ (generation % 2 == 1)
    }

    /// What follows `cells`, which are those of `generation`.
    pub fn tick(&self, cells: &Pattern, generation: u64) -> Pattern {
        self.ticker.tick(&self.topology, cells, self.is_odd(generation))
    }

    pub fn universe(&self, cells: Pattern, generation: u64) -> Universe {
        let generation = (generation + u64::from(self.starts_odd)).into();
        Universe { rule: self.rule, topology: self.topology, generation, cells, ..Universe::default() }
    }

    /// Takes an engine that was started from [`Self::universe`] to a generation.
    pub fn advance(&self, engine: &mut dyn Engine, generation: u64) -> Attempt<()> {
        self.budget.advance(engine, &self.universe(Pattern::default(), generation).generation)
    }

    /// `cells` moved over the grid.
    pub fn moved(&self, cells: &Pattern, by: Point) -> Pattern {
        if by == Point::ZERO { cells.clone() } else { self.topology.wrap(&cells.moved(by)) }
    }

    /// How `from` has moved, if `to` is the same cells so many `generations` later.
    pub fn recurrence(&self, from: &Pattern, to: &Pattern, generations: u64) -> Option<Point> {
        // Half a turn round a cylinder may also lay one on the other, but nothing travels that fast.
        let is_possible = |offset: &Point| self.topology.is_finite() || offset.reach() as u64 <= generations;
        let offset = generations.is_multiple_of(self.beat).then(|| self.offset_between(from, to))?.filter(is_possible);
        offset.filter(|&offset| self.counts_half_turns || !self.is_half_turn(from, to, offset))
    }

    /// The shortest move over the grid that lays `from` on `to`.
    fn offset_between(&self, from: &Pattern, to: &Pattern) -> Option<Point> {
        if from.population() != to.population() {
            return None;
        }
        let (Some(old), Some(new)) = (from.bounds(), to.bounds()) else { return Some(Point::ZERO) };
        if !matches!(self.topology.edges, Edges::Torus { .. }) {
            let offset = new.min - old.min;
            let is_free = self.topology.is_free_along(offset);
            return (is_free && old.size() == new.size() && from.moved(offset) == *to).then_some(offset);
        } else if from == to {
            return Some(Point::ZERO);
        }
        let (mut cells, targets) = (from.cells(), to.cells());
        let mut offsets: Vec<Point> = targets.iter().map(|&target| self.shortest(target - cells[0])).collect();
        offsets.sort_unstable_by_key(|offset| (offset.x.abs() + offset.y.abs(), offset.y.abs(), -offset.x, -offset.y));
        let targets: HashSet<Point> = targets.into_iter().collect();
        offsets.into_iter().find(|&offset| {
            let lands = |cell: &Point| self.topology.fold(*cell + offset).is_some_and(|cell| targets.contains(&cell));
            // In an agar with a flaw nearly every cell lands, so the last one that did not is tried first.
            cells.iter().position(|cell| !lands(cell)).map(|missed| cells.swap(0, missed)).is_none()
        })
    }

    /// The shortest offset that moves cells over a torus as `offset` does.
    pub fn shortest(&self, offset: Point) -> Point {
        let (folded, size) = (self.topology.fold(offset).unwrap_or(offset), self.topology.size);
        let (Edges::Torus { shift }, false) = (self.topology.edges, self.topology.is_finite()) else { return folded };
        // On a wick's shifted cylinder, going some way round may save more than it costs.
        let (lap, across) = (size - shift, Axis::longer(size).other());
        let laps = -folded[across] * lap[across].signum() / (size.reach() + shift.reach());
        [0, laps - 1, laps, laps + 1]
            .map(|laps| folded + lap * laps)
            .into_iter()
            .min_by_key(|offset| offset.reach())
            .unwrap_or(folded)
    }

    /// Going round one way may slide the cells the other way, so that way comes last.
    pub fn axes_in_order(&self) -> [Axis; 2] {
        let slides_in_x = matches!(self.topology.edges, Edges::Torus { shift } if shift.x != 0);
        if slides_in_x { [Axis::Y, Axis::X] } else { Axis::BOTH }
    }

    /// `cells` laid out on the plane in one piece, if there is an empty row and column to cut the board along.
    pub fn unrolled(&self, cells: &[Point]) -> Option<Vec<Point>> {
        if self.topology.edges == Edges::Dead {
            return Some(cells.to_vec());
        }
        let mut window = self.topology.reach_of(bounds_of(cells));
        let mut laid = cells.to_vec();
        // Courses of a shifted torus slide past each other, so they are joined before they are cut.
        for axis in self.axes_in_order().into_iter().filter(|&axis| self.topology.size[axis] > 0) {
            let side = self.topology.size[axis];
            let mut lines: Vec<i64> = laid.iter().map(|cell| cell[axis]).collect();
            lines.sort_unstable();
            lines.push(lines.first()? + side);
            let gap = lines.windows(2).max_by_key(|pair| pair[1] - pair[0]).filter(|pair| pair[1] - pair[0] > 1)?;
            let start = if gap[1] < window.max[axis] { gap[1] } else { lines[0] };
            (window.min[axis], window.max[axis]) = (start, start + side);
            laid.clear();
            self.topology.for_each_image(window, |image| {
                let images = cells.iter().map(|&cell| image.to_board.inverse().point(cell));
                laid.extend(images.filter(|&cell| image.part.contains(cell)));
            });
        }
        laid.sort_unstable_by_key(Point::reading_order);
        (laid.len() == cells.len()).then_some(laid)
    }
}

pub(in crate::analysis) fn bounds_of(cells: &[Point]) -> Rect {
    Rect::around(cells.iter().map(|&cell| Rect::square(cell, 1))).unwrap_or_default()
}

//! Moving cells over a grid, and telling when two sets of cells are the same but for their place.
//!
//! On the plane that is a matter of comparing bounding boxes. On a torus or a cylinder the box says nothing, many
//! offsets make the same move, and a pattern that repeats within the board may match itself in several ways.

use foldhash::HashSet;
use num_integer::gcd;

use crate::analysis::sets::bounds_of;
use crate::rule::Rule;
use crate::universe::{Axis, CellSet, Cells, Edges, Pattern, Point, Topology};

/// Cells, with or without states, that can be moved over a grid and compared.
pub trait Movable: CellSet + Clone + PartialEq {
    /// The cells that are not in state 0.
    fn occupied(&self) -> Pattern;
    /// How many those are.
    fn count(&self) -> u128;
    /// See [`Pattern::leaves`].
    fn leaves(&self) -> u128;
    fn moved(&self, offset: Point) -> Self;

    /// The cells moved by `offset`, and wrapped on to the board.
    fn shifted(&self, topology: &Topology, offset: Point) -> Self {
        if offset == Point::ZERO { self.clone() } else { topology.wrap(&self.moved(offset)) }
    }
}

impl Movable for Pattern {
    fn occupied(&self) -> Pattern {
        self.clone()
    }

    fn count(&self) -> u128 {
        self.population()
    }

    fn leaves(&self) -> u128 {
        self.leaves()
    }

    fn moved(&self, offset: Point) -> Self {
        self.moved(offset)
    }
}

impl Movable for Cells {
    fn occupied(&self) -> Pattern {
        self.occupied()
    }

    fn count(&self) -> u128 {
        self.population()
    }

    fn leaves(&self) -> u128 {
        self.leaves()
    }

    fn moved(&self, offset: Point) -> Self {
        self.moved(offset)
    }
}

/// What counts as cells coming back, under some rule on some grid.
#[derive(Clone, Copy)]
pub struct Recurrences {
    pub topology: Topology,
    /// Only a multiple of this many generations can be a period.
    pub rule_period: u64,
    /// The most cells that anything can travel in a generation.
    pub light_speed: u64,
    /// Whether the cells are triangles. An odd move turns each of those upside down, and so makes another pattern.
    pub is_triangular: bool,
    /// Whether half a turn round a cylinder counts. It does for a wick, whose shift is reported.
    pub counts_half_turns: bool,
}

impl Recurrences {
    pub fn new(rule: &Rule, topology: Topology) -> Self {
        let rule_period = if rule.alternates() { 2 } else { 1 };
        Self {
            topology,
            rule_period,
            light_speed: rule.range(),
            is_triangular: rule.is_triangular(),
            counts_half_turns: true,
        }
    }

    /// How `from` has moved, if `to` is the same cells so many `generations` later.
    pub fn displacement<C: Movable>(&self, from: &C, to: &C, generations: u64) -> Option<Point> {
        if !generations.is_multiple_of(self.rule_period) {
            return None;
        }
        let offset = self.offset_between(from, to)?;
        // A long way round a cylinder may also lay one on the other, but nothing travels that fast.
        let is_possible = self.topology.is_finite() || self.can_travel(offset, generations);
        let counts = is_possible && (self.counts_half_turns || !self.is_half_turn(from, to, offset));
        counts.then_some(offset)
    }

    pub fn can_travel(&self, offset: Point, generations: u64) -> bool {
        offset.reach() as u64 <= generations * self.light_speed
    }

    /// Whether `offset` goes round a cylinder, and going as far the other way round would lay `from` on `to` as well.
    fn is_half_turn<C: Movable>(&self, from: &C, to: &C, offset: Point) -> bool {
        let topology = &self.topology;
        let is_cylinder = topology.edges == Edges::Torus { shift: Point::ZERO } && !topology.is_finite();
        let round = Axis::longer(topology.size);
        let mut other_way = offset;
        other_way[round] = -offset[round];
        is_cylinder && other_way != offset && from.shifted(topology, other_way) == *to
    }

    /// Whether a move takes each cell to one of the same shape.
    pub fn keeps_shapes(&self, offset: Point) -> bool {
        !(self.is_triangular && offset.is_odd())
    }

    /// The shortest move over the grid that lays `from` on `to`.
    fn offset_between<C: Movable>(&self, from: &C, to: &C) -> Option<Point> {
        if from.count() != to.count() {
            return None;
        }
        let (Some(old), Some(new)) = (from.bounds(), to.bounds()) else { return Some(Point::ZERO) };
        if matches!(self.topology.edges, Edges::Torus { .. }) {
            return if from == to { Some(Point::ZERO) } else { self.offset_on_torus(from, to) };
        }
        let offset = new.min - old.min;
        let is_allowed = self.topology.is_free_along(offset) && self.keeps_shapes(offset);
        (is_allowed && old.size() == new.size() && from.moved(offset) == *to).then_some(offset)
    }

    /// The first cell of `from` must land on some cell of `to`, so each of those gives an offset to try.
    fn offset_on_torus<C: Movable>(&self, from: &C, to: &C) -> Option<Point> {
        let topology = &self.topology;
        let mut cells = from.occupied().cells();
        let targets = to.occupied().cells();
        let mut offsets: Vec<Point> = targets.iter().map(|&target| shortest(topology, target - cells[0])).collect();
        offsets.retain(|&offset| self.keeps_shapes(offset));
        // Of two that are as short, the flatter comes first, and then the one that goes east or south.
        offsets.sort_unstable_by_key(|offset| (offset.x.abs() + offset.y.abs(), offset.y.abs(), -offset.x, -offset.y));

        let targets: HashSet<Point> = targets.into_iter().collect();
        for offset in offsets {
            let lands = |cell: &Point| topology.fold(*cell + offset).is_some_and(|cell| targets.contains(&cell));
            match cells.iter().position(|cell| !lands(cell)) {
                // In an agar with a flaw nearly every cell lands, so the last one that did not is tried first.
                Some(missed) => cells.swap(0, missed),
                None if from.shifted(topology, offset) == *to => return Some(offset),
                // The same cells are occupied, in other states.
                None => {}
            }
        }
        None
    }
}

/// The shortest offset that moves cells over a torus as `offset` does.
pub fn shortest(topology: &Topology, offset: Point) -> Point {
    let folded = topology.fold(offset).unwrap_or(offset);
    let shift = match topology.edges {
        Edges::Torus { shift } if !topology.is_finite() => shift,
        _ => return folded,
    };
    // On a wick's shifted cylinder, a whole lap is no move, and going some laps round may save more than it costs.
    let lap = topology.size - shift;
    let lengthwise = Axis::longer(topology.size).other();
    let about = -folded[lengthwise] * lap[lengthwise].signum() / (topology.size.reach() + shift.reach());
    let candidates = [0, about - 1, about, about + 1].map(|laps| folded + lap * laps);
    candidates.into_iter().min_by_key(|offset| offset.reach()).unwrap_or(folded)
}

/// The fewest times that `cells` must be moved by `offset` to lie on themselves; `None` if they go off for ever.
///
/// First comes the number of moves that brings every cell of the board home, an axis at a time. Cells with a repeat
/// of their own come back sooner, after some divisor of that, which is found by taking out one prime at a time.
pub fn moves_to_return(topology: &Topology, cells: &impl Movable, offset: Point) -> Option<u64> {
    let mut moves = 1;
    let mut primes = Vec::new();
    for axis in axes_in_order(topology) {
        let side = topology.size[axis].max(1);
        let rounds = (side / gcd(side, multiple(topology, offset, moves)[axis])) as u64;
        moves *= rounds;
        primes.extend(prime_factors(rounds));
    }

    let is_back_after = |moves: u64| cells.shifted(topology, multiple(topology, offset, moves)) == *cells;
    if !is_back_after(moves) {
        return None;
    }
    for prime in primes {
        if is_back_after(moves / prime) {
            moves /= prime;
        }
    }
    Some(moves)
}

/// `offset` times `count`. It doubles and adds, folding as it goes, since the plain product may overflow.
fn multiple(topology: &Topology, offset: Point, count: u64) -> Point {
    let mut sum = Point::ZERO;
    for bit in (0..u64::BITS).rev() {
        sum = shortest(topology, sum * 2 + offset * (count >> bit & 1) as i64);
    }
    sum
}

/// From the smallest up, each as often as it divides the number.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut factor = 2;
    while number > 1 {
        factor = (factor..=number.isqrt()).find(|&trial| number.is_multiple_of(trial)).unwrap_or(number);
        factors.push(factor);
        number /= factor;
    }
    factors
}

/// Going round one way may slide the cells the other way, so that way comes last.
fn axes_in_order(topology: &Topology) -> [Axis; 2] {
    let slides_in_x = matches!(topology.edges, Edges::Torus { shift } if shift.x != 0);
    if slides_in_x { [Axis::Y, Axis::X] } else { Axis::BOTH }
}

/// `cells` laid out on the plane in one piece, if there is an empty row and column to cut the board along.
///
/// A window the size of the board is slid along each axis until it starts just past the widest gap between cells.
pub fn unrolled(topology: &Topology, cells: &[Point]) -> Option<Vec<Point>> {
    if !topology.is_glued() {
        return Some(cells.to_vec());
    }
    let mut window = topology.reach_of(bounds_of(cells));
    let mut in_window = cells.to_vec();
    // Courses of a shifted torus slide past each other, so they are joined before they are cut.
    for axis in axes_in_order(topology) {
        let side = topology.size[axis];
        if side == 0 {
            continue;
        }
        let start = line_after_widest_gap(&in_window, axis, side)?;
        window.min[axis] = start;
        window.max[axis] = start + side;
        in_window.clear();
        topology.for_each_image(window, |image| {
            let copies = cells.iter().map(|&cell| image.to_board.inverse().point(cell));
            in_window.extend(copies.filter(|&cell| image.part.contains(cell)));
        });
    }
    in_window.sort_unstable_by_key(Point::reading_order);
    (in_window.len() == cells.len()).then_some(in_window)
}

/// The first row or column with a cell in it, past the widest run of empty ones round a ring of `side`.
fn line_after_widest_gap(cells: &[Point], axis: Axis, side: i64) -> Option<i64> {
    let mut lines: Vec<i64> = cells.iter().map(|cell| cell[axis]).collect();
    lines.sort_unstable();
    let first = *lines.first()?;
    lines.push(first + side);
    let &[before, after] = lines.array_windows().max_by_key(|[before, after]| after - before)?;
    let is_across_seam = after == first + side;
    (after - before > 1).then_some(if is_across_seam { first } else { after })
}

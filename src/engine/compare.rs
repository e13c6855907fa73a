//! Checking one engine against another: every cell, or sampled windows where that would take too long.

use num_bigint::BigUint;

use super::reference::Reference;
use super::{Engine, unfolded};
use crate::error::Result;
use crate::rule::Rule;
use crate::universe::{Blend, Cells, Edges, Pattern, Point, Rect, Topology, Torus3d, Universe};

/// The side of a sampled window.
pub const WINDOW_SIDE: i64 = 256;
/// Generations for which a window is followed: two full passes and a short one.
pub const WINDOW_GENERATIONS: u64 = 35;

/// Under a ranged rule, a window's side times that of a neighbourhood is at most this.
const MOST_SIDE_PRODUCT: i64 = 8192;

/// [`WINDOW_SIDE`], or less if each cell has so many neighbours that the reference would take too long.
pub fn window_side(rule: &Rule) -> i64 {
    WINDOW_SIDE.min(MOST_SIDE_PRODUCT / (2 * rule.range() as i64 + 1))
}

/// [`WINDOW_GENERATIONS`], or as many fewer as the rule's range is longer.
pub fn window_generations(rule: &Rule) -> u64 {
    (WINDOW_GENERATIONS / rule.range()).max(1)
}

/// About how many cells of Life the reference steps in the time that it takes over one of this rule's.
pub fn reference_cost(rule: &Rule) -> u128 {
    u128::from(1 + rule.range() + rule.range().pow(2) / 4) / 2
}

/// In three dimensions a window is a cube, whose light cone is so costly that few are checked.
pub const CUBE_SIDE: i64 = 10;
pub const MOST_CUBES: usize = 2;

/// The cells on which two engines disagree, or none.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub generation: BigUint,
    pub differing: Pattern,
}

/// Compares two engines that are at one generation.
pub fn differences(first: &mut dyn Engine, second: &mut dyn Engine) -> Result<Verdict> {
    let first = first.snapshot(Rect::EVERYTHING)?;
    let second = second.snapshot(Rect::EVERYTHING)?;
    Ok(Verdict { differing: first.difference(&second, Rect::EVERYTHING), generation: first.generation })
}

/// Two engines in step.
pub struct Pair {
    pub engines: [Box<dyn Engine>; 2],
    /// The last universe on which they agreed.
    agreed: Universe,
}

/// Starts both engines on a universe.
pub type Starter<'a> = &'a dyn Fn(&Universe) -> Result<[Box<dyn Engine>; 2]>;

impl Pair {
    pub fn new(universe: &Universe, start: Starter) -> Result<Self> {
        Ok(Self { engines: start(universe)?, agreed: universe.clone() })
    }

    fn run_to(&mut self, generation: &BigUint) -> Result<Verdict> {
        let [first, second] = &mut self.engines;
        first.advance_to(generation, &mut || true)?;
        second.advance_to(generation, &mut || true)?;
        differences(&mut **first, &mut **second)
    }

    /// Advances both and compares every cell. If they differ, fresh engines go back to where they last agreed,
    /// and find the first generation at which they do not.
    pub fn check_at(&mut self, generation: &BigUint, start: Starter) -> Result<Verdict> {
        let mut verdict = self.run_to(generation)?;
        if verdict.differing.is_empty() {
            self.agreed = self.engines[1].snapshot(Rect::EVERYTHING)?;
            return Ok(verdict);
        }
        let mut good = self.agreed.generation.clone();
        while &good + 1u32 < verdict.generation {
            let middle: BigUint = (&good + &verdict.generation) / 2u32;
            let earlier = Self::new(&self.agreed, start)?.run_to(&middle)?;
            if earlier.differing.is_empty() {
                good = middle;
            } else {
                verdict = earlier;
            }
        }
        Ok(verdict)
    }
}

/// `count` windows over `area`: its four corners, where seams meet, then others picked by `seed`.
pub fn sample_windows(area: Rect, count: usize, seed: u64) -> Vec<Rect> {
    let mut random = fastrand::Rng::with_seed(seed);
    let Rect { min, max } = area;
    let corners = [min, max, Point::new(min.x, max.y), Point::new(max.x, min.y)];
    let anywhere = std::iter::repeat_with(|| Point::new(random.i64(min.x..=max.x), random.i64(min.y..=max.y)));
    corners.into_iter().chain(anywhere).take(count).map(window_around).collect()
}

pub fn window_around(centre: Point) -> Rect {
    Rect::square(centre, 0).grown(WINDOW_SIDE / 2)
}

/// Advances `engine` by `generations`, and checks `windows` exactly: the reference runs each with its light cone.
pub fn check_windows(engine: &mut dyn Engine, windows: &[Rect], generations: u64) -> Result<Verdict> {
    let topology = engine.topology();
    if let Some(torus_3d) = topology.torus_3d() {
        return check_cubes(engine, torus_3d, &windows[..windows.len().min(MOST_CUBES)], generations);
    }
    let checkable = if !topology.is_glued() {
        topology.board()
    } else if topology.suits(engine.rule()) {
        Rect::EVERYTHING
    } else {
        // A lopsided rule cannot be followed across a twisted seam on a flat patch.
        topology.board().grown(-(generations as i64))
    };
    let mut expected = Vec::new();
    let side = window_side(engine.rule());
    let narrowed = |window: &Rect| {
        if side < WINDOW_SIDE { Rect::square(window.centre().map(|n| n - side / 2), side) } else { *window }
    };
    for window in windows.iter().filter_map(|window| narrowed(window).intersection(checkable)) {
        expected.push((window, future_of(engine, window, generations)?));
    }
    engine.advance(generations)?;
    let mut differing = Pattern::default();
    for (window, expected) in expected {
        let wrong = unfolded(engine, window)?.xor(&expected).occupied();
        differing = differing.blend(&topology.wrap(&wrong), Blend::Or);
    }
    Ok(Verdict { generation: engine.generation().clone(), differing })
}

/// What the reference says that a window will hold. It runs all that can reach the window in that time.
fn future_of(engine: &mut dyn Engine, window: Rect, generations: u64) -> Result<Cells> {
    let topology = engine.topology();
    let mut cone = window.grown((generations * engine.rule().range()) as i64);
    if engine.rule().is_triangular() {
        // Triangles are counted from the corner of a board, and the patch is one.
        cone.min = cone.min - (cone.min - topology.anchor()).map(|n| n & 1);
    }
    if !topology.is_glued() {
        cone = cone.intersection(topology.board()).unwrap_or(window);
    }
    let patch = Topology { size: cone.size(), edges: Edges::Dead };
    let to_patch = patch.anchor() - cone.min;
    let start = Universe::plane(engine.rule().clone(), unfolded(engine, cone)?.moved(to_patch));
    let mut reference =
        Reference::new(&Universe { topology: patch, generation: engine.generation().clone(), ..start })?;
    reference.advance_only(window.moved(to_patch), generations)?;
    Ok(reference.snapshot(Rect::EVERYTHING)?.cells.moved(-to_patch).crop(window))
}

/// The same in three dimensions, for a cube at the middle of each window.
fn check_cubes(engine: &mut dyn Engine, torus_3d: Torus3d, windows: &[Rect], generations: u64) -> Result<Verdict> {
    let before = engine.snapshot(Rect::EVERYTHING)?;
    engine.advance(generations)?;
    let after = engine.snapshot(Rect::EVERYTHING)?;
    let mut differing = Vec::new();
    for window in windows {
        let cube = Cube::around(torus_3d.cell(window.centre()), torus_3d, generations)?;
        let expected = cube.future_of(&before)?;
        for cell in cube.small.topology().board().points().filter(|&cell| cube.is_exact(cell)) {
            if expected.state_at(cell) != after.cells.state_at(cube.source_of(cell)) {
                differing.push(cube.source_of(cell));
            }
        }
    }
    Ok(Verdict { generation: after.generation, differing: differing.into_iter().collect() })
}

/// A cube of a large torus with its light cone, copied to a small torus that the reference can run.
struct Cube {
    large: Torus3d,
    small: Torus3d,
    /// In the large torus.
    middle: [i64; 3],
    generations: u64,
}

impl Cube {
    fn around(middle: [i64; 3], large: Torus3d, generations: u64) -> Result<Self> {
        // A side that is no longer than the light cone is taken whole.
        let small = Torus3d::new(large.sides().map(|side| side.min(CUBE_SIDE + 2 * generations as i64)))?;
        Ok(Self { large, small, middle, generations })
    }

    /// The cell of the large torus that a cell of the small one is a copy of.
    fn source_of(&self, cell: Point) -> Point {
        let place = self.small.cell(cell);
        let sides = self.small.sides();
        self.large.point([0, 1, 2].map(|axis| self.middle[axis] + place[axis] - sides[axis] / 2))
    }

    /// Whether a cell of the small torus is out of reach of its false seams.
    fn is_exact(&self, cell: Point) -> bool {
        let place = self.small.cell(cell);
        (0..3).all(|axis| {
            let is_whole_side = self.small.sides()[axis] == self.large.sides()[axis];
            is_whole_side || (0..CUBE_SIDE).contains(&(place[axis] - self.generations as i64))
        })
    }

    /// What the reference makes of the small torus, when it is copied from `large`.
    fn future_of(&self, large: &Universe) -> Result<Cells> {
        let topology = self.small.topology();
        let copy = |cell: Point| (cell, large.cells.state_at(self.source_of(cell)));
        let cells: Cells = topology.board().points().map(copy).collect();
        let mut reference = Reference::new(&Universe { topology, ..Universe::plane(large.rule.clone(), cells) })?;
        reference.advance(self.generations)?;
        Ok(reference.snapshot(Rect::EVERYTHING)?.cells)
    }
}

/// As [`check_windows`], on windows spread over wherever the universe has something to show.
pub fn check_samples(engine: &mut dyn Engine, count: usize, generations: u64) -> Result<Verdict> {
    let topology = engine.topology();
    let has_background = engine.background()?.is_some();
    let is_plain_board = topology.is_finite() && !has_background;
    let area = if is_plain_board { topology.board() } else { engine.census()?.allowed_bounds().unwrap_or_default() };
    // The busiest places come first.
    let mut windows: Vec<Rect> = engine.burning_end()?.into_iter().chain([area.centre()]).map(window_around).collect();
    let seed = engine.generation().iter_u64_digits().next().unwrap_or(0);
    windows.extend(sample_windows(area, count, seed));
    check_windows(engine, &windows[..count], generations)
}

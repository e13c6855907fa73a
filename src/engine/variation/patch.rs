//! Many generations of a crowded Immigration pattern at once, on a packed torus that has room for all they can reach.

use super::cpu;
use crate::engine::KeepGoing;
use crate::universe::{Edges, Packed, Rect, Topology, Universe};

/// More generations spread the cost of packing, and need a wider margin.
const MOST_GENERATIONS: u64 = 64;
const LEAST_GENERATIONS: u64 = 3;
/// Stopping sooner would waste the packing.
const GENERATIONS_BETWEEN_LOOKS: u64 = 16;
/// A packed square is stepped about this many times as fast as a pattern's leaf.
const ADVANTAGE: u128 = 24;

pub struct Patch {
    /// Its outermost cells are held dead, which is all that a dead edge needs.
    rect: Rect,
    /// The part that comes out right.
    kept: Rect,
    generations: u64,
}

impl Patch {
    /// A patch for some of the `wanted` generations, if that is quicker than the patterns and fits in `bytes`.
    pub fn new(universe: &Universe, wanted: u64, bytes: u64) -> Option<Self> {
        let (topology, bounds) = (universe.topology, universe.cells.bounds()?);
        // No cell may cross a seam twice.
        let sides = [topology.size.x, topology.size.y].into_iter().filter(|&side| side > 0);
        let margin = sides.fold(wanted.min(MOST_GENERATIONS) as i64, i64::min);
        let reach = bounds.grown(margin);
        let (kept, margin_needed) = match topology.edges {
            _ if topology.edges == Edges::Dead || topology.board().encloses(reach) => {
                (reach.intersection(topology.board())?, 0)
            }
            // Their corners are only right one generation at a time.
            Edges::CrossSurface | Edges::Sphere => return None,
            _ => (topology.reach_of(reach), margin),
        };
        let (rect, generations) = (kept.grown(margin_needed + 1), margin as u64);
        let squares = rect.squares(64).area();
        let is_quicker = generations >= LEAST_GENERATIONS
            && squares <= ADVANTAGE.min(2 * u128::from(generations)).saturating_mul(universe.cells.leaves());
        // Two colours, and room to step them into.
        (is_quicker && squares.saturating_mul(4 * 512) <= bytes.into()).then_some(Self { rect, kept, generations })
    }

    /// Returns the cell updates that it took, and whether to keep going.
    pub fn advance(&self, universe: &mut Universe, keep_going: KeepGoing) -> (u128, bool) {
        let torus = Topology::torus(self.rect.size());
        let offset = torus.anchor() - self.rect.min;
        let [cells, second] =
            [&universe.cells, &universe.second].map(|cells| universe.topology.unfolded(cells, self.rect).moved(offset));
        let mut packed = Packed::of(&Universe { topology: torus, cells, second, ..universe.shape() });
        let (mut spare, mut done, mut going) = (Vec::new(), 0, true);
        while going && done < self.generations {
            let count = GENERATIONS_BETWEEN_LOOKS.min(self.generations - done);
            for _ in 0..count {
                cpu::step(&mut packed, None, &mut spare);
                packed.clear_rim();
            }
            (done, going) = (done + count, keep_going());
        }
        [universe.cells, universe.second] =
            packed.patterns(packed.board).map(|cells| cells.moved(-offset).crop(self.kept));
        universe.generation += done;
        (u128::from(done) * self.kept.area(), going)
    }
}

//! A file's universe, and its use as the unit of an agar.

use num_bigint::BigUint;

use super::loss::Loss;
use super::notes::Notes;
use crate::error::Result;
use crate::universe::{Background, Cells, Edges, Pattern, Point, Rect, Topology, Universe};

/// A universe from a file, with what else the file said.
#[derive(Debug, Clone, Default)]
pub struct PatternFile {
    pub universe: Universe,
    pub notes: Notes,
    /// The pattern's rectangle, blank margin included.
    pub frame: Rect,
    /// What the file holds that the universe and the notes do not. Tell the user, and if there is anything, do not
    /// save over the file unasked.
    pub losses: Vec<Loss>,
}

impl PatternFile {
    pub(super) fn count_clipped(&mut self, cells: u128) {
        if cells > 0 {
            self.losses.push(Loss::Clipped(cells));
        }
    }

    /// The pattern as an agar: its own torus if it has one, or else the true cells of its rectangle, edge to edge.
    pub fn as_agar(&self) -> Result<Background> {
        let (agar, _) = self.agar_and_corner()?;
        Ok(agar)
    }

    /// As [`Self::as_agar`], for a universe that is at another generation than the file.
    pub fn as_agar_at(&self, generation: &BigUint) -> Result<Background> {
        Ok(self.carried_to(self.as_agar()?, generation))
    }

    /// An agar of the file's generation, with the same live cells in another.
    fn carried_to(&self, mut agar: Background, generation: &BigUint) -> Background {
        // Cells are kept as their difference from the vacuum, which under some B0 rules is live in odd generations.
        if self.universe.rule.alternates() && generation.bit(0) != self.universe.generation.bit(0) {
            agar.unit = agar.unit.xor(&Pattern::filled(agar.lattice.board()).into());
        }
        agar
    }

    /// The agar that the file makes, and the top-left cell of the rectangle that it repeats.
    fn agar_and_corner(&self) -> Result<(Background, Point)> {
        let torus = self.universe.as_torus();
        let universe = torus.as_ref().unwrap_or(&self.universe);
        let (lattice, rect) = match universe.topology.edges {
            Edges::Dead => (Topology::torus(self.frame.size()), self.frame),
            _ => (universe.topology, universe.topology.board()),
        };
        // This refuses a vast rectangle before it is spelt out.
        Background::agar(lattice, &Cells::default())?;
        Ok((Background::agar(lattice, &universe.region(rect)?)?, rect.min))
    }

    /// A finite board filled with copies of the pattern, the first at its top-left cell.
    pub fn tiled_over(&self, topology: Topology) -> Result<Universe> {
        self.tiled_over_at(topology, &self.universe.generation)
    }

    /// As [`Self::tiled_over`], for a universe that is at another generation than the file.
    pub fn tiled_over_at(&self, topology: Topology, generation: &BigUint) -> Result<Universe> {
        let (agar, corner) = self.agar_and_corner()?;
        let agar = Background::agar(agar.lattice, &agar.unit.moved(topology.anchor() - corner))?;
        let agar = self.carried_to(agar, generation);
        Ok(Universe { generation: generation.clone(), ..Universe::tiled(self.universe.rule.clone(), topology, agar)? })
    }
}

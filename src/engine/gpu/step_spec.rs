//! What the stepping kernels are specialised for.

use super::ranged_wgsl::steps_in_windows;
use super::{Layout, Shape};
use crate::rule::circuit::Gates;
use crate::rule::{Ranged, Rule};
use crate::universe::{Edges, Universe};

/// The most rows of 16 words that a thread of a layered rule should hold, in all its planes and signals together.
/// More would leave no registers to work in.
const MOST_ROWS_HELD: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StepSpec {
    pub rule: Rule,
    pub dead_edges: bool,
    /// Whether a seam turns rows into columns, as a sphere's do.
    pub turned_seams: bool,
}

impl StepSpec {
    pub fn of(universe: &Universe) -> Self {
        Self {
            rule: universe.rule.as_stepped(),
            dead_edges: universe.topology.has_dead_edges(),
            turned_seams: universe.topology.edges == Edges::Sphere,
        }
    }

    /// The rule, if it is one that has kernels of its own in place of the step and the report.
    pub fn long_ranged(&self) -> Option<&Ranged> {
        self.rule.ranged().filter(|rule| !steps_in_windows(rule))
    }

    /// The shape that is nearest to `wanted`, of those that suit the rule.
    pub fn fitted(&self, wanted: Shape) -> Shape {
        if self.long_ranged().is_some() {
            // Its kernels have no shapes, so any one will do.
            return Shape::ALL[Shape::ALL.len() - 1];
        }
        if self.rule.ranged().is_some() {
            return Shape { layout: Layout::OneRow, ..wanted };
        }
        if self.rule.file().is_some() {
            // A tree has no gates to choose.
            return Shape { layout: Layout::OneRow, gates: Gates::TwoInput };
        }
        let sheets = self.rule.family().map_or(1, |family| family.planes() + family.probes().len());
        let fits = |layout: &Layout| layout.rows() as usize * sheets <= MOST_ROWS_HELD;
        let mut no_heavier =
            [wanted.layout, Layout::TwoRows].into_iter().filter(|it| it.rows() <= wanted.layout.rows());
        Shape { layout: no_heavier.find(fits).unwrap_or(Layout::OneRow), ..wanted }
    }

    /// The shapes that suit the rule.
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        Shape::ALL.into_iter().filter(|&shape| self.fitted(shape) == shape)
    }
}

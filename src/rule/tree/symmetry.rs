//! The neighbourhoods that a table may have, and their symmetries.

use crate::rule::Neighbourhood;

pub struct TableNeighbourhood {
    pub name: &'static str,
    /// The centre, and then the neighbours going round clockwise, as positions in reading order.
    pub cells: &'static [usize],
    pub grid: Neighbourhood,
    pub symmetries: &'static [Symmetry],
}

pub struct Symmetry {
    pub name: &'static str,
    /// How many equal turns make a whole one.
    turns: usize,
    is_mirrored: bool,
}

const fn turned(name: &'static str, turns: usize) -> Symmetry {
    Symmetry { name, turns, is_mirrored: false }
}

const fn mirrored(name: &'static str, turns: usize) -> Symmetry {
    Symmetry { name, turns, is_mirrored: true }
}

const NONE: Symmetry = turned("none", 1);
/// The compiler sees to this one, so there is nothing to write out.
const PERMUTE: Symmetry = turned("permute", 1);
const ROTATE_4: Symmetry = turned("rotate4", 4);
const ROTATE_4_REFLECT: Symmetry = mirrored("rotate4reflect", 4);
const REFLECT_HORIZONTAL: Symmetry = mirrored("reflect_horizontal", 1);

pub const NEIGHBOURHOODS: &[TableNeighbourhood] = &[
    TableNeighbourhood {
        name: "Moore",
        cells: &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        grid: Neighbourhood::Moore,
        symmetries: &[
            NONE,
            ROTATE_4,
            turned("rotate8", 8),
            REFLECT_HORIZONTAL,
            ROTATE_4_REFLECT,
            mirrored("rotate8reflect", 8),
            PERMUTE,
        ],
    },
    TableNeighbourhood {
        name: "vonNeumann",
        cells: &[4, 1, 5, 7, 3],
        grid: Neighbourhood::VonNeumann,
        symmetries: &[NONE, ROTATE_4, REFLECT_HORIZONTAL, ROTATE_4_REFLECT, PERMUTE],
    },
    TableNeighbourhood {
        name: "hexagonal",
        cells: &[4, 1, 5, 8, 7, 3, 0],
        grid: Neighbourhood::Hexagonal,
        symmetries: &[
            NONE,
            turned("rotate2", 2),
            turned("rotate3", 3),
            turned("rotate6", 6),
            mirrored("rotate6reflect", 6),
            PERMUTE,
        ],
    },
    TableNeighbourhood {
        name: "oneDimensional",
        cells: &[4, 3, 5],
        grid: Neighbourhood::VonNeumann,
        // Swapping west and east is half a turn of a ring of two.
        symmetries: &[NONE, turned("reflect", 2), PERMUTE],
    },
];

impl Symmetry {
    pub fn is_permute(&self) -> bool {
        self.name == PERMUTE.name
    }

    /// Each order in which a transition's inputs are also to be taken. The centre stays first.
    pub fn images(&self, inputs: usize) -> Vec<Vec<usize>> {
        let ring = inputs - 1;
        // Steps of `ring - 1` go backwards round the ring.
        let directions = if self.is_mirrored { vec![1, ring - 1] } else { vec![1] };
        let mut images = Vec::new();
        for direction in directions {
            for start in (0..ring).step_by(ring / self.turns) {
                let neighbours = (0..ring).map(|step| 1 + (start + direction * step) % ring);
                images.push([0].into_iter().chain(neighbours).collect());
            }
        }
        images
    }
}

//! Don Woods's game of Immigration (Lifeline number 2, page 14): two players, two colours, and a 25 x 25 torus.

mod player;

use foldhash::HashSet;
pub use player::best_move;

use crate::engine::variation::cpu;
use crate::error::{Result, bad_input};
use crate::rule::{Rule, Variation};
use crate::universe::{Packed, Point, Rect, Topology, Universe};

pub const SIDE: i64 = 25;
/// Cells count from the top-left corner.
pub const BOARD: Rect = Rect::new(0, 0, SIDE, SIDE);
/// People that each player starts with, and generations from one immigration to the next.
const FOUNDERS: u32 = 5;
const INTERVAL: u32 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }
}

/// What happens next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// A player places one of the founders; `left` counts it and the player's others.
    Founding {
        player: Side,
        left: u32,
    },
    /// This many generations pass before the people are counted.
    Growing {
        left: u32,
    },
    /// Generations pass one by one until the tie is broken.
    Tied,
    /// The leader places an immigrant first, and then the other player.
    Immigrating {
        player: Side,
        is_leader: bool,
    },
    Won(Side),
    Drawn,
}

/// The people on the board.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct People(Packed);

impl People {
    fn owner(&self, cell: Point) -> Option<Side> {
        let [is_live, is_second] =
            <[&[u64]; 2]>::from(self.0.planes()).map(|rows| rows[cell.y as usize] >> cell.x & 1 == 1);
        is_live.then_some(if is_second { Side::Second } else { Side::First })
    }

    fn count(&self, player: Side) -> u32 {
        let [live, second] =
            <[&[u64]; 2]>::from(self.0.planes()).map(|rows| rows.iter().map(|row| row.count_ones()).sum::<u32>());
        if player == Side::First { live - second } else { second }
    }

    fn add(&mut self, cell: Point, player: Side) {
        self.0.words[cell.y as usize] |= 1 << cell.x;
        self.0.words[(SIDE + cell.y) as usize] |= u64::from(player == Side::Second) << cell.x;
    }

    fn step(&mut self, spare: &mut Vec<u64>) {
        cpu::step(&mut self.0, Some(Variation::Immigration), spare);
    }
}

#[derive(Debug, Clone)]
pub struct Game {
    people: People,
    turn: Turn,
    generation: u32,
    /// The boards of the present tie.
    tied: HashSet<People>,
}

impl Default for Game {
    fn default() -> Self {
        let empty = Universe {
            rule: Rule::of(Variation::Immigration),
            topology: Topology::torus(BOARD.size()),
            ..Universe::default()
        };
        let turn = Turn::Founding { player: Side::First, left: FOUNDERS };
        Self { people: People(Packed::of(&empty)), turn, generation: 0, tied: HashSet::default() }
    }
}

impl Game {
    pub fn turn(&self) -> Turn {
        self.turn
    }

    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// `cell` must be on the [`BOARD`].
    pub fn owner(&self, cell: Point) -> Option<Side> {
        self.people.owner(cell)
    }

    pub fn count(&self, player: Side) -> u32 {
        self.people.count(player)
    }

    /// The player who has to place someone now.
    pub fn mover(&self) -> Option<Side> {
        match self.turn {
            Turn::Founding { player, .. } | Turn::Immigrating { player, .. } => Some(player),
            _ => None,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.turn, Turn::Won(_) | Turn::Drawn)
    }

    pub fn place(&mut self, cell: Point) -> Result<()> {
        let player = self.mover().ok_or_else(|| bad_input!("it is nobody's turn to place"))?;
        if !BOARD.contains(cell) || self.owner(cell).is_some() {
            return Err(bad_input!("a person must go on an empty cell of the board"));
        }
        self.people.add(cell, player);
        self.turn = match self.turn {
            Turn::Founding { player: Side::First, left } => Turn::Founding { player: Side::Second, left },
            Turn::Founding { left: left @ 2.., .. } => Turn::Founding { player: Side::First, left: left - 1 },
            Turn::Immigrating { is_leader: true, .. } => Turn::Immigrating { player: player.other(), is_leader: false },
            _ => Turn::Growing { left: INTERVAL },
        };
        Ok(())
    }

    /// Lets one generation pass, unless a player has to move or the game is over.
    pub fn step(&mut self) {
        if self.mover().is_some() || self.is_over() {
            return;
        }
        self.people.step(&mut Vec::new());
        self.generation += 1;
        self.turn = match (self.turn, self.count(Side::First), self.count(Side::Second)) {
            (Turn::Growing { left: left @ 2.. }, ..) => Turn::Growing { left: left - 1 },
            (_, 0, 0) => Turn::Drawn,
            (_, _, 0) => Turn::Won(Side::First),
            (_, 0, _) => Turn::Won(Side::Second),
            // Woods does not say what a tie that can never be broken is, and it can only be a draw.
            (_, first, second) if first == second => {
                if self.tied.insert(self.people.clone()) {
                    Turn::Tied
                } else {
                    Turn::Drawn
                }
            }
            (_, first, second) => {
                self.tied.clear();
                Turn::Immigrating { player: if first > second { Side::First } else { Side::Second }, is_leader: true }
            }
        };
    }
}

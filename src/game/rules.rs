//! Whose turn it is, and who has won.
//!
//! The players take turns to place five founders each. From then on, the people are counted every ten generations.
//! A side that has died out has lost. Otherwise the leader places an immigrant, and then the other player does.

use foldhash::HashSet;

use super::board::{BOARD, Side};
use super::people::People;
use crate::error::{Result, bad_input};
use crate::universe::Point;

/// People that each player starts with.
const FOUNDERS: u32 = 5;
/// Generations from one immigration to the next.
pub const INTERVAL: u32 = 10;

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
        let turn = Turn::Founding { player: Side::First, left: FOUNDERS };
        Self { people: People::default(), turn, generation: 0, tied: HashSet::default() }
    }
}

impl Game {
    pub fn turn(&self) -> Turn {
        self.turn
    }

    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub(super) fn people(&self) -> &People {
        &self.people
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

    /// Puts one of the mover's people on an empty cell.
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
        self.people.advance(1);
        self.generation += 1;
        self.turn = match self.turn {
            Turn::Growing { left: left @ 2.. } => Turn::Growing { left: left - 1 },
            _ => self.count_people(),
        };
    }

    /// The turn that follows from the count.
    fn count_people(&mut self) -> Turn {
        let first = self.count(Side::First);
        let second = self.count(Side::Second);
        if first == second {
            // Woods does not say what a tie that can never be broken is, and it can only be a draw.
            let may_break = first > 0 && self.tied.insert(self.people.clone());
            return if may_break { Turn::Tied } else { Turn::Drawn };
        }
        self.tied.clear();
        let leader = if first > second { Side::First } else { Side::Second };
        if self.count(leader.other()) == 0 {
            Turn::Won(leader)
        } else {
            Turn::Immigrating { player: leader, is_leader: true }
        }
    }
}

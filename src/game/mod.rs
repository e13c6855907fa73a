//! Don Woods's game of Immigration (Lifeline number 2, page 14): two players, two colours, and a 25 x 25 torus.

mod board;
mod opponent;
mod people;
mod rules;

pub use board::{BOARD, SIDE, Side};
pub use opponent::best_move;
pub use rules::{Game, Turn};

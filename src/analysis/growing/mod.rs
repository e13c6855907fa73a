//! Proving that a pattern grows for ever, and how.
//!
//! `hint` reads a period off the populations. `search` guesses a model of `growth` with that period, and checks it.
//! `stretcher` has the proof for a wick that gets longer, and `propagator` turns either proof into an answer.

pub mod growth;
pub mod hint;
pub mod propagator;
pub mod search;
pub mod stretcher;

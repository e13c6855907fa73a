//! Stepping the cells that are being analysed, and finding when they come back.

pub mod context;
pub mod cycle;
pub mod orbit;
pub mod recording;
pub mod shifts;
pub mod simulation;

//! Identifying a pattern that has no endless background.

pub mod board;
pub mod plane;
pub mod scattering;
pub mod wrapping;

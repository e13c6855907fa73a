//! Identifying a pattern that has no endless background.

pub(super) mod board;
pub(super) mod plane;
pub(super) mod scattering;

//! Proving that a pattern grows for ever, and how.

pub(super) mod growth;
pub(super) mod propagator;
pub(super) mod stretcher;

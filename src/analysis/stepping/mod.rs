//! Stepping the cells that are being analysed, and finding when they come back.

pub(super) mod cycle;
pub(super) mod recording;
pub(super) mod space;

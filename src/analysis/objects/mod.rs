//! What is there once a pattern has settled: separate objects, their names and their classes.

pub(super) mod ash;
pub(super) mod census;
pub(super) mod classes;
pub(super) mod connectivity;
pub(super) mod names;
pub(super) mod orbit;
pub(super) mod separation;
pub(super) mod settled;
pub(super) mod track;

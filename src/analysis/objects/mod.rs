//! What is there once a pattern has settled: separate objects, their names and their classes.

pub mod ash;
pub mod census;
pub mod classes;
pub mod connectivity;
pub mod names;
pub mod object;
pub mod separation;
pub mod settled;
pub mod trajectory;

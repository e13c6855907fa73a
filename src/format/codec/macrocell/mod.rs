//! Golly's macrocell format: a quadtree with shared nodes. Nothing here expands it.
//!
//! Each line is a node, numbered from 1, and the last is the root. A node is its level and the numbers of its four
//! quarters, where 0 is an empty one. Under a two-state rule the smallest nodes are pictures of 8 x 8 cells. Under any
//! other they have level 1, and their four numbers are states.

mod layout;
mod nodes;
mod read;
mod write;

pub use read::read;
pub use write::write;

//! Conway's Game of Life and its relatives, on the GPU and the CPU, with endless agars and fuses.
//!
#![doc = include_str!("../docs/library.md")]

pub mod analysis;
#[cfg(feature = "window")]
pub mod app;
#[cfg(feature = "cli")]
pub mod cli;
pub mod engine;
mod error;
pub mod format;
pub mod game;
pub mod library;
pub mod render;
pub mod rule;
pub mod selftest;
pub mod session;
pub mod suites;
pub mod units;
pub mod universe;

pub use error::{Cause, Error, ErrorKind, GpuError, Place, Result, Shortage};

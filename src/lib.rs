//! Conway's Game of Life and its relatives, on the GPU and the CPU, with endless agars and fuses.
//!
//! ```
//! use agarium::engine::{EngineKind, Resources};
//!
//! let r_pentomino = agarium::format::parse("b2o$2o$bo!")?.place()?.universe;
//! let mut engine = Resources::default().start(EngineKind::Auto, &r_pentomino)?;
//! engine.advance(1103)?;
//! assert_eq!(engine.census()?.population, 116u32.into());
//! # Ok::<(), agarium::Error>(())
//! ```

pub mod analysis;
pub mod app;
pub mod cli;
pub mod engine;
mod error;
pub mod format;
pub mod game;
pub mod library;
pub mod render;
pub mod rule;
pub mod session;
pub mod suites;
mod units;
pub mod universe;

pub use error::{Error, Result};

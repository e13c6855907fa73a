//! The GPU engine's store: two textures of tiles, stepped from one into the other by a compute shader.

mod adapter;
mod atlas;
mod device;
mod pacer;
pub mod shaders;
mod store;

pub use adapter::{GpuSource, adapters, instance};
pub use atlas::largest_board;
pub use device::Gpu;
pub(super) use store::GpuStore;

//! The GPU: opening it, feeding it without waiting, and the engine's store of tiles on it.
//!
//! | File | Job |
//! |---|---|
//! | `adapter`, `device` | Finding a GPU, and an open one whose faults are errors |
//! | `source` | The GPU that the program shares, and which of its kernels have been checked |
//! | `memory`, `atlas` | How much room there is, and the textures that hold the tiles |
//! | `pool`, `commands`, `bind_cache` | Buffers and bind groups that are used again and again |
//! | `shape`, `step_spec` | The variants of the step |
//! | `rule_wgsl`, `layered_wgsl`, `unroll`, `shaders`, `pipelines` | Writing kernels, putting them together, and compiling them |
//! | `store`, `script`, `job_list`, `pacer` | Turning jobs into dispatches, and keeping the queue full |
//! | `adders_wgsl`, `ranged_wgsl`, `ranged` | The kernels of Larger than Life, and their dispatches |
//! | `tuner`, `profile` | Timing the shapes of the step, and remembering the winners |

mod adapter;
mod adders_wgsl;
mod atlas;
mod bind_cache;
mod commands;
mod device;
mod job_list;
mod layered_wgsl;
mod memory;
mod pacer;
mod pipelines;
mod pool;
mod profile;
mod ranged;
mod ranged_wgsl;
pub mod rule_wgsl;
mod script;
pub mod shaders;
mod shape;
mod source;
mod step_spec;
mod store;
mod tree_wgsl;
mod tuner;
pub(crate) mod unroll;

pub use adapter::{adapters, describe, instance, kind_of};
pub use atlas::largest_board;
pub use bind_cache::BindCache;
pub use commands::Commands;
pub use device::{Gpu, Ticket, Traffic};
pub(super) use memory::Claim;
pub use memory::Memory;
pub use pipelines::Compilation;
pub use pool::{Lease, Purpose};
pub use profile::WorkSize;
pub(super) use ranged::check_runs;
pub use shape::{Layout, Shape};
pub use source::{Check, GpuSource, Tuning};
pub use step_spec::StepSpec;
pub(super) use store::{GpuStore, cadence_of};
pub(super) use tuner::Tuner;

//! Dispatches that are about to be recorded, and their parameters.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// Jobs that lie in one page, and are few enough for one dispatch.
#[derive(Clone)]
pub struct Share {
    pub page: usize,
    pub jobs: Range<usize>,
}

/// One dispatch, but for its kernel.
#[derive(Clone)]
pub struct Call {
    pub share: Share,
    /// The texture to read. The other is written.
    pub from: usize,
    /// The number of its [`Dispatch`], among those that were last set.
    pub dispatch: usize,
}

/// What a kernel is told, besides its jobs. Each kernel says what it takes them for.
#[derive(Clone, Default)]
pub struct Parameters {
    pub mode: u32,
    pub planes: Range<usize>,
    pub values: [u32; 4],
}

impl Parameters {
    /// For the step and the report.
    pub fn stepping(is_odd: bool, generations: u32) -> Self {
        Self { mode: is_odd.into(), values: [generations, 0, 0, 0], ..Self::default() }
    }
}

/// Mirrors `Dispatch` in `shaders/tile.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Dispatch {
    first_job: u32,
    mode: u32,
    first_plane: u32,
    end_plane: u32,
    values: [u32; 4],
    padding: [[u32; 8]; 7],
}

// It is padded to the largest alignment that a dynamic offset may need.
const _: () = assert!(size_of::<Dispatch>() == 256);

/// The parameters that some calls refer to.
#[derive(Default)]
pub struct Script {
    pub dispatches: Vec<Dispatch>,
}

impl Script {
    pub fn call(&mut self, share: &Share, from: usize, parameters: &Parameters) -> Call {
        self.dispatches.push(Dispatch {
            first_job: share.jobs.start as u32,
            mode: parameters.mode,
            first_plane: parameters.planes.start as u32,
            end_plane: parameters.planes.end as u32,
            values: parameters.values,
            ..Dispatch::zeroed()
        });
        Call { share: share.clone(), from, dispatch: self.dispatches.len() - 1 }
    }

    pub fn calls(&mut self, shares: &[Share], from: usize, parameters: &Parameters) -> Vec<Call> {
        shares.iter().map(|share| self.call(share, from, parameters)).collect()
    }
}

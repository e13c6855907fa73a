//! A list of jobs on the GPU, and the recording of dispatches over it.
//!
//! A dispatch works on tiles of one page of the atlas, and reads their neighbours straight from that page.
//! A neighbour in any other page becomes a piece, as one across a seam does, since pieces can read every page.

use bytemuck::Pod;
use wgpu::{BindingResource, Buffer, BufferUsages};

use super::atlas::Atlas;
use super::pipelines::TilePipeline;
use super::script::{Call, Dispatch, Script, Share};
use super::shaders::PAGE_SHIFT;
use super::{BindCache, Commands, Gpu};
use crate::engine::tiled::job::{self, EMPTY_SLOT, Job, Piece, PieceRange, Sides, TILE, WINDOW};
use crate::error::Result;
use crate::universe::{Point, Rect};

/// The most workgroups that a dispatch may have each way.
const MOST_GROUPS: usize = 65_535;
/// A list has room for this many bytes at least, so that a small one never has to grow.
const LEAST_BYTES: usize = 64 << 10;

/// What tells one bind group of a list from another.
#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    page: usize,
    from: usize,
    /// The kernel's own buffer.
    data: Buffer,
}

/// A buffer that is replaced by a larger one when its contents outgrow it.
struct List {
    buffer: Buffer,
}

impl List {
    fn new(gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Result<Self> {
        let buffer = gpu.buffer("a list of jobs", bytes.max(LEAST_BYTES), usage | BufferUsages::COPY_DST)?;
        Ok(Self { buffer })
    }

    /// If the buffer is replaced, this forgets the bind groups.
    fn set<T: Pod, K>(
        &mut self,
        gpu: &Gpu,
        commands: &mut Commands,
        items: &[T],
        groups: &mut BindCache<K>,
    ) -> Result<()>
    where
        K: std::hash::Hash + Eq,
    {
        let bytes = size_of_val(items);
        if bytes as u64 > self.buffer.size() {
            let largest = gpu.shared.limits.max_storage_buffer_binding_size as usize;
            *self = Self::new(gpu, bytes.next_power_of_two().min(largest).max(bytes), self.buffer.usage())?;
            groups.clear();
        }
        commands.upload(&self.buffer, items)
    }
}

pub struct JobList {
    gpu: Gpu,
    jobs: List,
    pieces: List,
    parameters: List,
    /// The runs of jobs that lie in one page.
    runs: Vec<Share>,
    groups: BindCache<GroupKey>,
}

impl JobList {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            jobs: List::new(gpu, 0, BufferUsages::STORAGE)?,
            pieces: List::new(gpu, 0, BufferUsages::STORAGE)?,
            parameters: List::new(gpu, 0, BufferUsages::UNIFORM)?,
            runs: Vec::new(),
            groups: BindCache::new(gpu),
        })
    }

    /// To be called when the atlas has another page.
    pub fn forget_bind_groups(&mut self) {
        self.groups.clear();
    }

    pub fn set_jobs(&mut self, commands: &mut Commands, atlas: &Atlas, jobs: &[Job], pieces: &[Piece]) -> Result<()> {
        let mut placed_jobs = Vec::with_capacity(jobs.len());
        let mut placed_pieces = Vec::with_capacity(pieces.len());
        self.runs.clear();
        for (number, job) in jobs.iter().enumerate() {
            let page = atlas.place_of(job.slot() as u32).page;
            placed_jobs.push(place_job(atlas, page, job, pieces, &mut placed_pieces));
            match self.runs.last_mut() {
                Some(run) if run.page == page => run.jobs.end += 1,
                _ => self.runs.push(Share { page, jobs: number..number + 1 }),
            }
        }
        self.jobs.set(&self.gpu, commands, &placed_jobs, &mut self.groups)?;
        self.pieces.set(&self.gpu, commands, &placed_pieces, &mut self.groups)
    }

    pub fn set_parameters(&mut self, commands: &mut Commands, script: &Script) -> Result<()> {
        self.parameters.set(&self.gpu, commands, &script.dispatches, &mut self.groups)
    }

    /// The jobs, cut into equal shares of at most `at_once`.
    pub fn shares(&self, at_once: usize) -> Vec<Share> {
        let mut shares = Vec::new();
        for Share { page, jobs } in &self.runs {
            let parts = jobs.len().div_ceil(at_once.min(MOST_GROUPS));
            let start_of = |part: usize| jobs.start + jobs.len() * part / parts;
            shares.extend((0..parts).map(|part| Share { page: *page, jobs: start_of(part)..start_of(part + 1) }));
        }
        shares
    }

    /// Records dispatches of one kernel, with `data` as its own buffer.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        atlas: &Atlas,
        kernel: &TilePipeline,
        data: &Buffer,
        calls: &[Call],
    ) {
        self.record_each(commands, atlas, data, calls.iter().map(|call| (kernel, call)));
    }

    /// The same, where each call has its own kernel.
    pub fn record_each<'a>(
        &mut self,
        commands: &mut Commands,
        atlas: &Atlas,
        data: &Buffer,
        calls: impl Iterator<Item = (&'a TilePipeline, &'a Call)>,
    ) {
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        let mut in_use = None;
        for (kernel, Call { share, from, dispatch }) in calls {
            if in_use != Some(&kernel.pipeline) {
                pass.set_pipeline(&kernel.pipeline);
                if let Some(tree) = &kernel.tree {
                    pass.set_bind_group(1, tree, &[]);
                }
                in_use = Some(&kernel.pipeline);
            }
            let group = self.groups.get(GroupKey { page: share.page, from: *from, data: data.clone() }, || {
                let size = wgpu::BufferSize::new(size_of::<Dispatch>() as u64);
                let buffers = [
                    self.jobs.buffer.as_entire_binding(),
                    self.pieces.buffer.as_entire_binding(),
                    BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.parameters.buffer, offset: 0, size }),
                    data.as_entire_binding(),
                ];
                let textures = atlas.views(share.page, *from).map(BindingResource::TextureView);
                self.gpu.bind_group(self.gpu.tile_layout(), buffers.into_iter().chain(textures))
            });
            pass.set_bind_group(0, group, &[(dispatch * size_of::<Dispatch>()) as u32]);
            pass.dispatch_workgroups(kernel.strips, share.jobs.len() as u32, 1);
        }
    }
}

/// The job as a kernel on `page` reads it, with its pieces added to `placed`.
fn place_job(atlas: &Atlas, page: usize, job: &Job, pieces: &[Piece], placed: &mut Vec<Piece>) -> Job {
    let placed_pieces =
        |range: PieceRange| pieces[range.indices()].iter().map(|piece| place_piece(atlas, page, *piece));
    let backdrop = PieceRange::added_by(placed, |placed| placed.extend(placed_pieces(job.backdrop)));
    let mut neighbours = [EMPTY_SLOT; 9];
    let seams = PieceRange::added_by(placed, |placed| {
        placed.extend(placed_pieces(job.seams));
        for (index, &slot) in job.neighbours.iter().enumerate().filter(|&(_, &slot)| slot != EMPTY_SLOT) {
            let place = atlas.place_of(slot);
            if place.page == page {
                neighbours[index] = place.tile;
            } else {
                placed.push(place_piece(atlas, page, neighbour_piece(index, slot)));
            }
        }
    });
    Job { neighbours, seams, backdrop, ..*job }
}

/// Puts above the tile's number which of the kernel's textures it is in: 0 for its own page, then the others in order.
fn place_piece(atlas: &Atlas, own_page: usize, piece: Piece) -> Piece {
    let place = atlas.place_of(piece.slot);
    let texture = match place.page.cmp(&own_page) {
        std::cmp::Ordering::Equal => 0,
        std::cmp::Ordering::Less => place.page + 1,
        std::cmp::Ordering::Greater => place.page,
    };
    Piece { slot: (texture as u32) << PAGE_SHIFT | place.tile, ..piece }
}

/// The part of a window that comes from the neighbour with this index in the 3 x 3 block.
fn neighbour_piece(index: usize, slot: u32) -> Piece {
    let offset = job::neighbour_offset(index) * TILE;
    let tile = Rect::square(Point::ZERO, WINDOW).grown(-job::HALO);
    let shown = tile.moved(offset).intersection(Rect::square(Point::ZERO, WINDOW)).expect("neighbours overlap it");
    let source = shown.min - offset;
    Piece { slot, orientation: 0, source: [source.x as u32, source.y as u32], rect: Sides::of(shown) }
}

//! The textures that hold the tiles.
//!
//! Drivers limit one allocation to 2 or 4 GiB, so the atlas is a list of *pages*. Each is two textures, which are
//! stepped from one into the other. The atlas grows by a page, and never copies a tile.
//!
//! A *tile* here is one plane of a slot. A slot's planes are consecutive tiles of one page.

use wgpu::{Extent3d, TextureUsages, TextureView};

use super::memory::{Claim, SURELY_AVAILABLE};
use super::{Gpu, Memory};
use crate::engine::tiled::job::TILE;
use crate::engine::tiled::store::PLANE_BYTES;
use crate::error::{Error, Result, Shortage};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// A tile in texels: a column for every 4 rows of cells, and 4 texels down it for each of those rows.
pub const TILE_WIDTH: usize = 120;
pub const TILE_HEIGHT: usize = 16;
/// Tiles across and down one array layer.
pub const ATLAS_COLUMNS: usize = 16;
pub const ATLAS_ROWS: usize = 32;
const LAYER_TILES: usize = ATLAS_COLUMNS * ATLAS_ROWS;
/// A kernel binds every page, and this is the most textures that every GPU lets it.
const MOST_PAGES: usize = 16;
/// A software adapter needs fewer, and takes long to compile the reading of each.
const SOFTWARE_PAGES: usize = 8;
/// This many pages may be small, so that a small pattern takes little. The rest can reach the budget.
const SMALL_PAGES: usize = 4;

struct Page {
    views: [TextureView; 2],
    /// The number of the page's second slot. Its first is kept empty, to stand in for absent neighbours.
    first_slot: usize,
    tiles: usize,
    _claim: Claim,
}

/// Where a slot's first plane is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub page: usize,
    pub tile: u32,
}

pub struct Atlas {
    gpu: Gpu,
    /// Tiles in a slot.
    planes: usize,
    pages: Vec<Page>,
    /// The most tiles in a page.
    largest_page: usize,
}

impl Gpu {
    /// How many pages the kernels can read.
    pub fn most_pages(&self) -> usize {
        let wanted = if self.shared.info.device_type == wgpu::DeviceType::Cpu { SOFTWARE_PAGES } else { MOST_PAGES };
        wanted.min(self.shared.limits.max_sampled_textures_per_shader_stage as usize)
    }
}

/// Rounds down to what a texture holds with none to spare: whole layers, or else whole rows.
fn round_down(tiles: usize) -> usize {
    let unit = [LAYER_TILES, ATLAS_COLUMNS].into_iter().find(|&unit| tiles >= unit).unwrap_or(1);
    tiles / unit * unit
}

fn round_up(tiles: usize) -> usize {
    tiles.next_multiple_of(if tiles > LAYER_TILES { LAYER_TILES } else { ATLAS_COLUMNS })
}

fn tiles_in_allocation(bytes: u64) -> usize {
    round_down((bytes / (PLANE_BYTES / 2)) as usize)
}

/// The most tiles that `pages` pages can be relied on to hold.
fn capacity(memory: Memory, pages: usize) -> usize {
    let reachable = pages.saturating_sub(SMALL_PAGES).max(1) * tiles_in_allocation(memory.largest_allocation);
    reachable.min((memory.budget / PLANE_BYTES) as usize)
}

/// The side of the largest square board that fits.
pub fn largest_board(memory: Memory, pages: usize) -> i64 {
    // The last page is cut to whole layers, and each page keeps one tile empty.
    TILE * round_down(capacity(memory, pages)).saturating_sub(pages).isqrt() as i64
}

/// What decides the size of the next page, in tiles.
struct Growth {
    held: usize,
    /// What may still be added.
    room: usize,
    pages_left: usize,
    largest_page: usize,
}

impl Growth {
    /// Doubles the atlas, or grows it by as much more as it must for the pages that are left to fill the room.
    fn next_page(&self) -> usize {
        let full_pages = self.room.div_ceil(self.largest_page);
        let steps_to_full = self.pages_left.saturating_sub(full_pages) + 1;
        let full = self.largest_page.min(self.room);
        let factor = (full as f64 / self.held as f64).powf(1.0 / steps_to_full as f64).max(1.0);
        round_up((self.held as f64 * factor) as usize).min(round_down(full))
    }
}

/// The bytes in each page of an atlas that has grown, a tile at a time, until it is full.
#[cfg(test)]
pub fn page_sizes(memory: Memory, pages: usize) -> Vec<u64> {
    let mut sizes = vec![LAYER_TILES];
    let largest_page = tiles_in_allocation(memory.largest_allocation);
    loop {
        let held: usize = sizes.iter().sum();
        let room = capacity(memory, pages).saturating_sub(held);
        if room < LAYER_TILES || sizes.len() == pages {
            return sizes.into_iter().map(|tiles| tiles as u64 * PLANE_BYTES).collect();
        }
        sizes.push(Growth { held, room, pages_left: pages - sizes.len(), largest_page }.next_page());
    }
}

impl Atlas {
    pub fn new(gpu: &Gpu, planes: usize, most_page_slots: usize) -> Self {
        let addressable = gpu.shared.limits.max_texture_array_layers as usize * LAYER_TILES;
        let allowed = most_page_slots.saturating_mul(planes);
        let largest_page = tiles_in_allocation(gpu.largest_allocation()).min(addressable).min(allowed);
        Self { gpu: gpu.clone(), planes, pages: Vec::new(), largest_page }
    }

    fn tiles(&self) -> usize {
        self.pages.iter().map(|page| page.tiles).sum()
    }

    /// One more than the highest slot. Slot 0 is the empty tile of every page.
    fn slots(&self) -> usize {
        self.pages.last().map_or(0, |page| page.first_slot + page.tiles / self.planes - 1)
    }

    pub fn bytes(&self) -> u64 {
        self.tiles() as u64 * PLANE_BYTES
    }

    /// The most bytes that it could ever have.
    pub fn ceiling(&self) -> u64 {
        capacity(self.gpu.memory(), self.gpu.most_pages()) as u64 * PLANE_BYTES
    }

    pub fn place_of(&self, slot: u32) -> Place {
        let page = self.pages.partition_point(|page| page.first_slot <= slot as usize).saturating_sub(1);
        let slot_in_page = slot as usize + 1 - self.pages[page].first_slot;
        Place { page, tile: (slot_in_page * self.planes) as u32 }
    }

    /// What a kernel that works on page `own` binds: the texture to read, the one to write, and each other page's
    /// texture to read. Pages that do not exist repeat the first of those.
    pub fn views(&self, own: usize, from: usize) -> impl Iterator<Item = &TextureView> {
        let read = &self.pages[own].views[from];
        let write = &self.pages[own].views[1 - from];
        let others = (0..self.gpu.most_pages()).filter(move |&page| page != own);
        [read, write].into_iter().chain(others.map(move |page| self.pages.get(page).map_or(read, |it| &it.views[from])))
    }

    /// Makes zeroed room for `slots`, and perhaps for more, up to `at_most`. Returns whether it grew.
    /// On failure nothing changes.
    pub fn reserve(&mut self, slots: usize, at_most: usize) -> Result<bool> {
        let pages_before = self.pages.len();
        while self.slots() < slots {
            if let Err(error) = self.add_page(slots, at_most) {
                self.pages.truncate(pages_before);
                return Err(error);
            }
        }
        Ok(self.pages.len() > pages_before)
    }

    fn add_page(&mut self, slots: usize, at_most: usize) -> Result<()> {
        let first_slot = self.slots().max(1);
        let needed = (slots + 1 - first_slot).max(2) * self.planes;
        let least = needed.min(self.largest_page);
        let allowed = (at_most.saturating_sub(first_slot) + 1).saturating_mul(self.planes);
        let mut tiles = self.wanted_page(allowed).max(round_up(needed));
        tiles = tiles.min(self.largest_page);
        let unclaimed = self.gpu.unclaimed(tiles as u64 * PLANE_BYTES) / PLANE_BYTES;
        if tiles as u64 > unclaimed {
            tiles = round_down(unclaimed as usize);
        }
        // A driver may refuse what the budget allows, and still grant half of it.
        while tiles >= least.min(LAYER_TILES) && self.pages.len() < self.gpu.most_pages() {
            match self.new_page(first_slot, tiles) {
                Ok(page) => {
                    self.pages.push(page);
                    return Ok(());
                }
                Err(Error::Memory(_)) => tiles = round_down(tiles / 2),
                Err(error) => return Err(error),
            }
        }
        Err(self.no_room(slots))
    }

    /// How large the next page should be, if no more than that is needed now.
    fn wanted_page(&self, at_most: usize) -> usize {
        if self.pages.is_empty() {
            // A fuse should not straddle two pages. A software adapter is slow to clear even one layer.
            return self.planes * if self.gpu.is_software() { 2 * ATLAS_COLUMNS } else { LAYER_TILES };
        }
        let held = self.tiles();
        let mut room = round_up(at_most);
        // A small atlas has no need to find the budget.
        if (held + room) as u64 * PLANE_BYTES > SURELY_AVAILABLE {
            room = room.min(((self.ceiling() / PLANE_BYTES) as usize).saturating_sub(held));
        }
        let pages_left = self.gpu.most_pages() - self.pages.len();
        Growth { held, room, pages_left, largest_page: self.largest_page }.next_page()
    }

    fn no_room(&self, slots: usize) -> Error {
        Shortage::GpuFull { gpu: self.gpu.name(), needed: (slots * self.planes) as u64 * PLANE_BYTES }.into()
    }

    fn new_page(&self, first_slot: usize, tiles: usize) -> Result<Page> {
        let claim =
            self.gpu.claim(tiles as u64 * PLANE_BYTES).ok_or_else(|| self.no_room(first_slot + tiles / self.planes))?;
        // OpenGL takes a texture of one layer for no array at all.
        let least_layers = if self.gpu.shared.info.backend == wgpu::Backend::Gl { 2 } else { 1 };
        let texture = wgpu::TextureDescriptor {
            label: Some("tiles"),
            size: Extent3d {
                width: (ATLAS_COLUMNS * TILE_WIDTH) as u32,
                height: (tiles.div_ceil(ATLAS_COLUMNS).min(ATLAS_ROWS) * TILE_HEIGHT) as u32,
                depth_or_array_layers: tiles.div_ceil(LAYER_TILES).max(least_layers) as u32,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
            view_formats: &[],
        };
        let view =
            wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::D2Array), ..Default::default() };
        let make = || self.gpu.allocate("tiles", || self.gpu.device.create_texture(&texture).create_view(&view));
        Ok(Page { views: [make()?, make()?], first_slot, tiles, _claim: claim })
    }
}

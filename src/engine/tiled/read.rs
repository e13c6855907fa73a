//! Reading and drawing the tiles.

use super::assemble::InGaps;
use super::edit::{COPIED_LEAF_BYTES, COPY_BYTES, TILES_AT_ONCE};
use super::job::HALO;
use super::store::{Store, TILE_ROWS};
use super::{Tiled, Which};
use crate::engine::allowance::Allowance;
use crate::engine::{EngineKind, Later, Raster};
use crate::error::{Result, Shortage};
use crate::universe::census::{Countable, Select, Selection};
use crate::universe::interleave::{InterleavedRow, deinterleave};
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{Background, Cells, CellsBuilder, PatternBuilder, Point, Rect, Universe};

/// How tiles are brought from the store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Each slice is waited for, so that the store needs no room for a copy of them all.
    SliceBySlice,
    /// Nothing is waited for.
    AllAtOnce,
}

/// Adds the rows of the tiles with these corners.
fn add_tiles(builder: &mut PatternBuilder, corners: &[Point], rows: &[InterleavedRow]) {
    for (&corner, rows) in corners.iter().zip(rows.chunks(TILE_ROWS)) {
        for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; 16]) {
            for (word, bits) in deinterleave(row).into_iter().enumerate() {
                builder.add_word(corner + Point::new(64 * word as i64 - HALO, y as i64), bits);
            }
        }
    }
}

impl<S: Store> Tiled<S> {
    /// The present universe, with the cells of the tiles that reach into `within`.
    pub(super) fn read_universe(&mut self, within: Rect, pace: Pace) -> Result<Later<Universe>> {
        let cells = self.read(Which::Main, within, pace)?;
        let background = self.current_background()?;
        let rule = self.rule.clone();
        let topology = self.main.grid.topology;
        let generation = self.generation.clone();
        let assemble = move |(cells, background): (Cells, Option<Background>)| Universe {
            rule,
            topology,
            generation,
            fill: background.into(),
            cells,
        };
        Ok(cells.zip(background).map(assemble))
    }

    /// The cells that differ from the background, in the tiles that reach into `within`.
    fn read(&mut self, which: Which, within: Rect, pace: Pace) -> Result<Later<Cells>> {
        let layer = self.scene(which).layer;
        let anchor = layer.grid.topology.anchor();
        let keys = layer.keys_within(within);
        if S::KIND == EngineKind::Gpu && which == Which::Main {
            self.check_host_has_room(keys.len(), within)?;
        }
        let mut builder = Later::Ready(CellsBuilder::default());
        for keys in keys.chunks(TILES_AT_ONCE) {
            let jobs = self.scene(which).tiles(keys, Rect::EVERYTHING, InGaps::Vacuum);
            for plane in 0..self.rule.planes() {
                let corners: Vec<Point> = jobs.corners.iter().map(|&corner| corner - anchor).collect();
                builder = builder.zip(self.store.read(&jobs, plane)?).map(move |(mut builder, rows)| {
                    add_tiles(builder.plane(plane), &corners, &rows);
                    builder
                });
                if pace == Pace::SliceBySlice {
                    builder = Later::Ready(builder.wait()?);
                }
            }
        }
        Ok(builder.map(move |builder| builder.build().moved(anchor)))
    }

    /// A card may hold more than the machine can. Trying to copy it all would end the program.
    fn check_host_has_room(&mut self, tiles: usize, within: Rect) -> Result<()> {
        let planes = self.rule.planes();
        let if_full = (tiles * planes) as u64 * COPY_BYTES;
        let room = Allowance { limit: None, ..self.allowance }.room(if_full);
        if if_full <= room {
            return Ok(());
        }
        // Sparse tiles take less: a leaf of each plane for each cell, at most.
        let within = self.extent().and_then(|extent| extent.intersection(within)).unwrap_or_default();
        let cells = self.tally_later(Selection { select: Select::Differing, within }, planes)?.wait()?.count;
        if cells * u128::from(planes as u64 * COPIED_LEAF_BYTES) <= room.into() {
            return Ok(());
        }
        Err(Shortage::Copy { needed: if_full, room }.into())
    }

    pub(super) fn current_background(&mut self) -> Result<Later<Option<Background>>> {
        let Some(background) = self.loaded_background().cloned() else { return Ok(Later::Ready(None)) };
        let own_board = background.lattice.board();
        let cells = self.read(Which::Backdrop, own_board, Pace::AllAtOnce)?;
        Ok(cells.map(move |cells| Some(Background { unit: cells.crop(own_board), ..background })))
    }

    pub(super) fn draw(&mut self, patches: &[Blocks], colours: &StateColours) -> Result<Later<Vec<Raster>>> {
        let background = self.current_background()?;
        let mut drawn = Vec::new();
        for &blocks in patches {
            let keys = self.main.keys_within(blocks.rect());
            let jobs = self.scene(Which::Main).tiles(&keys, Rect::EVERYTHING, InGaps::Vacuum);
            drawn.push((blocks, self.store.raster(&jobs, blocks, colours)?));
        }
        let colours = colours.clone();
        Ok(background.map(move |background| {
            let raster = |(blocks, texels)| Raster::new(blocks, texels, background.as_ref(), &colours);
            drawn.into_iter().map(raster).collect()
        }))
    }
}

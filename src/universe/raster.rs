//! The density of cells over a rectangle, at a power-of-two scale: what engines give the renderer.

use super::pattern::node::{Body, LEAF_LEVEL};
use super::{Background, Pattern, Point, Rect};

/// A texel's low half is the density of live cells, and its high half that of cells that differ from the
/// background. A full block has `1 << DENSITY_SHIFT`, and a block with any cell in it has at least 1.
pub const DENSITY_SHIFT: u32 = 14;
pub const LIVE: u32 = 1;
pub const DIFFERING: u32 = 1 << 16;

/// A grid of square blocks of side `1 << scale`, one to a texel. It must lie on the grid through its
/// topology's anchor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blocks {
    pub corner: Point,
    pub scale: u32,
    pub columns: u32,
    pub rows: u32,
}

impl Blocks {
    /// The blocks that cover `rect`.
    pub fn covering(rect: Rect, anchor: Point, scale: u32) -> Self {
        let numbers = rect.moved(-anchor).squares(1 << scale);
        let corner = anchor + numbers.min.map(|n| n << scale);
        Self { corner, scale, columns: numbers.size().x as u32, rows: numbers.size().y as u32 }
    }

    /// The finest blocks that cover `rect` with about `side` of them along its longer side, at most.
    pub fn within_side(rect: Rect, anchor: Point, side: u32) -> Self {
        let cells_each = (rect.size().reach().max(1) as u64).div_ceil(side.into());
        Self::covering(rect, anchor, cells_each.next_power_of_two().ilog2())
    }

    pub fn rect(&self) -> Rect {
        Rect::sized(self.corner, Point::new(self.columns.into(), self.rows.into()).map(|n| n << self.scale))
    }

    pub fn count(&self) -> usize {
        self.columns as usize * self.rows as usize
    }
}

/// Texels in reading order, on the host.
#[derive(Debug, Clone, PartialEq)]
pub struct Densities {
    pub blocks: Blocks,
    pub texels: Vec<u32>,
}

impl Densities {
    pub fn new(blocks: Blocks) -> Self {
        Self { blocks, texels: vec![0; blocks.count()] }
    }

    /// Adds `count` cells at `cell` to the halves that `channels` names.
    #[inline]
    pub(crate) fn add(&mut self, cell: Point, count: u128, channels: u32) {
        let Blocks { corner, scale, columns, rows } = self.blocks;
        let at = (cell - corner).map(|n| n >> scale);
        if (at.x as u64) < columns.into() && (at.y as u64) < rows.into() {
            let density = match DENSITY_SHIFT.checked_sub(2 * scale) {
                Some(spare) => (count as u32) << spare,
                None => count.div_ceil(1 << (2 * scale - DENSITY_SHIFT)) as u32,
            };
            let texel = &mut self.texels[at.y as usize * columns as usize + at.x as usize];
            *texel = texel.saturating_add(density * channels);
        }
    }

    /// Adds a strip 64 cells wide and a multiple of 8 high. It must lie on the blocks' grid, or on one of 8 cells.
    pub(crate) fn add_strip(&mut self, corner: Point, rows: &[u64], channels: u32) {
        let side = 1 << self.blocks.scale.min(3);
        for (band, rows) in rows.chunks(side).enumerate() {
            let mut columns = rows.iter().fold(0, |any, row| any | row);
            while columns != 0 {
                let x = columns.trailing_zeros() as usize & !(side - 1);
                let field = (1 << side) - 1;
                let packed = rows.iter().fold(0, |packed, row| packed << side | row >> x & field);
                self.add(corner + Point::new(x as i64, (band * side) as i64), packed.count_ones().into(), channels);
                columns &= !(field << x);
            }
        }
    }

    /// Adds a pattern's cells. In blocks wider than a leaf, a cell may be counted one block early.
    pub fn add_pattern(&mut self, pattern: &Pattern, channels: u32) {
        let (rect, scale) = (self.blocks.rect(), self.blocks.scale);
        let aligned = if scale > LEAF_LEVEL {
            pattern.clone()
        } else {
            let level = (rect.size().reach() as u64).next_power_of_two().ilog2().max(LEAF_LEVEL);
            Pattern::from_tree(pattern.crop(rect).square(rect.min, level), level, rect.min)
        };
        aligned.descend(rect, &mut |corner, level, node| {
            if level <= scale {
                self.add(node.bounds.moved(corner).centre(), node.population, channels);
            } else if let Body::Leaf(rows) = &node.body {
                self.add_strip(corner, &rows[..], channels);
            }
            level > scale
        });
    }

    /// The live cells of a background. An agar too fine to make out is given its mean density, so it has no moiré.
    pub fn of_background(background: &Background, blocks: Blocks) -> Self {
        let mut densities = Self::new(blocks);
        let size = background.lattice.size;
        if background.step.is_none() && blocks.scale > 0 && size.reach() <= 4 << blocks.scale {
            let mean = (background.unit.population() << DENSITY_SHIFT).div_ceil(background.lattice.board().area());
            densities.texels.fill(mean as u32 * LIVE);
        } else if background.step.is_none() && blocks.scale > 1 && background.lattice.board().area() > 64 * 64 {
            // Copies of a large unit share no leaves, so one copy is drawn, and each block takes its nearest from that.
            let mut unit =
                Self::new(Blocks::covering(background.lattice.board(), background.lattice.anchor(), blocks.scale));
            unit.add_pattern(&background.undisturbed(unit.blocks.rect()), LIVE);
            for (texel, at) in
                densities.texels.iter_mut().zip(Rect::new(0, 0, blocks.columns.into(), blocks.rows.into()).points())
            {
                let middle = blocks.corner + at.map(|n| (2 * n + 1) << (blocks.scale - 1));
                let at = (background.lattice.fold(middle).unwrap_or_default() - unit.blocks.corner)
                    .map(|n| n >> blocks.scale);
                *texel = unit.texels[at.y as usize * unit.blocks.columns as usize + at.x as usize];
            }
        } else {
            densities.add_pattern(&background.cells(blocks.rect()), LIVE);
        }
        densities
    }
}

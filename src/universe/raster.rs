//! The density and colour of cells over a rectangle, at a power-of-two scale: what engines give the renderer.

use std::sync::Arc;

use super::pattern::node::{Body, LEAF_LEVEL};
use super::{Background, Cells, Pattern, Point, Rect};
use crate::rule::State;

/// A texel's low half is the density of cells that are not in state 0, and its high half that of cells that differ from
/// the background. A full block has `1 << DENSITY_SHIFT`, and a block with any cell in it has at least 1.
pub const DENSITY_SHIFT: u32 = 14;
pub const LIVE: u32 = 1;
pub const DIFFERING: u32 = 1 << 16;

/// An agar whose unit is at most this many blocks wide is too fine to make out.
const FINE_AGAR_BLOCKS: i64 = 4;

/// The colour of each state of a rule, as 0xRRGGBB. A two-state rule has none, as the renderer colours its cells by age.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StateColours(Arc<[u32]>);

impl FromIterator<u32> for StateColours {
    fn from_iter<I: IntoIterator<Item = u32>>(colours: I) -> Self {
        Self(colours.into_iter().collect())
    }
}

impl StateColours {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.0
    }

    pub fn of(&self, state: State) -> u32 {
        self.0.get(usize::from(state)).copied().unwrap_or(0)
    }
}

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

    /// The column and row of every block.
    fn numbers(&self) -> Rect {
        Rect::new(0, 0, self.columns.into(), self.rows.into())
    }

    pub fn rect(&self) -> Rect {
        Rect::sized(self.corner, self.numbers().size().map(|n| n << self.scale))
    }

    pub fn count(&self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// The words of a raster: a density for each block, and then a colour for each if there are colours.
    pub fn words(&self, has_colours: bool) -> usize {
        self.count() * (1 + usize::from(has_colours))
    }

    /// The number of the block that holds `cell`, in reading order.
    #[inline]
    fn index_of(&self, cell: Point) -> Option<usize> {
        let at = (cell - self.corner).map(|n| n >> self.scale);
        let is_inside = (at.x as u64) < self.columns.into() && (at.y as u64) < self.rows.into();
        is_inside.then(|| at.y as usize * self.columns as usize + at.x as usize)
    }

    /// The density of `count` cells in one block.
    #[inline]
    fn density_of(&self, count: u128) -> u32 {
        match DENSITY_SHIFT.checked_sub(2 * self.scale) {
            Some(spare_bits) => (count as u32) << spare_bits,
            None => count.div_ceil(1 << (2 * self.scale - DENSITY_SHIFT)) as u32,
        }
    }
}

/// What some cells add to a raster.
#[derive(Debug, Clone, Copy)]
pub struct Ink {
    /// [`LIVE`], [`DIFFERING`], or both.
    pub channels: u32,
    /// It is mixed with the colour of the live cells that are there already.
    pub colour: Option<u32>,
}

impl Ink {
    pub const fn plain(channels: u32) -> Self {
        Self { channels, colour: None }
    }
}

/// A raster on the host. See [`Blocks::words`].
#[derive(Debug, Clone, PartialEq)]
pub struct Densities {
    pub blocks: Blocks,
    pub colours: StateColours,
    pub texels: Vec<u32>,
}

/// The mean of two colours, by their weights.
#[inline]
fn mixed(first: u32, first_weight: u32, second: u32, second_weight: u32) -> u32 {
    if first_weight == 0 {
        return second;
    }
    let share = second_weight as f32 / (first_weight + second_weight) as f32;
    let [first, second] = [first, second].map(|colour| colour.to_le_bytes().map(f32::from));
    u32::from_le_bytes(std::array::from_fn(|part| (first[part] + share * (second[part] - first[part]) + 0.5) as u8))
}

impl Densities {
    pub fn new(blocks: Blocks, colours: &StateColours) -> Self {
        Self { blocks, colours: colours.clone(), texels: vec![0; blocks.words(!colours.is_empty())] }
    }

    /// The ink of cells in `state`, which is not 0.
    pub(crate) fn ink_of(&self, state: State, channels: u32) -> Ink {
        Ink { channels, colour: (!self.colours.is_empty()).then(|| self.colours.of(state)) }
    }

    /// Adds `count` cells at `cell`.
    #[inline]
    pub(crate) fn add(&mut self, cell: Point, count: u128, ink: Ink) {
        if let Some(index) = self.blocks.index_of(cell) {
            self.add_density(index, self.blocks.density_of(count), ink);
        }
    }

    #[inline]
    fn add_density(&mut self, index: usize, density: u32, ink: Ink) {
        let before = self.texels[index];
        self.texels[index] = before.saturating_add(density * ink.channels);
        if let Some(colour) = ink.colour {
            let mean = &mut self.texels[self.blocks.count() + index];
            *mean = mixed(*mean, before % DIFFERING, colour, density);
        }
    }

    /// Adds a strip 64 cells wide and a multiple of 8 high. It must lie on the blocks' grid, or on one of 8 cells.
    pub(crate) fn add_strip(&mut self, corner: Point, rows: &[u64], ink: Ink) {
        let side = 1 << self.blocks.scale.min(3);
        let field = (1 << side) - 1;
        for (band, rows) in rows.chunks(side).enumerate() {
            let mut columns = rows.iter().fold(0, |any, row| any | row);
            while columns != 0 {
                let x = columns.trailing_zeros() as usize & !(side - 1);
                let square = rows.iter().fold(0, |square, row| square << side | row >> x & field);
                self.add(corner + Point::new(x as i64, (band * side) as i64), square.count_ones().into(), ink);
                columns &= !(field << x);
            }
        }
    }

    /// Adds a pattern's cells. In blocks wider than a leaf, a cell may be counted one block early.
    pub fn add_pattern(&mut self, pattern: &Pattern, ink: Ink) {
        let rect = self.blocks.rect();
        let scale = self.blocks.scale;
        let aligned = if scale > LEAF_LEVEL {
            pattern.clone()
        } else {
            let level = (rect.size().reach() as u64).next_power_of_two().ilog2().max(LEAF_LEVEL);
            Pattern::from_tree(pattern.crop(rect).square(rect.min, level), level, rect.min)
        };
        aligned.descend(rect, &mut |corner, level, node| {
            if level <= scale {
                self.add(node.bounds.moved(corner).centre(), node.population, ink);
            } else if let Body::Leaf(rows) = &node.body {
                self.add_strip(corner, &rows[..], ink);
            }
            level > scale
        });
    }

    /// Adds cells in the colours of their states. `channels` must include [`LIVE`].
    pub fn add_cells(&mut self, cells: &Cells, channels: u32) {
        if self.colours.is_empty() {
            return self.add_pattern(&cells.occupied(), Ink::plain(channels));
        }
        for (state, pattern) in cells.crop(self.blocks.rect()).by_state() {
            self.add_pattern(&pattern, self.ink_of(state, channels));
        }
    }

    /// The cells of a background.
    pub fn of_background(background: &Background, blocks: Blocks, colours: &StateColours) -> Self {
        let mut densities = Self::new(blocks, colours);
        let lattice = background.lattice;
        let is_fine = blocks.scale > 0 && lattice.size.reach() <= FINE_AGAR_BLOCKS << blocks.scale;
        let is_large = blocks.scale > 1 && lattice.board().area() > 64 * 64;
        if background.is_agar() && is_fine {
            densities.fill_with_mean(background);
        } else if background.is_agar() && is_large {
            densities.fill_from_one_unit(background);
        } else {
            densities.add_cells(&background.cells(blocks.rect()), LIVE);
        }
        densities
    }

    /// An agar that is too fine to make out is given its mean density and colour, so that it has no moiré.
    fn fill_with_mean(&mut self, agar: &Background) {
        let area = agar.lattice.board().area();
        let mut mean = Self::new(Blocks { columns: 1, rows: 1, ..self.blocks }, &self.colours);
        for (state, count) in (0..=State::MAX).zip(agar.unit.counts()).filter(|&(_, count)| count > 0) {
            mean.add_density(0, (count << DENSITY_SHIFT).div_ceil(area) as u32, self.ink_of(state, LIVE));
        }
        for (texels, word) in self.texels.chunks_mut(self.blocks.count().max(1)).zip(mean.texels) {
            texels.fill(word);
        }
    }

    /// Copies of a large unit share no leaves, so one copy is drawn, and each block takes its nearest from that.
    fn fill_from_one_unit(&mut self, agar: &Background) {
        let Blocks { corner, scale, .. } = self.blocks;
        let mut unit = Self::new(Blocks::covering(agar.lattice.board(), agar.lattice.anchor(), scale), &self.colours);
        unit.add_cells(&agar.undisturbed(unit.blocks.rect()), LIVE);
        for (index, number) in self.blocks.numbers().points().enumerate() {
            let middle = corner + number.map(|n| (2 * n + 1) << (scale - 1));
            let Some(nearest) = agar.lattice.fold(middle).and_then(|cell| unit.blocks.index_of(cell)) else { continue };
            self.texels[index] = unit.texels[nearest];
            if !self.colours.is_empty() {
                self.texels[self.blocks.count() + index] = unit.texels[unit.blocks.count() + nearest];
            }
        }
    }
}

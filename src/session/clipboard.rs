//! Cells as text for the clipboard.

use super::edit::Source;
use super::edit::shapes::parity_step;
use crate::error::{Result, bad_input};
use crate::format::{Format, Notes, write_clipping};
use crate::universe::{Cells, Rect, Universe};

/// Past this many leaves, RLE is too long for a clipboard, and macrocell is tried.
const MOST_RLE_LEAVES: u128 = 1 << 19;
/// Macrocell spells out each distinct leaf, at greater length.
const MOST_DISTINCT_LEAVES: u128 = MOST_RLE_LEAVES / 16;

/// What is to be copied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clipping {
    /// The cells of a rectangle, which may lie across seams, with their blank margin.
    Rect(Rect),
    /// The whole universe, which this rectangle stands for. An undisturbed endless agar gives its unit as a torus,
    /// and a wick a good length of itself.
    All(Rect),
}

impl Clipping {
    pub(super) fn text(self, source: &mut dyn Source) -> Result<String> {
        let (Self::Rect(rect) | Self::All(rect)) = self;
        let shape = source.shape();
        let is_endless = shape.background.is_some() && shape.topology.is_plane();
        if matches!(self, Self::All(_))
            && is_endless
            && let Some(sample) = source.universe()?.background_sample()
        {
            return format_for(&sample.cells)?.text_of(&sample, &Notes::default());
        }
        text_of_rect(source, rect)
    }
}

fn format_for(cells: &Cells) -> Result<Format> {
    if cells.leaves() <= MOST_RLE_LEAVES {
        Ok(Format::Rle)
    } else if cells.distinct_leaves() as u128 <= MOST_DISTINCT_LEAVES {
        Ok(Format::Macrocell)
    } else {
        Err(bad_input!("the selection is too large for the clipboard; drag it to move it, or save the universe"))
    }
}

fn text_of_rect(source: &mut dyn Source, rect: Rect) -> Result<String> {
    let shape = source.shape();
    let margin = parity_step(&shape.rule, rect.min - shape.topology.anchor());
    let cells = source.read(rect)?.moved(margin - rect.min);
    let copy = Universe::plane(shape.rule.flat(), cells);
    match format_for(&copy.cells)? {
        Format::Rle => {
            let mut bytes = Vec::new();
            write_clipping(&copy, rect.size() + margin, &mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        format => format.text_of(&copy, &Notes::default()),
    }
}

//! What a universe holds where nothing has been disturbed.

use super::{Background, Cells, Rect, Soup, Topology};

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Fill {
    #[default]
    Vacuum,
    /// An agar or a wick, which evolves.
    Background(Background),
    /// Random cells in state 1, all over a finite board. Each engine makes them for itself, and they are ordinary
    /// cells from then on.
    Soup(Soup),
}

impl From<Background> for Fill {
    fn from(background: Background) -> Self {
        Self::Background(background)
    }
}

impl From<Option<Background>> for Fill {
    fn from(background: Option<Background>) -> Self {
        background.map_or(Self::Vacuum, Self::Background)
    }
}

impl Fill {
    pub fn is_vacuum(&self) -> bool {
        matches!(self, Self::Vacuum)
    }

    pub fn background(&self) -> Option<&Background> {
        match self {
            Self::Background(background) => Some(background),
            _ => None,
        }
    }

    pub fn soup(&self) -> Option<Soup> {
        match self {
            Self::Soup(soup) => Some(*soup),
            _ => None,
        }
    }

    /// Its cells within `rect`, which lies on the board of `topology`.
    pub(super) fn cells(&self, topology: &Topology, rect: Rect) -> Cells {
        match self {
            Self::Vacuum => Cells::default(),
            Self::Background(background) => background.cells(rect),
            Self::Soup(soup) => soup.cells(topology.anchor(), rect).into(),
        }
    }
}

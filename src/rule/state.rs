//! What the states of a cell are called, what they mean, and how they look.

/// A cell's state. 0 is empty space under every rule.
pub type State = u8;

pub const MAX_STATES: usize = 256;
/// The bits in a state. Cells are stored as one *plane* for each bit that their rule needs.
pub const MAX_PLANES: usize = State::BITS as usize;

/// What a state stands for, as far as that carries over from one family of rules to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Empty, or not live in some way that no other family has.
    Dead,
    Live,
    /// Dead, where a cell has been live.
    Envelope,
    MarkedLive,
    MarkedDead,
    /// Live since the start.
    StartLive,
    /// It is never live, and kills its neighbours.
    Wall,
}

impl Role {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live | Self::MarkedLive | Self::StartLive)
    }
}

/// A state's colour, before a theme adapts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    /// The theme's own colours: for empty space, for live cells, and for a second kind of them.
    Dead,
    Live,
    Second,
    /// The colour that the family's users know it by, as 0xRRGGBB.
    Customary(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StateInfo {
    pub name: &'static str,
    pub role: Role,
    pub colour: Colour,
}

impl StateInfo {
    pub const DEAD: Self = Self { name: "dead", role: Role::Dead, colour: Colour::Dead };
    pub const LIVE: Self = Self { name: "live", role: Role::Live, colour: Colour::Live };

    pub(super) const fn customary(name: &'static str, role: Role, rgb: u32) -> Self {
        Self { name, role, colour: Colour::Customary(rgb) }
    }
}

/// How many planes this many states take.
pub const fn planes_for(states: usize) -> usize {
    states.next_power_of_two().ilog2() as usize
}

//! Everything that a menu, a button or a key can ask for. One table serves the menus, the keys and the help.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use crate::render::Follow;
use crate::rule::Family;
use crate::universe::Orientation;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MenuAction {
    Ask(Form),
    Open,
    OpenClipboard,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Paste,
    SelectAll,
    /// Drops the stamp, or else the selection, or else stops.
    Escape,
    OnSelection(SelectionAction),
    /// Turns the stamp, or else the selection.
    Turn(Orientation),
    Use(Tool),
    RunOrPause,
    Generation,
    Step,
    GenerationBack,
    StepBack,
    Reset,
    Faster,
    Slower,
    Fit,
    Zoom(f64),
    /// By this many tenths of the view.
    Scroll {
        right: i8,
        down: i8,
    },
    Follow(Follow),
    ToggleLibrary,
    ExploreRules,
    Identify,
    Hunt,
    ToggleStates,
    /// Paints with the state this many on.
    StepState(i8),
    ToggleFamily(Family),
    /// In three dimensions, by this many.
    Slice(i8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Draw,
    Erase,
    Line,
    Select,
    Pan,
    /// Takes the state to paint with from a cell.
    Eyedropper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SelectionAction {
    Cut,
    Copy,
    Shrink,
    ClearInside,
    ClearOutside,
    Fill,
    Invert,
}

/// The dialogs that a menu can open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    NewUniverse,
    NewImmigration,
    NewTorus3d,
    Game,
    Parent,
    GoTo,
    Notes,
    Export,
    RandomFill,
    Tile,
    Repeat,
    Torus,
    Agar,
    Wick,
    Motion,
    Memory,
    Benchmark,
    Selftest,
    Help,
}

impl Form {
    /// Whether a run stops for it, because it needs the hardware or the universe as it stands.
    pub fn pauses(self) -> bool {
        matches!(self, Self::Game | Self::Parent | Self::Benchmark | Self::Selftest)
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Keys {
    None,
    Chord(KeyboardShortcut),
    /// Any of these characters, wherever the keyboard has them. The first is the one that is shown.
    Typed(&'static str),
}

pub struct Item {
    pub label: &'static str,
    pub keys: Keys,
    pub action: MenuAction,
}

const fn item(label: &'static str, keys: Keys, action: MenuAction) -> Item {
    Item { label, keys, action }
}

const fn key(key: Key) -> Keys {
    Keys::Chord(KeyboardShortcut::new(Modifiers::NONE, key))
}

const fn shift(key: Key) -> Keys {
    Keys::Chord(KeyboardShortcut::new(Modifiers::SHIFT, key))
}

const fn control(key: Key) -> Keys {
    Keys::Chord(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

const fn control_shift(key: Key) -> Keys {
    Keys::Chord(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key))
}

pub struct Menu {
    pub name: &'static str,
    /// Lines are drawn between them.
    pub groups: &'static [&'static [Item]],
}

#[rustfmt::skip]
pub const MENUS: [Menu; 10] = {
    use MenuAction::*;
    use Keys::Typed;
    use SelectionAction::{ClearInside, ClearOutside, Copy, Cut, Fill, Invert, Shrink};
    [
        Menu { name: "File", groups: &[
            &[
                item("New universe…", control(Key::N), Ask(Form::NewUniverse)),
                item("Open…", control(Key::O), Open),
                item("Open clipboard", control_shift(Key::O), OpenClipboard),
            ],
            &[
                item("Save", control(Key::S), Save),
                item("Save as…", control_shift(Key::S), SaveAs),
                item("Export picture or animation…", control(Key::E), Ask(Form::Export)),
                item("Name and comments…", control(Key::I), Ask(Form::Notes)),
            ],
            &[item("Quit", control(Key::Q), Quit)],
        ] },
        Menu { name: "Edit", groups: &[
            &[item("Undo", control(Key::Z), Undo), item("Redo", control_shift(Key::Z), Redo)],
            &[
                item("Cut", control(Key::X), OnSelection(Cut)),
                item("Copy", control(Key::C), OnSelection(Copy)),
                item("Paste", control(Key::V), Paste),
            ],
            &[
                item("Flip left to right", key(Key::X), Turn(Orientation::FLIP_X)),
                item("Flip top to bottom", key(Key::Y), Turn(Orientation::FLIP_Y)),
                item("Rotate clockwise", Typed(">"), Turn(Orientation::CLOCKWISE)),
                item("Rotate anticlockwise", Typed("<"), Turn(Orientation::ANTICLOCKWISE)),
            ],
            &[
                item("Draw tool", key(Key::D), Use(Tool::Draw)),
                item("Erase tool", key(Key::E), Use(Tool::Erase)),
                item("Line tool", key(Key::L), Use(Tool::Line)),
                item("Select tool", key(Key::S), Use(Tool::Select)),
                item("Pan tool", key(Key::H), Use(Tool::Pan)),
            ],
        ] },
        Menu { name: "Selection", groups: &[
            &[
                item("Select all", control(Key::A), SelectAll),
                item("Shrink to fit", Keys::None, OnSelection(Shrink)),
                item("Deselect", key(Key::Escape), Escape),
            ],
            &[
                item("Clear inside", key(Key::Delete), OnSelection(ClearInside)),
                item("Clear outside", shift(Key::Delete), OnSelection(ClearOutside)),
                item("Fill inside", Keys::None, OnSelection(Fill)),
                item("Invert", Keys::None, OnSelection(Invert)),
                item("Random fill…", control(Key::Num5), Ask(Form::RandomFill)),
            ],
            &[
                item("Tile over an area…", Keys::None, Ask(Form::Tile)),
                item("Repeat along a vector…", Keys::None, Ask(Form::Repeat)),
                item("Make a torus…", Keys::None, Ask(Form::Torus)),
                item("Use as the endless agar…", Keys::None, Ask(Form::Agar)),
                item("Make an endless wick…", Keys::None, Ask(Form::Wick)),
            ],
        ] },
        Menu { name: "Control", groups: &[
            &[
                item("Run or pause", key(Key::Enter), RunOrPause),
                item("One generation", key(Key::Space), Generation),
                item("One step", key(Key::Tab), Step),
                item("One generation back", shift(Key::Space), GenerationBack),
                item("One step back", shift(Key::Tab), StepBack),
                item("Go to generation…", control(Key::G), Ask(Form::GoTo)),
                item("Reset to the start", control(Key::R), Reset),
            ],
            &[item("Faster", Typed("+="), Faster), item("Slower", Typed("-_"), Slower)],
            &[item("Rule and grid…", control(Key::L), ExploreRules)],
        ] },
        Menu { name: "States", groups: &[
            &[
                item("History marks", shift(Key::H), ToggleFamily(Family::History)),
                item("Super marks", Keys::None, ToggleFamily(Family::Super)),
                item("Investigator cells", Keys::None, ToggleFamily(Family::Investigator)),
            ],
            &[
                item("Paint the next state", key(Key::C), StepState(1)),
                item("Paint the state before", shift(Key::C), StepState(-1)),
                item("Eyedropper tool", key(Key::K), Use(Tool::Eyedropper)),
            ],
            &[item("States panel", Keys::None, ToggleStates)],
        ] },
        Menu { name: "View", groups: &[
            &[
                item("Fit pattern", key(Key::F), Fit),
                item("Zoom in", Typed("]"), Zoom(2.0)),
                item("Zoom out", Typed("["), Zoom(0.5)),
            ],
            &[
                item("Keep everything in view", key(Key::T), Follow(crate::render::Follow::Everything)),
                item("Follow the burning end", key(Key::B), Follow(crate::render::Follow::BurningEnd)),
                item("Moving camera and strobe…", Keys::None, Ask(Form::Motion)),
            ],
            &[item("Library", key(Key::P), ToggleLibrary)],
        ] },
        Menu { name: "Analyse", groups: &[
            &[
                item("Identify", key(Key::I), Identify),
                item("Find a parent…", Keys::None, Ask(Form::Parent)),
                item("Hunt for agars", Keys::None, Hunt),
            ],
        ] },
        Menu { name: "Variations", groups: &[
            &[
                item("New Immigration universe…", Keys::None, Ask(Form::NewImmigration)),
                item("Play Woods's game…", Keys::None, Ask(Form::Game)),
            ],
            &[
                item("New 3D universe…", Keys::None, Ask(Form::NewTorus3d)),
                item("Slice before", key(Key::PageUp), Slice(-1)),
                item("Slice after", key(Key::PageDown), Slice(1)),
            ],
        ] },
        Menu { name: "Engine", groups: &[
            &[item("Benchmark…", Keys::None, Ask(Form::Benchmark)), item("Memory limit…", Keys::None, Ask(Form::Memory))],
        ] },
        Menu { name: "Help", groups: &[
            &[item("Keys and mouse", Typed("?"), Ask(Form::Help)), item("Test this GPU…", Keys::None, Ask(Form::Selftest))],
        ] },
    ]
};

/// Every item of every menu.
pub fn items() -> impl Iterator<Item = &'static Item> {
    MENUS.iter().flat_map(|menu| menu.groups.iter().copied().flatten())
}

/// Keys that no menu shows.
const UNLISTED: [Item; 7] = [
    item("", key(Key::ArrowLeft), MenuAction::Scroll { right: -1, down: 0 }),
    item("", key(Key::ArrowRight), MenuAction::Scroll { right: 1, down: 0 }),
    item("", key(Key::ArrowUp), MenuAction::Scroll { right: 0, down: -1 }),
    item("", key(Key::ArrowDown), MenuAction::Scroll { right: 0, down: 1 }),
    item("", control(Key::Y), MenuAction::Redo),
    item("", key(Key::Backspace), MenuAction::OnSelection(SelectionAction::ClearInside)),
    item("", key(Key::F1), MenuAction::Ask(Form::Help)),
];

/// What a key does, if anything.
pub fn action_for(event: &Event) -> Option<MenuAction> {
    items().chain(&UNLISTED).find(|item| item.keys.are(event)).map(|item| item.action)
}

impl Keys {
    pub fn name(self, context: &egui::Context) -> String {
        match self {
            Self::None => String::new(),
            Self::Chord(shortcut) => context.format_shortcut(&shortcut),
            Self::Typed(characters) => characters[..1].into(),
        }
    }

    fn are(self, event: &Event) -> bool {
        match (self, event) {
            (Self::Chord(chord), Event::Key { key, pressed: true, modifiers, .. }) => {
                *key == chord.logical_key && modifiers.matches_exact(chord.modifiers)
            }
            (Self::Typed(characters), Event::Text(text)) => text.len() == 1 && characters.contains(text.as_str()),
            _ => false,
        }
    }
}

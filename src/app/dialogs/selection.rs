//! The forms of the Selection menu. Each comes to one edit of the selection, or else of the whole pattern.

use std::ops::RangeInclusive;

use egui::Ui;

use super::dialog::{Dialog, Flow, finish};
use crate::app::action::Actions;
use crate::app::scene::Scene;
use crate::app::widgets::{choice, density, number, pair};
use crate::error::{Result, bad_input};
use crate::session::Edit;
use crate::universe::{MAX_UNIT_SIDE, Point, Rect, Soup, Symmetry};

const OFFSETS: RangeInclusive<i64> = -MAX_UNIT_SIDE..=MAX_UNIT_SIDE;

/// A pattern may die out while its dialog is open.
fn subject(scene: &Scene) -> Result<Rect> {
    scene.selection_or_everything().ok_or_else(|| bad_input!("There are no cells to work on."))
}

/// Side by side with the selection, or corner to corner if it is square.
fn likely_step(scene: &Scene) -> Point {
    let size = subject(scene).unwrap_or_default().size().map(|side| side.min(MAX_UNIT_SIDE));
    Point::new(size.x, if size.x == size.y { size.y } else { 0 })
}

fn check_step(step: Point) -> Result<()> {
    if step == Point::ZERO { Err(bad_input!("The step cannot be 0, 0.")) } else { Ok(()) }
}

pub struct RandomFill {
    percent: u32,
    symmetry: Symmetry,
    seed: u64,
}

impl RandomFill {
    pub fn new() -> Self {
        Self { percent: 50, symmetry: Symmetry::None, seed: fastrand::u64(..) }
    }

    fn edit(&self, scene: &Scene) -> Result<Edit> {
        let soup = Soup::new(f64::from(self.percent) / 100.0, self.seed)?;
        Ok(Edit::RandomFill {
            rect: subject(scene)?,
            soup,
            symmetry: self.symmetry,
            state: scene.tools.ink.visible_state(),
        })
    }
}

impl Dialog for RandomFill {
    fn title(&self) -> &'static str {
        "Random fill"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        density(ui, &mut self.percent);
        choice(ui, "Symmetry", &mut self.symmetry, &Symmetry::ALL);
        finish(ui, "Fill", self.edit(scene), actions)
    }
}

pub struct Tile {
    copies: Point,
    row_offset: i64,
}

impl Tile {
    pub fn new() -> Self {
        Self { copies: Point::new(8, 8), row_offset: 0 }
    }
}

impl Dialog for Tile {
    fn title(&self) -> &'static str {
        "Tile over an area"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        pair(ui, "Copies", &mut self.copies, 1..=1_000_000);
        number(ui, "Row offset", &mut self.row_offset, OFFSETS);
        let edit = subject(scene).map(|rect| Edit::Tile { rect, copies: self.copies, row_offset: self.row_offset });
        finish(ui, "Tile", edit, actions)
    }
}

pub struct Repeat {
    step: Point,
    copies: i64,
}

impl Repeat {
    pub fn new(scene: &Scene) -> Self {
        Self { step: likely_step(scene), copies: 20 }
    }

    fn edit(&self, scene: &Scene) -> Result<Edit> {
        check_step(self.step)?;
        Ok(Edit::Repeat { rect: subject(scene)?, step: self.step, copies: self.copies })
    }
}

impl Dialog for Repeat {
    fn title(&self) -> &'static str {
        "Repeat along a vector"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        pair(ui, "Step", &mut self.step, OFFSETS);
        number(ui, "Copies", &mut self.copies, 2..=1_000_000_000);
        finish(ui, "Repeat", self.edit(scene), actions)
    }
}

pub enum Lattice {
    Torus,
    Agar,
}

pub struct MakeLattice {
    lattice: Lattice,
    row_offset: i64,
}

impl MakeLattice {
    pub fn new(lattice: Lattice) -> Self {
        Self { lattice, row_offset: 0 }
    }
}

impl Dialog for MakeLattice {
    fn title(&self) -> &'static str {
        match self.lattice {
            Lattice::Torus => "Make a torus",
            Lattice::Agar => "Use as the endless agar",
        }
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.weak("The selection, or else the whole pattern, repeats edge to edge.");
        number(ui, "Row offset", &mut self.row_offset, OFFSETS);
        let row_offset = self.row_offset;
        let edit = subject(scene).map(|rect| match self.lattice {
            Lattice::Torus => Edit::MakeTorus { rect, row_offset },
            Lattice::Agar => Edit::MakeAgar { rect, row_offset },
        });
        finish(ui, "Make", edit, actions)
    }
}

pub struct MakeWick {
    step: Point,
    both_ways: bool,
}

impl MakeWick {
    pub fn new(scene: &Scene) -> Self {
        Self { step: likely_step(scene), both_ways: false }
    }

    fn edit(&self, scene: &Scene) -> Result<Edit> {
        check_step(self.step)?;
        Ok(Edit::MakeWick { rect: subject(scene)?, step: self.step, both_ways: self.both_ways })
    }
}

impl Dialog for MakeWick {
    fn title(&self) -> &'static str {
        "Make an endless wick"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.weak("The selection, or else the whole pattern, repeats without end.");
        pair(ui, "Step", &mut self.step, OFFSETS);
        ui.checkbox(&mut self.both_ways, "Both ways");
        finish(ui, "Make", self.edit(scene), actions)
    }
}

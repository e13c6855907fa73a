//! Woods's game, on a board of its own, so that the universe behind it is left alone.

use std::time::{Duration, Instant};

use egui::{Button, Color32, Key, Modifiers, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::dialog::{Dialog, Flow};
use crate::app::action::Actions;
use crate::app::jobs::{Job, Jobs};
use crate::app::scene::Scene;
use crate::app::style::colour;
use crate::app::widgets::{Pressed, buttons, choice, name_for_readers};
use crate::game::{BOARD, Game, SIDE, Side, Turn, best_move};
use crate::render::Palette;
use crate::universe::Point;

const GENERATION_TIME: Duration = Duration::from_millis(140);
/// A tie may last for hundreds of generations.
const TIED_GENERATION_TIME: Duration = Duration::from_millis(30);
const OPPONENTS: [(Option<Side>, &str); 3] = [
    (Some(Side::Second), "You, then the computer"),
    (Some(Side::First), "The computer, then you"),
    (None, "Two people"),
];
const RULES: &str = "Take turns to place five people each. They live and die as in Life, on a torus, and a newborn takes the colour \
    of most of its parents.\n\nEvery ten generations the player with more people places an immigrant, and then the other does. In a tie, \
    generations pass until it is broken.\n\nYou win if only your colour is left at one of those times.";

pub struct GameTable {
    game: Game,
    /// The side that the computer plays, if it does.
    computer: Option<Side>,
    /// Gives its move.
    thinking: Option<Job<Option<Point>>>,
    next_generation: Instant,
    /// Placed since the last generation.
    newcomers: Vec<Point>,
    /// The game before each move that a person made.
    earlier: Vec<Game>,
}

fn ink(palette: &Palette, player: Side) -> Color32 {
    colour(if player == Side::First { palette.live } else { palette.second })
}

impl Default for GameTable {
    fn default() -> Self {
        Self::new(Some(Side::Second))
    }
}

impl GameTable {
    fn new(computer: Option<Side>) -> Self {
        Self {
            game: Game::default(),
            computer,
            thinking: None,
            next_generation: Instant::now(),
            newcomers: Vec::new(),
            earlier: Vec::new(),
        }
    }

    fn name(&self, player: Side) -> &'static str {
        match (self.computer, player) {
            (Some(computer), _) if computer == player => "The computer",
            (Some(_), _) => "You",
            (None, Side::First) => "Player 1",
            (None, Side::Second) => "Player 2",
        }
    }

    fn place(&mut self, cell: Point) {
        if self.game.place(cell).is_ok() {
            self.newcomers.push(cell);
            self.next_generation = Instant::now() + 4 * GENERATION_TIME;
        }
    }

    fn take_back(&mut self) {
        if let Some(game) = self.earlier.pop() {
            self.game = game;
            self.thinking = None;
            self.newcomers.clear();
        }
    }

    /// Starts the computer thinking if it is its turn, and makes its move once that is chosen.
    fn let_the_computer_move(&mut self, jobs: &Jobs) {
        if let Some(chosen) = self.thinking.as_ref().and_then(Job::poll) {
            self.thinking = None;
            if let Some(cell) = chosen {
                self.place(cell);
            }
        }
        let is_its_turn = self.computer.is_some() && self.game.mover() == self.computer;
        if is_its_turn && self.thinking.is_none() {
            let game = self.game.clone();
            self.thinking = Some(jobs.spawn(move |_| best_move(&game, &mut fastrand::Rng::new())));
        }
    }

    fn let_time_pass(&mut self, context: &egui::Context) {
        if self.game.mover().is_some() || self.game.is_over() {
            return;
        }
        if Instant::now() >= self.next_generation {
            self.game.step();
            self.newcomers.clear();
            let pause = if self.game.turn() == Turn::Tied { TIED_GENERATION_TIME } else { GENERATION_TIME };
            self.next_generation = Instant::now() + pause;
        }
        context.request_repaint_after(self.next_generation - Instant::now());
    }

    fn news(&self) -> String {
        let verb = |player: Side, verb: &str| match self.name(player) {
            "You" => format!("You {verb}"),
            name => format!("{name} {verb}s"),
        };
        match self.game.turn() {
            Turn::Founding { player, left } => format!("{} a founder: {left} to go", verb(player, "place")),
            Turn::Growing { left } => format!("Next immigration in {left}"),
            Turn::Tied => "Tied, so generations go on".into(),
            Turn::Immigrating { player, is_leader } => {
                format!("{} an immigrant{}", verb(player, "place"), if is_leader { ", as the leader" } else { "" })
            }
            Turn::Won(player) => format!("{}!", verb(player, "win")),
            Turn::Drawn if self.game.count(Side::First) == 0 => "A draw: both colours have died out".into(),
            Turn::Drawn => "A draw: this tie will never be broken".into(),
        }
    }

    fn board(&mut self, ui: &mut Ui, palette: &Palette) {
        let side = ((ui.ctx().content_rect().height() - 150.0) / SIDE as f32).floor().clamp(8.0, 24.0);
        let (area, response) = ui.allocate_exact_size(Vec2::splat(side * SIDE as f32), Sense::click());
        let square = |cell: Point| {
            egui::Rect::from_min_size(area.min + side * vec2(cell.x as f32, cell.y as f32), Vec2::splat(side))
        };
        // The shapes differ too, for eyes that cannot tell the colours apart.
        let piece = |cell: Point, owner: Side, strength: f32| {
            let rounding = if owner == Side::First { 2.0 } else { side };
            ui.painter().rect_filled(square(cell).shrink(2.0), rounding, ink(palette, owner).gamma_multiply(strength));
        };
        ui.painter().rect_filled(area.expand(0.5), 0.0, colour(palette.grid));
        for cell in BOARD.points() {
            ui.painter().rect_filled(square(cell).shrink(0.5), 0.0, colour(palette.dead));
            if let Some(owner) = self.game.owner(cell) {
                piece(cell, owner, 1.0);
            }
        }
        for &cell in &self.newcomers {
            ui.painter().rect_stroke(square(cell), 2.0, Stroke::new(1.5, colour(palette.accent)), StrokeKind::Middle);
        }
        name_for_readers(&response, "Board");

        let Some(pointer) = response.hover_pos() else { return };
        let Some(cell) = BOARD.points().find(|&cell| square(cell).contains(pointer)) else { return };
        let Some(mover) = self.game.mover() else { return };
        if Some(mover) != self.computer && self.game.owner(cell).is_none() {
            piece(cell, mover, 0.4);
            if response.clicked() {
                self.earlier.push(self.game.clone());
                self.place(cell);
            }
        }
    }

    /// The score, the rules and the buttons.
    fn sidebar(&mut self, ui: &mut Ui, palette: &Palette) -> Flow {
        ui.set_width(300.0);
        ui.label(RichText::new(self.news()).strong().size(16.0));
        ui.weak(format!("Generation {}", self.game.generation()));
        for player in [Side::First, Side::Second] {
            let score = format!("{}: {}", self.name(player), self.game.count(player));
            ui.label(RichText::new(score).color(ink(palette, player)).size(16.0));
        }
        let undoes = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Z));
        if ui.add_enabled(!self.earlier.is_empty(), Button::new("Take back")).clicked() || undoes {
            self.take_back();
            ui.ctx().request_repaint();
        }
        ui.separator();
        ui.weak(RULES);
        ui.separator();
        let mut computer = self.computer;
        let is_idle = self.game.is_over() || self.game.generation() == 0;
        ui.add_enabled_ui(is_idle, |ui| choice(ui, "Players", &mut computer, &OPPONENTS));
        let pressed = buttons(ui, None, Some("New game"), "Close");
        if pressed == Some(Pressed::Other) || computer != self.computer {
            *self = Self::new(computer);
            ui.ctx().request_repaint();
        }
        if pressed == Some(Pressed::Cancel) { Flow::Close } else { Flow::Stay }
    }
}

impl Dialog for GameTable {
    fn title(&self) -> &'static str {
        "Immigration"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, _: &mut Actions) -> Flow {
        let palette = scene.palette();
        let shown = ui.horizontal_top(|ui| {
            self.board(ui, &palette);
            self.let_time_pass(ui.ctx());
            self.let_the_computer_move(&scene.services.jobs);
            ui.vertical(|ui| self.sidebar(ui, &palette)).inner
        });
        shown.inner
    }
}

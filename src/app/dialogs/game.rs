//! Woods's game, on a board of its own, so that the universe behind it is left alone.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Color32, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::Body;
use super::widgets::{Reply, buttons, choice};
use crate::app::Explorer;
use crate::app::style::colour;
use crate::game::{BOARD, Game, SIDE, Side, Turn, best_move};
use crate::render::Palette;
use crate::session::Command;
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

pub struct GameInProgress {
    game: Game,
    computer: Option<Side>,
    thinking: Option<Receiver<Option<Point>>>,
    next_generation: Instant,
    /// Placed since the last generation.
    newcomers: Vec<Point>,
    /// The game before each move that a person made.
    earlier: Vec<Game>,
}

fn ink(palette: &Palette, player: Side) -> Color32 {
    colour(if player == Side::First { palette.live } else { palette.second })
}

impl GameInProgress {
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
            (self.game, self.thinking, self.newcomers) = (game, None, Vec::new());
        }
    }

    /// Lets the computer move, or time pass.
    fn go_on(&mut self, context: &egui::Context) {
        if let Some(chosen) = self.thinking.as_ref().and_then(|thinking| thinking.try_recv().ok()) {
            self.thinking = None;
            chosen.into_iter().for_each(|cell| self.place(cell));
        }
        if self.game.mover().is_none() && !self.game.is_over() {
            if Instant::now() >= self.next_generation {
                self.game.step();
                self.newcomers.clear();
                self.next_generation = Instant::now()
                    + if self.game.turn() == Turn::Tied { TIED_GENERATION_TIME } else { GENERATION_TIME };
            }
            context.request_repaint_after(self.next_generation - Instant::now());
        }
        if self.game.mover().is_some_and(|mover| Some(mover) == self.computer) && self.thinking.is_none() {
            let ((sender, receiver), game, context) = (mpsc::channel(), self.game.clone(), context.clone());
            std::thread::spawn(move || {
                sender.send(best_move(&game, &mut fastrand::Rng::new())).map(|()| context.request_repaint())
            });
            self.thinking = Some(receiver);
        }
    }

    fn news(&self) -> String {
        let verb = |player: Side, verb: &str| {
            format!("{} {verb}{}", self.name(player), if self.name(player) == "You" { "" } else { "s" })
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
        let pointed =
            response.hover_pos().and_then(|pointer| BOARD.points().find(|&cell| square(cell).contains(pointer)));
        let mover = self.game.mover().filter(|&mover| Some(mover) != self.computer);
        if let Some((cell, mover)) = pointed.filter(|&cell| self.game.owner(cell).is_none()).zip(mover) {
            piece(cell, mover, 0.4);
            if response.clicked() {
                self.earlier.push(self.game.clone());
                self.place(cell);
            }
        }
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("Board"));
    }
}

pub fn form(explorer: &mut Explorer) -> Body {
    explorer.send(Command::Run(false));
    Box::new(move |explorer, ui| {
        // Closing the dialog leaves the game as it stands.
        let (palette, table) = (
            explorer.settings.look.theme.palette(),
            explorer.game.get_or_insert_with(|| GameInProgress::new(OPPONENTS[0].0)),
        );
        let shown = ui.horizontal_top(|ui| {
            table.board(ui, &palette);
            table.go_on(ui.ctx());
            let side = ui.vertical(|ui| {
                ui.set_width(300.0);
                ui.label(RichText::new(table.news()).strong().size(16.0));
                ui.weak(format!("Generation {}", table.game.generation()));
                for player in [Side::First, Side::Second] {
                    ui.label(
                        RichText::new(format!("{}: {}", table.name(player), table.game.count(player)))
                            .color(ink(&palette, player))
                            .size(16.0),
                    );
                }
                let undoes = ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::Z));
                if ui.add_enabled(!table.earlier.is_empty(), egui::Button::new("Take back")).clicked() || undoes {
                    table.take_back();
                    ui.ctx().request_repaint();
                }
                ui.separator();
                ui.weak(RULES);
                ui.separator();
                let mut computer = table.computer;
                let is_idle = table.game.is_over() || table.game.generation() == 0;
                ui.add_enabled_ui(is_idle, |ui| choice(ui, "Players", &mut computer, &OPPONENTS));
                let reply = buttons(ui, None, Some("New game"), "Close");
                if reply == Reply::Other || computer != table.computer {
                    *table = GameInProgress::new(computer);
                    ui.ctx().request_repaint();
                }
                reply != Reply::Cancel
            });
            side.inner
        });
        shown.inner
    })
}

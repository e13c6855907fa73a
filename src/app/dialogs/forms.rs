//! The small forms.

use egui::{ScrollArea, TextEdit, Ui};
use num_bigint::BigUint;

use super::dialog::{Dialog, Flow, finish};
use crate::app::action::{Actions, DocumentAction, FileAction, Purpose, ViewAction};
use crate::app::scene::Scene;
use crate::app::widgets::{Pressed, buttons, field, focused_text_box, number, pair, text_box};
use crate::error::{Error, Result};
use crate::format::Notes;
use crate::render::export::{Export, MAX_FRAMES, MAX_SIDE};
use crate::render::{Camera, Follow, Pixel};
use crate::units::parse_generations;
use crate::universe::{MAX_UNIT_SIDE, Point};

pub struct GoTo {
    text: String,
}

impl GoTo {
    pub fn new() -> Self {
        Self { text: "1000".into() }
    }

    fn generation(&self, now: &BigUint) -> Result<BigUint> {
        let text = self.text.trim();
        let count = parse_generations(text.trim_start_matches(['+', '-'])).map_err(Error::Input)?;
        Ok(match text.chars().next() {
            Some('+') => now + count,
            Some('-') => now.max(&count) - &count,
            _ => count,
        })
    }
}

impl Dialog for GoTo {
    fn title(&self) -> &'static str {
        "Go to generation"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        focused_text_box(ui, "Generation", &mut self.text, 200.0);
        ui.weak("Like 5000, 1e9 or 2^30. Start with + or - to count from here.");
        finish(ui, "Go", self.generation(&scene.status().shape.generation).map(DocumentAction::GoTo), actions)
    }
}

pub struct NameAndComments {
    notes: Notes,
    /// The notes' comments, as one text.
    comments: String,
}

impl NameAndComments {
    pub fn new(scene: &Scene) -> Self {
        let notes = scene.status().metadata.notes.clone();
        Self { comments: notes.comments.join("\n"), notes }
    }
}

impl Dialog for NameAndComments {
    fn title(&self) -> &'static str {
        "Name and comments"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        const WIDTH: f32 = 420.0;
        focused_text_box(ui, "Name", &mut self.notes.name, WIDTH);
        text_box(ui, "Author", &mut self.notes.author, WIDTH);
        field(ui, "Comments", |ui, label| {
            ScrollArea::vertical().max_height(240.0).min_scrolled_height(240.0).show(ui, |ui| {
                ui.add(TextEdit::multiline(&mut self.comments).desired_width(WIDTH).desired_rows(12)).labelled_by(label)
            });
        });
        self.notes.comments = self.comments.lines().map(str::to_owned).collect();
        finish(ui, "Apply", Ok(DocumentAction::SetNotes(self.notes.clone())), actions)
    }
}

pub struct ExportView {
    /// The size and the zoom of the view when the dialog was opened.
    view_size: Pixel,
    view_zoom: f64,
    width: u32,
    is_animated: bool,
    frames: u32,
    generations_per_frame: u64,
    frames_per_second: u16,
}

impl ExportView {
    const LEAST_WIDTH: u32 = 16;

    pub fn new(scene: &Scene) -> Self {
        let camera = scene.view.camera();
        let view_size = scene.view.area_3d().map_or(camera.size, |area| area.size);
        let [view_width, _] = view_size;
        Self {
            view_size,
            view_zoom: camera.zoom,
            width: (view_width as u32).clamp(Self::LEAST_WIDTH, MAX_SIDE),
            is_animated: false,
            frames: 60,
            generations_per_frame: 1,
            frames_per_second: 20,
        }
    }

    /// All but its path.
    fn export(&self, scene: &Scene) -> Export {
        let [view_width, view_height] = self.view_size;
        let scale = f64::from(self.width) / view_width;
        let height = (view_height * scale).round().clamp(1.0, MAX_SIDE.into());
        let mut viewpoint = scene.view.viewpoint();
        if !viewpoint.cuts_away {
            viewpoint.marked_slice = None;
        }
        Export {
            path: Default::default(),
            camera: Camera { size: [self.width.into(), height], zoom: self.view_zoom * scale, ..*scene.view.camera() },
            follow: scene.view.follow(),
            look: scene.settings().look,
            viewpoint,
            frames: if self.is_animated { self.frames } else { 1 },
            generations_per_frame: self.generations_per_frame,
            frames_per_second: self.frames_per_second,
        }
    }
}

impl Dialog for ExportView {
    fn title(&self) -> &'static str {
        "Export"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.is_animated, false, "Picture (PNG)");
            ui.radio_value(&mut self.is_animated, true, "Animation (GIF or APNG)");
        });
        number(ui, "Width", &mut self.width, Self::LEAST_WIDTH..=MAX_SIDE);
        if self.is_animated {
            number(ui, "Frames", &mut self.frames, 2..=MAX_FRAMES);
            number(ui, "Generations each", &mut self.generations_per_frame, 1..=1_000_000_000);
            number(ui, "Frames a second", &mut self.frames_per_second, 1..=50);
        }
        let export = self.export(scene);
        let [width, height] = export.camera.size;
        ui.weak(format!("What is in view, at {width} x {height} pixels."));
        finish(ui, "Export…", Ok(FileAction::ChoosePath(Purpose::Export(export))), actions)
    }
}

pub struct Motion {
    offset: Point,
    period: u32,
    has_automatic_strobe: bool,
    strobe: u32,
}

impl Motion {
    pub fn new(scene: &Scene) -> Self {
        let strobe = scene.services.document.strobe();
        let still = Self {
            offset: Point::ZERO,
            period: 4,
            has_automatic_strobe: strobe.is_none(),
            strobe: strobe.unwrap_or(1),
        };
        match scene.view.follow() {
            Follow::Drift { offset, period } => Self { offset, period, ..still },
            _ => still,
        }
    }

    fn apply(&self, scene: &Scene, actions: &mut Actions) {
        if self.offset != Point::ZERO {
            actions.push(ViewAction::Follow(Follow::Drift { offset: self.offset, period: self.period }));
        } else if let Follow::Drift { .. } = scene.view.follow() {
            actions.push(ViewAction::Follow(Follow::Nothing));
        }
        actions.push(DocumentAction::SetStrobe(if self.has_automatic_strobe { None } else { Some(self.strobe) }));
    }
}

impl Dialog for Motion {
    fn title(&self) -> &'static str {
        "Moving camera and strobe"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.weak("A camera that moves with a ship makes it stand still.");
        pair(ui, "Move by", &mut self.offset, -MAX_UNIT_SIDE..=MAX_UNIT_SIDE);
        number(ui, "In generations", &mut self.period, 1..=1_000_000);
        ui.separator();
        ui.checkbox(&mut self.has_automatic_strobe, "Strobe at the agar's period, so that it does not flash");
        ui.add_enabled_ui(!self.has_automatic_strobe, |ui| number(ui, "Show one in", &mut self.strobe, 1..=1_000_000));
        let pressed = buttons(ui, Some("Apply"), None, "Cancel");
        if pressed == Some(Pressed::Accept) {
            self.apply(scene, actions);
        }
        Flow::after(pressed)
    }
}

pub struct MemoryLimit {
    is_default: bool,
    mebibytes: u64,
}

impl MemoryLimit {
    pub fn new(scene: &Scene) -> Self {
        let limit = scene.services.document.resources().memory_limit;
        Self { is_default: limit.is_none(), mebibytes: limit.map_or(4096, |bytes| bytes >> 20).max(1) }
    }
}

impl Dialog for MemoryLimit {
    fn title(&self) -> &'static str {
        "Memory limit"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.label(format!("The engine holds {} now.", bytesize::ByteSize(scene.status().memory)));
        ui.checkbox(&mut self.is_default, "Three quarters of the machine's memory, or all of a GPU's");
        ui.add_enabled_ui(!self.is_default, |ui| number(ui, "MiB", &mut self.mebibytes, 1..=1 << 22));
        let limit = if self.is_default { None } else { Some(self.mebibytes << 20) };
        finish(ui, "Apply", Ok(DocumentAction::SetMemoryLimit(limit)), actions)
    }
}

//! The window with no window: widgets are found by their labels, and each deed is waited for.

use std::path::Path;
use std::time::{Duration, Instant};

use agarium::app::{Explorer, Launch};
use agarium::engine::EngineKind::{self, Cpu};
use agarium::format::PatternFile;
use agarium::session::Command;
use agarium::universe::{Pattern, Point, Rect, Universe};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::support::*;

pub struct App(pub Harness<'static, (Option<Launch>, Option<Explorer>)>, pub Option<String>);

impl App {
    pub fn launch(universe: Universe, engine: EngineKind, home: Option<&Path>) -> Self {
        let file = PatternFile { universe, ..Default::default() };
        Self::with(Launch {
            file,
            engine,
            resources: resources(),
            home: home.map(Path::to_owned),
            ..Default::default()
        })
    }

    pub fn with(launch: Launch) -> Self {
        let harness = Harness::builder().with_size([1280.0, 720.0]).build_ui_state(
            |ui, (launch, explorer): &mut (Option<Launch>, Option<Explorer>)| {
                explorer.get_or_insert_with(|| Explorer::new(ui.ctx(), launch.take().unwrap()).unwrap()).ui(ui);
            },
            (Some(launch), None),
        );
        let mut app = Self(harness, None);
        app.settle();
        app
    }

    pub fn new(universe: Universe) -> Self {
        Self::launch(universe, Cpu, None)
    }

    pub fn explorer(&mut self) -> &mut Explorer {
        self.0.state_mut().1.as_mut().unwrap()
    }

    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        let mut frames_held = 0;
        while frames_held < 3 {
            assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
            self.0.step();
            for command in &self.0.output().platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    self.1 = Some(text.clone());
                }
            }
            frames_held = if holds(self) { frames_held + 1 } else { 0 };
        }
    }

    pub fn settle(&mut self) {
        self.until("the window to settle", |app| app.explorer().is_settled());
    }

    pub fn click(&mut self, label: &str) {
        self.0
            .get_all_by_label(label)
            .rfind(|node| !matches!(egui_kittest::kittest::NodeT::accesskit_node(node).role(), Role::Label))
            .unwrap()
            .click();
        self.settle();
    }

    pub fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.0.get_all_by_label_contains(item).next_back().unwrap().click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn event(&mut self, event: Event) {
        self.0.event(event);
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    pub fn search_library(&mut self, words: &str) {
        self.0.get_by_role(Role::TextInput).click();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.enter(words);
    }

    /// Sets the numbers of the field with this name.
    pub fn set(&mut self, name: &str, values: &[i64]) {
        for (node, &value) in self.0.get_all_by_role_and_label(Role::SpinButton, name).zip(values) {
            node.set_value_accesskit(value as f64);
        }
        self.settle();
    }

    pub fn choose(&mut self, name: &str, option: &str) {
        self.0.get_by_role_and_label(Role::ComboBox, name).click();
        self.settle();
        self.click(option);
    }

    /// All in one frame, as a fast hand gives it.
    pub fn drag_with(&mut self, button: PointerButton, path: &[(i64, i64)]) {
        let positions: Vec<_> = path.iter().map(|&(x, y)| self.explorer().position_of(Point::new(x, y))).collect();
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let events = &mut self.0.input_mut().events;
        events.extend([Event::PointerMoved(positions[0]), click(positions[0], true)]);
        events.extend(positions.iter().map(|&position| Event::PointerMoved(position)));
        events.push(click(positions[positions.len() - 1], false));
        self.settle();
    }

    pub fn drag(&mut self, path: &[(i64, i64)]) {
        self.drag_with(PointerButton::Primary, path);
    }

    pub fn select(&mut self, rect: Rect) {
        self.click("Select");
        self.drag(&[(rect.min.x, rect.min.y), (rect.max.x - 1, rect.max.y - 1)]);
    }

    pub fn universe(&mut self) -> Universe {
        let (sender, receiver) = std::sync::mpsc::channel();
        self.explorer().session().send(Command::Save(Box::new(move |universe, _, _| sender.send(universe).unwrap())));
        receiver.recv().unwrap().unwrap()
    }

    pub fn cells(&mut self) -> Pattern {
        self.universe().true_cells(Rect::default().grown(500))
    }

    /// Does something, and checks that one undo takes it back and one redo does it again. Returns the result.
    #[track_caller]
    pub fn undoable(&mut self, deed: impl FnOnce(&mut Self)) -> Universe {
        let before = self.universe();
        deed(self);
        let after = self.universe();
        assert_ne!(after, before);
        self.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(self.universe(), before);
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(self.universe(), after);
        after
    }

    /// Does something while the session is busy, so that its answer comes several frames late.
    pub fn answered_late(&mut self, deed: impl FnOnce(&mut Self)) {
        let (release, held) = std::sync::mpsc::channel();
        self.explorer().session().send(Command::Inspect(Box::new(move |_| {
            held.recv().unwrap();
            Ok(())
        })));
        deed(self);
        self.0.run_steps(4);
        release.send(()).unwrap();
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }
}

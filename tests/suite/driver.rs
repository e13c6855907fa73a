//! The window with no window: widgets are found by their labels, and each step is waited for.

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

/// The explorer is made in the first frame, which is when there is a context to give it.
pub struct State {
    launch: Option<Launch>,
    explorer: Option<Explorer>,
}

pub struct App {
    pub harness: Harness<'static, State>,
    /// The text that was last copied.
    pub clipboard: Option<String>,
}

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
            |ui, State { launch, explorer }: &mut State| {
                explorer.get_or_insert_with(|| Explorer::new(ui.ctx(), launch.take().unwrap()).unwrap()).ui(ui);
            },
            State { launch: Some(launch), explorer: None },
        );
        let mut app = Self { harness, clipboard: None };
        app.settle();
        app
    }

    pub fn new(universe: Universe) -> Self {
        Self::launch(universe, Cpu, None)
    }

    pub fn explorer(&mut self) -> &mut Explorer {
        self.harness.state_mut().explorer.as_mut().unwrap()
    }

    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        let mut frames_held = 0;
        while frames_held < 3 {
            assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    self.clipboard = Some(text.clone());
                }
            }
            frames_held = if holds(self) { frames_held + 1 } else { 0 };
        }
    }

    pub fn settle(&mut self) {
        self.until("the window to settle", |app| app.explorer().is_settled());
    }

    pub fn click(&mut self, label: &str) {
        self.harness
            .get_all_by_label(label)
            .rfind(|node| !matches!(egui_kittest::kittest::NodeT::accesskit_node(node).role(), Role::Label))
            .unwrap()
            .click();
        self.settle();
    }

    pub fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.harness.get_all_by_label_contains(item).next_back().unwrap().click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn event(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    pub fn search_library(&mut self, words: &str) {
        self.harness.get_by_role(Role::TextInput).click();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.enter(words);
    }

    /// Sets the numbers of the field with this name.
    pub fn set(&mut self, name: &str, values: &[i64]) {
        for (node, &value) in self.harness.get_all_by_role_and_label(Role::SpinButton, name).zip(values) {
            node.set_value_accesskit(value as f64);
        }
        self.settle();
    }

    pub fn choose(&mut self, name: &str, option: &str) {
        self.harness.get_by_role_and_label(Role::ComboBox, name).click();
        self.settle();
        self.click(option);
    }

    /// All in one frame, as a fast hand gives it.
    pub fn drag_with(&mut self, button: PointerButton, path: &[(i64, i64)]) {
        let positions: Vec<_> = path.iter().map(|&(x, y)| self.explorer().position_of(Point::new(x, y))).collect();
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let events = &mut self.harness.input_mut().events;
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
        self.explorer().session().ask(Command::Snapshot).wait().unwrap().universe
    }

    /// The cells near the origin that are not in state 0.
    pub fn cells(&mut self) -> Pattern {
        self.universe().true_cells(Rect::default().grown(500)).occupied()
    }

    /// Does something, and checks that one undo takes it back and one redo does it again. Returns the result.
    #[track_caller]
    pub fn undoable(&mut self, act: impl FnOnce(&mut Self)) -> Universe {
        let before = self.universe();
        act(self);
        let after = self.universe();
        assert_ne!(after, before);
        self.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(self.universe(), before);
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(self.universe(), after);
        after
    }

    /// Does something while the session is busy, so that its answer comes several frames late.
    pub fn answered_late(&mut self, act: impl FnOnce(&mut Self)) {
        let (release, held) = std::sync::mpsc::channel();
        self.explorer().session().send(Command::Inspect(Box::new(move |_| {
            held.recv().unwrap();
            Ok(())
        })));
        act(self);
        self.harness.run_steps(4);
        release.send(()).unwrap();
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }
}

//! Rules of more than two states, in the window.

use agarium::engine::EngineKind::{Cpu, Reference};
use agarium::universe::{Point, Rect, Universe};
use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use crate::driver::App;
use crate::support::*;

fn under(rule: &str, runs: &str) -> Universe {
    universe(&format!("#CXRLE Pos=0,0\nx = 0, y = 0, rule = {rule}\n{runs}"))
}

impl App {
    fn pick_state(&mut self, state: u8) {
        self.harness.get_by_label_contains(&format!("State {state}:")).click();
        self.settle();
    }

    /// All in one frame, so that they make one number however slow the machine is.
    fn type_digits(&mut self, digits: &str) {
        self.harness.input_mut().events.extend(digits.chars().map(|digit| Event::Text(digit.into())));
        self.settle();
    }

    fn paints(&self, state: u8) -> bool {
        self.shows(&format!("Painting state {state}:"))
    }
}

#[test]
fn the_picker_names_counts_and_paints_each_state() {
    let mut app = App::new(under("LifeHistory", "2A!"));
    assert!(app.shows("State 1: live (2)") && app.shows("State 4: marked, dead (0)"));
    app.pick_state(4);
    assert_eq!(app.undoable(|app| app.drag(&[(1, 0), (3, 0)])), under("LifeHistory", "A3D!"));
    assert!(app.shows("State 1: live (1)") && app.shows("State 4: marked, dead (3)"));
    app.drag_with(PointerButton::Secondary, &[(2, 0)]);
    app.pick_state(0);
    app.drag(&[(0, 0)]);
    assert_eq!(app.universe(), under("LifeHistory", ".D.D!"));

    app.menu("States", "States panel");
    assert!(!app.shows("State 4:"));
}

#[test]
fn any_of_256_states_is_typed_stepped_to_or_clicked() {
    let mut app = App::new(under("345/2/256", "!"));
    app.type_digits("255");
    app.drag(&[(0, 0)]);
    app.key(Key::C);
    app.drag(&[(1, 0)]);
    app.press(Modifiers::SHIFT, Key::C);
    app.press(Modifiers::SHIFT, Key::C);
    app.drag(&[(2, 0)]);
    app.pick_state(137);
    app.drag(&[(3, 0)]);
    let painted: Vec<u8> = app.universe().cells.to_vec().into_iter().map(|(_, state)| state).collect();
    assert_eq!(painted, [255, 1, 254, 137]);

    app.type_digits("267");
    assert!(app.paints(7), "there is no state 267, so the last digit starts another number");
}

#[test]
fn a_two_state_rule_has_no_picker_and_always_paints_live_cells() {
    let mut app = App::new(under("LifeHistory", "!"));
    app.type_digits("6");
    app.press(Modifiers::SHIFT, Key::H);
    app.type_digits("0");
    app.drag(&[(0, 0)]);
    assert_eq!(app.universe(), under("Life", "o!"));
    assert!(!app.shows("State 1:"));
}

#[test]
fn the_eyedropper_takes_a_cells_state_and_hands_back_the_brush() {
    let mut app = App::new(under("LifeSuper:T20,20", "AMpA!"));
    app.key(Key::K);
    app.drag(&[(1, 0)]);
    assert!(app.paints(13));
    app.drag(&[(3, 0)]);
    assert_eq!(app.universe().cells.state_at(Point::new(3, 0)), 13);

    let pos = app.explorer().position_of(Point::new(2, 0));
    for pressed in [true, false] {
        app.event(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::ALT });
    }
    assert!(app.paints(25));
    assert_eq!(app.universe().cells.state_at(Point::new(2, 0)), 25);
}

#[test]
fn one_action_adds_history_and_takes_it_off() {
    let glider = under("B36/S23:T40,40", "bo$2bo$3o!");
    let mut app = App::new(glider.clone());
    assert_eq!(app.undoable(|app| app.press(Modifiers::SHIFT, Key::H)).rule_name(), "B36/S23History:T40,40");
    app.key(Key::Tab);
    let traced = app.universe();
    assert_eq!(traced.cells.states(), [1, 2]);
    assert_eq!(app.undoable(|app| app.menu("States", "Super marks")).cells, traced.cells);
    assert_eq!(app.undoable(|app| app.menu("States", "Super marks")), after(Cpu, &glider, 10));
    assert!(app.shows("those were dropped"));
    assert_eq!(app.undoable(|app| app.menu("States", "Investigator")).rule_name(), "B36/S23Investigator:T40,40");
}

#[test]
fn the_rule_box_takes_every_family() {
    let mut app = App::new(under("Life", "2o!"));
    for (typed, shown) in [("B2/S/C3", "/2/3"), ("g4b2s345", "345/2/4"), ("lifehistory:T9,9", "LifeHistory:T9,9")] {
        app.press(Modifiers::COMMAND, Key::L);
        app.enter(typed);
        assert_eq!(app.universe(), under(shown, "2A!"));
    }
}

#[test]
fn marks_survive_copying_turning_running_a_crash_and_saving() {
    let home = tempfile::tempdir().unwrap();
    let mut app = App::launch(under("LifeHistory", "CDB$E.F!"), Cpu, Some(home.path()));
    app.press(Modifiers::COMMAND, Key::A);
    app.event(Event::Copy);
    app.event(Event::Paste(app.clipboard.clone().unwrap()));
    app.key(Key::X);
    let pasted = app.undoable(|app| app.drag(&[(5, 1)]));
    assert_eq!(pasted, under("LifeHistory", "CDB.BDC$E.F.F.E!"));
    app.key(Key::Space);
    app.key(Key::Y);
    let work = app.universe();
    let rect = Rect::new(4, 0, 3, 2);
    assert_eq!(work.cells.crop(rect), after(Reference, &pasted, 1).cells.crop(rect));
    app.explorer().rescue();
    drop(app);

    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), work);
    let path = home.path().join("marked.rle");
    app.menu("File", "Save as");
    app.enter(path.to_str().unwrap());
    assert_eq!(agarium::format::read_file(&path).unwrap().place().unwrap().universe, work);
}

#[test]
fn marks_that_a_paste_would_drop_can_be_kept_by_taking_their_rule() {
    let marked = "x = 3, y = 1, rule = LifeHistory\nCDA!";
    let mut app = App::new(under("Life", "o!"));
    app.event(Event::Paste(marked.into()));
    assert!(app.shows("lacks some of its states"));
    assert_eq!(app.undoable(|app| app.drag(&[(3, 0)])), under("Life", "obobo!"));

    app.event(Event::Paste(marked.into()));
    app.click("Use its rule");
    app.drag(&[(3, 0)]);
    assert_eq!(app.universe(), under("LifeHistory", "A.CDA!"));

    app.event(Event::Paste("x = 1, y = 1, rule = B3/S23\no!".into()));
    assert!(!app.shows("Use its rule"), "a Life pattern is at home under LifeHistory");
}

#[test]
fn a_universe_of_nothing_but_marks_keeps_its_rule_and_its_marks() {
    let mut app = App::new(under("LifeHistory", "D!"));
    app.event(Event::Paste("x = 1, y = 1, rule = B36/S23\no!".into()));
    app.drag(&[(2, 0)]);
    assert_eq!(app.universe(), under("LifeHistory", "D.A!"));
}

#[test]
fn immigration_is_painted_moved_and_stamped_in_both_colours() {
    let coloured = |runs: &str| under("Immigration:T40,40", runs);
    let mut app = App::new(coloured("!"));
    app.drag(&[(0, 0), (3, 0)]);
    app.key(Key::C);
    assert_eq!(app.undoable(|app| app.drag(&[(2, 0), (5, 0)])), coloured("2A4B!"));
    assert!(app.shows("first colour (2)") && app.shows("second colour (4)"));
    app.select(Rect::new(0, 0, 6, 2));
    assert_eq!(app.undoable(|app| app.key(Key::X)), coloured("4B2A!"));
    app.event(Event::Copy);
    assert!(app.clipboard.as_ref().unwrap().ends_with("rule = Immigration\n4B2A!\n"));

    app.event(Event::Paste("3o!".into()));
    assert_eq!(app.undoable(|app| app.drag(&[(1, 2)])), coloured("4B2A2$3B!"), "a plain pattern takes the brush's");
}

#[test]
fn the_live_cells_under_marks_are_identified_and_run_backward() {
    let mut app = App::new(under("LifeHistory", "BA$2BC$3A!"));
    app.key(Key::I);
    assert!(app.shows("c/4"));
    app.menu("Analyse", "Find a parent");
    app.click("Search");
    let father = app.undoable(|app| app.click("Replace it"));
    assert_eq!(after(Cpu, &father, 1).cells.plane(0), &cells("bo$2bo$3o!"));
}

//! Saving from the window never destroys a design, or a part of a file that was not read.

use std::path::{Path, PathBuf};

use agarium::app::Launch;
use agarium::engine::EngineKind::{Cpu, Reference};
use agarium::session::{Command, Edit};
use agarium::universe::{Rect, Universe};
use egui::{Key, Modifiers};
use tempfile::TempDir;

use crate::driver::App;
use crate::support::*;

const DESIGN: &str = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n";
const TOO_WIDE: &str = "x = 10, y = 1, rule = B3/S23:T8,8\n10o!\n";

fn read(path: &Path) -> Universe {
    agarium::format::read_file(path).unwrap().place().unwrap().universe
}

/// A window on a file with this text, in a folder that is also its home.
fn launch(name: &str, text: &str) -> (App, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    let file = agarium::format::read_file(&path).unwrap().place().unwrap();
    let home = Some(folder.path().to_owned());
    let launch = Launch { file, path: Some(path.clone()), engine: Cpu, home, ..Default::default() };
    (App::with(launch), path, folder)
}

impl App {
    fn save(&mut self) {
        self.press(Modifiers::COMMAND, Key::S);
    }

    fn obey(&mut self, command: Command) {
        self.explorer().session().send(command);
        self.settle();
    }

    /// Toggles a cell, and returns the universe then.
    fn toggle(&mut self, x: i64, y: i64) -> Universe {
        self.obey(Command::Edit(Edit::Invert { rect: Rect::new(x, y, 1, 1), state: 1 }));
        self.universe()
    }

    fn is_unsaved(&mut self) -> bool {
        self.explorer().status().is_unsaved
    }

    fn save_this_generation_as(&mut self, path: &Path) {
        self.click("Save this generation as…");
        self.enter(path.to_str().unwrap());
    }

    /// Ends as in a crash, and recovers in a new window.
    fn crashed(mut self, home: &Path) -> Self {
        self.explorer().rescue();
        drop(self);
        let mut app = App::launch(Universe::default(), Cpu, Some(home));
        app.click("Recover");
        app
    }
}

#[test]
fn a_file_that_was_not_read_whole_is_only_replaced_when_asked() {
    let (mut app, path, folder) = launch("wide.rle", TOO_WIDE);
    assert!(app.shows("Opened wide.rle, but 2 cells outside"));
    let edited = app.toggle(9, 9);
    app.save();
    assert!(app.shows("outside the grid were clipped"));
    app.click("Cancel");
    app.menu("File", "Quit");
    app.click("Save");
    app.click("Cancel");
    assert!(!app.explorer().has_quit());

    let mut app = app.crashed(folder.path());
    app.save();
    app.key(Key::Enter);
    app.key(Key::Enter);
    assert_eq!(read(&folder.path().join("wide-copy.rle")), edited);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), TOO_WIDE);

    let (mut app, path, _folder) = launch("wide.rle", TOO_WIDE);
    app.save();
    app.click("Replace the file");
    let edited = app.toggle(9, 9);
    app.save();
    assert_eq!(read(&path), edited, "there is nothing more to lose, so nothing more is asked");
}

#[test]
fn after_a_run_the_start_is_saved_with_its_edits() {
    let (mut app, path, _folder) = launch("design.rle", DESIGN);
    let design = app.toggle(9, 9);
    app.obey(Command::Forward(50));
    app.menu("File", "Quit");
    app.click("Save");
    assert_eq!(read(&path), universe(DESIGN));
    app.click("Save the start");
    assert_eq!(read(&path), design);
    assert!(app.explorer().has_quit());
}

#[test]
fn saving_during_a_run_stops_it_and_asks() {
    let (mut app, path, folder) = launch("design.rle", DESIGN);
    app.explorer().session().send(Command::Run(true));
    app.until("a run", |app| app.explorer().status().shape.generation > 2u32.into());
    app.save();
    assert!(!app.explorer().status().is_running);
    let shown = app.universe();
    app.key(Key::Enter);
    app.key(Key::Enter);
    assert_eq!(read(&folder.path().join(format!("design-generation-{}.rle", shown.generation))), shown);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), DESIGN);
}

#[test]
fn whichever_is_saved_first_the_other_edits_stay_unsaved() {
    for start_first in [true, false] {
        let (mut app, path, folder) = launch("design.rle", DESIGN);
        let later_path = folder.path().join("later.rle");
        let design = app.toggle(9, 9);
        app.obey(Command::Forward(50));
        let later = app.toggle(40, 40);
        for saves_start in [start_first, !start_first] {
            assert!(app.is_unsaved());
            app.save();
            if saves_start { app.click("Save the start") } else { app.save_this_generation_as(&later_path) }
        }
        assert!(!app.is_unsaved());
        assert_eq!(read(&path), design);
        assert_eq!(read(&later_path), later);
    }
}

#[test]
fn a_later_file_is_a_start_of_its_own_and_reset_leads_back_to_the_first() {
    let (mut app, path, folder) = launch("design.rle", DESIGN);
    let later_path = folder.path().join("later.rle");
    app.obey(Command::Forward(50));
    app.save();
    app.save_this_generation_as(&later_path);
    let edited = app.toggle(40, 40);
    app.save();
    assert_eq!(read(&later_path), edited);
    app.press(Modifiers::COMMAND, Key::Z);
    assert!(!app.is_unsaved(), "with the edit undone, there is none to lose");
    let edited = app.toggle(41, 41);
    app.obey(Command::Forward(50));
    app.save();
    app.click("Save the start");
    assert_eq!(read(&later_path), edited);

    app.obey(Command::Reset);
    assert!(!app.is_unsaved());
    let design = app.toggle(9, 9);
    app.save();
    app.click("Save the start");
    assert_eq!(read(&path), design);
    assert_eq!(read(&later_path), edited);
}

#[test]
fn looking_back_leads_on_to_the_edits_that_come_later() {
    let (mut app, path, folder) = launch("design.rle", DESIGN);
    let design = app.toggle(9, 9);
    app.obey(Command::Forward(50));
    let later = app.toggle(40, 40);
    app.obey(Command::GoTo(0u32.into()));
    app.menu("File", "Quit");
    app.click("Save");
    assert_eq!(read(&path), design);
    app.click("Save");
    app.click("Go to those edits");
    app.save_this_generation_as(&folder.path().join("later.rle"));
    assert_eq!(read(&folder.path().join("later.rle")), later);
    assert!(app.explorer().has_quit());
}

#[test]
fn a_design_with_no_file_is_offered_too() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new(Universe::default());
    let design = app.toggle(0, 0);
    app.obey(Command::Forward(1));
    app.save();
    app.save_this_generation_as(&folder.path().join("ash.rle"));
    assert!(app.is_unsaved());
    app.save();
    app.click("Save the start");
    app.enter(folder.path().join("design.rle").to_str().unwrap());
    assert_eq!(read(&folder.path().join("design.rle")), design);
    assert!(!app.is_unsaved());
}

#[test]
fn recovery_keeps_the_file_and_its_start() {
    let (mut app, path, folder) = launch("design.rle", DESIGN);
    let design = app.toggle(9, 9);
    app.obey(Command::Forward(50));
    let later = app.toggle(40, 40);
    let mut app = app.crashed(folder.path());
    assert_eq!(app.universe(), later);
    assert_eq!(app.explorer().status().metadata.path(), Some(&*path));
    app.save();
    app.click("Save the start");
    assert_eq!(read(&path), design);
    assert!(app.is_unsaved());
}

#[test]
fn an_autosave_that_is_a_pattern_file_is_recovered() {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("recovery")).unwrap();
    let old = "[M2] (Agarium 0.2.0)\n#R B3/S23\n#G 4\n***$\n4 0 0 0 1\n";
    std::fs::write(home.path().join("recovery/1-1.mc"), old).unwrap();
    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), universe(old));
    app.obey(Command::Forward(1));
    app.save();
    assert!(app.shows("has edits that no file holds"));
}

#[test]
fn a_universe_that_outgrows_its_format_is_saved_beside_it() {
    let (mut app, path, folder) = launch("design.cells", "OO\nOO\n");
    let spread = app.toggle(1 << 20, 1 << 20);
    app.menu("File", "Quit");
    app.click("Save");
    assert!(app.shows("design-generation-0.mc") && !app.explorer().has_quit() && !app.is_unsaved());
    assert_eq!(read(&folder.path().join("design-generation-0.mc")), spread);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "OO\nOO\n");
}

#[test]
fn the_identify_panel_goes_with_its_document() {
    let mut app = App::new(universe(DESIGN));
    app.key(Key::I);
    assert!(app.shows("1,103"));
    app.obey(Command::Open(Box::new(open("glider")), Default::default()));
    assert!(!app.shows("1,103"));
    app.key(Key::I);
    assert!(app.shows("c/4"));
    app.press(Modifiers::COMMAND, Key::Z);
    assert!(!app.shows("c/4"));
}

#[test]
fn filling_keeps_an_agar_whose_vacuum_flashes() {
    for grid in ["", ":T8,8"] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("flashing.rle"), "x = 4, y = 4, rule = B03/S23:T4,4\n2o$o!").unwrap();
        let mut app = App::new(universe(&format!("x = 0, y = 0, rule = B03/S23{grid}\n!")));
        app.click("Add a folder…");
        app.enter(folder.path().to_str().unwrap());
        app.search_library("flashing.rle");
        app.click("Fill");
        let even = app.universe();
        app.obey(Command::Forward(1));
        app.click("Fill");
        // The vacuum is live in odd generations, so the same live cells are stored inverted.
        let rect = Rect::new(-4, -4, 8, 8);
        for generations in [0, 1] {
            let [even, odd] =
                [&even, &app.universe()].map(|start| after(Reference, start, generations).true_cells(rect));
            assert_eq!(even.xor(&odd).population(), 64, "{grid}");
        }
    }
}

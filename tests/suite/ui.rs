//! The window's tools and dialogs, found by their labels, each with its undo.

use agarium::app::{Form, Launch, MenuAction};
use agarium::engine::EngineKind::{self, Cpu, Reference};
use agarium::format::PatternFile;
use agarium::session::{Command, Edit};
use agarium::universe::{Blend, Isometry, Orientation, Pattern, Point, Rect, Universe};
use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use crate::driver::App;
use crate::support::*;

const R_PENTOMINO: &str = "b2o$2o$bo!";

fn row(x: i64, y: i64, length: i64) -> Pattern {
    Pattern::filled(Rect::new(x, y, length, 1))
}

#[test]
fn a_fast_stroke_has_no_gaps_and_is_one_undo() {
    let mut app = App::new(Universe::default());
    let drawn = app.undoable(|app| app.drag(&[(-20, 0), (20, 0), (20, 10)])).cells.occupied();
    assert_eq!(drawn, row(-20, 0, 41).blend(&Pattern::filled(Rect::new(20, 0, 1, 11)), Blend::Or));
    assert_eq!(
        app.undoable(|app| app.drag_with(PointerButton::Secondary, &[(20, -5), (20, 15)])).cells.occupied(),
        row(-20, 0, 40)
    );
    app.click("Erase");
    assert_eq!(app.undoable(|app| app.drag(&[(-30, 0), (-1, 0)])).cells.occupied(), row(0, 0, 20));
}

#[test]
fn a_key_acts_after_the_stroke_before_it_in_the_same_frame() {
    let mut app = App::new(Universe::default());
    let [from, to] = [0, 2].map(|x| app.explorer().position_of(Point::new(x, 0)));
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    app.harness.input_mut().events.extend([
        Event::PointerButton { pos: from, button, pressed: true, modifiers },
        Event::PointerMoved(to),
        Event::PointerButton { pos: to, button, pressed: false, modifiers },
        Event::Key { key: Key::Space, physical_key: None, pressed: true, repeat: false, modifiers },
    ]);
    app.settle();
    assert_eq!(app.cells(), Pattern::filled(Rect::new(1, -1, 1, 3)));
}

#[test]
fn painting_crosses_seams_and_hits_hexagons() {
    let mut klein = App::launch(universe("x = 0, y = 0, rule = B3/S23:K20,40*\n!"), EngineKind::Gpu, None);
    klein.drag(&[(8, 3), (11, 3)]);
    assert_eq!(klein.cells(), row(8, 3, 2).blend(&row(-10, -4, 2), Blend::Or));
    let mut hexagonal = App::new(universe("x = 0, y = 0, rule = B2/S34H\n!"));
    hexagonal.drag(&[(7, -9)]);
    assert_eq!(hexagonal.cells(), points(&[(7, -9)]));
}

#[test]
fn lines_lock_to_diagonals_and_brushes_are_square() {
    let mut app = App::new(Universe::default());
    app.click("Line");
    assert_eq!(
        app.undoable(|app| app.drag(&[(0, 0), (10, -8)])).cells.occupied(),
        (0..=10).map(|n| Point::new(n, -n)).collect()
    );
    app.press(Modifiers::COMMAND, Key::Z);
    app.set("Brush size", &[3]);
    assert_eq!(
        app.undoable(|app| app.drag(&[(0, 0), (10, 2)])).cells.occupied(),
        Pattern::filled(Rect::new(-1, -1, 13, 3))
    );
}

#[test]
fn selections_are_cleared_inverted_turned_and_moved() {
    let far = points(&[(30, 30)]);
    let original = cells(R_PENTOMINO);
    let rect = Rect::new(0, 0, 3, 3);
    let turned =
        |orientation| original.transformed(Isometry::laying(rect, orientation, Point::ZERO)).blend(&far, Blend::Or);
    type Act = fn(&mut App);
    let acts: [(Act, Pattern); 8] = [
        (|app| app.key(Key::Delete), far.clone()),
        (|app| app.menu("Selection", "Clear outside"), original.clone()),
        (
            |app| app.menu("Selection", "Invert"),
            Pattern::filled(rect).blend(&original, Blend::Xor).blend(&far, Blend::Or),
        ),
        (|app| app.key(Key::X), turned(Orientation::FLIP_X)),
        (|app| app.key(Key::Y), turned(Orientation::FLIP_Y)),
        (|app| app.event(Event::Text(">".into())), turned(Orientation::CLOCKWISE)),
        (|app| app.menu("Edit", "Rotate anticlockwise"), turned(Orientation::ANTICLOCKWISE)),
        (|app| app.drag(&[(1, 1), (2, -6)]), original.moved(Point::new(1, -7)).blend(&far, Blend::Or)),
    ];
    for (act, expected) in acts {
        let mut app = App::new(Universe::plane(Default::default(), original.blend(&far, Blend::Or)));
        app.select(rect);
        assert_eq!(app.undoable(act).cells.occupied(), expected);
    }
}

#[test]
fn the_clipboard_holds_rle_with_its_margin() {
    let mut app = App::new(universe(R_PENTOMINO));
    app.select(Rect::new(-2, -1, 6, 5));
    app.event(Event::Copy);
    assert_eq!(app.clipboard.as_deref(), Some("x = 6, y = 5, rule = B3/S23\n$3b2o$2b2o$3bo!\n"));
    app.menu("Selection", "Shrink to fit");
    assert!(app.undoable(|app| app.event(Event::Cut)).cells.is_empty());
    assert_eq!(app.clipboard.as_deref(), Some("x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n"));
    app.event(Event::Paste("not a pattern".into()));
    assert!(app.shows("The clipboard: not a pattern"));
}

#[test]
fn each_paste_mode_meets_an_agar_as_it_says() {
    let (agar, frame) = (open("zebra stripes"), Rect::new(-1, -1, 3, 3));
    let (there, pasted) = (agar.true_cells(frame).occupied(), cells(R_PENTOMINO).moved(frame.min));
    let expectations = [
        ("Or", there.blend(&pasted, Blend::Or)),
        ("Xor", there.blend(&pasted, Blend::Xor)),
        ("Copy", pasted.clone()),
        ("And", there.common(&pasted)),
    ];
    for (mode, expected) in expectations {
        let mut app = App::new(agar.clone());
        app.event(Event::Paste(R_PENTOMINO.into()));
        app.choose("Paste mode", mode);
        let result = app.undoable(|app| app.drag(&[(0, 0)]));
        assert_eq!(result.cells.occupied(), expected.blend(&there, Blend::Xor), "{mode}");
    }
}

#[test]
fn a_random_fill_has_its_symmetry() {
    let rect = Rect::new(-10, -10, 20, 20);
    for (name, orientation) in [
        ("Mirror", Orientation::FLIP_X),
        ("Two mirrors", Orientation::FLIP_Y),
        ("Quarter turn", Orientation::CLOCKWISE),
    ] {
        let mut app = App::new(Universe::default());
        app.select(rect);
        let filled = app.undoable(|app| {
            app.menu("Selection", "Random fill");
            app.choose("Symmetry", name);
            app.click("Fill");
        });
        assert_eq!(
            filled.cells.occupied().transformed(Isometry::laying(rect, orientation, rect.min)),
            filled.cells.occupied()
        );
        assert!((60..340).contains(&filled.cells.population()));
    }
}

#[test]
fn a_selection_is_tiled_repeated_and_made_endless() {
    let form = |item: &str, fields: &[(&str, &[i64])], button: &str| {
        let mut app = App::new(universe("2o!"));
        app.select(Rect::new(0, 0, 4, 2));
        app.undoable(|app| {
            app.menu("Selection", item);
            for (name, values) in fields {
                app.set(name, values);
            }
            app.click(button);
        })
    };
    let bricks = cells("2o2b2o2$b2o2b2o!");
    assert_eq!(form("Tile over", &[("Copies", &[2, 2]), ("Row offset", &[1])], "Tile").cells.occupied(), bricks);
    assert_eq!(
        form("Repeat along", &[("Step", &[1, 3]), ("Copies", &[3])], "Repeat").cells.occupied(),
        cells("2o3$b2o3$2b2o!")
    );
    assert_eq!(form("Make a torus", &[], "Make"), universe("x = 4, y = 2, rule = B3/S23:T4,2\n2o!"));
    assert_eq!(
        form("Use as the endless agar", &[("Row offset", &[1])], "Make").true_cells(Rect::new(0, 0, 8, 4)).occupied(),
        bricks
    );
    let wick = form("Make an endless wick", &[("Step", &[5, 0])], "Make");
    assert_eq!(wick.true_cells(Rect::new(-50, -5, 62, 10)).occupied(), cells("2o3b2o3b2o!"));
}

#[test]
fn a_billion_cells_are_inverted_and_put_back() {
    let mut app = App::new(universe("x = 40000, y = 25000\no24999$39999bo!"));
    app.menu("Engine", "HashLife");
    app.press(Modifiers::COMMAND, Key::A);
    assert_eq!(app.undoable(|app| app.menu("Selection", "Invert")).cells.population(), 999_999_998);
}

#[test]
fn library_patterns_are_stamped_turned_filled_and_opened() {
    let mut app = App::new(universe("x = 0, y = 0, rule = B3/S23:T60,60\n!"));
    app.search_library("smallest spaceship");
    app.click("Place");
    app.key(Key::X);
    let flipped = open("glider").cells.occupied().transformed(Isometry::laying(
        Rect::new(0, 0, 3, 3),
        Orientation::FLIP_X,
        Point::new(4, 4),
    ));
    assert_eq!(app.undoable(|app| app.drag(&[(5, 5)])).cells.occupied(), flipped);
    app.search_library("zebra");
    assert_eq!(app.undoable(|app| app.click("Fill")).census().unwrap().population, 1800u32.into());

    app.search_library("harvester");
    app.click("Open");
    app.click("Discard edits");
    app.until("the camera to follow the flame", |app| app.explorer().camera().centre.x > 20);
    assert!(app.shows("endless wick"));
}

#[test]
fn runs_rules_and_new_universes_are_undone() {
    let start = universe(R_PENTOMINO);
    let mut app = App::new(start.clone());
    assert_eq!(app.undoable(|app| app.key(Key::Space)), after(Reference, &start, 1));
    assert_eq!(app.undoable(|app| app.key(Key::Tab)), after(Reference, &start, 11));
    let far = app.undoable(|app| {
        app.menu("Control", "Go to generation");
        app.enter("+1e3");
    });
    assert_eq!(far, after(Cpu, &start, 1011));
    app.press(Modifiers::SHIFT, Key::Space);
    assert_eq!(app.universe(), after(Cpu, &start, 1010));
    app.harness.get_by_label("Scrub").set_value_accesskit(11.0);
    app.settle();
    assert_eq!(app.universe(), after(Cpu, &start, 11));

    let changed = app.undoable(|app| {
        app.press(Modifiers::COMMAND, Key::L);
        app.enter("HighLife:T50,50");
    });
    assert_eq!(
        (changed.rule_name(), changed.cells.occupied()),
        ("B36/S23:T50,50".into(), after(Cpu, &start, 11).cells.occupied())
    );
    app.click("Reset");
    assert_eq!(app.universe(), start);

    let soup = app.undoable(|app| {
        app.click("New…");
        app.click("Bounded grid");
        app.choose("Edges", "Klein bottle");
        app.set("Size", &[300, 200]);
        app.click("Create");
    });
    assert_eq!((soup.rule_name(), soup.fill.soup().is_some()), ("B3/S23:K300*,200".into(), true));
}

#[test]
fn the_engine_changes_with_no_loss_and_compare_catches_a_wrong_cell() {
    let mut app = App::new(open("acorn"));
    for (steps, (name, kind)) in
        (1..).zip([("HashLife", EngineKind::Hashlife), ("Reference", Reference), ("GPU", EngineKind::Gpu)])
    {
        app.menu("Engine", name);
        app.key(Key::Tab);
        assert_eq!((app.explorer().status().engine, app.universe()), (kind, after(Cpu, &open("acorn"), 10 * steps)));
    }
    app.click("Compare");
    app.key(Key::Tab);
    assert!(app.shows("gpu and reference agree on every cell, over 10 generations"));
    app.click("Plant a wrong cell");
    assert!(app.shows("gpu and reference differ. Wrong cells: 1"));
}

#[test]
fn a_moving_camera_keeps_a_glider_still() {
    let mut app = App::new(universe("bo$2bo$3o!"));
    app.menu("View", "Moving camera");
    app.set("Move by", &[1, 1]);
    app.click("Apply");
    let before = app.explorer().position_of(Point::ZERO);
    app.menu("Control", "Go to generation");
    app.enter("4000");
    assert_eq!(app.explorer().position_of(Point::new(1000, 1000)), before);
}

#[test]
fn quitting_over_edits_asks_and_saving_keeps_the_notes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.rle");
    let mut app = App::launch(Universe::default(), Cpu, Some(folder.path()));
    app.drag(&[(0, 0), (2, 0)]);
    app.menu("File", "Name and comments");
    app.enter("three cells");
    app.menu("View", "Paper");
    app.menu("File", "Quit");
    app.click("Cancel");
    assert!(!app.explorer().has_quit());
    app.menu("File", "Quit");
    app.click("Save");
    app.enter(path.to_str().unwrap());
    assert!(app.explorer().has_quit());
    let saved = agarium::format::read_file(&path).unwrap().place().unwrap();
    assert_eq!((saved.universe.cells.occupied(), saved.notes.name.as_str()), (row(0, 0, 3), "three cells"));
    drop(app);

    let mut again = App::launch(Universe::default(), Cpu, Some(folder.path()));
    assert!(!again.shows("Recover") && !again.harness.ctx.global_style().visuals.dark_mode);
    again.menu("File", "Open recent");
    again.click("mine.rle");
    assert_eq!(again.cells(), row(0, 0, 3));
}

#[test]
fn edits_come_back_after_a_crash_and_after_a_lost_gpu() {
    let home = tempfile::tempdir().unwrap();
    let is_autosaved = |_: &mut App| {
        home.path()
            .join("recovery")
            .read_dir()
            .is_ok_and(|mut files| files.any(|file| file.unwrap().path().extension().is_some_and(|it| it == "journal")))
    };
    let mut app = App::launch(open("block agar"), Cpu, Some(home.path()));
    app.drag(&[(0, 0), (9, 0)]);
    app.until("an autosave", is_autosaved);
    assert!(!App::launch(Universe::default(), Cpu, Some(home.path())).shows("Recover"), "its owner is alive");
    let work = app.universe();
    drop(app);

    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), work);
    app.press(Modifiers::COMMAND, Key::Z);
    assert!(app.explorer().status().is_unsaved);
    app.drag(&[(0, 5), (9, 5)]);
    let work = app.universe();
    assert!(app.explorer().rescue().contains("recover your work"));
    drop(app);
    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), work);
}

/// These settings are as they were first released, and must load in every later release.
#[test]
fn released_settings_are_loaded() {
    let home = tempfile::tempdir().unwrap();
    let released = r#"{"look":{"theme":"Paper","grid_lines":false,"dim_background":true,"ageing":true},
        "library":false,"plot":true,"minimap":false,"step":7,"window_size":[900,600],
        "recent":["/home/me/mine.rle"],"folders":[]}"#;
    std::fs::write(home.path().join("settings.json"), released).unwrap();
    let mut app = App::launch(universe("x = 1, y = 1, rule = LifeHistory\nA!"), Cpu, Some(home.path()));
    assert!(!app.harness.ctx.global_style().visuals.dark_mode);
    assert!(!app.shows("Add a folder") && app.shows("State 6: wall"));
    app.key(Key::Tab);
    assert_eq!(app.universe().generation, 7u32.into());
    app.menu("File", "Open recent");
    assert!(app.shows("mine.rle"));
}

#[test]
fn damaged_settings_are_set_aside() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("settings.json"), "{ oops").unwrap();
    assert!(App::launch(Universe::default(), Cpu, Some(home.path())).shows("settings were damaged"));
    assert_eq!(std::fs::read_to_string(home.path().join("settings.damaged.json")).unwrap(), "{ oops");
}

#[test]
fn the_view_is_exported() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new(open("glider"));
    app.menu("File", "Export");
    app.click("Animation (GIF or APNG)");
    app.set("Width", &[64]);
    app.set("Frames", &[5]);
    app.click("Export…");
    app.enter(folder.path().join("glider.gif").to_str().unwrap());
    let decoder = gif::Decoder::new(std::fs::File::open(folder.path().join("glider.gif")).unwrap()).unwrap();
    assert_eq!((decoder.width(), decoder.into_iter().count()), (64, 5));
    assert_eq!(app.universe(), open("glider"));
}

#[test]
fn edits_to_a_huge_soup_come_back_from_a_small_journal() {
    let home = tempfile::tempdir().unwrap();
    let soup = agarium::universe::Soup::new(0.5, 4).unwrap();
    let mut app = App::launch(
        Universe::soup(Default::default(), "T23000,23000".parse().unwrap(), soup).unwrap(),
        Cpu,
        Some(home.path()),
    );
    let rect = Rect::new(11_000, -40, 900, 70);
    for (generations, edit) in [(3, Edit::Fill { rect, state: 1 }), (2, Edit::Invert { rect, state: 1 })] {
        app.explorer().session().send(Command::Forward(generations));
        app.settle();
        app.explorer().session().send(Command::Edit(edit));
        app.settle();
    }
    let work = app.universe();
    app.explorer().rescue();
    drop(app);
    let bytes: u64 =
        home.path().join("recovery").read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 10_000);

    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), work);
}

#[test]
fn identify_shows_the_census_and_goes_to_its_objects() {
    let mut app = App::new(open("r-pentomino"));
    app.key(Key::I);
    app.harness.get_by_label("1,103");
    app.harness.get_by_label_contains("6 x glider").click();
    app.settle();
    assert_eq!(app.explorer().status().shape.generation, 1103u32.into());
    assert!(app.explorer().camera().visible(0.0).size().x > 400, "the gliders are far apart");
}

#[test]
fn identify_makes_a_fuse_endless() {
    let finite = agarium::library::find("baker").unwrap().draft().unwrap().place().unwrap().universe;
    let mut app = App::new(finite);
    app.menu("Analyse", "Identify");
    app.harness.get_by_label("1 x loaf");
    app.click("Make it endless");
    assert_eq!(app.explorer().status().shape.background.as_ref().unwrap().step(), Some(Point::new(1, -1)));
    assert!(!app.shows("as it was then") && app.shows("Follow"), "the endless fuse is identified in its turn");
    app.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(app.explorer().status().shape.background, None);
}

#[test]
fn a_census_is_only_marked_in_a_universe_that_leads_to_it() {
    let beside_a_block: fn(&mut App) = |app| {
        app.drag(&[(11, 0), (12, 0), (12, 1), (11, 1)]);
        app.select(Rect::new(0, 0, 3, 3));
    };
    let before_an_edit: fn(&mut App) = |app| {
        app.key(Key::Tab);
        app.drag(&[(0, 5), (9, 5)]);
        app.press(Modifiers::SHIFT, Key::Tab);
    };
    for prepare in [beside_a_block, before_an_edit] {
        let mut app = App::new(universe(R_PENTOMINO));
        prepare(&mut app);
        app.key(Key::I);
        let visit = |app: &mut App| {
            app.harness.get_by_label_contains("8 x block").click();
            app.settle();
            app.universe()
        };
        assert_eq!(visit(&mut app).generation, 0u32.into());
        assert!(!app.shows("as it was then"));
        app.click("Isolate it");
        assert_eq!(visit(&mut app), after(Cpu, &universe(R_PENTOMINO), 1103));
    }
}

#[test]
fn following_a_finite_fuse_stops_where_it_burns_out() {
    let finite = agarium::library::find("washerwoman").unwrap().draft().unwrap().place().unwrap().universe;
    let mut app = App::new(finite);
    app.key(Key::I);
    app.click("Follow");
    app.menu("Control", "Go to generation");
    app.enter("5000");
    let view = app.explorer().camera().visible(0.0);
    assert!(!app.universe().true_cells(view).is_empty());
}

#[test]
fn every_dialog_fits_in_the_smallest_window() {
    let mut app = App::new(open("glider"));
    app.harness.set_size([640.0, 400.0].into());
    app.event(Event::Paste("not a pattern".into()));
    for form in [Form::NewTorus3d, Form::NewImmigration, Form::Help, Form::Game, Form::Export, Form::Parent] {
        app.explorer().perform(MenuAction::Ask(form));
        app.settle();
        let context = app.harness.ctx.clone();
        let dialog = context.memory(|memory| memory.area_rect(memory.top_modal_layer().unwrap().id)).unwrap();
        assert!(context.content_rect().contains_rect(dialog), "{form:?}: {dialog}");
        assert!(dialog.contains_rect(app.harness.get_by_label("Dismiss").rect()), "an error is in it, not over it");
        app.key(Key::Escape);
    }
}

#[test]
fn a_hunts_find_opens_as_an_endless_agar() {
    let mut app = App::new(Universe::default());
    app.key(Key::P);
    app.menu("Analyse", "Hunt for agars");
    app.set("Torus", &[4, 12]);
    app.click("Start");
    app.until("a find", |app| app.harness.query_all_by_label("Open").next().is_some());
    app.click("Close");
    app.menu("Analyse", "Hunt for agars");
    assert!(app.shows("Start"), "closing stops it, and keeps its finds");

    app.harness.get_all_by_label("Open").next().unwrap().click();
    app.settle();
    assert!(app.explorer().status().shape.background.is_some());
}

#[test]
fn a_slice_of_three_dimensions_is_painted() {
    let mut app = App::new(Universe::default());
    app.menu("Variations", "New 3D universe");
    app.choose("Filled with", "Nothing");
    app.click("Create");
    let torus_3d = app.universe().topology.torus_3d().unwrap();
    app.key(Key::PageDown);
    let cell = torus_3d.point([3, 4, 25]);
    assert_eq!(app.undoable(|app| app.drag(&[(cell.x, cell.y)])).cells.occupied(), points(&[(cell.x, cell.y)]));

    let [inside, outside] = [torus_3d.point([9, 47, 25]), torus_3d.point([9, 0, 26])];
    let wrapped = app.undoable(|app| app.drag(&[(inside.x, inside.y), (outside.x, outside.y)])).cells.occupied();
    assert_eq!(wrapped, [cell, inside, torus_3d.point([9, 0, 25])].into_iter().collect());
    app.select(Rect::square(cell, 3));
    app.key(Key::PageDown);
    app.key(Key::Delete);
    app.press(Modifiers::SHIFT, Key::Delete);
    assert_eq!(app.cells(), wrapped, "the other slices are left alone");
}

#[test]
fn a_document_is_framed_in_the_view_that_it_gets_however_late_it_comes() {
    let views = [false, true].map(|is_late| {
        let mut app = App::new(Universe::default());
        app.menu("Variations", "New 3D universe");
        let mut view_after = |act: fn(&mut App)| {
            if is_late {
                app.answered_late(act);
            } else {
                act(&mut app);
                app.settle();
            }
            let (camera, shape) = (*app.explorer().camera(), &app.explorer().status().shape);
            if let Some(torus_3d) = shape.topology.torus_3d() {
                assert_eq!(camera.zoom, camera.zoom_for(torus_3d.slice(0)).floor(), "late: {is_late}");
            }
            camera
        };

        [
            view_after(|app| app.harness.get_by_label("Create").click()),
            view_after(|app| app.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z)),
            view_after(|app| app.harness.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)),
        ]
    });
    assert_eq!(views[0], views[1]);
}

#[test]
fn the_selection_is_replaced_by_its_parent() {
    let mut app = App::new(open("glider"));
    let glider = app.cells();
    app.menu("Analyse", "Find a parent");
    app.click("Search");
    assert!(app.shows("Found one father"));
    let father = app.undoable(|app| app.click("Replace it"));
    assert_eq!(after(Cpu, &father, 1).cells.occupied(), glider);
}

#[test]
fn the_computer_answers_a_move_in_woodss_game() {
    let mut app = App::new(Universe::default());
    app.menu("Variations", "Play Woods's game");
    app.click("Board");
    app.until("the computer's move", |app| app.shows("The computer: 1") && app.shows("4 to go"));
    app.key(Key::Escape);
    app.menu("Variations", "Play Woods's game");
    assert!(app.shows("You: 1"));
    app.click("Take back");
    assert!(app.shows("You: 0") && app.shows("The computer: 0"));
}

#[test]
fn an_adapter_that_cannot_step_is_named_and_the_cpu_runs() {
    let gpu = gpu_with(wgpu::Limits { max_compute_workgroup_storage_size: 4096, ..Default::default() });
    let soup = agarium::universe::Soup::new(0.5, 1).unwrap();
    let universe = Universe::soup(Default::default(), "T2100,2100".parse().unwrap(), soup).unwrap();
    let resources = agarium::engine::Resources { gpu: gpu.treated_as_hardware().into(), memory_limit: None };
    let mut app =
        App::with(Launch { file: PatternFile { universe, ..Default::default() }, resources, ..Default::default() });
    assert!(app.shows("4096 bytes of workgroup memory"));
    app.key(Key::Space);
    assert_eq!((app.explorer().status().engine, app.universe().generation), (Cpu, 1u32.into()));
}

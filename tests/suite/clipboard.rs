//! What the clipboard is given of an endless universe, and what becomes of a pasted pattern's rule.

use agarium::engine::EngineKind::{Hashlife, Reference};
use agarium::universe::{Background, Point, Rect, Universe};
use egui::{Event, Key, Modifiers};

use crate::driver::App;
use crate::support::*;

const REPLICATOR: &str = "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!";

fn copy_all(app: &mut App) -> Universe {
    app.press(Modifiers::COMMAND, Key::A);
    app.event(Event::Copy);
    universe(app.clipboard.as_deref().unwrap())
}

#[test]
fn all_of_an_agar_is_its_unit_and_all_of_a_wick_a_good_length() {
    let agar = open("block agar");
    let unit = copy_all(&mut App::new(agar.clone()));
    assert_eq!(unit.topology, agar.background().unwrap().lattice);
    assert_eq!(unit.cells, agar.true_cells(unit.topology.board()));

    let blocks = Background::wick(&cells("2o$2o!").into(), Point::new(4, 0)).unwrap();
    let two_way = Universe { fill: blocks.into(), ..Universe::default() };
    for wick in [open("baker"), two_way] {
        let copied = copy_all(&mut App::new(wick.clone()));
        let bounds = copied.cells.bounds().unwrap();
        assert!(bounds.size().reach() >= 250 && copied.fill.is_vacuum());
        assert_eq!(copied.cells, wick.true_cells(bounds));
    }

    let mut app = App::new(agar);
    app.select(Rect::new(0, 0, 9, 9));
    app.event(Event::Copy);
    assert!(app.clipboard.unwrap().starts_with("x = 9, y = 9, rule = B3/S23\n"));
}

#[test]
fn an_empty_universe_takes_the_rule_of_what_is_put_in_it() {
    for text in [REPLICATOR, "x = 2, y = 1, rule = Immigration\nAB!", "x = 3, y = 1, rule = LifeHistory\nA2D!"] {
        let mut app = App::new(Universe::default());
        app.event(Event::Paste(text.into()));
        let pasted = app.undoable(|app| app.drag(&[(0, 0)]));
        assert_eq!(pasted.rule, universe(text).rule);
        assert_eq!(pasted.census().unwrap().states, universe(text).census().unwrap().states);
        assert_eq!(pasted.cells.population(), cells(text).population());
    }
}

#[test]
fn any_other_universe_offers_the_rule() {
    let mut app = App::new(open("glider"));
    app.event(Event::Paste(REPLICATOR.into()));
    assert!(app.shows("rule is B36/S23, but the universe's is B3/S23"));
    app.drag(&[(8, 4)]);
    assert_eq!(app.universe().rule_name(), "B3/S23");
    assert_eq!(app.undoable(|app| app.click("Use its rule")).rule_name(), "B36/S23");

    app.event(Event::Paste("3o!".into()));
    assert!(!app.shows("Use its rule"), "text with no rule suits any");
    app.search_library("smallest spaceship");
    app.click("Place");
    assert!(app.shows("rule is B3/S23, but"));
}

#[test]
fn colours_do_not_add_cells_under_a_rule_that_has_none() {
    let mut app = App::launch(universe("2o$2o!"), Hashlife, None);
    app.event(Event::Paste("x = 2, y = 1, rule = Immigration\nAB!".into()));
    app.choose("Paste mode", "And");
    app.drag(&[(4, 4)]);
    assert_eq!(app.cells(), cells("2o$2o!"));
}

#[test]
fn what_is_dropped_from_pasted_text_is_said() {
    let mut app = App::new(Universe::default());
    let endless = agarium::format::Format::Rle.text_of(&open("baker"), &Default::default()).unwrap();
    app.event(Event::Paste(endless));
    assert!(app.shows("its background was dropped"));
}

#[test]
fn a_triangular_pattern_does_the_same_wherever_it_is_pasted_dragged_or_made_a_torus() {
    let start = universe("x = 0, y = 0, rule = R1,C0,S2-3,B3-4,NL\n$2b3o$2bobo$3b2o!");
    let future = |universe: &Universe| {
        let counts = (1..5).map(|generations| after(Reference, universe, generations).cells.population());
        counts.collect::<Vec<_>>()
    };
    assert_ne!(future(&start.with_cells(start.cells.moved(Point::new(1, 0)))), future(&start));

    let mut app = App::new(start.clone());
    app.press(Modifiers::COMMAND, Key::A);
    app.event(Event::Copy);
    let copied = app.clipboard.clone().unwrap();
    assert_eq!(
        future(&app.undoable(|app| {
            app.click("Select");
            app.drag(&[(3, 2), (10, 2)]);
        })),
        future(&start)
    );
    for x in [0, 1] {
        let mut app = App::new(start.clone());
        app.select(Rect::new(x - 20, -20, 40, 40));
        app.menu("Selection", "Make a torus");
        app.click("Make");
        assert_eq!(future(&app.universe()), future(&start));

        app.press(Modifiers::COMMAND, Key::L);
        app.enter("R1,C0,S2-3,B3-4,NL:P62,60");
        assert_eq!(app.universe().topology.size.x, 62);
        assert_eq!(future(&app.universe()), future(&start));

        let mut app = App::new(Universe::default());
        app.event(Event::Paste(copied.clone()));
        app.drag(&[(x, 0)]);
        assert_eq!(future(&app.universe()), future(&start));
    }
}

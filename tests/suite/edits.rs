//! Edits as values, applied by a session with no window.

use agarium::engine::EngineKind::{self, Cpu};
use agarium::session::{Clipping, Command, Edit, Journal, Notice, PasteMode, Session};
use agarium::universe::{MAX_COORDINATE, Orientation, Point, Rect, Soup, Symmetry, Universe};

use crate::support::*;
use crate::timeline::{obey, session, until};

const R_PENTOMINO: &str = "b2o$2o$bo!";
const SQUARE: Rect = Rect::new(0, 0, 3, 3);

fn session_on(text: &str) -> Session {
    session(&universe(text), Cpu, resources())
}

/// The universe after an edit, which one undo must take back and one redo make again.
#[track_caller]
fn edited(start: &Universe, edit: Edit) -> Universe {
    let mut session = session(start, Cpu, resources());
    let result = obey(&mut session, Command::Edit(edit));
    assert_eq!(&obey(&mut session, Command::Undo), start);
    assert_eq!(obey(&mut session, Command::Redo), result);
    result
}

/// What the session says to an edit.
fn notices_of(session: &mut Session, edit: Edit) -> Vec<Notice> {
    session.send(Command::Edit(edit));
    let mut notices = Vec::new();
    until(session, |news| {
        notices.extend(news.notices.iter().cloned());
        !notices.is_empty()
    });
    notices
}

fn paste(text: &str, frame: Rect, mode: PasteMode) -> Edit {
    Edit::Paste { cells: cells(text), tinted: Default::default(), frame, mode }
}

#[test]
fn each_edit_of_cells_does_what_it_says() {
    let top_row = Rect::new(0, 0, 3, 1);
    let cases = [
        (Edit::Paint { from: Point::new(3, 0), to: Point::new(5, 2), brush: 1, state: 1 }, "b3o$2o2bo$bo3bo!"),
        (Edit::Paint { from: Point::new(2, 0), to: Point::new(2, 0), brush: 3, state: 0 }, "$o$bo!"),
        (Edit::Clear(top_row), "$2o$bo!"),
        (Edit::ClearOutside(top_row), "b2o!"),
        (Edit::Fill { rect: top_row, state: 1 }, "3o$2o$bo!"),
        (Edit::Invert { rect: SQUARE, state: 1 }, "o$2bo$obo!"),
        (Edit::Move { rect: top_row, by: Point::new(0, 1) }, "$b2o$bo!"),
        (Edit::Turn { rect: SQUARE, orientation: Orientation::CLOCKWISE }, "bo$3o$2bo!"),
        (Edit::Tile { rect: top_row, copies: Point::new(2, 2), row_offset: 1 }, "b2ob2o$ob2obo$bo!"),
        (Edit::Repeat { rect: SQUARE, step: Point::new(4, 0), copies: 2 }, "b2o2b2o$2o2b2o$bo3bo!"),
        (paste("2o!", top_row, PasteMode::Or), "3o$2o$bo!"),
        (paste("2o!", top_row, PasteMode::Xor), "obo$2o$bo!"),
        (paste("2o!", top_row, PasteMode::Copy), "2o$2o$bo!"),
        (paste("2o!", top_row, PasteMode::And), "bo$2o$bo!"),
    ];
    for (edit, expected) in cases {
        assert_eq!(edited(&universe(R_PENTOMINO), edit.clone()), universe(expected), "{edit:?}");
    }
}

#[test]
fn a_rectangle_becomes_a_torus_an_agar_or_a_wick() {
    let domino = universe("2o!");
    let rect = Rect::new(0, 0, 4, 2);
    let torus = edited(&domino, Edit::MakeTorus { rect, row_offset: 0 });
    assert_eq!(torus, universe("x = 4, y = 2, rule = B3/S23:T4,2\n2o!"));

    let agar = edited(&domino, Edit::MakeAgar { rect, row_offset: 1 });
    assert_eq!(agar.true_cells(Rect::new(0, 0, 8, 4)), cells("2o2b2o2$b2o2b2o!"));

    let around_the_start = Rect::new(-5, 0, 12, 1);
    for (both_ways, population) in [(false, 4), (true, 6)] {
        let wick = edited(&domino, Edit::MakeWick { rect, step: Point::new(5, 0), both_ways });
        assert_eq!(wick.true_cells(around_the_start).population(), population);
    }
}

#[test]
fn a_smaller_grid_says_what_it_clips() {
    let mut session = session_on("10o!");
    let notices = notices_of(&mut session, Edit::SetGrid("T8,8".parse().unwrap()));
    assert!(matches!(&notices[..], [Notice::Remark(text)] if text.starts_with("6 cells outside")), "{notices:?}");
    let changed = obey(&mut session, Command::Edit(Edit::SetRule("HighLife".parse().unwrap())));
    assert_eq!(changed.rule_name(), "B36/S23:T8,8");
    assert_eq!(changed.cells, cells("4o!"));
}

#[test]
fn an_edit_in_a_slice_comes_round_that_slice() {
    let start = universe("x = 0, y = 0, z = 0, rule = Lerman2:T8,8,4\n!");
    let solid = start.solid().unwrap();
    let from = solid.point([2, 7, 1]);
    let paint = Edit::Paint { from, to: from + Point::new(0, 1), brush: 1, state: 1 };
    let painted = edited(&start, Edit::InSlice { z: 1, edit: Box::new(paint) });
    assert_eq!(painted.cells, [from, solid.point([2, 0, 1])].into_iter().collect());
}

#[test]
fn a_list_of_edits_gives_the_same_on_every_engine_and_from_its_journal() {
    let rect = Rect::new(-20, -20, 40, 40);
    let edits = [
        Edit::RandomFill { rect, soup: Soup::new(0.4, 7).unwrap(), symmetry: Symmetry::Mirror, state: 1 },
        Edit::Turn { rect: Rect::new(-9, -3, 30, 11), orientation: Orientation::ANTICLOCKWISE },
        Edit::SetRule("HighLife".parse().unwrap()),
        Edit::Move { rect, by: Point::new(25, 3) },
        Edit::MakeTorus { rect: rect.grown(12), row_offset: 0 },
        Edit::Invert { rect: Rect::new(25, 25, 20, 20), state: 1 },
    ];
    let play = |kind: EngineKind| {
        let mut session = session(&Universe::default(), kind, resources());
        for edit in &edits {
            obey(&mut session, Command::Forward(3));
            session.send(Command::Edit(edit.clone()));
        }
        session
    };
    let mut reference = play(EngineKind::Reference);
    let expected = obey(&mut reference, Command::Forward(0));
    assert!(expected.cells.population() > 300);
    for kind in [Cpu, EngineKind::Gpu, EngineKind::Hashlife] {
        assert_eq!(obey(&mut play(kind), Command::Forward(0)), expected, "{kind}");
    }
    let bytes = reference.ask(Command::Journal).wait().unwrap().to_bytes().unwrap();
    assert_eq!(Journal::from_bytes(&bytes).unwrap().replay(&resources()).unwrap(), expected);
}

#[test]
fn an_edit_that_cannot_be_made_says_why_and_changes_nothing() {
    let far = Point::new(i64::MAX, 0);
    let cases = [
        (Edit::Paint { from: Point::ZERO, to: Point::ZERO, brush: 0, state: 1 }, "a brush is from 1 to 256"),
        (Edit::Paint { from: Point::ZERO, to: far, brush: 1, state: 1 }, "coordinate limit"),
        (Edit::MakeTorus { rect: Rect::default(), row_offset: 0 }, "no cells"),
        (Edit::Move { rect: SQUARE, by: Point::new(MAX_COORDINATE, 0) }, "coordinate limit"),
        (Edit::Move { rect: SQUARE, by: far }, "coordinate limit"),
        (Edit::Tile { rect: SQUARE, copies: Point::new(0, 1), row_offset: 0 }, "at least one copy"),
        (Edit::Repeat { rect: SQUARE, step: Point::new(9, 0), copies: i64::MAX }, "coordinate limit"),
        (Edit::MakeWick { rect: SQUARE, step: Point::ZERO, both_ways: true }, "cannot be 0,0"),
        (Edit::InSlice { z: 0, edit: Box::new(Edit::Clear(SQUARE)) }, "only a 3D torus"),
        (Edit::SetRule("Lerman2".parse().unwrap()), "number of dimensions"),
    ];
    let mut session = session_on(R_PENTOMINO);
    for (edit, reason) in cases {
        let notices = notices_of(&mut session, edit);
        assert!(matches!(&notices[..], [Notice::Fault(error)] if error.to_string().contains(reason)), "{notices:?}");
    }
    assert!(!until(&session, |_| true).status.can_undo);
    assert_eq!(obey(&mut session, Command::Forward(0)), universe(R_PENTOMINO));
}

#[test]
fn a_cut_is_a_copy_and_one_edit() {
    let mut session = session_on(R_PENTOMINO);
    let copied = session.ask(|reply| Command::Copy(Clipping::Rect(SQUARE), reply)).wait().unwrap();
    assert_eq!(universe(&copied), universe(R_PENTOMINO));
    assert_eq!(session.ask(|reply| Command::Cut(SQUARE, reply)).wait().unwrap(), copied);
    assert_eq!(session.ask(|reply| Command::Bounds(SQUARE, reply)).wait().unwrap(), None);
    assert_eq!(obey(&mut session, Command::Undo), universe(R_PENTOMINO));
}

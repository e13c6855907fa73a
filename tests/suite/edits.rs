//! Edits as values, applied by a session with no window.

use agarium::engine::EngineKind::{self, Cpu};
use agarium::rule::{Family, Rule};
use agarium::session::{Clipping, Command, Edit, Journal, Notice, PasteMode, Session};
use agarium::universe::{MAX_COORDINATE, Orientation, Point, Rect, Soup, Symmetry, Universe};
use proptest::prelude::*;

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
    let Universe { cells, rule, .. } = universe(text);
    Edit::Paste { cells, rule, frame, mode }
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
    assert_eq!(agar.true_cells(Rect::new(0, 0, 8, 4)), cells("2o2b2o2$b2o2b2o!").into());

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
    assert_eq!(changed.cells, cells("4o!").into());
}

#[test]
fn an_edit_in_a_slice_comes_round_that_slice() {
    let start = universe("x = 0, y = 0, z = 0, rule = Lerman2:T8,8,4\n!");
    let torus_3d = start.topology.torus_3d().unwrap();
    let from = torus_3d.point([2, 7, 1]);
    let paint = Edit::Paint { from, to: from + Point::new(0, 1), brush: 1, state: 1 };
    let painted = edited(&start, Edit::InSlice { z: 1, edit: Box::new(paint) });
    assert_eq!(painted.cells.occupied(), [from, torus_3d.point([2, 0, 1])].into_iter().collect());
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
        (Edit::Fill { rect: SQUARE, state: 2 }, "only the states 0 to 1"),
        (Edit::Invert { rect: SQUARE, state: 0 }, "other than 0"),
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
    assert!(session.ask(|reply| Command::Read(SQUARE, reply)).wait().unwrap().is_empty());
    assert_eq!(obey(&mut session, Command::Undo), universe(R_PENTOMINO));
}

fn under(rule: &str, runs: &str) -> String {
    format!("x = 0, y = 0, rule = {rule}\n{runs}")
}

#[test]
fn marks_go_with_their_cells() {
    let marked = |runs: &str| universe(&under("LifeHistory", runs));
    let rect = Rect::new(0, 0, 3, 2);
    let cases = [
        (Edit::Paint { from: Point::new(1, 1), to: Point::new(3, 1), brush: 1, state: 4 }, "ABC$4D!"),
        (Edit::Clear(Rect::new(1, 0, 1, 2)), "A.C$D.F!"),
        (Edit::ClearOutside(Rect::new(1, 0, 1, 2)), ".B$.E!"),
        (Edit::Invert { rect, state: 1 }, ".A$A.A!"),
        (Edit::Move { rect, by: Point::new(1, 1) }, "$.ABC$.DEF!"),
        (Edit::Turn { rect, orientation: Orientation::FLIP_X }, "CBA$FED!"),
        (Edit::Tile { rect, copies: Point::new(2, 1), row_offset: 0 }, "ABCABC$DEFDEF!"),
        (Edit::Repeat { rect, step: Point::new(1, 0), copies: 2 }, "2A2C$D2EF!"),
        (paste(&under("LifeHistory", "DDE$A!"), rect, PasteMode::Or), "ADE$AEF!"),
        (paste(&under("LifeHistory", "DDE$A!"), rect, PasteMode::Xor), "AD$AEF!"),
        (paste(&under("LifeHistory", "DDE$A!"), rect, PasteMode::Copy), "DDE$A!"),
        (paste(&under("LifeHistory", "DDE$A!"), rect, PasteMode::And), ".BC$D.F!"),
    ];
    for (edit, expected) in cases {
        let result = edited(&marked("ABC$DEF!"), edit.clone());
        assert_eq!(result.cells.to_vec(), marked(expected).cells.to_vec(), "{edit:?}");
    }
}

#[test]
fn cells_from_another_family_stay_live_and_what_is_dropped_is_said() {
    let frame = Rect::new(0, 0, 6, 1);
    let cases = [
        ("LifeHistory", "ABCDEF!", "Life", "obobo!", true),
        ("LifeHistory", "ABCDEF!", "LifeSuper", "ABCDEF!", false),
        ("LifeSuper", "IJM!", "LifeHistory", "ABA!", true),
        ("Immigration", "AB!", "LifeHistory", "2A!", true),
        ("345/2/4", "ABC!", "/2/3", "AB!", true),
        ("Life", "obo!", "345/2/4", "A.A!", false),
    ];
    for (own_rule, runs, rule, expected, drops_states) in cases {
        let expected = universe(&under(rule, expected));
        let pasting = (under(rule, "!"), paste(&under(own_rule, runs), frame, PasteMode::Or));
        let changing = (under(own_rule, runs), Edit::SetRule(rule.parse().unwrap()));
        for (start, edit) in [pasting, changing] {
            let mut session = session_on(&start);
            session.send(Command::Edit(edit));
            let news = session.news(std::time::Duration::from_secs(60));
            let is_told = matches!(&news.notices[..], [Notice::Remark(text)] if text.contains("dropped"));
            assert_eq!(is_told, drops_states, "{own_rule} to {rule}: {:?}", news.notices);
            assert_eq!(obey(&mut session, Command::Forward(0)), expected, "{own_rule} to {rule}");
        }
    }
}

#[test]
fn history_is_added_and_taken_off_with_the_grid_and_the_background_kept() {
    for start in [universe("x = 3, y = 3, rule = B36/S23:K20*,20\nb2o$2o$bo!"), open("baker")] {
        let mut session = session(&start, Cpu, resources());
        let with_history = obey(&mut session, Command::Edit(Edit::ToggleFamily(Family::History)));
        assert_eq!(with_history.rule.family(), Some(Family::History));
        assert!(obey(&mut session, Command::Forward(30)).states().unwrap().contains(&2));
        let plain = obey(&mut session, Command::Edit(Edit::ToggleFamily(Family::History)));
        assert_eq!(plain.rule_name(), start.rule_name());
        assert_same(&plain, &after(Cpu, &start, 30));
    }
    let notices = notices_of(&mut session_on(&under("345/2/4", "A!")), Edit::ToggleFamily(Family::History));
    assert!(format!("{notices:?}").contains("only with a two-state rule"));
}

#[test]
fn an_agar_fills_a_history_universe_without_taking_its_history_away() {
    let file = agarium::library::find("block agar").unwrap().draft().unwrap().place().unwrap();
    let filled = edited(&universe(&under("LifeHistory:T30,30", "!")), Edit::FillWithAgar(Box::new(file)));
    assert_eq!(filled.rule_name(), "LifeHistory:T30,30");
    assert_eq!(filled.census().unwrap().population, 400u32.into());
}

fn any_edit(rule: Rule) -> impl Strategy<Value = Edit> {
    let rect =
        (-9..9i64, -9..9i64, 1..12i64, 1..12i64).prop_map(|(x, y, width, height)| Rect::new(x, y, width, height));
    let offset = (-6..6i64, -6..6i64).prop_map(|(x, y)| Point::new(x, y));
    (0..9usize, rect, offset, any::<u64>()).prop_map(move |(kind, rect, offset, seed)| match kind {
        0 => Edit::Invert { rect, state: 1 },
        1 => Edit::Move { rect, by: offset },
        2 => Edit::Turn { rect, orientation: Orientation::CLOCKWISE },
        3 => Edit::Tile { rect, copies: Point::new(2, 2), row_offset: offset.x },
        4 => Edit::Repeat { rect, step: offset, copies: 3 },
        _ => {
            let cells = Soup::new(0.7, seed).unwrap().cells_in_all_states(&rule, rect);
            Edit::Paste { cells, rule: rule.clone(), frame: rect, mode: PasteMode::ALL[kind - 5].0 }
        }
    })
}

proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn under_super_an_edit_does_to_live_cells_what_it_does_under_life(
        edits in prop::collection::vec(any_edit("LifeSuper".parse().unwrap()), 1..6),
        grid in prop::sample::select(&["", "T40,40", "K40*,40"][..]),
    ) {
        let rule: Rule = "LifeSuper".parse().unwrap();
        let cells = Soup::new(0.7, 1).unwrap().cells_in_all_states(&rule, Rect::default().grown(12));
        let marked = Universe { topology: grid.parse().unwrap(), ..Universe::plane(rule, cells) };
        let mut with_marks = session(&marked, Cpu, resources());
        let mut without = session(&marked.under_rule(Rule::life()).unwrap(), Cpu, resources());
        for edit in edits {
            let result = obey(&mut with_marks, Command::Edit(edit.clone()));
            prop_assert_eq!(result.under_rule(Rule::life()).unwrap(), obey(&mut without, Command::Edit(edit)));
        }
    }
}

#[test]
fn a_universe_from_an_earlier_generation_goes_on_from_the_present() {
    for (rule, generation) in [("B3/S23", 5u32), ("B03/S23", 6)] {
        let earlier = universe(&under(rule, R_PENTOMINO));
        let mut session = session(&earlier, Cpu, resources());
        obey(&mut session, Command::Forward(5));
        let replaced = obey(&mut session, Command::Edit(Edit::Replace(Box::new(earlier.clone()))));
        assert_eq!(replaced, Universe { generation: generation.into(), ..earlier.clone() });
        assert_eq!(obey(&mut session, Command::GoTo(3u32.into())), after(Cpu, &earlier, 3));
    }
}

//! Autosaves. Each text here must open, and lead to the same universe, in every later release.

use agarium::engine::EngineKind::Cpu;
use agarium::engine::Resources;
use agarium::session::{Command, Edit, Journal, PasteMode};
use agarium::universe::{Cells, Orientation, Point, Rect, Universe};

use crate::support::*;
use crate::timeline::{obey, session};

/// Where a journal leads, which must be the same when it is resumed, replayed, or written again first.
#[track_caller]
fn recovered(saved: &[u8]) -> Universe {
    let read = || Journal::from_bytes(saved).unwrap();
    let mut session = session(&Universe::default(), Cpu, Resources::default());
    let resumed = obey(&mut session, Command::Resume(Box::new(read())));
    assert_same(&read().replay(&Resources::default()).unwrap(), &resumed);
    let rewritten = Journal::from_bytes(&read().to_bytes().unwrap()).unwrap();
    assert_same(&rewritten.replay(&Resources::default()).unwrap(), &resumed);
    resumed
}

/// Version 1 of the autosave journal, as released. This text must open in every later release.
#[test]
fn a_journal_of_version_one_is_replayed() {
    let saved = r#"{"Version1":{"start":"[M2]\n#R B3/S23:T8,8\n#N mine\n","soup":{"seed":[1,2],"density":65536},
        "deeds":[[[],"1"],[[["Or","[M2]\n***$\n4 0 0 0 1\n"]],"1"]]}}"#;
    let journal = Journal::from_bytes(saved.as_bytes()).unwrap();
    assert_eq!(journal.metadata.notes.name, "mine");
    assert_eq!(journal.start.census().unwrap().population, 64u32.into());
    let mut session = session(&Universe::default(), Cpu, Resources::default());
    let recovered = obey(&mut session, Command::Resume(Box::new(journal)));
    assert_eq!((recovered.generation, recovered.cells.occupied()), (1u32.into(), points(&[(0, 1), (1, 1), (2, 1)])));
}

/// Version 2 of the autosave journal. This text must open in every later release.
#[test]
fn a_journal_of_version_two_is_replayed() {
    let saved = r#"{"Version2":{"start":{"text":"[M2]\n#R B3/S23\n#N mine\n","soup":null},"opens_unsaved":false,
        "files":[{"path":{"Text":"/home/me/mine.rle"},"generation":"0","losses":["its background was dropped"]}],
        "deeds":[[{"Edit":[["Or","[M2]\n***$\n4 0 0 0 1\n"]]},"0"],["Run","1"],
            [{"Replace":{"text":"[M2]\n#R B36/S23\n#G 1\n**$**$\n4 0 0 0 1\n","soup":null}},"1"],["Run","7"]],
        "end":{"text":"[M2]\n#R B36/S23\n#G 7\n**$**$\n4 0 0 0 1\n","soup":null}}}"#;
    let read = |bytes: &[u8]| Journal::from_bytes(bytes).unwrap();
    let rewritten = read(saved.as_bytes()).to_bytes().unwrap();
    for journal in [read(saved.as_bytes()), read(&rewritten)] {
        assert_eq!(journal.metadata.notes.name, "mine");
        assert_eq!(journal.metadata.path(), Some("/home/me/mine.rle".as_ref()));
        assert_eq!(journal.metadata.files[0].losses, ["its background was dropped"]);
        let mut session = session(&Universe::default(), Cpu, Resources::default());
        let recovered = obey(&mut session, Command::Resume(Box::new(journal)));
        assert_eq!(recovered, universe("#CXRLE Pos=0,1 Gen=7\nx = 2, y = 2, rule = B36/S23\n2o$2o!"));
        assert_eq!(obey(&mut session, Command::Reset).cells.occupied(), points(&[(0, 1), (1, 1), (2, 1)]));
    }
}

/// The universe that is expected here is the one that the programs which wrote these versions recover.
#[test]
fn the_second_colour_of_the_two_state_versions_comes_back() {
    let version_one = r##"{"Version1":{"start":"#CXRLE Pos=0,1 Gen=0\nx = 4, y = 3, rule = Immigration:T16,16\n.2B$2A$.B.A!\n","soup":null,
        "deeds":[[[["Or","[M2]\n$$$$..***$\n4 0 0 0 1\n"],["Tint","[M2]\n$$$$...****$\n4 0 0 0 1\n"]],"0"],[[],"2"],
        [[["Xor","[M2]\n$****$\n4 0 0 0 1\n"],["AndNot","[M2]\n*$\n4 0 0 0 1\n"],
        ["Or","[M2]\n$$$..**$\n4 0 0 0 1\n"],["Tint","[M2]\n**$**$\n4 0 0 0 1\n"]],"2"],[[],"3"]]}}"##;
    let version_two = r##"{"Version2":{"start":{"text":"[M2]\n#R B3/S23:T16,16\n","soup":null},"opens_unsaved":false,"files":[],
        "deeds":[
        [{"Edit":[["Or","[M2]\n**$\n4 0 0 0 1\n"],["Tint","[M2]\n***$\n4 0 0 0 1\n"]]},"0"],
        [{"Replace":{"text":"#CXRLE Pos=0,1 Gen=0\nx = 4, y = 3, rule = Immigration:T16,16\n.2A$2A$.A.A!\n","soup":null}},"0"],
        [{"Edit":[["Or","[M2]\n$$$$..***$\n4 0 0 0 1\n"],["Tint","[M2]\n$$$$...****$\n4 0 0 0 1\n"]]},"0"],["Run","2"],
        [{"Edit":[["Xor","[M2]\n$****$\n4 0 0 0 1\n"],["AndNot","[M2]\n*$\n4 0 0 0 1\n"],
        ["Or","[M2]\n$$$..**$\n4 0 0 0 1\n"],["Tint","[M2]\n**$**$\n4 0 0 0 1\n"]]},"2"],["Run","3"]],"end":null}}"##;
    let expected =
        universe("#CXRLE Pos=-8,-8 Gen=3\nx = 16, y = 16, rule = Immigration:T16,16\n10$7.A$7.A$8.2A.AB$11.2B!");
    for saved in [version_one, version_two] {
        assert_eq!(recovered(saved.as_bytes()), expected);
    }
}

#[test]
fn a_tint_adds_nothing_under_a_rule_with_no_colours() {
    let saved = r#"{"Version1":{"start":"[M2]\n#R B3/S23\n","soup":null,
        "deeds":[[[["Or","[M2]\n*$\n4 0 0 0 1\n"],["Tint","[M2]\n***$\n4 0 0 0 1\n"]],"0"]]}}"#;
    assert_eq!(recovered(saved.as_bytes()).cells, points(&[(0, 1)]).into());
}

const VERSION_THREE: &str = r#"{"Version3":{
    "start":{"text":"[M2]\n#R LifeHistory:T32,32\n#N mine\n","soup":null,
        "planes":["[M2]\n*$\n4 0 0 0 1\n","[M2]\n**$\n4 0 0 0 1\n"]},
    "opens_unsaved":false,
    "files":[{"path":{"Text":"/home/me/mine.rle"},"generation":"0","losses":[]}],
    "steps":[
        {"operation":"Run","generation":"1"},
        {"operation":{"Edit":[
            {"Fill":{"mask":"[M2]\n$****$\n4 0 0 0 1\n","state":6}},
            {"Set":{"mask":"[M2]\n$**$\n4 0 0 0 1\n","states":["[M2]\n$*$\n4 0 0 0 1\n"]}},
            {"Toggle":["[M2]\n#R B3/S23\n","[M2]\n$...**$\n4 0 0 0 1\n"]},
            {"Replace":{"mask":"[M2]\n********$\n4 0 0 0 1\n","from":2,"to":5}}]},"generation":"1"}],
    "end":null}}"#;

#[test]
fn a_journal_of_version_three_is_replayed() {
    let expected = universe("#CXRLE Pos=0,1 Gen=1\nx = 5, y = 2, rule = LifeHistory:T32,32\nDE$A.F.B!");
    assert_eq!(recovered(VERSION_THREE.as_bytes()), expected);
    let metadata = Journal::from_bytes(VERSION_THREE.as_bytes()).unwrap().metadata;
    assert_eq!(metadata.notes.name, "mine");
    assert_eq!(metadata.path(), Some("/home/me/mine.rle".as_ref()));
}

#[test]
fn states_that_the_rule_lacks_are_damage() {
    let too_many_planes = format!(r#""planes":[{}"#, r#""[M2]\n","#.repeat(8));
    for damaged in
        [VERSION_THREE.replace("LifeHistory", "Life"), VERSION_THREE.replace(r#""planes":["#, &too_many_planes)]
    {
        let error = Journal::from_bytes(damaged.as_bytes()).err().unwrap();
        assert!(error.to_string().contains("the journal is damaged"), "{error}");
    }
}

#[test]
fn work_in_any_family_and_on_any_background_comes_back() {
    let unit = Rect::new(0, 0, 7, 5);
    let remakes = [
        Edit::MakeTorus { rect: unit.grown(9), row_offset: 0 },
        Edit::MakeAgar { rect: unit, row_offset: 2 },
        Edit::MakeWick { rect: unit, step: Point::new(9, 2), both_ways: false },
    ];
    for rule in ["LifeSuper", "LifeInvestigator", "345/2/256", "Immigration", "B03/S23"] {
        let rule: agarium::rule::Rule = rule.parse().unwrap();
        let state_of = |number: usize| (number * 37 % rule.states()) as u8;
        let cells: Cells = unit.points().enumerate().map(|(number, cell)| (cell, state_of(number))).collect();
        for remake in remakes.clone() {
            let mut session = session(&Universe::plane(rule.clone(), cells.clone()), Cpu, Resources::default());
            let paste = Edit::Paste { cells: cells.clone(), rule: rule.clone(), frame: unit, mode: PasteMode::Xor };
            for edit in [remake, Edit::Turn { rect: unit, orientation: Orientation::CLOCKWISE }, paste] {
                obey(&mut session, Command::Forward(1));
                session.send(Command::Edit(edit));
            }
            let work = obey(&mut session, Command::Forward(0));
            let saved = session.ask(Command::Journal).wait().unwrap().to_bytes().unwrap();
            assert_same(&recovered(&saved), &work);
        }
    }
}

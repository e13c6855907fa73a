//! The rule explorer, and rule files in the window.

use std::path::Path;

use agarium::app::Launch;
use agarium::engine::EngineKind::Cpu;
use agarium::format::{PatternFile, RuleFolders};
use agarium::rule::{Condition, Coverage, Rule};
use agarium::universe::{Point, Universe};
use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::driver::App;
use crate::support::*;

/// Every cell in state 1 goes to state 2, and back.
const BLINK: &str = "@RULE Blink\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n\
    var a={0,1,2}\nvar b=a\nvar c=a\nvar d=a\n1,a,b,c,d,2\n2,a,b,c,d,1\n@NAMES\n1 tick\n2 tock\n";

fn launch_in(home: &Path, universe: Universe) -> App {
    App::with(Launch {
        file: PatternFile { universe, ..Default::default() },
        engine: Cpu,
        home: Some(home.to_owned()),
        rules: RuleFolders::with_own(home.join("rules")),
        ..Default::default()
    })
}

fn exploring(universe: Universe) -> App {
    let mut app = App::new(universe);
    app.press(Modifiers::COMMAND, Key::L);
    app.key(Key::Escape);
    app
}

impl App {
    fn rule_name(&mut self) -> String {
        self.universe().rule_name()
    }

    /// Clicks a rule of the gallery, which may not have been loaded yet.
    fn choose_rule(&mut self, name: &str, rule: &str) {
        self.click(name);
        self.until("the rule to change", |app| app.rule_name() == rule);
    }

    /// The universe as it is at the start of its present run.
    fn paused_at_the_start(&mut self) -> Universe {
        self.key(Key::Escape);
        self.click("Reset");
        self.universe()
    }
}

#[test]
fn the_toggles_change_one_condition_and_keep_the_rest() {
    let mut app = exploring(universe("x = 3, y = 1, rule = B3/S2-i34q:T20,20\n3o!"));
    assert_eq!(app.undoable(|app| app.click("Born with 6")).rule_name(), "B36/S2-i34q:T20,20");
    app.click("Survives with 4");
    assert_eq!(app.rule_name(), "B36/S2-i34:T20,20");
    app.click("Survives with 2");
    app.click("Survives with 2");
    app.set("Number of states", &[5]);
    assert_eq!(app.rule_name(), "34/36/5:T20,20");
    app.choose("Neighbourhood", "4, von Neumann");
    assert_eq!(app.rule_name(), "34/3/5V:T20,20");
    app.click("Born with 0");
    assert!(app.shows("cannot have B0"));
    assert_eq!(app.cells().population(), 3);
}

#[test]
fn a_named_rule_of_each_family_is_chosen_from_the_gallery() {
    let mut app = exploring(universe("3o!"));
    app.choose_rule("HighLife", "B36/S23");
    for (shelf, name, rule) in [
        ("Generations", "Star Wars", "345/2/4"),
        ("Marks", "LifeSuper", "LifeSuper"),
        ("Larger", "Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
        ("Tables", "WireWorld", "WireWorld"),
    ] {
        app.click(shelf);
        app.choose_rule(name, rule);
        assert_eq!(app.cells(), cells("3o!"), "{name}");
    }
}

#[test]
fn random_rules_run_from_the_same_soup_and_can_be_gone_back_through() {
    let soup = soup_of("345/2/4:T40,40", 0.5, 1);
    let mut app = exploring(soup.clone());
    let mut tried = vec![soup.rule.clone()];
    for _ in 0..2 {
        app.click("Next random rule");
        assert!(app.explorer().status().is_running);
        let start = app.paused_at_the_start();
        assert_eq!(start.rule.states(), 4);
        assert_eq!(start, Universe { rule: start.rule.clone(), ..soup.clone() });
        tried.push(start.rule);
    }
    for (button, index) in [("Previous rule", 1), ("Previous rule", 0), ("Next random rule", 1)] {
        app.click(button);
        assert_eq!(app.paused_at_the_start().rule, tried[index]);
    }
    app.click("New soup");
    let another = app.paused_at_the_start();
    assert_eq!(another.rule_name(), format!("{}:T40,40", tried[1]));
    assert_ne!(another.flattened().cells, soup.flattened().cells);

    let mut empty = exploring(Universe::default());
    empty.click("Next random rule");
    assert!(empty.paused_at_the_start().fill.soup().is_some());
}

#[test]
fn a_random_rule_is_of_the_same_kind_and_leaves_empty_space_empty() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["Life", "B2/S34H", "B1/S1V", "345/2/4", "LifeHistory", "R7,C9,M1,S100..200,B75..170,NM"] {
        let like: Rule = name.parse().unwrap();
        let rules: std::collections::HashSet<Rule> = (0..30).map(|_| like.random_like(&mut random).unwrap()).collect();
        assert!(rules.len() > 15, "{name}");
        for rule in rules {
            assert_eq!(rule.family(), like.family());
            assert_eq!(rule.states(), like.states());
            assert_eq!(rule.range(), like.range());
            assert_eq!(rule.neighbourhood(), like.neighbourhood());
            assert!(!rule.alternates(), "{rule}");
            assert!(rule.base().is_none_or(|base| base.coverage(Condition::Birth(0)) == Coverage::None));
        }
    }
}

#[test]
fn a_pasted_rule_is_installed_and_found_by_its_name_another_day() {
    let home = tempfile::tempdir().unwrap();
    let mut app = launch_in(home.path(), Universe::default());
    app.event(Event::Paste(format!("Here it is:\n\n{BLINK}")));
    assert!(app.shows("Installed the rule Blink") && app.shows("State 2: tock"));
    assert_eq!(app.rule_name(), "Blink");
    app.event(Event::Paste(BLINK.replace("1,a,b,c,d,2", "1,a,b,c,d,7")));
    assert!(app.shows("line 10"));
    drop(app);

    let mut app = launch_in(home.path(), universe("o!"));
    if app.shows("Not now") {
        app.click("Not now");
    }
    app.press(Modifiers::COMMAND, Key::L);
    app.enter("Blink:T8,8");
    app.key(Key::Space);
    assert_eq!(app.rule_name(), "Blink:T8,8");
    assert_eq!(app.universe().cells.state_at(Point::ZERO), 2);
    app.click("Tables");
    app.choose_rule("WireWorld", "WireWorld:T8,8");
    app.choose_rule("Blink", "Blink:T8,8");

    std::fs::write(home.path().join("plain.rle"), "x = 2, y = 1, rule = Blink\nAB!").unwrap();
    app.menu("File", "Open…");
    app.enter(home.path().join("plain.rle").to_str().unwrap());
    app.click("Discard edits");
    assert_eq!(app.rule_name(), "Blink");
}

#[test]
fn an_opened_rule_file_is_offered_to_a_universe_that_has_cells() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("download.rule");
    std::fs::write(&path, BLINK).unwrap();
    let mut app = launch_in(home.path(), universe("o!"));
    app.menu("File", "Open…");
    app.enter(path.to_str().unwrap());
    assert!(home.path().join("rules/Blink.rule").exists());
    assert_eq!(app.rule_name(), "B3/S23");
    assert_eq!(app.undoable(|app| app.click("Use it")).rule_name(), "Blink");

    app.press(Modifiers::COMMAND, Key::L);
    app.enter("Blonk");
    app.harness.get_by_label_contains("Blonk");
    assert_eq!(app.rule_name(), "Blink");
}

#[test]
fn the_clipboard_and_an_autosave_carry_a_rule_that_is_in_no_folder() {
    let home = tempfile::tempdir().unwrap();
    let rule = Rule::from_rule_file(BLINK).unwrap();
    let mut app = App::launch(Universe::plane(rule.clone(), points(&[(0, 0)])), Cpu, Some(home.path()));
    app.key(Key::Space);
    app.drag(&[(1, 0)]);
    app.press(Modifiers::COMMAND, Key::A);
    app.event(Event::Copy);
    let copied = app.clipboard.clone().unwrap();
    let work = app.universe();
    app.explorer().rescue();
    drop(app);

    let mut app = App::launch(Universe::default(), Cpu, Some(home.path()));
    app.click("Recover");
    assert_eq!(app.universe(), work);
    app.click("New…");
    app.click("Create");
    app.click("Discard edits");
    assert_eq!(app.universe(), Universe::plane(rule, points(&[])));

    let mut elsewhere = App::new(Universe::default());
    elsewhere.event(Event::Paste(copied));
    elsewhere.drag(&[(1, 0)]);
    assert_eq!(elsewhere.universe(), Universe { generation: 0u32.into(), ..work });
}

//! Finding a pattern's rule file, and keeping it with the pattern.

use std::fs;

use std::path::Path;

use agarium::format::{self, Format, Loss, Notes, PatternFile, RuleFolders};
use agarium::rule::Rule;
use agarium::universe::{Background, Cells, Point, Rect, Soup, Universe};
use agarium::{Error, ErrorKind};
use serde_json::json;

use crate::cli::{Run, command, finish};
use crate::support::*;

/// A rule under which every cell in state 1 goes to `state`, and nothing else happens.
fn rule_file(name: &str, state: u8) -> String {
    format!("@RULE {name}\n@TABLE\nn_states:9\nneighborhood:vonNeumann\nsymmetries:permute\n1,0,0,0,0,{state}\n")
}

fn pattern_under(rule: &str) -> String {
    format!("x = 3, y = 1, rule = {rule}\nA.B!\n")
}

fn read(text: &str) -> agarium::Result<PatternFile> {
    format::read(text.as_bytes())?.place()
}

/// Runs the program in `folder`, which also stands for the user's home.
fn run(folder: &Path, arguments: &str) -> Run {
    let mut command = command(folder, &format!("run {arguments} --gens 1 --json"));
    for variable in ["HOME", "XDG_CONFIG_HOME", "APPDATA"] {
        command.env(variable, folder.join("home"));
    }
    finish(command.env("AGARIUM_RULES", folder.join("variable")))
}

#[test]
fn a_rule_is_taken_from_the_first_place_that_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    let pattern = "x = 1, y = 1, rule = Turn\nA!\n";
    let state_reached = |arguments: &str| {
        let run = run(folder.path(), arguments);
        assert_eq!((run.status, run.errors.as_str()), (0, ""), "{arguments}");
        run.lines[0]["states"].clone()
    };
    write("in/a.rle", pattern.as_bytes());
    let refused = run(folder.path(), "in/a.rle");
    assert_eq!(refused.status, 2);
    assert!(refused.errors.contains("line 1: cannot run the rule \"Turn\"") && refused.errors.contains("--rules"));

    if cfg!(target_os = "linux") {
        write("home/.golly/Rules/Turn.rule", rule_file("Turn", 2).as_bytes());
        assert_eq!(state_reached("in/a.rle"), json!({"2": 1}));
        write("home/agarium/rules/Turn.rule", rule_file("Turn", 3).as_bytes());
        assert_eq!(state_reached("in/a.rle"), json!({"3": 1}));
    }
    write("variable/Turn.rule", rule_file("Turn", 4).as_bytes());
    assert_eq!(state_reached("in/a.rle"), json!({"4": 1}));
    write("option/Turn.rule", rule_file("Turn", 5).as_bytes());
    assert_eq!(state_reached("in/a.rle --rules option"), json!({"5": 1}));
    write("in/Turn.rule", rule_file("Turn", 6).as_bytes());
    assert_eq!(state_reached("in/a.rle --rules option"), json!({"6": 1}));
    write("in/a.zip", &zipped(&[("a.rle", pattern), ("rules/Turn.rule", &rule_file("Turn", 7))]));
    assert_eq!(state_reached("in/a.zip"), json!({"7": 1}));
    write("in/b.rle", format!("{pattern}{}", rule_file("Turn", 8)).as_bytes());
    assert_eq!(state_reached("in/b.rle"), json!({"8": 1}));

    // --rule looks in the same places, or takes a path.
    assert_eq!(state_reached("in/b.rle --rule Turn:T9,9"), json!({"8": 1}));
    assert_eq!(state_reached("xs1_1 --rule Turn"), json!({"4": 1}));
    assert_eq!(state_reached("in/a.rle --rule option/Turn.rule:P5,5"), json!({"5": 1}));
    assert_eq!(state_reached("--agar in/b.rle --region=0,0,1,1"), json!({"1": 1}));
    write("Here.rule", rule_file("Here", 2).as_bytes());
    assert_eq!(state_reached("in/a.rle --rule Here"), json!({"2": 1}));
    assert!(run(folder.path(), "in/a.rle --rules nowhere").errors.contains("nowhere"));
}

#[test]
fn a_users_file_outranks_a_nickname_but_not_a_spelling() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["Maze", "Life", "LifeHistory"] {
        fs::write(folder.path().join(format!("{name}.rule")), rule_file(name, 2)).unwrap();
    }
    let folders = RuleFolders::with_own(folder.path().to_owned());
    let is_from_file = |name: &str| folders.rule_and_grid(name).unwrap().0.file().is_some();
    assert!(is_from_file("Maze") && !is_from_file("Life") && !is_from_file("LifeHistory") && !is_from_file("Seeds"));
    assert!(matches!(folders.rule_and_grid("JvN29"), Err(Error::RuleNotFound { name }) if name == "JvN29"));
    assert!(folders.rule_and_grid("b39s23").unwrap_err().to_string().contains("9 neighbours"));
}

#[test]
fn a_saved_file_carries_a_rule_that_is_not_built_in() {
    // Its description has all that could pass for a pattern, a box or a quote, and a line too long for Golly.
    let description =
        format!("x = 2, y = 1, rule = B36/S23\n2o!\n> said [/code] she\n--\n\n#C é\n{}.", "long line ".repeat(1500));
    let rule =
        Rule::from_rule_file(&rule_file("Turn", 2).replace("@TABLE", &format!("{description}\n@TABLE"))).unwrap();
    let few = Universe::plane(rule.clone(), universe(&pattern_under("/2/3")).cells);
    let soup = Soup::new(0.9, 1).unwrap().cells_in_all_states(&rule, Rect::new(0, 0, 1200, 1100));
    let wick = Background::wick(&few.cells, Point::new(5, 1)).unwrap();
    let empty = few.with_cells(Cells::default());
    let notes = Notes { comments: vec!["@RULE Other".into()], ..Notes::default() };
    for saved in [Universe { fill: wick.into(), ..empty.clone() }, empty, few.with_cells(soup), few] {
        for format in [Format::Rle, Format::Macrocell] {
            let text = format.text_of(&saved, &notes).unwrap();
            let file = read(&text).unwrap();
            assert_eq!(file.universe, saved, "{format:?}");
            assert_eq!(file.notes, notes);
            assert_eq!(file.losses, []);
            if format == Format::Macrocell {
                let is_for_golly = |line: &str| {
                    line.len() < 9000 && line.starts_with(|c: char| "[#".contains(c) || c.is_ascii_digit())
                };
                assert!(text.lines().all(is_for_golly));
            }
        }
    }
    let built_in = Format::Rle.text_of(&universe(&pattern_under("WireWorld")), &Notes::default()).unwrap();
    assert!(built_in.ends_with("rule = WireWorld\nA.B!\n"));
}

/// These texts must open in every later release.
#[test]
fn saved_files_with_their_rule_open() {
    let rle = "#CXRLE Pos=0,1 Gen=0\n#CRULE! The rule follows the pattern, and ends at @END.\nx = 1, y = 1, rule = Turn\nA!\n\n@RULE Turn\n@TABLE\nn_states:9\nneighborhood:vonNeumann\nsymmetries:permute\n1,0,0,0,0,2\n@END\n";
    let macrocell = "[M2]\n#R Turn\n#CRULE @RULE Turn\n#CRULE @TABLE\n#CRULE n_states:9\n#CRULE neighborhood:vonNeumann\n\
                     #CRULE symmetries:permute\n#CRULE 1,0,0,\n#CRULE+ 0,0,2\n1 1 0 0 0\n2 0 0 0 1\n";
    let expected = Universe::plane(Rule::from_rule_file(&rule_file("Turn", 2)).unwrap(), points(&[(0, 1)]));
    assert_eq!(universe(rle), expected);
    assert_eq!(universe(macrocell), expected);
    assert_eq!(Format::Rle.text_of(&expected, &Notes::default()).unwrap(), rle);
    for end in 0..rle.trim_end().len() {
        assert!(read(&rle[..end]).is_err(), "{:?}", &rle[..end]);
    }
}

#[test]
fn a_rule_is_found_however_it_is_pasted_with_its_pattern() {
    let rule = rule_file("Turn", 2);
    let pattern = format!("#CXRLE Pos=4,5\n{}", pattern_under("Turn"));
    let expected = universe(&format!("{pattern}{rule}"));
    assert_eq!(expected.rule, Rule::from_rule_file(&rule).unwrap());
    let quoted = |text: &str| text.lines().map(|line| format!("> {line}\n")).collect::<String>();
    for text in [
        format!("{pattern}\n{rule}").replace('\n', "\r\n"),
        format!("{rule}\n{pattern}"),
        format!("Try this:\n[code]{pattern}{}[/code]\nNice?", rule.trim_end()),
        format!("The rule:\n[code]{rule}[/code]\nand a pattern:\n[code]{pattern}[/code]"),
        format!("```\n{pattern}```\nIt needs:\n```\n{rule}```\nHave fun"),
        format!("Pat wrote:\n{}Thanks!\n", quoted(&format!("{pattern}{rule}"))),
        format!("{}{rule}", pattern.replace(", rule = Turn", "")),
    ] {
        let file = read(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(file.universe, expected, "{text:?}");
        assert_eq!(file.losses, [], "{text:?}");
    }
}

#[test]
fn a_mistake_in_a_carried_rule_has_its_line_in_the_file() {
    let damaged = rule_file("Turn", 77);
    let as_comments: String = damaged.lines().map(|line| format!("#CRULE {line}\n")).collect();
    for (text, line) in [
        (format!("{}\n{damaged}", pattern_under("Turn")), 9),
        (format!("[M2]\n#R Turn\n{as_comments}1 1 0 0 0\n2 0 0 0 1\n"), 8),
    ] {
        let error = read(&text).unwrap_err();
        assert_eq!((error.kind(), error.line()), (ErrorKind::Input, Some(line)), "{error}");
    }
    let bundle = zipped(&[("a.rle", &pattern_under("Turn")), ("Turn.rule", &damaged)]);
    let error = format::read(&bundle[..]).unwrap().place().unwrap_err();
    assert!(error.to_string().starts_with("\"Turn.rule\": line 6: "), "{error}");
    assert!(read(&damaged).unwrap_err().to_string().contains("no pattern"));
}

#[test]
fn a_rule_that_is_not_used_is_a_loss() {
    let two = format!("{}{}{}", pattern_under("Turn"), rule_file("Other", 3), rule_file("Turn", 2));
    assert_eq!(read(&two).unwrap().losses, [Loss::RuleTable { line: 3 }]);

    let other_rule = || Some("/2/3".parse().unwrap());
    let carried = format::parse(&format!("{}{}", pattern_under("Turn"), rule_file("Turn", 2))).unwrap();
    assert_eq!(carried.place_replacing(other_rule(), None).unwrap().losses, [Loss::RuleTable { line: 3 }]);

    let bundle = zipped(&[("a.rle", &pattern_under("Turn")), ("Turn.rule", &rule_file("Turn", 2))]);
    let draft = format::read(&bundle[..]).unwrap();
    assert_eq!(draft.clone().place().unwrap().losses, []);
    assert_eq!(draft.place_replacing(other_rule(), None).unwrap().losses, [Loss::OtherFiles(vec!["Turn.rule".into()])]);
}

#[test]
fn a_larger_than_life_rule_keeps_its_commas_wherever_it_is_given() {
    for name in [
        "R5,C0,M1,S34..58,B34..45,NM",
        "R2,C4,S4-7,9-12,B4,11-12,NB",
        "R2,C0,S2,B3,N#",
        "R3,C2,S,B3,N*",
        "5,34,45,34,58",
    ] {
        let rule: Rule = name.parse().unwrap();
        for text in [
            format!("x = 2, y = 1, rule = {name}\n2o!"),
            format!("x = 2, y = 1, rule = {name}, gen = 0 2o!"),
            format!("> x=2,y=1,rule={name}:T40,30\n> 2o!"),
            format!("#R {name}\n2o!"),
            format!("!Rule: {name}\nOO\n"),
            format!("[M2]\n#R {name}\n**$\n4 0 0 0 1\n"),
            format!("#MCell 4.20\n#GAME Larger than Life\n#RULE {name}\n#L 2A\n"),
        ] {
            let file = read(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert_eq!((&file.universe.rule, file.universe.cells.population()), (&rule, 2), "{text:?}");
            for format in [Format::Rle, Format::Macrocell] {
                assert_eq!(universe(&format.text_of(&file.universe, &file.notes).unwrap()), file.universe, "{text:?}");
            }
        }
    }
}

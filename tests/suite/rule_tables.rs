//! Reading rule files, and finding them in folders.

use std::{array, fs};

use agarium::engine::EngineKind::Reference;
use agarium::format::RuleFolders;
use agarium::rule::{Colour, Neighbourhood, Rule, State};
use agarium::universe::{Cells, Orientation, Point};
use fastrand::Rng;

use crate::random_tables::*;
use crate::support::*;

const SIGNAL: &str = "@RULE Signal\nA signal runs along a wire.\n@TABLE\nn_states:3\nneighborhood:vonNeumann\n\
    symmetries:rotate4\nvar a={0,1}\nvar b=a\n1,2,a,0,b,2 # it arrives\n2,a,0,b,0,1\n@NAMES\n2 the signal\n@COLORS\n1 10 20 30\n";

fn random_cells(states: usize, rng: &mut Rng) -> [State; 9] {
    array::from_fn(|_| rng.usize(..states) as State)
}

fn table(states: usize, neighbourhood: &str, symmetry: &str, body: &str) -> String {
    format!("@RULE Test\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n{body}")
}

#[test]
fn a_compiled_table_gives_its_first_matching_transition() {
    let mut rng = Rng::with_seed(1);
    for (kind, (_, _, symmetries)) in KINDS.into_iter().enumerate() {
        for (symmetry, states) in symmetries.iter().flat_map(|symmetry| [2, 3, 4, 6].map(|states| (symmetry, states))) {
            let table = RandomTable::new(kind, symmetry, states, &mut rng);
            let rule = Rule::from_rule_file(&table.text()).unwrap();
            for _ in 0..200 {
                let cells = random_cells(states, &mut rng);
                assert_eq!(rule.file().unwrap().tree().next(cells), table.next(cells), "{cells:?} in {}", table.text());
            }
        }
    }
}

#[test]
fn a_tree_is_read_in_gollys_order() {
    let mut rng = Rng::with_seed(2);
    for (states, order) in [(3, &[0, 2, 6, 8, 1, 3, 5, 7, 4][..]), (200, &[1, 3, 5, 7, 4])] {
        let nodes = random_nodes(states, order.len() - 1, 6, 3);
        let rule = Rule::from_rule_file(&tree_text(&nodes)).unwrap();
        for _ in 0..2000 {
            let cells = random_cells(states, &mut rng);
            let expected = order.iter().fold(nodes.len() - 1, |node, &cell| nodes[node][1 + usize::from(cells[cell])]);
            assert_eq!(usize::from(rule.file().unwrap().tree().next(cells)), expected);
        }
    }
}

#[test]
fn a_rule_has_just_the_symmetries_that_its_transitions_have() {
    let all_cells =
        || (0..3usize.pow(9)).map(|index| array::from_fn(|cell| (index / 3usize.pow(cell as u32) % 3) as State));
    for seed in 0..30 {
        let rule = random_table(3, seed);
        let tree = rule.file().unwrap().tree();
        for orientation in Orientation::all() {
            let places: [usize; 9] = array::from_fn(|cell| {
                let place = orientation.apply(Point::new(cell as i64 % 3 - 1, cell as i64 / 3 - 1));
                (4 + 3 * place.y + place.x) as usize
            });
            let is_same =
                all_cells().all(|cells: [State; 9]| tree.next(cells) == tree.next(places.map(|at| cells[at])));
            assert_eq!(orientation.preserves(&rule), is_same, "{orientation:?} of {}", rule.file().unwrap().text);
        }
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_rule() {
    let clean = Rule::from_rule_file(SIGNAL).unwrap();
    assert_eq!(
        (clean.to_string(), clean.states(), clean.neighbourhood()),
        ("Signal".into(), 3, Neighbourhood::VonNeumann)
    );
    assert_eq!((clean.state_name(2), clean.state_info(1).colour), ("the signal", Colour::Customary(0x0a141e)));
    assert_eq!(clean.state_name(1), "state 1");
    assert!(clean.base().is_none() && !clean.follows_base(1));
    for text in [
        SIGNAL.replace('\n', "\r\n"),
        SIGNAL.replace('\n', "\r"),
        SIGNAL.replace('\n', " \t\n    "),
        format!("\u{feff}{}", SIGNAL.trim_end().replace(' ', "\u{a0}")),
        format!("Code: Select all\n\n[code]{SIGNAL}[/code]\n"),
        format!("```\n{SIGNAL}```\n@RULE Another\n@TABLE\n"),
        clean.file().unwrap().text.clone(),
    ] {
        assert_eq!(Rule::from_rule_file(&text).unwrap(), clean, "{text:?}");
    }
    for text in [
        SIGNAL.replace("neighborhood:vonNeumann", "Neighbourhood: VonNeumann").replace(',', ", "),
        SIGNAL.replace("n_states:3\n", "").replace("var a", "n_states : 3\nvar\ta"),
        SIGNAL
            .replace("A signal", "@TREE would do too. A signal")
            .replace("# it", "it")
            .replace("2,a,0,b,0,1", "2 a 0 b 0 1"),
    ] {
        assert_eq!(
            Rule::from_rule_file(&text).unwrap().file().unwrap().tree(),
            clean.file().unwrap().tree(),
            "{text:?}"
        );
    }
    let [with_commas, without] =
        ["0,1,0,2", "0102"].map(|line| Rule::from_rule_file(&table(3, "oneDimensional", "none", line)).unwrap());
    assert_eq!(with_commas.file().unwrap().tree(), without.file().unwrap().tree());
}

#[test]
fn a_mistake_gets_its_line_and_its_cause() {
    let tree = tree_text(&random_nodes(2, 4, 1, 1));
    let mistakes = [
        (SIGNAL.replace("@RULE", "RULE"), 1, "must start with @RULE"),
        (SIGNAL.replace("Signal", "../Signal"), 1, "cannot be a rule's name"),
        (SIGNAL.replace("@TABLE", "TABLE"), 1, "neither a @TABLE nor a @TREE"),
        (SIGNAL.replace("symmetries:rotate4\n", ""), 3, "symmetries:"),
        (SIGNAL.replace("n_states:3", "n_states:257"), 4, "from 2 to 256"),
        (SIGNAL.replace("vonNeumann", "Margolus"), 5, "Moore, vonNeumann"),
        (SIGNAL.replace("rotate4", "rotate8"), 6, "no symmetry \"rotate8\""),
        (SIGNAL.replace("{0,1}", "{0,3}"), 7, "no state 3"),
        (SIGNAL.replace("b=a", "b={}"), 8, "has no states"),
        (SIGNAL.replace("1,2,a", "1,2,c"), 9, "\"c\" is neither"),
        (SIGNAL.replace("b,0,1", "b,1"), 10, "has 6 entries"),
        (SIGNAL.replace("0,b,0,1", "0,0,0,b"), 10, "none of the inputs"),
        (SIGNAL.replace("2,a,0,b,0,1", "0,a,0,b,0,1"), 3, "empty space must stay empty"),
        (tree.replace("neighbors=4", "neighbors=6"), 4, "4 or 8"),
        (tree.replace("nodes=5", "nodes=99999999"), 5, "16777216 branches"),
        (tree.replace("2 0 0", "2 0 7"), 7, "node 7 is not defined"),
        (tree.replace("3 1 1", "3 1 0"), 8, "depth 2 is needed"),
        (tree.replace("3 1 1", "3 1"), 8, "this has 1"),
        (tree.replace("5 3 3\n", ""), 9, "ends after 4 nodes"),
    ];
    for (text, line, cause) in mistakes {
        let error = Rule::from_rule_file(&text).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error} in {text}");
    }
}

#[test]
fn a_table_that_would_blow_up_is_refused_with_the_limit() {
    let all: Vec<String> = (0..256).map(|state| state.to_string()).collect();
    let variables: String = ('a'..='i').map(|name| format!("var {name}={{{}}}\n", all.join(","))).collect();
    let refusal = |symmetry: &str, transitions: &str| {
        Rule::from_rule_file(&table(256, "Moore", symmetry, &format!("{variables}{transitions}")))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("none", "1,a,b,c,d,a,b,c,d,2").contains("limit of 1048576 transitions"));
    assert!(refusal("none", "1,a,b,c,d,a,f,g,h,2\n1,a,b,c,d,e,b,g,h,3\n1,a,b,c,d,e,f,c,h,4").contains("limit of"));
    assert!(refusal("permute", "i,a,a,c,d,e,f,g,h,a").contains("limit of"));
}

#[test]
fn colours_and_icons_are_read() {
    let with = |looks: &str| Rule::from_rule_file(&table(4, "Moore", "none", looks)).unwrap();
    let colours = |rule: Rule| [1, 2, 3].map(|state| rule.state_info(state).colour);
    assert_eq!(colours(with("")), [0xff0000, 0xff7f00, 0xffff00].map(Colour::Customary));
    let graded = with("@COLORS\n0 0 200 100 0 0 blue to red\n3 1 2 3\n9 9 9 9\nnonsense");
    assert_eq!(colours(graded), [0x0000c8, 0x320064, 0x010203].map(Colour::Customary));
    assert_eq!(with("@COLORS\n0 255 255 255\n1 0 0 0").state_info(1).colour, Colour::Customary(0xffffff));

    let rows = ["\"A......\"\n".repeat(7), "\".A.....\" the second\n".repeat(7)].concat();
    let xpm = format!("@ICONS\nXPM\n/* header */\n\"7 14 2 1\"\n\". c #000000\"\n\"A c #FF8000\"\n{rows}circles\n");
    let rule = with(&xpm);
    let [small, large] = [4, 8].map(|side| rule.file().unwrap().icons.for_side(side).unwrap());
    assert!(small.is_coloured && small.icon(1)[..2] == [0xff8000, 0] && small.icon(3)[..2] == [0, 0xff8000]);
    assert!(!large.is_coloured && large.icon(2)[0] == 0 && large.icon(2)[31 * 31 / 2] == 0xffffff);

    let damaged = with(&xpm.replace("7 14", "7 21"));
    assert!(damaged.file().unwrap().icons.is_empty());
    assert!(damaged.file().unwrap().icon_fault.as_ref().unwrap().to_string().contains("end too soon"));
}

#[test]
fn built_in_rules_do_what_they_are_known_for() {
    for name in Rule::built_in_files() {
        let rule: Rule = name.to_lowercase().parse().unwrap();
        let file = rule.file().unwrap();
        assert!(file.is_built_in && file.name == name && file.icon_fault.is_none());
    }
    let ring = universe("x = 4, y = 3, rule = WireWorld\n.BA$C2.C$.2C!");
    assert!(after(Reference, &ring, 6).cells == ring.cells && after(Reference, &ring, 3).cells != ring.cells);

    // The ant's highway starts after some 10,000 steps, and paints 12 more squares in every 104.
    let on_highway = after(Reference, &universe("x = 1, y = 1, rule = Langtons-Ant\nB!"), 10_500);
    let painted = |cells: &Cells| cells.to_vec().iter().filter(|(_, state)| !(2..6).contains(state)).count();
    assert_eq!(painted(&after(Reference, &on_highway, 104).cells), painted(&on_highway.cells) + 12);

    // After 151 generations there is a copy of the loop, 11 cells to its right.
    let first = universe(
        "x = 15, y = 10, rule = Langtons-Loops\n.8B$BAG.AD.ADB$B.6B.B$BGB4.BAB$BAB4.BAB$B.B4.BAB$BGB4.BAB$BA6BA5B$B.GA.GA.G5AB$.13B!",
    );
    let copy = first.cells.moved(Point::new(11, 0));
    assert_eq!(after(Reference, &first, 151).cells.within(&copy.occupied()), copy);
}

#[test]
fn folders_find_share_and_install_rules() {
    let home = tempfile::tempdir().unwrap();
    let [own, other] = ["own", "other"].map(|name| home.path().join(name));
    let folders = RuleFolders::with_own(own.clone()).after([other.clone()]);
    assert!(folders.find("Signal").unwrap().is_none() && folders.list().is_empty());

    let signal = Rule::from_rule_file(SIGNAL).unwrap();
    let changed = Rule::from_rule_file(&SIGNAL.replace("rotate4", "none")).unwrap();
    for rule in [&changed, &signal, &signal] {
        folders.install(rule).unwrap();
    }
    assert_eq!(folders.find("signal").unwrap(), Some(signal));
    assert_eq!(fs::read_to_string(own.join("Signal.rule.1")).unwrap(), changed.file().unwrap().text);
    assert!(!own.join("Signal.rule.2").exists() && folders.find("../own/Signal").unwrap().is_none());

    fs::create_dir(&other).unwrap();
    fs::write(other.join("Signal.rule"), b"@RULE Signal\n@NAMES\n2 caf\xe9").unwrap();
    assert_eq!(folders.find("Signal").unwrap().unwrap().state_name(2), "caf\u{e9}");
    fs::write(other.join("Wire-1.rule"), table(3, "Moore", "none", "")).unwrap();
    fs::write(other.join("Wire-shared.rule"), SIGNAL).unwrap();
    let relative = folders.find("Wire-1").unwrap().unwrap();
    assert_eq!((relative.to_string(), relative.state_name(2)), ("Wire-1".into(), "the signal"));
    assert_eq!(Rule::from_rule_file(&relative.file().unwrap().text).unwrap(), relative);
    assert_eq!(folders.list(), ["Signal", "Wire-1"]);

    fs::write(other.join("Broken.rule"), table(3, "Moore", "none", "1,2")).unwrap();
    let error = folders.find("Broken").unwrap_err();
    assert_eq!((error.path(), error.line()), (Some(&*other.join("Broken.rule")), Some(6)));
}

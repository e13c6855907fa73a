//! Damaged input is read or refused, and whatever is read can be run, saved and read again.

use agarium::engine::{EngineKind, Resources};
use agarium::format::{Format, Notes};
use agarium::rule::Rule;
use agarium::session::Journal;
use agarium::universe::{Point, Rect, parse_rule_and_grid};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

type Damage = Vec<(Index, usize, String)>;

fn damage() -> impl Strategy<Value = Damage> {
    let words = "[0-9]{0,19}|[-+#$!*.,:=/ \n\"obABFXpyz_é]|rule=|z=9,|:T|:K|Lerman|Immigration|History|Super|@RULE |@END|#CRULE |#CAGARIUM |gap |part |#CXRLE Pos=";
    prop::collection::vec((any::<Index>(), 0..4usize, words), 1..5)
}

fn damaged(text: &str, damage: Damage) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (index, removed, inserted) in damage {
        let at = index.index(bytes.len().max(1));
        bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
    }
    bytes
}

fn samples() -> Vec<String> {
    let written = |format: Format, name| format.text_of(&open(name), &Notes::default()).unwrap();
    let formats = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106];
    let endless = ["washerwoman", "squaredance", "ants"]
        .into_iter()
        .flat_map(|name| formats[..2].iter().map(move |&format| written(format, name)));
    let others = [
        "#Life 1.05\n#R 23/3\n#P -1 -1\n.*\n**\n#P 5 5\n***",
        "xq4_6frcy1g0z11",
        "! \"main\" (cells 5)\n8k3h@!\n.2O\n2O\n.O",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#BOARD 9x9\n#WRAP 1\n#L .2A$2A\n#L $.aB",
        "Hi…\n> [code]x=3,y=3,rule=B3/S23 b2o\\$2o$bo![/code]\n-- \nPat",
        "```\n **\n**\n *\n```",
        "#CAGARIUM version 2\n#CAGARIUM body board\n#CAGARIUM agar T3,3\n#CAGARIUM runs o!\nx = 6, y = 3, rule = Life:T6,3\no!",
        "x = 3, y = 2, rule = LifeHistory:K9*,8\n.CA$2EB!",
        "x = 5, y = 2, rule = Immigration:T9,9\n2A.2B$.BA!",
        "#CXRLE Gen=7\nx = 4, y = 3, z = 5, rule = Lerman3:T4,3,5\n/bo2$3bo2/$o!",
        "[M2]\n#R LifeHistory\n1 1 2 3 0\n2 1 0 0 1\n3 2 2 0 2",
        "x = 9, y = 2, rule = 23/36/256:T9,9\n2pA.yO3X$AqB!",
        "#CAGARIUM version 3\n#CAGARIUM wick 3,0\n#CAGARIUM runs BA$BA!\n#CAGARIUM part 0,0 3,2\nx = 3, y = 2, rule = /2/3\nB.B$A.A!",
        "#MCell 4.20\n#GAME Generations\n#RULE 345/2/40\n#L AB2C$aB",
        "xq1_3_033_03/g4b2s345",
        "> x = 2, y = 1, rule = T\n> AB!\n> @RULE T\n> @TABLE\n> n_states:3\n> neighborhood:Moore\n> symmetries:none\n> 1,0,0,0,0,0,0,0,0,2",
        "[code]@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3[/code]\nx = 1, y = 1, rule = T\no!",
    ];
    formats
        .map(|format| written(format, "tumbler"))
        .into_iter()
        .chain(endless)
        .chain(others.map(String::from))
        .collect()
}

const RULES: &[&str] = &[
    "B3/S23:T30+2,20",
    "B2-a3ij/S1e2-k:K8*+1,6",
    "23/3:S9",
    "B2om/S2H:C5,5",
    "B02/S013V:P0,7",
    "MAPFhZgaEhogIAoaICAgIAAAA",
    "W110",
    "345/2/4:T9,9",
    "B2/S/C3",
    "g5b2s34h",
    "B36/S23Super",
    "Lerman2:T4,5,6",
];

const JOURNAL: &str = r#"{"Version1":{"start":"[M2]\n#R B3/S23:T9,9\n*$\n4 0 0 0 1\n","soup":{"seed":[1,2],"density":32768},"deeds":[[[],"4"],[[["Or","[M2]\n**$\n4 0 0 0 1\n"]],"4"]]}}"#;

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_files(sample in select(samples()), damage in damage()) {
        match agarium::format::read(&damaged(&sample, damage)[..]).and_then(|draft| draft.place()) {
            Err(error) => prop_assert!(error.kind() == agarium::ErrorKind::Input),
            Ok(file) => {
                let universe = file.universe;
                prop_assert!(universe.cells.planes().len() <= universe.rule.planes());
                prop_assert!(universe.cells.bounds().is_none_or(|bounds| Rect::ALLOWED.encloses(bounds)));
                if universe.cells.leaves() < 100 {
                    if let Ok(text) = Format::Macrocell.text_of(&universe, &file.notes) {
                        assert_same(&self::universe(&text), &universe);
                    }
                    // A rule that is not Life takes too long to compile to be run a thousand times.
                    let resources = Resources { memory_limit: Some(20 << 20), ..Resources::default() };
                    if universe.rule.base() == Rule::life().base() || universe.rule.is_3d() {
                        let ran = resources.start(EngineKind::Cpu, &universe).and_then(|mut engine| engine.advance(1));
                        prop_assert!(!ran.is_err_and(|error| error.kind() == agarium::ErrorKind::Failure));
                    }
                }
            }
        }
    }

    #[test]
    fn damaged_rules(sample in select(RULES), damage in damage()) {
        match parse_rule_and_grid(&String::from_utf8_lossy(&damaged(sample, damage))) {
            Err(error) => prop_assert!(error.kind() == agarium::ErrorKind::Input),
            Ok((rule, grid)) => {
                let name = agarium::universe::Universe { rule: rule.clone(), topology: grid.unwrap_or_default(), ..Default::default() }.rule_name();
                let (again, same_grid) = parse_rule_and_grid(&name).unwrap();
                prop_assert_eq!((again, same_grid.unwrap_or_default()), (rule, grid.unwrap_or_default()));
            }
        }
    }

    #[test]
    fn damaged_journals(damage in damage()) {
        Journal::from_bytes(JOURNAL.as_bytes()).unwrap();
        if let Err(error) = Journal::from_bytes(&damaged(JOURNAL, damage)) {
            prop_assert!(error.kind() == agarium::ErrorKind::Input);
        }
    }
}

#[test]
fn a_few_bytes_that_stand_for_a_vast_area_stay_small() {
    let line = cells("o$3b98504266o2bo$o!");
    assert!(line.population() == 98_504_269 && line.distinct_leaves() < 20 && line.contains(Point::new(98_504_268, 1)));
    assert!(agarium::format::parse(&"100000000o64$".repeat(9)).unwrap_err().to_string().contains("limit"));

    let unit = points(&[(0, 0), (1, 50_000_000_000)]);
    let wick = agarium::universe::Background::wick(&unit.clone().into(), Point::new(5, -3)).unwrap();
    let copies = (0..200).flat_map(|copy| unit.moved(Point::new(5, -3) * copy).cells()).collect();
    assert_eq!(wick.cells(Rect::slab(agarium::universe::Axis::X, 0, 1000)).occupied(), copies);
}

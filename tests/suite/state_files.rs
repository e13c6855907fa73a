//! Files with more than two states: as Golly has them, as earlier releases saved them, and under another rule.

use agarium::engine::EngineKind::{Cpu, Reference};
use agarium::format::{self, Format, Loss, Notes, PatternFile, Target};
use agarium::rule::{Rule, State};
use agarium::universe::{Background, Cells, Change, Point, Rect, Soup, Universe};
use proptest::prelude::*;
use proptest::sample::select;

use crate::strategies::*;
use crate::support::*;

const FULL_FORMATS: [Format; 2] = [Format::Rle, Format::Macrocell];

fn states(cells: &[(i64, i64, State)]) -> Cells {
    cells.iter().map(|&(x, y, state)| (Point::new(x, y), state)).collect()
}

fn row(states: &[State]) -> Cells {
    (0..).zip(states).map(|(x, &state)| (Point::new(x, 0), state)).collect()
}

fn text_of(format: Format, universe: &Universe) -> String {
    format.text_of(universe, &Notes::default()).unwrap()
}

fn read(text: &str) -> agarium::Result<PatternFile> {
    format::read(text.as_bytes())?.place()
}

fn read_under(text: &str, rule: &str) -> agarium::Result<PatternFile> {
    format::parse(text)?.place_replacing(Some(rule.parse().unwrap()), None)
}

fn soup_in_all_states(rule: &str, size: Point) -> Universe {
    let rule: Rule = rule.parse().unwrap();
    let cells = Soup::new(0.6, 4).unwrap().cells_in_all_states(&rule, Rect::sized(Point::ZERO, size));
    Universe::plane(rule, cells)
}

#[test]
fn states_are_spelt_as_golly_spells_them() {
    let rle = "x = 7, y = 3, rule = 23/36/256\nApAyO$2.XqB$3A3.B!\n";
    let cells = states(&[
        (0, 0, 1),
        (1, 0, 25),
        (2, 0, 255),
        (2, 1, 24),
        (3, 1, 50),
        (0, 2, 1),
        (1, 2, 1),
        (2, 2, 1),
        (6, 2, 2),
    ]);
    let expected = Universe::plane("23/36/256".parse().unwrap(), cells);
    assert_eq!(universe(rle), expected);
    assert_eq!(text_of(Format::Rle, &expected), format!("#CXRLE Pos=0,0 Gen=0\n{rle}"));

    // What Golly 5.1 saves for that RLE.
    let macrocell = "[M2] (golly 5.1)\n#R 23/36/256\n1 0 0 1 25\n1 0 0 255 0\n2 0 0 1 2\n3 0 0 3 0\n1 0 0 1 1\n1 24 50 1 0\n2 5 6 0 0\n1 0 0 2 0\n2 0 8 0 0\n3 7 9 0 0\n4 0 4 0 10\n";
    assert_eq!(universe(macrocell), expected);
}

#[test]
fn a_rule_of_many_states_has_no_two_state_leaves_even_if_all_its_cells_are_live() {
    let blinker = universe("x = 3, y = 1, rule = LifeHistory\n3o!");
    assert!(text_of(Format::Rle, &blinker).ends_with("rule = LifeHistory\n3A!\n"));
    let nodes = "1 0 0 1 1\n1 0 0 1 0\n2 0 0 1 2\n3 0 0 3 0\n4 0 0 4 0\n5 0 0 5 0\n6 0 6 0 0\n";
    assert!(text_of(Format::Macrocell, &blinker).ends_with(&format!("#R LifeHistory\n{nodes}")));
}

/// These texts must open in every later release. The figures are those of the release that wrote them.
#[test]
fn what_release_0_2_0_saved_means_the_same() {
    let immigration =
        universe("#CXRLE Pos=-4,-3 Gen=2\nx = 9, y = 6, rule = Immigration:T9,6\n.A.A2$2.A$5.2A$.B2AB2A$.B2A.A!\n");
    assert_eq!(immigration.cells.counts()[..3], [0, 12, 3]);
    assert_eq!(immigration.cells.state_at(Point::new(-3, 1)), 2);
    assert_eq!(after(Cpu, &immigration, 5).cells.counts()[..3], [0, 4, 0]);

    let rle = universe("#CXRLE Gen=1\nx = 6, y = 5, z = 4, rule = Lerman2:T6,5,4\n/4$o/3$5bo$5bo!\n");
    let macrocell = universe(
        "[M2] (Agarium 0.2.0)\n#R Lerman2:T6,5,4\n#G 1\n$$$$$$.....*$\n4 0 0 0 1\n5 0 0 0 2\n$$..*$..*$\n4 4 0 0 0\n5 5 0 0 0\n6 3 0 0 6\n",
    );
    assert_eq!(rle, macrocell);
    assert_eq!(rle.rule_name(), "Lerman2:T6,5,4");
    let torus_3d = rle.topology.torus_3d().unwrap();
    let live: Vec<_> = rle.cells.plane(0).cells().into_iter().map(|cell| torus_3d.cell(cell)).collect();
    assert_eq!(live, [[0, 4, 1], [5, 3, 2], [5, 4, 2]]);
}

/// Version 3 of the background lines. This text must open in every later release.
#[test]
fn a_saved_wick_of_version_three_opens() {
    let saved = "#CXRLE Pos=0,0 Gen=7\n#CAGARIUM version 3\n#CAGARIUM wick 3,0\n#CAGARIUM unit -1,0\n#CAGARIUM runs BA$BA!\n\
                 #CAGARIUM part 0,0 3,2\nx = 3, y = 2, rule = /2/3\nB.B$A.A!\n";
    let wick = universe(saved);
    assert_eq!(wick.true_cells(Rect::new(0, 0, 6, 1)), row(&[2, 0, 2, 1, 0, 2]));
    assert_eq!(wick.true_cells(Rect::new(0, 1, 3, 1)), row(&[1, 0, 1]).moved(Point::new(0, 1)));
    assert!(
        text_of(Format::Rle, &wick)
            .contains("#CAGARIUM version 3\n#CAGARIUM wick 3,0\n#CAGARIUM unit -1,0\n#CAGARIUM runs BA$BA!")
    );

    let plain = read_under(saved, "Seeds").unwrap();
    assert_eq!(plain.universe.true_cells(Rect::new(0, 0, 6, 1)), row(&[0, 0, 0, 1]));
    assert_eq!(plain.losses, [Loss::States { rule: "B2/S".into() }]);
}

#[test]
fn a_state_that_the_rule_lacks_is_refused_with_its_line() {
    for (text, line, cause) in [
        ("x = 2, y = 3, rule = /2/3\nAB$\nB$\nC$\nE!", 4, "state 3, but /2/3 has only the states 0 to 2"),
        ("x = 2, y = 2, rule = LifeHistory\nAF$\nG!", 3, "state 7"),
        ("x = 2, y = 2, rule = LifeSuper\npA$\npB!", 3, "state 26"),
        ("x = 2, y = 2, rule = B3/S23\nA$\nB!", 3, "B3/S23 has only two states"),
        ("A$\nAB!", 2, "names no rule"),
        ("A$\nAC!\nRule: Immigration", 2, "state 3"),
        ("x = 2, y = 2, rule = /2/256\nyO$\nyP!", 3, "state 256"),
        ("x = 2, y = 2, rule = /2/256\nyO$\np!", 3, "no capital"),
        ("[M2]\n#R 345/2/4\n1 0 1 2 3\n1 4 0 0 0\n2 1 2 0 0", 4, "state 4"),
        ("[M2]\n#R 345/2/4\n1 0 1 2 300\n2 1 0 0 0", 3, "state 300"),
        ("#MCell 4.20\n#GAME Generations\n#RULE /2/3\n#L AB$\n#L C", 5, "state 3"),
        (
            "#C A title\n#CAGARIUM version 3\n#CAGARIUM agar T3,3\n#CAGARIUM runs D!\nx = 0, y = 0, rule = /2/3\n!",
            2,
            "state 4",
        ),
        ("xq1_3_03", 1, "needs its rule"),
        ("xq1_3_03_003/g3b2s", 1, "not states of /2/3"),
    ] {
        let error = read(text).expect_err(text);
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
        assert_eq!(error.line(), Some(line), "{text:?}: {error}");
    }
}

#[test]
fn under_another_rule_each_state_keeps_its_meaning_or_is_reported_lost() {
    for (own, runs, rule, expected, is_lost) in [
        ("LifeHistory", "ABCDEF", "HighLife", &[1, 0, 1, 0, 1][..], true),
        ("LifeHistory", "A.A", "Life", &[1, 0, 1], false),
        ("LifeHistory", "ABCDEF", "B36/S23History", &[1, 2, 3, 4, 5, 6], false),
        ("LifeHistory", "ABCDEF", "LifeSuper", &[1, 2, 3, 4, 5, 6], false),
        ("LifeHistory", "AF", "LifeInvestigator", &[1, 3], false),
        ("Life", "obo", "345/2/4", &[1, 0, 1], false),
        ("/2/3", "AB", "345/2/4", &[1, 2], false),
        ("345/2/4", "ABC", "/2/3", &[1, 2], true),
        ("345/2/4", "ABC", "LifeHistory", &[1], true),
        ("Immigration", "AB", "Life", &[1, 1], true),
        // Nothing is known of these states but their numbers.
        ("Unheard", "ABC", "345/2/4", &[1, 2, 3], false),
        ("Life", "ABC", "LifeHistory", &[1, 2, 3], false),
    ] {
        let file = read_under(&format!("x = 0, y = 0, rule = {own}\n{runs}!"), rule).unwrap();
        assert_eq!(file.universe.cells, row(expected), "{own} to {rule}");
        assert_eq!(matches!(file.losses[..], [Loss::States { .. }]), is_lost, "{own} to {rule}");
    }
    let error = read_under("x = 3, y = 1, rule = Unheard\nABC!", "/2/3").unwrap_err();
    assert!(error.to_string().contains("state 3"), "{error}");
}

#[test]
fn a_format_with_two_states_refuses_more() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["marked.cells", "marked.lif"] {
        let target = Target::new(&folder.path().join(name)).unwrap();
        let error = target.save(&universe("x = 2, y = 1, rule = LifeHistory\nAB!"), &Notes::default()).unwrap_err();
        assert!(error.to_string().contains("cannot hold the rule LifeHistory"), "{error}");
        assert!(!target.path.exists());
    }
}

#[test]
fn mcell_files_keep_their_states() {
    let generations = read("#MCell 4.20\n#GAME Generations\n#RULE 23/36/60\n#L AB2\n#L C.2a\n#L AbB").unwrap();
    assert_eq!(generations.universe, Universe::plane("23/36/60".parse().unwrap(), row(&[1, 2, 3, 3, 0, 25, 25, 50])));
    assert_eq!(generations.losses, []);

    let table = "#MCell 4.20\n#GAME Rules table\n#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    let history = |states: &[State]| Universe::plane("LifeHistory".parse().unwrap(), row(states));
    assert_eq!(universe(&format!("{table}\n#L AB")), history(&[1, 2]));
    assert_eq!(universe(&format!("{table},0,8\n#L ABCEH")), history(&[1, 2, 5, 3, 4]));
}

#[test]
fn an_apgcode_has_a_layer_for_each_bit() {
    let photon = universe("xq1_3_03/g3b2s");
    assert_eq!(photon.cells, states(&[(0, 0, 1), (0, 1, 1), (1, 0, 2), (1, 1, 2)]));
    assert_eq!(after(Reference, &photon, 1).cells, photon.cells.moved(Point::new(-1, 0)));
    // A dying cell is numbered by the time that it has left.
    assert_eq!(universe("xq1_3_033_03/g4b2s345").cells.crop(Rect::new(0, 0, 3, 1)), row(&[1, 2, 3]));
}

#[test]
fn many_states_survive_every_way_of_passing_them_on() {
    for rule in ["345/2/4", "LifeHistory", "B36/S23Super", "23/36/256"] {
        let soup = soup_in_all_states(rule, Point::new(150, 3));
        let text = text_of(Format::Rle, &soup);
        let runs: String = text.lines().skip(2).collect();
        let header = text.lines().nth(1).unwrap();
        let wrapped_anywhere: Vec<_> = runs.as_bytes().chunks(37).map(String::from_utf8_lossy).collect();
        for pasted in [
            format!("{header} {runs}"),
            format!("{header}\r\n{}", wrapped_anywhere.join("\r\n")),
            format!("Pat wrote:\n> {}\nNice!", text.trim_end().replace('\n', "\n> ")),
            format!("Look: [code]{text}[/code]"),
            format!("```\n{}```", text.replace('$', "\\$").replace("...", "…")),
            text.replace(header, &format!("#r {rule}")),
            format!("{}Rule: {rule}", text.replace(header, "")),
        ] {
            let file = read(&pasted).unwrap_or_else(|error| panic!("{pasted:?}: {error}"));
            assert_eq!(file.universe, soup, "{pasted:?}");
            assert_eq!(file.losses, [], "{pasted:?}");
        }
    }
    // A tag may give the rule without its suffix.
    assert_eq!(universe("#r 23/3\nx = 1, y = 1, rule = LifeHistory:T4,4\nB!").rule_name(), "LifeHistory:T4,4");
    // With no header, a long first row of capitals is no title.
    assert_eq!(universe("#r 345/2/4\nBCBCBCBCBCBCBCBCBCBCBCBCBC\nB$A!").cells.population(), 28);
    assert_eq!(universe("x = 3, y = 1, rule = Star Wars 2BC!").cells, row(&[2, 2, 3]));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_never_taken_for_whole() {
    let soup = soup_in_all_states("23/36/256", Point::new(21, 6));
    for format in FULL_FORMATS {
        let text = text_of(format, &soup);
        for end in 0..text.trim_end().len() {
            // Only within the last row of an RLE is there no telling.
            let is_in_last_row = |file: PatternFile| file.losses == [Loss::NoEndMark] && !text[end..].contains('$');
            assert!(read(&text[..end]).ok().is_none_or(is_in_last_row), "{:?}", &text[..end]);
        }
    }
}

#[test]
fn a_large_file_is_the_same_however_it_falls_into_pieces() {
    let soup = soup_in_all_states("LifeSuper", Point::new(1500, 1100));
    for format in FULL_FORMATS {
        let text = text_of(format, &soup);
        assert!(text.len() > 1 << 20);
        assert_eq!(read(&text).unwrap().universe, soup);
    }
}

#[test]
fn vast_patterns_are_not_expanded() {
    let levels: String = (2..=50).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 1)).collect();
    let vast = universe(&format!("[M2]\n#R LifeSuper\n1 0 1 6 25\n{levels}"));
    assert_eq!(vast.cells.counts()[25], 1 << 98);
    let text = text_of(Format::Macrocell, &vast);
    assert!(text.len() < 2000);
    assert_eq!(universe(&text), vast);
}

/// A board, an agar or a wick in random states, with some of its cells changed.
fn many_state_universes() -> impl Strategy<Value = Universe> {
    let rules =
        select(vec!["/2/3", "345/2/4", "23/36/200", "LifeHistory", "LifeSuper", "LifeInvestigator", "Immigration"]);
    (rules, 0..5, finite_grid(), patch(9), patch(40), any::<u64>()).prop_map(|(rule, kind, grid, unit, paint, seed)| {
        let rule: Rule = rule.parse().unwrap();
        let unit = in_random_states(&unit, &rule, seed);
        let agar = Background::agar("T7+2,9".parse().unwrap(), &unit).unwrap();
        let empty = Universe::plane(rule.clone(), Cells::default());
        let start = match kind {
            0 => Universe { topology: grid, ..empty },
            1 => Universe { fill: agar.into(), ..empty },
            2 => Universe::tiled(rule.clone(), grid, agar).unwrap(),
            3 => Universe { fill: Background::wick(&unit, Point::new(9, -2)).unwrap().into(), ..empty },
            _ => {
                let (wick, first_copies) = Background::one_way_wick(&unit, Point::new(1, -11)).unwrap();
                Universe { fill: wick.into(), ..empty.with_cells(first_copies) }
            }
        };
        let paint = start.topology.wrap(&in_random_states(&paint, &rule, !seed));
        let before = start.true_cells(paint.bounds().unwrap_or_default());
        let after = Change::paint(paint).applied_to(&before);
        start.with_cells(start.cells.xor(&before.xor(&after)))
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn states_grids_and_backgrounds_survive(saved in many_state_universes()) {
        for format in FULL_FORMATS {
            let text = text_of(format, &saved);
            let file = read(&text).unwrap();
            prop_assert_eq!(&file.universe, &saved);
            prop_assert_eq!(file.losses, []);
            // A program that knows nothing of backgrounds sees true states.
            let seen = universe(&text.replace("#CAGARIUM", "#C")).cells.crop(Rect::default().grown(300));
            prop_assert_eq!(saved.true_cells(seen.bounds().unwrap_or_default()).within(&seen.occupied()), seen);
        }
    }
}

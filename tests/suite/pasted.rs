//! Text as people hand it over: it gives the pattern that it spells, or is refused with the cause.

use agarium::format::{self, PatternFile};
use agarium::universe::{Pattern, Point};

use crate::support::*;

const HEADER: &str = "x = 3, y = 3, rule = B36/S23";
const RUNS: &str = "b2o$2o$bo!";

fn read(text: &str) -> agarium::Result<PatternFile> {
    format::read(text.as_bytes())?.place()
}

fn r_pentomino() -> Pattern {
    points(&[(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])
}

#[track_caller]
fn assert_r_pentomino(text: &str, rule: &str) {
    let file = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let cells = file.universe.cells.occupied();
    assert_eq!(cells.moved(-cells.bounds().unwrap().min), r_pentomino(), "{text:?}");
    assert_eq!(file.universe.rule_name(), rule, "{text:?}");
    assert_eq!(file.losses, [], "{text:?}");
}

#[test]
fn every_format_survives_every_way_of_passing_it_on() {
    let texts = [
        &format!("#N R\n{HEADER}\nb2o$\n2o$bo!\n"),
        "#r 23/36\nb2o$2o$bo!\n",
        "!Rule: B36/S23\n.OO\nOO\n.O\n",
        "#R 23/36\n **\n**\n *\n",
        "#Life 1.05\n#R 23/36\n#P -1 -1\n.**\n**\n.*\n",
        "#Life 1.06\n#R 23/36\n0 -1\n1 -1\n-1 0\n0 0\n0 1\n",
        "[M2] (x)\n#R B36/S23\n.**$**$.*$\n4 0 0 0 1\n",
        "! Rule: B36/S23\n8k3h@!\n.2O\n2O\n.O\n",
        "#MCell 4.20\n#GAME Life\n#RULE 23/36\n#L .2A$2\n#L A$.A\n",
    ];
    let prefixed = |text: &str, prefix: &str| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    for text in texts {
        for wrapped in [
            text.to_owned(),
            prefixed(text, "    "),
            prefixed(text, "\t"),
            prefixed(text, "> "),
            prefixed(text, ">> > "),
            prefixed(text, "\u{200b}"),
            prefixed(text, "\u{a0}\u{a0}"),
            format!("On Monday, Pat wrote:\n{}\nVery nice!\n-- \nSam\n555 0100\n", prefixed(text, "> ")),
            format!("Look at this:\n\n{text}\nSent from my phone\n"),
            format!("See:\n```\n{text}```\n1 2\n"),
            format!("```rle\n{text}```"),
            format!("Have a look: [code]{}[/code] Nice?", text.trim_end()),
            format!("[quote=\"Pat\"]Any ideas?[/quote]\n[CODE]\n{text}[/CODE]"),
            format!("Code: Select all\n\n{text}"),
            format!("<pre class=\"x\">{text}</pre>"),
            text.replace('$', "\\$").replace('*', "\\*"),
            text.replace('$', "\u{200b}$"),
            text.replace(' ', "\u{a0}"),
        ] {
            assert_r_pentomino(&wrapped, "B36/S23");
        }
    }
}

#[test]
fn a_picture_may_be_drawn_in_several_ways() {
    for text in [
        " **\n**\n *\n",
        "     OO\n    OO\n     O\n",
        ".OO\n    OO.\n    .O.\n",
        ".##.....\n##......\n.#......\n",
        " ##\n##\n #",
        ". O O\nO O .\n. O .\n",
        "…OO\n..OO\n…O",
        ".2o\n2o\n.o\n",
        "! \"main\" (cells 5 length 3 width 3 generation 0)\n1.OO\n2O\n.O\n",
        "#P\t10\t0\n **\n**\n#P 11 2\n*\n",
        "1,0\n2,0\n0,1\n1, 1\n1 2",
    ] {
        assert_r_pentomino(text, "B3/S23");
    }
    assert_eq!(cells("OO  O\n\n O"), points(&[(0, 0), (1, 0), (4, 0), (1, 2)]));
    assert_eq!(cells("2..O\n\n12O").bounds().unwrap().size(), Point::new(12, 3));
}

#[test]
fn a_rule_counts_wherever_it_is_given() {
    for text in [
        format!("x = 3, y = 3,\nrule = B36/S23\n{RUNS}"),
        format!("x = 3, y =\n3, rule =\nB36/S23\n{RUNS}"),
        format!("{HEADER}, gen = 0, h = 2\n{RUNS}"),
        format!("{HEADER} # a note\n{RUNS}"),
        format!("{HEADER} (HighLife)\n{RUNS}"),
        format!("x = 3, y = 3, B36/S23\n{RUNS}"),
        format!("y = 3, x = 3, rule = B36/S23\n{RUNS}"),
        format!("Try this: {HEADER} {RUNS}"),
        format!("#N R #C all on one line {HEADER} {RUNS}"),
        format!("x = 5 is too wide, so put it at x = 3, y = 4\n{HEADER}\n{RUNS}"),
        format!("`{HEADER}`\n`{RUNS}`"),
        "x=3,y=3,rule=B36 / S23 b2o $2o $bo!".to_owned(),
        format!("#R B36/S23\nx = 3, y = 3\n{RUNS}"),
        "#r 23/36\nx=3,y=3b2o$2o$bo!".to_owned(),
        "#rb36/s23\nx = 3, y = 3 b2o $2o$bo!".to_owned(),
        format!("#Released in 1990\n#Period 1\n#Rule: HighLife\n{RUNS}"),
        format!("#C Rule: B36/S23\n{RUNS}"),
        format!("#C Rule: B3/S23\n{HEADER}\n{RUNS}"),
        format!("B36/S23\ntry this: {RUNS}"),
        format!("{RUNS}\nrule = B36/S23"),
        "#r 23/36\nb2x $2o $bo!".to_owned(),
        "#U 23/36\n#P 0 0\n.**\n**\n.*\n".to_owned(),
    ] {
        assert_r_pentomino(&text, "B36/S23");
    }
    for code in ["xq4_153/b36s23", "https://catagolue.hatsya.com/object/xq4_153/b36s23"] {
        assert_eq!((universe(code).rule_name().as_str(), cells(code)), ("B36/S23", cells("xq4_153")));
    }
}

#[test]
fn a_position_counts_wherever_it_is_given() {
    for tags in ["#P -5 7", "#R -5 7", "#P-5\t7", "#CXRLE Pos=-5,7\n#P 1 1", "#P 1 1\n#CXRLE Pos=-5,7"] {
        assert_eq!(cells(&format!("{tags}\n{HEADER}\n{RUNS}")), r_pentomino().moved(Point::new(-5, 7)), "{tags}");
    }
    assert_eq!(cells("8k3h@!\n.2O\n2O\n.O"), r_pentomino().moved(Point::new(-3, -8)));
    assert_eq!(cells("#R 10 20\n1 -1"), points(&[(11, 19)]));
    assert_eq!(universe(&format!("{HEADER}, gen = 4\n{RUNS}")).generation, 4u32.into());

    let boarded = universe("#MCell 4.20\n#BOARD 10x9\n#WRAP 1\n#L .2A$2A$.A");
    assert_eq!(boarded.rule_name(), "B3/S23:T10,9");
    assert_eq!(boarded.cells.occupied(), r_pentomino().moved(Point::new(-1, -1)));
    assert_eq!(universe("#MCell 4.20\n#BOARD 10x9\n#RULE 23/36\n#L A").rule_name(), "B36/S23:P10,9");
}

#[test]
fn comments_stay_as_they_were_typed() {
    let comment = "costs \\$5\u{a0}[code] – 👩\u{200d}🔬 `x`…";
    for text in [format!("#C {comment}\n{HEADER}\n{RUNS}"), format!("> #C {comment}\n> {HEADER}\n> {RUNS}")] {
        assert_eq!(read(&text).unwrap().notes.comments, [comment]);
    }
}

#[test]
fn what_is_unclear_is_refused_by_name() {
    for (text, cause) in [
        ("#B part\n#P\n**\n#E\n#I :part 0 0\n", "line 1: \"#B part\""),
        ("#P\n**\n#I glider.l 10 0 1 1\n", "line 3: \"#I glider"),
        ("x = 3, y = 3\nb2o$\n#P 9 9\n2o$bo!", "line 3: \"#P 9 9\""),
        ("#r 23/3\nx = 3, y = 3, rule = B36/S23\no!", "line 1: it gives the rule \"23/3\", but line 2"),
        ("#R B9/S23\nx = 1, y = 1\no!", "line 1: cannot run the rule"),
        ("!Rule: Unheard\n.O", "no .rule file"),
        ("It also works in B36/S23, they say\nb2o$2o$bo!", "line 1: it speaks of B36/S23"),
        ("x=3,y=33o$2o$bo!", "header"),
        ("x=3,y=3,rule=B3/S232o$2o$bo!", "header"),
        ("x =3D 3, y =3D 3, rule =3D B36/S23\no!", "header"),
        ("x = 3, y = 3\nb2o2obo!", "no $"),
        ("b2o\n2o\nbo\n", "no $ or !"),
        ("12\n3o$o!", "line 1: \"12\" is not a pattern"),
        (" OO\nO.O\n O\n", "spaces and dots"),
        (".OO\nOO\n.O <- here\n", "line 3"),
        (".OO\n#O.\n.O\n", "line 2"),
        ("OO\nOO\nand then\nOO\nOO\n", "line 3: \"and then\""),
        ("!Name: a\nOO\n!Name: b\nOO\n", "line 3: a second pattern"),
        (".@@\n@@.\n", "line 1: \".@@\" is not a pattern"),
        ("A title\n***\nSome words\n", "not a pattern"),
        ("#Life 1.06\n1 0\n2 0 and so on\n", "line 3"),
        ("Look:\n```\n> x = 1, y = 1\n> ?!\n```", "line 4"),
        ("#MCell 4.20\n#GAME Cyclic CA\n#RULE 23/3\n#L A", "\"Cyclic CA\""),
        ("#MCell 4.20\n#L 2A$\n2A", "line 3"),
    ] {
        let message = read(text).expect_err(text).to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

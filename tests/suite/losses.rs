//! A reader says what it dropped, and never takes part of a file for the whole.

use agarium::format::{self, Format, Loss, Notes, PatternFile};
use agarium::universe::{Pattern, Point, Rect, Soup, Universe};

use crate::support::*;

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

fn read(bytes: &[u8]) -> agarium::Result<PatternFile> {
    format::read(bytes)?.place()
}

#[test]
fn each_kind_of_loss_is_named() {
    let paste = Loss::Script { program: "LifeViewer", command: "PASTE" };
    for (text, losses) in [
        (GLIDER.to_owned(), vec![]),
        ("#MCell 4.20\n#L .A$2.C$ABA".to_owned(), vec![Loss::Ages]),
        ("x = 3, y = 3\nbo$2bo$3o".to_owned(), vec![Loss::NoEndMark]),
        (format!("{GLIDER}\n#r 23/36\nx = 2, y = 2\n2o$2o!"), vec![Loss::OtherPattern { line: 5 }]),
        ("bo$2bo$3o!\n\nx = 2, y = 2, rule = B36/S23\n2o$2o!".to_owned(), vec![Loss::OtherPattern { line: 3 }]),
        (format!(".O.\nOOO\n{GLIDER}"), vec![Loss::OtherPattern { line: 1 }]),
        (format!("```\n{GLIDER}```\nor\n```\n2o$2o!\n```"), vec![Loss::OtherPattern { line: 7 }]),
        (format!("{GLIDER}@RULE Other\n@TABLE"), vec![Loss::RuleTable { line: 3 }]),
        (format!("{GLIDER}[[ ZOOM 4\nPASTE 2o$2o! 9 9 ]]"), vec![Loss::OtherPattern { line: 4 }, paste.clone()]),
        (format!("#C [[ RLE block 2o$2o! ]]\n#C [[ PASTET 8 PASTE block 9 9 ]]\n{GLIDER}"), vec![paste]),
        (format!("#C PASTE it [[ LABEL 1 1 4 \"do not PASTE this\" ]] or PASTE\n{GLIDER}"), vec![]),
    ] {
        let file = read(text.as_bytes()).unwrap();
        assert_eq!((file.universe, file.losses), (universe(GLIDER), losses), "{text:?}");
    }
    assert_eq!(read(b"#O Ren\xe9e\n3o!").unwrap().losses, [Loss::UnreadableBytes]);
    let coloured = format::parse("x = 2, y = 1, rule = Immigration\nAB!").unwrap();
    assert_eq!(
        coloured.place_replacing(Some(Default::default()), None).unwrap().losses,
        [Loss::States { rule: "B3/S23".into() }]
    );
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_never_taken_for_whole() {
    let soup =
        Universe::plane(Default::default(), Soup::new(0.3, 5).unwrap().cells(Point::ZERO, Rect::new(-40, -9, 90, 14)));
    let torus_3d = universe("x = 4, y = 3, z = 5, rule = Lerman3:T4,3,5\n/bo2$3bo2/$o!");
    for whole in [soup, open("washerwoman"), open("squaredance"), open("Forth glider"), torus_3d] {
        for format in [Format::Rle, Format::Macrocell] {
            let text = format.text_of(&whole, &Notes::default()).unwrap();
            for end in 0..text.trim_end().len() {
                let outcome = read(&text.as_bytes()[..end]);
                // Only within the last row of an RLE is there no telling.
                let is_in_last_row =
                    |file: &PatternFile| file.losses == [Loss::NoEndMark] && !text[end..].contains(['$', '/']);
                assert!(outcome.as_ref().ok().is_none_or(is_in_last_row), "{:?}", &text[..end]);
            }
        }
    }
    for text in [
        "x = 6, y = 40\nb2o$2o$bo$3o",
        "x = 60, y = 1\n20o",
        "bo$2bo$3",
        "[M2]\n**$**$\n4 0 0 0 1\n.*$.*$.*$\n4 3 0 0 0\n",
        "[M2] (golly 4.2)\n#R B3/S23\n**$**$\n",
        "! \"main\" (cells 5 length 3 width 3 generation 0)\n.2O\n2O\n",
        "#MCell 4.20\n#L .2A$2",
    ] {
        assert!(read(text.as_bytes()).expect_err(text).to_string().contains("cut short"), "{text:?}");
    }
}

#[test]
fn a_zip_gives_its_one_pattern_or_the_one_that_is_named() {
    let alone = read(&zipped(&[("a/glider.rle", GLIDER), ("__MACOSX/a/._glider.rle", "\0")])).unwrap();
    assert_eq!((alone.universe, alone.losses), (universe(GLIDER), vec![]));
    let bundle = read(&zipped(&[("readme.txt", "Hello"), ("glider.rle", GLIDER), ("run.lua", "")])).unwrap();
    assert_eq!(bundle.losses, [Loss::OtherFiles(vec!["readme.txt".into(), "run.lua".into()])]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.zip");
    let two = zipped(&[("block.cells", "OO\nOO"), ("ships/glider.rle", GLIDER)]);
    std::fs::write(&path, &two).unwrap();
    assert_eq!(format::read_file(&path.join("ships/glider.rle")).unwrap().place().unwrap().universe, universe(GLIDER));
    assert!(format::read_file(&path.join("none.rle")).unwrap_err().to_string().contains("block.cells"));

    // The directory at the end gives each file's size 24 bytes into its record.
    let mut vast = zipped(&[("a.rle", GLIDER)]);
    let record = vast.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    vast[record + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    for (bytes, cause) in [
        (&two[..], "\"block.cells\", \"ships/glider.rle\""),
        (&two[..two.len() / 2], "cut short"),
        (&zipped(&[("run.lua", "")]), "no pattern"),
        (&zipped(&[("a.rle", "x = 1, y = 1\n?!")]), "\"a.rle\": line 2"),
        (&vast, "limit"),
    ] {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_large_file_is_the_same_however_it_falls_into_pieces() {
    let cells: Pattern = Soup::new(0.5, 2).unwrap().cells(Point::ZERO, Rect::new(0, 0, 3000, 2200));
    let soup = Universe::plane(Default::default(), cells);
    for (format, ending) in [(Format::Rle, "\r\n"), (Format::Plaintext, "\r"), (Format::Macrocell, "\n")] {
        let text = format.text_of(&soup, &Notes::default()).unwrap();
        assert!(text.len() > 4 << 20);
        assert_eq!(read(text.replace('\n', ending).as_bytes()).unwrap().universe, soup);

        let damaged = format!("{}?\n", text.trim_end().trim_end_matches('!')).replace('\n', ending);
        let message = read(damaged.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(&format!("line {}:", text.lines().count())), "{message}");
    }
}

#[test]
fn cells_in_any_order_make_the_same_pattern() {
    let scattered: Vec<Point> = Rect::new(0, 0, 100, 100).points().map(|cell| cell * 70).collect();
    let late: Vec<Point> = scattered.iter().rev().step_by(7).map(|&cell| cell + Point::new(1, 0)).collect();
    let all = || scattered.iter().chain(&late).copied();
    let text: String = all().map(|cell| format!("{} {}\n", cell.x, cell.y)).collect();
    assert_eq!(cells(&text), all().collect());
}

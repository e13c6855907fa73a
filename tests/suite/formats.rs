use std::io::Write;

use agarium::engine::EngineKind::Cpu;
use agarium::format::{self, Format, Notes, PatternFile, Target};
use agarium::universe::{Pattern, Point, Rect, Universe};
use proptest::prelude::*;

use crate::strategies::*;
use crate::support::*;

const GLIDER: &str = "#N glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
const FORMATS: [Format; 4] = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106];

fn read(bytes: &[u8]) -> agarium::Result<PatternFile> {
    format::read(bytes)?.place()
}

pub fn written(format: Format, universe: &Universe, notes: &Notes) -> Vec<u8> {
    let mut bytes = Vec::new();
    format.write(universe, notes, &mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_glider_is_a_glider_however_it_is_saved() {
    let texts = [
        "x=3,y=3,rule=B3/S23\nbo$2bo$3o!",
        "X = 3, Y = 3, RULE = b3/s23,\n bo$ 2bo$\n\n3o",
        "bo$2bo$3o! found in 1969, 3o",
        "My favourite:\n\nx = 0, y = 0\nb\no$2\nbo$\n#C halfway\n3o!",
        "x = 3, y = 3\n.A$2.x$3o!",
        "x\u{a0}=\u{a0}3, y = 3, rule = LifeHistory\n.A$2.A$3A!",
        "!Name: glider\n.O\n..O\nOOO\n",
        "\n  .*.\n  ..*\n  ***  \n\n",
        "#Life 1.05\n#D words\n#N\n#P 1 0\n*\n\n.*\n#P 0 2\n***",
        "#Life 1.06\n1 0\n2\t1\n0 2\n+1 2\n2  2\n",
        "1 0\n2 1\n0 2\n1 2\n2 2\n",
        "xq4_456",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "[code]x = 3, y = 3\nbo$2bo$3o![/code]",
        ".X.\n..X\nXXX",
    ];
    let glider = points(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
    for text in texts {
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [
            text.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            utf16,
            gzip(text.as_bytes()),
        ];
        for bytes in saved {
            assert_eq!(
                read(&bytes).unwrap_or_else(|error| panic!("{text:?}: {error}")).universe.cells.occupied(),
                glider,
                "{text:?}"
            );
        }
    }
    assert_eq!(read(b"#O Ren\xe9e\nbo$2bo$3o!").unwrap().universe.cells.occupied(), glider);
    assert_eq!(cells("[M2]\n.*$..*$***$\n4 0 0 0 1\n"), glider.moved(Point::new(0, 1)));
    assert_eq!(cells("[M2]\n1 1 0 0 1\n2 0 0 0 1\n"), points(&[(0, 1), (1, 2)]));
    assert_eq!(universe("! Rule: B36/S23\n.O").rule_name(), "B36/S23");
    assert_eq!(cells("xs3_1y01z0w1"), points(&[(0, 0), (5, 0), (3, 5)]));
}

#[test]
fn patterns_are_placed_on_grids_as_golly_places_them() {
    for (header, corner) in [
        ("x = 3, y = 3", (-1, -1)),
        ("x = 0, y = 0", (-5, -4)),
        ("x = 11, y = 3", (-5, -4)),
        ("#CXRLE Pos=2,1\nx = 3, y = 3", (2, 1)),
    ] {
        assert_eq!(cells(&format!("{header}, rule = B3/S23:T10,9\no!")), points(&[corner]), "{header}");
    }
    assert_eq!(read(b"x = 0, y = 0, rule = B3/S23:P4,4\n7o!").unwrap().losses, [format::Loss::Clipped(3)]);
}

#[test]
fn faults_are_refused_with_their_line_and_cause() {
    let faults = [
        ("#C one\nx = 3, y = 3, rule = B9/S23\no!", "line 2: cannot run the rule \"B9/S23\""),
        ("x = 3, y = 3\r\nbo$\r\n2b?o!", "line 3: '?'"),
        ("x = 3, y = 3\n99999999999999999999999o!", "line 2: a count is too large"),
        ("x = 3, y = 3\n150000000000000000b3o!", "coordinate limit"),
        ("x = 99999999999999999999, y = 3\no!", "line 1"),
        ("x = 3, y = 3\n2000000000o!", "memory limit"),
        ("x = 3, y = 3\nABA!", "state 2"),
        ("x = 3, y = 3\npA!", "state 25"),
        ("x = 3, y = 3, rule = Unheard\nAB!", "line 1: cannot run the rule \"Unheard\""),
        ("#CXRLE Pos=1,z\nx = 1, y = 1\no!", "line 1"),
        ("#CXRLE Gen=-4\nx = 1, y = 1\no!", "generation"),
        (".O\n.#O\n", "line 2: '#'"),
        ("#Life 1.06\n1 2\n3 9223372036854775807\n", "line 3"),
        ("[M2]\n.*$\n4 0 0 0 7\n", "line 3: node 7"),
        ("[M2]\n.*$\n5 0 0 0 1\n", "one level below"),
        ("[M2]\n.........*$\n", "8 x 8"),
        ("#CAGARIUM version 4\nx = 1, y = 1\no!", "upgrade"),
        ("#CAGARIUM version 1\n#CAGARIUM agar T3,3\n#CAGARIUM runs 9o!\nx = 1, y = 1\no!", "outside its grid"),
        ("xs5_33", "cut short"),
        ("sorry", "not a pattern"),
        ("Dear Bob, you owe me $5!", "not a pattern"),
        ("", "not a pattern"),
    ];
    for (text, cause) in faults {
        let message = read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
    assert!(read(format!("{GLIDER}{}", "a\n".repeat(100_001)).as_bytes()).unwrap_err().to_string().contains("limit"));
    assert!(read(&gzip(GLIDER.as_bytes())[..30]).unwrap_err().to_string().contains("gzip"));
}

#[test]
fn vast_patterns_are_not_expanded() {
    assert_eq!(cells("x = 0, y = 0\no1000000000bo1000000000$o!").population(), 3);
    let levels: String = (4..=50).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let vast = universe(&format!("[M2]\n**$**$\n{levels}"));
    assert_eq!(vast.cells.population(), 4 << 94);
    assert_eq!(read(&written(Format::Macrocell, &vast, &Notes::default())).unwrap().universe, vast);
    assert!(Format::Rle.write(&vast, &Notes::default(), &mut Vec::new()).unwrap_err().to_string().contains(".mc"));
}

/// Version 1 of the background lines, as released. This text must open in every later release.
#[test]
fn a_saved_fuse_of_version_one_opens() {
    let saved = "#CXRLE Pos=0,0 Gen=7\n#CAGARIUM version 1\n#CAGARIUM wick 4,0\n#CAGARIUM unit -1,-1\n#CAGARIUM runs o$o$o!\n\
                 #CAGARIUM gap ..2\n#CAGARIUM part 0,-1 5,3\nx = 4, y = 1, rule = B3/S23\no2bo!\n";
    let fuse = universe(saved);
    assert_eq!(fuse.generation, 7u32.into());
    assert_eq!(
        fuse.true_cells(Rect::new(-20, -5, 29, 10)).occupied(),
        points(&[(0, 0), (3, 0), (7, -1), (7, 0), (7, 1)])
    );
    let agar =
        universe("#CAGARIUM version 1\n#CAGARIUM agar T2+1,1\n#CAGARIUM unit 0,0\n#CAGARIUM runs o!\nx = 0, y = 0\n!");
    assert_eq!(agar.true_cells(Rect::new(0, 0, 2, 2)).occupied(), points(&[(0, 0), (1, 1)]));
}

#[test]
fn a_save_that_would_lose_something_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (name, universe, cause) in [
        ("c.mc", Universe::plane(Default::default(), points(&[(100_000_000_000_000_001, 0)])), "coordinate limit"),
        ("a.cells", open("Forth glider"), "rule"),
        ("b.lif.gz", open("baker"), "background"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, "kept").unwrap();
        assert!(
            Target::new(&path).unwrap().save(&universe, &Notes::default()).unwrap_err().to_string().contains(cause)
        );
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "kept");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

fn notes() -> impl Strategy<Value = Notes> {
    let tricky = vec![
        "x = 3, y = 3",
        "#CXRLE Pos=9,9",
        "CXRLE Gen=4",
        "Name: other",
        "Rule: B36/S23",
        "[M2]",
        "  indented",
        "",
        "3o!",
        "rule = 23/36",
        "> a \\$ [code] \u{200d}```",
        "AGARIUM version 9",
        "é ☃",
    ];
    let line = || prop::sample::select(tricky.clone()).prop_map(str::to_owned);
    (line(), line(), prop::collection::vec(line(), 0..4)).prop_map(|(name, author, comments)| Notes {
        name: name.trim().into(),
        author: author.trim().into(),
        comments,
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_format_gives_back_what_it_was_given(cells in patch(150), x in -9_000_000_000..9_000_000_000i64, generation: u128, notes in notes()) {
        let cells = if x % 8 == 0 { Pattern::default() } else { cells.moved(Point::new(x, -x / 3)) };
        let universe = Universe { generation: generation.into(), ..Universe::plane(Default::default(), cells) };
        for format in FORMATS {
            let file = read(&written(format, &universe, &notes)).unwrap();
            prop_assert_eq!(&file.universe, &universe, "{:?}", format);
            prop_assert_eq!(&file.notes, &notes, "{:?}", format);
        }
    }

    #[test]
    fn rules_grids_and_backgrounds_survive(universe in prop_oneof![sparse(any_rule()).boxed(), agars().boxed(), wicks().boxed()], generations in 0..60u64) {
        let universe = after(Cpu, &universe, generations);
        for format in &FORMATS[..2] {
            let bytes = written(*format, &universe, &Notes::default());
            prop_assert_eq!(&read(&bytes).unwrap().universe, &universe);
            // A program that knows nothing of backgrounds sees true cells, the disturbed ones among them.
            let body = read(String::from_utf8(bytes).unwrap().replace("#CAGARIUM", "#C").as_bytes()).unwrap().universe.cells;
            let view = Rect::default().grown(400);
            let true_cells = universe.true_cells(view).occupied();
            prop_assert!(body.crop(view).without(&true_cells).is_empty());
            prop_assert!(universe.cells.within(&true_cells).without(&body.occupied()).is_empty());
        }
    }
}

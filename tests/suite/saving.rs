//! What is saved can be opened again, here and in other programs, and a finished run is never thrown away.

use agarium::format::{self, Format, Notes, Target};
use agarium::universe::{Background, Cells, Point, Rect, Topology, Universe};
use serde_json::json;

use crate::cli::{agarium, last};
use crate::support::*;

fn text_of(format: Format, universe: &Universe) -> String {
    format.text_of(universe, &Notes::default()).unwrap()
}

/// What a program that knows nothing of backgrounds makes of a file.
fn seen_elsewhere(text: &str) -> Universe {
    universe(&text.replace("#CAGARIUM", "#C"))
}

fn tiled_blocks(side: i64) -> Universe {
    let blocks = format::parse("x = 3, y = 3\n2o$2o!").unwrap().place().unwrap();
    blocks.tiled_over(Topology::torus(Point::new(side, side))).unwrap()
}

/// Version 2 of the background lines. These texts must open in every later release.
#[test]
fn saved_backgrounds_of_version_two_open() {
    let endless = universe(
        "#CXRLE Pos=-1,-1 Gen=5\n#CAGARIUM version 2\n#CAGARIUM body unit\nx = 3, y = 2, rule = B3/S23:T3+1,2\no!\n",
    );
    assert!(endless.topology.is_plane() && endless.cells.is_empty() && endless.generation == 5u32.into());
    assert_eq!(endless.true_cells(Rect::new(29, -1, 4, 4)).occupied(), points(&[(29, -1), (32, -1), (31, 1)]));

    let background = "#CAGARIUM agar T3,3\n#CAGARIUM unit 0,0\n#CAGARIUM runs 2o$2o!";
    let whole = universe(&format!(
        "#CXRLE Pos=-3,-1 Gen=0\n#CAGARIUM version 2\n#CAGARIUM body board\n{background}\nx = 6, y = 3, rule = B3/S23:T6,3\no$2ob2o$2ob2o!\n"
    ));
    let in_parts = universe(&format!(
        "#CXRLE Pos=-3,-1 Gen=0\n#CAGARIUM version 2\n{background}\n#CAGARIUM part -3,-1 3,3\nx = 6, y = 3, rule = B3/S23:T6,3\no$2o$2o!\n"
    ));
    assert_eq!((whole.rule_name().as_str(), &whole.cells), ("B3/S23:T6,3", &points(&[(-3, -1)]).into()));
    assert_eq!((whole.true_cells(Rect::EVERYTHING).population(), &whole), (9, &in_parts));

    let counted = "[M2] (Agarium 0.2.0; level 4, 4 cells)\n#R B3/S23\n**$**$\n4 0 0 0 1\n";
    assert_eq!(cells(counted), points(&[(0, 1), (1, 1), (0, 2), (1, 2)]));
}

#[test]
fn a_tiled_board_keeps_its_background() {
    for side in [50, 300_000] {
        let board = Universe { cells: points(&[(7, 9), (24, 24)]).into(), ..tiled_blocks(side) };
        for format in [Format::Rle, Format::Macrocell] {
            let text = text_of(format, &board);
            assert!(text.len() < 100_000);
            assert_eq!(universe(&text), board);
            let seen = seen_elsewhere(&text).cells;
            let is_whole = side == 50 || format == Format::Macrocell;
            assert_eq!(seen == board.flattened().cells, is_whole);
            assert!(seen.without(&board.flattened().cells.occupied()).is_empty());

            // On another grid it is its true cells.
            let on =
                |grid: &str| format::parse(&text).unwrap().place_replacing(None, grid.parse().ok()).unwrap().universe;
            assert_eq!(on("").cells, board.flattened().cells);
            assert_eq!(on("P20,20").flattened().cells, board.true_cells(Rect::new(-10, -10, 20, 20)));
        }
    }
}

#[test]
fn other_programs_see_an_undisturbed_agar_as_its_torus() {
    for name in ["block agar", "herringbone agar", "zebra stripes"] {
        let torus = agarium::library::find(name).unwrap().draft().unwrap().place().unwrap().universe;
        assert_eq!(open(name).background_sample().as_ref(), Some(&torus));
        for format in [Format::Rle, Format::Macrocell] {
            let text = text_of(format, &open(name));
            assert_eq!((universe(&text), &seen_elsewhere(&text)), (open(name), &torus));
            let rule: agarium::rule::Rule = "HighLife".parse().unwrap();
            let changed =
                format::parse(&text).unwrap().place_replacing(Some(rule.clone()), Some(Topology::PLANE)).unwrap();
            assert_eq!(changed.universe, Universe { rule, ..open(name) });
        }
    }
    assert_eq!(Universe { cells: points(&[(0, 0)]).into(), ..open("block agar") }.background_sample(), None);
}

#[test]
fn other_programs_see_a_good_length_of_a_wick() {
    let beehive = universe("b2o$o2bo$b2o!").cells;
    for step in [Point::new(5, 0), Point::new(-2, -7), Point::new(5000, 30)] {
        let two_way = (Background::wick(&beehive, step).unwrap(), Cells::default());
        for (wick, cells) in [two_way, Background::one_way_wick(&beehive, step).unwrap()] {
            let endless = Universe { fill: wick.into(), cells, ..Universe::default() };
            let text = text_of(Format::Rle, &endless);
            assert!(text.contains("version 1"));
            assert_eq!(universe(&text), endless);

            let sample = endless.background_sample().unwrap();
            let length = sample.cells.bounds().unwrap().size().reach();
            assert!(length > 250 && length > 7 * step.reach(), "{step:?}");
            assert_eq!(
                after(agarium::engine::EngineKind::Cpu, &sample, 2).cells,
                sample.cells,
                "every beehive is whole"
            );
            assert!(sample.cells.without(&seen_elsewhere(&text).cells.occupied()).is_empty(), "{step:?}");
        }
    }
}

#[test]
fn a_generation_is_written_only_if_it_can_be_read_back() {
    let folder = tempfile::tempdir().unwrap();
    for (digits, status) in [(10_000, 0), (20_000, 2)] {
        std::fs::write(folder.path().join("old.rle"), format!("#CXRLE Gen={}\n2o$2o!", "9".repeat(digits))).unwrap();
        for name in ["a.rle", "a.mc", "a.cells", "a.lif"] {
            assert_eq!(agarium(folder.path(), &format!("run old.rle --gens 1 -o {name}")).status, status);
            let reopened = agarium(folder.path(), &format!("run {name} --gens 0")).lines.remove(0);
            assert_eq!(reopened["generation"].to_string(), format!("1{}", "0".repeat(10_000)));
        }
    }
}

#[test]
fn a_run_that_outgrows_its_format_is_reported_and_saved_beside() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out.v2.cells"), "kept").unwrap();
    let expected = last("run acorn --gens 1e5");
    for rescue in ["out.v2-generation-100000.mc", "out.v2-generation-100000-2.mc"] {
        let run = agarium(folder.path(), "run acorn --gens 1e5 -o out.v2.cells");
        assert!(run.status == 3 && run.errors.contains(rescue), "{}", run.errors);
        assert_eq!(run.lines[0]["population"], json!(633));
        assert_eq!(agarium(folder.path(), &format!("run {rescue} --gens 0")).lines[0]["bbox"], expected["bbox"]);
    }
    assert_eq!(std::fs::read(folder.path().join("out.v2.cells")).unwrap(), b"kept");

    let too_far = agarium(folder.path(), "run glider --gens 1e30 -o far.rle");
    assert!(too_far.status == 2 && too_far.errors.contains("coordinate limit"), "{}", too_far.errors);
    assert_eq!(too_far.lines[0]["population"], json!(5));
}

#[test]
fn a_rescue_has_a_name_of_its_own_however_long_the_generation() {
    let folder = tempfile::tempdir().unwrap();
    let target = Target::new(&folder.path().join("job.1.rle.gz")).unwrap();
    let block = Universe { generation: num_bigint::BigUint::from(10u32).pow(600), ..universe("2o$2o!") };
    for name in ["job.1-generation-1.00000e600.mc", "job.1-generation-1.00000e600-2.mc"] {
        let path = target.save_beside(&block, &Notes::default()).unwrap();
        assert_eq!(path, folder.path().join(name));
        assert_eq!(format::read_file(&path).unwrap().place().unwrap().universe, block);
    }
}

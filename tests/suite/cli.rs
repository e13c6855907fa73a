//! The program, as scripts use it.

use std::collections::HashSet;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};

pub struct Run {
    pub status: i32,
    pub lines: Vec<Value>,
    pub errors: String,
}

pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agarium"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let lines =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    Run { status: output.status.code().unwrap(), lines, errors: String::from_utf8(output.stderr).unwrap() }
}

pub fn agarium(folder: &Path, arguments: &str) -> Run {
    finish(command(folder, arguments).arg("--json"))
}

pub fn last(arguments: &str) -> Value {
    let mut run = agarium(&std::env::temp_dir(), arguments);
    assert_eq!(run.status, 0, "{}", run.errors);
    run.lines.pop().unwrap()
}

#[test]
fn run_reports_classic_results() {
    let report = last("run acorn --gens 5206 --engine cpu");
    assert_eq!(report["population"], 633);
    assert_eq!(report["rule"], "B3/S23");
    assert_eq!(report["engine"], "cpu");
    assert!(report.get("states").is_none());
    assert_eq!(last("run diehard --gens 130")["bbox"], Value::Null);
    assert_eq!(last("run xq4_456 --gens 2^4")["bbox"], json!([4, 4, 3, 3]));
    assert_eq!(last("run gosper-glider-gun --gens 3e30")["population"].to_string(), "500000000000000000000000000036");
    assert_eq!(last("run block-agar --tile 60000x60000 --gens 10")["population"], json!(1_600_000_000));
    assert_eq!(last("run --agar zebra-stripes --gens 5 --region=1000000000000,0,10,10")["population"], json!(50));
    assert_eq!(last("run harvester --endless --gens 0")["bbox"][0], json!(0));
}

#[test]
fn a_soup_is_the_same_on_every_engine() {
    let [gpu, cpu, reference] = ["gpu", "cpu", "reference"].map(|engine| {
        let report = last(&format!("run --soup 1100x37 --density 0.3 --seed 9 --gens 20 --engine {engine}"));
        (report["population"].clone(), report["bbox"].clone())
    });
    assert_eq!((&gpu, &cpu), (&reference, &reference));
}

#[test]
fn run_reads_standard_input_and_reports_every_k() {
    let run = finish(command(Path::new("."), "run - --gens 10 --every 4 --json").write_stdin("#CXRLE Gen=100\n3o!"));
    assert_eq!(run.lines.iter().map(|line| line["generation"].as_u64().unwrap()).collect::<Vec<_>>(), [104, 108, 110]);
}

#[test]
fn a_saved_endless_universe_goes_on_as_if_never_stopped() {
    let folder = tempfile::tempdir().unwrap();
    for start in [
        "baker --endless",
        "transers-fuse --endless",
        "blinker --agar period-3-agar",
        "--wick blinker --wick-step=4,1 --both-ways glider",
    ] {
        assert_eq!(agarium(folder.path(), &format!("run {start} --gens 500 -o half.rle.gz")).status, 0);
        agarium(folder.path(), "run half.rle.gz --gens 201 --region=-800,-800,1600,1600 -o resumed.mc");
        agarium(folder.path(), &format!("run {start} --gens 701 --region=-800,-800,1600,1600 -o straight.mc"));
        let [resumed, straight] =
            ["resumed.mc", "straight.mc"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
        assert!(resumed == straight, "{start}");
    }
}

#[test]
fn compare_passes_fails_and_says_when_it_sampled() {
    let agreed =
        json!({"equal": true, "generation": 100, "differing_cells": 0, "first_difference": null, "sampled": false});
    assert_eq!(last("compare --soup 500x40 --gens 100"), agreed);
    let planted = agarium(Path::new("."), "compare glider --gens 9 --engine hashlife --against cpu --plant=-4,7");
    assert_eq!((planted.status, &planted.lines[0]["first_difference"]), (1, &json!([-4, 7])));
    let sampled = last("compare --soup 12000x12000 --gens 3 --engine cpu");
    assert_eq!((&sampled["equal"], &sampled["sampled"]), (&json!(true), &json!(true)));
}

#[test]
fn bench_counts_only_the_cells_of_the_board() {
    let report = last("bench --soup 500x300 --gens 32 --engine gpu");
    let per_generation =
        report["cell_updates_per_second"].as_f64().unwrap() / report["generations_per_second"].as_f64().unwrap();
    assert_eq!(per_generation.round(), 150_000.0);
    assert!(report["adapter"].is_string());
    assert_eq!(last("bench acorn --engine hashlife")["cell_updates_per_second"], Value::Null);
}

#[test]
fn listings_list() {
    assert_eq!(last("patterns loaves diagonal")["id"], "baker");
    assert!(agarium(Path::new("."), "adapters").lines[0]["largest_board"][0].as_u64().unwrap() > 4096);
}

#[test]
fn bad_input_gets_status_two_and_its_cause_and_spares_the_output() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bad.rle"), "x = 1, y = 1\n\n?!").unwrap();
    let refusals = [
        ("bad.rle", "bad.rle: line 3"),
        ("nowhere.rle", "nowhere.rle: cannot open"),
        ("nowhere", "agarium patterns"),
        ("glider --rule B9/S", "9 neighbours"),
        ("glider --rule B36/S23", "cannot hold the rule"),
        ("glider --engine gpu --adapter none-such", "choose from"),
        ("--soup 0x5", "at least 1"),
        ("--soup 5x5 --density 2", "from 0 to 1"),
        ("--soup 5x5 --rule B3/S23:T6,6", "not 5 x 5"),
        ("--wick blinker --wick-step=0,0", "0,0"),
        ("preston-hexaglider --agar block-agar", "choose one with --rule"),
    ];
    let on_grids = [
        ("--soup 1000000x1000000 --engine gpu", "too large"),
        ("--soup 1000000x1000000 --engine cpu --memory 1GiB", "memory limit"),
        ("--soup 30000x30000 --engine reference", "too large"),
        ("--soup 1000000x1000000 --engine hashlife", "memory limit"),
    ];
    for (name, cases) in [("out.cells", &refusals[..]), ("out.rle", &on_grids)] {
        std::fs::write(folder.path().join(name), "kept").unwrap();
        for (arguments, cause) in cases {
            let run = agarium(folder.path(), &format!("run {arguments} --gens 1 -o {name}"));
            assert!(run.status == 2 && run.errors.contains(cause), "{arguments}: {} {}", run.status, run.errors);
            assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), "kept");
        }
    }
    assert_eq!(agarium(folder.path(), "run glider --gens 1 -o missing/out.rle").status, 2);
}

#[test]
fn running_out_of_memory_saves_the_universe_beside_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let run = agarium(folder.path(), "run r-pentomino --rule B12/S --gens 9000 --engine cpu --memory 1MB -o out.rle");
    assert!(run.status == 3 && run.errors.contains("--memory"), "{}", run.errors);
    let saved = folder.path().read_dir().unwrap().next().unwrap().unwrap().file_name().into_string().unwrap();
    let resumed = agarium(folder.path(), &format!("run {saved} --gens 0")).lines.remove(0);
    assert_eq!(
        resumed["population"],
        last(&format!("run r-pentomino --rule B12/S --gens {}", resumed["generation"]))["population"]
    );
}

#[test]
fn with_no_adapter_the_gpu_is_refused_and_auto_runs() {
    let without = |arguments| finish(command(Path::new("."), arguments).env("WGPU_BACKEND", "noop"));
    let refused = without("run glider --gens 1 --engine gpu --json");
    assert!(refused.status == 3 && refused.errors.contains("no usable graphics adapter"), "{}", refused.errors);
    assert!(refused.errors.contains("--engine cpu"), "{}", refused.errors);
    assert_eq!(without("run glider --gens 1 --json").status, 0);
}

#[test]
fn render_writes_pictures_and_animations() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, name, frames) in
        [("pulsar", "a.png", None), ("baker --endless --gens 100 --frames 3 --age", "b.apng", Some(3))]
    {
        command(folder.path(), &format!("render {arguments} --size 90x40 -o {name}")).assert().success();
        let reader = png::Decoder::new(std::io::BufReader::new(std::fs::File::open(folder.path().join(name)).unwrap()))
            .read_info()
            .unwrap();
        assert_eq!(
            (reader.info().size(), reader.info().animation_control.map(|control| control.num_frames)),
            ((90, 40), frames)
        );
    }
    for arguments in ["-o a.jpg", "-o a.png --size 9000x1", "-o missing/a.png"] {
        command(folder.path(), &format!("render glider {arguments}")).assert().code(2);
    }
}

#[test]
fn every_instruction_set_equals_the_reference() {
    let cases = [
        "--soup 500x70 --rule B3/S23:K500*+1,70 --engine cpu",
        "--soup 37x500 --rule B2-a/S12:P37,500 --engine cpu",
        "blinker --agar herringbone-agar --engine cpu",
        "--soup 500x70 --rule B3678/S34678 --engine cpu",
        "acorn --engine hashlife",
        "acorn --rule B03/S23 --engine hashlife",
    ];
    for (level, case) in ["baseline", "avx2"].into_iter().flat_map(|level| cases.map(|case| (level, case))) {
        command(Path::new("."), &format!("compare {case} --gens 70")).env("AGARIUM_SIMD", level).assert().success();
    }
}

#[test]
fn identify_hunt_and_parent_answer_in_json() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| agarium(folder.path(), arguments);
    assert_eq!(run("identify baker -o endless.rle").lines[0]["burn"]["leaves"], json!({"loaf": 1}));
    assert_eq!(
        run("run endless.rle --gens 4000").lines[0]["population"],
        last("run baker --endless --gens 4000")["population"]
    );
    assert_eq!(last("identify block --tile 3000x3000")["population"], json!(9_000_000));
    assert_eq!(
        last("identify acorn --gens 100"),
        json!({"kind": "unknown", "class": "V.F", "population": 7, "looked": 100})
    );

    let finds = run("hunt 4x12 --soups 3000 --min-period 5 -o finds").lines;
    let five = finds.iter().find(|find| find["period"] == json!(5)).unwrap();
    assert_eq!(run(&format!("identify {}", five["file"].as_str().unwrap())).lines[0]["period"], json!(5));
    assert_eq!(finds.last().unwrap()["agars"], json!(finds.len() - 1));

    assert_eq!(run("parent glider --gens 3 -o old.rle").lines[0]["result"], json!("found"));
    assert_eq!(run("run old.rle --gens 3").lines[0]["bbox"], json!([0, 0, 3, 3]));
    assert_eq!(run("parent xs1_1 --margin 0").lines[0]["result"], json!("none"));
}

#[test]
fn variations_run_compare_and_bench() {
    let report = last("run --soup 40x30 --rule Immigration --gens 5");
    assert_eq!(report["colours"][0].as_u64().unwrap() + report["colours"][1].as_u64().unwrap(), report["population"]);
    assert_eq!(last("run --soup 9x8x7 --rule Lerman3 --gens 0")["bbox"], json!([0, 0, 0, 9, 8, 7]));
    for soup in ["33x9x5", "70x9 --rule Immigration"] {
        assert_eq!(last(&format!("compare --soup {soup} --gens 9"))["equal"], json!(true));
    }
    let planted = agarium(Path::new("."), "compare --soup 9x8x7 --gens 0 --plant=2,3");
    assert_eq!((planted.status, &planted.lines[0]["first_difference"]), (1, &json!([2, 3, 0])));
    assert_eq!(last("bench --soup 8x8x8 --gens 4 --engine cpu")["workload"], json!("soup 8x8x8 Lerman2"));
}

#[test]
fn a_mistyped_command_is_named_and_shells_get_completions() {
    let run = finish(&mut command(Path::new("."), "rnu glider"));
    assert!(run.status == 2 && run.errors.contains("unrecognized subcommand 'rnu'"), "{}", run.errors);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = command(Path::new("."), &format!("completions {shell}")).output().unwrap().stdout;
        assert!(String::from_utf8(script).unwrap().contains("wick-step"));
    }
}

#[test]
fn a_background_keeps_its_files_generation() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let report = |arguments: &str| {
        let report = agarium(folder.path(), &format!("run {arguments}")).lines.remove(0);
        [&report["generation"], &report["population"]].map(|number| number.as_u64().unwrap())
    };
    write("odd.rle", "#CXRLE Pos=-3,-3 Gen=1\nx = 6, y = 6, rule = B013/S23:T6,6\n3obo$obob2o$ob4o$6o$b3obo$o3bo!");
    write("later.rle", "#CXRLE Pos=600,600 Gen=10\nx = 1, y = 1\no!");
    write("unit.rle", "#CXRLE Gen=1\nx = 3, y = 2, rule = B013/S23\n3o$o!");
    let region = "--region=-3,-3,6,6";
    assert_eq!(report("odd.rle --gens 3"), [4, 19]);
    assert_eq!(report(&format!("--agar odd.rle --gens 3 {region}")), [4, 19]);
    assert_eq!(report(&format!("odd.rle --tile 6x6 --gens 3 {region}")), [4, 19]);
    // The same cells are live, but in generation 13 it is the dead ones that differ from the vacuum.
    assert_eq!(report(&format!("later.rle --agar odd.rle --gens 3 {region}")), [13, 36 - 19]);
    let wick = "--wick unit.rle --wick-step=100,0 --gens 3";
    assert_eq!(report(&format!("{wick} --region=-20,-20,40,40")), report("unit.rle --gens 3"));
    let refused = agarium(folder.path(), &format!("run later.rle {wick}"));
    assert!(refused.status == 2 && refused.errors.contains("even generation"), "{}", refused.errors);
}

#[test]
fn tiling_an_endless_file_repeats_its_true_cells() {
    let wick = "#CAGARIUM version 1\n#CAGARIUM wick 3,0\n#CAGARIUM unit -1,0\n#CAGARIUM runs 2o$2o!\n\
                #CAGARIUM part 0,0 9,3\nx = 9, y = 3\no4b2obo$o4b2obo!";
    let agar = "#CAGARIUM version 1\n#CAGARIUM agar T3,3\n#CAGARIUM unit -1,-1\n#CAGARIUM runs 2o$2o!\n\
                #CAGARIUM part 0,0 9,3\nx = 9, y = 3\no4b2obo$o4b2obo!";
    for text in [wick, agar] {
        let run = finish(command(Path::new("."), "run - --tile 18x9 --gens 0 --json").write_stdin(text));
        assert_eq!(run.lines[0]["population"], json!(8 * 6), "{text}");
    }
}

#[test]
fn a_pattern_dies_under_b0_when_only_the_vacuum_is_left() {
    // AntiLife is Life with the colours swapped.
    assert_eq!(last("run diehard --rule AntiLife --gens 200")["died_at"], json!(130));
    for grid in ["", ":T20,20"] {
        let reports = agarium(Path::new("."), &format!("run acorn --rule B0123/S01{grid} --gens 88 --every 1")).lines;
        let first_empty = reports.iter().find(|report| report["population"] == json!(0)).unwrap();
        assert_eq!(last(&format!("run acorn --rule B0123/S01{grid} --gens 88"))["died_at"], first_empty["generation"]);
    }
}

fn report_on(text: &str, arguments: &str) -> Value {
    let mut run = finish(command(Path::new("."), &format!("run - {arguments} --json")).write_stdin(text));
    assert_eq!(run.status, 0, "{}", run.errors);
    run.lines.pop().unwrap()
}

#[test]
fn run_counts_each_state_and_under_history_only_live_cells_are_the_population() {
    let history = report_on("x = 5, y = 3, rule = LifeHistory\n4.D$3A!", "--gens 1");
    assert_eq!(history["states"], json!({"1": 3, "2": 2, "4": 1}));
    assert_eq!(history["population"], 3);
    assert_eq!(history["bbox"], json!([1, 0, 1, 3]));

    let generations = last("run star-wars-photon --gens 1e12");
    assert_eq!(generations["states"], json!({"1": 2, "2": 2, "3": 2}));
    assert_eq!(generations["population"], 6);
    assert_eq!(generations["bbox"], json!([1_000_000_000_000u64, 0, 3, 2]));

    let dead = last("run diehard --rule LifeHistory --gens 200");
    assert_eq!(dead["died_at"], 130);
    assert_eq!(dead["states"].as_object().unwrap().keys().collect::<Vec<_>>(), ["2"]);
}

#[test]
fn a_pattern_toggles_a_background_of_many_states() {
    // Over the photons `BA.`, a cell empties whatever is there, and takes its own state where nothing is.
    let toggled = report_on(
        "x = 3, y = 1\nABB!",
        "--wick brians-brain-photon --wick-step=3,0 --both-ways --gens 0 --region=0,0,3,1",
    );
    assert_eq!(toggled["states"], json!({"2": 1}));
    assert_eq!(toggled["bbox"], json!([2, 0, 1, 1]));

    // A Life agar takes on its pattern's History, and its live cells go as they would without.
    let marked = report_on("x = 3, y = 1, rule = LifeHistory\n3A!", "--agar block-agar --gens 40");
    assert_eq!(marked["rule"], "LifeHistory");
    assert_eq!(marked["population"], last("run blinker --agar block-agar --gens 40")["population"]);
}

#[test]
fn every_command_takes_the_families() {
    for rule in ["345/2/4", "LifeHistory", "LifeSuper", "LifeInvestigator"] {
        assert_eq!(last(&format!("compare --soup 70x30 --rule {rule} --gens 9 --engine cpu"))["equal"], true);
    }
    let planted = agarium(Path::new("."), "compare star-wars-photon --gens 0 --engine cpu --plant=0,0");
    assert_eq!(planted.status, 1);
    assert_eq!(last("run star-wars-cross-agar --tile 50x50 --gens 9")["states"], json!({"1": 500}));
    assert_eq!(last("identify star-wars-orbit")["period"], 12);
    assert_eq!(last("identify walled-gun")["period"], 30);
    assert_eq!(last("parent glider --rule LifeHistory")["result"], "found");
}

#[test]
fn render_gives_each_state_a_colour_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "render star-wars-photon --region=0,0,4,2 --size 80x40 --no-grid -o a.png";
    command(folder.path(), arguments).assert().success();
    let file = std::io::BufReader::new(std::fs::File::open(folder.path().join("a.png")).unwrap());
    let mut pixels = vec![0; 80 * 40 * 3];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let colours: HashSet<&[u8]> = [10, 30, 50, 70].into_iter().map(|x| &pixels[3 * (80 * 10 + x)..][..3]).collect();
    assert_eq!(colours.len(), 4);
}

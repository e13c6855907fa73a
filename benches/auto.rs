//! `auto` against the better of `cpu` and `hashlife`, whole process against whole process, on many kinds of job.
//! `cargo bench --bench auto -- WORD` runs those with WORD in their name.

mod timing;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use agarium::format::{Notes, Target};
use agarium::library;
use agarium::universe::{Cells, Point, Rect, Soup, Universe};

use self::timing::{Outcome, is_wanted, time};

/// `auto` should take no more than this many times the best, and this much more.
const ALLOWED_RATIO: f64 = 1.25;
const ALLOWED_DELAY: Duration = Duration::from_millis(10);

const JOBS: &[(&str, &str)] = &[
    ("acorn, briefly", "acorn --gens 1000"),
    ("acorn, far", "acorn --gens 1e9"),
    ("gun, every generation", "gosper-glider-gun --gens 1e5 --every 1"),
    ("gun, far", "gosper-glider-gun --gens 1e12"),
    ("small soup", "soup-256.rle --gens 1e5"),
    ("soup, briefly", "soup-2048.rle --gens 4000"),
    ("soup, to its ash", "soup-2048.rle --gens 1e5"),
    ("soup, far", "soup-1024.rle --gens 1e9"),
    ("scattered gliders", "gliders.mc --gens 1935"),
    ("scattered gliders, far", "gliders.mc --gens 1e9"),
    ("large torus", "--soup 8192x8192 --gens 4000"),
    ("torus, to its ash", "--soup 1000x1000 --gens 2e5"),
    ("torus, far", "--soup 300x300 --gens 1e12"),
    ("torus of pulsars", "pulsar --tile 3900x3900 --gens 1e9"),
    ("glider on a torus", "glider --rule Life:T101,103 --gens 1e12"),
    ("virus in an agar", "blinker --agar block-agar --gens 6000"),
    ("fuse, briefly", "baker --endless --gens 2e4"),
    ("fuse", "washerwoman --endless --gens 1e6"),
    ("fuse, far", "pi-fuse --endless --gens 1e12"),
    ("Day and Night", "--soup 1024x1024 --rule B3678/S34678 --gens 1e5"),
    ("Seeds", "acorn --rule B2/S --gens 3000"),
    ("Star Wars", "soup-256.rle --rule 345/2/4 --gens 8000"),
    ("History gun", "gosper-glider-gun --rule LifeHistory --gens 1e6"),
    ("History soup", "soup-1024.rle --rule LifeHistory --gens 3e4"),
    ("Immigration torus", "--soup 1024x1024 --rule Immigration --gens 1e5"),
    ("Langton's ant", "langtons-ant --gens 1e8"),
    ("Langton's loops", "langtons-loop --gens 1e5"),
    ("WireWorld", "wireworld-diodes --gens 1e9"),
];

fn write_patterns(folder: &Path) -> Outcome<()> {
    let save = |name: &str, cells: Cells| {
        Target::new(&folder.join(name))?.save(&Universe::plane(Default::default(), cells), &Notes::default())
    };
    for side in [256, 1024, 2048] {
        save(&format!("soup-{side}.rle"), Soup::new(0.5, 1)?.cells(Point::ZERO, Rect::new(0, 0, side, side)).into())?;
    }
    let glider = library::find("glider").ok_or("no glider")?.open()?.universe.cells.to_vec();
    let mut random = fastrand::Rng::with_seed(1);
    let mut gliders = Vec::new();
    for _ in 0..10_000 {
        let corner = Point::new(random.i64(0..10i64.pow(15)), random.i64(0..10i64.pow(15)));
        gliders.extend(glider.iter().map(|&(cell, state)| (corner + cell, state)));
    }
    Ok(save("gliders.mc", gliders.into_iter().collect())?)
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    write_patterns(folder.path())?;
    println!("{:<26}{:>12}{:>12}{:>12}", "job", "auto", "cpu", "hashlife");
    for (name, arguments) in JOBS.iter().filter(|(name, _)| is_wanted(name)) {
        let time_on = |engine: &str, limit: Duration| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_agarium"));
            command.current_dir(folder.path()).arg("run").args(arguments.split(' ')).args(["--engine", engine]);
            time(&mut command, limit)
        };
        let auto = time_on("auto", Duration::from_secs(60))?.ok_or("auto took over a minute")?;
        // An engine that is slower than `auto` is not waited for.
        let limit = auto.mul_f64(1.2) + ALLOWED_DELAY;
        let named = [time_on("cpu", limit)?, time_on("hashlife", limit)?];
        let best = named.into_iter().flatten().min().unwrap_or(auto);
        let verdict = if auto > best.mul_f64(ALLOWED_RATIO) + ALLOWED_DELAY { "too slow" } else { "" };
        let [cpu, hashlife] = named.map(|time| time.map_or("slower".into(), |time| format!("{time:.1?}")));
        println!("{name:<26}{auto:>12.1?}{cpu:>12}{hashlife:>12}{:>7.2}x {verdict}", auto.div_duration_f64(best));
    }
    Ok(())
}

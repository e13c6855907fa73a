//! Every job of the command line, on a board and on one with ten times its area. A job whose time grows by much more
//! than ten has a fault. `cargo bench --bench commands -- WORD` runs those with WORD in their name.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const SIDES: [u32; 2] = [1900, 6000];

/// In each, `S` is the side, `Z` the side of a cube of about that many cells, and `R` a tenth of the side.
const JOBS: &[(&str, &str)] = &[
    ("start-up", "run glider --gens 0"),
    ("soup", "run --soup SxS --density 0.37 --gens 0"),
    ("save RLE", "run --soup SxS --gens 30 -o a.rle"),
    ("load RLE", "run a.rle --gens 0"),
    ("save gzip", "run a.rle --gens 0 -o a.rle.gz"),
    ("load gzip", "run a.rle.gz --gens 0"),
    ("save macrocell", "run a.rle --gens 0 -o a.mc"),
    ("load macrocell", "run a.mc --gens 0"),
    ("save plaintext", "run a.rle --rule Life --gens 0 -o a.cells"),
    ("load plaintext", "run a.cells --gens 0"),
    ("save Life 1.06", "run a.rle --rule Life --gens 0 -o a.lif"),
    ("load Life 1.06", "run a.lif --gens 0"),
    ("tile and save", "run pulsar --tile SxS --gens 100 -o b.rle"),
    ("count every generation", "run --soup SxS --gens 200 --every 1"),
    ("torus", "run --soup SxS --gens 1000"),
    ("shifted torus", "run --soup SxS --rule Life:TS+7,S --gens 1000"),
    ("Klein bottle", "run --soup SxS --rule Life:KS*,S --gens 1000"),
    ("cross-surface", "run --soup SxS --rule Life:CS,S --gens 1000"),
    ("sphere", "run --soup SxS --rule Life:SS --gens 1000"),
    ("dead edges", "run --soup SxS --rule Life:PS,S --gens 1000"),
    ("cylinder", "run a.mc --rule Life:T0,S --gens 1000"),
    ("plane", "run a.mc --rule Life --gens 1000"),
    ("agar", "run a.cells --agar herringbone-agar --gens 1000"),
    ("B/S rule", "run --soup SxS --rule B36/S23 --gens 1000"),
    ("Hensel rule", "run --soup SxS --rule B3-jn/S23-a4i --gens 1000"),
    ("hexagonal rule", "run --soup SxS --rule B2/S34H --gens 1000"),
    ("B0 rule", "run --soup SxS --rule B017/S01 --gens 1000"),
    ("lopsided rule on a Klein bottle", "run --soup SxS --rule B2/S34H:KS*,S --gens 1000"),
    ("Immigration", "run --soup SxS --rule Immigration --gens 1000 -o c.rle"),
    ("load Immigration", "run c.rle --gens 0"),
    ("Immigration on the plane", "run c.rle --rule Immigration --gens 100"),
    ("three dimensions", "run --soup ZxZxZ --density 0.25 --gens 1000 -o d.rle"),
    ("load three dimensions", "run d.rle --gens 0"),
    ("HashLife", "run b.rle --rule Life --engine hashlife --gens 300"),
    ("long run", "run --soup RxR --gens 1e6"),
    ("find the death", "run --soup SxS --rule B/S3 --density 0.2 --gens 1e6"),
    ("compare two engines", "compare --soup SxS --engine cpu --against auto --gens 300"),
    ("compare with the reference", "compare --soup RxR --engine cpu --gens 300"),
    ("identify a torus", "identify --soup SxS"),
    ("identify on the plane", "identify a.mc --rule Life"),
    ("save ash", "run a.mc --rule Life --gens 50000 -o ash.mc"),
    ("census of ash", "identify ash.mc"),
    ("export a picture", "render a.mc -o a.png"),
    ("export an animation", "render a.mc --frames 10 -o a.gif"),
];

fn seconds(folder: &Path, job: &str, side: u32) -> f64 {
    let cube = f64::from(side).powf(2.0 / 3.0) as u32;
    let sized = |word: &str| match word.split_once(':').unwrap_or(("", word)) {
        ("", size) if size.len() <= 5 && size.contains('x') => {
            size.replace('S', &side.to_string()).replace('Z', &cube.to_string()).replace('R', &(side / 10).to_string())
        }
        ("", _) => word.into(),
        (rule, grid) => format!("{rule}:{}{}", &grid[..1], grid[1..].replace('S', &side.to_string())),
    };
    let (mut command, start) = (Command::new(env!("CARGO_BIN_EXE_agarium")), Instant::now());
    let status = command.current_dir(folder).args(job.split(' ').map(sized)).stdout(Stdio::null()).status();
    assert!(status.expect("the program starts").success(), "{job}");
    start.elapsed().as_secs_f64()
}

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folders = SIDES.map(|_| tempfile::tempdir().expect("there is room for files"));
    println!("{:<34}{:>9}²{:>9}²{:>8}", "seconds to", SIDES[0], SIDES[1], "growth");
    // Jobs that write a file are always run, since later ones read it.
    for (name, job) in JOBS.iter().filter(|(name, job)| name.contains(&word) || job.contains(" -o ")) {
        let [small, large] = [0, 1].map(|size| seconds(folders[size].path(), job, SIDES[size]));
        println!("{name:<34}{small:>10.3}{large:>10.3}{:>8.1}", large / small);
    }
}

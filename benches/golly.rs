//! Agarium against `bgolly`, whole process against whole process, on the same files.
//!
//! `GOLLY` names the folder with Golly's `Patterns` and `Rules`, if it is not Debian's. `cargo bench --bench golly -- WORD`
//! runs the races with WORD in their group's name or their file's.

mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use agarium::format::{Notes, Target};
use agarium::library;
use agarium::universe::{Point, Rect, Soup, Topology, Universe};

use self::timing::{Outcome, is_wanted, time};

/// Files of Golly's, each with the power of two that it is run to.
const HASHED: [(&str, u32); 3] =
    [("metapixel-galaxy.mc.gz", 20), ("metacatacryst.mc", 30), ("hashlife-oddity2.mc", 28)];
const TABLES: [(&str, u32); 7] = [
    ("primes.mc", 22),
    ("Langtons-Loops.rle", 30),
    ("LangtonsAnt_LLRR.rle", 19),
    ("Highway2074575.rle", 20),
    ("FibonacciSpiral.rle", 25),
    ("Goucher-replicator.mc.gz", 24),
    ("Devore-rep.rle", 23),
];

struct Races {
    golly: PathBuf,
    group: &'static str,
}

impl Races {
    /// Golly gets the better of `algorithms`, each with plenty of memory, and with and without one long step.
    fn race(&self, file: &Path, generations: u64, algorithms: &[&str]) -> Outcome<()> {
        let name = file.file_prefix().unwrap_or_default().to_string_lossy();
        if !is_wanted(&format!("{} {name}", self.group)) {
            return Ok(());
        }
        let count = generations.to_string();
        let rules = self.golly.join("Rules").join("");
        let mut theirs = Duration::from_secs(120);
        let mut best_algorithm = "neither";
        // The way that is likelier to be fast goes first, so that the other can be cut short.
        let mut steps = [&["-i", &count][..], &[]];
        if !generations.is_power_of_two() {
            steps.reverse();
        }
        for algorithm in algorithms {
            for step in steps {
                let mut golly = Command::new("bgolly");
                golly.args(["-q", "-q", "-M", "4000", "-a", algorithm, "-m", &count]).args(step);
                golly.arg("-s").arg(&rules).arg(file);
                if let Some(time) = time(&mut golly, theirs.mul_f64(1.2))?.filter(|&time| time < theirs) {
                    theirs = time;
                    best_algorithm = algorithm;
                }
            }
        }
        let mut agarium = Command::new(env!("CARGO_BIN_EXE_agarium"));
        agarium.arg("run").arg(file).args(["--gens", &count]).arg("--rules").arg(&rules);
        let ours = time(&mut agarium, Duration::from_secs(600))?.ok_or("agarium took too long")?;
        let ratio = theirs.div_duration_f64(ours);
        println!("{name:<20}{count:>12}{ours:>12.1?}{theirs:>12.1?} {best_algorithm:<17}{ratio:>7.2}x");
        Ok(())
    }

    /// Each release of Golly arranges its patterns differently.
    fn find(&self, name: &str) -> Outcome<PathBuf> {
        let mut files = walkdir::WalkDir::new(self.golly.join("Patterns")).into_iter().flatten();
        let file = files.find(|file| file.file_name() == name).ok_or_else(|| format!("Golly has no {name}"))?;
        Ok(file.into_path())
    }

    fn race_their_files(&self, files: &[(&str, u32)], algorithm: &str) -> Outcome<()> {
        for (name, power) in files {
            self.race(&self.find(name)?, 1 << power, &[algorithm])?;
        }
        Ok(())
    }
}

fn soup_on_plane(rule: &str, side: i64) -> Outcome<Universe> {
    Ok(Universe::plane(rule.parse()?, Soup::new(0.5, 1)?.cells(Point::ZERO, Rect::new(0, 0, side, side))))
}

fn main() -> Outcome<()> {
    if Command::new("bgolly").output().is_err() {
        println!("bgolly is not installed (Debian: golly), so nothing is timed.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let save = |name: &str, universe: &Universe| -> Outcome<PathBuf> {
        let target = Target::new(&folder.path().join(format!("{name}.rle")))?;
        target.save(universe, &Notes::default())?;
        Ok(target.path)
    };
    let golly = PathBuf::from(std::env::var_os("GOLLY").unwrap_or("/usr/share/golly".into()));
    let group = |group: &'static str| Races { golly: golly.clone(), group };
    println!("{:<20}{:>12}{:>12}{:>12}", "pattern", "generations", "agarium", "bgolly");

    let soup = save("soup-4096", &soup_on_plane("Life", 4096)?)?;
    for generations in [1024, 16_384] {
        group("life").race(&soup, generations, &["QuickLife"])?;
    }
    let ours = |name: &str| save(name, &library::find(name).ok_or("no such pattern")?.open()?.universe);
    for file in [ours("acorn")?, ours("gosper-glider-gun")?, group("life").find("breeder.lif")?] {
        for power in [3, 4, 5, 9] {
            group("life").race(&file, 10u64.pow(power), &["HashLife", "QuickLife"])?;
        }
    }
    group("life").race_their_files(&HASHED, "HashLife")?;

    group("families").race(&save("star-wars-1024", &soup_on_plane("345/2/4", 1024)?)?, 256, &["Generations"])?;
    let bosco = Universe::soup("Bosco".parse()?, Topology::torus(Point::new(2048, 2048)), Soup::new(0.5, 1)?)?;
    group("families").race(&save("bosco-2048", &bosco)?, 1000, &["Larger than Life"])?;
    group("tables").race_their_files(&TABLES, "RuleLoader")
}

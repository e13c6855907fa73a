//! Agarium against `bgolly`, whole process against whole process, on the same files.
//! `GOLLY_PATTERNS` names Golly's pattern folder, if it is not Debian's.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use agarium::format::{Notes, Target};
use agarium::library;
use agarium::universe::{Point, Rect, Soup, Universe};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The median time of a command, or `None` if it takes longer than `limit`.
fn time(command: &mut Command, limit: Duration) -> Outcome<Option<Duration>> {
    let (mut times, began) = (Vec::new(), Instant::now());
    while times.len() < 3 || (times.len() < 31 && began.elapsed() < Duration::from_millis(500)) {
        let (start, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn()?);
        match wait_timeout::ChildExt::wait_timeout(&mut child, limit)? {
            Some(status) if status.success() => times.push(start.elapsed()),
            Some(status) => return Err(format!("{command:?} ended with {status}").into()),
            None => return Ok(child.kill().and_then(|()| child.wait()).map(|_| None)?),
        }
    }
    times.sort_unstable();
    Ok(Some(times[times.len() / 2]))
}

/// Golly gets the better of `algorithms`, each with plenty of memory, and with and without one long step.
fn race(file: &Path, generations: u64, algorithms: &[&str]) -> Outcome<()> {
    let count = generations.to_string();
    let mut best = (Duration::from_secs(120), "neither");
    for (algorithm, step) in
        algorithms.iter().flat_map(|algorithm| [(algorithm, vec![]), (algorithm, vec!["-i", &count])])
    {
        let mut golly = Command::new("bgolly");
        golly.args(["-q", "-q", "-M", "4000", "-a", algorithm, "-m", &count]).args(step).arg(file);
        best = best.min((time(&mut golly, best.0.mul_f64(1.2))?.unwrap_or(Duration::MAX), algorithm));
    }
    let mut agarium = Command::new(env!("CARGO_BIN_EXE_agarium"));
    let ours = time(agarium.arg("run").arg(file).args(["--gens", &count]), Duration::from_secs(600))?
        .ok_or("agarium took too long")?;
    let (name, (theirs, algorithm)) = (file.file_prefix().unwrap_or_default().to_string_lossy(), best);
    println!(
        "{name:<20}{count:>12}{ours:>12.1?}{theirs:>12.1?} {algorithm:<10}{:>7.2}x",
        theirs.as_secs_f64() / ours.as_secs_f64()
    );
    Ok(())
}

fn main() -> Outcome<()> {
    if Command::new("bgolly").output().is_err() {
        println!("bgolly is not installed (Debian: golly), so nothing is timed.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let save = |name: &str, universe: &Universe| -> Outcome<PathBuf> {
        let target = Target::new(&folder.path().join(format!("{name}.rle")))?;
        Ok(target.save(universe, &Notes::default()).map(|()| target.path)?)
    };
    let theirs = PathBuf::from(std::env::var_os("GOLLY_PATTERNS").unwrap_or("/usr/share/golly/Patterns".into()));
    println!("{:<20}{:>12}{:>12}{:>12}", "pattern", "generations", "agarium", "bgolly");

    let soup = save(
        "soup-4096",
        &Universe::plane(Default::default(), Soup::new(0.5, 1)?.cells(Point::ZERO, Rect::new(0, 0, 4096, 4096))),
    )?;
    [1024, 16_384].into_iter().try_for_each(|generations| race(&soup, generations, &["QuickLife"]))?;
    let ours = |name: &str| save(name, &library::find(name).ok_or("no such pattern")?.open()?.universe);
    for file in [ours("acorn")?, ours("gosper-glider-gun")?, theirs.join("Life/Breeders/breeder.lif")] {
        (3..=9).try_for_each(|power| race(&file, 10u64.pow(power), &["HashLife", "QuickLife"]))?;
    }
    for (name, power) in [("metapixel-galaxy.mc.gz", 20), ("metacatacryst.mc", 30), ("hashlife-oddity2.mc", 28)] {
        race(&theirs.join("HashLife").join(name), 1 << power, &["HashLife"])?;
    }
    Ok(())
}

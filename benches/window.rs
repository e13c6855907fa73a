//! What the window asks of its session, from the command to the picture, on a board and on one with ten times its area.

use std::time::{Duration, Instant};

use agarium::engine::{EngineKind, Resources, unfolded};
use agarium::render::{Camera, Follow};
use agarium::session::editing::{random_fill, stroke, tiled, turning};
use agarium::session::{Command, Metadata, Session, View};
use agarium::universe::{Blend, Orientation, Pattern, Point, Rect, Soup, Symmetry, Topology, Universe};
use agarium::{Result, library};

const SIDES: [i64; 2] = [5200, 16_400];

/// Obeys a command, and waits for the picture of its result.
fn seconds(session: &mut Session, command: Command) -> f64 {
    let start = Instant::now();
    session.send(command);
    loop {
        let news = session.news(Duration::from_secs(1));
        assert!(news.notices.is_empty(), "{:?}", news.notices);
        if news.is_current && news.status.seek.is_none() {
            return start.elapsed().as_secs_f64();
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}

fn jobs(side: i64) -> Result<Vec<(&'static str, Command)>> {
    let (topology, soup) = (Topology::torus(Point::new(side, side)), Soup::new(0.37, 5)?);
    let half = Rect::new(-side / 4 - 3, -side / 4 + 5, side / 2, side / 2);
    let look = |zoom: f64| {
        let camera = Camera { zoom, ..Camera::new([1920.0, 1080.0]) };
        Command::Look(View { camera, follow: Follow::Nothing, minimap: true })
    };
    let gun = library::find("gosper glider gun").expect("the library has it").open()?;
    let guns = tiled(&gun.universe.cells, gun.frame.grown(3), Point::new(side / 84, side / 30), 1)?.0;
    let turn = move |engine: &mut dyn agarium::engine::Engine| {
        let cells = unfolded(engine, half)?;
        Ok(vec![(cells.clone(), Blend::AndNot), (cells.transformed(turning(half, Orientation::CLOCKWISE)), Blend::Or)])
    };
    let plane = |old: Universe| Ok(old.regridded(Topology::PLANE)?.0);
    Ok(vec![
        (
            "open a soup",
            Command::Open(Box::new(Universe::soup(Default::default(), topology, soup)?), Metadata::default()),
        ),
        ("draw it whole", look(1000.0 / side as f64)),
        ("draw it at 1:1", look(1.0)),
        ("run 100 generations", Command::Forward(100)),
        ("paint a stroke", Command::Edit(vec![(stroke(Point::ZERO, Point::new(700, 300), 3), Blend::Or)])),
        ("invert a quarter", Command::Edit(vec![(Pattern::filled(half), Blend::Xor)])),
        ("fill a quarter", Command::EditWith(Box::new(move |_| random_fill(half, soup, Symmetry::QuarterTurn)))),
        ("turn a quarter", Command::EditWith(Box::new(turn))),
        ("paste tiled guns", Command::Edit(vec![(guns, Blend::Or)])),
        ("undo", Command::Undo),
        ("redo", Command::Redo),
        ("go back a generation", Command::Back(1)),
        ("change the grid", Command::Transform(Box::new(plane))),
        ("change the engine", Command::SetEngine(EngineKind::Cpu)),
        ("start comparing", Command::Compare(Some(EngineKind::Reference))),
        ("reset", Command::Reset),
    ])
}

fn main() -> Result<()> {
    let [small, large] = SIDES.map(|side| -> Result<Vec<(&str, f64)>> {
        let mut session =
            Session::start(Universe::default(), Metadata::default(), EngineKind::Auto, Resources::default(), || ())?;
        Ok(jobs(side)?.into_iter().map(|(name, command)| (name, seconds(&mut session, command))).collect())
    });
    println!("{:<34}{:>9}²{:>9}²{:>8}", "seconds to", SIDES[0], SIDES[1], "growth");
    for ((name, small), (_, large)) in small?.into_iter().zip(large?) {
        println!("{name:<34}{small:>10.3}{large:>10.3}{:>8.1}", large / small);
    }
    Ok(())
}

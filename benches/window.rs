//! What the window asks of its session, from the command to the picture, on a board and on one with ten times its area.

use std::time::{Duration, Instant};

use agarium::Result;
use agarium::engine::{EngineKind, Resources};
use agarium::render::{Camera, Follow};
use agarium::session::{Command, Edit, Metadata, Session, View};
use agarium::universe::{Orientation, Point, Rect, Soup, Symmetry, Topology, Universe};

const SMALL_SIDE: i64 = 5200;
const LARGE_SIDE: i64 = 16_400;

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

/// Each job's name and its command, for a board of this side.
fn jobs(side: i64) -> Result<Vec<(&'static str, Command)>> {
    let soup = Soup::new(0.37, 5)?;
    let board = Universe::soup(Default::default(), Topology::torus(Point::new(side, side)), soup)?;
    // It is not aligned with tiles or leaves.
    let rect = Rect::new(-side / 4 - 3, -side / 4 + 5, side / 2, side / 2);
    let unit = Rect::sized(rect.min, Point::new(42, 15));
    let look = |zoom: f64| {
        let camera = Camera { zoom, ..Camera::new([1920.0, 1080.0]) };
        Command::Look(View { camera, follow: Follow::Nothing, minimap: true, theme: Default::default() })
    };
    let paint = Edit::Paint { from: Point::ZERO, to: Point::new(700, 300), brush: 3, state: 1 };
    let fill = Edit::RandomFill { rect, soup, symmetry: Symmetry::QuarterTurn, state: 1 };
    let tile = Edit::Tile { rect: unit, copies: Point::new(side / 84, side / 30), row_offset: 1 };
    Ok(vec![
        ("open a soup", Command::Open(Box::new(board), Metadata::default())),
        ("draw it whole", look(1000.0 / side as f64)),
        ("draw it at 1:1", look(1.0)),
        ("run 100 generations", Command::Forward(100)),
        ("paint a stroke", Command::Edit(paint)),
        ("invert a quarter", Command::Edit(Edit::Invert { rect, state: 1 })),
        ("fill a quarter", Command::Edit(fill)),
        ("turn a quarter", Command::Edit(Edit::Turn { rect, orientation: Orientation::CLOCKWISE })),
        ("tile a quarter", Command::Edit(tile)),
        ("undo", Command::Undo),
        ("redo", Command::Redo),
        ("go back a generation", Command::Back(1)),
        ("change the grid", Command::Edit(Edit::SetGrid(Topology::PLANE))),
        ("change the engine", Command::SetEngine(EngineKind::Cpu)),
        ("start comparing", Command::Compare(Some(EngineKind::Reference))),
        ("reset", Command::Reset),
    ])
}

struct Timing {
    name: &'static str,
    seconds: f64,
}

fn time_jobs(side: i64) -> Result<Vec<Timing>> {
    let mut session =
        Session::start(Universe::default(), Metadata::default(), EngineKind::Auto, Resources::default(), || ())?;
    let time = |(name, command)| Timing { name, seconds: seconds(&mut session, command) };
    Ok(jobs(side)?.into_iter().map(time).collect())
}

fn main() -> Result<()> {
    let small_board = time_jobs(SMALL_SIDE)?;
    let large_board = time_jobs(LARGE_SIDE)?;
    println!("{:<34}{SMALL_SIDE:>9}²{LARGE_SIDE:>9}²{:>8}", "seconds to", "growth");
    for (small, large) in small_board.iter().zip(&large_board) {
        let growth = large.seconds / small.seconds;
        println!("{:<34}{:>10.3}{:>10.3}{growth:>8.1}", small.name, small.seconds, large.seconds);
    }
    Ok(())
}

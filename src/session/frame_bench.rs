//! The window's frame loop, off screen: how smooth it is at full speed, and what it costs the run.

use std::time::{Duration, Instant};

use num_traits::ToPrimitive;

use super::{Command, Metadata, Notice, PATIENCE, Session, Speed, View};
use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::render::export::Canvas;
use crate::render::{Camera, Follow, Look};
use crate::universe::Universe;

/// A 60 Hz display's frame.
const FRAME: Duration = Duration::from_micros(16_667);
const WARM_UP_PICTURES: usize = 10;
const FRAMES: usize = 120;

pub struct FrameTimes {
    pub engine: EngineKind,
    pub generations: u64,
    pub seconds: f64,
    pub cell_updates: Option<f64>,
    /// From the start of a frame until the GPU has drawn it, shortest first.
    pub frames: Vec<Duration>,
    /// How many of them showed a new picture.
    pub pictures: usize,
}

impl FrameTimes {
    /// The time within which this percentage of the frames were drawn.
    pub fn frame_milliseconds(&self, percent: usize) -> f64 {
        1000.0 * self.frames[(self.frames.len() - 1) * percent / 100].as_secs_f64()
    }
}

/// Runs `universe` at full speed under a camera that stands still, drawing 60 frames a second.
pub fn measure_frames(
    universe: &Universe,
    kind: EngineKind,
    resources: &Resources,
    camera: Camera,
) -> Result<FrameTimes> {
    let gpu = resources.gpu.open()?;
    if gpu.serves_threads() {
        gpu.share_with_frames();
    }
    let mut canvas = Canvas::new(&gpu, camera.size.map(|side| side as u32))?;
    let mut session = Session::start(universe.clone(), Metadata::default(), kind, resources.clone(), || {})?;
    session.send(Command::Look(View { camera, follow: Follow::Nothing, minimap: false, theme: Look::default().theme }));
    session.send(Command::SetSpeed(Speed::FULL));
    session.send(Command::Run(true));

    let mut frames = Vec::new();
    // The status that came with each new picture.
    let mut statuses = Vec::new();
    while frames.len() < FRAMES || statuses.len() < WARM_UP_PICTURES + 2 {
        let began = Instant::now();
        let mut news = session.news(PATIENCE);
        if let Some(Notice::Fault(error)) = news.notices.pop() {
            return Err(error);
        }
        let commands = canvas.draw(news.picture.as_ref(), &camera, &Look::default())?;
        gpu.wait(&commands.submit()?)?;
        if news.picture.is_some() {
            statuses.push(news.status);
        }
        if statuses.len() >= WARM_UP_PICTURES {
            frames.push(began.elapsed());
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    frames.sort_unstable();
    let first = &statuses[WARM_UP_PICTURES - 1];
    let last = &statuses[statuses.len() - 1];
    Ok(FrameTimes {
        engine: last.engine,
        generations: (&last.shape.generation - &first.shape.generation).to_u64().unwrap_or(u64::MAX),
        seconds: (last.age - first.age).as_secs_f64(),
        cell_updates: (last.engine != EngineKind::Hashlife).then_some(last.cell_updates - first.cell_updates),
        frames,
        pictures: statuses.len() - WARM_UP_PICTURES,
    })
}

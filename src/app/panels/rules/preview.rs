//! A small universe that runs on a thread of its own, to show what a rule is like.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::Result;
use crate::app::jobs::{Job, Reporter};
use crate::app::rulebook::RuleAndGrid;
use crate::app::scene::Scene;
use crate::app::thumbnail::Thumbnail;
use crate::engine::{EngineKind, Resources};
use crate::library;
use crate::render::Theme;
use crate::rule::Rule;
use crate::universe::{Point, Rect, Soup, Topology, Universe};

/// The side of its picture, in points.
pub const SIDE: i64 = 96;
const FRAME: Duration = Duration::from_millis(100);
/// After this many generations it starts again.
const LIFETIME: u32 = 200;
/// A universe that has stopped changing is shown for this many more.
const STILL_FRAMES: u32 = 10;

enum Report {
    Loaded(Result<Rule>),
    Picture(Thumbnail),
}

/// Dropping it stops the thread.
pub struct Preview {
    job: Job<Report>,
    /// `None` until it has been loaded.
    pub rule: Option<Result<Rule>>,
    pub picture: Option<Thumbnail>,
}

impl Preview {
    pub fn start(name: &str, scene: &Scene) -> Self {
        let name = name.to_owned();
        let folders = scene.services.rule_folders.clone();
        let context = scene.services.context.clone();
        let theme = scene.theme();
        let job = scene.services.jobs.stream(move |reporter| {
            let rule = RuleAndGrid::find(&name, &folders).map(|found| found.rule);
            reporter.report(Report::Loaded(rule.clone()));
            if let Ok(rule) = rule
                && let Err(error) = play(&rule, theme, &context, reporter)
            {
                log::warn!("{name} has no preview: {error}");
            }
        });
        Self { job, rule: None, picture: None }
    }

    pub fn collect(&mut self) {
        while let Some(report) = self.job.poll() {
            match report {
                Report::Loaded(rule) => self.rule = Some(rule),
                Report::Picture(picture) => self.picture = Some(picture),
            }
        }
    }
}

/// Goes on until it is cancelled.
fn play(rule: &Rule, theme: Theme, context: &egui::Context, reporter: &Reporter<Report>) -> Result<()> {
    let classic = classic_of(rule);
    for seed in 1.. {
        let start = classic.clone().map_or_else(|| soup(rule, seed), Ok)?;
        let rect = part_to_show(&start);
        let mut engine = Resources::default().start(EngineKind::Cpu, &start)?;
        let mut shown = start;
        let mut still_frames = 0;
        for _ in 0..LIFETIME {
            reporter.report(Report::Picture(Thumbnail::new(context, &shown, rect, SIDE as u32, theme)));
            wait_for_the_next_frame();
            if reporter.control.is_cancelled() {
                return Ok(());
            }
            // Every other generation of such a rule is a negative, which would flash.
            engine.advance(if rule.alternates() { 2 } else { 1 })?;
            let next = engine.snapshot(rect)?;
            still_frames = if next.cells == shown.cells { still_frames + 1 } else { 0 };
            if still_frames == STILL_FRAMES {
                break;
            }
            shown = next;
        }
    }
    Ok(())
}

/// All previews keep to one clock, so that the window draws one frame for them all.
fn wait_for_the_next_frame() {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let into_frame = EPOCH.elapsed().as_micros() % FRAME.as_micros();
    std::thread::sleep(FRAME - Duration::from_micros(into_frame as u64));
}

/// Most tables are made for particular patterns, and do nothing of interest with a soup.
fn classic_of(rule: &Rule) -> Option<Universe> {
    let name = &rule.file()?.name;
    let mut drafts = library::built_in().iter().filter_map(|entry| entry.draft().ok());
    // The user's own file of that name may stand in for the built-in one.
    let own = drafts.find(|draft| draft.rule().is_ok_and(|own| own.to_string() == *name))?;
    Some(own.place_replacing(Some(rule.clone()), None).ok()?.universe)
}

/// A rule of range 1 is shown at two points a cell, growing from a patch. A wider one needs all the room.
fn soup(rule: &Rule, seed: u64) -> Result<Universe> {
    let soup = Soup::new(0.5, seed)?;
    if rule.range() > 1 {
        return Universe::soup(rule.clone(), Topology::torus(Point::new(SIDE, SIDE)), soup);
    }
    let topology = Topology::torus(Point::new(SIDE / 2, SIDE / 2));
    let patch = topology.board().grown(-SIDE / 12);
    let cells = if rule.file().is_some() {
        soup.cells_in_all_states(rule, patch)
    } else {
        soup.cells_for(rule, patch.min, patch)
    };
    Ok(Universe { topology, ..Universe::plane(rule.clone(), cells) })
}

fn part_to_show(start: &Universe) -> Rect {
    if start.topology.is_finite() {
        return start.topology.board();
    }
    let bounds = start.cells.bounds().unwrap_or_default();
    Rect::square(bounds.centre(), 0).grown((bounds.size().reach() / 2 + 1).max(SIDE / 4))
}

//! The self-test's benchmarks. They are those of `agarium bench`, and each shape of the step is timed too.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Line, Tester};
use crate::engine::EngineKind;
use crate::engine::bench::{DENSE_GENERATIONS, Measurement, Workload, measure};
use crate::engine::gpu::{Shape, Tuning};
use crate::error::Result;
use crate::render::Camera;
use crate::rule::Rule;
use crate::session::frame_bench::measure_frames;
use crate::suites::{measure_hunt, open};
use crate::units::rate;

/// A board is left out if the one before it suggests that a run would take longer than this.
const LONGEST_RUN_SECONDS: f64 = 1.0;

fn timing(name: impl Into<String>, words: String, figures: Value) -> Line {
    Line::Timing { name: name.into(), words, figures: figures.as_object().cloned().unwrap_or_default() }
}

fn shape_of(measured: &Measurement) -> String {
    measured.shape.map(|shape| shape.to_string()).unwrap_or_default()
}

impl Tester<'_> {
    /// A benchmark that cannot be run is a failed check.
    fn time(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<()>) {
        if !self.is_cancelled
            && let Err(error) = run(self)
        {
            self.check(name, |_| Err(error));
        }
    }

    pub(super) fn time_everything(&mut self) {
        self.time("timing soups", Self::time_soups);
        self.time("timing many states", Self::time_families);
        self.time("timing Larger than Life", Self::time_ranged);
        self.time("timing a fuse", Self::time_fuse);
        self.time("timing the hunt", Self::time_hunt);
    }

    fn time_soups(&mut self) -> Result<()> {
        // The largest so far, and its cell updates a second.
        let mut largest: Option<Workload> = None;
        let mut speed = f64::INFINITY;
        for &side in self.sized(&[4096, 16_384, 65_536][..], &[1024]) {
            let workload = Workload::dense(side, Default::default())?;
            let updates = (side * side) as f64 * DENSE_GENERATIONS as f64;
            let is_too_slow = updates / speed > LONGEST_RUN_SECONDS;
            if is_too_slow || side > self.largest_board() || self.is_cancelled {
                self.say(timing(workload.name, "left out, as too large for this GPU".into(), json!({})));
                continue;
            }
            let measured = measure(&workload, EngineKind::Gpu, &self.resources)?;
            speed = measured.cell_updates_per_second().unwrap_or(0.0);
            let words = format!("{} cell updates/s, in the shape {}", rate(speed), shape_of(&measured));
            let figures = json!({"cell_updates_per_second": speed, "shape": shape_of(&measured)});
            self.say(timing(&workload.name, words, figures));
            self.time_shapes(&workload, side)?;
            largest = Some(workload);
        }
        match largest {
            Some(workload) if self.gpu.serves_threads() && !self.is_cancelled => self.time_view(&workload, speed),
            _ => Ok(()),
        }
    }

    /// One run in each shape.
    fn time_shapes(&mut self, workload: &Workload, side: i64) -> Result<()> {
        let generations = self.sized(workload.generations / 2, 128);
        let mut words = Vec::new();
        let mut speeds = serde_json::Map::new();
        for shape in Shape::ALL {
            let mut engine = workload.prepare(EngineKind::Gpu, &self.tuned(Tuning::Fixed(shape)))?;
            engine.advance(generations / 2)?;
            let began = Instant::now();
            engine.advance(generations)?;
            let speed = (side * side) as f64 * generations as f64 / began.elapsed().as_secs_f64();
            words.push(format!("{shape} {}", rate(speed)));
            speeds.insert(shape.to_string(), json!(speed));
        }
        self.say(timing(format!("{}, by shape", workload.name), words.join("; "), json!({"shapes": speeds})));
        Ok(())
    }

    /// The same run while frames are drawn of it.
    fn time_view(&mut self, workload: &Workload, headless_speed: f64) -> Result<()> {
        let camera = Camera::framing(&workload.universe, self.sized([1920.0, 1080.0], [480.0, 270.0]));
        let times = measure_frames(&workload.universe, EngineKind::Gpu, &self.resources, camera)?;
        let share = times.cell_updates.unwrap_or(0.0) / times.seconds / headless_speed;
        let pictures = times.pictures as f64 / times.seconds;
        let slow_frame = times.frame_milliseconds(99);
        let words = format!(
            "{:.0}% of that rate, {pictures:.0} pictures a second, 99% of frames within {slow_frame:.1} ms",
            100.0 * share
        );
        let figures = json!({"share_of_headless": share, "pictures_per_second": pictures, "frame_ms_99": slow_frame});
        self.say(timing(format!("{}, in view", workload.name), words, figures));
        Ok(())
    }

    /// Each family is timed beside its two-state base, on one board.
    fn time_families(&mut self) -> Result<()> {
        let side = self.sized(8192, 512).min(self.largest_board() / 2);
        let generations = self.sized(256, 32);
        for &name in self.sized(&["345/2/4", "LifeHistory"][..], &["345/2/4"]) {
            let rule: Rule = name.parse()?;
            let base = rule.base().copied().unwrap_or_default();
            let speed_of = |rule: Rule| -> Result<f64> {
                let workload = Workload { generations, ..Workload::dense(side, rule)? };
                Ok(measure(&workload, EngineKind::Gpu, &self.resources)?.cell_updates_per_second().unwrap_or(0.0))
            };
            let speed = speed_of(rule)?;
            let share = speed / speed_of(base.into())?;
            let words = format!("{} cell updates/s, {:.0}% of {base}", rate(speed), 100.0 * share);
            let figures = json!({"cell_updates_per_second": speed, "share_of_base": share});
            self.say(timing(format!("soup {side}x{side} {name}"), words, figures));
        }
        Ok(())
    }

    fn time_ranged(&mut self) -> Result<()> {
        let side = self.sized(8192, 512).min(self.largest_board() / 2);
        let workload = Workload { generations: self.sized(256, 8), ..Workload::dense(side, "Bosco".parse()?)? };
        let speed = measure(&workload, EngineKind::Gpu, &self.resources)?.cell_updates_per_second().unwrap_or(0.0);
        let words = format!("{} cell updates/s", rate(speed));
        self.say(timing(format!("soup {side}x{side} Bosco's rule"), words, json!({"cell_updates_per_second": speed})));
        Ok(())
    }

    fn time_fuse(&mut self) -> Result<()> {
        let workload = Workload {
            name: "diagonal fuse".into(),
            universe: open("diagonal fuse")?,
            lead: self.sized(10_000, 1000),
            generations: self.sized(45_000, 900),
        };
        let measured = measure(&workload, EngineKind::Gpu, &self.resources)?;
        let speed = measured.generations_per_second();
        let words = format!("{} generations/s, in the shape {}", rate(speed), shape_of(&measured));
        self.say(timing(workload.name, words, json!({"generations_per_second": speed, "shape": shape_of(&measured)})));
        Ok(())
    }

    fn time_hunt(&mut self) -> Result<()> {
        let (hunt, seconds) = measure_hunt(EngineKind::Gpu, &self.resources)?;
        let speed = hunt.totals().soups as f64 / seconds;
        self.say(timing("hunt 8x8", format!("{} soups/s", rate(speed)), json!({"soups_per_second": speed})));
        Ok(())
    }
}

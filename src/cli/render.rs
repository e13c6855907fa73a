//! `agarium render`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use num_bigint::BigUint;

use super::input::Input;
use super::progress::Progress;
use super::values;
use super::{Exit, Hardware, Outcome};
use crate::engine::EngineKind;
use crate::render::export::{self, Export, MAX_FRAMES};
use crate::render::{Camera, Follow, Look, Theme};
use crate::units::parse_generations;
use crate::universe::{Point, Rect};

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    /// The whole pattern or disturbance
    All,
    /// A wick's burning end
    Fuse,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    input: Input,
    /// A .png, or an animated .gif, .apng or .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Generations to run before the first frame
    #[arg(long, value_name = "N", value_parser = parse_generations, default_value = "0")]
    gens: BigUint,
    /// In pixels
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "800x600")]
    size: Point,
    /// The cells to show [default: all that there is to see]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// [default: 1 for .png, 60 for .gif and .apng]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    frames: Option<u32>,
    /// Generations from one frame to the next
    #[arg(long, value_name = "K", default_value_t = 1)]
    every: u64,
    /// Frames a second
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=50))]
    fps: u16,
    /// Keep this in view [default: a fuse's burning end, else nothing]
    #[arg(long, value_enum)]
    follow: Option<Subject>,
    /// Move the camera by DX,DY every P generations
    #[arg(long, value_name = "DX,DY,P", value_parser = values::drift, allow_hyphen_values = true, conflicts_with = "follow")]
    drift: Option<Follow>,
    #[arg(long, value_enum, default_value_t)]
    theme: Theme,
    /// Colour by age, with fading trails
    #[arg(long)]
    age: bool,
    /// Show an agar or wick as brightly as what differs from it
    #[arg(long)]
    no_dim: bool,
    /// Leave out the grid lines
    #[arg(long)]
    no_grid: bool,
    #[arg(long, value_enum, default_value_t)]
    engine: EngineKind,
    #[command(flatten)]
    hardware: Hardware,
}

impl Render {
    pub fn execute(&self) -> Outcome {
        let is_png = Export::extension(&self.output)? == "png";
        let frames = self.frames.unwrap_or(if is_png { 1 } else { 60 });
        let size = export::checked_size(self.size)?.map(f64::from);
        crate::format::check_writable(&self.output)?;
        let universe = self.input.load_to_write(Some(&self.output))?.universe;
        let resources = self.hardware.resources();
        let gpu = resources.gpu.open()?;
        let mut engine = resources.start(self.engine, &universe)?;
        let first_frame = &universe.generation + &self.gens;
        Progress::new(engine.generation(), &self.gens)
            .advance(&mut *engine, &first_frame)
            .map_err(Exit::while_running)?;

        let follow = self.drift.unwrap_or(match self.follow {
            Some(Subject::All) => Follow::Everything,
            Some(Subject::Fuse) => Follow::BurningEnd,
            None if self.region.is_some() => Follow::Nothing,
            None => Follow::for_opening(&universe),
        });
        let subject = if follow == Follow::BurningEnd {
            engine.burning_end()?.map(|end| Rect::square(end, 1))
        } else {
            engine.census()?.allowed_bounds()
        };
        let subject = subject.and_then(|subject| subject.intersection(Rect::ALLOWED));
        let mut camera = Camera::around(&universe, subject, size);
        if let Some(region) = self.region {
            camera.fill_with(region);
        }
        let look = Look {
            theme: self.theme,
            grid_lines: !self.no_grid,
            dim_background: !self.no_dim,
            ageing: self.age,
            ..Look::default()
        };
        let export = Export {
            path: self.output.clone(),
            camera,
            follow,
            look,
            viewpoint: Default::default(),
            frames,
            generations_per_frame: self.every,
            frames_per_second: self.fps,
        };
        export.write(&mut *engine, &gpu, &mut |_| true).map_err(Exit::while_running)
    }
}

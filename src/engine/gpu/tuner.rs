//! Choosing the shape of the step. No shape is best on every GPU or for every size of work, so they are timed.

use std::time::Duration;

use foldhash::HashMap;

use super::shaders::StepSpec;
use super::{Check, Gpu, GpuSource, Layout, Shape, Tuning, WorkSize};
use crate::error::Result;
use crate::rule::circuit::Gates;

const NVIDIA: u32 = 0x10de;
/// A run that is shorter than this is not worth compiling other shapes for.
const WORTH_TUNING: Duration = Duration::from_millis(250);

/// Compiles a shape and tries it against the CPU.
pub type Verify = fn(&GpuSource, StepSpec, Shape) -> Result<()>;

pub struct Tuner {
    source: GpuSource,
    gpu: Gpu,
    pub spec: StepSpec,
    verify: Verify,
    /// The shape in use. It has been verified.
    pub shape: Shape,
    /// What the profile says of each size of work that has come up.
    winners: HashMap<WorkSize, Option<Shape>>,
    /// How long the host has waited on this run.
    pub age: Duration,
}

/// A first choice, for before anything has been timed.
fn guess(gpu: &Gpu, tiles: usize) -> Shape {
    let layout = match gpu.shared.info.device_type {
        _ if tiles <= 32 => Layout::OneRow,
        wgpu::DeviceType::DiscreteGpu if tiles > 128 => Layout::FourRows,
        _ => Layout::TwoRows,
    };
    Shape { layout, gates: gpu.gates() }
}

impl Gpu {
    /// The gates that its maker is known to build.
    pub fn gates(&self) -> Gates {
        if self.shared.info.vendor == NVIDIA { Gates::ThreeInput } else { Gates::TwoInput }
    }
}

impl Tuner {
    /// A shape that has been verified already, if there is one.
    pub fn ready_shape(source: &GpuSource, spec: StepSpec) -> Option<Shape> {
        let is_allowed = |shape: Shape| !matches!(source.tuning, Tuning::Fixed(fixed) if fixed != shape);
        let is_ready = |shape: Shape| matches!(source.verdict(&Check::Tiles(spec, shape)), Some(Ok(())));
        Shape::ALL.into_iter().find(|&shape| is_allowed(shape) && is_ready(shape))
    }

    /// Picks a shape for about this many tiles. It waits for a compiler only if no shape is ready.
    pub fn new(source: &GpuSource, spec: StepSpec, tiles: usize, verify: Verify) -> Result<Self> {
        let gpu = source.open()?;
        let wanted = match source.tuning {
            Tuning::Fixed(shape) => shape,
            // DirectX's FXC takes a second over this one and five over the heaviest, and keeps nothing for next time.
            _ if gpu.shared.info.backend == wgpu::Backend::Dx12 => Shape { layout: Layout::OneRow, gates: gpu.gates() },
            _ => source.profile().winner(&gpu, &spec.rule, WorkSize::of(tiles)).unwrap_or_else(|| guess(&gpu, tiles)),
        };
        let check = Check::Tiles(spec, wanted);
        let shape = match (source.verdict(&check), Self::ready_shape(source, spec)) {
            (None | Some(Err(_)), Some(ready)) => ready,
            _ => source.ensure(&check, || verify(source, spec, wanted)).map(|()| wanted)?,
        };
        Ok(Self { verify, ..Self::unverified(source, spec, shape)? })
    }

    /// One that keeps to a shape, whether or not it has been verified.
    pub fn fixed(source: &GpuSource, spec: StepSpec, shape: Shape) -> Result<Self> {
        Self::unverified(&source.tuned(Tuning::Fixed(shape)), spec, shape)
    }

    fn unverified(source: &GpuSource, spec: StepSpec, shape: Shape) -> Result<Self> {
        Ok(Self {
            source: source.clone(),
            gpu: source.open()?,
            spec,
            verify: |_, _, _| Ok(()),
            shape,
            winners: HashMap::default(),
            age: Duration::ZERO,
        })
    }

    /// Whether a shape can be used, or `None` while that is being found out.
    fn is_usable(&self, shape: Shape) -> Option<bool> {
        let spec = self.spec;
        let verify = self.verify;
        let check = Check::Tiles(spec, shape);
        let verdict = match self.source.tuning {
            Tuning::AtOnce => Some(self.source.ensure(&check, || verify(&self.source, spec, shape))),
            _ => self.source.ensure_in_background(&check, move |source| verify(source, spec, shape)),
        };
        if let Some(Err(error)) = &verdict {
            self.source.warn_if_untrusted(error, "another shape");
        }
        verdict.map(|verdict| verdict.is_ok())
    }

    /// Moves to the best shape that is known for this many tiles. If none is known and it is time to find out,
    /// returns the shapes to time.
    pub fn review(&mut self, tiles: usize) -> Option<Vec<Shape>> {
        if matches!(self.source.tuning, Tuning::Fixed(_)) {
            return None;
        }
        let size = WorkSize::of(tiles);
        let look_up = || self.source.profile().winner(&self.gpu, &self.spec.rule, size);
        if let Some(winner) = *self.winners.entry(size).or_insert_with(look_up) {
            if winner != self.shape && self.is_usable(winner) == Some(true) {
                self.shape = winner;
            }
            return None;
        }
        if self.source.tuning == Tuning::Gradual && self.age < WORTH_TUNING {
            return None;
        }
        // They are compiled one at a time, so that the end of the program never has to wait for more than one.
        let mut usable = Vec::new();
        for shape in Shape::ALL {
            if self.is_usable(shape)? {
                usable.push(shape);
            }
        }
        Some(usable)
    }

    /// Takes the times of the shapes that [`Self::review`] returned.
    pub fn record(&mut self, tiles: usize, times: Vec<(Shape, Duration)>) {
        log::debug!("shapes on {tiles} tiles: {times:?}");
        let size = WorkSize::of(tiles);
        self.shape = times.into_iter().min_by_key(|&(_, time)| time).map_or(self.shape, |(shape, _)| shape);
        self.winners.insert(size, Some(self.shape));
        self.source.profile().record(&self.gpu, &self.spec.rule, size, self.shape);
    }
}

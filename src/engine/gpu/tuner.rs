//! Choosing the shape of the step. No shape is best on every GPU or for every size of work, so they are timed.

use std::time::Duration;

use foldhash::HashMap;

use super::{Check, Gpu, GpuSource, Layout, Shape, StepSpec, Tuning, WorkSize};
use crate::error::Result;
use crate::rule::circuit::Gates;

const NVIDIA: u32 = 0x10de;
/// A run that is shorter than this is not worth compiling other shapes for.
const WORTH_TUNING: Duration = Duration::from_millis(250);

/// Compiles a shape and tries it against the CPU.
pub type Verify = fn(&GpuSource, &StepSpec, Shape) -> Result<()>;

#[derive(PartialEq, Eq)]
enum Usability {
    Usable,
    Faulty,
    /// It is being found out.
    Unknown,
}

pub struct Tuner {
    source: GpuSource,
    gpu: Gpu,
    pub spec: StepSpec,
    /// `None` if it keeps to one shape.
    verify: Option<Verify>,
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
    pub fn ready_shape(source: &GpuSource, spec: &StepSpec) -> Option<Shape> {
        let is_ready = |&shape: &Shape| matches!(source.verdict(&Check::Tiles(spec.clone(), shape)), Some(Ok(())));
        match source.tuning {
            Tuning::Fixed(shape) => Some(spec.fitted(shape)).filter(is_ready),
            _ => spec.shapes().find(is_ready),
        }
    }

    /// Picks a shape for about this many tiles. It waits for a compiler only if no shape is ready.
    pub fn new(source: &GpuSource, spec: &StepSpec, tiles: usize, verify: Verify) -> Result<Self> {
        let gpu = source.open()?;
        let wanted = spec.fitted(match source.tuning {
            Tuning::Fixed(shape) => shape,
            // DirectX's FXC takes a second over this one and five over the heaviest, and keeps nothing for next time.
            _ if gpu.shared.info.backend == wgpu::Backend::Dx12 => Shape { layout: Layout::OneRow, gates: gpu.gates() },
            _ => source.profile().winner(&gpu, &spec.rule, WorkSize::of(tiles)).unwrap_or_else(|| guess(&gpu, tiles)),
        });
        let check = Check::Tiles(spec.clone(), wanted);
        let shape = match (source.verdict(&check), Self::ready_shape(source, spec)) {
            (None | Some(Err(_)), Some(ready)) => ready,
            _ => source.ensure(&check, || verify(source, spec, wanted)).map(|()| wanted)?,
        };
        let may_change = !matches!(source.tuning, Tuning::Fixed(_));
        Ok(Self { verify: may_change.then_some(verify), ..Self::fixed(source, spec, shape)? })
    }

    /// One that keeps to a shape, whether or not it has been verified.
    pub fn fixed(source: &GpuSource, spec: &StepSpec, shape: Shape) -> Result<Self> {
        Ok(Self {
            source: source.clone(),
            gpu: source.open()?,
            spec: spec.clone(),
            verify: None,
            shape,
            winners: HashMap::default(),
            age: Duration::ZERO,
        })
    }

    fn usability(&self, shape: Shape, verify: Verify) -> Usability {
        let spec = self.spec.clone();
        let check = Check::Tiles(spec.clone(), shape);
        let verdict = match self.source.tuning {
            Tuning::AtOnce => Some(self.source.ensure(&check, || verify(&self.source, &spec, shape))),
            _ => self.source.ensure_in_background(&check, move |source| verify(source, &spec, shape)),
        };
        match verdict {
            None => Usability::Unknown,
            Some(Ok(())) => Usability::Usable,
            Some(Err(error)) => {
                self.source.warn_if_untrusted(&error, "another shape");
                Usability::Faulty
            }
        }
    }

    /// Moves to the best shape that is known for this many tiles. If none is known and it is time to find out,
    /// returns the shapes to time.
    pub fn review(&mut self, tiles: usize) -> Option<Vec<Shape>> {
        let verify = self.verify?;
        let size = WorkSize::of(tiles);
        let look_up = || self.source.profile().winner(&self.gpu, &self.spec.rule, size);
        if let Some(winner) = *self.winners.entry(size).or_insert_with(look_up) {
            if winner != self.shape && self.usability(winner, verify) == Usability::Usable {
                self.shape = winner;
            }
            return None;
        }
        if self.source.tuning == Tuning::Gradual && self.age < WORTH_TUNING {
            return None;
        }
        // They are compiled one at a time, so that the end of the program never has to wait for more than one.
        let mut usable = Vec::new();
        for shape in self.spec.shapes() {
            match self.usability(shape, verify) {
                Usability::Usable => usable.push(shape),
                Usability::Faulty => {}
                Usability::Unknown => return None,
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

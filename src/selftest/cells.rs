//! Checks of the step: each scene is run in every shape, and its cells are compared.

use super::{Tester, soup_of, wrong};
use crate::engine::compare::{check_samples, check_windows, sample_windows, window_generations};
use crate::engine::gpu::{Shape, StepSpec, Tuning};
use crate::engine::{Engine, EngineKind, Resources, unfolded};
use crate::error::Result;
use crate::suites::{chaotic_tree, open};
use crate::units::grouped;
use crate::universe::{Change, Fill, Pattern, Point, Rect, Soup, Topology, Universe};

/// Windows that the reference follows, where it could not follow the whole scene.
const WINDOWS: usize = 3;
/// Enough that some lie in each page of a large board.
const STARTING_WINDOWS: usize = 24;
/// Pages this small make a few dozen tiles span several allocations.
const SMALL_PAGE_TILES: usize = 12;

/// What every cell of a scene is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Oracle {
    Reference,
    /// The CPU engine, and the reference in windows.
    Cpu,
    /// Nothing could hold a second copy, so there are only the windows.
    WindowsOnly,
}

struct Scene {
    name: String,
    universe: Universe,
    /// It is run for this long, edited, and run for as long again.
    half: u64,
    oracle: Oracle,
    has_small_pages: bool,
    /// Whether all of it is asleep by the time of the edit.
    falls_asleep: bool,
}

impl Scene {
    fn new(name: impl Into<String>, universe: Universe, half: u64, oracle: Oracle) -> Self {
        Self { name: name.into(), universe, half, oracle, has_small_pages: false, falls_asleep: false }
    }

    fn soup(what: &str, rule: &str, half: u64, oracle: Oracle) -> Result<Self> {
        let universe = soup_of(rule, 0.5)?;
        Ok(Self::new(format!("{what}, {rule}"), universe, half, oracle))
    }

    /// A soup with cells in every state of its rule.
    fn many_states(rule: &str) -> Result<Self> {
        Self::in_all_states(format!("many states, {rule}"), soup_of(rule, 0.5)?)
    }

    fn tree(states: usize) -> Result<Self> {
        let soup = Universe { rule: chaotic_tree(states)?, ..soup_of("Life:T530,90", 0.5)? };
        Self::in_all_states(format!("a rule tree of {states} states"), soup)
    }

    fn in_all_states(name: String, soup: Universe) -> Result<Self> {
        let cells = Soup::new(0.4, 3)?.cells_in_all_states(&soup.rule, soup.topology.board());
        let universe = Universe { fill: Fill::Vacuum, cells, ..soup };
        Ok(Self::new(name, universe, 9, Oracle::Reference))
    }

    fn shapes(&self) -> Vec<Shape> {
        StepSpec::of(&self.universe).shapes().collect()
    }

    /// Runs the first half, edits a few cells, and runs the second half.
    fn play(&self, engine: &mut dyn Engine) -> Result<()> {
        engine.advance(self.half)?;
        let updates = engine.cell_updates();
        engine.advance(1)?;
        if self.falls_asleep && engine.cell_updates() != updates {
            return Err(wrong("its tiles did not fall asleep"));
        }
        let spark = Soup::new(0.4, 2)?.cells_in_all_states(&self.universe.rule, Rect::new(-4, -4, 8, 8));
        engine.edit(&Change::toggle(self.universe.topology.wrap(&spark)))?;
        engine.advance(self.half)
    }

    /// The universe at the end, as the oracle has it.
    fn expected(&self) -> Result<Option<Universe>> {
        let kind = match self.oracle {
            Oracle::Reference => EngineKind::Reference,
            Oracle::Cpu => EngineKind::Cpu,
            Oracle::WindowsOnly => return Ok(None),
        };
        let mut engine = Resources::default().start(kind, &self.universe)?;
        self.play(&mut *engine)?;
        engine.snapshot(Rect::EVERYTHING).map(Some)
    }

    fn check_on(&self, resources: &Resources, expected: Option<&Universe>) -> Result<()> {
        let mut engine = resources.start_exactly(EngineKind::Gpu, &self.universe)?;
        if self.oracle == Oracle::WindowsOnly {
            self.check_start(&mut *engine)?;
        }
        self.play(&mut *engine)?;
        if let Some(expected) = expected {
            check_none(&engine.snapshot_later()?.wait()?.difference(expected, Rect::EVERYTHING))?;
            if engine.census()? != expected.census()? {
                return Err(wrong("the cells are right, but their count is not"));
            }
        }
        if self.oracle != Oracle::Reference {
            check_none(&check_samples(&mut *engine, WINDOWS, window_generations(&self.universe.rule))?.differing)?;
        }
        Ok(())
    }

    /// The reference follows a window from the engine's own cells, so it would not see them all go missing.
    fn check_start(&self, engine: &mut dyn Engine) -> Result<()> {
        let windows = sample_windows(self.universe.topology.board(), STARTING_WINDOWS, 1);
        for &window in &windows {
            check_none(&unfolded(engine, window)?.xor(&self.universe.unfolded_region(window)?).occupied())?;
        }
        check_none(&check_windows(engine, &windows, 1)?.differing)
    }

    /// What has been shown, if the scene passes.
    fn coverage(&self) -> String {
        let generations = grouped(2 * self.half + 1);
        let how = match self.oracle {
            Oracle::Reference => format!("the reference, over {generations} generations"),
            Oracle::Cpu => format!("the CPU over {generations} generations, and then the reference in windows"),
            Oracle::WindowsOnly => format!("the reference in windows, before and after {generations} generations"),
        };
        match self.shapes().len() {
            1 => format!("it equals {how}"),
            shapes => format!("{shapes} shapes equal {how}"),
        }
    }
}

/// Fails if there are any wrong cells.
pub(super) fn check_none(differing: &Pattern) -> Result<()> {
    match differing.first_cell() {
        Some(Point { x, y }) => Err(wrong(format!("{} wrong cells, the first at {x},{y}", differing.population()))),
        None => Ok(()),
    }
}

impl Tester<'_> {
    fn scenes(&self) -> Result<Vec<Scene>> {
        let mut scenes = Vec::new();
        for grid in ["T1000,530", "T530+7,500", "K530*+1,500", "C500,530", "P530,500", "S530"] {
            scenes.push(Scene::soup("seams", &format!("B3/S23:{grid}"), 17, Oracle::Reference)?);
        }
        scenes.push(Scene::soup("another rule", "B03/S2-i:P530,500", 17, Oracle::Reference)?);
        for rule in ["345/2/4:T530,90", "23/36/256:T530,40", "Immigration:T530,90", "LifeHistory:T530,90"] {
            scenes.push(Scene::many_states(rule)?);
        }
        for &states in self.sized(&[4, 11, 256][..], &[11]) {
            scenes.push(Scene::tree(states)?);
        }
        // Their kernels are the longest, and a software adapter takes many seconds to compile each.
        for rule in self.sized(&["LifeSuper:T530,90", "LifeInvestigator:T530,90"][..], &[]) {
            scenes.push(Scene::many_states(rule)?);
        }
        for rule in ["Bosco:T530,90", "R3,C5,S12-20,B14-18,NC:P530,90", "R9,C3,S90-150,B100-140,NC:T530,40"] {
            scenes.push(Scene::soup("a wider neighbourhood", rule, 9, Oracle::Reference)?);
        }
        scenes.push(Scene::soup("a long range", "R40,C0,S3280-6560,B3281-6560:T1000,530", 4, Oracle::Cpu)?);
        let busy = self.sized("B3/S23:T4099,4097", "B3/S23:T1500,990");
        scenes.push(Scene::soup("a busy board", busy, 100, Oracle::Cpu)?);

        let long = self.sized(3000, 400);
        // Each lies across an edge of a tile.
        let blinkers = [(-1, 12), (0, 12), (1, 12), (30, -1), (30, 0), (30, 1), (479, 40), (480, 40), (481, 40)];
        let blinkers = Pattern::from_iter(blinkers.map(|(x, y)| Point::new(x, y)));
        let blinkers = Universe::plane(Default::default(), blinkers);
        scenes.push(Scene { falls_asleep: true, ..Scene::new("sleep", blinkers, long, Oracle::Cpu) });
        // A long line spreads to both sides at the speed of light.
        let line = Universe::plane(Default::default(), Pattern::filled(Rect::new(-1100, 300, 2200, 1)));
        let growth = Scene::new("growth over several allocations", line, self.sized(600, 150), Oracle::Cpu);
        scenes.push(Scene { has_small_pages: true, ..growth });

        scenes.push(Scene::new("an endless fuse", open("baker")?, long, Oracle::Cpu));
        let agar = open("period-3 agar")?;
        let endless = Scene::new("an endless agar", agar.clone(), self.sized(500, 100), Oracle::Cpu);
        scenes.push(Scene { has_small_pages: true, ..endless });
        let huge = Universe { topology: Topology::torus(Point::new(60_000, 60_000)), ..agar };
        scenes.push(Scene::new("an agar of side 60,000", huge, self.sized(1000, 100), Oracle::WindowsOnly));

        // On a card with the room, this is more than one allocation holds.
        let is_discrete = self.gpu.adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        let on_hardware = if is_discrete { 200_000 } else { 32_768 };
        let side = self.sized(on_hardware, 3000).min(self.largest_board() * 9 / 10);
        scenes.push(Scene::soup("a large board", &format!("B3/S23:T{side},{side}"), 8, Oracle::WindowsOnly)?);
        Ok(scenes)
    }

    pub(super) fn check_cells(&mut self) -> Result<()> {
        for scene in self.scenes()? {
            self.check(&scene.name, |tester| tester.check_scene(&scene));
        }
        Ok(())
    }

    fn check_scene(&self, scene: &Scene) -> Result<String> {
        let expected = scene.expected()?;
        let mut faults = Vec::new();
        for shape in scene.shapes() {
            let mut resources = self.tuned(Tuning::Fixed(shape));
            if scene.has_small_pages {
                resources.gpu = resources.gpu.with_pages_of(SMALL_PAGE_TILES);
            }
            if let Err(fault) = scene.check_on(&resources, expected.as_ref()) {
                faults.push(format!("{shape}: {fault}"));
            }
        }
        if faults.is_empty() { Ok(scene.coverage()) } else { Err(wrong(faults.join("; "))) }
    }
}

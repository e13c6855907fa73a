//! Checks of everything but the step of tiles: three dimensions, drawing and the hunt.

use super::cells::check_none;
use super::{Tester, soup_of, wrong};
use crate::analysis::hunt::{Hunt, Plan};
use crate::engine::EngineKind;
use crate::engine::compare::differences;
use crate::error::Result;
use crate::render::export::Canvas;
use crate::render::{Camera, Look, Picture};
use crate::suites::open;
use crate::universe::{Fill, Point, Rect, Soup, Symmetry, Topology, Universe};

const PICTURE_SIDE: u32 = 512;
/// The most that a channel of a pixel may be off. Large blocks are rounded a tile at a time.
const COLOUR_SLACK: u8 = 8;

fn soup(rule: &str) -> Result<Universe> {
    soup_of(rule, 0.3)
}

fn camera(zoom: f64) -> Camera {
    Camera { zoom, ..Camera::new([PICTURE_SIDE.into(); 2]) }
}

/// The sum of a pixel's three channels.
fn brightness(pixels: &[u8], [x, y]: [f64; 2]) -> u32 {
    let start = 3 * (y as usize * PICTURE_SIDE as usize + x as usize);
    pixels[start..start + 3].iter().map(|&channel| u32::from(channel)).sum()
}

impl Tester<'_> {
    pub(super) fn check_others(&mut self) {
        for rule in ["Lerman2:T70,40,30", "Lerman3:T33"] {
            self.check(&format!("three dimensions, {rule}"), |tester| tester.check_lerman(rule));
        }
        self.check("drawing cells", Self::check_cells_are_drawn);
        self.check("drawing from afar", Self::check_zoomed_out);
        self.check("drawing in 3D", Self::check_3d_is_drawn);
        for (side, symmetry) in [(8, Symmetry::None), (16, Symmetry::Mirror), (32, Symmetry::None)] {
            self.check(&format!("the hunt, {side} x {side}"), |tester| tester.check_hunt(side, symmetry));
        }
    }

    fn check_lerman(&self, rule: &str) -> Result<String> {
        let universe = soup(rule)?;
        let mut on_gpu = self.resources.start_exactly(EngineKind::Gpu, &universe)?;
        let mut reference = self.resources.start(EngineKind::Reference, &universe)?;
        on_gpu.advance(12)?;
        reference.advance(12)?;
        check_none(&differences(&mut *on_gpu, &mut *reference)?.differing)?;
        Ok("it equals the reference, over 12 generations".into())
    }

    fn pixels(&self, kind: EngineKind, universe: &Universe, camera: Camera) -> Result<Vec<u8>> {
        let mut engine = self.resources.start_exactly(kind, universe)?;
        let picture = Picture::take(&mut *engine, camera, Look::default().theme)?;
        Canvas::new(&self.gpu, [PICTURE_SIDE; 2])?.pixels(&picture, &Look::default())
    }

    fn check_cells_are_drawn(&self) -> Result<String> {
        let universe = soup("B3/S23:T2000,2000")?;
        let camera = camera(8.0);
        let pixels = self.pixels(EngineKind::Gpu, &universe, camera)?;
        let shown = Rect::default().grown(30);
        let live = universe.true_cells(shown);
        let is_lit = |cell: Point| brightness(&pixels, camera.to_pixel(cell, [0.5; 2])) > 3 * 128;
        let is_wrong = |&cell: &Point| is_lit(cell) != live.plane(0).contains(cell);
        check_none(&shown.points().filter(is_wrong).collect())?;
        Ok("each cell is lit or dark as it should be".into())
    }

    fn check_zoomed_out(&self) -> Result<String> {
        let spot = Soup::new(0.3, 1)?.cells(Point::ZERO, Rect::default().grown(700));
        let damaged_agar = open("block agar")?.with_cells(spot);
        let zooms = [1.0, 0.25, 1.0 / 16.0, 1.0 / 64.0];
        let universes = [soup("B3/S23:P2000,2000")?, soup("Immigration:P2000,2000")?, damaged_agar];
        for universe in &universes {
            for zoom in zooms {
                let from_gpu = self.pixels(EngineKind::Gpu, universe, camera(zoom))?;
                let from_cpu = self.pixels(EngineKind::Cpu, universe, camera(zoom))?;
                if from_gpu.iter().zip(&from_cpu).any(|(first, second)| first.abs_diff(*second) > COLOUR_SLACK) {
                    let scale = 1.0 / zoom;
                    return Err(wrong(format!("at a zoom of 1:{scale}, the picture is not that of the CPU's cells")));
                }
            }
        }
        Ok("two soups and an agar look as the CPU's do, at 4 zooms".into())
    }

    fn check_3d_is_drawn(&self) -> Result<String> {
        let full = soup("Lerman2:T9")?;
        let empty = Universe { fill: Fill::Vacuum, ..full.clone() };
        let light = |universe: &Universe| -> Result<u64> {
            Ok(self.pixels(EngineKind::Gpu, universe, camera(1.0))?.into_iter().map(u64::from).sum())
        };
        if light(&full)? <= light(&empty)? * 5 / 4 {
            return Err(wrong("a soup is no brighter than an empty torus"));
        }
        Ok("live cells show".into())
    }

    fn check_hunt(&self, side: i64, symmetry: Symmetry) -> Result<String> {
        // A larger torus has more cells, and takes longer to settle.
        let soups = self.sized(1 << 22, 1 << 18) / (side * side * side / 8) as u64;
        let torus = Topology::torus(Point::new(side, side));
        let plan = Plan { rule: Default::default(), torus, soup: Soup::new(0.5, 1)?, symmetry, soups };
        let results = |kind: EngineKind| {
            let mut hunt = Hunt::new(plan.clone(), kind, &self.resources)?;
            if hunt.engine() != kind {
                return Err(wrong("its kernel failed the first check"));
            }
            while !hunt.is_done() {
                hunt.go_on(&|| true)?;
            }
            let finds: Vec<_> = hunt.finds().iter().map(|find| (find.first_soup, find.count)).collect();
            Ok((finds, hunt.totals().unsettled))
        };
        if results(EngineKind::Gpu)? != results(EngineKind::Cpu)? {
            return Err(wrong("its finds are not the CPU's"));
        }
        Ok(format!("{soups} soups give the CPU's finds"))
    }
}

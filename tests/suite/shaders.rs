//! The shaders suit more than the adapter at hand.

use agarium::analysis::hunt::Plan;
use agarium::engine::gpu::shaders::{Kernel, Physics};
use agarium::engine::gpu::{Gpu, adapters, instance};
use agarium::engine::{EngineKind, Resources, variation};
use agarium::universe::{Point, Soup, Symmetry, Topology, Universe};
use wgpu::naga;

use crate::support::*;

#[test]
fn every_shader_is_valid_with_no_optional_feature() {
    let physics = [("Life", false), ("B03/S2-i", true)]
        .map(|(rule, dead_edges)| Physics { rule: rule.parse().unwrap(), dead_edges });
    let kernels = physics.into_iter().flat_map(|physics| [Kernel::Step(physics), Kernel::Report(physics)]);
    let (torus, soup) = (Topology::torus(Point::new(5, 7)), Soup::new(0.5, 1).unwrap());
    let hunt = Plan { rule: Default::default(), torus, soup, symmetry: Symmetry::Mirror, soups: 1 };
    for source in kernels
        .chain([Kernel::Rewrite, Kernel::Read, Kernel::Count, Kernel::Raster])
        .map(Kernel::source)
        .chain(agarium::render::shader_sources())
        .chain([agarium::analysis::hunt::shader_source(&hunt)])
        .chain(
            ["Immigration:T9,9", "Lerman2:T9"]
                .map(|rule| variation::shader_source(&universe(&format!("x = 0, y = 0, rule = {rule}\n!")))),
        )
    {
        let module =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty());
        assert!(validator.validate(&module).is_ok());
    }
}

#[test]
fn the_gpu_engine_runs_within_the_default_limits() {
    resources();
    let adapter = adapters(&instance(wgpu::InstanceDescriptor::new_without_display_handle())).remove(0);
    let resources = Resources { gpu: Gpu::open(adapter, wgpu::Limits::default()).unwrap().into(), memory_limit: None };
    let universe = Universe { cells: points(&[(1, 0)]), ..open("block agar") };
    let mut engine = resources.start(EngineKind::Gpu, &universe).unwrap();
    engine.advance(100).unwrap();
    assert_same(&snapshot(&mut *engine), &after(EngineKind::Reference, &universe, 100));
}

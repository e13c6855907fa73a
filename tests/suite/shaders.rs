//! The shaders suit more than the adapter at hand.

use std::path::Path;

use agarium::analysis::hunt::{self, Hunt, Plan};
use agarium::engine::gpu::shaders::Kernel;
use agarium::engine::gpu::{Shape, StepSpec};
use agarium::engine::{EngineKind, lerman};
use agarium::render::export::Canvas;
use agarium::render::{Camera, Look, Picture};
use agarium::rule::circuit::Gates;
use agarium::universe::{Point, Soup, Symmetry, Topology, Universe};
use naga::back::{glsl, hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::support::*;

fn plan() -> Plan {
    let (torus, soup) = (Topology::torus(Point::new(5, 7)), Soup::new(0.5, 1).unwrap());
    Plan { rule: Default::default(), torus, soup, symmetry: Symmetry::Mirror, soups: 500 }
}

fn variations() -> [Universe; 2] {
    ["Immigration:T9,9", "Lerman2:T9"].map(|rule| soup_of(rule, 0.3, 1))
}

fn sources() -> Vec<String> {
    let life = StepSpec { rule: Default::default(), dead_edges: false, turned_seams: true };
    let other = StepSpec { rule: "B03/S2-i".parse().unwrap(), dead_edges: true, turned_seams: false };
    let mut kernels = Shape::ALL.map(|shape| Kernel::Step(life.clone(), shape)).to_vec();
    kernels.extend([Kernel::Report(life.clone()), Kernel::Step(other.clone(), Shape::ALL[0]), Kernel::Report(other)]);
    for rule in ["12/2/256H", "LifeHistory", "LifeSuper", "B2/S013VInvestigator", "Langtons-Ant"] {
        let spec = StepSpec { rule: rule.parse().unwrap(), ..life.clone() };
        kernels.push(Kernel::Step(spec.clone(), spec.fitted(Shape::ALL[0])));
    }
    for rule in ["Bosco", "R500,C256,S1,B1", "R2,C3,S3,B4-5,NW1234567123456712345671234,019L"] {
        let spec = StepSpec { rule: rule.parse().unwrap(), ..life.clone() };
        kernels.extend(Kernel::all_for(&spec, spec.fitted(Shape::ALL[0])));
    }
    let [coloured, torus_3d] = variations();
    kernels.extend(Kernel::all_for(&StepSpec::of(&coloured), Shape::ALL[2]));
    let tiles = kernels.iter().map(|kernel| kernel.source(16));
    let others =
        [lerman::shader_source(lerman::Setting::of(&torus_3d).unwrap()), hunt::shader_source(&plan(), Gates::TwoInput)];
    tiles.chain(agarium::render::shader_sources()).chain(others).collect()
}

#[test]
fn every_shader_file_is_among_those_checked() {
    let all = sources().concat();
    let shaders = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"));
    let entries = shaders.read_dir().unwrap().chain(shaders.join("ranged").read_dir().unwrap());
    for path in entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(path).unwrap();
        assert!(all.contains(text.lines().next().unwrap().split('$').next().unwrap()), "{text}");
    }
}

#[test]
fn every_shader_needs_no_optional_feature_and_translates_to_msl_hlsl_and_glsl() {
    for source in sources() {
        let module =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok));

        let (mut text, options, pipeline) = (String::new(), Default::default(), Default::default());
        let translated = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok));

        for entry in &module.entry_points {
            let pipeline =
                glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
            let (mut text, options) =
                (String::new(), glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() });
            glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
                .unwrap()
                .write()
                .unwrap();
            assert!(text.contains("void main()"));
        }
    }
}

#[test]
fn everything_runs_within_the_default_limits() {
    let resources = on(gpu_with(wgpu::Limits::default()));
    let mut canvas = Canvas::new(&resources.gpu.open().unwrap(), [64; 2]).unwrap();
    let flat = [
        open("block agar").with_cells(points(&[(1, 0)])),
        soup_of("Majority:T40,40", 0.5, 1),
        soup_of("WireWorld:T9,9", 0.3, 1),
    ];
    for universe in flat.into_iter().chain(variations()) {
        let mut engine = resources.start(EngineKind::Gpu, &universe).unwrap();
        engine.advance(3).unwrap();
        assert_same(&snapshot(&mut *engine), &after(EngineKind::Reference, &universe, 3));
        let picture = Picture::take(&mut *engine, Camera::new([64.0; 2]), Default::default()).unwrap();
        assert!(canvas.pixels(&picture, &Look::default()).unwrap().iter().any(|&channel| channel > 100));
    }
    Hunt::new(plan(), EngineKind::Gpu, &resources).unwrap().go_on(&|| true).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn the_opengl_back_end_steps_hunts_and_draws() {
    use serde_json::json;

    use crate::cli::{command, finish};

    let folder = tempfile::tempdir().unwrap();
    let on_gl = |arguments: &str| {
        let mut run = finish(command(folder.path(), arguments).env("WGPU_BACKEND", "gl"));
        assert_eq!(run.status, 0, "this test needs Mesa's EGL (Debian: libegl1 libgl1-mesa-dri): {}", run.errors);
        run.lines.pop().unwrap_or_default()
    };
    assert_eq!(on_gl("adapters --json")["backend"], json!("gl"));
    for start in [
        "--soup 500x70",
        "baker --endless",
        "--soup 70x9 --rule Immigration",
        "--soup 33x5x4",
        "--soup 70x20 --rule Majority",
        "--soup 70x9 --rule Langtons-Loops",
    ] {
        assert_eq!(on_gl(&format!("compare {start} --gens 20 --json"))["equal"], json!(true));
    }
    let agars =
        ["gpu", "cpu"].map(|engine| on_gl(&format!("hunt 6x6 --soups 900 --json --engine {engine}"))["agars"].clone());
    assert_eq!(agars[0], agars[1]);
    for start in ["glider", "--soup 9x9x9"] {
        on_gl(&format!("render {start} --size 64x64 -o a.png"));
    }
}

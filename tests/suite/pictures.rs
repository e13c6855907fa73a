//! What the renderer draws.

use agarium::engine::EngineKind::{self, Cpu, Gpu, Hashlife, Reference};
use agarium::render::export::Canvas;
use agarium::render::{Camera, Look, Picture};
use agarium::universe::{Point, Soup, Universe};

use crate::support::*;

const SIDE: usize = 160;

fn camera(centre: Point, zoom: f64) -> Camera {
    Camera { centre, zoom, ..Camera::new([SIDE as f64; 2]) }
}

/// The green of each pixel.
fn draw(kind: EngineKind, universe: &Universe, camera: Camera) -> Vec<u8> {
    let picture = Picture::take(&mut *start(kind, universe), camera, Default::default()).unwrap();
    let mut canvas = Canvas::new(&resources().gpu.open().unwrap(), [SIDE as u32; 2]).unwrap();
    let look = Look { grid_lines: false, dim_background: false, ..Look::default() };
    canvas.pixels(&picture, &look).unwrap().chunks(3).map(|pixel| pixel[1]).collect()
}

#[test]
fn each_pixel_shows_the_cell_that_a_click_on_it_would_paint() {
    let soup = |rule: &str, grid: &str| {
        Universe::soup(rule.parse().unwrap(), grid.parse().unwrap(), Soup::new(0.5, 2).unwrap()).unwrap()
    };
    let far = Point::new(1_000_000_000_000, -99_999_999_999_999_000);
    let scenes = [
        (soup("Life", "T7+2,5"), Point::ZERO),
        (soup("Life", "K600*+1,500"), Point::new(300, 250)),
        (soup("Life", "S9"), Point::ZERO),
        (soup("Life", "P9,6"), Point::ZERO),
        (soup("B2/S34H", "T9,8"), Point::ZERO),
        (open("herringbone agar").with_cells(cells("3o$o!").moved(far)), far),
        (open("washerwoman"), Point::new(6, 0)),
    ];
    for ((universe, centre), kind) in scenes.iter().flat_map(|scene| [Cpu, Gpu, Reference].map(|kind| (scene, kind))) {
        let camera = Camera { hexagonal: universe.rule_name().contains('H'), ..camera(*centre, 8.0) };
        let (mut wrong, live) = (
            0,
            universe.true_cells(if universe.topology.is_finite() {
                universe.topology.board()
            } else {
                camera.visible(0.0)
            }),
        );
        for (index, green) in draw(kind, universe, camera).into_iter().enumerate() {
            let cell =
                universe.topology.fold(camera.cell_at([(index % SIDE) as f64 + 0.5, (index / SIDE) as f64 + 0.5]));
            wrong += usize::from((green > 128) != cell.is_some_and(|cell| live.state_at(cell) != 0));
        }
        // A pixel's middle may fall exactly between two hexagons.
        assert!(wrong <= if camera.hexagonal { 20 } else { 0 }, "{} on {kind}: {wrong} pixels", universe.rule_name());
    }
}

#[test]
fn a_lone_glider_shows_at_any_zoom() {
    for kind in [Cpu, Gpu, Hashlife] {
        for zoom in [1.0, 0.6, 0.2, 0.03, 1e-3, 1e-9] {
            let brightest = draw(kind, &open("glider"), camera(Point::ZERO, zoom)).into_iter().max().unwrap();
            assert!(brightest > 70, "{kind} at {zoom}: {brightest}");
        }
    }
}

#[test]
fn a_distant_agar_is_even() {
    let endless = open("block agar");
    let spelt_out = Universe { topology: "T4500,4500".parse().unwrap(), ..endless.clone() }.flattened();
    for zoom in [0.6, 0.31, 0.17, 0.05] {
        for (universe, allowed) in [(&endless, 2), (&spelt_out, 40)] {
            let greens = draw(Cpu, universe, camera(Point::ZERO, zoom));
            let range = greens.iter().max().unwrap() - greens.iter().min().unwrap();
            assert!(range <= allowed, "at {zoom}: {range}");
        }
    }
}

#[test]
fn zooming_keeps_the_cell_under_the_cursor() {
    let mut camera = camera(Point::new(1_000_000_000_000, 7), 1.0);
    let (pixel, board) = ([20.5, 131.5], agarium::universe::Rect::EVERYTHING);
    let cell = camera.cell_at(pixel);
    for factor in [0.01, 3.7, 1000.0, 1000.0] {
        camera.zoom_about(pixel, factor, board);
        assert_eq!(camera.cell_at(pixel), cell);
    }
    assert_eq!(camera.zoom, 64.0);
}

#[test]
fn an_agar_with_a_large_unit_is_drawn_from_afar_but_not_spelt_out() {
    use agarium::universe::{Background, Pattern, Rect};
    let half_full =
        Background::agar("T3001,2999".parse().unwrap(), &Pattern::filled(Rect::new(0, -1499, 1500, 2999)).into())
            .unwrap();
    let universe = Universe { fill: half_full.into(), ..Universe::default() };
    let greens = draw(Cpu, &universe, camera(Point::ZERO, 1.0 / 100.0));
    assert_eq!([75, 87, 102].map(|x| greens[80 * SIDE + x] > 128), [false, true, false]);
    assert!(universe.region(Rect::new(0, 0, 1 << 30, 1 << 30)).is_err());
}

#[test]
fn immigrations_colours_and_a_3d_torus_are_drawn() {
    let palette = Look::default().theme.palette();
    let pixels = draw(Cpu, &universe("x = 2, y = 1, rule = Immigration\nAB!"), camera(Point::new(1, 0), 16.0));
    let greens = [SIDE / 2 - 8, SIDE / 2 + 8].map(|x| pixels[(SIDE / 2 + 8) * SIDE + x]);
    assert_eq!(greens, [palette.live, palette.second].map(|colour| (colour >> 8) as u8));

    let middle = |body: &str| {
        draw(Gpu, &universe(&format!("x = 1, y = 1, z = 1, rule = Lerman2:T19\n{body}")), camera(Point::ZERO, 1.0))
            [SIDE / 2 * SIDE + SIDE / 2]
    };
    assert!(middle("o!") > 2 * middle("b!"), "the one live cell is at the middle of the torus");
}

#[test]
fn a_gif_plays_at_the_rate_that_was_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    for rate in [7, 30, 40, 50] {
        let arguments = format!("render glider --size 8x8 --frames {rate} --fps {rate} -o a.gif");
        assert_eq!(crate::cli::finish(&mut crate::cli::command(folder.path(), &arguments)).status, 0);
        let mut decoder = gif::Decoder::new(std::fs::File::open(folder.path().join("a.gif")).unwrap()).unwrap();
        let delays = std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(|frame| frame.delay));
        assert_eq!(delays.sum::<u16>(), 100, "{rate} frames should take a second");
    }
}

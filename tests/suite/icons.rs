//! A rule file's icons, as the renderer draws them.

use agarium::engine::EngineKind::{self, Cpu, Gpu, Reference};
use agarium::render::export::Canvas;
use agarium::render::{Camera, Look, Picture};
use agarium::rule::Rule;
use agarium::universe::{Point, Universe};

use crate::support::*;

const SIDE: usize = 128;

/// A rule in which nothing changes. State 1's icon is its left three columns, and state 2's its top three rows.
fn rule_with_icons(ink: &str) -> Rule {
    let rows = "\"AAA....\"\n".repeat(7) + &"\"AAAAAAA\"\n".repeat(3) + &"\".......\"\n".repeat(4);
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,1,1,1,1,1\n";
    let icons = format!("@ICONS\nXPM\n\"7 14 2 1\"\n\". c #000000\"\n\"A c #{ink}\"\n{rows}");
    Rule::from_rule_file(&format!("@RULE Still\n{table}@COLORS\n1 255 200 0\n2 0 200 255\n{icons}")).unwrap()
}

struct Drawing {
    camera: Camera,
    pixels: Vec<u8>,
}

impl Drawing {
    /// State 1 at 0, 0 and state 2 at 1, 0.
    fn new(kind: EngineKind, rule: &Rule, zoom: f64, look: Look) -> Self {
        let cells: agarium::universe::Cells = [(Point::ZERO, 1), (Point::new(1, 0), 2)].into_iter().collect();
        let camera = Camera { zoom, ..Camera::new([SIDE as f64; 2]) };
        let picture =
            Picture::take(&mut *start(kind, &Universe::plane(rule.clone(), cells)), camera, look.theme).unwrap();
        let mut canvas = Canvas::new(&resources().gpu.open().unwrap(), [SIDE as u32; 2]).unwrap();
        Self { camera, pixels: canvas.pixels(&picture, &look).unwrap() }
    }

    /// The colour at a place within the cell at `x`, 0.
    fn at(&self, x: i64, within: [f64; 2]) -> u32 {
        let [column, row] = self.camera.to_pixel(Point::new(x, 0), within).map(|pixel| pixel as usize);
        let rgb = &self.pixels[3 * (row * SIDE + column)..];
        u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]])
    }
}

const TOP_RIGHT: [f64; 2] = [0.7, 0.25];
const BOTTOM_LEFT: [f64; 2] = [0.25, 0.7];

fn plain_look() -> Look {
    Look { grid_lines: false, ..Look::default() }
}

#[test]
fn grey_icons_are_drawn_in_their_states_colours_when_zoomed_in() {
    let rule = rule_with_icons("FFFFFF");
    let [ground, first, second] = [0, 1, 2].map(|state| plain_look().theme.colour_of(&rule, state));
    for kind in [Cpu, Gpu, Reference] {
        for zoom in [7.0, 20.0, 30.5] {
            let drawing = Drawing::new(kind, &rule, zoom, plain_look());
            assert_eq!([drawing.at(0, BOTTOM_LEFT), drawing.at(0, TOP_RIGHT)], [first, ground], "{kind} at {zoom}");
            assert_eq!([drawing.at(1, BOTTOM_LEFT), drawing.at(1, TOP_RIGHT)], [ground, second], "{kind} at {zoom}");
            assert_eq!(drawing.at(-1, TOP_RIGHT), ground);
        }
    }
    for squares in [
        Drawing::new(Cpu, &rule, 6.0, plain_look()),
        Drawing::new(Cpu, &rule, 20.0, Look { icons: false, ..plain_look() }),
    ] {
        assert_eq!([squares.at(0, TOP_RIGHT), squares.at(1, BOTTOM_LEFT)], [first, second]);
    }
}

#[test]
fn coloured_icons_keep_their_own_colours() {
    let drawing = Drawing::new(Cpu, &rule_with_icons("40FF80"), 14.0, plain_look());
    assert_eq!([drawing.at(0, BOTTOM_LEFT), drawing.at(1, TOP_RIGHT)], [0x40ff80; 2]);
}

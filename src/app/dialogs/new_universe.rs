//! The New Universe dialog: a plane, a bounded grid, an agar or a fuse, with a preview.

use egui::{TextureHandle, Ui, vec2};

use super::widgets::{choice, density, finish, number, pair, rule_box};
use super::{Body, Form};
use crate::Result;
use crate::app::style::colour;
use crate::app::{Explorer, thumbnail};
use crate::format::PatternFile;
use crate::library::{self, Entry};
use crate::rule::{Rule, Variation};
use crate::universe::{MAX_GRID_SIDE, MAX_SOLID_SIDE, Point, Rect, Solid, Soup, Topology, Universe};

const PREVIEW: Point = Point::new(104, 52);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plane,
    Bounded,
    Agar,
    Fuse,
    Solid,
}

#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Empty,
    Soup,
    Agar,
}

const FILLINGS: [(Filling, &str); 3] =
    [(Filling::Empty, "Nothing"), (Filling::Soup, "A random soup"), (Filling::Agar, "An agar")];

#[derive(Clone, PartialEq)]
struct Fields {
    kind: Kind,
    rule: String,
    /// The letter of the grid suffix.
    edges: char,
    size: Point,
    shift: i64,
    filling: Filling,
    percent: u32,
    seed: u64,
    /// In three dimensions: the sides, and how many planes must agree.
    sides: [i64; 3],
    planes: u8,
    /// Numbers in the library.
    agar: usize,
    fuse: usize,
}

fn of_kind(kinds: &[&str]) -> Vec<(usize, &'static str)> {
    let entries = library::built_in().iter().enumerate().filter(|(_, entry)| kinds.contains(&entry.kind.as_str()));
    entries.map(|(number, entry)| (number, entry.notes.name.as_str())).collect()
}

impl Fields {
    fn entry(&self) -> &'static Entry {
        &library::built_in()[if self.kind == Kind::Fuse { self.fuse } else { self.agar }]
    }

    fn topology(&self) -> Result<Topology> {
        let (Point { x: width, y: height }, shift) = (self.size, self.shift);
        match self.edges {
            'T' if shift != 0 => format!("T{width}{shift:+},{height}"),
            'K' => format!("K{width}*,{height}"),
            'S' => format!("S{width}"),
            letter => format!("{letter}{width},{height}"),
        }
        .parse()
    }

    fn build(&self) -> Result<PatternFile> {
        let universe = match (self.kind, self.filling) {
            (Kind::Agar | Kind::Fuse, _) => return self.entry().open(),
            (Kind::Solid, filling) => {
                let (solid, rule) =
                    (Solid::new(self.sides)?, Rule::of(Variation::Lerman { planes: self.planes, depth: 0 }));
                let soup =
                    Some(Soup::new(f64::from(self.percent) / 100.0, self.seed)?).filter(|_| filling != Filling::Empty);
                Universe { rule: solid.rule(rule)?, topology: solid.topology(), soup, ..Universe::default() }
            }
            (Kind::Plane, _) => Universe::plane(self.rule.parse()?, Default::default()),
            (Kind::Bounded, Filling::Empty) => {
                Universe { rule: self.rule.parse()?, topology: self.topology()?, ..Universe::default() }
            }
            (Kind::Bounded, Filling::Soup) => Universe::soup(
                self.rule.parse()?,
                self.topology()?,
                Soup::new(f64::from(self.percent) / 100.0, self.seed)?,
            )?,
            (Kind::Bounded, Filling::Agar) => {
                Universe { rule: self.rule.parse()?, ..self.entry().draft()?.place()?.tiled_over(self.topology()?)? }
            }
        };
        crate::engine::variation::check(&universe)?;
        Ok(PatternFile { universe, ..PatternFile::default() })
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (kind, name) in [
                (Kind::Plane, "Plane"),
                (Kind::Bounded, "Bounded grid"),
                (Kind::Agar, "Endless agar"),
                (Kind::Fuse, "Endless fuse"),
                (Kind::Solid, "3D"),
            ] {
                ui.selectable_value(&mut self.kind, kind, name);
            }
        });
        ui.separator();
        match self.kind {
            Kind::Agar => choice(ui, "Agar", &mut self.agar, &of_kind(&["agars"])),
            Kind::Fuse => choice(ui, "Fuse or wick", &mut self.fuse, &of_kind(&["fuses", "wicks"])),
            Kind::Solid => choice(
                ui,
                "Lerman's rule",
                &mut self.planes,
                &[(2, "Two planes must agree"), (3, "All three must agree")],
            ),
            _ => rule_box(ui, &mut self.rule),
        }
        match self.kind {
            Kind::Plane => drop(ui.weak("Empty, and with no edge in any direction.")),
            Kind::Agar | Kind::Fuse => drop(ui.weak(&self.entry().notes.comments[0])),
            Kind::Bounded => self.show_grid(ui),
            Kind::Solid => {
                for (name, side) in ["Width", "Height", "Depth"].into_iter().zip(&mut self.sides) {
                    number(ui, name, side, 1..=MAX_SOLID_SIDE);
                }
                self.filling = if self.filling == Filling::Agar { Filling::Soup } else { self.filling };
                self.show_filling(ui, &FILLINGS[..2]);
            }
        }
    }

    fn show_grid(&mut self, ui: &mut Ui) {
        choice(
            ui,
            "Edges",
            &mut self.edges,
            &[('T', "Torus"), ('P', "Dead"), ('K', "Klein bottle"), ('C', "Cross-surface"), ('S', "Sphere")],
        );
        match self.edges {
            'S' => number(ui, "Side", &mut self.size.x, 1..=MAX_GRID_SIDE),
            'T' | 'P' => pair(ui, "Size (0: endless)", &mut self.size, 0..=MAX_GRID_SIDE),
            _ => pair(ui, "Size", &mut self.size, 1..=MAX_GRID_SIDE),
        }
        if self.edges == 'T' {
            number(ui, "Shift", &mut self.shift, -MAX_GRID_SIDE..=MAX_GRID_SIDE);
        }
        self.show_filling(ui, &FILLINGS);
    }

    fn show_filling(&mut self, ui: &mut Ui, options: &[(Filling, &str)]) {
        choice(ui, "Filled with", &mut self.filling, options);
        match self.filling {
            Filling::Empty => {}
            Filling::Soup => {
                density(ui, &mut self.percent);
                number(ui, "Seed", &mut self.seed, 0..=u32::MAX.into());
            }
            Filling::Agar => choice(ui, "Agar", &mut self.agar, &of_kind(&["agars"])),
        }
    }
}

/// `form` says which kind of universe is offered first.
pub fn form(explorer: &Explorer, form: Form) -> Body {
    let number_of = |id: &str| library::built_in().iter().position(|entry| entry.id == id).unwrap_or(0);
    let mut fields = Fields {
        kind: Kind::Plane,
        rule: explorer.status.shape.rule.flat().to_string(),
        edges: 'T',
        size: Point::new(4096, 4096),
        shift: 0,
        filling: Filling::Soup,
        percent: 50,
        seed: 1,
        sides: [48; 3],
        planes: 2,
        agar: number_of("block-agar"),
        fuse: number_of("baker"),
    };
    if form == Form::NewImmigration {
        (fields.kind, fields.rule, fields.size) = (Kind::Bounded, "Immigration".into(), Point::new(200, 150));
    } else if form == Form::NewSolid {
        (fields.kind, fields.percent) = (Kind::Solid, 20);
    }
    let mut built: Option<(Fields, Result<PatternFile>, Option<[TextureHandle; 2]>)> = None;
    Box::new(move |explorer, ui| {
        ui.set_width(4.0 * PREVIEW.x as f32);
        fields.show(ui);
        built.take_if(|(shown, ..)| *shown != fields);
        let (_, file, preview) = built.get_or_insert_with(|| {
            let file = fields.build();
            let preview = file.as_ref().ok().map(|file| {
                let middle = file.universe.cells.bounds().map_or(Point::ZERO, |bounds| bounds.centre());
                let rect = Rect::sized(middle - PREVIEW.map(|n| n / 2), PREVIEW);
                let second = Universe {
                    cells: file.universe.second.crop(rect).common(&file.universe.cells.crop(rect)),
                    ..Universe::default()
                };
                [&file.universe, &second]
                    .map(|universe| thumbnail::upload(ui.ctx(), thumbnail::of(universe, rect, 128).0))
            });
            (fields.clone(), file, preview)
        });
        let (size, theme) = (4.0 * vec2(PREVIEW.x as f32, PREVIEW.y as f32), explorer.settings.look.theme);
        let place = thumbnail::show(ui, preview.as_ref().map(|[all, _]| all), size, theme);
        if let Some([_, second]) = preview {
            egui::Image::from_texture(&*second).tint(colour(theme.palette().second)).paint_at(ui, place);
        }
        finish(ui, "Create", file.clone(), |file| explorer.open_with(None, false, || Ok(file)))
    })
}

//! The New Universe dialog: a plane, a bounded grid, an agar, a fuse or a 3D torus, with a preview.

use egui::{Ui, vec2};

use super::dialog::{Dialog, Flow, finish};
use crate::app::action::{Action, Actions};
use crate::app::rulebook::{RuleAndGrid, RuleLookup};
use crate::app::scene::Scene;
use crate::app::thumbnail::{self, Thumbnail};
use crate::app::widgets::{choice, density, number, pair, rule_box};
use crate::error::{Result, bad_input};
use crate::format::PatternFile;
use crate::library::{self, Entry};
use crate::rule::{Form, Rule};
use crate::universe::{Cells, Fill, MAX_3D_SIDE, MAX_GRID_SIDE, Point, Rect, Soup, Topology, Torus3d, Universe};

/// The preview's size in cells, and its points a cell.
const PREVIEW: Point = Point::new(104, 52);
const PREVIEW_ZOOM: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plane,
    Bounded,
    Agar,
    Fuse,
    Torus3d,
}

const KINDS: [(Kind, &str); 5] = [
    (Kind::Plane, "Plane"),
    (Kind::Bounded, "Bounded grid"),
    (Kind::Agar, "Endless agar"),
    (Kind::Fuse, "Endless fuse"),
    (Kind::Torus3d, "3D"),
];

#[derive(Clone, Copy, PartialEq)]
enum Grid {
    Torus,
    Dead,
    KleinBottle,
    CrossSurface,
    Sphere,
}

const GRIDS: [(Grid, &str); 5] = [
    (Grid::Torus, "Torus"),
    (Grid::Dead, "Dead"),
    (Grid::KleinBottle, "Klein bottle"),
    (Grid::CrossSurface, "Cross-surface"),
    (Grid::Sphere, "Sphere"),
];

#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Empty,
    Soup,
    Agar,
}

const FILLINGS: [(Filling, &str); 3] =
    [(Filling::Empty, "Nothing"), (Filling::Soup, "A random soup"), (Filling::Agar, "An agar")];
const FILLINGS_3D: &[(Filling, &str)] = &[FILLINGS[0], FILLINGS[1]];
const LERMAN_RULES: [(u8, &str); 2] = [(2, "Two planes must agree"), (3, "All three must agree")];

#[derive(Clone, PartialEq)]
struct Fields {
    kind: Kind,
    rule: String,
    grid: Grid,
    size: Point,
    shift: i64,
    filling: Filling,
    percent: u32,
    seed: u64,
    torus_3d: Torus3d,
    /// Under Lerman's rule, how many planes must agree.
    planes_needed: u8,
    /// Indices into the built-in library.
    agar: usize,
    fuse: usize,
}

/// The indices and names of the built-in patterns of these kinds.
fn of_kind(kinds: &[&str]) -> Vec<(usize, &'static str)> {
    let entries = library::built_in().iter().enumerate().filter(|(_, entry)| kinds.contains(&entry.kind.as_str()));
    entries.map(|(index, entry)| (index, entry.notes.name.as_str())).collect()
}

impl Fields {
    fn entry(&self) -> &'static Entry {
        let index = if self.kind == Kind::Fuse { self.fuse } else { self.agar };
        &library::built_in()[index]
    }

    /// It is spelt as a grid suffix, so that it is checked as any other grid is.
    fn topology(&self) -> Result<Topology> {
        let Point { x: width, y: height } = self.size;
        let suffix = match self.grid {
            Grid::Torus if self.shift != 0 => format!("T{width}{:+},{height}", self.shift),
            Grid::Torus => format!("T{width},{height}"),
            Grid::Dead => format!("P{width},{height}"),
            Grid::KleinBottle => format!("K{width}*,{height}"),
            Grid::CrossSurface => format!("C{width},{height}"),
            Grid::Sphere => format!("S{width}"),
        };
        suffix.parse()
    }

    fn soup(&self) -> Result<Soup> {
        Soup::new(f64::from(self.percent) / 100.0, self.seed)
    }

    /// `rule` is what the rule box came to. Not every kind of universe uses it.
    fn build(&self, rule: Result<Rule>) -> Result<PatternFile> {
        let universe = match self.kind {
            Kind::Agar | Kind::Fuse => return self.entry().open(),
            Kind::Plane => Universe::plane(rule?, Cells::default()),
            Kind::Bounded => self.build_bounded(rule?)?,
            Kind::Torus3d => self.build_3d()?,
        };
        universe.check_grid()?;
        Ok(PatternFile { universe, ..PatternFile::default() })
    }

    fn build_bounded(&self, rule: Rule) -> Result<Universe> {
        let topology = self.topology()?;
        match self.filling {
            Filling::Empty => Ok(Universe { rule, topology, ..Universe::default() }),
            Filling::Soup => Universe::soup(rule, topology, self.soup()?),
            Filling::Agar => self.entry().draft()?.place()?.tiled_over(topology)?.under_rule(rule),
        }
    }

    fn build_3d(&self) -> Result<Universe> {
        let torus_3d = Torus3d::new(self.torus_3d.sides())?;
        let rule = Form::Lerman { planes_needed: self.planes_needed }.into();
        let fill = if self.filling == Filling::Empty { Fill::Vacuum } else { Fill::Soup(self.soup()?) };
        Ok(Universe { rule, topology: torus_3d.topology(), fill, ..Universe::default() })
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (kind, name) in KINDS {
                ui.selectable_value(&mut self.kind, kind, name);
            }
        });
        ui.separator();
        match self.kind {
            Kind::Plane => {
                rule_box(ui, &mut self.rule);
                ui.weak("Empty, and with no edge in any direction.");
            }
            Kind::Bounded => self.show_bounded(ui),
            Kind::Agar => {
                choice(ui, "Agar", &mut self.agar, &of_kind(&["agars"]));
                ui.weak(&self.entry().notes.comments[0]);
            }
            Kind::Fuse => {
                choice(ui, "Fuse or wick", &mut self.fuse, &of_kind(&["fuses", "wicks"]));
                ui.weak(&self.entry().notes.comments[0]);
            }
            Kind::Torus3d => self.show_3d(ui),
        }
    }

    fn show_bounded(&mut self, ui: &mut Ui) {
        rule_box(ui, &mut self.rule);
        choice(ui, "Edges", &mut self.grid, &GRIDS);
        match self.grid {
            Grid::Sphere => number(ui, "Side", &mut self.size.x, 1..=MAX_GRID_SIDE),
            Grid::Torus | Grid::Dead => pair(ui, "Size (0: endless)", &mut self.size, 0..=MAX_GRID_SIDE),
            Grid::KleinBottle | Grid::CrossSurface => pair(ui, "Size", &mut self.size, 1..=MAX_GRID_SIDE),
        }
        if self.grid == Grid::Torus {
            number(ui, "Shift", &mut self.shift, -MAX_GRID_SIDE..=MAX_GRID_SIDE);
        }
        self.show_filling(ui, &FILLINGS);
    }

    fn show_3d(&mut self, ui: &mut Ui) {
        choice(ui, "Lerman's rule", &mut self.planes_needed, &LERMAN_RULES);
        number(ui, "Width", &mut self.torus_3d.width, 1..=MAX_3D_SIDE);
        number(ui, "Height", &mut self.torus_3d.height, 1..=MAX_3D_SIDE);
        number(ui, "Depth", &mut self.torus_3d.depth, 1..=MAX_3D_SIDE);
        if self.filling == Filling::Agar {
            self.filling = Filling::Soup;
        }
        self.show_filling(ui, FILLINGS_3D);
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

/// What some fields come to. It is kept until they change.
struct Built {
    fields: Fields,
    file: Result<PatternFile>,
    preview: Option<Thumbnail>,
}

impl Built {
    fn new(fields: &Fields, rule: Result<Rule>, scene: &Scene) -> Self {
        let file = fields.build(rule);
        let preview = file.as_ref().ok().map(|file| {
            let middle = file.universe.cells.bounds().unwrap_or_default().centre();
            let rect = Rect::sized(middle - PREVIEW.map(|side| side / 2), PREVIEW);
            scene.thumbnail(&file.universe, rect, 128)
        });
        Self { fields: fields.clone(), file, preview }
    }
}

pub struct NewUniverse {
    fields: Fields,
    lookup: RuleLookup,
    built: Option<Built>,
}

impl NewUniverse {
    pub fn new(scene: &Scene) -> Self {
        let index_of = |id: &str| library::built_in().iter().position(|entry| entry.id == id).unwrap_or(0);
        let fields = Fields {
            kind: Kind::Plane,
            rule: scene.status().shape.rule.flat().to_string(),
            grid: Grid::Torus,
            size: Point::new(4096, 4096),
            shift: 0,
            filling: Filling::Soup,
            percent: 50,
            seed: 1,
            torus_3d: Torus3d { width: 48, height: 48, depth: 48 },
            planes_needed: 2,
            agar: index_of("block-agar"),
            fuse: index_of("baker"),
        };
        Self { fields, lookup: RuleLookup::default(), built: None }
    }

    /// It first offers a soup of two colours.
    pub fn immigration(scene: &Scene) -> Self {
        let usual = Self::new(scene).fields;
        let fields = Fields { kind: Kind::Bounded, rule: "Immigration".into(), size: Point::new(200, 150), ..usual };
        Self { fields, lookup: RuleLookup::default(), built: None }
    }

    /// It first offers a soup in three dimensions.
    pub fn torus_3d(scene: &Scene) -> Self {
        let usual = Self::new(scene).fields;
        Self {
            fields: Fields { kind: Kind::Torus3d, percent: 20, ..usual },
            lookup: RuleLookup::default(),
            built: None,
        }
    }
}

impl Dialog for NewUniverse {
    fn title(&self) -> &'static str {
        "New universe"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        let preview_size = PREVIEW_ZOOM * vec2(PREVIEW.x as f32, PREVIEW.y as f32);
        ui.set_width(preview_size.x);
        self.fields.show(ui);
        if self.built.as_ref().is_none_or(|built| built.fields != self.fields)
            && let Some(found) = self.lookup.get(&self.fields.rule, scene.services)
        {
            self.built = Some(Built::new(&self.fields, found.and_then(rule_alone), scene));
        }
        let built = self.built.as_ref().filter(|built| built.fields == self.fields);
        thumbnail::show(ui, built.and_then(|built| built.preview.as_ref()), preview_size, &scene.palette());
        let file = built.map_or_else(|| Err(bad_input!("Looking for that rule…")), |built| built.file.clone());
        finish(ui, "Create", file.map(|file| Action::open(file, false)), actions)
    }
}

fn rule_alone(RuleAndGrid { rule, grid }: RuleAndGrid) -> Result<Rule> {
    if grid.is_some() {
        Err(bad_input!("Give the rule alone here, and choose its grid under Bounded grid."))
    } else {
        Ok(rule)
    }
}

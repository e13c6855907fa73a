//! The options that say which universe to run.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output;
use super::values::{Sides, offset, sides, size};
use crate::error::{Result, bad_input};
use crate::format::{self, Draft, PatternFile};
use crate::library;
use crate::rule::{Rule, Variation};
use crate::units::grouped;
use crate::universe::{Background, Blend, Point, Soup, Topology, Universe, parse_rule_and_grid};

#[derive(Args)]
pub struct Input {
    /// A file, - for standard input, a library name, or an apgcode
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub pattern: Option<String>,
    /// In place of PATTERN: a torus of random cells. With three sides, WxHxD, it follows Lerman's 3D rule
    #[arg(long, value_name = "WxH", value_parser = sides, conflicts_with_all = ["pattern", "tile", "agar", "wick"])]
    soup: Option<Sides>,
    /// The soup's share of live cells [default: 0.5]
    #[arg(long, value_name = "D", requires = "soup", conflicts_with_all = ["pattern", "agar", "wick"], allow_hyphen_values = true)]
    density: Option<f64>,
    /// Which soup [default: 1]
    #[arg(long, value_name = "S", requires = "soup", conflicts_with_all = ["pattern", "agar", "wick"])]
    seed: Option<u64>,
    /// Repeat PATTERN's rectangle over a torus of this size
    #[arg(long, value_name = "WxH", value_parser = size, requires = "pattern", conflicts_with_all = ["agar", "wick"])]
    tile: Option<Point>,
    /// Replace the file's rule and grid, like B36/S23, B3/S23:T64,64, Immigration or Lerman2:T32,32,32
    #[arg(long, value_name = "R")]
    pub rule: Option<String>,
    /// Background: this torus, repeated over the whole plane. PATTERN's cells toggle it
    #[arg(long, value_name = "PATTERN", conflicts_with = "wick")]
    agar: Option<String>,
    /// Background: copies of this pattern, one --wick-step apart, without end. PATTERN's cells toggle it
    #[arg(long, value_name = "PATTERN", requires = "wick_step")]
    wick: Option<String>,
    /// The offset from each copy of the wick to the next
    #[arg(long, value_name = "DX,DY", value_parser = offset, requires = "wick", allow_hyphen_values = true)]
    wick_step: Option<Point>,
    /// Repeat the wick backward too
    #[arg(long, requires = "wick")]
    both_ways: bool,
    /// Open a library agar, fuse or wick in its endless form, as the window does
    #[arg(long, requires = "pattern", conflicts_with_all = ["tile", "agar", "wick"])]
    endless: bool,
}

/// The library's entry for a name, unless a file has that name.
fn library_entry(name: &str) -> Option<&'static library::Entry> {
    if Path::new(name).is_file() || name.contains(['.', '/', '\\']) { None } else { library::find(name) }
}

pub fn names_a_pattern(name: &str) -> bool {
    name == "-"
        || name.contains(['.', '/', '\\'])
        || Path::new(name).exists()
        || library_entry(name).is_some()
        || format::is_apgcode(name)
}

fn draft(name: &str) -> Result<Draft> {
    let path = Path::new(name);
    if name == "-" {
        format::read(std::io::stdin().lock())
    } else if let Some(entry) = library_entry(name) {
        entry.draft()
    } else if format::is_apgcode(name) && !path.exists() {
        format::parse(name)
    } else if names_a_pattern(name) {
        format::read_file(path)
    } else {
        Err(bad_input!("no such file, library pattern or apgcode; `agarium patterns` lists the library"))
    }
}

/// Reads a pattern, and places it as `place` says.
fn read(name: &str, place: impl FnOnce(Draft) -> Result<PatternFile>) -> Result<PatternFile> {
    let label = if name == "-" { "standard input" } else { name };
    let file = draft(name).and_then(place).map_err(|error| error.at(label))?;
    if file.clipped > 0 {
        output::note(format_args!("{label}: {} cells outside the grid were clipped", grouped(file.clipped)));
    }
    Ok(file)
}

impl Input {
    /// The file that holds the universe as it is loaded, if there is one.
    pub fn file(&self) -> Option<PathBuf> {
        let is_plain = self.tile.is_none() && self.agar.is_none() && self.wick.is_none();
        self.pattern.as_ref().map(PathBuf::from).filter(|path| is_plain && path.is_file())
    }

    pub fn is_soup(&self) -> bool {
        self.soup.is_some()
    }

    pub fn is_given(&self) -> bool {
        self.pattern.is_some() || self.soup.is_some() || self.agar.is_some() || self.wick.is_some()
    }

    fn rule(&self) -> Result<(Option<Rule>, Option<Topology>)> {
        Ok(self
            .rule
            .as_deref()
            .map(parse_rule_and_grid)
            .transpose()?
            .map_or((None, None), |(rule, grid)| (Some(rule), grid)))
    }

    /// The grid for --soup or --tile: a torus, unless --rule joins the edges otherwise.
    fn board(&self, size: Point) -> Result<Topology> {
        match self.rule()?.1 {
            Some(grid) if grid.size != size => Err(bad_input!("the rule's grid {grid} is not {} x {}", size.x, size.y)),
            grid => Ok(grid.unwrap_or(Topology::torus(size))),
        }
    }

    /// Gives an endless universe the rule that was asked for.
    pub fn replace_rule(&self, mut file: PatternFile) -> Result<PatternFile> {
        let (rule, grid) = self.rule()?;
        if grid.is_some_and(|grid| !grid.is_plane()) {
            return Err(bad_input!("an endless background fills the plane, so --rule cannot give it a grid"));
        }
        file.universe.rule = rule.unwrap_or(file.universe.rule);
        Ok(file)
    }

    /// In the window, library agars and fuses are `endless` without being asked.
    pub fn load(&self, endless: bool) -> Result<PatternFile> {
        let (rule, grid) = self.rule()?;
        if let Some(sides) = self.soup {
            let soup = Soup::new(self.density.unwrap_or(0.5), self.seed.unwrap_or(1))?;
            let universe = match sides {
                Sides::Two(size) => Universe::soup(rule.unwrap_or_default(), self.board(size)?, soup)?,
                Sides::Three(solid) => {
                    let own = solid.rule(rule.unwrap_or(Rule::of(Variation::Lerman { planes: 2, depth: 0 })))?;
                    if grid.is_some_and(|grid| (rule, grid) != (Some(own), solid.topology())) {
                        return Err(bad_input!("the rule's torus is not the soup's; leave it out of --rule"));
                    }
                    Universe::soup(own, solid.topology(), soup)?
                }
            };
            return Ok(PatternFile { frame: universe.topology.board(), universe, ..PatternFile::default() });
        } else if let Some(name) = self.agar.as_ref().or(self.wick.as_ref()) {
            return self.load_with_background(name);
        }
        let name = self.pattern.as_ref().ok_or_else(|| bad_input!("give a PATTERN, or --soup, --agar or --wick"))?;
        if let Some(size) = self.tile {
            let file = read(name, |draft| draft.place_replacing(rule, None))?;
            if file.universe.rule.is_solid() {
                return Err(bad_input!("--tile needs a pattern with two dimensions"));
            }
            return Ok(PatternFile { universe: file.tiled_over(self.board(size)?)?, ..file });
        }
        match library_entry(name).filter(|entry| entry.is_endless()) {
            Some(entry) if self.endless || (endless && grid.is_none()) => self.replace_rule(entry.open()?),
            None if self.endless => Err(bad_input!(
                "--endless needs the name of a library agar, fuse or wick; use --agar or --wick for a file"
            )),
            _ => read(name, |draft| draft.place_replacing(rule, rule.map(|_| grid.unwrap_or_default()))),
        }
    }

    fn load_with_background(&self, name: &str) -> Result<PatternFile> {
        let rule = self.rule()?.0;
        let unit = read(name, |draft| draft.place_replacing(rule, None))?;
        unit.universe.rule.check_plain("an endless background")?;
        if unit.universe.background.is_some() {
            return Err(bad_input!("{name}: it has an endless background already"));
        }
        let (background, toggles) = match self.wick_step {
            None => (unit.as_agar().map_err(|error| error.at(name))?, Default::default()),
            Some(step) if self.both_ways => (Background::wick(&unit.universe.cells, step)?, Default::default()),
            Some(step) => Background::one_way_wick(&unit.universe.cells, step)?,
        };
        let mut file = PatternFile { universe: Universe::plane(unit.universe.rule, toggles), ..unit };
        if let Some(pattern) = &self.pattern {
            let own_rule = file.universe.rule;
            let PatternFile { universe, notes, .. } = read(pattern, |draft| {
                let rule = if draft.states_rule() { rule } else { Some(own_rule) };
                draft.place_replacing(rule, Some(Topology::PLANE))
            })?;
            if universe.background.is_some() {
                return Err(bad_input!("{pattern}: it has an endless background already"));
            } else if universe.rule != own_rule {
                return Err(bad_input!(
                    "{pattern} has the rule {}, but {name} has {own_rule}; choose one with --rule",
                    universe.rule
                ));
            }
            file.universe = Universe { cells: universe.cells.blend(&file.universe.cells, Blend::Xor), ..universe };
            file.notes = notes;
        }
        file.universe.background = Some(background);
        self.replace_rule(file)
    }
}

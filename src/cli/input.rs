//! The options that say which universe to run.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output;
use super::values::{Sides, offset, sides, size};
use crate::error::{Result, bad_input};
use crate::format::{self, Draft, Loss, PatternFile};
use crate::library;
use crate::rule::{Rule, Variation};
use crate::universe::{Background, Blend, Pattern, Point, Soup, Topology, Universe, parse_rule_and_grid};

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

/// Reads a pattern, and places it as `place` says. If anything is lost on the way, it must not be the `output` file.
fn read(name: &str, output: Option<&Path>, place: impl FnOnce(Draft) -> Result<PatternFile>) -> Result<PatternFile> {
    let label = if name == "-" { "standard input" } else { name };
    let file =
        draft(name).and_then(place).map_err(|error| if name == "-" { error.at(label) } else { error.in_file(name) })?;
    for loss in &file.losses {
        output::note(format_args!("{label}: {loss}"));
    }
    if let Some(output) = output.filter(|output| !file.losses.is_empty() && is_read_from(name, output, &file)) {
        return Err(bad_input!(
            "{} was not read whole, so writing over it would lose the rest; give -o another name",
            output.display()
        ));
    }
    Ok(file)
}

/// Whether the pattern that was read as `name` came from the file at `path`.
fn is_read_from(name: &str, path: &Path, read: &PatternFile) -> bool {
    let source = Path::new(if name == "-" { "/dev/stdin" } else { name });
    // A file inside a zip has a path that goes through the zip's.
    if source.ancestors().any(|source| format::is_same_file(source, path)) {
        return true;
    }
    // A pipe does not say where its text came from, so a file that loses the same is taken to be it.
    let loses_the_same = |file: PatternFile| file.losses.iter().any(|loss| read.losses.contains(loss));
    !source.is_file() && path.is_file() && format::read_file(path).and_then(Draft::place).is_ok_and(loses_the_same)
}

/// Reads a pattern that is to become part of a universe with a background of its own.
fn read_finite(
    name: &str,
    output: Option<&Path>,
    place: impl FnOnce(Draft) -> Result<PatternFile>,
) -> Result<PatternFile> {
    let file = read(name, output, place)?;
    let universe = file.universe.spelt_out().map_err(|error| error.in_file(name))?;
    if universe.background.is_some() {
        return Err(bad_input!("it has an endless background already").in_file(name));
    }
    Ok(PatternFile { universe, ..file })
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
        self.load_with(endless, None)
    }

    /// For the window, which must not save over [`Self::file`] unasked if --rule has changed what it says.
    pub fn load_to_edit(&self) -> Result<PatternFile> {
        let mut file = self.load(true)?;
        if let Some(path) = self.file().filter(|_| self.rule.is_some()) {
            let rule = file.universe.rule_name();
            let own = format::read_file(&path).and_then(Draft::place);
            if !own.is_ok_and(|own| own.universe.rule_name() == rule) {
                file.losses.push(Loss::RuleReplaced(rule));
            }
        }
        Ok(file)
    }

    /// For a command that will write `output`. It is refused if that would destroy what could not be read.
    pub fn load_to_write(&self, output: Option<&Path>) -> Result<PatternFile> {
        self.load_with(false, output)
    }

    fn load_with(&self, endless: bool, output: Option<&Path>) -> Result<PatternFile> {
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
            return self.load_with_background(name, output);
        }
        let name = self.pattern.as_ref().ok_or_else(|| bad_input!("give a PATTERN, or --soup, --agar or --wick"))?;
        if let Some(size) = self.tile {
            let file = read(name, output, |draft| draft.place_replacing(rule, None))?;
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
            _ => read(name, output, |draft| draft.place_replacing(rule, rule.map(|_| grid.unwrap_or_default()))),
        }
    }

    fn load_with_background(&self, name: &str, output: Option<&Path>) -> Result<PatternFile> {
        let rule = self.rule()?.0;
        let place = |draft: Draft| draft.place_replacing(rule, None);
        let unit = if self.agar.is_some() { read(name, output, place) } else { read_finite(name, output, place) }?;
        let own_rule = unit.universe.rule;
        own_rule.check_plain("an endless background")?;
        if unit.universe.topology.is_plane() && unit.universe.background.is_some() && unit.universe.as_torus().is_none()
        {
            return Err(bad_input!("it has an endless background already").in_file(name));
        }

        let mut file = PatternFile { universe: Universe::plane(own_rule, Pattern::default()), ..unit.clone() };
        if let Some(pattern) = &self.pattern {
            let toggles = read_finite(pattern, output, |draft| {
                let rule = if draft.states_rule() { rule } else { Some(own_rule) };
                draft.place_replacing(rule, Some(Topology::PLANE))
            })?;
            if toggles.universe.rule != own_rule {
                return Err(bad_input!(
                    "{pattern} has the rule {}, but {name} has {own_rule}; choose one with --rule",
                    toggles.universe.rule
                ));
            }
            file.universe = toggles.universe;
            file.notes = toggles.notes;
            file.losses.extend(toggles.losses);
        }
        // The universe is as old as PATTERN says, or else as old as its background.
        if file.universe.generation.bits() == 0 {
            file.universe.generation = unit.universe.generation.clone();
        }
        let generation = &file.universe.generation;
        let (background, first_copies) = match self.wick_step {
            None => (unit.as_agar_at(generation).map_err(|error| error.in_file(name))?, Pattern::default()),
            Some(_) if own_rule.alternates() && generation.bit(0) != unit.universe.generation.bit(0) => {
                return Err(bad_input!(
                    "the vacuum of {own_rule} flashes, so {name} and PATTERN must both be at an even generation or both at an odd one"
                ));
            }
            Some(step) if self.both_ways => (Background::wick(&unit.universe.cells, step)?, Pattern::default()),
            Some(step) => Background::one_way_wick(&unit.universe.cells, step)?,
        };
        file.universe.cells = file.universe.cells.blend(&first_copies, Blend::Xor);
        file.universe.background = Some(background);
        self.replace_rule(file)
    }
}

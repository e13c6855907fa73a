//! The options that say which universe to run.

use std::path::{Path, PathBuf};

use clap::Args;

use super::named::{self, already_endless, blame, library_entry};
use super::output;
use super::values::{Sides, offset, sides, size};
use crate::error::{Result, bad_input};
use crate::format::{self, Draft, Loss, PatternFile};
use crate::rule::{Form, Rule};
use crate::universe::{Background, Cells, Change, Point, Soup, Topology, Universe, parse_rule_and_grid};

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
    /// Replace the file's rule and grid, like B36/S23, B3/S23:T64,64, 345/2/4, LifeHistory or Lerman2:T32,32,32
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

/// What --rule gives.
#[derive(Default)]
struct Replacement {
    rule: Option<Rule>,
    grid: Option<Topology>,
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

    fn replacement(&self) -> Result<Replacement> {
        let Some(text) = &self.rule else { return Ok(Replacement::default()) };
        let (rule, grid) = parse_rule_and_grid(text)?;
        Ok(Replacement { rule: Some(rule), grid })
    }

    /// The grid for --soup or --tile: a torus, unless --rule joins the edges otherwise.
    fn board(&self, size: Point) -> Result<Topology> {
        match self.replacement()?.grid {
            Some(grid) if grid.size != size => Err(bad_input!("the rule's grid {grid} is not {} x {}", size.x, size.y)),
            Some(grid) => Ok(grid),
            None => Ok(Topology::torus(size)),
        }
    }

    /// Gives an endless universe the rule that was asked for.
    pub fn replace_rule(&self, mut file: PatternFile) -> Result<PatternFile> {
        let Replacement { rule: Some(rule), grid } = self.replacement()? else { return Ok(file) };
        check_is_flat(&rule, "an endless background")?;
        if grid.is_some_and(|grid| !grid.is_plane()) {
            return Err(bad_input!("an endless background fills the plane, so --rule cannot give it a grid"));
        }
        if file.universe.loses_states_under(&rule)? {
            let loss = Loss::States { rule: rule.to_string() };
            output::note(&loss);
            file.losses.push(loss);
        }
        file.universe = file.universe.under_rule(rule)?;
        Ok(file)
    }

    /// In the window, library agars and fuses are `endless` without being asked.
    pub fn load(&self, endless: bool) -> Result<PatternFile> {
        self.load_with(endless, None)
    }

    /// For the window, which must not save over [`Self::file`] unasked if --rule has changed what it says.
    pub fn load_to_edit(&self) -> Result<PatternFile> {
        let mut file = self.load(true)?;
        if self.rule.is_some()
            && let Some(path) = self.file()
        {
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
        if let Some(sides) = self.soup {
            let universe = self.soup(sides)?;
            return Ok(PatternFile { frame: universe.topology.board(), universe, ..PatternFile::default() });
        }
        if let Some(name) = self.agar.as_ref().or(self.wick.as_ref()) {
            return self.load_with_background(name, output);
        }
        let Replacement { rule, grid } = self.replacement()?;
        let name = self.pattern.as_ref().ok_or_else(|| bad_input!("give a PATTERN, or --soup, --agar or --wick"))?;
        if let Some(size) = self.tile {
            let file = named::read(name, output, |draft| draft.place_replacing(rule, None))?;
            check_is_flat(&file.universe.rule, "--tile")?;
            return Ok(PatternFile { universe: file.tiled_over(self.board(size)?)?, ..file });
        }
        match library_entry(name).filter(|entry| entry.is_endless()) {
            Some(entry) if self.endless || (endless && grid.is_none()) => self.replace_rule(entry.open()?),
            None if self.endless => Err(bad_input!(
                "--endless needs the name of a library agar, fuse or wick; use --agar or --wick for a file"
            )),
            _ => {
                // A rule with no grid stands for the plane, whatever the file's grid is.
                let grid = if rule.is_some() { grid.or(Some(Topology::PLANE)) } else { None };
                named::read(name, output, |draft| draft.place_replacing(rule, grid))
            }
        }
    }

    fn soup(&self, sides: Sides) -> Result<Universe> {
        let Replacement { rule, grid } = self.replacement()?;
        let soup = Soup::new(self.density.unwrap_or(0.5), self.seed.unwrap_or(1))?;
        let universe = match sides {
            Sides::Two(size) => Universe::soup(rule.unwrap_or_default(), self.board(size)?, soup)?,
            Sides::Three(solid) => {
                if grid.is_some_and(|grid| grid != solid.topology()) {
                    return Err(bad_input!("the rule's torus is not the soup's; leave it out of --rule"));
                }
                let rule = rule.unwrap_or(Form::Lerman { planes_needed: 2 }.into());
                Universe::soup(rule, solid.topology(), soup)?
            }
        };
        universe.check_grid()?;
        Ok(universe)
    }

    /// `name` is that of the agar or the wick.
    fn load_with_background(&self, name: &str, output: Option<&Path>) -> Result<PatternFile> {
        let mut unit = self.read_unit(name, output)?;
        let mut file = match &self.pattern {
            Some(pattern) => self.read_toggles(pattern, &unit.universe.rule, output)?,
            None => {
                let empty = Universe::plane(unit.universe.rule.clone(), Cells::default());
                PatternFile { universe: empty, notes: unit.notes.clone(), ..PatternFile::default() }
            }
        };
        file.frame = unit.frame;
        file.losses.splice(..0, unit.losses.clone());

        // A pattern and a background may differ by a suffix such as History, which both then get.
        let pattern_rule = &file.universe.rule;
        let unit_rule = &unit.universe.rule;
        if format::extends(unit_rule, pattern_rule) {
            file.universe.rule = unit_rule.clone();
        } else if pattern_rule == unit_rule || format::extends(pattern_rule, unit_rule) {
            unit.universe.rule = pattern_rule.clone();
        } else {
            let pattern = self.pattern.as_deref().unwrap_or_default();
            return Err(bad_input!(
                "{pattern} has the rule {pattern_rule}, but {name} has {unit_rule}; choose one with --rule"
            ));
        }
        // The universe is as old as PATTERN says, or else as old as its background.
        if file.universe.generation.bits() == 0 {
            file.universe.generation = unit.universe.generation.clone();
        }
        file.universe = self.laid_over(&file.universe, &unit, name)?;
        self.replace_rule(file)
    }

    fn read_unit(&self, name: &str, output: Option<&Path>) -> Result<PatternFile> {
        let rule = self.replacement()?.rule;
        let place = |draft: Draft| draft.place_replacing(rule, None);
        let unit = if self.agar.is_some() {
            named::read(name, output, place)?
        } else {
            named::read_finite(name, output, place)?
        };
        let universe = &unit.universe;
        check_is_flat(&universe.rule, "an endless background")?;
        if universe.topology.is_plane() && universe.background().is_some() && universe.as_torus().is_none() {
            return Err(already_endless(name));
        }
        Ok(unit)
    }

    /// PATTERN on the plane. If it gives no rule, it takes its background's.
    fn read_toggles(&self, pattern: &str, unit_rule: &Rule, output: Option<&Path>) -> Result<PatternFile> {
        let asked = self.replacement()?.rule;
        named::read_finite(pattern, output, |draft| {
            let rule = if draft.states_rule() { asked } else { Some(unit_rule.clone()) };
            draft.place_replacing(rule, Some(Topology::PLANE))
        })
    }

    /// The agar or the wick that `unit` makes, toggled by the cells of `toggles`.
    fn laid_over(&self, toggles: &Universe, unit: &PatternFile, name: &str) -> Result<Universe> {
        let Universe { rule, generation, cells, .. } = &unit.universe;
        let is_out_of_phase = rule.alternates() && toggles.generation.bit(0) != generation.bit(0);
        let (background, first_copies) = match self.wick_step {
            None => (unit.as_agar_at(&toggles.generation).map_err(|error| blame(name, error))?, Cells::default()),
            Some(_) if is_out_of_phase => {
                return Err(bad_input!(
                    "the vacuum of {rule} flashes, so {name} and PATTERN must both be at an even generation or both at an odd one"
                ));
            }
            Some(step) if self.both_ways => (Background::wick(cells, step)?, Cells::default()),
            Some(step) => Background::one_way_wick(cells, step)?,
        };
        let undisturbed = Universe { fill: background.into(), ..toggles.with_cells(first_copies) };
        if !rule.has_many_states() {
            // This comes to the same, and need not spell out the background.
            return Ok(undisturbed.with_cells(undisturbed.cells.xor(&toggles.cells)));
        }
        let before = undisturbed.region(toggles.cells.bounds().unwrap_or_default())?;
        let after = Change::toggle(toggles.cells.clone()).applied_to(&before);
        Ok(undisturbed.with_cells(undisturbed.cells.xor(&before.xor(&after))))
    }
}

fn check_is_flat(rule: &Rule, job: &str) -> Result<()> {
    if rule.is_solid() {
        return Err(bad_input!("{job} needs a pattern with two dimensions, and {rule} has three"));
    }
    Ok(())
}

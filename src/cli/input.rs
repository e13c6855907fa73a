//! The options that say which universe to run.

use std::env;
use std::path::{Path, PathBuf};

use clap::Args;

use super::named::{self, Named, already_endless, blame, library_entry};
use super::output;
use super::values::{Sides, offset, sides, size};
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Draft, Loss, PatternFile, RuleFolders};
use crate::rule::{Form, Rule};
use crate::universe::{Background, Cells, Point, Soup, Topology, Universe};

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
    /// Replace the file's rule and grid, like B36/S23, B3/S23:T64,64, 345/2/4, WireWorld or FILE.rule
    #[arg(long, value_name = "R")]
    pub rule: Option<String>,
    /// Look for NAME.rule in this folder too, and in those of AGARIUM_RULES. It may be given more than once
    #[arg(long = "rules", value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    rule_folders: Vec<PathBuf>,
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
#[derive(Default, Clone)]
struct Replacement {
    rule: Option<Rule>,
    grid: Option<Topology>,
}

impl Replacement {
    /// The grid for --soup or --tile: a torus, unless --rule joins the edges otherwise.
    fn board(&self, size: Point) -> Result<Topology> {
        match self.grid {
            Some(grid) if grid.size != size => Err(bad_input!("the rule's grid {grid} is not {} x {}", size.x, size.y)),
            Some(grid) => Ok(grid),
            None => Ok(Topology::torus(size)),
        }
    }

    fn give_to_endless(self, mut file: PatternFile) -> Result<PatternFile> {
        let Self { rule: Some(rule), grid } = self else { return Ok(file) };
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

    /// Those of --rules and of AGARIUM_RULES, then the user's own, and then Golly's.
    pub fn rule_folders(&self) -> Result<RuleFolders> {
        if let Some(missing) = self.rule_folders.iter().find(|folder| !folder.is_dir()) {
            return Err(bad_input!("--rules needs a folder, and {} is none", missing.display()));
        }
        let variable = env::var_os("AGARIUM_RULES").unwrap_or_default();
        let from_variable = env::split_paths(&variable).filter(|folder| !folder.as_os_str().is_empty());
        Ok(RuleFolders::standard().after(self.rule_folders.iter().cloned().chain(from_variable)))
    }

    /// A name is looked for wherever the rule of `pattern` would be, or else in the working folder.
    fn replacement(&self, pattern: Option<&Draft>) -> Result<Replacement> {
        let Some(text) = &self.rule else { return Ok(Replacement::default()) };
        let without_pattern = || self.rule_folders()?.after([PathBuf::from(".")]).rule_and_grid(text);
        let (rule, grid) = match pattern.map(|draft| draft.rule_and_grid(text)) {
            None | Some(Err(Error::RuleNotFound { .. })) => without_pattern()?,
            Some(found) => found?,
        };
        Ok(Replacement { rule: Some(rule), grid })
    }

    fn read<'a>(&self, name: &'a str) -> Result<Named<'a>> {
        Named::read(name, &self.rule_folders()?)
    }

    /// Gives an endless universe the rule that was asked for.
    pub fn replace_rule(&self, file: PatternFile) -> Result<PatternFile> {
        self.replacement(None)?.give_to_endless(file)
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
            let own = format::read_file(&path)?.with_rule_folders(&self.rule_folders()?).place();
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
        let name = self.pattern.as_ref().ok_or_else(|| bad_input!("give a PATTERN, or --soup, --agar or --wick"))?;
        let pattern = self.read(name)?;
        let asked = self.replacement(Some(&pattern.draft))?;
        if let Some(size) = self.tile {
            let board = asked.board(size)?;
            let file = pattern.place(asked.rule, None, output)?;
            check_is_flat(&file.universe.rule, "--tile")?;
            return Ok(PatternFile { universe: file.tiled_over(board)?, ..file });
        }
        match library_entry(name).filter(|entry| entry.is_endless()) {
            Some(entry) if self.endless || (endless && asked.grid.is_none()) => asked.give_to_endless(entry.open()?),
            None if self.endless => Err(bad_input!(
                "--endless needs the name of a library agar, fuse or wick; use --agar or --wick for a file"
            )),
            _ => {
                // A rule with no grid stands for the plane, whatever the file's grid is.
                let grid = if asked.rule.is_some() { asked.grid.or(Some(Topology::PLANE)) } else { None };
                pattern.place(asked.rule, grid, output)
            }
        }
    }

    fn soup(&self, sides: Sides) -> Result<Universe> {
        let asked = self.replacement(None)?;
        let soup = Soup::new(self.density.unwrap_or(0.5), self.seed.unwrap_or(1))?;
        let universe = match sides {
            Sides::Two(size) => {
                let board = asked.board(size)?;
                Universe::soup(asked.rule.unwrap_or_default(), board, soup)?
            }
            Sides::Three(torus_3d) => {
                if asked.grid.is_some_and(|grid| grid != torus_3d.topology()) {
                    return Err(bad_input!("the rule's torus is not the soup's; leave it out of --rule"));
                }
                let rule = asked.rule.unwrap_or(Form::Lerman { planes_needed: 2 }.into());
                Universe::soup(rule, torus_3d.topology(), soup)?
            }
        };
        universe.check_grid()?;
        Ok(universe)
    }

    /// `name` is that of the agar or the wick.
    fn load_with_background(&self, name: &str, output: Option<&Path>) -> Result<PatternFile> {
        let unit = self.read(name)?;
        let asked = self.replacement(Some(&unit.draft))?;
        let mut unit = self.checked_unit(name, unit.place(asked.rule.clone(), None, output)?)?;
        let mut file = match &self.pattern {
            Some(name) => {
                let pattern = self.read(name)?;
                // If it gives no rule, it takes its background's.
                let rule =
                    if pattern.draft.states_rule() { asked.rule.clone() } else { Some(unit.universe.rule.clone()) };
                named::finite(name, pattern.place(rule, Some(Topology::PLANE), output)?)?
            }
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
        asked.give_to_endless(file)
    }

    /// Refuses what cannot be repeated without end.
    fn checked_unit(&self, name: &str, unit: PatternFile) -> Result<PatternFile> {
        let unit = if self.agar.is_some() { unit } else { named::finite(name, unit)? };
        let universe = &unit.universe;
        check_is_flat(&universe.rule, "an endless background")?;
        if universe.topology.is_plane() && universe.background().is_some() && universe.as_torus().is_none() {
            return Err(already_endless(name));
        }
        Ok(unit)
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
        Universe { fill: background.into(), ..toggles.with_cells(first_copies) }.toggled(&toggles.cells)
    }
}

fn check_is_flat(rule: &Rule, job: &str) -> Result<()> {
    if rule.is_3d() {
        return Err(bad_input!("{job} needs a pattern with two dimensions, and {rule} has three"));
    }
    Ok(())
}

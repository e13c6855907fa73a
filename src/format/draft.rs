//! What a file says, and how that becomes a universe.

use std::io::{self, Write};

use num_bigint::BigUint;

use super::text::{Line, lines, point, strip_prefix};
use super::{endless, solid};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::rule::{Rule, without_annotation};
use crate::universe::{
    Background, Edges, MAX_LEAVES, Pattern, Point, Rect, Solid, Topology, Universe, parse_rule_and_grid,
};

/// Longer numbers take quadratic time to read.
const MAX_GENERATION_DIGITS: usize = 10_000;
const MAX_COMMENTS: usize = 100_000;

/// The words that go with a pattern.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub name: String,
    pub author: String,
    pub comments: Vec<String>,
}

/// A file as read, before its rule is parsed and its cells are placed.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub notes: Notes,
    /// From the corner of the pattern's rectangle.
    pub(super) cells: Pattern,
    /// Those of Immigration's second colour.
    pub(super) second: Pattern,
    /// 0 unless the file has three dimensions. Each slice of `cells` is then [`solid::SLICE_PITCH`] below the last.
    pub(super) stated_depth: i64,
    pub(super) position: Option<Point>,
    pub(super) stated_size: Point,
    /// With the number of the line that gave it.
    pub(super) rule: Option<(String, usize)>,
    /// Whether the rule had a History or Super suffix, whose odd states are live.
    pub(super) annotated: bool,
    pub(super) generation: BigUint,
    pub(super) directives: Vec<(String, usize)>,
}

/// A universe from a file, with what else the file said.
#[derive(Debug, Clone, Default)]
pub struct PatternFile {
    pub universe: Universe,
    pub notes: Notes,
    /// The pattern's rectangle, blank margin included.
    pub frame: Rect,
    /// Live cells that were dropped because they lay outside a bounded grid.
    pub clipped: u128,
}

impl PatternFile {
    /// The pattern as an agar: its own torus if it has one, or else its rectangle, edge to edge.
    pub fn as_agar(&self) -> Result<Background> {
        let Universe { topology, cells, background, .. } = &self.universe;
        match background {
            Some(agar) if agar.step.is_none() => Ok(agar.clone()),
            _ if topology.edges == Edges::Dead => Background::agar(Topology::torus(self.frame.size()), cells),
            _ => Background::agar(*topology, cells),
        }
    }

    /// The top-left cell of the rectangle that [`Self::as_agar`] repeats.
    fn unit_corner(&self) -> Point {
        if self.universe.topology.edges == Edges::Dead { self.frame.min } else { self.universe.topology.anchor() }
    }

    /// A finite board filled with copies of the pattern, the first at its top-left cell.
    pub fn tiled_over(&self, topology: Topology) -> Result<Universe> {
        self.universe.in_both_colours(|universe| {
            let agar = Self { universe: universe.clone(), ..self.clone() }.as_agar()?;
            let agar = Background::agar(agar.lattice, &agar.unit.moved(topology.anchor() - self.unit_corner()))?;
            Ok(Universe { generation: universe.generation.clone(), ..Universe::tiled(universe.rule, topology, agar)? })
        })
    }
}

impl Draft {
    pub fn states_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Places the cells under the file's own rule and grid.
    pub fn place(self) -> Result<PatternFile> {
        self.place_replacing(None, None)
    }

    /// Places the cells with another rule, another grid or both. What is replaced need not be valid.
    pub fn place_replacing(self, rule: Option<Rule>, topology: Option<Topology>) -> Result<PatternFile> {
        let (text, line) = self.rule.as_ref().map_or(("Life", 0), |(text, line)| (text, *line));
        let (own_rule, own_grid) = text.split_once(':').unwrap_or((text, ""));
        let locate = |error: Error| error.at(format_args!("line {line}"));
        let rule = rule.map_or_else(|| own_rule.parse(), Ok).map_err(locate)?;
        if !self.states_rule() && !self.second.is_empty() && !rule.has_colours() {
            return Err(bad_input!(
                "a cell has state 2, but the rule has only two states; is it meant for Immigration?"
            ));
        }
        let own_solid = || {
            parse_rule_and_grid(text).map(|(rule, grid)| Solid::of(&rule, &grid.unwrap_or_default())).map_err(locate)
        };
        let is_solid = own_rule.parse().is_ok_and(|own: Rule| own.is_solid());
        if rule.is_solid() {
            let (own, wanted) =
                (if is_solid { own_solid()? } else { None }, topology.and_then(|grid| Solid::of(&rule, &grid)));
            return solid::place(self, rule, own, wanted);
        } else if is_solid
            || (self.stated_depth > 0 && self.cells.bounds().is_some_and(|bounds| bounds.max.y > solid::SLICE_PITCH))
        {
            return Err(bad_input!("the pattern has three dimensions, so it needs the rule Lerman2 or Lerman3"));
        }
        let topology = topology.map_or_else(|| own_grid.parse(), Ok).map_err(locate)?;
        let (size, grid) = (self.stated_size, topology.size);
        let fits = |side: i64, room: i64| side > 0 && (room == 0 || side <= room);
        let corner =
            self.position.unwrap_or(match !topology.is_plane() && fits(size.x, grid.x) && fits(size.y, grid.y) {
                true => size.map(|side| -(side / 2)),
                false => topology.anchor(),
            });
        let placed = self.cells.moved(corner);
        if placed.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(bad_input!("the pattern reaches past the coordinate limit of ±10^17"));
        }
        let stated = Some(Rect::sized(corner, size)).filter(|stated| !stated.is_empty());
        let frame = Rect::around(stated.into_iter().chain(placed.bounds())).unwrap_or(Rect::square(corner, 1));
        let cells = placed.crop(topology.board());
        let clipped = placed.population() - cells.population();
        let second =
            if rule.has_colours() { self.second.moved(corner).crop(topology.board()) } else { Pattern::default() };
        let universe = Universe { rule, topology, generation: self.generation, cells, second, ..Universe::default() };
        Ok(PatternFile { universe: endless::restore(universe, &self.directives)?, notes: self.notes, frame, clipped })
    }

    pub(super) fn set_rule(&mut self, text: &str, line: &Line) {
        let text = text.trim().trim_end_matches([',', ';', ' ']);
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        let plain = without_annotation(name);
        self.annotated = plain.is_some();
        let name = plain.unwrap_or(name);
        self.rule = Some((format!("{}{grid}", if name.is_empty() { "Life" } else { name }), line.number));
    }

    pub(super) fn has_colours(&self) -> bool {
        self.rule.as_ref().is_some_and(|(text, _)| {
            text.split(':').next().and_then(|name| name.parse().ok()).is_some_and(|rule: Rule| rule.has_colours())
        })
    }

    /// Whether a cell in this state is live.
    pub(super) fn is_live(&self, state: u32) -> Result<bool> {
        if state == 6 && self.annotated {
            return Err(bad_input!(
                "state 6 (F) of a History or Super rule kills its neighbours, so two states cannot stand for it"
            ));
        } else if state > 1 && self.has_colours() {
            return Err(bad_input!(
                "a cell has state {state}, but Immigration is read only from RLE, with states 0 to 2"
            ));
        } else if state > 1 && !self.annotated {
            // The rule is the better explanation, if it is one with more states.
            self.rule.as_ref().map(|(rule, _)| parse_rule_and_grid(rule)).transpose()?;
            return Err(bad_input!("a cell has state {state}, but the rule has only two states"));
        }
        Ok(state % 2 == 1)
    }

    pub(super) fn set_generation(&mut self, digits: &str) -> Result<()> {
        let digits = digits.trim().replace(',', "");
        let generation =
            Some(&digits).filter(|digits| digits.len() <= MAX_GENERATION_DIGITS).and_then(|n| n.parse().ok());
        self.generation = generation
            .ok_or_else(|| bad_input!("{} is not a generation count of at most 10,000 digits", excerpt(&digits)))?;
        Ok(())
    }

    /// Reads the `Pos=X,Y Gen=N` of a `#CXRLE` line.
    pub(super) fn read_extension(&mut self, text: &str) -> Result<()> {
        let compact = text.split_whitespace().collect::<String>().to_lowercase();
        let value = |key: &str| compact.split(key).nth(1).and_then(|rest| rest.split(char::is_alphabetic).next());
        self.position = value("pos=").map(point).transpose()?.or(self.position);
        value("gen=").map_or(Ok(()), |digits| self.set_generation(digits))
    }

    pub(super) fn add_comment(&mut self, text: &str) -> Result<()> {
        if self.notes.comments.len() >= MAX_COMMENTS {
            return Err(bad_input!("the file passes the limit of 100,000 lines of comment"));
        }
        self.notes.comments.push(text.to_owned());
        Ok(())
    }

    /// Reads a line that is not cells: `#N`, `#O`, `#C` and their like, or loose text.
    pub(super) fn read_note(&mut self, line: &Line) -> Result<()> {
        let (tag, rest) = line.text.split_at_checked(2).unwrap_or((line.text, ""));
        let words = rest.strip_prefix(' ').unwrap_or(rest).to_owned();
        if let Some(extension) = strip_prefix(line.text, "#CXRLE") {
            return line.locate(self.read_extension(extension));
        } else if let Some(directive) = line.text.strip_prefix(endless::MARK) {
            if self.directives.len() > 2 * MAX_LEAVES {
                return Err(bad_input!("the background passes the limit of 2^22 lines"));
            }
            self.directives.push((directive.to_owned(), line.number));
            return Ok(());
        }
        match tag {
            "" => {}
            "#N" if self.notes.name.is_empty() => self.notes.name = words,
            "#O" if self.notes.author.is_empty() => self.notes.author = words,
            "#r" => self.set_rule(rest, line),
            "#N" | "#O" | "#C" | "#c" | "#D" => self.add_comment(&words)?,
            _ => self.add_comment(line.text.trim_start_matches('#').trim_start())?,
        }
        Ok(())
    }
}

/// What a writer is given.
pub(super) struct Contents<'a> {
    pub universe: &'a Universe,
    /// The true cells to write.
    pub cells: &'a Pattern,
    pub notes: &'a Notes,
    /// Whole lines that describe the background.
    pub directives: &'a [String],
}

impl Contents<'_> {
    pub fn rule(&self) -> String {
        self.universe.rule.portable_name() + &self.universe.grid_suffix()
    }

    /// Writes the name, author and comments, each line behind its mark so that none can pass for anything else.
    pub fn write_notes(&self, [name, author, comment]: [&str; 3], out: &mut dyn Write) -> io::Result<()> {
        for (mark, text) in [(name, &self.notes.name), (author, &self.notes.author)] {
            if !text.is_empty() {
                writeln!(out, "{mark} {}", text.replace(['\r', '\n'], " "))?;
            }
        }
        for text in &self.notes.comments {
            let text = format!("{text}\n");
            lines(&text).try_for_each(|line| {
                writeln!(out, "{}", format!("{comment} {}", &text[line.start..line.end]).trim_end())
            })?;
        }
        self.directives.iter().try_for_each(|directive| writeln!(out, "{directive}"))
    }
}

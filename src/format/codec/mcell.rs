//! Mirek's Cellebration (`.mcl`): keyword lines, with runs on those that start with `#L`.

use super::counts::{advance, for_each_run};
use super::source::Source;
use crate::error::{Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::limits::state_numbered;
use crate::format::loss::Loss;
use crate::format::text::line_kinds::{is_comment, is_words};
use crate::format::text::{Line, OwnedLine, coordinate};
use crate::rule::State;
use crate::universe::{CellsBuilder, Edges, Point, Topology};

/// The table of MCell's HistoricalLife, which is LifeHistory. An extended form of it goes on after another comma.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// What the keyword lines say.
#[derive(Default)]
struct Keywords {
    game: Option<OwnedLine>,
    rule: Option<OwnedLine>,
    /// Golly's name for a rule that MCell spells in a way of its own.
    golly_rule: Option<OwnedLine>,
    board: Option<Point>,
    wraps: bool,
    /// The `#L` lines, with no spaces.
    runs: Vec<OwnedLine>,
}

/// What the states above 1 stand for.
#[derive(Clone, Copy)]
enum HigherStates {
    /// Under a two-state rule, how long a cell has been live.
    Ages,
    Themselves,
    /// The marks of the extended HistoricalLife, some of which LifeHistory numbers otherwise.
    ExtendedMarks,
}

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let mut keywords = Keywords::default();
    source.for_each_line(|line| keywords.read(line, draft))?;
    let higher_states = keywords.state_rule(draft)?;
    read_runs(&keywords.runs, higher_states, draft)?;
    if let Some(size) = keywords.board {
        let edges = if keywords.wraps { Edges::Torus { shift: Point::ZERO } } else { Edges::Dead };
        let board = Topology { size, edges };
        draft.rule.put_on(board);
        // MCell centres a pattern, and rounds to the right and down.
        let room = size - draft.cells.bounds().unwrap_or_default().size();
        draft.position = Some(board.anchor() + room.map(|spare| (spare.max(0) + 1) / 2));
    }
    Ok(())
}

impl Keywords {
    fn read(&mut self, line: &Line, draft: &mut Draft) -> Result<()> {
        let (keyword, value) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
        let value = value.trim();
        let kept = || Some(OwnedLine::new(value, line.number));
        match keyword.to_ascii_uppercase().as_str() {
            "#MCELL" => {}
            "#L" => self.runs.push(OwnedLine::new(value.replace(char::is_whitespace, ""), line.number)),
            "#GAME" => self.game = kept(),
            "#RULE" => self.rule = kept(),
            "#GOLLY" => self.golly_rule = kept(),
            "#WRAP" => self.wraps = value != "0",
            "#BOARD" => self.board = Some(line.locate(board_size(value))?),
            "#DIV" if value.contains("act=1") => draft.lose(Loss::Script { program: "MCell", command: "#DIV" }),
            "#SPEED" | "#CCOLORS" | "#COLORING" | "#PALETTE" | "#DIV" => draft.add_comment(&line.text[1..])?,
            _ if line.text.is_empty() || is_comment(line.text) || is_words(line.text) => draft.read_note(line)?,
            _ => return line.locate(Err(bad_input!("{} has no #L or other keyword of MCell", excerpt(line.text)))),
        }
        Ok(())
    }

    /// Gives the draft its rule.
    fn state_rule(&self, draft: &mut Draft) -> Result<HigherStates> {
        if let Some(rule) = &self.golly_rule {
            draft.rule.state(&rule.text, rule.number);
        } else if let Some(rule) = &self.rule
            && let Some(extension) = rule.text.strip_prefix(HISTORICAL_LIFE)
        {
            draft.rule.state("LifeHistory", rule.number);
            if extension.starts_with(',') {
                return Ok(HigherStates::ExtendedMarks);
            }
        } else if let Some(game) = &self.game
            && !["life", "generations", "larger than life"].contains(&game.text.to_lowercase().as_str())
        {
            return Err(bad_input!("cannot run the rule of MCell's game {}", excerpt(&game.text)).at_line(game.number));
        } else if let Some(rule) = &self.rule {
            draft.rule.state(&rule.text, rule.number);
        }
        let has_two_states = draft.rule.built_in().is_some_and(|rule| !rule.has_many_states());
        Ok(if has_two_states { HigherStates::Ages } else { HigherStates::Themselves })
    }
}

fn board_size(text: &str) -> Result<Point> {
    let (width, height) =
        text.split_once(['x', 'X']).ok_or_else(|| bad_input!("{} is not a size like 60x40", excerpt(text)))?;
    let size = Point::new(coordinate(width)?, coordinate(height)?);
    // The grid's own parser knows the limits.
    Ok(format!("P{},{}", size.x, size.y).parse::<Topology>()?.size)
}

fn read_runs(lines: &[OwnedLine], higher_states: HigherStates, draft: &mut Draft) -> Result<()> {
    if lines.iter().all(|line| line.text.is_empty()) {
        return Err(bad_input!("there are no runs on #L lines, so the file is empty or cut short"));
    }
    let mut runs = Runs { cells: CellsBuilder::default(), cursor: Point::ZERO, prefix: None, higher_states };
    // A line may end between a count and its letter.
    let mut digits = String::new();
    for line in lines {
        let text = digits + &line.text;
        let left = for_each_run(&text, |count, tag| runs.read(count, tag, line.number, draft));
        digits = left.map_err(|error| error.at_line(line.number))?.to_owned();
    }
    if !digits.is_empty() || runs.prefix.is_some() {
        return Err(bad_input!("the pattern is cut short: it ends in the middle of a run"));
    }
    let cells = runs.cells.build();
    draft.cells = cells.moved(-cells.bounds().unwrap_or_default().min);
    Ok(())
}

/// A letter from `a` to `j`, which adds a multiple of 24 to the state of the capital after it.
struct Prefix {
    count: i64,
    added: u32,
}

/// The runs that have been read so far.
struct Runs {
    cells: CellsBuilder,
    cursor: Point,
    prefix: Option<Prefix>,
    higher_states: HigherStates,
}

impl Runs {
    fn read(&mut self, count: i64, tag: char, line: usize, draft: &mut Draft) -> Result<()> {
        let Prefix { count, added } = self.prefix.take().unwrap_or(Prefix { count, added: 0 });
        match tag {
            '$' => {
                self.cursor.x = 0;
                advance(&mut self.cursor.y, count)
            }
            '.' => advance(&mut self.cursor.x, count),
            'a'..='j' => {
                self.prefix = Some(Prefix { count, added: 24 * (tag as u32 - 'a' as u32 + 1) });
                Ok(())
            }
            'A'..='X' => {
                let state = self.state(added + (tag as u32 - 'A' as u32 + 1), draft)?;
                draft.note_state(state, line);
                self.cells.add_run(self.cursor, count, state)?;
                advance(&mut self.cursor.x, count)
            }
            _ => Err(bad_input!("{tag:?} has no meaning in an MCell pattern")),
        }
    }

    fn state(&self, number: u32, draft: &mut Draft) -> Result<State> {
        match (self.higher_states, number) {
            (HigherStates::Ages, 2..) => {
                draft.lose(Loss::Ages);
                Ok(1)
            }
            (HigherStates::ExtendedMarks, 3) => Ok(5),
            (HigherStates::ExtendedMarks, 5) => Ok(3),
            (HigherStates::ExtendedMarks, 8) => Ok(4),
            _ => state_numbered(number),
        }
    }
}

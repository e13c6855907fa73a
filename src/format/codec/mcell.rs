//! Mirek's Cellebration (`.mcl`): keyword lines, with runs on those that start with `#L`.

use super::counts::{advance, for_each_run};
use super::source::Source;
use crate::error::{Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::loss::Loss;
use crate::format::text::line_kinds::{is_comment, is_words};
use crate::format::text::{Line, coordinate};
use crate::universe::{Edges, PatternBuilder, Point, Topology};

/// What the keyword lines say. The rule and the game each have the number of their line.
#[derive(Default)]
struct Keywords {
    game: Option<(String, usize)>,
    rule: Option<(String, usize)>,
    /// Golly's name for a rule that MCell spells in a way of its own.
    golly_rule: Option<(String, usize)>,
    board: Option<Point>,
    wraps: bool,
    /// The `#L` lines, joined.
    runs: String,
}

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let mut keywords = Keywords::default();
    source.for_each_line(|line| keywords.read(line, draft))?;
    keywords.state_rule(draft)?;
    read_runs(&keywords.runs, draft).map_err(|error| error.at("the #L lines"))?;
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
        let numbered = || Some((value.to_owned(), line.number));
        match keyword.to_ascii_uppercase().as_str() {
            "#MCELL" => {}
            "#L" => self.runs.extend(value.split_whitespace()),
            "#GAME" => self.game = numbered(),
            "#RULE" => self.rule = numbered(),
            "#GOLLY" => self.golly_rule = numbered(),
            "#WRAP" => self.wraps = value != "0",
            "#BOARD" => self.board = Some(line.locate(board_size(value))?),
            "#DIV" if value.contains("act=1") => draft.lose(Loss::Script { program: "MCell", command: "#DIV" }),
            "#SPEED" | "#CCOLORS" | "#COLORING" | "#PALETTE" | "#DIV" => draft.add_comment(&line.text[1..])?,
            _ if line.text.is_empty() || is_comment(line.text) || is_words(line.text) => draft.read_note(line)?,
            _ => return line.locate(Err(bad_input!("{} has no #L or other keyword of MCell", excerpt(line.text)))),
        }
        Ok(())
    }

    fn state_rule(&self, draft: &mut Draft) -> Result<()> {
        let is_life_like = |game: &str| ["life", "generations"].contains(&game.to_lowercase().as_str());
        if let Some((game, line)) = self.game.as_ref().filter(|(game, _)| !is_life_like(game))
            && self.golly_rule.is_none()
        {
            return Err(bad_input!("cannot run the rule of MCell's game {}", excerpt(game)).at_line(*line));
        }
        if let Some((rule, line)) = self.golly_rule.as_ref().or(self.rule.as_ref()) {
            draft.rule.state(rule, *line);
        }
        Ok(())
    }
}

fn board_size(text: &str) -> Result<Point> {
    let (width, height) =
        text.split_once(['x', 'X']).ok_or_else(|| bad_input!("{} is not a size like 60x40", excerpt(text)))?;
    let size = Point::new(coordinate(width)?, coordinate(height)?);
    // The grid's own parser knows the limits.
    Ok(format!("P{},{}", size.x, size.y).parse::<Topology>()?.size)
}

fn read_runs(runs: &str, draft: &mut Draft) -> Result<()> {
    let mut builder = PatternBuilder::default();
    let mut cursor = Point::ZERO;
    // Under a rule of two states, MCell uses the higher ones to show a live cell's age.
    let has_ages = !draft.rule.is_annotated() && !draft.has_colours();
    let mut is_live = |state: u32| {
        if state > 1 && has_ages {
            draft.lose(Loss::Colours);
            return Ok(true);
        }
        draft.is_live(state)
    };
    // A letter from `a` to `j` adds 24 or more to the state of the next, and takes its count.
    let mut prefix: Option<(i64, u32)> = None;
    let last_count = for_each_run(runs, |count, tag| {
        let (count, high) = prefix.take().unwrap_or((count, 0));
        match tag {
            '$' => {
                cursor.x = 0;
                return advance(&mut cursor.y, count);
            }
            'a'..='j' => {
                prefix = Some((count, 24 * (tag as u32 - 'a' as u32 + 1)));
                return Ok(());
            }
            'A'..='X' if is_live(high + tag as u32 - '@' as u32)? => builder.add_run(cursor, count)?,
            'A'..='X' | '.' => {}
            _ => return Err(bad_input!("{tag:?} has no meaning in an MCell pattern")),
        }
        advance(&mut cursor.x, count)
    })?;
    if !last_count.is_empty() || prefix.is_some() {
        return Err(bad_input!("the pattern is cut short: it ends in the middle of a run"));
    } else if runs.is_empty() {
        return Err(bad_input!("there are none, so the file is empty or cut short"));
    }
    let cells = builder.build();
    draft.cells = cells.moved(-cells.bounds().unwrap_or_default().min);
    Ok(())
}

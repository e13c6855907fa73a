//! David Bell's dblife: a picture whose cells may have counts, as in `23.O15.3O`.

use super::counts::{advance, for_each_run};
use super::source::Source;
use crate::error::{Result, bad_input};
use crate::format::draft::Draft;
use crate::format::text::line_kinds::{is_comment, is_dblife_move};
use crate::format::text::lines;
use crate::universe::{PatternBuilder, Point};

pub fn is_row(line: &str) -> bool {
    line.contains(['.', 'O', 'o', '*']) && line.chars().all(|c| c.is_ascii_digit() || ".Oo*".contains(c))
}

/// The 149 of `! "main" (cells 149 length 17 width 48 generation 0)`.
fn stated_population(line: &str) -> Option<u128> {
    let (_, figures) = line.strip_prefix("! \"")?.split_once("\" (cells ")?;
    figures.split([' ', ')']).next()?.parse().ok()
}

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let population = lines(source.head).find_map(|line| stated_population(line.text));
    let mut builder = PatternBuilder::default();
    let mut y = 0;
    source.read_lines(draft, |draft, line| {
        if is_comment(line.text) {
            draft.read_note(line)?;
        } else if is_dblife_move(line.text) && y == 0 {
            draft.position = Some(line.locate(read_move(line.text))?);
        } else if !line.text.is_empty() || y > 0 {
            line.locate(read_row(line.text, y, &mut builder))?;
            y += 1;
        }
        Ok(())
    })?;
    draft.cells = builder.build().into();
    draft.check_population(population)
}

/// Where the moves of a line such as `8k3h@!` lead from the origin. The letters are those of the editor vi.
fn read_move(line: &str) -> Result<Point> {
    let mut position = Point::ZERO;
    for_each_run(line, |count, tag| match tag {
        'h' => advance(&mut position.x, -count),
        'l' => advance(&mut position.x, count),
        'k' => advance(&mut position.y, -count),
        'j' => advance(&mut position.y, count),
        _ => Ok(()),
    })?;
    Ok(position)
}

fn read_row(row: &str, y: i64, builder: &mut PatternBuilder) -> Result<()> {
    let mut x = 0;
    let last_count = for_each_run(row, |count, tag| {
        match tag {
            '.' => {}
            'O' | 'o' | '*' => builder.add_run(Point::new(x, y), count)?,
            _ => return Err(bad_input!("{tag:?} has no meaning in a row of dblife")),
        }
        advance(&mut x, count)
    })?;
    if last_count.is_empty() { Ok(()) } else { Err(bad_input!("the row is cut short: it ends in a count")) }
}

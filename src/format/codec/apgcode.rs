//! Catagolue's codes for still lifes, oscillators and spaceships, such as `xq4_153` for the glider.
//!
//! After the underscore, the cells are cut into strips five rows high. Each column of a strip is one digit of base 32,
//! with the top cell as its lowest bit. `w` and `x` are two and three blank columns, `y` and a digit are four or more,
//! and `z` starts the next strip.
//!
//! Under a rule of more than two states there are several layers, with underscores between them. Each cell has a number,
//! and layer n holds the cells whose number has bit n set.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::error::{Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::loss::Loss;
use crate::format::stated_rule::StatedRule;
use crate::format::text::line_kinds::is_comment;
use crate::format::text::{Line, lines};
use crate::rule::{Rule, State};
use crate::universe::{Cells, Pattern, PatternBuilder, Point};

const STRIP_HEIGHT: i64 = 5;
/// Those of a Generations rule with 256 states.
const MOST_LAYERS: usize = 10;
/// The blank columns of `y0`, and of `yz`.
const FEWEST_IN_Y: i64 = 4;
const MOST_IN_Y: i64 = 39;

/// What follows the prefix of a well-formed code.
fn strips(text: &str) -> Option<&str> {
    let (prefix, strips) = text.split_once('_')?;
    let number = prefix.strip_prefix('x')?.strip_prefix(['s', 'p', 'q'])?;
    let well_formed = number.parse::<u64>().is_ok() && strips.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    well_formed.then_some(strips)
}

/// The code and the rule of `xq4_153`, of `xq4_153/b36s23`, or of the address of that page in Catagolue.
fn code_and_rule(text: &str) -> Option<(&str, Option<&str>)> {
    let is_address = text.contains("catagolue") && !text.contains(char::is_whitespace);
    let page = match text.split_once("/object/") {
        Some((_, page)) if is_address => page,
        _ => text,
    };
    let mut parts = page.trim_end_matches('/').splitn(2, '/');
    let code = parts.next().filter(|code| strips(code).is_some())?;
    Some((code, parts.next()))
}

pub fn is_apgcode(text: &str) -> bool {
    code_and_rule(text).is_some()
}

/// Reads a text whose first apgcode is on the line `found`.
pub fn read(text: &str, found: &Line, draft: &mut Draft) -> Result<()> {
    let (code, rule) = code_and_rule(found.text).ok_or_else(|| bad_input!("{} is no apgcode", excerpt(found.text)))?;
    for line in lines(text).filter(|line| line.number != found.number) {
        if !is_comment(line.text) && is_apgcode(line.text) {
            draft.lose(Loss::OtherPattern { line: line.number });
        }
        draft.read_note(&line)?;
    }
    if let Some(rule) = rule {
        draft.rule.state(rule, found.number);
    }
    if draft.notes.name.is_empty() {
        code.clone_into(&mut draft.notes.name);
    }
    draft.cells = found.locate(cells_of(code, &draft.rule))?;
    for state in draft.cells.states() {
        draft.note_state(state, found.number);
    }
    draft.stated_size = draft.cells.bounds().unwrap_or_default().max;
    Ok(())
}

fn cells_of(code: &str, rule: &StatedRule) -> Result<Cells> {
    let layers: Vec<&str> = strips(code).unwrap_or_default().split('_').collect();
    let cells = match layers[..] {
        [only] => read_layer(only)?.into(),
        _ if !rule.is_given() => {
            return Err(bad_input!("an apgcode with several layers needs its rule after it, like xq1_3_03/g3b2s"));
        }
        _ => read_layers(&layers, &rule.name().parse()?)?,
    };
    if let Some(stated) = stated_population(code).filter(|&stated| stated != cells.population()) {
        return Err(bad_input!("the apgcode says {stated} cells but spells {}; is it cut short?", cells.population()));
    }
    Ok(cells)
}

fn read_layers(layers: &[&str], rule: &Rule) -> Result<Cells> {
    let misfit = || bad_input!("the layers of the apgcode are not states of {rule}");
    if layers.len() > MOST_LAYERS {
        return Err(misfit());
    }
    let mut numbers: HashMap<Point, usize> = HashMap::default();
    for (bit, layer) in layers.iter().enumerate() {
        for cell in read_layer(layer)?.cells() {
            *numbers.entry(cell).or_default() |= 1 << bit;
        }
    }
    numbers.into_iter().map(|(cell, number)| Ok((cell, state_of(number, rule).ok_or_else(misfit)?))).collect()
}

/// A cell's number is its state, except that a dying cell has 2, 6, 10 and so on for the
/// generations that it has left.
fn state_of(number: usize, rule: &Rule) -> Option<State> {
    let is_dying = number > 1 && rule.has_dying_states();
    if !is_dying {
        return number.try_into().ok();
    }
    let state = rule.states().checked_sub((number + 2) / 4)?;
    if number % 4 == 2 && state >= 2 { state.try_into().ok() } else { None }
}

fn read_layer(layer: &str) -> Result<Pattern> {
    let value = |symbol: char| i64::from(symbol.to_digit(36).expect("a code is letters and digits"));
    let mut symbols = layer.chars().map(|symbol| symbol.to_ascii_lowercase());
    let mut builder = PatternBuilder::default();
    // The top cell of the next column.
    let mut top = Point::ZERO;
    while let Some(symbol) = symbols.next() {
        match symbol {
            'w' => top.x += 2,
            'x' => top.x += 3,
            'y' => {
                let more =
                    symbols.next().ok_or_else(|| bad_input!("{} of the apgcode ends in a lone y", excerpt(layer)))?;
                top.x += FEWEST_IN_Y + value(more);
            }
            'z' => top = Point::new(0, top.y + STRIP_HEIGHT),
            column => {
                for y in 0..STRIP_HEIGHT {
                    builder.add_word(top + Point::new(0, y), value(column) as u64 >> y & 1);
                }
                builder.check_room(0)?;
                top.x += 1;
            }
        }
    }
    Ok(builder.build())
}

/// The code of a still life starts with its population.
fn stated_population(code: &str) -> Option<u128> {
    let (digits, _) = code.strip_prefix("xs")?.split_once('_')?;
    digits.parse().ok()
}

/// One layer of a code, for these cells as they lie. None of them is above or to the left of `corner`.
pub fn apgcode_strips(corner: Point, cells: impl Iterator<Item = Point>) -> String {
    // By strip, and then by x.
    let mut columns: BTreeMap<(i64, i64), i64> = BTreeMap::new();
    for Point { x, y } in cells.map(|cell| cell - corner) {
        *columns.entry((y / STRIP_HEIGHT, x)).or_default() |= 1 << (y % STRIP_HEIGHT);
    }
    if columns.is_empty() {
        return "0".into();
    }
    let digit = |value: i64| char::from_digit(value as u32, 36).expect("a column and a run are both below 36");
    let mut code = String::new();
    let mut last_strip = 0;
    let mut next_x = 0;
    for ((strip, x), column) in columns {
        if strip > last_strip {
            code += &"z".repeat((strip - last_strip) as usize);
            last_strip = strip;
            next_x = 0;
        }
        while next_x < x {
            let blanks = (x - next_x).min(MOST_IN_Y);
            match blanks {
                1 => code.push('0'),
                2 => code.push('w'),
                3 => code.push('x'),
                _ => code.extend(['y', digit(blanks - FEWEST_IN_Y)]),
            }
            next_x += blanks;
        }
        code.push(digit(column));
        next_x += 1;
    }
    code
}

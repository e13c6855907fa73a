//! Catagolue's codes for still lifes, oscillators and spaceships, such as `xq4_153` for the glider.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::line_kinds::is_comment;
use super::text::{Line, lines};
use crate::error::{Result, bad_input, excerpt};
use crate::universe::{Pattern, PatternBuilder, Point, Rect};

const STRIP_HEIGHT: i64 = 5;

fn strips(text: &str) -> Option<&str> {
    let (prefix, strips) = text.split_once('_')?;
    let number = prefix.strip_prefix('x')?.strip_prefix(['s', 'p', 'q'])?;
    let well_formed = number.parse::<u64>().is_ok() && strips.chars().all(|c| c.is_ascii_alphanumeric());
    well_formed.then_some(strips)
}

/// The code and the rule of `xq4_153`, of `xq4_153/b36s23`, or of the address of that page in Catagolue.
fn code_and_rule(text: &str) -> Option<(&str, Option<&str>)> {
    let is_address = text.contains("catagolue") && !text.contains(char::is_whitespace);
    let text = text.split_once("/object/").filter(|_| is_address).map_or(text, |(_, page)| page);
    let (code, rule) = match text.trim_end_matches('/').split_once('/') {
        Some((code, rule)) => (code, Some(rule)),
        None => (text.trim_end_matches('/'), None),
    };
    strips(code).map(|_| (code, rule))
}

pub fn is_apgcode(text: &str) -> bool {
    code_and_rule(text).is_some()
}

/// Reads a text whose first apgcode is on the line `found`.
pub fn read(text: &str, found: &Line, draft: &mut Draft) -> Result<()> {
    let (code, rule) = code_and_rule(found.text).ok_or_else(|| bad_input!("{} is no apgcode", excerpt(found.text)))?;
    for line in lines(text).filter(|line| line.number != found.number) {
        if !is_comment(line.text) && is_apgcode(line.text) {
            draft.lose(super::Loss::OtherPattern { line: line.number });
        }
        draft.read_note(&line)?;
    }
    if let Some(rule) = rule {
        draft.rule.state(rule, found.number);
    }
    if draft.notes.name.is_empty() {
        code.clone_into(&mut draft.notes.name);
    }
    draft.cells = cells_of(code)?;
    draft.stated_size = draft.cells.bounds().unwrap_or_default().max;
    Ok(())
}

fn cells_of(code: &str) -> Result<Pattern> {
    let mut digits = strips(code).unwrap_or_default().chars().filter_map(|c| c.to_digit(36)).map(i64::from);
    let (mut builder, mut top) = (PatternBuilder::default(), Point::ZERO);
    while let Some(digit) = digits.next() {
        match digit {
            0..32 => {
                (0..STRIP_HEIGHT).for_each(|y| builder.add_word(top + Point::new(0, y), digit as u64 >> y & 1));
                builder.check_room(0)?;
                top.x += 1;
            }
            32 | 33 => top.x += digit - 30,
            34 => {
                top.x +=
                    4 + digits.next().ok_or_else(|| bad_input!("the apgcode {} ends in a lone y", excerpt(code)))?
            }
            _ => top = Point::new(0, top.y + STRIP_HEIGHT),
        }
    }
    let cells = builder.build();
    let stated = code.strip_prefix("xs").and_then(|rest| rest.split('_').next()?.parse::<u128>().ok());
    if let Some(stated) = stated.filter(|&stated| stated != cells.population()) {
        return Err(bad_input!("the apgcode says {stated} cells but spells {}; is it cut short?", cells.population()));
    }
    Ok(cells)
}

/// What follows the underscore in the code of these cells as they lie.
pub fn apgcode_strips(cells: impl Iterator<Item = Point> + Clone) -> String {
    let Some(bounds) = Rect::around(cells.clone().map(|cell| Rect::square(cell, 1))) else { return "0".into() };
    let mut columns: BTreeMap<(i64, i64), u32> = BTreeMap::new();
    for Point { x, y } in cells.map(|cell| cell - bounds.min) {
        *columns.entry((y / STRIP_HEIGHT, x)).or_default() |= 1 << (y % STRIP_HEIGHT);
    }
    let digit = |value: u32| char::from_digit(value, 36).expect("a column and a run are both below 36");
    let (mut code, mut last_strip, mut next_x) = (String::new(), 0, 0);
    for ((strip, x), column) in columns {
        if strip > last_strip {
            code += &"z".repeat((strip - last_strip) as usize);
            (last_strip, next_x) = (strip, 0);
        }
        while next_x < x {
            let blanks = (x - next_x).min(39);
            match blanks {
                1..=3 => code.push(['0', 'w', 'x'][blanks as usize - 1]),
                _ => code.extend(['y', digit(blanks as u32 - 4)]),
            }
            next_x += blanks;
        }
        code.push(digit(column));
        next_x += 1;
    }
    code
}

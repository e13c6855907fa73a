//! Catagolue's codes for still lifes, oscillators and spaceships, such as `xq4_153` for the glider.

use super::draft::{Draft, Notes};
use crate::error::{Result, bad_input, excerpt};
use crate::universe::{PatternBuilder, Point};

const STRIP_HEIGHT: i64 = 5;

fn strips(text: &str) -> Option<&str> {
    let (prefix, strips) = text.split_once('_')?;
    let number = prefix.strip_prefix('x')?.strip_prefix(['s', 'p', 'q'])?;
    let well_formed = number.parse::<u64>().is_ok() && strips.chars().all(|c| c.is_ascii_alphanumeric());
    well_formed.then_some(strips)
}

pub fn is_apgcode(text: &str) -> bool {
    strips(text).is_some()
}

pub fn read(code: &str) -> Result<Draft> {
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
    let notes = Notes { name: code.to_owned(), ..Notes::default() };
    Ok(Draft { notes, stated_size: cells.bounds().unwrap_or_default().max, cells, ..Draft::default() })
}

//! Characters with a count before them, as dblife and MCell both have.

use crate::error::Result;
use crate::format::limits::count_too_large;
use crate::format::text::coordinate;
use crate::universe::MAX_COORDINATE;

/// Visits each character with the count before it, or 1. Returns the digits that are left at the end.
pub fn for_each_run(text: &str, mut visit: impl FnMut(i64, char) -> Result<()>) -> Result<&str> {
    let mut start = 0;
    for (at, tag) in text.char_indices().filter(|(_, c)| !c.is_ascii_digit()) {
        let digits = &text[start..at];
        let count = if digits.is_empty() { 1 } else { coordinate(digits)? };
        visit(count, tag)?;
        start = at + tag.len_utf8();
    }
    Ok(&text[start..])
}

/// Moves a coordinate on by `count`, unless that takes it past the limit.
pub fn advance(position: &mut i64, count: i64) -> Result<()> {
    *position += count;
    if position.abs() > MAX_COORDINATE {
        return Err(count_too_large());
    }
    Ok(())
}

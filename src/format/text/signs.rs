//! Telling a pattern from the words around it.

use super::line_kinds::{LIVE, is_comment, is_picture_row, start_of_runs};
use super::{has_digit, header, strip_prefix};

/// The lines with which a file names its own format.
const SIGNATURES: [&str; 3] = ["[M2]", "#Life 1.0", "#MCell"];

/// Whether a line is part of a pattern beyond reasonable doubt.
pub fn is_surely_cells(line: &str) -> bool {
    let is_signature = SIGNATURES.iter().any(|signature| strip_prefix(line, signature).is_some());
    is_signature || header::find(line) == Some(0) || is_surely_runs(line) || is_surely_picture(line)
}

fn is_surely_runs(line: &str) -> bool {
    if is_comment(line) {
        return false;
    }
    let Some(start) = start_of_runs(line) else { return false };
    let runs = &line[start..];
    runs.contains('$') || (runs.contains('!') && has_digit(runs))
}

fn is_surely_picture(line: &str) -> bool {
    is_picture_row(line) && line.contains('.') && line.contains(LIVE)
}

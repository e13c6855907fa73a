//! A rule tree as WGSL. Only the order of its cells is in the text. Its entries are in a buffer.

use crate::rule::tree::{Digit, Lookup};

const COLUMNS: [&str; 3] = ["west", "middle", "east"];
const ROWS: [&str; 3] = ["north", "own", "south"];

/// Defines `generation`, as `shaders/evolve.wgsl` needs it, for threads that hold one row.
pub fn source(lookup: &Lookup) -> String {
    let mut text = format!("const LAST_ENTRY = {}u;\n", lookup.entries.len() - 1);
    text += "fn next_states(west: Column, middle: Column, east: Column, quarter: u32) -> Walks {\n";
    text += "var walks = Walks();\n";
    for stage in &lookup.stages {
        let term = |&Digit { cell, weight }: &Digit| {
            format!("{weight}u * quarter_of({}.{}, quarter)", COLUMNS[cell % 3], ROWS[cell / 3])
        };
        let terms: Vec<String> = stage.iter().map(term).collect();
        text += &format!("walks = after_stage(walks, {});\n", terms.join(" + "));
    }
    text + "return walks;\n}\n" + include_str!("../../../shaders/tree.wgsl")
}

//! Reading macrocell.

use std::hint::select_unpredictable;

use super::layout::StatedRoot;
use super::nodes::Nodes;
use crate::error::{Result, bad_input, excerpt};
use crate::format::codec::second_pattern;
use crate::format::codec::source::Source;
use crate::format::draft::Draft;
use crate::format::limits::state_numbered;
use crate::format::loss::Loss;
use crate::format::text::line_kinds::{is_comment, tagged};
use crate::format::text::{Line, lines, strip_prefix};
use crate::universe::Point;

/// What has been read so far.
struct File {
    /// What follows `[M2]`, once that has come.
    signature: Option<String>,
    nodes: Nodes,
    /// A file with Golly's timeline has a root for each frame.
    has_timeline: bool,
}

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let is_one_line = lines(source.head).nth(1).is_none();
    let mut file = File { signature: None, nodes: Nodes::new(), has_timeline: false };
    source.read_lines(draft, |draft, line| file.read_line(line, draft))?;

    let File { signature, nodes, has_timeline } = file;
    let signature = signature.unwrap_or_default();
    let stated = StatedRoot::in_signature(&signature);
    // These programs always put a node above a leaf.
    let is_from_program = ["(golly", "(Agarium"].iter().any(|name| signature.contains(name));
    let is_root_too_small = stated.is_some_and(|stated| stated.level > nodes.root_level());
    if is_one_line || (is_from_program && nodes.ends_in_leaf()) || is_root_too_small {
        return Err(bad_input!("the pattern is cut short: it ends before its root"));
    }
    if !has_timeline && let Some(number) = nodes.first_unused() {
        return Err(bad_input!("the pattern is cut short: it ends before node {number} is used"));
    }
    draft.cells = nodes.cells()?;
    draft.position = Some(Point::ZERO);
    draft.check_population(stated.map(|stated| stated.population))
}

impl File {
    fn read_line(&mut self, line: &Line, draft: &mut Draft) -> Result<()> {
        if let Some(signature) = strip_prefix(line.text, "[M2]") {
            if self.signature.is_some() {
                return Err(second_pattern().at_line(line.number));
            }
            self.signature = Some(signature.to_owned());
        } else if let Some(generation) = tagged(line.text, 'G') {
            line.locate(draft.set_generation(generation))?;
        } else if line.text.starts_with("#FRAME") {
            self.has_timeline = true;
            draft.lose(Loss::OtherPattern { line: line.number });
        } else if is_comment(line.text) || line.text.is_empty() || self.signature.is_none() {
            draft.read_note(line)?;
        } else if line.text.starts_with(['.', '*', '$']) {
            self.nodes.add_block(line.locate(read_block(line.text))?);
        } else {
            line.locate(self.read_node(line, draft))?;
        }
        Ok(())
    }

    fn read_node(&mut self, line: &Line, draft: &mut Draft) -> Result<()> {
        let Some([level @ 1..=u32::MAX, numbers @ ..]) = five_numbers(line.text) else {
            return Err(bad_input!("{} is not a macrocell node: that is a level and four numbers", excerpt(line.text)));
        };
        if level > 1 {
            return self.nodes.add_branch(level, numbers);
        }
        let mut states = [0; 4];
        for (state, number) in states.iter_mut().zip(numbers) {
            *state = state_numbered(number)?;
            draft.note_state(*state, line.number);
        }
        self.nodes.add_states(states);
        Ok(())
    }
}

fn five_numbers(line: &str) -> Option<[u32; 5]> {
    let mut words = line.split_ascii_whitespace();
    let mut numbers = [0; 5];
    for number in &mut numbers {
        *number = words.next()?.parse().ok()?;
    }
    words.next().is_none().then_some(numbers)
}

/// The rows of a picture of 8 x 8 cells, such as `.*$..*$***$`.
fn read_block(line: &str) -> Result<[u8; 8]> {
    let mut cells = 0u64;
    let mut is_valid = true;
    let mut x = 0;
    let mut y = 0;
    // A soup's cells cannot be guessed, so nothing here branches on them.
    for byte in line.bytes() {
        let is_live = byte == b'*';
        let ends_row = byte == b'$';
        is_valid &= ends_row | (byte == b'.') | (is_live & (x < 8) & (y < 8));
        cells |= u64::from(is_live) << ((8 * y + x) % 64);
        x = select_unpredictable(ends_row, 0, x + 1);
        y += usize::from(ends_row);
    }
    if !is_valid {
        return Err(bad_input!("{} is not an 8 x 8 macrocell leaf", excerpt(line)));
    }
    Ok(cells.to_le_bytes())
}

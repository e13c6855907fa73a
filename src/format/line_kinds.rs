//! What one line of text may be, whatever the format.

use super::header;
use super::text::strip_prefix;

/// The letters for a live cell in a picture.
pub const LIVE: [char; 4] = ['O', 'o', '*', 'X'];

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '!']) || strip_prefix(line, "[M2]").is_some()
}

/// What follows a tag such as `#P`, unless the letter only starts a word, as in `#Pulsar`.
pub fn tagged(line: &str, letter: char) -> Option<&str> {
    let rest = line.strip_prefix('#')?.strip_prefix(letter)?;
    (!rest.starts_with(char::is_alphabetic)).then(|| rest.trim())
}

pub fn is_coordinate_pair(line: &str) -> bool {
    let mut words = line.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let mut is_number = || words.next().is_some_and(|word| word.parse::<i128>().is_ok());
    is_number() && is_number() && words.next().is_none()
}

/// Whether a line is dots, live cells and spaces.
pub fn is_picture_row(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| c == '.' || c == ' ' || LIVE.contains(&c))
}

/// Whether a character has a meaning in some RLE.
fn is_run_character(c: char) -> bool {
    matches!(c, '0'..='9' | 'b' | 'o'..='y' | 'A'..='X' | '.' | '$')
}

/// Whether text, as far as any `!`, is RLE and not a word that happens to use its letters.
pub fn is_runs(text: &str) -> bool {
    let runs = text.split('!').next().unwrap_or_default();
    let has_rows = runs.contains('$');
    let is_allowed =
        |c: char| matches!(c, '0'..='9' | 'b' | 'o' | 'A' | '.' | ' ' | '\t') || (has_rows && is_run_character(c));
    runs.chars().all(is_allowed) && runs.contains(['b', 'o', 'A', '$'])
}

/// Where runs start that go on to the end of a line or to a `!`, perhaps after some words.
pub fn start_of_runs(line: &str) -> Option<usize> {
    if is_runs(line) && !line.split('!').next().unwrap_or_default().contains(' ') {
        return Some(0);
    }
    let mut start = None;
    let mut has_rows = false;
    let mut offset = 0;
    for word in line.split(' ') {
        let is_count = word.bytes().all(|byte| byte.is_ascii_digit());
        if is_runs(word) || (is_count && offset == 0) {
            start.get_or_insert(offset);
            has_rows |= word.contains('$');
        } else if !is_count && !word.starts_with('!') {
            start = None;
            has_rows = false;
        }
        if has_rows && word.contains('!') {
            break;
        }
        offset += word.len() + 1;
    }
    // In a sentence, "A" and "boo" are words and "$5" is money.
    let is_no_word =
        |runs: &str| runs.contains(['b', 'o', 'A']) && runs.contains(|c: char| c == '$' || c.is_ascii_digit());
    let after_words = start.filter(|&start| start > 0 && is_runs(&line[start..]) && is_no_word(&line[start..]));
    // Capitals and a dollar alone do not make a sentence into runs, but a count in its first word does.
    let starts_with_count = line.split(' ').next().is_some_and(|word| word.contains(|c: char| c.is_ascii_digit()));
    let is_whole_line = is_runs(line) && (start == Some(0) || starts_with_count || !line.contains('$'));
    if is_whole_line { Some(0) } else { after_words }
}

/// Whether a line is dblife's move to the first cell, such as `8k3h@!`.
pub fn is_dblife_move(line: &str) -> bool {
    line.strip_suffix("@!").is_some_and(|moves| moves.chars().all(|c| c.is_ascii_digit() || "hjkl".contains(c)))
}

/// Whether a line is a title or a sentence, and could not be cells with a slip in them.
pub fn is_words(line: &str) -> bool {
    // Most lines of a large file end here.
    if line.bytes().all(|byte| byte <= b'9' || byte == b'O') {
        return false;
    }
    let letters: Vec<char> = line.chars().filter(|&c| c.is_alphabetic() && !"oOxX".contains(c)).collect();
    let marks = line.chars().filter(|c| ".*O#".contains(*c)).count();
    let is_row = |word: &str| word.len() > 1 && is_picture_row(word) && word.contains(['O', '*']);
    let mut words = line.split_whitespace();
    let starts_with_numbers =
        [words.next(), words.next()].iter().all(|word| word.is_some_and(|word| word.parse::<i64>().is_ok()));
    let has_only_runs = line.contains(|c: char| c.is_ascii_digit()) && line.chars().all(is_run_character);

    letters.len() > marks
        && letters.iter().any(|&letter| letter != letters[0])
        && !line.split_whitespace().any(is_row)
        && !starts_with_numbers
        && !has_only_runs
        && !is_dblife_move(line)
        && start_of_runs(line).is_none()
}

/// Whether a line that is no comment is part of a pattern beyond reasonable doubt.
pub fn is_surely_cells(line: &str) -> bool {
    let is_signature = ["[M2]", "#Life 1.0", "#MCell"].iter().any(|mark| strip_prefix(line, mark).is_some());
    let is_rle = |runs: &str| runs.contains('$') || (runs.contains('!') && runs.contains(|c: char| c.is_ascii_digit()));
    is_signature
        || header::find(line) == Some(0)
        || (!is_comment(line) && start_of_runs(line).is_some_and(|start| is_rle(&line[start..])))
        || (is_picture_row(line) && line.contains('.') && line.contains(LIVE))
}

//! What one line of text may be, whatever the format.

use super::{has_digit, is_digits, strip_prefix};

/// The letters for a live cell in a picture.
pub const LIVE: [char; 4] = ['O', 'o', '*', 'X'];

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '!']) || strip_prefix(line, "[M2]").is_some()
}

/// What follows a tag such as `#P`, unless the letter only starts a word, as in `#Pulsar`.
pub fn tagged(line: &str, letter: char) -> Option<&str> {
    let rest = line.strip_prefix('#')?.strip_prefix(letter)?;
    if rest.starts_with(char::is_alphabetic) { None } else { Some(rest.trim()) }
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

/// Whether text has a letter that stands for a state.
fn has_cell_letter(text: &str) -> bool {
    text.contains(|c: char| matches!(c, 'b' | 'o' | 'A'..='X'))
}

/// The text as far as any `!`, which ends an RLE.
pub fn before_end_mark(text: &str) -> &str {
    text.split('!').next().unwrap_or_default()
}

/// Whether text, as far as any `!`, is RLE and not a word that happens to use its letters.
pub fn is_runs(text: &str) -> bool {
    let runs = before_end_mark(text);
    let has_rows = runs.contains('$');
    let is_allowed =
        |c: char| matches!(c, '0'..='9' | 'b' | 'o' | 'A' | '.' | ' ' | '\t') || (has_rows && is_run_character(c));
    (runs.chars().all(is_allowed) && runs.contains(['b', 'o', 'A', '$'])) || is_lettered_row(text)
}

/// Whether text is part of one row of a many-state RLE. Its capitals could spell a word, so it must be too long for one,
/// or else have a count and end the pattern.
fn is_lettered_row(text: &str) -> bool {
    const LONGEST_WORD: usize = 20;
    let runs = before_end_mark(text);
    let is_last_row = runs.len() < text.len() && has_digit(runs) && runs.ends_with(|c: char| c.is_ascii_uppercase());
    // A picture has only these two capitals.
    let has_state_letter = runs.contains(|c: char| c.is_ascii_uppercase() && c != 'O' && c != 'X');
    (runs.len() > LONGEST_WORD || is_last_row) && runs.chars().all(is_run_character) && has_state_letter
}

/// Where runs start that go on to the end of a line or to a `!`, perhaps after some words.
pub fn start_of_runs(line: &str) -> Option<usize> {
    let could_all_be_runs = is_runs(line);
    if could_all_be_runs && !before_end_mark(line).contains(' ') {
        return Some(0);
    }
    let start = start_of_last_run_words(line);
    // Capitals and a dollar alone do not make a sentence into runs, but a count in its first word does.
    let starts_with_count = line.split(' ').next().is_some_and(has_digit);
    if could_all_be_runs && (start == Some(0) || starts_with_count || !line.contains('$')) {
        return Some(0);
    }
    let start = start.filter(|&start| start > 0)?;
    let runs = &line[start..];
    // In a sentence, "A" and "boo" are words and "$5" is money.
    let is_no_word = has_cell_letter(runs) && (runs.contains('$') || has_digit(runs));
    (is_runs(runs) && is_no_word).then_some(start)
}

/// Where the last unbroken series of words starts that are each runs or a count.
fn start_of_last_run_words(line: &str) -> Option<usize> {
    let mut start = None;
    let mut has_rows = false;
    let mut offset = 0;
    for word in line.split(' ') {
        let is_count = is_digits(word);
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
    start
}

/// Whether a line is dblife's move to the first cell, such as `8k3h@!`.
pub fn is_dblife_move(line: &str) -> bool {
    line.strip_suffix("@!").is_some_and(|moves| moves.chars().all(|c| c.is_ascii_digit() || "hjkl".contains(c)))
}

/// Whether a line is a title or a sentence, and could not be cells with a slip in them.
///
/// It must have more letters than marks of a picture, and nothing in it may pass for cells in any format.
pub fn is_words(line: &str) -> bool {
    // Most lines of a large file end here.
    if line.bytes().all(|byte| byte <= b'9' || byte == b'O') {
        return false;
    }
    let letters: Vec<char> = line.chars().filter(|&c| c.is_alphabetic() && !"oOxX".contains(c)).collect();
    let marks = line.chars().filter(|&c| ".*O#".contains(c)).count();
    let has_different_letters = letters.iter().any(|&letter| letter != letters[0]);
    let is_row = |word: &str| word.len() > 1 && is_picture_row(word) && word.contains(['O', '*']);
    let leading_numbers = line.split_whitespace().take(2).filter(|word| word.parse::<i64>().is_ok()).count();
    let has_only_runs = has_digit(line) && line.chars().all(is_run_character);

    letters.len() > marks
        && has_different_letters
        && !line.split_whitespace().any(is_row)
        && leading_numbers < 2
        && !has_only_runs
        && !is_dblife_move(line)
        && start_of_runs(line).is_none()
}

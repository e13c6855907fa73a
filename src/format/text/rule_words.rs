//! Finding a rule among other words.

use super::{has_digit, strip_prefix};
use crate::universe::parse_rule_and_grid;

/// The rule of a line such as `Rule: B36/S23`, `rule = 23/36` or `Rule HighLife`.
pub fn rule_in(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_label = strip_prefix(line, "rules").or_else(|| strip_prefix(line, "rule"))?.trim();
    let rule = match after_label.strip_prefix([':', '=']) {
        Some(rule) => rule.trim(),
        None if looks_like_rule(after_label) => after_label,
        None => return None,
    };
    if rule.is_empty() { None } else { Some(rule) }
}

/// As [`rule_in`], or the rule after `rule =` or `rule:` further along a line.
pub fn labelled_rule(line: &str) -> Option<&str> {
    let whole_line = rule_in(line);
    // A rule may hold a space, as `Day & Night` does.
    if whole_line.is_some_and(looks_like_rule) {
        return whole_line;
    }
    word_after_label(line).filter(|word| looks_like_rule(word)).or(whole_line)
}

fn word_after_label(line: &str) -> Option<&str> {
    let end_of_label = line.to_ascii_lowercase().rfind("rule")? + "rule".len();
    let value = line[end_of_label..].trim_start().strip_prefix([':', '='])?;
    let word = value.split_whitespace().next()?;
    Some(word.trim_end_matches([',', '.', ')']))
}

/// Whether a word has the form of `B36/S23` or `S23/B36`.
pub fn is_spelt_out(word: &str) -> bool {
    let is_half =
        |half: &str| half.strip_prefix(['B', 'b', 'S', 's']).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let has_halves = word.split_once('/').is_some_and(|(first, second)| is_half(first) && is_half(second));
    has_halves && has_digit(word) && !word.contains(' ')
}

/// Whether text is a rule, or is spelt as one that cannot be run.
pub fn looks_like_rule(text: &str) -> bool {
    // A lone B or S is a rule too, but is more likely something else.
    let could_be_one = text.is_ascii() && (text.len() > 2 || has_digit(text));
    is_spelt_out(text) || (could_be_one && parse_rule_and_grid(text).is_ok())
}

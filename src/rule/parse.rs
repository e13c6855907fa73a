//! Rule strings, in every spelling that Golly accepts.

use std::str::FromStr;

use super::{Neighbourhood, Rule, Table, Variation, cell, notation};
use crate::error::{Error, bad_input, excerpt};

pub(super) const NAMED: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Replicator", "B1357/S1357"),
    ("Fredkin", "B1357/S02468"),
    ("Diamoeba", "B35678/S5678"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Morley", "B368/S245"),
    ("Anneal", "B4678/S35678"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Coral", "B3/S45678"),
    ("Amoeba", "B357/S1358"),
    ("Gnarl", "B1/S1"),
    ("Serviettes", "B234/S"),
    ("Long Life", "B345/S5"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
    ("EightLife", "B3/S238"),
    ("HoneyLife", "B38/S238"),
    ("Live Free or Die", "B2/S0"),
    ("AntiLife", "B0123478/S01234678"),
    ("tlife", "B3/S2-i34q"),
    ("Just Friends", "B2-a/S12"),
    ("Preston", "B2om/S2H"),
];

const ALIASES: &[(&str, &str)] = &[
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Day and Night", "B3678/S34678"),
    ("Move", "B368/S245"),
];

const MANY_STATES: &[&str] =
    &["wireworld", "briansbrain", "starwars", "quadlife", "jvn29", "nobili32", "hutton32", "langtonsloops"];

fn letters_and_digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The rule that Golly's `<rule>History` or `<rule>Super` adds markings to.
pub fn without_annotation(name: &str) -> Option<&str> {
    ["history", "super"].into_iter().find_map(|suffix| {
        let (plain, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(plain)
    })
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = without_annotation(text.trim()).unwrap_or(text);
        let compact: String = text.split_whitespace().collect();
        let refuse = |reason: &str| bad_input!("cannot run the rule {}: {reason}", excerpt(text.trim()));
        if let Some((_, map)) = compact.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("map")) {
            return notation::from_map(map).ok_or_else(|| refuse("MAP needs 86, 22 or 6 base64 characters"));
        }
        let key = letters_and_digits(text);
        match key.as_str() {
            "immigration" => return Ok(Self::of(Variation::Immigration)),
            "lerman" | "lerman2" => return Ok(Self::of(Variation::Lerman { planes: 2, depth: 0 })),
            "lerman3" => return Ok(Self::of(Variation::Lerman { planes: 3, depth: 0 })),
            _ => {}
        }
        if let Some((_, spelling)) = NAMED.iter().chain(ALIASES).find(|(name, _)| letters_and_digits(name) == key) {
            return spelling.parse();
        }
        let lower = compact.to_lowercase();
        let (lower, states) = split_states(&lower);
        if MANY_STATES.contains(&key.as_str()) || states != 2 {
            return Err(refuse("it has more than two states, and of such rules Agarium runs only Immigration"));
        } else if let Some(number) =
            lower.strip_prefix('w').and_then(|number| number.parse::<u8>().ok()).filter(|n| n % 2 == 0)
        {
            // Wolfram's rules for a row of cells, with each generation drawn below the last.
            let table = Table::from_fn(|index| index & cell::CENTRE != 0 || number >> (index / cell::NE) & 1 == 1);
            return Ok(Self::new(table, Neighbourhood::Moore));
        }
        if lower.starts_with('r') && lower.contains(",c") {
            return Err(refuse("it is a Larger than Life rule, and Agarium's rules see only 3 x 3 cells"));
        }
        birth_and_survival(lower).map_err(|reason| refuse(&reason))
    }
}

/// Takes off the number of states that a Generations rule gives: `345/2/4`, `B2/S/C3`, or Catagolue's `g3b2s`.
fn split_states(lower: &str) -> (&str, u32) {
    let count = |text: &str| {
        let digits = text.trim_start_matches(['c', 'g']).trim_end_matches(['h', 'v']);
        digits.parse().ok().filter(|&states| states != 2 || text.ends_with('2'))
    };
    let last = lower.rsplit_once('/').filter(|(rule, _)| rule.contains('/'));
    let first = lower.find('b').filter(|_| lower.starts_with('g')).map(|at| (&lower[at..], &lower[..at]));
    last.or(first).and_then(|(rule, states)| Some((rule, count(states)?))).unwrap_or((lower, 2))
}

fn birth_and_survival(lower: &str) -> Result<Rule, String> {
    let (body, neighbourhood) = match (lower.strip_suffix('h'), lower.strip_suffix('v')) {
        (Some(body), _) => (body, Neighbourhood::Hexagonal),
        (_, Some(body)) => (body, Neighbourhood::VonNeumann),
        _ => (lower, Neighbourhood::Moore),
    };
    let unknown = || {
        "write it like B3/S23, or use a name such as HighLife or Immigration. Golly's rule tables do not run".to_owned()
    };
    let second_mark = body.char_indices().skip(1).find(|(_, c)| matches!(c, 'b' | 's'));
    let (first, second) = body
        .split_once(['/', '_'])
        .or_else(|| second_mark.map(|(at, _)| body.split_at(at)))
        .or_else(|| body.starts_with(['b', 's']).then_some((body, "")))
        .ok_or_else(unknown)?;
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let [birth, survival] = [birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)];
    if [birth, survival].iter().any(|half| half.starts_with(|c: char| !c.is_ascii_digit())) {
        return Err(unknown());
    }
    let live = notation::live_centre();
    let table = (conditions(birth, neighbourhood)? & !live) | (conditions(survival, neighbourhood)? & live);
    Ok(Rule::new(table, neighbourhood))
}

/// The arrangements that a string such as `2-i34q` names.
fn conditions(mut text: &str, neighbourhood: Neighbourhood) -> Result<Table, String> {
    let mut table = Table::NEVER;
    while let Some(count) = text.chars().next().and_then(|digit| digit.to_digit(10)) {
        let (modifier, rest) =
            text[1..].split_at(text[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(text.len() - 1));
        let group: Vec<_> = notation::classes(neighbourhood).iter().filter(|class| class.count == count).collect();
        if group.is_empty() {
            return Err(format!("a cell cannot have {count} neighbours"));
        }
        let letters = modifier.strip_prefix('-').filter(|letters| !letters.is_empty());
        let (negated, letters) = (letters.is_some() || modifier.is_empty(), letters.unwrap_or(modifier));
        if let Some(stray) = letters.chars().find(|&c| group.iter().all(|class| class.letter != Some(c))) {
            return Err(format!("{stray:?} cannot follow {count}"));
        }
        for class in group.iter().filter(|class| class.letter.is_some_and(|c| letters.contains(c)) != negated) {
            table = table | class.members;
        }
        text = rest;
    }
    Ok(table)
}

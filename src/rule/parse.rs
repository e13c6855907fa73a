//! Rule strings, in every spelling that Golly accepts.

use std::str::FromStr;

use super::family::Generations;
use super::tree::BUILT_IN;
use super::{BinaryRule, Family, Form, MAX_STATES, Neighbourhood, Rule, Table, cell, notation, ranged};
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
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Frogs", "12/34/3"),
    ("Banners", "2367/3457/5"),
    ("Bloomerang", "234/34678/24"),
    ("Caterpillars", "124567/378/4"),
    ("Cooties", "23/2/8"),
    ("Fireworks", "2/13/21"),
    ("Lava", "12345/45678/8"),
    ("Lines", "012345/458/3"),
    ("Sticks", "3456/2/6"),
    ("Transers", "345/26/5"),
    ("Xtasy", "1456/2356/16"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("ModernArt", "R10,C255,M1,S2..3,B3..3,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

const ALIASES: &[(&str, &str)] = &[
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Day and Night", "B3678/S34678"),
    ("Move", "B368/S245"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
];

/// Rules that are built into Golly, and not into this program.
const VON_NEUMANNS: &[&str] = &["jvn29", "nobili32", "hutton32"];

/// The families that are named by a word after a two-state rule.
const SUFFIXES: &[(&str, Family)] =
    &[("history", Family::History), ("super", Family::Super), ("investigator", Family::Investigator)];

/// Why a text is not a rule, as a clause.
type Reason = String;

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        any_rule(text).map_err(|reason| bad_input!("cannot run the rule {}: {reason}", excerpt(text)))
    }
}

fn any_rule(text: &str) -> Result<Rule, Reason> {
    let Some((base, family)) = split_suffix(text) else { return without_suffix(text) };
    let base = without_suffix(base)?;
    let base = base.binary().ok_or_else(|| format!("{family:?} goes only with a two-state rule, like LifeHistory"))?;
    layered(*base, family)
}

fn split_suffix(text: &str) -> Option<(&str, Family)> {
    SUFFIXES.iter().find_map(|&(suffix, family)| {
        let (base, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some((base, family))
    })
}

fn layered(base: BinaryRule, family: Family) -> Result<Rule, Reason> {
    Rule::layered(base, family).map_err(|error| error.to_string())
}

fn letters_and_digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn without_suffix(text: &str) -> Result<Rule, Reason> {
    let compact: String = text.split_whitespace().collect();
    if let Some((start, characters)) = compact.split_at_checked(3)
        && start.eq_ignore_ascii_case("map")
    {
        return map_rule(characters);
    }
    if ranged::is_ranged(&compact) {
        return ranged::parse(&compact).map(|rule| Form::Ranged(rule).into());
    }
    let key = letters_and_digits(text);
    match key.as_str() {
        "immigration" => return Ok(Rule::immigration()),
        "lerman" | "lerman2" => return Ok(Form::Lerman { planes_needed: 2 }.into()),
        "lerman3" => return Ok(Form::Lerman { planes_needed: 3 }.into()),
        name if VON_NEUMANNS.contains(&name) => {
            return Err("JvN29, Nobili32 and Hutton32 are not built in, so it needs a .rule file of that name".into());
        }
        _ => {}
    }
    if let Some(built_in) = BUILT_IN.iter().find(|built_in| letters_and_digits(built_in.name) == key) {
        return Ok(Form::Tree(built_in.file()).into());
    }
    if let Some((_, spelling)) = NAMED.iter().chain(ALIASES).find(|(name, _)| letters_and_digits(name) == key) {
        return without_suffix(spelling);
    }
    let lower = compact.to_lowercase();
    if let Some(rule) = wolfram_rule(&lower) {
        return Ok(rule.into());
    }
    match split_states(&lower) {
        Some((base, states)) => with_states(birth_and_survival(&base)?, states),
        None => birth_and_survival(&lower).map(Rule::from),
    }
}

/// What follows `MAP`. A slash and a count of states may end it, though a slash is also a base64 character.
fn map_rule(characters: &str) -> Result<Rule, Reason> {
    let decode = |characters: &str| notation::from_map(characters).map(|(table, cells)| BinaryRule::new(table, cells));
    if let Some(rule) = decode(characters) {
        return Ok(rule.into());
    }
    match characters.rsplit_once('/').and_then(|(map, states)| Some((decode(map)?, states))) {
        Some((base, states)) => with_states(base, states),
        None => Err("MAP needs 86, 22 or 6 base64 characters".into()),
    }
}

/// Wolfram's rules for a row of cells, with each generation drawn below the last.
fn wolfram_rule(lower: &str) -> Option<BinaryRule> {
    let number: u8 = lower.strip_prefix('w')?.parse().ok()?;
    let table = Table::from_fn(|index| index & cell::CENTRE != 0 || number >> (index / cell::NE) & 1 == 1);
    number.is_multiple_of(2).then(|| BinaryRule::new(table, Neighbourhood::Moore))
}

/// Splits a Generations rule into its two-state base and its count of states. It may be in Golly's spelling
/// (`345/2/4`), LifeViewer's (`B2/S345/C4`, `B2/S345/G4`) or Catagolue's (`g4b2s345`).
fn split_states(lower: &str) -> Option<(String, &str)> {
    if let Some(rest) = lower.strip_prefix('g') {
        let (states, base) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        return (!states.is_empty()).then(|| (base.trim_start_matches('/').to_owned(), states));
    }
    let (base, last) = lower.rsplit_once(['/', '_'])?;
    if !base.contains(['/', '_']) {
        return None;
    }
    // The neighbourhood's letter may come after the count.
    let (states, neighbourhood) = last.split_at(last.trim_end_matches(['h', 'v']).len());
    Some((format!("{base}{neighbourhood}"), states))
}

fn with_states(base: BinaryRule, states: &str) -> Result<Rule, Reason> {
    let digits = states.strip_prefix(['c', 'g', 'C', 'G']).unwrap_or(states);
    let count: Option<usize> = digits.parse().ok();
    if count == Some(2) {
        return Ok(base.into());
    }
    let generations = count.and_then(Generations::with_states);
    let generations = generations.ok_or_else(|| format!("a Generations rule has from 2 to {MAX_STATES} states"))?;
    layered(base, Family::Generations(generations))
}

fn birth_and_survival(lower: &str) -> Result<BinaryRule, Reason> {
    let (body, neighbourhood) = match (lower.strip_suffix('h'), lower.strip_suffix('v')) {
        (Some(body), _) => (body, Neighbourhood::Hexagonal),
        (_, Some(body)) => (body, Neighbourhood::VonNeumann),
        _ => (lower, Neighbourhood::Moore),
    };
    let unknown = || {
        "write it like B3/S23 or 345/2/4, or use a name such as HighLife or WireWorld. Any other name needs a .rule file"
            .to_owned()
    };
    let (first, second) = split_halves(body).ok_or_else(unknown)?;
    let is_birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if is_birth_first { (first, second) } else { (second, first) };
    let birth = birth.strip_prefix('b').unwrap_or(birth);
    let survival = survival.strip_prefix('s').unwrap_or(survival);
    if [birth, survival].iter().any(|half| half.starts_with(|c: char| !c.is_ascii_digit())) {
        return Err(unknown());
    }
    let live = notation::live_centre();
    let table = (conditions(birth, neighbourhood)? & !live) | (conditions(survival, neighbourhood)? & live);
    Ok(BinaryRule::new(table, neighbourhood))
}

/// The two halves of `b3/s23`, `b3s23` or a lone `b3`, in the order in which they are written.
fn split_halves(body: &str) -> Option<(&str, &str)> {
    if let Some(halves) = body.split_once(['/', '_']) {
        return Some(halves);
    }
    match body.char_indices().skip(1).find(|(_, c)| matches!(c, 'b' | 's')) {
        Some((second_mark, _)) => Some(body.split_at(second_mark)),
        None => body.starts_with(['b', 's']).then_some((body, "")),
    }
}

/// The arrangements that a string such as `2-i34q` names.
fn conditions(mut text: &str, neighbourhood: Neighbourhood) -> Result<Table, Reason> {
    let mut table = Table::NEVER;
    while let Some(count) = text.chars().next().and_then(|digit| digit.to_digit(10)) {
        let after_digit = &text[1..];
        let next_digit = after_digit.find(|c: char| c.is_ascii_digit()).unwrap_or(after_digit.len());
        table = table | arrangements(count, &after_digit[..next_digit], neighbourhood)?;
        text = &after_digit[next_digit..];
    }
    Ok(table)
}

/// The arrangements of `count` neighbours that `modifier` picks: all if it is empty, else its letters or the others.
fn arrangements(count: u32, modifier: &str, neighbourhood: Neighbourhood) -> Result<Table, Reason> {
    let group: Vec<_> = notation::classes(neighbourhood).iter().filter(|class| class.count == count).collect();
    if group.is_empty() {
        return Err(format!("a cell cannot have {count} neighbours"));
    }
    let excluded = modifier.strip_prefix('-').filter(|letters| !letters.is_empty());
    let is_negated = excluded.is_some() || modifier.is_empty();
    let letters = excluded.unwrap_or(modifier);
    if let Some(stray) = letters.chars().find(|&c| group.iter().all(|class| class.letter != Some(c))) {
        return Err(format!("{stray:?} cannot follow {count}"));
    }
    let mut table = Table::NEVER;
    for class in group {
        let is_listed = class.letter.is_some_and(|letter| letters.contains(letter));
        if is_listed != is_negated {
            table = table | class.members;
        }
    }
    Ok(table)
}

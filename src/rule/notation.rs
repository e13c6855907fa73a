//! The letters of isotropic rules, MAP strings, and a rule's canonical name.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::cell::*;
use super::table::rearrange;
use super::{Neighbourhood, Rule, Table};

/// The arrangements of neighbours that one digit, or one digit and letter, stands for.
pub(super) struct Class {
    pub count: u32,
    pub letter: Option<char>,
    /// True for these arrangements, whatever the centre is.
    pub members: Table,
}

#[rustfmt::skip]
const HENSEL: &[(char, usize)] = &[
    ('c', NW), ('e', N),
    ('a', NW | N), ('c', NW | NE), ('e', N | W), ('i', W | E), ('k', NW | E), ('n', NE | SW),
    ('a', NW | N | W), ('c', NW | NE | SW), ('e', N | W | E), ('i', NW | N | NE), ('j', N | NE | W),
    ('k', N | E | SW), ('n', NW | NE | W), ('q', N | NE | SW), ('r', NW | W | E), ('y', NW | E | SW),
    ('a', NW | N | NE | W), ('c', NW | NE | SW | SE), ('e', N | W | E | S), ('i', NW | NE | W | E),
    ('j', N | W | E | SW), ('k', NW | N | E | SW), ('n', NW | N | NE | SW), ('q', N | NE | E | SW),
    ('r', NW | N | W | E), ('t', NW | W | E | SW), ('w', N | NE | W | SW), ('y', NW | NE | E | SW),
    ('z', NE | W | E | SW),
];

#[rustfmt::skip]
const HEXAGONAL: &[(char, usize)] = &[
    ('o', N | E), ('m', N | SE), ('p', N | S),
    ('o', N | E | SE), ('m', N | E | S), ('p', N | SE | W),
];

pub(super) fn classes(neighbourhood: Neighbourhood) -> &'static [Class] {
    static MOORE: LazyLock<Vec<Class>> = LazyLock::new(|| build(Neighbourhood::Moore, HENSEL, |x, y| (-y, x)));
    static HEX: LazyLock<Vec<Class>> = LazyLock::new(|| build(Neighbourhood::Hexagonal, HEXAGONAL, |x, y| (x - y, x)));
    static PLUS: LazyLock<Vec<Class>> = LazyLock::new(|| build(Neighbourhood::VonNeumann, &[], |x, y| (x, y)));
    match neighbourhood {
        Neighbourhood::Moore => &MOORE,
        Neighbourhood::Hexagonal => &HEX,
        Neighbourhood::VonNeumann => &PLUS,
    }
}

/// `examples` covers up to half the neighbours; a larger count takes the letter of its complement.
fn build(neighbourhood: Neighbourhood, examples: &[(char, usize)], turn: fn(i64, i64) -> (i64, i64)) -> Vec<Class> {
    let all = neighbourhood.neighbours();
    let mut classes = Vec::new();
    for count in 0..=all.count_ones() {
        let fewer = count.min(all.count_ones() - count);
        let before = classes.len();
        for &(letter, example) in examples.iter().filter(|(_, example)| example.count_ones() == fewer) {
            let mut image = if fewer == count { example } else { all & !example };
            let mut in_orbit = [false; 512];
            for _ in 0..6 {
                image = rearrange(image, turn);
                in_orbit[image] = true;
                in_orbit[rearrange(image, |x, y| (y, x))] = true;
            }
            classes.push(Class { count, letter: Some(letter), members: Table::from_fn(|index| in_orbit[index & all]) });
        }
        if classes.len() == before {
            let members = Table::from_fn(|index| (index & all).count_ones() == count);
            classes.push(Class { count, letter: None, members });
        }
    }
    classes
}

pub(super) fn live_centre() -> Table {
    Table::from_fn(|index| index & CENTRE != 0)
}

pub(super) fn name(rule: &Rule, with_letters: bool) -> String {
    let half =
        |centre: Table| half_name(rule, centre).filter(|name| with_letters || !name.contains(char::is_alphabetic));
    let suffix = match rule.neighbourhood {
        Neighbourhood::Moore => "",
        Neighbourhood::Hexagonal => "H",
        Neighbourhood::VonNeumann => "V",
    };
    match (half(!live_centre()), half(live_centre())) {
        (Some(birth), Some(survival)) => format!("B{birth}/S{survival}{suffix}"),
        _ => map_name(rule),
    }
}

/// The digits and letters for births or for survivals, if the rule treats each class as one.
fn half_name(rule: &Rule, centre: Table) -> Option<String> {
    let mut name = String::new();
    for group in classes(rule.neighbourhood).chunk_by(|a, b| a.count == b.count) {
        let (mut live, mut dead) = (Vec::new(), Vec::new());
        for class in group {
            match rule.table & class.members & centre {
                none if none.is_never() => dead.push(class.letter),
                all if all == class.members & centre => live.push(class.letter),
                _ => return None,
            }
        }
        if !live.is_empty() {
            name += &group[0].count.to_string();
        }
        if !live.is_empty() && !dead.is_empty() {
            let negated = dead.len() + 1 < live.len();
            name.extend(negated.then_some('-'));
            name.extend(if negated { dead } else { live }.into_iter().flatten());
        }
    }
    Some(name)
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Where a neighbourhood comes in a MAP string, which leaves out the cells that the rule ignores.
fn map_position(index: usize, neighbourhood: Neighbourhood) -> usize {
    let used = (0..9).rev().filter(|bit| (neighbourhood.neighbours() | CENTRE) >> bit & 1 == 1);
    used.fold(0, |position, bit| position << 1 | index >> bit & 1)
}

fn map_name(rule: &Rule) -> String {
    let mut bytes = vec![0u8; map_position(511, rule.neighbourhood) / 8 + 1];
    for index in (0..512).filter(|&index| rule.table.get(index)) {
        let position = map_position(index, rule.neighbourhood);
        bytes[position / 8] |= 128 >> (position % 8);
    }
    format!("MAP{}", BASE64.encode(bytes))
}

pub(super) fn from_map(characters: &str) -> Option<Rule> {
    let bytes = BASE64.decode(characters).ok()?;
    let neighbourhood = match bytes.len() {
        64 => Neighbourhood::Moore,
        16 => Neighbourhood::Hexagonal,
        4 => Neighbourhood::VonNeumann,
        _ => return None,
    };
    let table = Table::from_fn(|index| {
        let position = map_position(index, neighbourhood);
        bytes[position / 8] & 128 >> (position % 8) != 0
    });
    Some(Rule::new(table, neighbourhood))
}

//! The letters of isotropic rules, MAP strings, and a rule's canonical name.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::cell::*;
use super::table::rearrange;
use super::{Neighbourhood, Table, hensel};

/// Whom a rule's name is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Readable,
    /// Golly has no letters for hexagonal rules, so those are written as MAP.
    Portable,
}

/// The digits and letters that follow the B and the S of a name.
pub(super) struct Conditions {
    pub birth: String,
    pub survival: String,
}

/// The arrangements of neighbours that one digit, or one digit and letter, stands for.
pub(super) struct Class {
    pub count: u32,
    pub letter: Option<char>,
    /// True for these arrangements, whatever the centre is.
    pub members: Table,
}

#[rustfmt::skip]
const HEXAGONAL: &[(char, usize)] = &[
    ('o', N | E), ('m', N | SE), ('p', N | S),
    ('o', N | E | SE), ('m', N | E | S), ('p', N | SE | W),
];

pub(super) fn classes(neighbourhood: Neighbourhood) -> &'static [Class] {
    static MOORE: LazyLock<Vec<Class>> =
        LazyLock::new(|| build(Neighbourhood::Moore, hensel::EXAMPLES, |x, y| (-y, x)));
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

/// `None` if the rule can only be written as MAP.
pub(super) fn conditions(table: &Table, neighbourhood: Neighbourhood, spelling: Spelling) -> Option<Conditions> {
    let birth = half_name(table, neighbourhood, !live_centre())?;
    let survival = half_name(table, neighbourhood, live_centre())?;
    let has_letters = birth.contains(char::is_alphabetic) || survival.contains(char::is_alphabetic);
    if has_letters && neighbourhood == Neighbourhood::Hexagonal && spelling == Spelling::Portable {
        return None;
    }
    Some(Conditions { birth, survival })
}

/// The digits and letters for births or for survivals, if the rule treats each class as one.
fn half_name(table: &Table, neighbourhood: Neighbourhood, centre: Table) -> Option<String> {
    let mut name = String::new();
    for group in classes(neighbourhood).chunk_by(|a, b| a.count == b.count) {
        let mut live = Vec::new();
        let mut dead = Vec::new();
        for class in group {
            let members = class.members & centre;
            let living = *table & members;
            if living.is_never() {
                dead.push(class.letter);
            } else if living == members {
                live.push(class.letter);
            } else {
                return None;
            }
        }
        if live.is_empty() {
            continue;
        }
        name += &group[0].count.to_string();
        if dead.is_empty() {
            continue;
        }
        if dead.len() + 1 < live.len() {
            name.push('-');
            name.extend(dead.into_iter().flatten());
        } else {
            name.extend(live.into_iter().flatten());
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

pub(super) fn map_name(table: &Table, neighbourhood: Neighbourhood) -> String {
    let mut bytes = vec![0u8; map_position(511, neighbourhood) / 8 + 1];
    for index in (0..512).filter(|&index| table.get(index)) {
        let position = map_position(index, neighbourhood);
        bytes[position / 8] |= 128 >> (position % 8);
    }
    format!("MAP{}", BASE64.encode(bytes))
}

pub(super) fn from_map(characters: &str) -> Option<(Table, Neighbourhood)> {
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
    Some((table, neighbourhood))
}

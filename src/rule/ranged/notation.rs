//! The three ways of writing a ranged rule, and the names that Golly gives them.
//!
//! | Notation | Bosco's rule |
//! |---|---|
//! | Larger than Life | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Kellie Evans's, which is named as the one above | `5,34,45,34,58` |
//! | HROT | `R5,C0,S33-57,B34-45` |

use std::fmt;
use std::ops::RangeInclusive;

use super::shape::{Drawing, Named, Outline, Shape};
use super::{Counts, MAX_RANGE, Notation, Ranged, Tiling, Vacuum};
use crate::error::excerpt;
use crate::rule::MAX_STATES;

/// Golly's limits.
const MAX_GAUSSIAN_RANGE: i64 = 50;
const LONGEST_NAME: usize = 1999;

/// Why a text is not a rule, as a clause.
type Reason = String;

fn unknown_form() -> Reason {
    "write a Larger than Life rule like R5,C0,M1,S34..58,B34..45,NM or R5,C0,S33-57,B34-45".into()
}

/// Whether a text with no spaces is meant as a ranged rule.
pub fn is_ranged(text: &str) -> bool {
    let Some((first, _)) = text.split_once(',') else { return false };
    let has_label = first.starts_with(['R', 'r']);
    let range = if has_label { &first[1..] } else { first };
    number(range).is_ok() && (has_label || text.split(',').count() == 5)
}

/// `text` has no spaces, and may be in either case.
pub fn parse(text: &str) -> Result<Ranged, Reason> {
    if text.len() > LONGEST_NAME {
        return Err(format!("a rule's name has at most {LONGEST_NAME} characters"));
    }
    let text = text.to_ascii_uppercase();
    if let [range, least_birth, most_birth, least_survival, most_survival] = text.split(',').collect::<Vec<_>>()[..]
        && !range.starts_with('R')
    {
        return parse(&format!("R{range},C0,M1,S{least_survival}..{most_survival},B{least_birth}..{most_birth},NM"));
    }
    let (head, neighbourhood) = text.split_once(",N").unwrap_or((&text, "M"));
    let (head, birth) = head.split_once(",B").ok_or_else(unknown_form)?;
    let (head, survival) = head.split_once(",S").ok_or_else(unknown_form)?;
    let (head, middle) = head.split_once(",M").map_or((head, None), |(head, middle)| (head, Some(middle)));
    let (radius, states) = head.split_once(",C").ok_or_else(unknown_form)?;

    let notation = match middle {
        None => Notation::Hrot,
        Some("0") => Notation::LargerThanLife { counts_middle: false },
        Some("1") => Notation::LargerThanLife { counts_middle: true },
        Some(_) => return Err("M must be 0 or 1".into()),
    };
    let states = match usize::try_from(number(states)?) {
        Ok(states @ ..=MAX_STATES) => states.max(2),
        _ => return Err(format!("C must be from 0 to {MAX_STATES}")),
    };
    let radius = number(radius.strip_prefix('R').ok_or_else(unknown_form)?)?;
    let (shape, state_weights) = shape_and_state_weights(neighbourhood, radius, states)?;
    let survival = counts(survival, notation)?;
    let birth = counts(birth, notation)?;
    checked(Ranged { notation, states, survival, birth, shape, state_weights, vacuum: Vacuum::Dead })
}

/// Refuses counts that cannot occur, and finds what becomes of the vacuum.
fn checked(rule: Ranged) -> Result<Ranged, Reason> {
    let sums = rule.shape.kernel(false).sums();
    let middle = i64::from(rule.notation == Notation::LargerThanLife { counts_middle: true });
    let heaviest_state = rule.state_weights.iter().flatten().max().copied().unwrap_or(1);
    let most = sums.end() * i64::from(heaviest_state) + middle;
    if rule.survival.within(&(middle..=most)) != rule.survival {
        return Err(format!("with this neighbourhood, S must be from {middle} to {most}"));
    }
    if rule.birth.within(&(0..=most)) != rule.birth {
        return Err(format!("with this neighbourhood, B must be from 0 to {most}"));
    }
    let sums = rule.kernel().sums();
    let vacuum = rule.fate_of_vacuum(sums.start() + sums.end());
    if vacuum != Vacuum::Dead && rule.states > 2 {
        return Err("with more than two states, cells cannot be born in empty space (B0)".into());
    }
    Ok(Ranged { vacuum, ..rule })
}

/// One that is too large to hold comes out as large as any limit here.
fn number(digits: &str) -> Result<i64, Reason> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(unknown_form());
    }
    Ok(digits.parse().unwrap_or(u32::MAX).into())
}

fn span(least: &str, most: &str) -> Result<RangeInclusive<i64>, Reason> {
    let span = number(least)?..=number(most)?;
    if span.is_empty() {
        return Err(format!("the counts from {least} to {most} are the wrong way round"));
    }
    Ok(span)
}

/// What follows S or B.
fn counts(text: &str, notation: Notation) -> Result<Counts, Reason> {
    let mut spans = Vec::new();
    if notation == Notation::Hrot {
        for item in text.split_terminator(',') {
            let (least, most) = item.split_once('-').unwrap_or((item, item));
            spans.push(span(least, most)?);
        }
    } else {
        let (least, most) = text.split_once("..").ok_or_else(unknown_form)?;
        spans.push(span(least, most)?);
    }
    Ok(Counts::new(spans))
}

/// What follows N.
fn shape_and_state_weights(text: &str, radius: i64, states: usize) -> Result<(Shape, Option<Vec<u8>>), Reason> {
    let most = match text {
        "L" => MAX_RANGE / 2,
        "G" => MAX_GAUSSIAN_RANGE,
        _ => MAX_RANGE,
    };
    if !(1..=most).contains(&radius) {
        return Err(format!("with this neighbourhood, R must be from 1 to {most}"));
    }
    let cells = (2 * radius as usize + 1).pow(2);
    let mut state_weights = None;
    let outline = if let Some(drawing) = text.strip_prefix('@') {
        let (digits, tiling) = split_tiling(drawing);
        Outline::Custom(Drawing { digits: digits.into(), weights: chosen_cells(digits, cells)?, tiling })
    } else if let Some(drawing) = text.strip_prefix('W') {
        let (mut digits, tiling) = split_tiling(drawing);
        if let Some((of_cells, of_states)) = digits.split_once(',') {
            digits = of_cells;
            state_weights = Some(weights_of_states(of_states, states)?);
        }
        Outline::Weighted(Drawing { digits: digits.into(), weights: weights_of_cells(digits, cells)?, tiling })
    } else {
        Outline::Named(named(text)?)
    };
    Ok((Shape { radius, outline }, state_weights))
}

fn named(text: &str) -> Result<Named, Reason> {
    let found = Named::ALL.into_iter().find(|&(sign, _)| text.chars().eq([sign]));
    found.map(|(_, named)| named).ok_or_else(|| {
        let signs: String = Named::ALL.iter().map(|(sign, _)| format!("{sign} ")).collect();
        format!("{} is no neighbourhood: N must be followed by one of {signs}W @", excerpt(text))
    })
}

fn split_tiling(text: &str) -> (&str, Tiling) {
    match (text.strip_suffix('H'), text.strip_suffix('L')) {
        (Some(digits), _) => (digits, Tiling::Hexagonal),
        (_, Some(digits)) => (digits, Tiling::Triangular),
        _ => (text, Tiling::Square),
    }
}

fn hexadecimal(digits: &str) -> Result<Vec<u8>, Reason> {
    let value = |digit: char| digit.to_digit(16).ok_or_else(|| format!("{digit:?} is not a hexadecimal digit"));
    digits.chars().map(|digit| Ok(value(digit)? as u8)).collect()
}

/// A bit for each of the square's `cells` but the middle one.
fn chosen_cells(digits: &str, cells: usize) -> Result<Vec<i32>, Reason> {
    let values = hexadecimal(digits)?;
    if values.len() != cells / 4 {
        return Err(format!("at this range, N@ needs {} hexadecimal digits, not {}", cells / 4, values.len()));
    }
    let bits_of = |value: u8| [3, 2, 1, 0].map(|bit| i32::from(value >> bit & 1));
    let mut weights: Vec<i32> = values.into_iter().flat_map(bits_of).collect();
    weights.insert(cells / 2, 0);
    Ok(weights)
}

/// One digit for each of the square's `cells`, or two. The highest bit of each weight is its sign.
fn weights_of_cells(digits: &str, cells: usize) -> Result<Vec<i32>, Reason> {
    let values = hexadecimal(digits)?;
    if values.len() != cells && values.len() != 2 * cells {
        return Err(format!(
            "at this range, NW needs {cells} or {} hexadecimal digits, not {}",
            2 * cells,
            values.len()
        ));
    }
    let weight_of = |values: &[u8]| {
        let size = values[1..].iter().fold(i32::from(values[0] & 7), |size, &value| 16 * size + i32::from(value));
        if values[0] < 8 { size } else { -size }
    };
    Ok(values.chunks(values.len() / cells).map(weight_of).collect())
}

fn weights_of_states(digits: &str, states: usize) -> Result<Vec<u8>, Reason> {
    let weights = hexadecimal(digits)?;
    if weights.len() != states {
        return Err(format!("it has {states} states, and weights for {}", weights.len()));
    }
    Ok(weights)
}

impl Ranged {
    fn write_neighbourhood(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let drawing = match &self.shape.outline {
            Outline::Named(Named::Moore) if self.notation == Notation::Hrot => return Ok(()),
            Outline::Named(named) => {
                let (sign, _) = Named::ALL.iter().find(|(_, listed)| listed == named).expect("all are listed");
                return write!(f, ",N{sign}");
            }
            Outline::Custom(drawing) => {
                write!(f, ",N@{}", drawing.digits)?;
                drawing
            }
            Outline::Weighted(drawing) => {
                write!(f, ",NW{}", drawing.digits)?;
                drawing
            }
        };
        if let Some(weights) = &self.state_weights {
            f.write_str(",")?;
            for weight in weights {
                write!(f, "{weight:X}")?;
            }
        }
        f.write_str(match drawing.tiling {
            Tiling::Square => "",
            Tiling::Hexagonal => "H",
            Tiling::Triangular => "L",
        })
    }
}

impl fmt::Display for Ranged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = if self.states == 2 { 0 } else { self.states };
        write!(f, "R{},C{states}", self.shape.radius)?;
        match self.notation {
            Notation::Hrot => write!(f, ",S{},B{}", self.survival, self.birth)?,
            Notation::LargerThanLife { counts_middle } => {
                let survival = &self.survival.spans()[0];
                let birth = &self.birth.spans()[0];
                write!(f, ",M{}", u8::from(counts_middle))?;
                write!(f, ",S{}..{},B{}..{}", survival.start(), survival.end(), birth.start(), birth.end())?;
            }
        }
        self.write_neighbourhood(f)
    }
}

//! The numbers that options take.

use std::time::Duration;

use num_bigint::BigUint;

use crate::render::Follow;
use crate::units::parse_generations;
use crate::universe::{MAX_COORDINATE, Point, Rect, Torus3d};

const TIMES: [char; 3] = ['x', 'X', '×'];

#[derive(Clone, Copy)]
pub enum Sides {
    Two(Point),
    Three(Torus3d),
}

pub fn sides(text: &str) -> Result<Sides, String> {
    match numbers(text, &TIMES, "") {
        Ok(sides) => Torus3d::new(sides).map(Sides::Three).map_err(|error| error.to_string()),
        Err(_) => size(text).map(Sides::Two),
    }
}

/// Exactly `N` numbers. `form` is an example, for the error.
fn numbers<const N: usize>(text: &str, separators: &[char], form: &str) -> Result<[i64; N], String> {
    let number = |part: &str| part.trim().parse().ok().filter(|n: &i64| n.unsigned_abs() <= 2 * MAX_COORDINATE as u64);
    let parts: Option<Vec<i64>> = text.split(separators).map(number).collect();
    parts
        .and_then(|parts| parts.try_into().ok())
        .ok_or(format!("write it like {form}, within the coordinate limit of ±10^17"))
}

pub fn size(text: &str) -> Result<Point, String> {
    let [width, height] = numbers(text, &TIMES, "1024x768")?;
    if width.min(height) < 1 { Err("each side must be at least 1".into()) } else { Ok(Point::new(width, height)) }
}

pub fn offset(text: &str) -> Result<Point, String> {
    numbers(text, &[','], "1,-1").map(|[x, y]| Point::new(x, y))
}

pub fn drift(text: &str) -> Result<Follow, String> {
    let [x, y, period] = numbers(text, &[','], "1,1,4")?;
    let period = u32::try_from(period).ok().filter(|&period| period > 0).ok_or("the period must be at least 1")?;
    Ok(Follow::Drift { offset: Point::new(x, y), period })
}

pub fn region(text: &str) -> Result<Rect, String> {
    let [x, y, width, height] = numbers(text, &[','], "-50,-50,100,100")?;
    let region = Rect::new(x, y, width, height);
    if region.is_empty() || !Rect::ALLOWED.encloses(region) {
        return Err(
            "a region must have a width and height of at least 1, and lie within the coordinate limit of ±10^17".into(),
        );
    }
    Ok(region)
}

pub fn interval(text: &str) -> Result<BigUint, String> {
    let count = parse_generations(text)?;
    if count == BigUint::ZERO { Err("it must be at least 1".into()) } else { Ok(count) }
}

pub fn count(text: &str) -> Result<u64, String> {
    interval(text)?.try_into().map_err(|_| "the limit is 2^64".into())
}

/// How far back a search for an ancestor goes.
pub fn generations_back(text: &str) -> Result<u16, String> {
    match count(text)? {
        back @ ..=1000 => Ok(back as u16),
        _ => Err("the limit is 1000".into()),
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a number of seconds above 0, like 30 or 0.5".into())
}

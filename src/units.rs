//! Numbers as people read them.

use std::fmt::Display;

/// A whole number with its digits in threes, or in scientific notation once it is too long to read.
pub fn grouped(number: impl Display) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() > 21 {
        return format!("{sign}{}.{}e{}", &digits[..1], &digits[1..6], digits.len() - 1);
    }
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}", groups.join(","))
}

/// A rate to three figures, with k, M, G, T or P.
pub fn rate(value: f64) -> String {
    let prefixes = ["", " k", " M", " G", " T", " P"];
    let thousands = (value.max(1.0).log10() / 3.0) as usize;
    let Some(prefix) = prefixes.get(thousands) else { return format!("{value:.2e}") };
    let scaled = value / 1000f64.powi(thousands as i32);
    format!("{scaled:.*}{prefix}", 2usize.saturating_sub(scaled.max(1.0).log10() as usize))
}

//! Numbers as people read and type them.

use std::fmt::Display;

use num_bigint::BigUint;

/// A run has fewer than 2 to this power of generations.
const MAX_EXPONENT: u32 = 2000;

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
    let whole_digits = 1 + scaled.max(1.0).log10() as usize;
    let decimals = if scaled.fract() == 0.0 { 0 } else { 3usize.saturating_sub(whole_digits) };
    format!("{scaled:.decimals$}{prefix}")
}

/// A count of generations: `1000000`, `1,000,000`, `1e6` or `2^20`.
pub fn parse_generations(text: &str) -> Result<BigUint, String> {
    let count = whole_number(&text.replace([',', '_'], "")).ok_or("write a whole number like 1000, 1e9 or 2^30")?;
    if count.bits() > MAX_EXPONENT.into() {
        return Err(format!("the limit is 2^{MAX_EXPONENT} generations"));
    }
    Ok(count)
}

fn whole_number(text: &str) -> Option<BigUint> {
    let power = |base: u16, exponent: &str| {
        let exponent = exponent.parse().ok().filter(|&exponent| exponent <= MAX_EXPONENT)?;
        Some(BigUint::from(base).pow(exponent))
    };
    if let Some((base, exponent)) = text.split_once('^') {
        power(base.parse().ok()?, exponent)
    } else if let Some((factor, exponent)) = text.split_once(['e', 'E']) {
        Some(factor.parse::<BigUint>().ok()? * power(10, exponent)?)
    } else {
        text.parse().ok()
    }
}

/// A whole number of any length, as an exact JSON number.
pub fn exact(number: impl Display) -> serde_json::Value {
    number.to_string().parse().unwrap_or_default()
}

//! Numbers as people read and type them.

use std::fmt::Display;

use num_bigint::BigUint;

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
    format!(
        "{scaled:.*}{prefix}",
        if scaled.fract() == 0.0 { 0 } else { 2usize.saturating_sub(scaled.max(1.0).log10() as usize) }
    )
}

/// A count of generations: `1000000`, `1,000,000`, `1e6` or `2^20`.
pub fn parse_generations(text: &str) -> Result<BigUint, String> {
    let digits = text.replace([',', '_'], "");
    let power = |exponent: &str| exponent.parse().ok().filter(|&exponent: &u32| exponent <= 2000);
    let count = match (digits.split_once('^'), digits.split_once(['e', 'E'])) {
        (Some((base, exponent)), _) => {
            base.parse::<u16>().ok().zip(power(exponent)).map(|(base, exponent)| BigUint::from(base).pow(exponent))
        }
        (_, Some((factor, exponent))) => factor
            .parse::<BigUint>()
            .ok()
            .zip(power(exponent))
            .map(|(factor, exponent)| factor * BigUint::from(10u32).pow(exponent)),
        _ => digits.parse().ok(),
    };
    let count = count.ok_or("write a whole number like 1000, 1e9 or 2^30")?;
    if count.bits() > 2000 { Err("the limit is 2^2000 generations".into()) } else { Ok(count) }
}

/// A whole number of any length, as an exact JSON number.
pub fn exact(number: impl Display) -> serde_json::Value {
    number.to_string().parse().unwrap_or_default()
}

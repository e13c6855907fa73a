//! Three-input gates, spelt with two-input operators.

use std::sync::LazyLock;

/// An expression in a, b and c for the gate with this truth table.
pub fn spelling(truth: u8) -> &'static str {
    &SPELLINGS[usize::from(truth)]
}

/// How many two-input operators that takes.
pub fn operators(truth: u8) -> usize {
    spelling(truth).matches(['&', '|', '^']).count()
}

/// For each truth table, an expression in a, b and c with the fewest two-input operators. A GPU with three-input
/// gates fuses it into one instruction, and one without pays for each operator.
static SPELLINGS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut spellings: Vec<Option<String>> = vec![None; 256];
    let mut by_cost: Vec<Vec<u8>> = Vec::new();
    let mut found: Vec<(u8, String)> = vec![(0xf0, "a".into()), (0xcc, "b".into()), (0xaa, "c".into())];
    while spellings.contains(&None) {
        let complements: Vec<(u8, String)> = found.iter().map(|(truth, text)| (!truth, format!("(~{text})"))).collect();
        let mut fresh = Vec::new();
        for (truth, text) in found.drain(..).chain(complements) {
            if spellings[usize::from(truth)].is_none() {
                spellings[usize::from(truth)] = Some(text);
                fresh.push(truth);
            }
        }
        by_cost.push(fresh);
        for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
            for (&p, &q) in lefts.iter().flat_map(|p| rights.iter().map(move |q| (p, q))) {
                let text = |truth: u8| spellings[usize::from(truth)].as_deref().unwrap_or_default();
                let options = [(p & q, '&'), (p | q, '|'), (p ^ q, '^')].into_iter();
                let new = options.filter(|&(truth, _)| spellings[usize::from(truth)].is_none());
                found.extend(new.map(|(truth, operator)| (truth, format!("({} {operator} {})", text(p), text(q)))));
            }
        }
    }
    spellings.into_iter().flatten().collect()
});

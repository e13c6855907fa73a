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
static SPELLINGS: LazyLock<Vec<String>> = LazyLock::new(cheapest_spellings);

struct Expression {
    truth: u8,
    text: String,
}

/// A breadth-first search. An expression with n operators joins two that have n - 1 between them, and a complement
/// is free, so the first expression that is found for a truth table is a cheapest one.
fn cheapest_spellings() -> Vec<String> {
    let mut spellings: Vec<Option<String>> = vec![None; 256];
    // The truth tables that take no operator, one operator, and so on.
    let mut by_cost: Vec<Vec<u8>> = Vec::new();
    let inputs = [(0xf0, "a"), (0xcc, "b"), (0xaa, "c")];
    let mut candidates = Vec::from(inputs.map(|(truth, name)| Expression { truth, text: name.into() }));
    while spellings.contains(&None) {
        let complement = |plain: &Expression| Expression { truth: !plain.truth, text: format!("(~{})", plain.text) };
        let complements: Vec<Expression> = candidates.iter().map(complement).collect();
        let mut newly_spelt = Vec::new();
        for Expression { truth, text } in candidates.into_iter().chain(complements) {
            if spellings[usize::from(truth)].is_none() {
                spellings[usize::from(truth)] = Some(text);
                newly_spelt.push(truth);
            }
        }
        by_cost.push(newly_spelt);
        candidates = with_one_more_operator(&by_cost, &spellings);
    }
    spellings.into_iter().flatten().collect()
}

/// The expressions of the next cost, for truth tables that have no spelling yet.
fn with_one_more_operator(by_cost: &[Vec<u8>], spellings: &[Option<String>]) -> Vec<Expression> {
    let text_of = |truth: u8| spellings[usize::from(truth)].as_deref().unwrap_or_default();
    let mut expressions = Vec::new();
    for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
        for &left in lefts {
            for &right in rights {
                for (truth, operator) in [(left & right, '&'), (left | right, '|'), (left ^ right, '^')] {
                    if spellings[usize::from(truth)].is_none() {
                        let text = format!("({} {operator} {})", text_of(left), text_of(right));
                        expressions.push(Expression { truth, text });
                    }
                }
            }
        }
    }
    expressions
}

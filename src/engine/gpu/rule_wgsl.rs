//! A rule as a WGSL function.

use std::fmt::Write;

use crate::rule::circuit::{Circuit, Gates, INPUTS};
use crate::rule::spelling::spelling;
use crate::rule::{Rule, Table};

/// Defines `rule`, with the parameters that `shaders/life.wgsl` names, and `parity` and `majority` to make them.
/// They work on `Word`s, which are of the type `word`.
pub fn source(rule: &Rule, gates: Gates, word: &str) -> String {
    let (sums, life) = match gates {
        Gates::ThreeInput => (include_str!("../../../shaders/sums.wgsl"), include_str!("../../../shaders/life.wgsl")),
        Gates::TwoInput => {
            (include_str!("../../../shaders/sums_two_input.wgsl"), include_str!("../../../shaders/life_two_input.wgsl"))
        }
    };
    let function = if rule.phases() == Rule::life().phases() { life.to_owned() } else { compiled(rule, gates) };
    format!("alias Word = {word};\n{sums}{function}")
}

fn compiled(rule: &Rule, gates: Gates) -> String {
    let [even, odd] = rule.phases();
    let parameters: String = (0..INPUTS).map(|input| format!("s{input}: Word, ")).collect();
    let odd_case = if even == odd { String::new() } else { format!("if odd {{\n{}}}\n", statements(&odd, gates)) };
    format!("fn rule({parameters}odd: bool) -> Word {{\n{odd_case}{}}}\n", statements(&even, gates))
}

fn statements(table: &Table, gates: Gates) -> String {
    let gates = Circuit::compile_for(table, gates).gates;
    let mut text = String::new();
    for (number, gate) in gates.iter().enumerate() {
        let [a, b, c] = gate.inputs.map(|input| format!("s{input}"));
        let expression = spelling(gate.truth).replace('a', &a).replace('b', &b).replace('c', &c);
        let _ = writeln!(text, "let s{} = {expression};", INPUTS + number);
    }
    text + &format!("return s{};\n", INPUTS + gates.len() - 1)
}

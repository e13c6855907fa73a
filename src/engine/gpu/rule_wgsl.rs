//! A two-state rule as a WGSL function.

use std::fmt::Write;

use crate::rule::circuit::{Circuit, Gates, INPUTS};
use crate::rule::spelling::spelling;
use crate::rule::{BinaryRule, Table};

/// Defines `rule`, with the parameters that `shaders/life.wgsl` names, and `parity` and `majority` to make them.
/// They work on `Word`s, which are of the type `word`.
pub fn source(rule: &BinaryRule, gates: Gates, word: &str) -> String {
    let life = match gates {
        Gates::ThreeInput => include_str!("../../../shaders/life.wgsl"),
        Gates::TwoInput => include_str!("../../../shaders/life_two_input.wgsl"),
    };
    let function = if rule.steps_as_life() { life.to_owned() } else { compiled(rule, gates) };
    format!("alias Word = {word};\n{}{function}", sums(gates))
}

/// Defines `parity` and `majority`, given the type `Word`.
pub(super) fn sums(gates: Gates) -> &'static str {
    match gates {
        Gates::ThreeInput => include_str!("../../../shaders/sums.wgsl"),
        Gates::TwoInput => include_str!("../../../shaders/sums_two_input.wgsl"),
    }
}

/// The start of a function with the parameters of `rule`, which are called `s0` and so on.
pub(super) fn head(name: &str) -> String {
    let parameters: String = (0..INPUTS).map(|input| format!("s{input}: Word, ")).collect();
    format!("fn {name}({parameters}odd: bool) -> Word")
}

fn compiled(rule: &BinaryRule, gates: Gates) -> String {
    let [even, odd] = rule.phases();
    let odd_case = if even == odd { String::new() } else { format!("if odd {{\n{}}}\n", statements(&odd, gates)) };
    format!("{} {{\n{odd_case}{}}}\n", head("rule"), statements(&even, gates))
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

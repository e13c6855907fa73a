//! The counts of a short-ranged neighbourhood, as a circuit of adders in WGSL.
//!
//! A row is 16 words, and the cells of each word are just right of those of the word before. So only the first word's
//! counts are added up in full. The neighbourhood then slides along: each count is the one before, plus the cells that
//! enter, less those that leave. A square's columns are added up once, and serve for both.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::rule::ranged::Kernel;

pub const WORDS_IN_ROW: i64 = 16;

/// A term of a sum. `word` is an expression with one bit for each of 32 cells.
#[derive(Clone)]
struct Addend {
    word: String,
    weight: i64,
}

/// Cells above one another, which have one weight. `rows` count down from the top of the neighbourhood.
struct Column {
    dx: i64,
    rows: Vec<i64>,
    weight: i64,
}

/// The columns of the cells to which `weight` gives any, from `kernel`'s left edge to one past its right.
fn columns_of(kernel: &Kernel, weight: impl Fn(i64, i64) -> i32) -> Vec<Column> {
    let range = kernel.range();
    let mut columns = Vec::new();
    for dx in -range..=range + 1 {
        let mut rows_by_weight: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
        for dy in -range..=range {
            rows_by_weight.entry(weight(dx, dy).into()).or_default().push(dy + range);
        }
        rows_by_weight.remove(&0);
        columns.extend(rows_by_weight.into_iter().map(|(weight, rows)| Column { dx, rows, weight }));
    }
    columns
}

/// What a count gains when its neighbourhood moves one cell to the right.
fn gains_in_sliding(kernel: &Kernel) -> Vec<Column> {
    columns_of(kernel, |dx, dy| kernel.weight(dx - 1, dy) - kernel.weight(dx, dy))
}

/// About how many adders each count takes.
pub fn adders_for(kernel: &Kernel) -> usize {
    let adders = |column: &Column| column.rows.len() * column.weight.unsigned_abs().count_ones() as usize;
    gains_in_sliding(kernel).iter().map(adders).sum()
}

/// A number's words as terms of a sum, if the whole number has this weight.
fn addends_of(number: &[String], weight: i64) -> impl Iterator<Item = Addend> {
    number.iter().enumerate().map(move |(bit, word)| Addend { word: word.clone(), weight: weight << bit })
}

/// A function's body, as it is being written.
#[derive(Default)]
struct Writer {
    text: String,
    statements: usize,
    /// The sums of some rows of one word.
    column_sums: HashMap<(Vec<i64>, i64), Vec<String>>,
}

impl Writer {
    /// Returns the name that it is given.
    fn define(&mut self, expression: String) -> String {
        let name = format!("t{}", self.statements);
        self.text += &format!("let {name} = {expression};\n");
        self.statements += 1;
        name
    }

    /// The lowest `bits` of a sum, from the lowest up.
    fn sum(&mut self, addends: &[Addend], bits: usize) -> Vec<String> {
        // A bit that is taken away is its opposite added, less one.
        let constant: i64 = addends.iter().map(|addend| addend.weight.min(0)).sum();
        let mut number = Vec::new();
        let mut carries = Vec::new();
        for bit in 0..bits {
            let mut heap = Vec::new();
            if constant >> bit & 1 == 1 {
                heap.push("~0u".to_owned());
            }
            for Addend { word, weight } in addends.iter().filter(|addend| addend.weight.abs() >> bit & 1 == 1) {
                heap.push(if *weight < 0 { format!("~{word}") } else { word.clone() });
            }
            heap.append(&mut carries);
            while heap.len() > 1 {
                let mut inputs: Vec<String> = heap.drain(..heap.len().min(3)).collect();
                inputs.resize(3, "0u".into());
                heap.push(self.define(format!("parity({})", inputs.join(", "))));
                carries.push(self.define(format!("majority({})", inputs.join(", "))));
            }
            number.push(heap.pop().unwrap_or("0u".into()));
        }
        number
    }

    /// The terms of a column, for the cells of word `x`.
    fn column(&mut self, column: &Column, x: i64) -> Vec<Addend> {
        let word = (x + column.dx).rem_euclid(WORDS_IN_ROW);
        // Past either end of a row come its words again, moved by a bit.
        let moved = |addend: Addend| match (x + column.dx).div_euclid(WORDS_IN_ROW) {
            0 => addend,
            ..0 => Addend { word: format!("({} << 1u)", addend.word), ..addend },
            1.. => Addend { word: format!("({} >> 1u)", addend.word), ..addend },
        };
        let cells = |weight: i64| column.rows.iter().map(move |y| Addend { word: format!("row_{y}[{word}]"), weight });
        // The sum of two cells is no shorter than they are.
        if column.rows.len() <= 2 {
            return cells(column.weight).map(moved).collect();
        }
        let key = (column.rows.clone(), word);
        if !self.column_sums.contains_key(&key) {
            let sum = self.sum(&cells(1).collect::<Vec<_>>(), column.rows.len().ilog2() as usize + 1);
            self.column_sums.insert(key.clone(), sum);
        }
        addends_of(&self.column_sums[&key], column.weight).map(moved).collect()
    }

    /// `start` and the columns for word `x`, added up.
    fn count(&mut self, start: &[String], columns: &[Column], x: i64, bits: usize) -> Vec<String> {
        let mut addends: Vec<Addend> = columns.iter().flat_map(|column| self.column(column, x)).collect();
        addends.extend(addends_of(start, 1));
        self.sum(&addends, bits)
    }
}

/// Defines `counts_in_row`, as `shaders/ranged/in_window.wgsl` needs it. Each count has this many `bits`.
pub fn source(kernel: &Kernel, bits: usize) -> String {
    let mut writer = Writer::default();
    for y in 0..=2 * kernel.range() {
        writer.text += &format!("let row_{y} = row_in_range(thread, {y}u);\n");
    }
    let gains = gains_in_sliding(kernel);
    let mut count = writer.count(&[], &columns_of(kernel, |dx, dy| kernel.weight(dx, dy)), 0, bits);
    let mut counts = vec![count.join(", ")];
    for x in 0..WORDS_IN_ROW - 1 {
        count = writer.count(&count, &gains, x, bits);
        counts.push(count.join(", "));
    }
    let numbers: String = counts.iter().map(|count| format!("Number({count}),\n")).collect();
    format!("fn counts_in_row(thread: u32) -> Counts {{\n{}return Counts(\n{numbers});\n}}\n", writer.text)
}

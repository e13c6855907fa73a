//! A finite two-state board as plain rows of bits, for the 3D engines and the 3D view.

use std::ops::Range;

use super::{Blend, Pattern, PatternBuilder, Point, Rect, Tally, Topology, Universe};

/// Cell x of a row is bit x % 64 of word x / 64, and spare bits are 0.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Packed {
    pub board: Rect,
    /// Words in a row.
    pub stride: usize,
    pub words: Vec<u64>,
}

impl Packed {
    /// The bytes that [`Self::of`] will take.
    pub fn bytes_for(topology: &Topology) -> u64 {
        8 * (topology.size.x as u64).div_ceil(64) * topology.size.y as u64
    }

    pub fn of(universe: &Universe) -> Self {
        let board = universe.topology.board();
        let stride = (board.size().x as usize).div_ceil(64);
        let mut words = vec![0; stride * board.size().y as usize];
        universe.true_cells(board).plane(0).copy_bits(board, board.min, &mut words, stride);
        Self { board, stride, words }
    }

    /// The words of the rows that `rect` reaches.
    fn rows_of(&self, rect: Rect) -> Range<usize> {
        let rect = rect.intersection(self.board).map_or(Rect::default(), |rect| rect.moved(-self.board.min));
        rect.min.y as usize * self.stride..rect.max.y as usize * self.stride
    }

    /// The first cell of a word, from the board's corner.
    fn corner_of(&self, word: usize) -> Point {
        Point::new(64 * (word % self.stride) as i64, (word / self.stride) as i64)
    }

    /// The live cells in the rows that `rect` reaches.
    pub fn pattern(&self, rect: Rect) -> Pattern {
        let mut builder = PatternBuilder::default();
        for word in self.rows_of(rect) {
            builder.add_word(self.corner_of(word), self.words[word]);
        }
        builder.build().moved(self.board.min)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for (number, &word) in self.words.iter().enumerate().filter(|(_, word)| **word != 0) {
            let start = self.board.min + self.corner_of(number);
            let [first, last] = [word.trailing_zeros(), word.ilog2()].map(|bit| start + Point::new(bit.into(), 0));
            tally = tally.plus(Tally { count: word.count_ones().into(), bounds: Some(Rect::spanning(first, last)) });
        }
        tally
    }

    pub fn blend(&mut self, cells: &Pattern, blend: Blend) {
        let Some(bounds) = cells.bounds().and_then(|bounds| bounds.intersection(self.board)) else { return };
        let rows = self.rows_of(bounds);
        let mut given = vec![0; rows.len()];
        cells.copy_bits(bounds, self.board.min + self.corner_of(rows.start), &mut given, self.stride);
        for (word, given) in self.words[rows].iter_mut().zip(given) {
            *word = blend.apply(*word, given);
        }
    }
}

//! A finite board as plain rows of bits, for the variations' engines and the 3D view.

use super::{Blend, Census, Pattern, PatternBuilder, Point, Rect, Tally, Universe};

/// Cell x of a row is bit x % 64 of word x / 64, and spare bits are 0.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Packed {
    pub board: Rect,
    /// Words in a row.
    pub stride: usize,
    /// The live cells. Under Immigration, those of the second colour follow.
    pub words: Vec<u64>,
}

impl Packed {
    /// The bytes that [`Self::of`] will take.
    pub fn bytes_for(universe: &Universe) -> u128 {
        let (size, planes) = (universe.topology.size, 1 + u128::from(universe.rule.has_colours()));
        8 * (size.x as u128).div_ceil(64) * size.y as u128 * planes
    }

    pub fn of(universe: &Universe) -> Self {
        let (board, words) = (universe.topology.board(), vec![0; Self::bytes_for(universe) as usize / 8]);
        let mut packed = Self { board, stride: (board.size().x as usize).div_ceil(64), words };
        let (stride, plane_words) = (packed.stride, packed.plane_words());
        for (plane, cells) in packed.words.chunks_mut(plane_words).zip([universe.true_cells(board), universe.tinted()])
        {
            cells.copy_bits(board, board.min, plane, stride);
        }
        packed
    }

    pub fn plane_words(&self) -> usize {
        self.stride * self.board.size().y as usize
    }

    /// The live cells, then those of the second colour, which may be missing.
    pub fn planes(&self) -> (&[u64], &[u64]) {
        self.words.split_at(self.plane_words())
    }

    fn rows_of(&self, rect: Rect) -> std::ops::Range<usize> {
        let rect = rect.intersection(self.board).map_or(Rect::default(), |rect| rect.moved(-self.board.min));
        rect.min.y as usize * self.stride..rect.max.y as usize * self.stride
    }

    fn corner_of(&self, word: usize) -> Point {
        Point::new(64 * (word % self.stride) as i64, (word / self.stride) as i64)
    }

    /// The live cells, then those of the second colour, in the rows that `rect` reaches.
    pub fn patterns(&self, rect: Rect) -> [Pattern; 2] {
        <[&[u64]; 2]>::from(self.planes()).map(|plane| self.pattern(plane, rect))
    }

    /// One plane's cells in the rows that `rect` reaches.
    pub fn pattern(&self, plane: &[u64], rect: Rect) -> Pattern {
        let mut builder = PatternBuilder::default();
        let words = self.rows_of(rect).take_while(|&word| word < plane.len());
        words.for_each(|word| builder.add_word(self.corner_of(word), plane[word]));
        builder.build().moved(self.board.min)
    }

    /// Kills the cells along all four sides.
    pub(crate) fn clear_rim(&mut self) {
        let (stride, plane_words, last_bit) = (self.stride, self.plane_words(), (self.board.size().x - 1) % 64);
        for plane in self.words.chunks_mut(plane_words) {
            plane[..stride].fill(0);
            plane[plane_words - stride..].fill(0);
            for row in plane.chunks_mut(stride) {
                row[0] &= !1;
                row[stride - 1] &= !(1 << last_bit);
            }
        }
    }

    pub fn census(&self) -> Census {
        let (mut count, mut columns, mut rows) = (0, vec![0; self.stride], None);
        for (y, row) in (0..).zip(self.planes().0.chunks(self.stride)) {
            let live: u32 = row.iter().map(|word| word.count_ones()).sum();
            columns.iter_mut().zip(row).for_each(|(any, word)| *any |= word);
            rows = if live > 0 { Some((rows.map_or(y, |(first, _)| first), y)) } else { rows };
            count += u128::from(live);
        }
        let across = self.pattern(&columns, self.board).bounds();
        let bounds = across
            .zip(rows)
            .map(|(across, (first, last))| across.moved(Point::new(0, first)).union(across.moved(Point::new(0, last))));
        let second: u128 = self.planes().1.iter().map(|word| u64::from(word.count_ones())).sum::<u64>().into();
        let colours = (!self.planes().1.is_empty()).then_some([count - second, second]);
        Census { colours, ..Tally { count, bounds }.into() }
    }

    pub fn blend(&mut self, cells: &Pattern, blend: Blend) {
        let Some(bounds) = cells.bounds().and_then(|bounds| bounds.intersection(self.board)) else { return };
        let rows = self.rows_of(bounds);
        let mut given = vec![0; rows.len()];
        cells.copy_bits(bounds, self.board.min + self.corner_of(rows.start), &mut given, self.stride);
        let plane_words = self.plane_words();
        let (live, second) = self.words.split_at_mut(plane_words);
        for (word, given) in rows.zip(given) {
            live[word] = blend.apply(live[word], given);
            if let Some(second) = second.get_mut(word) {
                *second = live[word] & blend.of_second_colour().apply(*second, given);
            }
        }
    }
}

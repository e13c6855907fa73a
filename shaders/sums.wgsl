// The low and the high bit of the sum of three cells.
// The spellings of these two decide how many instructions they compile to.
fn parity(p: Word, q: Word, r: Word) -> Word { return p ^ q ^ r; }
fn majority(p: Word, q: Word, r: Word) -> Word { return (p & q) | (p & r) | (q & r); }

// The low and the high bit of the sum of three cells, in five two-input gates.
// Both start from the outer two cells, whose own sum life_two_input.wgsl uses again.
fn parity(p: Word, q: Word, r: Word) -> Word { return (p ^ r) ^ q; }
fn majority(p: Word, q: Word, r: Word) -> Word { return (p & r) | ((p ^ r) & q); }

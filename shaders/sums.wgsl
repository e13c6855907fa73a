// The low and the high bit of the sum of three cells.
// The spellings of these two decide how many instructions they compile to.
fn parity(p: vec4u, q: vec4u, r: vec4u) -> vec4u { return p ^ q ^ r; }
fn majority(p: vec4u, q: vec4u, r: vec4u) -> vec4u { return (p & q) | (p & r) | (q & r); }

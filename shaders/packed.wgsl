// A torus as plain rows of bits, a word to a thread. Cell x of a row is bit x % 32 of word x / 32.

@group(0) @binding(0) var<storage> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

const LAST_WORD = (WIDTH - 1u) / 32u;
const LAST_BIT = (WIDTH - 1u) % 32u;

// The word of a row, the row of a slice, and the slice. Past the last slice, there is nothing to do.
fn place_of(id: vec3u) -> vec3u {
    let word = id.y * GROUPS_ACROSS * THREADS + id.x;
    return vec3u(word % STRIDE, word / STRIDE % HEIGHT, word / (STRIDE * HEIGHT));
}

// The first word of a row.
fn row_at(y: u32, z: u32) -> u32 {
    return (z * HEIGHT + y % HEIGHT) * STRIDE;
}

// The western neighbours of a word's cells, the cells, and their eastern neighbours.
fn line_at(word: u32, row: u32) -> vec3u {
    let own = cells[row + word];
    let is_last = word == LAST_WORD;
    let before = cells[row + select(word - 1u, LAST_WORD, word == 0u)] >> select(31u, LAST_BIT, word == 0u);
    let after = (cells[row + select(word + 1u, 0u, is_last)] & 1u) << select(31u, LAST_BIT, is_last);
    let mask = 0xffffffffu >> select(0u, 31u - LAST_BIT, is_last);
    return vec3u(((own << 1u) | before) & mask, own, (own >> 1u) | after);
}

// Life on up to four planes at once. Each argument is one line of every plane.
fn life(a: array<vec4u, 3>, b: array<vec4u, 3>, c: array<vec4u, 3>) -> vec4u {
    return rule(
        a[0], a[1], a[2], parity(a[0], a[1], a[2]), majority(a[0], a[1], a[2]),
        b[0], b[1], b[2], parity(b[0], b[1], b[2]), majority(b[0], b[1], b[2]),
        c[0], c[1], c[2], parity(c[0], c[1], c[2]), majority(c[0], c[1], c[2]),
        false,
    );
}

// One line of each of three planes.
fn side_by_side(p: vec3u, q: vec3u, r: vec3u) -> array<vec4u, 3> {
    return array(vec4u(p.x, q.x, r.x, 0u), vec4u(p.y, q.y, r.y, 0u), vec4u(p.z, q.z, r.z, 0u));
}

// Runs soups on a small torus until they cycle, four to a thread. src/analysis/hunt/cpu.rs does the same with SIMD.
// A row is one word. Each line with `$y` in it is written out once for every row, so that rows stay in registers.

struct Batch {
    soup: vec4u,
    first_group: u32,
    soups: u32,
}

struct Totals {
    survivors: atomic<u32>,
    unsettled: atomic<u32>,
    // Pairs of generations, for each thread.
    steps: atomic<u32>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
// For each cell, the one whose random state it takes.
@group(0) @binding(1) var<storage> sources: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: Totals;
// The number of each soup that is worth a look, then its rows.
@group(0) @binding(3) var<storage, read_write> survivors: array<u32>;

const MASK = vec4u(0xffffffffu >> (32u - WIDTH));
const ZERO = vec4u(0u);

var<private> cells: array<vec4u, HEIGHT>;

fn rotated(row: vec4u, by: u32) -> vec4u {
    if by % WIDTH == 0u {
        return row;
    }
    return ((row << vec4u(by % WIDTH)) | (row >> vec4u(WIDTH - by % WIDTH))) & MASK;
}

// A row as seen from the cells to its east and to its west.
struct Line {
    west: vec4u,
    own: vec4u,
    east: vec4u,
}

fn line_of(before: vec4u, own: vec4u, after: vec4u) -> Line {
    let west = ((own << vec4u(1u)) | (before >> vec4u(WIDTH - 1u))) & MASK;
    return Line(west, own, ((own >> vec4u(1u)) | (after << vec4u(WIDTH - 1u))) & MASK);
}

fn slid(line: Line, by: u32) -> Line {
    return Line(rotated(line.west, by), rotated(line.own, by), rotated(line.east, by));
}

fn next_row(a: Line, b: Line, c: Line, odd: bool) -> vec4u {
    return MASK & rule(
        a.west, b.west, c.west, parity(a.west, b.west, c.west), majority(a.west, b.west, c.west),
        a.own, b.own, c.own, parity(a.own, b.own, c.own), majority(a.own, b.own, c.own),
        a.east, b.east, c.east, parity(a.east, b.east, c.east), majority(a.east, b.east, c.east),
        odd,
    );
}

fn advance(odd: bool) {
    var lines: array<Line, HEIGHT + 2u>;
    lines[$y + 1u] = line_of(cells[($y + HEIGHT - SHIFT_Y) % HEIGHT], cells[$y], cells[($y + SHIFT_Y) % HEIGHT]);
    lines[0] = slid(lines[HEIGHT], SHIFT_X);
    lines[HEIGHT + 1u] = slid(lines[1], WIDTH - SHIFT_X);
    cells[$y] = next_row(lines[$y], lines[$y + 1u], lines[$y + 2u], odd);
}

fn make_symmetric() {
    var random = cells;
    cells[$y] = ZERO;
    for (var x = 0u; x < WIDTH; x++) {
        { let at = sources[$y * WIDTH + x]; cells[$y] |= ((random[at / WIDTH] >> vec4u(at % WIDTH)) & vec4u(1u)) << vec4u(x); }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = 4u * id.x;
    if first >= batch.soups {
        return;
    }
    // `id.y` is 0. See `Branching on uniforms` in docs/architecture.md.
    cells[$y] = MASK & soup_words(batch.soup + id.y, $y, first % 16u, batch.first_group + first / 16u);
    if IS_SYMMETRIC {
        make_symmetric();
    }

    // Watch for the cells to come back, over ever longer spans. Those seen in the last span are the cycle's.
    var seen: array<vec4u, HEIGHT>;
    var is_back = vec4(false);
    var steps = 0u;
    for (var span = FIRST_SPAN; span <= LAST_SPAN && !all(is_back); span *= 2u) {
        let marked = cells;
        seen[$y] = ZERO;
        is_back = vec4(false);
        for (var done = 0u; done < span && !all(is_back); done += 2u) {
            advance(false);
            seen[$y] |= cells[$y];
            advance(true);
            seen[$y] |= cells[$y];
            var changed = ZERO;
            changed |= cells[$y] ^ marked[$y];
            is_back |= changed == ZERO;
            steps++;
        }
    }
    atomicAdd(&totals.steps, steps);

    // What leaves two rows and two columns empty would live alike on the plane.
    var columns = ZERO;
    var has_empty_rows = vec4(false);
    columns |= seen[$y];
    has_empty_rows |= (seen[$y] | seen[($y + 1u) % HEIGHT]) == ZERO;
    let is_unshifted = SHIFT_X == 0u && SHIFT_Y == 0u;
    let is_plain = (columns == ZERO) | (vec4(is_unshifted) & has_empty_rows & ((columns | rotated(columns, 1u)) != MASK));
    for (var lane = 0u; lane < min(4u, batch.soups - first); lane++) {
        if !is_back[lane] {
            atomicAdd(&totals.unsettled, 1u);
        } else if !is_plain[lane] {
            let at = atomicAdd(&totals.survivors, 1u) * (HEIGHT + 1u);
            survivors[at] = first + lane;
            survivors[at + 1u + $y] = cells[$y][lane];
        }
    }
}

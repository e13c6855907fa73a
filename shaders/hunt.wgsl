// Runs soups on a small torus until they cycle, one to a thread. src/analysis/hunt/cpu.rs does the same with SIMD.
// A row is one word. Each line with `$y` in it is written out once for every row, so that rows stay in registers.
// Three copies of 32 rows just fit there, which is why a thread has no more than one soup.

// The twins of these two are in src/analysis/hunt/gpu.rs.
struct Batch {
    soup: vec4u,
    first_group: u32,
    soups: u32,
}

struct Totals {
    survivors: atomic<u32>,
    unsettled: atomic<u32>,
    generation_pairs: atomic<u32>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
// For each cell, the one whose random state it takes.
@group(0) @binding(1) var<storage> sources: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: Totals;
// The number of each soup that is worth a look, then its rows.
@group(0) @binding(3) var<storage, read_write> survivors: array<u32>;

// The bits of a word that are cells.
const MASK = 0xffffffffu >> (32u - WIDTH);

var<private> cells: array<u32, HEIGHT>;
// Each thread's soup, before it is made symmetric. Registers cannot be indexed by a variable.
var<workgroup> random: array<u32, HEIGHT * THREADS>;

// A row moved to the east, round the torus.
fn rotated(row: u32, by: u32) -> u32 {
    if by % WIDTH == 0u {
        return row;
    }
    return ((row << (by % WIDTH)) | (row >> (WIDTH - by % WIDTH))) & MASK;
}

// A row as seen from the cells to its east and to its west.
struct Line {
    west: u32,
    own: u32,
    east: u32,
}

// `west_row` and `east_row` are the rows that lie across the two side seams.
fn line_of(west_row: u32, own: u32, east_row: u32) -> Line {
    let west = ((own << 1u) | (west_row >> (WIDTH - 1u))) & MASK;
    let east = ((own >> 1u) | (east_row << (WIDTH - 1u))) & MASK;
    return Line(west, own, east);
}

fn slid(line: Line, by: u32) -> Line {
    return Line(rotated(line.west, by), rotated(line.own, by), rotated(line.east, by));
}

// What row `b` becomes, between `a` above and `c` below.
fn next_row(a: Line, b: Line, c: Line, odd: bool) -> u32 {
    return MASK & rule(
        a.west, b.west, c.west, parity(a.west, b.west, c.west), majority(a.west, b.west, c.west),
        a.own, b.own, c.own, parity(a.own, b.own, c.own), majority(a.own, b.own, c.own),
        a.east, b.east, c.east, parity(a.east, b.east, c.east), majority(a.east, b.east, c.east),
        odd,
    );
}

// One generation. The lines are the rows, with one more from across the seam above and below.
fn advance(odd: bool) {
    var lines: array<Line, HEIGHT + 2u>;
    lines[$y + 1u] = line_of(cells[($y + HEIGHT - SHIFT_Y) % HEIGHT], cells[$y], cells[($y + SHIFT_Y) % HEIGHT]);
    lines[0] = slid(lines[HEIGHT], SHIFT_X);
    lines[HEIGHT + 1u] = slid(lines[1], WIDTH - SHIFT_X);
    cells[$y] = next_row(lines[$y], lines[$y + 1u], lines[$y + 2u], odd);
}

fn make_symmetric(thread: u32) {
    cells[$y] = 0u;
    for (var x = 0u; x < WIDTH; x++) {
        cells[$y] |= random_cell(thread, sources[$y * WIDTH + x]) << x;
    }
}

fn random_cell(thread: u32, cell: u32) -> u32 {
    return (random[cell / WIDTH * THREADS + thread] >> (cell % WIDTH)) & 1u;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = id.x;
    if number >= batch.soups {
        return;
    }
    // `id.y` is 0. See `Branching on uniforms` in docs/architecture.md.
    for (var y = 0u; y < HEIGHT; y++) {
        let group = batch.first_group + number / 16u;
        random[y * THREADS + thread] = soup_words(batch.soup + id.y, y, number % 16u, group).x;
    }
    cells[$y] = MASK & random[$y * THREADS + thread];
    if IS_SYMMETRIC {
        make_symmetric(thread);
    }

    // Watch for the cells to come back, over ever longer spans. Those seen in the last span are the cycle's.
    var seen: array<u32, HEIGHT>;
    var is_back = false;
    var generation_pairs = 0u;
    for (var span = FIRST_SPAN; span <= LAST_SPAN && !is_back; span *= 2u) {
        let marked = cells;
        seen[$y] = 0u;
        for (var done = 0u; done < span && !is_back; done += 2u) {
            advance(false);
            seen[$y] |= cells[$y];
            advance(true);
            seen[$y] |= cells[$y];
            var changed = 0u;
            changed |= cells[$y] ^ marked[$y];
            is_back = changed == 0u;
            generation_pairs++;
        }
    }
    atomicAdd(&totals.generation_pairs, generation_pairs);

    // What leaves two rows and two columns empty would live alike on the plane.
    var columns = 0u;
    var has_empty_rows = false;
    columns |= seen[$y];
    has_empty_rows |= (seen[$y] | seen[($y + 1u) % HEIGHT]) == 0u;
    let is_unshifted = SHIFT_X == 0u && SHIFT_Y == 0u;
    let has_empty_columns = (columns | rotated(columns, 1u)) != MASK;
    let is_plain = columns == 0u || (is_unshifted && has_empty_rows && has_empty_columns);
    if !is_back {
        atomicAdd(&totals.unsettled, 1u);
    } else if !is_plain {
        let at = atomicAdd(&totals.survivors, 1u) * (HEIGHT + 1u);
        survivors[at] = number;
        survivors[at + 1u + $y] = cells[$y];
    }
}

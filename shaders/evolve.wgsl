// Loads one strip of a window into registers and advances it. Each generation spoils one more cell of the margin.
// Each line with `$y` in it is written out once for every row that a thread holds: with runtime checks on, a loop
// over an array of rows runs at half speed. `$next` is `$y` plus one, `$count` is ROWS, and `$last` one less.
// Likewise, each line with `$plane` in it is written out once for every plane.

const STRIP_ROWS = TILE / STRIPS;

struct Rows {
    r$y: Row,
}

struct Planes {
    p$plane: Rows,
}

// Each thread's first row, then each thread's last row if that is another, one texel plane after another.
const LAST_ROWS = select(0u, 4u * THREADS, ROWS > 1u);
var<workgroup> edges: array<vec4u, LAST_ROWS + 4u * THREADS>;

fn west_of(v: Row) -> Row {
    return Row(vec4u(v.d.w << 1u, v.a.xyz), vec4u(v.a.w, v.b.xyz), vec4u(v.b.w, v.c.xyz), vec4u(v.c.w, v.d.xyz));
}

fn east_of(v: Row) -> Row {
    return Row(vec4u(v.a.yzw, v.b.x), vec4u(v.b.yzw, v.c.x), vec4u(v.c.yzw, v.d.x), vec4u(v.d.yzw, v.a.x >> 1u));
}

// Three cells above one another, with their sum. What a rule does not use of it is compiled away.
struct Line { n: Row, c: Row, s: Row, ones: Row, twos: Row }

// Where one thread's texel column starts in its own tile and in the tiles on either side.
struct Columns { west: vec3u, own: vec3u, east: vec3u }

fn load(at: Columns, down: u32) -> vec4u {
    return texel(at.own, down) | (texel(at.east, down) << vec4u(30u)) | (texel(at.west, down) >> vec4u(30u));
}

fn load_row(at: Columns, down: u32) -> Row {
    return Row(load(at, down), load(at, down + 1u), load(at, down + 2u), load(at, down + 3u));
}

// The row of the window that is the first of a thread's.
fn top_of(strip: u32, thread: u32) -> u32 { return strip * STRIP_ROWS + ROWS * thread; }

// The other threads hold the strip's margins.
fn holds_own_rows(thread: u32) -> bool { return ROWS * thread - HALO < STRIP_ROWS; }

// Only a sphere's seams turn columns into rows, so this goes cell by cell.
fn transposed_row(piece: Piece, y: u32) -> Row {
    let step = source_step(piece);
    let column = piece.source.x + rows_down(piece, y) * step.x;
    var row = Row();
    for (var x = piece.rect.x; x < piece.rect.z; x++) {
        let at = row_start(tile_of(piece), piece.source.y + (x - piece.rect.x) * step.y);
        let words = fetch(texture_of(piece), Origin(at, vec4u(column % 16u / 4u))).a;
        let bit = vec4u(((words[column % 4u] >> (column / 16u)) & 1u) << (x / 16u));
        let word = vec4u(x % 16u) - LANES;
        row = row_or(row, Row(
            bit * vec4u(word == vec4u(0u)), bit * vec4u(word == vec4u(4u)),
            bit * vec4u(word == vec4u(8u)), bit * vec4u(word == vec4u(12u)),
        ));
    }
    return row_and(row, inside(piece.rect, y));
}

// A thread's rows as one piece shows them.
fn piece_rows(piece: Piece, top: u32) -> Rows {
    let is_transposed = TURNED_SEAMS && (piece.orientation & TRANSPOSE) != 0u;
    var rows: Rows;
    if ROWS > 1u && texture_of(piece) == 0u && !is_transposed {
        // Every load is under way before the first is needed. On a small torus, the slowest seam sets the pace.
        rows.r$y = fetch_from(source, origin_of(piece, top + $y));
        rows.r$y = placed(piece, top + $y, rows.r$y);
    } else {
        for (var y = top; y < top + ROWS; y++) {
            var row: Row;
            if is_transposed {
                row = transposed_row(piece, y);
            } else {
                row = placed(piece, y, fetch(texture_of(piece), origin_of(piece, y)));
            }
            if y == top + $y { rows.r$y = row; }
        }
    }
    return rows;
}

fn load_window(job: u32, top: u32, plane: u32) -> Rows {
    // Counted from the top of the tile above.
    let position = top + TILE - HALO;
    let first = position / TILE * 3u;
    let x = position % TILE / 4u;
    let down = top % 4u * 4u;
    let at = Columns(
        texel_column(jobs[job].neighbours[first] + plane, x),
        texel_column(jobs[job].neighbours[first + 1u] + plane, x),
        texel_column(jobs[job].neighbours[first + 2u] + plane, x),
    );
    var rows = Rows(
        load_row(at, down + 4u * $y),
    );

    // A tile in the interior has no seams, and skips this.
    for (var index = jobs[job].seams[0]; index < jobs[job].seams[1]; index++) {
        let piece = piece_in_plane(index, plane);
        if top + ROWS > piece.rect.y && top < piece.rect.w {
            let shown = piece_rows(piece, top);
            rows.r$y = row_or(rows.r$y, shown.r$y);
        }
    }
    return rows;
}

fn clipped(rows: Rows, job: u32, top: u32) -> Rows {
    let clip = clip_of(job);
    return Rows(
        row_and(rows.r$y, inside(clip, top + $y)),
    );
}

fn share(slot: u32, v: Row) {
    edges[slot] = v.a;
    edges[slot + THREADS] = v.b;
    edges[slot + 2u * THREADS] = v.c;
    edges[slot + 3u * THREADS] = v.d;
}

fn shared_row(slot: u32) -> Row {
    return Row(edges[slot], edges[slot + THREADS], edges[slot + 2u * THREADS], edges[slot + 3u * THREADS]);
}

// A loop, because the reading of seams is too long to compile once for each plane.
fn load_planes(job: u32, top: u32) -> Planes {
    var planes: Planes;
    for (var plane = 0u; plane < PLANES; plane++) {
        let rows = load_window(job, top, plane);
        if plane == $plane { planes.p$plane = rows; }
    }
    return planes;
}

// `dispatch.mode` is the parity of the first generation. Cells outside the job's clip come back dead.
fn evolve(job: u32, top: u32, thread: u32, generations: u32) -> Planes {
    var planes = load_planes(job, top);
    let flags = jobs[job].flags;
    for (var i = 0u; i < generations; i++) {
        planes = generation(planes, thread, ((dispatch.mode + i) & 1u) == 1u);
        if DEAD_EDGES && (flags & WALLED) != 0u {
            planes.p$plane = clipped(planes.p$plane, job, top);
        }
    }
    if (flags & CLIPPED) != 0u {
        planes.p$plane = clipped(planes.p$plane, job, top);
    }
    return planes;
}

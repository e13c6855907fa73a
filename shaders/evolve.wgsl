// Loads a window into registers and advances it. Each generation spoils one more cell of the margin.
// Rows are written out, not looped over: with runtime checks on, a loop over an array of them runs at half speed.

// Each thread's first row, then each thread's last row, one texel plane after another.
var<workgroup> edges: array<vec4u, 8u * THREADS>;

fn west_of(v: Row) -> Row {
    return Row(vec4u(v.d.w << 1u, v.a.xyz), vec4u(v.a.w, v.b.xyz), vec4u(v.b.w, v.c.xyz), vec4u(v.c.w, v.d.xyz));
}

fn east_of(v: Row) -> Row {
    return Row(vec4u(v.a.yzw, v.b.x), vec4u(v.b.yzw, v.c.x), vec4u(v.c.yzw, v.d.x), vec4u(v.d.yzw, v.a.x >> 1u));
}

// Three cells above one another, with their sum. What a rule does not use of it is compiled away.
struct Line { n: Row, c: Row, s: Row, ones: Row, twos: Row }

fn next(n: Row, c: Row, s: Row, odd: bool) -> Row {
    let ones = Row(parity(n.a, c.a, s.a), parity(n.b, c.b, s.b), parity(n.c, c.c, s.c), parity(n.d, c.d, s.d));
    let twos = Row(majority(n.a, c.a, s.a), majority(n.b, c.b, s.b), majority(n.c, c.c, s.c), majority(n.d, c.d, s.d));
    let w = Line(west_of(n), west_of(c), west_of(s), west_of(ones), west_of(twos));
    let e = Line(east_of(n), east_of(c), east_of(s), east_of(ones), east_of(twos));
    return Row(
        rule(w.n.a, w.c.a, w.s.a, w.ones.a, w.twos.a, n.a, c.a, s.a, ones.a, twos.a, e.n.a, e.c.a, e.s.a, e.ones.a, e.twos.a, odd),
        rule(w.n.b, w.c.b, w.s.b, w.ones.b, w.twos.b, n.b, c.b, s.b, ones.b, twos.b, e.n.b, e.c.b, e.s.b, e.ones.b, e.twos.b, odd),
        rule(w.n.c, w.c.c, w.s.c, w.ones.c, w.twos.c, n.c, c.c, s.c, ones.c, twos.c, e.n.c, e.c.c, e.s.c, e.ones.c, e.twos.c, odd),
        rule(w.n.d, w.c.d, w.s.d, w.ones.d, w.twos.d, n.d, c.d, s.d, ones.d, twos.d, e.n.d, e.c.d, e.s.d, e.ones.d, e.twos.d, odd),
    );
}

// Where one thread's texel column starts in its own tile and in the tiles on either side.
struct Columns { west: vec3u, own: vec3u, east: vec3u }

fn load(at: Columns, down: u32) -> vec4u {
    return texel(at.own, down) | (texel(at.east, down) << vec4u(30u)) | (texel(at.west, down) >> vec4u(30u));
}

fn load_row(at: Columns, down: u32) -> Row {
    return Row(load(at, down), load(at, down + 1u), load(at, down + 2u), load(at, down + 3u));
}

fn holds_tile_rows(thread: u32) -> bool { return thread - HALO_THREADS < TILE_THREADS; }

fn load_window(job: u32, thread: u32) -> Rows {
    // The first and last HALO_THREADS threads hold rows of the tiles above and below.
    let position = thread + TILE_THREADS - HALO_THREADS;
    let first = position / TILE_THREADS * 3u;
    let x = position % TILE_THREADS;
    let at = Columns(
        texel_column(jobs[job].neighbours[first], x),
        texel_column(jobs[job].neighbours[first + 1u], x),
        texel_column(jobs[job].neighbours[first + 2u], x),
    );
    var rows = Rows(load_row(at, 0u), load_row(at, 4u), load_row(at, 8u), load_row(at, 12u));

    // A tile in the interior has no seams, and skips this.
    let top = 4u * thread;
    for (var index = jobs[job].seams[0]; index < jobs[job].seams[1]; index++) {
        let piece = pieces[index];
        if top + 4u > piece.rect.y && top < piece.rect.w {
            for (var y = top; y < top + 4u; y++) {
                rows = Rows(rows.r1, rows.r2, rows.r3, row_or(rows.r0, piece_row(piece, y)));
            }
        }
    }
    return rows;
}

fn clipped(rows: Rows, job: u32, thread: u32) -> Rows {
    let clip = clip_of(job);
    let top = 4u * thread;
    return Rows(
        row_and(rows.r0, inside(clip, top)), row_and(rows.r1, inside(clip, top + 1u)),
        row_and(rows.r2, inside(clip, top + 2u)), row_and(rows.r3, inside(clip, top + 3u)),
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

// `dispatch.mode` is the parity of the first generation. Cells outside the job's clip come back dead.
fn evolve(job: u32, thread: u32, generations: u32) -> Rows {
    var rows = load_window(job, thread);
    let flags = jobs[job].flags;
    let above = 4u * THREADS + max(thread, 1u) - 1u;
    let below = min(thread + 1u, THREADS - 1u);
    for (var i = 0u; i < generations; i++) {
        workgroupBarrier();
        share(thread, rows.r0);
        share(4u * THREADS + thread, rows.r3);
        workgroupBarrier();
        let north = shared_row(above);
        let south = shared_row(below);
        let odd = ((dispatch.mode + i) & 1u) == 1u;
        rows = Rows(
            next(north, rows.r0, rows.r1, odd), next(rows.r0, rows.r1, rows.r2, odd),
            next(rows.r1, rows.r2, rows.r3, odd), next(rows.r2, rows.r3, south, odd),
        );
        if DEAD_EDGES && (flags & WALLED) != 0u {
            rows = clipped(rows, job, thread);
        }
    }
    if (flags & CLIPPED) != 0u {
        rows = clipped(rows, job, thread);
    }
    return rows;
}

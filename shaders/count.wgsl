// Counts and bounds each job's selected cells.

// Mirrors src/engine/tiled/job.rs.
struct Count { cells: u32, left: u32, top: u32, right: u32, bottom: u32 }

@group(0) @binding(3) var<storage, read_write> counts: array<Count>;

var<workgroup> parts: array<Count, TILE_WIDTH>;

const NOTHING = Count(0u, 512u, 512u, 0u, 0u);

fn plus(p: Count, q: Count) -> Count {
    return Count(p.cells + q.cells, min(p.left, q.left), min(p.top, q.top), max(p.right, q.right), max(p.bottom, q.bottom));
}

// Adds the cells of four words of row `y`, the first of them number `word`.
fn add(count: Count, cells: vec4u, word: u32, y: u32) -> Count {
    let present = cells != vec4u();
    let left = select(vec4u(512u), 16u * firstTrailingBit(cells) + word + LANES, present);
    let right = select(vec4u(), 16u * firstLeadingBit(cells) + word + LANES + 1u, present);
    return plus(count, Count(
        dot(countOneBits(cells), vec4u(1u)),
        min(min(left.x, left.y), min(left.z, left.w)), select(512u, y, any(present)),
        max(max(right.x, right.y), max(right.z, right.w)), select(0u, y + 1u, any(present)),
    ));
}

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    var count = NOTHING;
    for (var y = first_row(thread); y < first_row(thread) + 4u; y++) {
        let cells = selected_row(job, y, unknown(dispatch.end_plane, group));
        count = add(count, cells.a, 0u, y);
        count = add(count, cells.b, 4u, y);
        count = add(count, cells.c, 8u, y);
        count = add(count, cells.d, 12u, y);
    }
    parts[thread] = count;
    workgroupBarrier();
    if thread == 0u {
        for (var other = 1u; other < TILE_WIDTH; other++) {
            count = plus(count, parts[other]);
        }
        counts[job] = count;
    }
}

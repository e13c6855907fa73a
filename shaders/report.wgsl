// Finds where each job's tile is changing and where it differs from the background. It stores no cells.
// It has one row to a thread, and each strip adds its part to a report that starts as zeros.

// The words of `Report` in src/engine/tiled/job.rs. All but the last are sets of bands.
const REPORT_WORDS = 5u;
const BALANCE = 4u;

@group(0) @binding(3) var<storage, read_write> reports: array<atomic<u32>>;

var<workgroup> part: array<atomic<u32>, REPORT_WORDS>;

// Adds row `y` to a pair of words: the bands of rows, then the bands of columns.
fn add_bands(word: u32, y: u32, columns: u32) {
    if columns != 0u {
        atomicOr(&part[word], 1u << (y / 16u));
        atomicOr(&part[word + 1u], columns);
    }
}

// `later` is the row two generations on.
fn add_row(job: u32, y: u32, plane: u32, later: Row) {
    let now = own_row(job, y, plane);
    let backdrop = backdrop_row(job, y, plane);
    let is_burnt = (jobs[job].flags & BURNT) != 0u;
    add_bands(0u, y, row_bands(row_xor(now, later)) & TILE_BANDS);
    add_bands(2u, y, select(row_bands(row_xor(now, backdrop)), row_bands(now), is_burnt));
    if row_bands(backdrop) != 0u {
        atomicAdd(&part[BALANCE], row_count(backdrop) - 2u * row_count(row_and(now, backdrop)));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let y = top_of(group.x, thread);
    if thread < REPORT_WORDS {
        atomicStore(&part[thread], 0u);
    }
    let later = evolve(job, y, thread, dispatch.values.x);
    workgroupBarrier();
    if holds_own_rows(thread) {
        for (var plane = 0u; plane < PLANES; plane++) {
            var row: Row;
            if plane == $plane { row = later.p$plane.r0; }
            add_row(job, y, plane, row);
        }
    }
    workgroupBarrier();
    if thread < BALANCE {
        atomicOr(&reports[REPORT_WORDS * job + thread], atomicLoad(&part[thread]));
    } else if thread == BALANCE {
        atomicAdd(&reports[REPORT_WORDS * job + BALANCE], atomicLoad(&part[BALANCE]));
    }
}

// Finds where each job's tile is changing and where it differs from the background. It stores no cells.

// Mirrors src/engine/tiled/job.rs.
struct Report { changing_rows: u32, changing_columns: u32, differing_rows: u32, differing_columns: u32, balance: u32 }

@group(0) @binding(5) var<storage, read_write> reports: array<Report>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.x;
    var later = evolve(job, thread, dispatch.values.x);
    var changing = 0u;
    var differing = 0u;
    var balance = 0u;
    if holds_tile_rows(thread) {
        for (var y = 4u * thread; y < 4u * thread + 4u; y++) {
            let now = tile_row(jobs[job].neighbours[4], y);
            let backdrop = backdrop_row(job, y);
            changing |= row_bands(row_xor(now, later.r0)) & TILE_BANDS;
            differing |= select(row_bands(row_xor(now, backdrop)), row_bands(now), (jobs[job].flags & BURNT) != 0u);
            balance += row_count(backdrop) - 2u * row_count(row_and(now, backdrop));
            later = Rows(later.r1, later.r2, later.r3, later.r0);
        }
    }

    workgroupBarrier();
    let band = 1u << (thread / 4u);
    edges[thread] = vec4u(select(0u, band, changing != 0u), changing, select(0u, band, differing != 0u), differing);
    edges[THREADS + thread] = vec4u(balance);
    workgroupBarrier();
    if thread == 0u {
        var bands = vec4u();
        for (var other = HALO_THREADS; holds_tile_rows(other); other++) {
            bands |= edges[other];
            balance += edges[THREADS + other].x;
        }
        reports[job] = Report(bands.x, bands.y, bands.z, bands.w, balance);
    }
}

// Advances each job's tile by `dispatch.values.x` generations, at most 16, from one texture into the other.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.x;
    let rows = evolve(job, thread, dispatch.values.x);
    if holds_tile_rows(thread) {
        let at = texel_column(jobs[job].neighbours[4], thread - HALO_THREADS);
        store_row(at, 0u, rows.r0);
        store_row(at, 4u, rows.r1);
        store_row(at, 8u, rows.r2);
        store_row(at, 12u, rows.r3);
    }
}

// Advances each job's tile by `dispatch.values.x` generations, at most 16, from one texture into the other.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    // Below the edge of the board, both textures are empty already.
    if STRIPS > 1u && group.x * STRIP_ROWS + HALO >= jobs[job].clip[3] {
        return;
    }
    let top = top_of(group.x, thread);
    let planes = evolve(job, top, thread, dispatch.values.x);
    if holds_own_rows(thread) {
        let at_$plane = row_start(jobs[job].neighbours[4] + $plane, top);
        store_row(at_$plane, 4u * $y, planes.p$plane.r$y);
    }
}

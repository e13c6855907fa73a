// Copies out one plane of each job's tile, as its difference from the background.

@group(0) @binding(3) var<storage, read_write> rows: array<Row>;

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let plane = dispatch.first_plane;
    for (var y = first_row(thread); y < first_row(thread) + 4u; y++) {
        rows[job * TILE + y - HALO] = row_xor(own_row(job, y, plane), backdrop_row(job, y, plane));
    }
}

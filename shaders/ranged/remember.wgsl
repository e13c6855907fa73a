// Copies each job's tile from the texture that the step is about to write over, for finish.wgsl to compare with.

@group(0) @binding(3) var<storage, read_write> scratch: array<vec4u>;

@compute @workgroup_size(ROW_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let job = dispatch.first_job + group.y;
    let y = id.x / QUARTERS;
    let quarter = id.x % QUARTERS;
    scratch[earlier_place(area_of(group), $planeu, y, quarter)] = texel(tile_place(job, $planeu, y), quarter);
}

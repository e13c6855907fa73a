// Counts each job's selected cells in each state. `dispatch.mode` is 1 to go by the background's states, and 0 to go
// by the tile's own.

@group(0) @binding(3) var<storage, read_write> counts: array<u32>;

var<workgroup> sums: array<atomic<u32>, MAX_STATES>;

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let planes = unknown(dispatch.end_plane, group);
    let is_of_background = unknown(dispatch.mode, group) == 1u;
    let states = 1u << planes;
    for (var state = thread; state < states; state += TILE_WIDTH) {
        atomicStore(&sums[state], 0u);
    }
    workgroupBarrier();
    var bits: array<Row, MAX_PLANES>;
    for (var y = first_row(thread); y < first_row(thread) + 4u; y++) {
        let cells = selected_row(job, y, planes);
        if row_bands(cells) == 0u {
            continue;
        }
        for (var plane = 0u; plane < planes; plane++) {
            if is_of_background {
                bits[plane] = backdrop_row(job, y, plane);
            } else {
                bits[plane] = own_row(job, y, plane);
            }
        }
        for (var state = 1u; state < states; state++) {
            var matching = cells;
            for (var plane = 0u; plane < planes; plane++) {
                let flip = row_of(vec4u(((state >> plane) & 1u) - 1u));
                matching = row_and(matching, row_xor(bits[plane], flip));
            }
            if row_bands(matching) != 0u {
                atomicAdd(&sums[state], row_count(matching));
            }
        }
    }
    workgroupBarrier();
    for (var state = thread; state < states; state += TILE_WIDTH) {
        counts[job * states + state] = atomicLoad(&sums[state]);
    }
}

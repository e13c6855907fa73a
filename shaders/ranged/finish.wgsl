// Moves each job's tile on to its next states, in the other texture. A thread takes one quarter of a strip of rows.
// For a report, it also finds where they are not as remember.wgsl saw them, and notes that at `dispatch.values.y`.

@group(0) @binding(3) var<storage, read_write> scratch: array<vec4u>;

var<workgroup> changing_rows: atomic<u32>;
var<workgroup> changing_columns: atomic<u32>;

@compute @workgroup_size(STRIPS * QUARTERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let area = area_of(group);
    let strip = thread / QUARTERS;
    let quarter = thread % QUARTERS;
    let is_odd = has_flag(IS_ODD, group);
    let has_report = has_flag(HAS_REPORT, group);
    if thread == 0u {
        atomicStore(&changing_rows, 0u);
        atomicStore(&changing_columns, 0u);
    }
    workgroupBarrier();

    begin_strip(area, strip, quarter);
    let clip = clip_of(job);
    let kept = left_of(clip.z, 4u * quarter) ^ left_of(clip.x, 4u * quarter);
    for (var y = strip * STRIP_ROWS; y < min((strip + 1u) * STRIP_ROWS, rows_on_board(job)); y++) {
        var cells: Cells;
        cells[$plane] = texel(tile_place(job, $planeu, y), quarter);
        // These have the tile's first band in bit 0, where the cells have a margin.
        let verdicts = verdicts_on(area, y, quarter);
        cells = advanced(cells, Verdicts(verdicts.born << vec4u(1u), verdicts.surviving << vec4u(1u)), is_odd);
        cells[$plane] &= kept;
        let at_$plane = tile_place(job, $planeu, y);
        textureStore(destination, vec2u(at_$plane.x, at_$plane.y + quarter), at_$plane.z, cells[$plane]);
        if has_report {
            var changed = vec4u();
            changed |= cells[$plane] ^ scratch[earlier_place(area, $planeu, y, quarter)];
            let columns = changed.x | changed.y | changed.z | changed.w;
            atomicOr(&changing_rows, u32(columns != 0u) << ((y + HALO) / 16u));
            atomicOr(&changing_columns, columns);
        }
    }

    workgroupBarrier();
    if thread == 0u && has_report {
        scratch[dispatch.values.y + job] = vec4u(atomicLoad(&changing_rows), atomicLoad(&changing_columns), 0u, 0u);
    }
}

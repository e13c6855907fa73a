// Writes some planes of each job's tile into the other texture, changed as `dispatch.mode` says.
// For a soup, a job's offset is its tile's corner, from the board's.

// For a blend, the new cells, a tile after a tile.
@group(0) @binding(3) var<storage, read_write> given: array<vec4u>;

var<private> soup: vec4u;

// A soup comes in blocks of 512 cells and a tile is 480, so a tile's words straddle two blocks.
fn soup_texel(x: u32, word: u32, y: u32) -> vec4u {
    let skipped = vec4u(x / 16u % 32u);
    let first = (soup_words(soup, x / 512u, word, y) >> skipped) << vec4u(1u);
    return first | (((soup_words(soup, x / 512u + 1u, word, y) << (31u - skipped)) << vec4u(2u)));
}

fn soup_row(x: u32, y: u32) -> Row {
    return Row(soup_texel(x, 0u, y), soup_texel(x, 4u, y), soup_texel(x, 8u, y), soup_texel(x, 12u, y));
}

fn new_row(job: u32, y: u32, plane: u32, mode: u32) -> Row {
    var row = own_row(job, y, plane);
    if mode == REWRITE_BACKDROP {
        row = backdrop_row(job, y, plane);
    } else if mode == REWRITE_SOUP {
        row = Row();
        if plane == 0u {
            row = row_and(soup_row(jobs[job].offset[0], jobs[job].offset[1] + y - HALO), inside(clip_of(job), y));
        }
    } else if mode != REWRITE_COPY {
        let at = 4u * (job * TILE + y - HALO);
        let cells = Row(given[at], given[at + 1u], given[at + 2u], given[at + 3u]);
        // To erase cells is to set them and then toggle them.
        if mode != REWRITE_XOR {
            row = row_or(row, cells);
        }
        if mode != REWRITE_OR {
            row = row_xor(row, cells);
        }
    }
    return row;
}

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let mode = unknown(dispatch.mode, group);
    soup = dispatch.values + unknown(0u, group);
    let job = dispatch.first_job + group.y;
    for (var plane = unknown(dispatch.first_plane, group); plane < unknown(dispatch.end_plane, group); plane++) {
        for (var y = first_row(thread); y < first_row(thread) + 4u; y++) {
            store_row(row_start(jobs[job].neighbours[4] + plane, y), 0u, new_row(job, y, plane, mode));
        }
    }
}

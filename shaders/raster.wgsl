// Adds each job's tile to a raster of densities (src/universe/raster.rs).
// `dispatch.mode` is the scale, and `dispatch.values` the raster's columns and rows. A job's offset is
// its tile's corner, in cells from the raster's, as if blocks were no more than 512 cells wide.

@group(0) @binding(3) var<storage, read_write> texels: array<atomic<u32>>;

// Live and differing cells in each block that the tile touches, for blocks of 16 cells and up.
const MOST_BLOCKS = 31u;
var<workgroup> sums: array<atomic<u32>, 2u * MOST_BLOCKS * MOST_BLOCKS>;

fn add_to_texel(block: vec2i, counts: vec2u) {
    let at = vec2u(block);
    if any(counts != vec2u()) && all(at < dispatch.values.xy) {
        let area = 2u * dispatch.mode;
        let spare = vec2u(min(max(area, DENSITY_SHIFT) - DENSITY_SHIFT, 20u));
        let density = ((counts << vec2u(DENSITY_SHIFT - min(area, DENSITY_SHIFT))) + (vec2u(1u) << spare) - 1u) >> spare;
        atomicAdd(&texels[at.y * dispatch.values.x + at.x], density.x * LIVE + density.y * DIFFERING);
    }
}

// A block narrower than 16 cells is the same bit of a few neighbouring words.
fn add_small_blocks(start: vec2i, live: Row, differing: Row) {
    var words = array(live.a, live.b, live.c, live.d, differing.a, differing.b, differing.c, differing.d);
    let side = 1u << dispatch.mode;
    for (var bands = row_bands(row_or(live, differing)); bands != 0u; bands &= bands - 1u) {
        let bit = firstTrailingBit(bands);
        var counts = vec2u();
        for (var word = 0u; word < 16u; word++) {
            counts += (vec2u(words[word / 4u][word % 4u], words[4u + word / 4u][word % 4u]) >> vec2u(bit)) & vec2u(1u);
            if (word + 1u) % side == 0u {
                add_to_texel((start + vec2i(i32(16u * bit + word - HALO), 0)) >> vec2u(dispatch.mode), counts);
                counts = vec2u();
            }
        }
    }
}

// A wider block is the same few bits of every word. `start` is counted from the tile's first block.
fn add_large_blocks(start: vec2u, scale: u32, live: Row, differing: Row) {
    for (var block = 0u; block <= (start.x + TILE - 1u) >> scale; block++) {
        let first = (max(block << scale, start.x) - start.x) / 16u;
        let end = min((((block + 1u) << scale) - start.x) / 16u, 30u);
        let mask = row_of(vec4u((2u << end) - (2u << first)));
        let sum = 2u * ((start.y >> scale) * MOST_BLOCKS + block);
        atomicAdd(&sums[sum], row_count(row_and(live, mask)));
        atomicAdd(&sums[sum + 1u], row_count(row_and(differing, mask)));
    }
}

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let scale = min(dispatch.mode, LARGEST_DRAWN_SCALE);
    let corner = vec2i(vec2u(jobs[job].offset[0], jobs[job].offset[1]));
    let first_block = corner >> vec2u(scale);
    // Left to wgpu, this is one assignment of a whole array, which takes DirectX's FXC compiler half a minute.
    for (var sum = thread; sum < 2u * MOST_BLOCKS * MOST_BLOCKS; sum += TILE_WIDTH) {
        atomicStore(&sums[sum], 0u);
    }
    workgroupBarrier();
    for (var y = first_row(thread); y < first_row(thread) + 4u; y++) {
        let marks = compare_row(job, y, unknown(dispatch.end_plane, group));
        let live = marks.occupied;
        let differing = marks.differing;
        let start = corner + vec2i(0, i32(y - HALO));
        if scale < 4u {
            add_small_blocks(start, live, differing);
        } else if row_bands(row_or(live, differing)) != 0u {
            add_large_blocks(vec2u(start - (first_block << vec2u(scale))), scale, live, differing);
        }
    }
    workgroupBarrier();
    for (var sum = thread; scale >= 4u && sum < MOST_BLOCKS * MOST_BLOCKS; sum += TILE_WIDTH) {
        let counts = vec2u(atomicLoad(&sums[2u * sum]), atomicLoad(&sums[2u * sum + 1u]));
        add_to_texel(first_block + vec2i(vec2u(sum % MOST_BLOCKS, sum / MOST_BLOCKS)), counts);
    }
}

// Writes the mean colour of the cells in each block of a raster, after its densities. Its parameters are those of
// raster.wgsl, and the colour of each state follows the raster.
//
// A thread adds up one *square* at a time, which is a block or 32 x 32 cells, whichever is less. A block that lies in
// several tiles takes the colour of the part that has the most cells, which is told by the top byte.

@group(0) @binding(3) var<storage, read_write> texels: array<atomic<u32>>;

const LARGEST_SQUARE_SCALE = 5u;
// A tile touches this many blocks each way, at most, when they are larger than squares.
const MOST_BLOCKS = 9u;

var<workgroup> palette: array<u32, MAX_STATES>;
// Red, green, blue and the number of cells, for each of those blocks.
var<workgroup> sums: array<atomic<u32>, 4u * MOST_BLOCKS * MOST_BLOCKS>;

fn sum_of(state: u32, is_counted: bool) -> vec4u {
    let colour = (vec3u(palette[state]) >> vec3u(16u, 8u, 0u)) & vec3u(255u);
    return vec4u(colour, 1u) * u32(is_counted && state != 0u);
}

// `corner` is in the window.
fn sum_of_square(job: u32, corner: vec2u, side: u32, planes: u32) -> vec4u {
    var sum = vec4u();
    for (var y = corner.y; y < corner.y + side; y++) {
        // A texel holds the same bit for four cells in a row.
        for (var x = corner.x & ~3u; x < corner.x + side; x += 4u) {
            var states = vec4u();
            for (var plane = 0u; plane < planes; plane++) {
                let words = texel(row_start(jobs[job].neighbours[4] + plane, y), x % 16u / 4u);
                states |= ((words >> vec4u(x / 16u)) & vec4u(1u)) << vec4u(plane);
            }
            let is_inside = x + LANES - corner.x < vec4u(side);
            sum += sum_of(states.x, is_inside.x) + sum_of(states.y, is_inside.y);
            sum += sum_of(states.z, is_inside.z) + sum_of(states.w, is_inside.w);
        }
    }
    return sum;
}

fn is_in_raster(block: vec2i) -> bool { return all(vec2u(block) < dispatch.values.xy); }

fn write_colour(block: vec2i, sum: vec4u) {
    if sum.w != 0u && is_in_raster(block) {
        let mean = (sum.xyz + sum.w / 2u) / sum.w;
        let weight = u32(14.0 * log2(f32(sum.w)));
        let index = (dispatch.values.y + u32(block.y)) * dispatch.values.x + u32(block.x);
        atomicMax(&texels[index], (weight << 24u) | (mean.x << 16u) | (mean.y << 8u) | mean.z);
    }
}

@compute @workgroup_size(TILE_WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = dispatch.first_job + group.y;
    let planes = unknown(dispatch.end_plane, group);
    let scale = min(unknown(dispatch.mode, group), LARGEST_DRAWN_SCALE);
    for (var state = thread; state < 1u << planes; state += TILE_WIDTH) {
        palette[state] = atomicLoad(&texels[2u * dispatch.values.x * dispatch.values.y + state]);
    }
    for (var sum = thread; sum < 4u * MOST_BLOCKS * MOST_BLOCKS; sum += TILE_WIDTH) {
        atomicStore(&sums[sum], 0u);
    }
    workgroupBarrier();

    let corner = vec2i(vec2u(jobs[job].offset[0], jobs[job].offset[1]));
    let first_block = corner >> vec2u(scale);
    let side = 1u << min(scale, LARGEST_SQUARE_SCALE);
    let across = TILE / side;
    for (var square = thread; square < across * across; square += TILE_WIDTH) {
        let at = side * vec2u(square % across, square / across);
        let block = (corner + vec2i(at)) >> vec2u(scale);
        if !is_in_raster(block) {
            continue;
        }
        let sum = sum_of_square(job, at + HALO, side, planes);
        if scale <= LARGEST_SQUARE_SCALE {
            write_colour(block, sum);
            continue;
        }
        let local = vec2u(block - first_block);
        for (var part = 0u; part < 4u; part++) {
            atomicAdd(&sums[4u * (local.y * MOST_BLOCKS + local.x) + part], sum[part]);
        }
    }
    workgroupBarrier();

    if thread < MOST_BLOCKS * MOST_BLOCKS {
        let first = 4u * thread;
        let red_and_green = vec2u(atomicLoad(&sums[first]), atomicLoad(&sums[first + 1u]));
        let sum = vec4u(red_and_green, atomicLoad(&sums[first + 2u]), atomicLoad(&sums[first + 3u]));
        write_colour(first_block + vec2i(vec2u(thread % MOST_BLOCKS, thread / MOST_BLOCKS)), sum);
    }
}

// Turns a raster of densities into a texture that can be filtered: brightness, whether it differs from the
// background (or how much of the brightness is Immigration's second colour), age and trail.
// Age and trail come from the picture before, so they cost the engines nothing.

struct Patch {
    size: vec2i,
    // Where this raster's first block was in the earlier picture, and that picture's size; 0 if there was none.
    earlier_offset: vec2i,
    earlier_size: vec2i,
    scale: u32,
    has_background: u32,
    has_colours: u32,
    generations: f32,
}

// Not a uniform: see `Branching on uniforms` in docs/architecture.md.
@group(0) @binding(0) var<storage, read> given: Patch;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read> background: array<u32>;
@group(0) @binding(3) var earlier: texture_2d<f32>;
@group(0) @binding(4) var resolved: texture_storage_2d<rgba8unorm, write>;

const GENERATIONS_TO_AGE = 48.0;
const GENERATIONS_TO_FADE = 32.0;

fn texel_index(at: vec2i) -> i32 {
    let inside = clamp(at, vec2i(), given.size - 1);
    return inside.y * given.size.x + inside.x;
}

fn live_density(at: vec2i) -> u32 {
    let texel = cells[texel_index(at)];
    if texel < DIFFERING && given.has_background != 0u {
        return background[texel_index(at)];
    }
    return texel % DIFFERING;
}

// A cell of debris that happens to lie on the background's own is lit with its neighbours, so objects stay whole.
fn is_disturbed(at: vec2i, is_live: bool) -> bool {
    var most = cells[texel_index(at)];
    if most < DIFFERING && is_live && given.scale == 0u {
        for (var near = 0; near < 9; near++) {
            most = max(most, cells[texel_index(at + vec2i(near % 3, near / 3) - 1)]);
        }
    }
    return most >= DIFFERING;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // One more row and column repeat the last, for the filter to read.
    let at = min(vec2i(id.xy), given.size - 1);
    if any(vec2i(id.xy) > given.size) {
        return;
    }
    let density = min(f32(live_density(at)) / f32(1u << DENSITY_SHIFT), 1.0);
    var brightness = density;
    if given.scale > 0u && density > 0.0 {
        var sum = 0u;
        var empty = 0.0;
        for (var near = 0; near < 9; near++) {
            let neighbour = live_density(at + vec2i(near % 3, near / 3) - 1);
            sum += neighbour;
            empty += f32(neighbour == 0u) / 8.0;
        }
        // Where every block has cells, the mean of nine hides the beat between an agar and the blocks.
        let evened = select(density, min(f32(sum) / f32(9u << DENSITY_SHIFT), 1.0), empty == 0.0);
        // A lone glider is a tiny share of its block, and must still be seen.
        brightness = max(mix(0.05, 1.0, pow(evened, 0.65)), smoothstep(0.35, 0.9, empty));
    }

    var age = 0.0;
    var trail = 0.0;
    let before = at + given.earlier_offset;
    if all(before >= vec2i()) && all(before < given.earlier_size) {
        let was = textureLoad(earlier, before, 0);
        if brightness > 0.0 && was.x > 0.0 {
            age = was.z + given.generations / GENERATIONS_TO_AGE;
        } else if brightness == 0.0 {
            // However fast the run, a trail lasts a few frames. An undisturbed background leaves none.
            let fading = min(given.generations / GENERATIONS_TO_FADE, 0.2);
            trail = max(was.w, select(0.0, was.x * max(was.y, f32(given.has_colours)), given.generations > 0.0)) - fading;
        }
    }
    var marking = f32(is_disturbed(at, density > 0.0));
    if given.has_colours != 0u {
        marking = brightness * f32(cells[texel_index(at)] / DIFFERING) / f32(max(live_density(at), 1u));
    }
    textureStore(resolved, id.xy, vec4f(brightness, marking, age, trail));
}

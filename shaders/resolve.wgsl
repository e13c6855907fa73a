// Turns a raster of densities into a texture that can be filtered: brightness, whether it differs from the
// background, age and trail. Under a rule of more than two states, a second texture has the colours.
// Age and trail come from the picture before, so they cost the engines nothing.

struct Settings {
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
@group(0) @binding(0) var<storage, read> given: Settings;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read> background: array<u32>;
@group(0) @binding(3) var earlier: texture_2d<f32>;
@group(0) @binding(4) var shades: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(5) var colours: texture_storage_2d<rgba8unorm, write>;

const GENERATIONS_TO_AGE = 48.0;
const GENERATIONS_TO_FADE = 32.0;

fn texel_index(at: vec2i) -> i32 {
    let inside = clamp(at, vec2i(), given.size - 1);
    return inside.y * given.size.x + inside.x;
}

fn shows_background(at: vec2i) -> bool {
    return cells[texel_index(at)] < DIFFERING && given.has_background != 0u;
}

fn live_density(at: vec2i) -> u32 {
    if shows_background(at) {
        return background[texel_index(at)];
    }
    return cells[texel_index(at)] % DIFFERING;
}

// The colours follow the densities.
fn colour_at(at: vec2i) -> vec3f {
    let index = given.size.x * given.size.y + texel_index(at);
    if shows_background(at) {
        return unpack4x8unorm(background[index]).zyx;
    }
    return unpack4x8unorm(cells[index]).zyx;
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
            trail = max(was.w, select(0.0, was.x * was.y, given.generations > 0.0)) - fading;
        }
    }
    textureStore(shades, id.xy, vec4f(brightness, f32(is_disturbed(at, density > 0.0)), age, trail));
    if given.has_colours != 0u {
        // Weighted by brightness, so that the filter gives empty blocks no say.
        textureStore(colours, id.xy, vec4f(colour_at(at), 1.0) * brightness);
    }
}

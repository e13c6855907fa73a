// Colours the view. Each instance is a rectangle of one copy of the board, measured here in blocks from its corner.

struct View {
    dead: vec4f, grid: vec4f, live: vec4f, old: vec4f, trail: vec4f, dimmed: vec4f, scar: vec4f,
    // Pixels that one block to the right, and one block down, move by.
    steps: vec4f,
    size: vec2f,
    hexagons: f32,
    grid_lines: f32,
    dim_background: f32,
    ageing: f32,
    has_colours: f32,
    // How far apart the filter's four samples are, in pixels from the middle.
    blur: f32,
    // Unless this is 0, the blue of a cell's colour is its state, and `atlas` has a picture this wide for each state.
    icon_side: f32,
}

struct Quad {
    // The corner in pixels, and the extent in blocks.
    @location(0) @interpolate(flat) place: vec4f,
    // Texels that one block to the right, and one block down, move by.
    @location(1) @interpolate(flat) turn: vec4f,
    @location(2) @interpolate(flat) first_texel: vec2f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var shades: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var colours: texture_2d<f32>;
@group(0) @binding(4) var<storage> atlas: array<u32>;

// How much of its colour an undisturbed background keeps, under a rule of more than two states.
const DIMMED_COLOUR = 0.4;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) extent: vec2f,
    @location(1) @interpolate(flat) turn: vec4f,
    @location(2) @interpolate(flat) first_texel: vec2f,
    @location(3) block: vec2f,
    // `hexagons`, `blur`, `has_colours` and `icon_side` again. See `Branching on uniforms` in docs/architecture.md.
    @location(4) @interpolate(flat) branches: vec4f,
}

fn to_pixels(blocks: vec2f) -> vec2f { return blocks.x * view.steps.xy + blocks.y * view.steps.zw; }

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    // Hexagons stick out of their rectangle.
    let corner = vec2f(vec2u(index % 2u, index / 2u));
    let block = corner * quad.place.zw + (2.0 * corner - 1.0) * view.hexagons;
    let across = (quad.place.xy + to_pixels(block)) / view.size * 2.0 - 1.0;
    let branches = vec4f(view.hexagons, view.blur, view.has_colours, view.icon_side);
    return Fragment(vec4f(across.x, -across.y, 0.0, 1.0), quad.place.zw, quad.turn, quad.first_texel, block, branches);
}

// Texels with edges one pixel wide, however large they are.
fn sample(picture: texture_2d<f32>, texel: vec2f) -> vec4f {
    let edge = round(texel);
    let sharp = edge + clamp((texel - edge) * max(view.steps.x, 1.0), vec2f(-0.5), vec2f(0.5));
    return textureSampleLevel(picture, smoothly, sharp / vec2f(textureDimensions(picture)), 0.0);
}

// The mean of four samples, `spread` from the middle.
fn blurred(picture: texture_2d<f32>, texel: vec2f, spread: f32) -> vec4f {
    var sum = sample(picture, texel + spread);
    if spread > 0.0 {
        let across = vec2f(spread, -spread);
        sum = (sum + sample(picture, texel - spread) + sample(picture, texel + across) + sample(picture, texel - across)) / 4.0;
    }
    return sum;
}

// The middle of the hexagon at `block`, and the distance in pixels to its edge.
fn hexagon(block: vec2f) -> vec3f {
    let cube = vec3f(block.x - 0.5, 0.5 - block.y, block.y - block.x);
    var nearest = round(cube);
    let error = abs(nearest - cube);
    if error.x > error.y && error.x > error.z {
        nearest.x = -nearest.y - nearest.z;
    } else if error.y > error.z {
        nearest.y = -nearest.x - nearest.z;
    }
    let middle = vec2f(nearest.x, -nearest.y) + 0.5;
    let offset = abs(to_pixels(block - middle));
    return vec3f(middle, view.steps.x / 2.0 - max(offset.x, dot(offset, vec2f(0.5, 0.8660254))));
}

// The pixel of a cell's picture at `texel`, with its colour multiplied by its opacity.
fn icon_pixel(texel: vec2f, side: f32) -> vec4f {
    let cell = textureLoad(colours, max(vec2i(floor(texel)), vec2i()), 0);
    let state = round(255.0 * cell.b);
    let within = min(floor(fract(texel) * side), vec2f(side - 1.0));
    return unpack4x8unorm(atlas[u32((state * side + within.y) * side + within.x)]) * cell.a;
}

@fragment
fn fragment(given: Fragment) -> @location(0) vec4f {
    let zoom = view.steps.x;
    var block = given.block;
    // A line is the first pixel of each cell. The distance has no jump, so rounding cannot make one come and go.
    let to_lines = abs(fract(block - 0.5 / zoom + 0.5) - 0.5) * zoom;
    var to_edge = min(to_lines.x, to_lines.y);
    if given.branches.x > 0.0 {
        let found = hexagon(block);
        block = found.xy;
        to_edge = found.z * 1.5;
        if any(block < vec2f()) || any(block > given.extent) {
            discard;
        }
    }
    let texel = given.first_texel + block.x * given.turn.xy + block.y * given.turn.zw;

    let spread = given.branches.y / zoom;
    let cell = blurred(shades, texel, spread);
    // The filter thins whatever is small, so faint values are lifted as texels shrink.
    var brightness = pow(cell.x, 1.0 - 0.25 * saturate((4.0 - zoom) / 2.0));
    let share = 1.0 / max(cell.x, 0.004);

    var ink = mix(view.live, view.old, view.ageing * saturate(cell.z * share));
    var dimmed = view.dimmed;
    if given.branches.z > 0.0 {
        var colour = blurred(colours, texel, spread);
        if given.branches.w > 0.0 {
            colour = icon_pixel(texel, given.branches.w);
            brightness = colour.a;
        }
        ink = colour / max(colour.a, 0.004);
        dimmed = mix(view.dead, ink, DIMMED_COLOUR);
    }
    ink = mix(ink, dimmed, view.dim_background * (1.0 - cell.y));
    var ground = mix(view.dead, view.scar, view.dim_background * cell.y);
    ground = mix(ground, view.trail, view.ageing * cell.w * cell.w);
    let line = view.grid_lines * saturate((zoom - 5.0) / 7.0) * saturate(1.0 - to_edge);
    return vec4f(mix(mix(ground, ink, brightness), view.grid, line).rgb, 1.0);
}

// Draws a three-dimensional torus by walking a ray from each pixel through its cells, a brick at a time where it can.

// Its twin is in src/render/torus_3d.rs. Lengths are in cells, and each `vec3f` shares its 16 bytes with the next field.
// The ray of a pixel is `forward`, plus `right` and `down` times its place from -1 to 1.
struct View {
    ground: vec4f,
    live: vec4f,
    deep: vec4f,
    accent: vec4f,
    eye: vec3f,
    // The size of a pixel, one cell away.
    pixel_size: f32,
    forward: vec3f,
    // 1 if the slices in front of the marked one are cut away, or else 0.
    cuts_away: f32,
    right: vec3f,
    // -1 if there is none.
    marked_slice: f32,
    down: vec3f,
    // Words in a row of `cells`.
    row_words: u32,
    // Width, height and depth.
    size: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> cells: array<u32>;
// Not 0 for each cube of BRICK cells that has a live one.
@group(0) @binding(2) var<storage> bricks: array<u32>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let place = vec2f(vec2u(index % 2u, index / 2u)) * 2.0 - 1.0;
    return Fragment(vec4f(place.x, -place.y, 0.0, 1.0), place);
}

fn is_live(cell: vec3i) -> bool {
    let at = vec3u(cell);
    let row = at.z * u32(view.size.y) + at.y;
    return ((cells[row * view.row_words + at.x / 32u] >> (at.x % 32u)) & 1u) == 1u;
}

fn has_any(cell: vec3i) -> bool {
    let count = (vec3u(view.size) + BRICK - 1u) / BRICK;
    let at = vec3u(cell) / BRICK;
    return bricks[(at.z * count.y + at.y) * count.x + at.x] != 0u;
}

fn least(v: vec3f) -> f32 { return min(v.x, min(v.y, v.z)); }
fn most(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

// How far a point on the face of a box is from that face's edge.
fn to_edge(point: vec3f, size: vec3f) -> f32 {
    let gaps = abs(min(point, size - point));
    return gaps.x + gaps.y + gaps.z - least(gaps) - most(gaps);
}

// How much of a pixel a line covers, `gap` cells from it and `distance` from the eye.
fn coverage(gap: f32, distance: f32) -> f32 {
    return saturate(1.5 - gap / (distance * view.pixel_size));
}

@fragment
fn fragment(given: Fragment) -> @location(0) vec4f {
    let aim = normalize(view.forward + given.place.x * view.right + given.place.y * view.down);
    let ray = select(aim, vec3f(1e-6), abs(aim) < vec3f(1e-6));
    let eye = view.eye;
    let size = view.size;
    let marked = view.marked_slice;
    let ahead = step(vec3f(), ray);
    let entry = max(most(((1.0 - ahead) * size - eye) / ray), 0.0);
    let exit = least((ahead * size - eye) / ray);
    if entry >= exit {
        return view.ground;
    }

    var colour = mix(view.ground, view.deep, 0.06 + 0.4 * coverage(to_edge(eye + ray * exit, size), exit));
    var distance = entry;
    var cell = clamp(vec3i(floor(eye + ray * entry)), vec3i(), vec3i(size) - 1);
    // One axis is set for the face that the ray has just come through.
    var face = ((1.0 - ahead) * size - eye) / ray >= vec3f(entry);
    let cut_side = view.cuts_away * sign(eye.z - marked - 0.5);
    loop {
        let is_in_brick = has_any(cell);
        if is_in_brick && is_live(cell) && (f32(cell.z) - marked) * cut_side <= 0.0 {
            let point = eye + ray * distance;
            let depth = saturate(dot(point - size / 2.0, view.forward) / length(size) * 1.6 + 0.55);
            let ink = select(mix(view.live, view.deep, depth), view.accent, f32(cell.z) == marked);
            let light = dot(vec3f(face), vec3f(0.62, 1.0, 0.8)) / max(dot(vec3f(face), vec3f(1.0)), 1.0);
            // Outlines fade out as cells get small.
            let strength = saturate(0.12 / (distance * view.pixel_size) - 0.4);
            let outline = coverage(to_edge(point - vec3f(cell), vec3f(1.0)), distance) * strength;
            colour = mix(ink * max(light, 0.5), view.ground, 0.35 * depth + 0.5 * outline);
            break;
        }
        // Leave this cell, or all of this brick, by the nearest face.
        let side = select(i32(BRICK), 1, is_in_brick);
        let corner = cell / side * side;
        let exits = (vec3f(corner) + ahead * f32(side) - eye) / ray;
        distance = least(exits);
        face = exits <= vec3f(distance);
        let within = clamp(vec3i(floor(eye + ray * distance)), corner, corner + side - 1);
        // Rounding must never take the ray back the way it came.
        let onward = select(min(within, cell), max(within, cell), ray > vec3f());
        let beyond_face = select(corner - 1, corner + side, ray > vec3f());
        cell = select(onward, beyond_face, face);
        if any(cell < vec3i()) || any(cell >= vec3i(size)) {
            distance = exit;
            break;
        }
    }

    // The marked slice is a faint sheet with a rim.
    let to_sheet = (marked + 0.5 - eye.z) / ray.z;
    if marked >= 0.0 && to_sheet >= entry && to_sheet < distance {
        let point = (eye + ray * to_sheet).xy;
        let gaps = min(point, size.xy - point);
        colour = mix(colour, view.accent, 0.07 + 0.7 * coverage(min(gaps.x, gaps.y), to_sheet));
    }
    // The near edges of the torus lie over everything, unless the eye is inside it.
    let near_edge = coverage(to_edge(eye + ray * entry, size), max(entry, 1e-3)) * f32(entry > 0.0);
    return vec4f(mix(colour, view.deep, 0.5 * near_edge).rgb, 1.0);
}

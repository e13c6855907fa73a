// Life in two colours: a survivor keeps its own, and a newborn takes that of most of its three parents.

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = place_of(id);
    if at.z > 0u || at.x > LAST_WORD {
        return;
    }
    // Lane x is the live cells, and lane y those of the second colour.
    var lines: array<array<vec4u, 3>, 3>;
    for (var down = 0u; down < 3u; down++) {
        let y = at.y + HEIGHT - 1u + down;
        lines[down] = side_by_side(line_at(at.x, row_at(y, 0u)), line_at(at.x, row_at(y, 1u)), vec3u());
    }
    let live = life(lines[0], lines[1], lines[2]).x;
    var once = 0u;
    var twice = 0u;
    for (var near = 0u; near < 9u; near++) {
        twice |= once & lines[near / 3u][near % 3u].y;
        once |= lines[near / 3u][near % 3u].y;
    }
    let own = lines[1][1];
    next[row_at(at.y, 0u) + at.x] = live;
    next[row_at(at.y, 1u) + at.x] = live & (own.y | (twice & ~own.x));
}

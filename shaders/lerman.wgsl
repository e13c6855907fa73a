// Life in three dimensions: Conway's rule is asked of the three planes through a cell, and enough must agree.

// Three words, one above another.
fn column_at(at: vec3u, z: u32) -> vec3u {
    return vec3u(cells[row_at(at.y + HEIGHT - 1u, z) + at.x], cells[row_at(at.y, z) + at.x], cells[row_at(at.y + 1u, z) + at.x]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = place_of(id);
    if at.z >= DEPTH || at.x > LAST_WORD {
        return;
    }
    let near = (at.z + DEPTH - 1u) % DEPTH;
    let far = (at.z + 1u) % DEPTH;
    let own = line_at(at.x, row_at(at.y, at.z));
    // The lanes are the planes xy, xz and yz.
    let votes = life(
        side_by_side(line_at(at.x, row_at(at.y + HEIGHT - 1u, at.z)), line_at(at.x, row_at(at.y, near)), column_at(at, near)),
        side_by_side(own, own, column_at(at, at.z)),
        side_by_side(line_at(at.x, row_at(at.y + 1u, at.z)), line_at(at.x, row_at(at.y, far)), column_at(at, far)),
    );
    let two_agree = majority(votes.xxxx, votes.yyyy, votes.zzzz).x;
    next[row_at(at.y, at.z) + at.x] = select(two_agree, votes.x & votes.y & votes.z, PLANES_NEEDED == 3u);
}

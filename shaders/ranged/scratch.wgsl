// What all the kernels of a long-ranged rule share. src/engine/gpu/ranged.rs says how they fit together, and
// src/engine/gpu/ranged_wgsl.rs writes the constants.
//
// Their own buffer is scratch memory, in which each job of a dispatch has an *area*. Places in it are counted in texels
// of four words, though a kernel may take it a word at a time.

// A row of a tile is four texels.
const QUARTERS = 4u;

fn area_of(group: vec3u) -> u32 { return dispatch.values.x + group.y * AREA_TEXELS; }

// Where one plane of a tile is kept as it was a generation ago.
fn earlier_place(area: u32, plane: u32, y: u32, quarter: u32) -> u32 {
    return area + (plane * TILE + y) * QUARTERS + quarter;
}

// The group's z is 0. See `Branching on uniforms` in docs/architecture.md.
fn has_flag(flag: u32, group: vec3u) -> bool { return ((dispatch.mode + group.z) & flag) != 0u; }

// The rows of a job's tile that are on the board. Here rows are counted from the top of the tile, or of its surroundings.
fn rows_on_board(job: u32) -> u32 { return jobs[job].clip[3] - HALO; }

fn tile_place(job: u32, plane: u32, y: u32) -> vec3u { return row_start(jobs[job].neighbours[4] + plane, y + HALO); }

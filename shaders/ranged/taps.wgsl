// For any neighbourhood: finds counts from the taps on what row_sums.wgsl stored, and stores the verdicts.
// A thread takes one word of one row. Each line with `$band` in it is written out for each of that word's 30 cells.
// The taps start at `dispatch.values.z`. Each is a texel: its offset among the sums, its row, and its weight.

alias Word = u32;
alias Number = u32;

@group(0) @binding(3) var<storage, read_write> scratch: array<u32>;

// A count below the least wraps round to a large number.
fn is_between(count: u32, least: u32, most: u32) -> u32 { return u32(count - least <= most - least); }

@compute @workgroup_size(ROW_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let job = dispatch.first_job + group.y;
    let y = id.x % TILE;
    let word = id.x / TILE;
    if y >= rows_on_board(job) {
        return;
    }
    let area = area_of(group);
    let sums = 4u * (area + SUMS) + y;
    // Those for upside-down cells come second.
    let first_tap = dispatch.values.z + (y + word) % 2u * TAPS;
    var count_$band = 0u;
    for (var tap = 0u; tap < TAPS; tap++) {
        let at = 4u * (first_tap + tap);
        if scratch[sums + WIDTH * HEIGHT + scratch[at + 1u]] == 0u {
            continue;
        }
        let place = sums + word * HEIGHT + scratch[at];
        let weight = scratch[at + 2u];
        count_$band += weight * scratch[place + 16u * $band * HEIGHT];
    }
    var born = 0u;
    var surviving = 0u;
    born |= is_born(count_$band) << $bandu;
    surviving |= survives(count_$band) << $bandu;
    let verdicts = 4u * (area + VERDICTS + 2u * y * QUARTERS) + word;
    scratch[verdicts] = born;
    scratch[verdicts + 4u * QUARTERS] = surviving;
}

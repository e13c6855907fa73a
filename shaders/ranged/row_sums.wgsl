// For any neighbourhood: the row sums of a tile's surroundings, as src/engine/counting.rs defines them.
// A thread takes one row. The sums are stored a column at a time, so that neighbouring threads use neighbouring words.

@group(0) @binding(3) var<storage, read_write> scratch: array<u32>;

fn has_any_weight() -> bool {
    var found = vec4u();
    for (var quarter = 0u; quarter < PANELS * QUARTERS; quarter++) {
        for (var bit = 0u; bit < WEIGHT_BITS; bit++) {
            found |= weights[quarter / QUARTERS][quarter % QUARTERS][bit];
        }
    }
    return any(found != vec4u());
}

@compute @workgroup_size(ROW_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let job = dispatch.first_job + group.y;
    let y = id.x;
    if y >= rows_on_board(job) + 2u * RANGE {
        return;
    }
    gather(job, y, has_flag(IS_ODD, group));
    // One more column says which rows have sums. The others are empty.
    let place = 4u * (area_of(group) + SUMS) + y;
    let is_summed = has_any_weight();
    scratch[place + WIDTH * HEIGHT] = u32(is_summed);

    var sum = 0u;
    // The sum of the cells in the other columns, or else of all the sums so far.
    var second_sum = 0u;
    for (var x = 0u; x < select(0u, WIDTH, is_summed); x++) {
        var weight = 0u;
        for (var bit = 0u; bit < WEIGHT_BITS; bit++) {
            weight |= ((weight_word(x / WINDOW, x % 16u, bit) >> (x / 16u % 32u)) & 1u) << bit;
        }
        scratch[place + x * HEIGHT] = select(sum, second_sum, SUMS_TWICE);
        let next_sum = sum + weight;
        if SUMS_ALTERNATE {
            sum = second_sum;
            second_sum = next_sum;
        } else {
            second_sum += sum;
            sum = next_sum;
        }
    }
}

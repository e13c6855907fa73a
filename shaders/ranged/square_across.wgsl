// For a square neighbourhood: counts the live cells in the run of SIDE cells around each column of the tile.
// A thread takes one row of the surroundings. Cell x of the tile is bit x / 16 of word x % 16 here, with no margin.

alias Word = u32;

@group(0) @binding(3) var<storage, read_write> scratch: array<vec4u>;

// The 32 bits that start `by` bits into a pair of words.
fn shifted(low: u32, high: u32, by: u32) -> u32 { return (low >> by) | ((high << (31u - by)) << 1u); }

fn one_if(word: u32) -> Number {
    var number: Number;
    number[0] = word;
    return number;
}

// The cells in the columns `x`, `x` + 16 and so on.
fn cells_from(x: u32) -> Number {
    let panel = x / WINDOW;
    return one_if(shifted(weight_word(panel, x % 16u, 0u), weight_word(panel + 1u, x % 16u, 0u), x / 16u % 32u));
}

// The live cells in the runs that start at columns 0, 16 and so on. Whole bands of 16 are added at once.
fn first_runs() -> Number {
    var runs: Number;
    if SIDE > 16u {
        var bands: array<Number, PANELS + 1u>;
        for (var panel = 0u; panel < PANELS; panel++) {
            for (var word = 0u; word < 16u; word++) {
                bands[panel] = plus(bands[panel], one_if(weight_word(panel, word, 0u)));
            }
        }
        for (var band = 0u; band < SIDE / 16u; band++) {
            var moved: Number;
            moved[$bit] = shifted(bands[band / 32u][$bit], bands[band / 32u + 1u][$bit], band % 32u);
            runs = plus(runs, moved);
        }
    }
    for (var x = SIDE / 16u * 16u; x < SIDE; x++) {
        runs = plus(runs, cells_from(x));
    }
    return runs;
}

// Moves each run one cell to the right, from where it started at `x`.
fn slid(runs: Number, x: u32) -> Number { return minus(plus(runs, cells_from(x + SIDE)), cells_from(x)); }

// Slides the runs on over four words, and stores those. The tile's own runs start at column 1 of the surroundings.
fn slide_over(before: Number, quarter: u32, place: u32) -> Number {
    let first = slid(before, 4u * quarter);
    let second = slid(first, 4u * quarter + 1u);
    let third = slid(second, 4u * quarter + 2u);
    let fourth = slid(third, 4u * quarter + 3u);
    scratch[place + $bit * QUARTERS + quarter] = vec4u(first[$bit], second[$bit], third[$bit], fourth[$bit]);
    return fourth;
}

@compute @workgroup_size(ROW_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let job = dispatch.first_job + group.y;
    let y = id.x;
    if y >= rows_on_board(job) + 2u * RANGE {
        return;
    }
    gather(job, y, has_flag(IS_ODD, group));
    let place = area_of(group) + SUMS + y * BITS * QUARTERS;
    var runs = slide_over(first_runs(), 0u, place);
    runs = slide_over(runs, 1u, place);
    runs = slide_over(runs, 2u, place);
    runs = slide_over(runs, 3u, place);
}

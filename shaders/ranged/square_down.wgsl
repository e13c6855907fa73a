// For a square neighbourhood: adds up SIDE of the runs that square_across.wgsl counted, one below another, and slides
// that sum down a strip. It gives finish.wgsl its verdicts.

alias Word = vec4u;

// The count for the thread's next row, but for the lowest run.
var<private> partial_count: Number;

// A number of which only the lowest `bits` are stored.
fn number_at(place: u32, bits: u32) -> Number {
    var number: Number;
    if $bit < bits { number[$bit] = scratch[place + $bit * QUARTERS]; }
    return number;
}

fn run_at(area: u32, y: u32, quarter: u32) -> Number {
    return number_at(area + SUMS + y * RUN_BITS * QUARTERS + quarter, RUN_BITS);
}

fn runs_between(area: u32, top: u32, bottom: u32, quarter: u32) -> Number {
    var sum: Number;
    for (var y = top; y < bottom; y++) {
        sum = plus(sum, run_at(area, y, quarter));
    }
    return sum;
}

fn total_place(area: u32, strip: u32, quarter: u32) -> u32 { return area + TOTALS + strip * BITS * QUARTERS + quarter; }

// At a long range, the threads first share out the adding up of whole strips of the surroundings.
fn begin_strip(area: u32, strip: u32, quarter: u32) {
    const WHOLE_STRIPS = select(0u, 2u * RANGE / STRIP_ROWS, RANGE >= STRIP_ROWS);
    if WHOLE_STRIPS > 0u {
        for (var other = strip; other < STRIPS + WHOLE_STRIPS - 1u; other += STRIPS) {
            let total = runs_between(area, other * STRIP_ROWS, (other + 1u) * STRIP_ROWS, quarter);
            scratch[total_place(area, other, quarter) + $bit * QUARTERS] = total[$bit];
        }
        storageBarrier();
    }
    partial_count = runs_between(area, (strip + WHOLE_STRIPS) * STRIP_ROWS, strip * STRIP_ROWS + 2u * RANGE, quarter);
    for (var other = strip; other < strip + WHOLE_STRIPS; other++) {
        partial_count = plus(partial_count, number_at(total_place(area, other, quarter), BITS));
    }
}

// The rows of a strip must be taken in order.
fn verdicts_on(area: u32, y: u32, quarter: u32) -> Verdicts {
    let count = plus(partial_count, run_at(area, y + 2u * RANGE, quarter));
    partial_count = minus(count, run_at(area, y, quarter));
    return Verdicts(is_born(count), survives(count));
}

// One generation of a rule tree, for threads that hold one row. src/engine/gpu/tree_wgsl.rs writes `next_states`.
//
// A thread goes along its row a word at a time. It unpacks that word of every plane to a byte a cell, trades the bytes
// with the threads above and below, looks up each cell of the word before, and packs the results.

// See `Lookup` in src/rule/tree/lookup.rs.
@group(1) @binding(0) var<storage, read> entries: array<u32>;

// The states of a word's 32 cells. Lane n of `low` has bits n, n + 8, n + 16 and n + 24, and `high` the four bits after.
struct Bytes { low: vec4u, high: vec4u }
struct Column { north: Bytes, own: Bytes, south: Bytes }

// The words of one plane that are still to be read, and after them those that have been worked out.
struct Queue { front: vec2u, row: Row }

const LOW_BITS = vec4u(0x01010101u);

// The queue starts with the cells west of the row's first word, and ends with those east of its last.
fn queue_of(row: Row) -> Queue {
    return Queue(vec2u(west_of(row).a.x, row.a.x), east_of(row));
}

fn moved_on(queue: Queue, word: u32) -> Queue {
    let row = east_of(queue.row);
    return Queue(vec2u(queue.front.y, queue.row.a.x), Row(row.a, row.b, row.c, vec4u(row.d.xyz, word)));
}

fn with_plane(bytes: Bytes, word: u32, plane: u32) -> Bytes {
    let low = (vec4u(word) >> LANES) & LOW_BITS;
    let high = (vec4u(word) >> (LANES + 4u)) & LOW_BITS;
    return Bytes(bytes.low | (low << vec4u(plane)), bytes.high | (high << vec4u(plane)));
}

fn plane_of(bytes: Bytes, plane: u32) -> u32 {
    let low = (bytes.low >> vec4u(plane)) & LOW_BITS;
    let high = (bytes.high >> vec4u(plane)) & LOW_BITS;
    let bits = (low | (high << vec4u(4u))) << LANES;
    return bits.x | bits.y | bits.z | bits.w;
}

// Odd and even turns use different halves of the workgroup memory, so one barrier a turn is enough.
fn traded(own: Bytes, thread: u32, turn: u32) -> Column {
    let start = (turn & 1u) * 2u * THREADS;
    edges[start + thread] = own.low;
    edges[start + thread + THREADS] = own.high;
    workgroupBarrier();
    let above = start + max(thread, 1u) - 1u;
    let below = start + min(thread + 1u, THREADS - 1u);
    return Column(Bytes(edges[above], edges[above + THREADS]), own, Bytes(edges[below], edges[below + THREADS]));
}

fn is_occupied(column: Column) -> bool {
    let low = column.north.low | column.own.low | column.south.low;
    let high = column.north.high | column.own.high | column.south.high;
    return any((low | high) != vec4u());
}

// A quarter of the cells, two to a lane, with 16 bits for each so that their digits can be added up together.
fn quarter_of(bytes: Bytes, quarter: u32) -> vec4u {
    return (select(bytes.low, bytes.high, quarter >= 2u) >> vec4u(quarter % 2u * 8u)) & vec4u(0x00ff00ffu);
}

// Only a cell in a state that the rule lacks could lead past the end.
fn entries_at(wanted: vec4u) -> vec4u {
    let at = min(wanted, vec4u(LAST_ENTRY));
    return vec4u(entries[at.x], entries[at.y], entries[at.z], entries[at.w]);
}

// How far the walks of a quarter's cells have got: those in the low halves of the lanes, and those in the high halves.
struct Walks { low: vec4u, high: vec4u }

fn after_stage(walks: Walks, numbers: vec4u) -> Walks {
    return Walks(entries_at(walks.low + (numbers & vec4u(0xffffu))), entries_at(walks.high + (numbers >> vec4u(16u))));
}

fn next_bytes(west: Column, middle: Column, east: Column) -> Bytes {
    var next = Bytes();
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let walks = next_states(west, middle, east, quarter);
        let states = (walks.low | (walks.high << vec4u(16u))) << vec4u(quarter % 2u * 8u);
        next.low |= select(states, vec4u(), quarter >= 2u);
        next.high |= select(vec4u(), states, quarter >= 2u);
    }
    return next;
}

fn generation(planes: Planes, thread: u32, odd: bool) -> Planes {
    var queue_$plane = queue_of(planes.p$plane.r0);
    var west = Column();
    var middle = Column();
    // The first two turns only fetch columns. What they put in the queues has left the rows again by the end.
    for (var turn = 0u; turn < 18u; turn++) {
        var own = Bytes();
        own = with_plane(own, queue_$plane.front.x, $planeu);
        let east = traded(own, thread, turn);
        var next = Bytes();
        if turn >= 2u && (is_occupied(west) || is_occupied(middle) || is_occupied(east)) {
            next = next_bytes(west, middle, east);
        }
        queue_$plane = moved_on(queue_$plane, plane_of(next, $planeu));
        west = middle;
        middle = east;
    }
    return Planes(
        Rows(queue_$plane.row),
    );
}

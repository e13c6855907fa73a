// One generation of a two-state pattern under the function `$probe`, which has the parameters of `rule`.
// This file is written out once for each such function.

fn $probe_row(n: Row, c: Row, s: Row, odd: bool) -> Row {
    let ones = Row(parity(n.a, c.a, s.a), parity(n.b, c.b, s.b), parity(n.c, c.c, s.c), parity(n.d, c.d, s.d));
    let twos = Row(majority(n.a, c.a, s.a), majority(n.b, c.b, s.b), majority(n.c, c.c, s.c), majority(n.d, c.d, s.d));
    let w = Line(west_of(n), west_of(c), west_of(s), west_of(ones), west_of(twos));
    let e = Line(east_of(n), east_of(c), east_of(s), east_of(ones), east_of(twos));
    return Row(
        $probe(w.n.a, w.c.a, w.s.a, w.ones.a, w.twos.a, n.a, c.a, s.a, ones.a, twos.a, e.n.a, e.c.a, e.s.a, e.ones.a, e.twos.a, odd),
        $probe(w.n.b, w.c.b, w.s.b, w.ones.b, w.twos.b, n.b, c.b, s.b, ones.b, twos.b, e.n.b, e.c.b, e.s.b, e.ones.b, e.twos.b, odd),
        $probe(w.n.c, w.c.c, w.s.c, w.ones.c, w.twos.c, n.c, c.c, s.c, ones.c, twos.c, e.n.c, e.c.c, e.s.c, e.ones.c, e.twos.c, odd),
        $probe(w.n.d, w.c.d, w.s.d, w.ones.d, w.twos.d, n.d, c.d, s.d, ones.d, twos.d, e.n.d, e.c.d, e.s.d, e.ones.d, e.twos.d, odd),
    );
}

// Threads pass their first and last rows to their neighbours through workgroup memory.
fn $probe_rows(rows: Rows, thread: u32, odd: bool) -> Rows {
    workgroupBarrier();
    share(thread, rows.r0);
    if ROWS > 1u {
        share(LAST_ROWS + thread, rows.r$last);
    }
    workgroupBarrier();
    let above_0 = shared_row(LAST_ROWS + max(thread, 1u) - 1u);
    let above_$next = rows.r$y;
    let row_$y = rows.r$y;
    let row_$count = shared_row(min(thread + 1u, THREADS - 1u));
    return Rows(
        $probe_row(above_$y, row_$y, row_$next, odd),
    );
}

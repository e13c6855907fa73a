// One generation of a short-ranged rule, for threads that hold one row. Each spoils RANGE more cells of the margin.
// src/engine/gpu/adders_wgsl.rs writes `counts_in_row`.
// Each line with `$word` in it is written out once for every word of a row.

alias Word = u32;
alias Words = array<u32, 16>;
alias Counts = array<Number, 16>;

fn words_of(row: Row) -> Words {
    let quarters = array(row.a, row.b, row.c, row.d);
    return Words(
        quarters[$word / 4][$word % 4],
    );
}

fn row_from(words: Words) -> Row {
    var quarters: array<vec4u, 4>;
    quarters[$word / 4][$word % 4] = words[$word];
    return Row(quarters[0], quarters[1], quarters[2], quarters[3]);
}

// The live cells of the row that is `down` from the top of a thread's neighbourhoods.
fn row_in_range(thread: u32, down: u32) -> Words {
    return words_of(shared_row(clamp(thread + down, RANGE, RANGE + THREADS - 1u) - RANGE));
}

fn generation(planes: Planes, thread: u32, odd: bool) -> Planes {
    var words_$plane = words_of(planes.p$plane.r0);
    var cells: array<Cells, 16>;
    cells[$word][$plane] = words_$plane[$word];
    var live: Words;
    live[$word] = live_among(cells[$word]) ^ vacuum(odd);
    workgroupBarrier();
    share(thread, row_from(live));
    workgroupBarrier();
    let counts = counts_in_row(thread);
    cells[$word] = advanced(cells[$word], Verdicts(is_born(counts[$word]), survives(counts[$word])), odd);
    words_$plane[$word] = cells[$word][$plane];
    return Planes(
        Rows(row_from(words_$plane)),
    );
}

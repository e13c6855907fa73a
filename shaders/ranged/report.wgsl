// What ../report.wgsl needs in place of ../evolve.wgsl. A ranged rule does not look two generations on, since
// finish.wgsl has already compared each tile with itself two generations ago.

const THREADS = ROW_THREADS;

struct Rows { r0: Row }

struct Planes {
    p$plane: Rows,
}

fn top_of(strip: u32, thread: u32) -> u32 { return HALO + strip * THREADS + thread; }
fn holds_own_rows(thread: u32) -> bool { return true; }

// Puts the bands that were found to be changing in the report, and gives the row as it is, so that no more are.
fn evolve(job: u32, y: u32, thread: u32, unused: u32) -> Planes {
    if thread < 2u {
        atomicOr(&reports[REPORT_WORDS * job + thread], atomicLoad(&reports[4u * (dispatch.values.y + job) + thread]));
    }
    var planes: Planes;
    planes.p$plane.r0 = own_row(job, y, $planeu);
    return planes;
}

// A two-state rule is its own only probe. src/engine/gpu/layered_wgsl.rs writes this function for other rules.
fn generation(planes: Planes, thread: u32, odd: bool) -> Planes {
    return Planes(rule_rows(planes.p0, thread, odd));
}

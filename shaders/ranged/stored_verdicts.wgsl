// Gives finish.wgsl the verdicts that taps.wgsl stored.

alias Word = vec4u;

fn begin_strip(area: u32, strip: u32, quarter: u32) {}

fn verdicts_on(area: u32, y: u32, quarter: u32) -> Verdicts {
    let place = area + VERDICTS + 2u * y * QUARTERS + quarter;
    return Verdicts(scratch[place], scratch[place + QUARTERS]);
}

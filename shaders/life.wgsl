// Conway's rule in six three-input gates, after the two that sum each column. The truth tables are those of
// LifeAPI (github.com/mvr/LifeAPI). Other rules are compiled to a function with these parameters.
// Equivalent spellings compile differently: the textbook forms of `f` and `g` each cost a sixth more on NVIDIA.

fn rule(
    north_west: vec4u, west: vec4u, south_west: vec4u, west_ones: vec4u, west_twos: vec4u,
    north: vec4u, centre: vec4u, south: vec4u, own_ones: vec4u, own_twos: vec4u,
    north_east: vec4u, east: vec4u, south_east: vec4u, east_ones: vec4u, east_twos: vec4u,
    odd: bool,
) -> vec4u {
    let ones = parity(west_ones, east_ones, north);
    let twos = majority(west_ones, east_ones, north);
    let f = south ^ (ones | (centre & ~south));
    let g = (centre | f) & (f ^ ~twos);
    let h = (g ^ west_twos ^ east_twos) & ~(g & west_twos);
    return h & (g | f);
}

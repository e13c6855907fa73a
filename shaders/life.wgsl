// Conway's rule in six three-input gates, after the two that sum each column. The truth tables are those of
// LifeAPI (github.com/mvr/LifeAPI). Other rules are compiled to a function with these parameters.
// Equivalent spellings compile differently: the textbook forms of `f` and `g` each cost a sixth more on NVIDIA.

fn rule(
    north_west: Word, west: Word, south_west: Word, west_ones: Word, west_twos: Word,
    north: Word, centre: Word, south: Word, own_ones: Word, own_twos: Word,
    north_east: Word, east: Word, south_east: Word, east_ones: Word, east_twos: Word,
    odd: bool,
) -> Word {
    let ones = parity(west_ones, east_ones, north);
    let twos = majority(west_ones, east_ones, north);
    let f = south ^ (ones | (centre & ~south));
    let g = (centre | f) & (f ^ ~twos);
    let h = (g ^ west_twos ^ east_twos) & ~(g & west_twos);
    return h & (g | f);
}

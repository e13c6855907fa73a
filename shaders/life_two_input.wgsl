// Conway's rule in 14 two-input gates, after the five that sum each column. It suits GPUs with no three-input gate.

fn rule(
    north_west: Word, west: Word, south_west: Word, west_ones: Word, west_twos: Word,
    north: Word, centre: Word, south: Word, own_ones: Word, own_twos: Word,
    north_east: Word, east: Word, south_east: Word, east_ones: Word, east_twos: Word,
    odd: bool,
) -> Word {
    // The eight neighbours are a ones bit and four twos bits.
    let sides = west_ones ^ east_ones;
    let ones = sides ^ (north ^ south);
    let side_carry = west_ones & east_ones;
    let own_carry = (north & south) | (sides & (north ^ south));
    // There are two or three neighbours where exactly one of the four is set.
    let is_odd = (west_twos ^ east_twos) ^ (side_carry ^ own_carry);
    let is_one_pair = (west_twos | east_twos) ^ (side_carry | own_carry);
    return is_odd & is_one_pair & (ones | centre);
}

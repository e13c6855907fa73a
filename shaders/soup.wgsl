// Random cells. They must be the same as those of src/universe/soup.rs.

fn scramble(start: vec4u) -> vec4u {
    var word = (start ^ (start >> vec4u(16u))) * 0x7feb352du;
    word = (word ^ (word >> vec4u(15u))) * 0x846ca68bu;
    return word ^ (word >> vec4u(16u));
}

// Four words from `word` on. `soup` is the two words of the seed, then the density.
fn soup_words(soup: vec4u, block: u32, word: u32, y: u32) -> vec4u {
    let density = soup.z;
    var words = vec4u(select(0u, 0xffffffffu, (density >> DENSITY_BITS) != 0u));
    for (var digit = countTrailingZeros(density); digit < DENSITY_BITS; digit++) {
        let key = scramble((scramble(vec4u(y ^ soup.x)) + digit) ^ vec4u(soup.y));
        let random = scramble(scramble(block * 16u + word + vec4u(0u, 1u, 2u, 3u)) ^ key);
        words = select(words & random, words | random, ((density >> digit) & 1u) == 1u);
    }
    return words;
}

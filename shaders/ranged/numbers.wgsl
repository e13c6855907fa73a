// A number for each bit of a word, held as a word for each of its own bits. So one gate works on 32 cells.
// Each line with `$bit` in it is written out once for every one of BITS.

alias Number = array<Word, BITS>;

fn added(first: Number, second: Number, is_negated: bool) -> Number {
    let flip = select(Word(), ~Word(), is_negated);
    var sum: Number;
    var carry = flip;
    { let other = second[$bit] ^ flip; sum[$bit] = first[$bit] ^ other ^ carry; carry = (first[$bit] & other) | (carry & (first[$bit] | other)); }
    return sum;
}

fn plus(first: Number, second: Number) -> Number { return added(first, second, false); }
fn minus(first: Number, second: Number) -> Number { return added(first, second, true); }

// The higher a bit is, the later its say.
fn is_at_least(number: Number, least: u32) -> Word {
    var is_so = ~Word();
    is_so = select(number[$bit] | is_so, number[$bit] & is_so, ((least >> $bitu) & 1u) == 1u);
    return is_so;
}

fn is_between(number: Number, least: u32, most: u32) -> Word {
    return is_at_least(number, least) & ~is_at_least(number, most + 1u);
}

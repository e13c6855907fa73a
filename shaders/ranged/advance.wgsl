// Moves cells of a ranged rule on by a generation, once their counts have been judged.

// A word of each plane.
alias Cells = array<Word, PLANES>;

// Which cells would be born if they were empty, and which would survive if they were live.
struct Verdicts { born: Word, surviving: Word }

fn advanced(cells: Cells, verdicts: Verdicts, is_odd: bool) -> Cells {
    let is_live = cells[0] ^ Word(vacuum(is_odd));
    let will_live = (is_live & verdicts.surviving) | (~is_live & verdicts.born);
    return next_cells(cells, will_live ^ Word(vacuum(!is_odd)));
}

// Pieces together one row of a tile's surroundings. See src/engine/tiled/surroundings.rs.
// Each line with `$plane` in it is written out once for every plane.

// Four words of each plane.
alias Cells = array<vec4u, PLANES>;
// Four words for each bit of the weights of those cells' states.
alias Weights = array<vec4u, WEIGHT_BITS>;

// By panel and then by quarter. One more panel is empty.
var<private> weights: array<array<Weights, QUARTERS>, PANELS + 1u>;

fn is_state(cells: Cells, state: u32) -> vec4u {
    var matching = ~vec4u();
    matching &= select(~cells[$plane], cells[$plane], ((state >> $planeu) & 1u) == 1u);
    return matching;
}

// Fills `weights`.
fn gather(job: u32, y: u32, is_odd: bool) {
    var rows: array<array<Row, PLANES>, PANELS>;
    for (var index = jobs[job].seams[0]; index < jobs[job].seams[1]; index++) {
        let rect = pieces[index].rect;
        if y < rect.y || y >= rect.w {
            continue;
        }
        let panel = rect.x / WINDOW;
        for (var plane = 0u; plane < PLANES; plane++) {
            var piece = piece_in_plane(index, plane);
            piece.rect -= panel * vec4u(WINDOW, 0u, WINDOW, 0u);
            let shown = placed(piece, y, fetch(texture_of(piece), origin_of(piece, y)));
            rows[panel][plane] = row_or(rows[panel][plane], shown);
        }
    }
    for (var panel = 0u; panel < PANELS; panel++) {
        var cells: array<Cells, QUARTERS>;
        let row_$plane = row_xor(rows[panel][$plane], row_of(vec4u(vacuum(is_odd))));
        cells[0][$plane] = row_$plane.a;
        cells[1][$plane] = row_$plane.b;
        cells[2][$plane] = row_$plane.c;
        cells[3][$plane] = row_$plane.d;
        weights[panel] = array(weigh(cells[0]), weigh(cells[1]), weigh(cells[2]), weigh(cells[3]));
    }
}

// One bit of the weights in one of a panel's 16 words.
fn weight_word(panel: u32, word: u32, bit: u32) -> u32 { return weights[panel][word / 4u][bit][word % 4u]; }

// What every tile kernel starts with: the atlas, the jobs, and how to load, store and piece together rows.
// Upper-case constants that are not defined here come from src/engine/gpu/shaders.rs.
// Workgroup (x, y) works on strip x of job y. Only the step and the report have more than one strip.
// Each line with `$page` in it is written out once for every page of the atlas but the job's own.

const PAYLOAD = vec4u(TILE_BANDS);               // bits 0 and 31 are margin, and stored as zero
const LANES = vec4u(0u, 1u, 2u, 3u);

// 512 cells. Cell x is bit x / 16 of word x % 16, so a cell's neighbours are the next words.
struct Row { a: vec4u, b: vec4u, c: vec4u, d: vec4u }

// These two mirror src/engine/tiled/job.rs, which explains their fields.
struct Job {
    neighbours: array<u32, 9>,
    seams: array<u32, 2>,
    backdrop: array<u32, 2>,
    clip: array<u32, 4>,
    awake_rows: u32,
    occupied_rows: u32,
    flags: u32,
    offset: array<u32, 2>,
}
struct Piece { slot: u32, orientation: u32, source: vec2u, rect: vec4u }

// Each kernel says what it takes `mode` and `values` for. Those that do not step work on a range of planes.
// Plane p of a slot is the tile p places after it in the atlas.
struct Dispatch { first_job: u32, mode: u32, first_plane: u32, end_plane: u32, values: vec4u }

// A uniform that is safe to branch on, in a kernel of one strip. See `Branching on uniforms` in docs/architecture.md.
fn unknown(value: u32, group: vec3u) -> u32 { return value + group.x; }

// Binding 3 is each kernel's own input or output.
@group(0) @binding(0) var<storage, read> jobs: array<Job>;
@group(0) @binding(1) var<storage, read> pieces: array<Piece>;
@group(0) @binding(2) var<uniform> dispatch: Dispatch;
@group(0) @binding(4) var source: texture_2d_array<u32>;
@group(0) @binding(5) var destination: texture_storage_2d_array<rgba32uint, write>;
@group(0) @binding(6 + $page) var other_page_$page: texture_2d_array<u32>;

fn row_or(p: Row, q: Row) -> Row { return Row(p.a | q.a, p.b | q.b, p.c | q.c, p.d | q.d); }
fn row_and(p: Row, q: Row) -> Row { return Row(p.a & q.a, p.b & q.b, p.c & q.c, p.d & q.d); }
fn row_xor(p: Row, q: Row) -> Row { return Row(p.a ^ q.a, p.b ^ q.b, p.c ^ q.c, p.d ^ q.d); }
fn row_of(v: vec4u) -> Row { return Row(v, v, v, v); }

// The bands of columns that hold a cell.
fn row_bands(v: Row) -> u32 {
    let words = v.a | v.b | v.c | v.d;
    return words.x | words.y | words.z | words.w;
}

fn row_count(v: Row) -> u32 {
    return dot(countOneBits(v.a) + countOneBits(v.b) + countOneBits(v.c) + countOneBits(v.d), vec4u(1u));
}

// A tile has a column of texels for every 4 rows of cells, and 4 texels down it for each of those rows.
fn texel_column(slot: u32, column: u32) -> vec3u {
    let place = vec2u(slot % ATLAS_COLUMNS, slot / ATLAS_COLUMNS % ATLAS_ROWS) * vec2u(TILE_WIDTH, TILE_HEIGHT);
    return vec3u(place.x + column, place.y, slot / (ATLAS_COLUMNS * ATLAS_ROWS));
}

fn texel(at: vec3u, down: u32) -> vec4u {
    return textureLoad(source, vec2u(at.x, at.y + down), at.z, 0);
}

// Where the texels of the window's row `y` start; it must be a row of the tile.
fn row_start(slot: u32, y: u32) -> vec3u {
    return texel_column(slot, (y - HALO) / 4u) + vec3u(0u, y % 4u * 4u, 0u);
}

// Row `y` of one plane of a job's own tile.
fn own_row(job: u32, y: u32, plane: u32) -> Row {
    let at = row_start(jobs[job].neighbours[4] + plane, y);
    return Row(texel(at, 0u), texel(at, 1u), texel(at, 2u), texel(at, 3u));
}

fn store_row(at: vec3u, down: u32, v: Row) {
    textureStore(destination, vec2u(at.x, at.y + down), at.z, v.a & PAYLOAD);
    textureStore(destination, vec2u(at.x, at.y + down + 1u), at.z, v.b & PAYLOAD);
    textureStore(destination, vec2u(at.x, at.y + down + 2u), at.z, v.c & PAYLOAD);
    textureStore(destination, vec2u(at.x, at.y + down + 3u), at.z, v.d & PAYLOAD);
}

// In the four words from `word` on, the cells left of `x`.
fn left_of(x: u32, word: u32) -> vec4u {
    let bits = (vec4u(x + 15u - word) - LANES) / 16u;
    return select((vec4u(1u) << bits) - 1u, vec4u(0xffffffffu), bits >= vec4u(32u));
}

// The cells of row `y` inside a rectangle given as left, top, right and bottom.
fn inside(rect: vec4u, y: u32) -> Row {
    let right = select(rect.x, rect.z, y >= rect.y && y < rect.w);
    return Row(
        left_of(right, 0u) ^ left_of(rect.x, 0u), left_of(right, 4u) ^ left_of(rect.x, 4u),
        left_of(right, 8u) ^ left_of(rect.x, 8u), left_of(right, 12u) ^ left_of(rect.x, 12u),
    );
}

fn clip_of(job: u32) -> vec4u {
    return vec4u(jobs[job].clip[0], jobs[job].clip[1], jobs[job].clip[2], jobs[job].clip[3]);
}

// Where a piece's cells for one row of the window are: the first texel of a row, and the order to take its four in.
struct Origin { at: vec3u, order: vec4u }

fn is_mirrored(piece: Piece) -> bool { return (piece.orientation & FLIP_X) != 0u; }

// How many cells to the left a piece's source moves, once it has been mirrored.
fn shift_of(piece: Piece) -> u32 {
    return (select(piece.source.x, 511u - piece.source.x, is_mirrored(piece)) - piece.rect.x) % 512u;
}

// How far the source moves, in x and in y, for each cell of the window.
fn source_step(piece: Piece) -> vec2u {
    return vec2u(select(vec2i(1), vec2i(-1), (vec2u(piece.orientation) & vec2u(FLIP_X, FLIP_Y)) != vec2u()));
}

fn rows_down(piece: Piece, y: u32) -> u32 { return clamp(y, piece.rect.y, piece.rect.w - 1u) - piece.rect.y; }

// Which of the kernel's textures a piece comes from: 0 for `source`, and then the other pages.
fn texture_of(piece: Piece) -> u32 { return piece.slot >> PAGE_SHIFT; }
fn tile_of(piece: Piece) -> u32 { return piece.slot & ((1u << PAGE_SHIFT) - 1u); }

fn origin_of(piece: Piece, y: u32) -> Origin {
    let numbers = (LANES + shift_of(piece) / 4u) % 4u;
    let at = row_start(tile_of(piece), piece.source.y + rows_down(piece, y) * source_step(piece).y);
    return Origin(at, select(numbers, 3u - numbers, is_mirrored(piece)));
}

fn fetch_from(page: texture_2d_array<u32>, origin: Origin) -> Row {
    let down = origin.at.y + origin.order;
    return Row(
        textureLoad(page, vec2u(origin.at.x, down.x), origin.at.z, 0),
        textureLoad(page, vec2u(origin.at.x, down.y), origin.at.z, 0),
        textureLoad(page, vec2u(origin.at.x, down.z), origin.at.z, 0),
        textureLoad(page, vec2u(origin.at.x, down.w), origin.at.z, 0),
    );
}

fn fetch(texture: u32, origin: Origin) -> Row {
    var row: Row;
    switch texture {
        case $page + 1u: { row = fetch_from(other_page_$page, origin); }
        default: { row = fetch_from(source, origin); }
    }
    return row;
}

// The fetched texel at `index`, mirrored if asked, with its bits turned to where a shift by `by` cells puts them.
fn turned(plain: vec4u, index: u32, mirrored: bool, by: u32) -> vec4u {
    let number = (index + by / 4u) % 4u;
    let words = select(plain, reverseBits(plain.wzyx), mirrored);
    let turn = (vec4u(by / 16u) + vec4u(4u * number + LANES < vec4u(by % 16u))) % 32u;
    return (words >> turn) | (words << ((32u - turn) % 32u));
}

fn slide(p: vec4u, q: vec4u, by: u32) -> vec4u {
    let two = (by & 2u) != 0u;
    let head = select(p, vec4u(p.zw, q.xy), two);
    return select(head, vec4u(head.yzw, select(q.x, q.z, two)), (by & 1u) != 0u);
}

// Row `y` of the window as a piece shows it, given what was fetched from its origin.
fn placed(piece: Piece, y: u32, fetched: Row) -> Row {
    let mirrored = is_mirrored(piece);
    let by = shift_of(piece);
    let a = turned(fetched.a, 0u, mirrored, by);
    let b = turned(fetched.b, 1u, mirrored, by);
    let c = turned(fetched.c, 2u, mirrored, by);
    let d = turned(fetched.d, 3u, mirrored, by);
    return row_and(Row(slide(a, b, by), slide(b, c, by), slide(c, d, by), slide(d, a, by)), inside(piece.rect, y));
}

fn piece_in_plane(index: u32, plane: u32) -> Piece {
    var piece = pieces[index];
    piece.slot += plane;
    return piece;
}

// Row `y` of one plane of the undisturbed background under a job's tile.
fn backdrop_row(job: u32, y: u32, plane: u32) -> Row {
    var row = Row();
    for (var index = jobs[job].backdrop[0]; index < jobs[job].backdrop[1]; index++) {
        let piece = piece_in_plane(index, plane);
        if y >= piece.rect.y && y < piece.rect.w {
            row = row_or(row, placed(piece, y, fetch(texture_of(piece), origin_of(piece, y))));
        }
    }
    return row;
}

// The cells of a row that are not in state 0, those that are not in the background, and those where the two differ.
struct Comparison { occupied: Row, in_background: Row, differing: Row }

// Goes by the lowest `planes`.
fn compare_row(job: u32, y: u32, planes: u32) -> Comparison {
    var marks: Comparison;
    for (var plane = 0u; plane < planes; plane++) {
        let cells = own_row(job, y, plane);
        let backdrop = backdrop_row(job, y, plane);
        marks.occupied = row_or(marks.occupied, cells);
        marks.in_background = row_or(marks.in_background, backdrop);
        marks.differing = row_or(marks.differing, row_xor(cells, backdrop));
    }
    return marks;
}

// The cells within the job's clip that have all of a comparison's three marks. `dispatch.values` has a word for each
// mark, which is all ones if it is not needed.
fn selected_row(job: u32, y: u32, planes: u32) -> Row {
    let marks = compare_row(job, y, planes);
    var cells = inside(clip_of(job), y);
    cells = row_and(cells, row_or(marks.occupied, row_of(dispatch.values.xxxx)));
    cells = row_and(cells, row_or(marks.in_background, row_of(dispatch.values.yyyy)));
    return row_and(cells, row_or(marks.differing, row_of(dispatch.values.zzzz)));
}

// The first of the 4 window rows that a thread takes in a kernel with one thread for each column of texels.
fn first_row(column: u32) -> u32 { return HALO + 4u * column; }

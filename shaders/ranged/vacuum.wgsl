// All ones if the vacuum is live, so that it turns stored cells into true ones and back.
fn vacuum(is_odd: bool) -> u32 { return select(EVEN_VACUUM, ODD_VACUUM, is_odd); }

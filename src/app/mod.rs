pub fn run(
    _: crate::format::PatternFile,
    _: crate::engine::EngineKind,
    _: crate::engine::Resources,
    _: bool,
) -> crate::Result<()> {
    todo!()
}

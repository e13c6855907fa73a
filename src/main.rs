fn main() -> std::process::ExitCode {
    agarium::cli::main()
}

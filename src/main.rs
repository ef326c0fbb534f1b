//! The `lifegrid` command.

fn main() -> std::process::ExitCode {
    lifegrid::cli::main()
}

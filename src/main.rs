//! The `lifegrid` command. It is a client of the library, and sees only its public API.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}

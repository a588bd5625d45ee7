//! The `gearbox` command.

fn main() -> std::process::ExitCode {
    gearbox::cli::main()
}

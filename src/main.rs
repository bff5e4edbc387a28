fn main() -> std::process::ExitCode {
    simfast::main()
}

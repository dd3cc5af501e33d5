fn main() -> std::process::ExitCode {
    sno::main()
}

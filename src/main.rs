fn main() -> std::process::ExitCode {
    inctx::run()
}

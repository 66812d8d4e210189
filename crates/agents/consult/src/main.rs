fn main() -> std::process::ExitCode {
    service::main::<tools::settings::ShopSettings>("consult", consult_agent::run)
}

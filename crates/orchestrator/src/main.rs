fn main() -> std::process::ExitCode {
    service::main::<tools::settings::ShopSettings>("orchestrator", orchestrator::run)
}

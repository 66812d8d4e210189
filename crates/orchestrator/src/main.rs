fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("orchestrator", orchestrator::run)
}

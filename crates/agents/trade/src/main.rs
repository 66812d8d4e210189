fn main() -> std::process::ExitCode {
    service::main::<tools::settings::ShopSettings>("trade", trade_agent::run)
}

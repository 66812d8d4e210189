fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("trade", trade_agent::run)
}
